"""Agreement that word order and the dictionary make certain, with no number or value in it.

A noun's gender is a fact of the dictionary, so the words right before it have that gender: `{um} {senha}`. And a
subject that joins someone to the speaker is of the first person: `Tiago e eu {ir}`.
"""

from collections.abc import Iterator

from fstmorph.messages.counts import CASE
from fstmorph.messages.government.requirement import Requirement
from fstmorph.messages.government.subjects import Phrase, is_and, predicates_of
from fstmorph.messages.government.tagged import NOUNS, TaggedSentence
from fstmorph.messages.rules import Rules
from fstmorph.text.features import POS, Features, features_of, has_value

MOST_MODIFIERS = 8  # before one noun, which keeps the time linear
DETERMINER_REACH = 14  # words between a determiner and its adjective, for the same reason
MODIFIERS = frozenset({"adj", "det", "pron", "num"})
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
    phrase = [noun, *_modifiers_before(noun, sentence)]
    first = next((at + 1 for at in range(noun - 1, noun - MOST_MODIFIERS, -1) if not sentence.is_a(at, "adj")), noun)
    if (determiner := distant_determiner(first, sentence)) is not None:
        phrase = [determiner, *range(first, noun + 1)]
    slots = [position for position in phrase if sentence.is_slot(position)]
    inherent = sentence.inherent_features(sentence.words[noun]) if slots else {}
    if not inherent:
        return
    stated = features_of(sentence.words[noun].tag)  # a slot may ask for another gender, or for a number
    features = {**inherent, **{name: stated[name] for name in (*inherent, "number") if name in stated}}
    for position in slots:
        if _must_be_modifier(position, sentence):
            yield position, Requirement(({**features, POS: MODIFIERS},), may_lack=True)
        for name, values in features.items():
            yield position, Requirement(({name: values},), may_lack=True)


def _modifiers_before(noun: int, sentence: TaggedSentence) -> Iterator[int]:
    """Yield the adjectives, numerals and determiners of a noun. A determiner opens the phrase, unless another does."""
    has_determiner = False
    for position in reversed(range(max(0, noun - MOST_MODIFIERS), noun)):
        if sentence.is_a(position, "det"):
            has_determiner = True
        elif has_determiner or not (sentence.is_a(position, "adj", "num") or _must_be_modifier(position, sentence)):
            return
        elif sentence.is_a(position, "adj") and sentence.is_a(position - 1, "noun"):
            return  # it may belong to that noun, in a language whose adjectives follow
        yield position


def distant_determiner(adjective: int, sentence: TaggedSentence) -> int | None:
    """Return the determiner of an adjective that has words of its own before it: `die von Ihnen gewählte Farbe`."""
    if not (sentence.is_a(adjective, "adj") and CASE in sentence.features(adjective)):
        return None
    earlier = range(adjective - 1, max(-1, adjective - DETERMINER_REACH), -1)
    before = next((at for at in earlier if not sentence.is_a(at, "adv", "part")), -1)
    if not sentence.is_nominal(before):
        return None
    for position in range(before - 1, earlier.stop, -1):
        if _lacks_noun(position, sentence):
            opens_clause = "," in (sentence.text(position - 1), sentence.text(position - 2))
            return None if opens_clause else position  # it may be a relative pronoun
        if sentence.is_a(position, "verb", "punct", "sconj"):
            break
    return None


def _lacks_noun(position: int, sentence: TaggedSentence) -> bool:
    """Tell whether a word is a determiner, or a slot that may be one, and another phrase starts right after it."""
    known = sentence.tags_of(sentence.text(position)) if sentence.is_slot(position) else ()
    if not (sentence.is_a(position, "det") or any(has_value(tag, POS, "det") for tag in known)):
        return False
    following = sentence.after(position + 1, "adv", "part")
    return sentence.is_a(following, "adp", "pron") or (following > position + 1 and sentence.is_nominal(following))


def _must_be_modifier(position: int, sentence: TaggedSentence) -> bool:
    """Tell whether a slot stands between a determiner and a noun, where `mesmo` is no adverb and no preposition."""
    is_between = sentence.is_a(position - 1, "det") and sentence.is_a(position + 1, "noun")
    return is_between and sentence.is_slot(position) and not sentence.is_a(position, *NOUNS, "verb", "x")


def _is_joined_speaker(position: int, sentence: TaggedSentence, rules: Rules) -> bool:
    """Tell whether a word is a typed pronoun of the first person, beside `and`."""
    is_speaker = sentence.is_nominal(position) and sentence.has_value(position, "person", "1")
    if not is_speaker or sentence.is_slot(position):
        return False
    return is_and(sentence, position - 1, rules) or is_and(sentence, position + 1, rules)
