"""Agreement that word order and the dictionary make certain, with no number or value in it.

A noun's gender is a fact of the dictionary, so the words right before it have that gender: `{um} {senha}`. And a
subject that joins someone to the speaker is of the first person: `Tiago e eu {ir}`.
"""

from collections.abc import Iterator

from fstmorph.messages.government.requirement import Requirement
from fstmorph.messages.government.subjects import Phrase, is_and, predicates_of
from fstmorph.messages.government.tagged import TaggedSentence
from fstmorph.messages.rules import Rules
from fstmorph.text.features import Features, features_of

MOST_MODIFIERS = 8  # before one noun, which keeps the time linear
WE: Features = {"person": frozenset({"1"}), "number": frozenset({"plur"})}


def concord_in(sentence: TaggedSentence, rules: Rules) -> Iterator[tuple[int, Requirement]]:
    """Yield what each noun asks of itself and its modifiers, and what a joint subject asks of its verb."""
    for position in range(len(sentence)):
        if sentence.is_a(position, "noun") and not sentence.given(position):
            yield from _of_noun(position, sentence)
        elif _is_joined_speaker(position, sentence, rules):
            joint = predicates_of(Phrase(position, position, position + 1, is_bare=True), sentence, rules).joint
            yield from ((verb, Requirement((WE,))) for verb in joint)


def _of_noun(noun: int, sentence: TaggedSentence) -> Iterator[tuple[int, Requirement]]:
    slots = [position for position in (*_modifiers_before(noun, sentence), noun) if sentence.is_slot(position)]
    inherent = sentence.inherent_features(sentence.words[noun]) if slots else {}
    if not inherent:
        return
    stated = features_of(sentence.words[noun].tag)  # a slot may ask for another gender, or for a number
    features = {**inherent, **{name: stated[name] for name in (*inherent, "number") if name in stated}}
    for position in slots:
        for name, values in features.items():
            yield position, Requirement(({name: values},), may_lack=True)


def _modifiers_before(noun: int, sentence: TaggedSentence) -> Iterator[int]:
    """Yield the adjectives, numerals and determiners of a noun. A determiner opens the phrase, unless another does."""
    has_determiner = False
    for position in reversed(range(max(0, noun - MOST_MODIFIERS), noun)):
        if sentence.is_a(position, "det"):
            has_determiner = True
        elif has_determiner or not sentence.is_a(position, "adj", "num"):
            return
        elif sentence.is_a(position, "adj") and sentence.is_a(position - 1, "noun"):
            return  # it may belong to that noun, in a language whose adjectives follow
        yield position


def _is_joined_speaker(position: int, sentence: TaggedSentence, rules: Rules) -> bool:
    """Tell whether a word is a typed pronoun of the first person, beside `and`."""
    is_speaker = sentence.is_nominal(position) and sentence.has_value(position, "person", "1")
    is_joined = is_and(sentence, position - 1, rules) or is_and(sentence, position + 1, rules)
    return is_speaker and is_joined and not sentence.is_slot(position)
