"""The noun phrases that word order shows: a noun with its determiner, its adjectives and its preposition."""

from collections.abc import Iterator
from typing import NamedTuple

from fstmorph.messages.counts import CASE
from fstmorph.messages.government.tagged import NOUNS, QUOTES, TaggedSentence
from fstmorph.messages.rules import Rules
from fstmorph.text.features import features_of

MOST_MODIFIERS = 8  # before one noun, which keeps the time linear
DETERMINER_REACH = 14  # words between a modifier and the rest of its phrase, for the same reason
MODIFIERS = frozenset({"adj", "det", "pron", "num"})


class NounPhrase(NamedTuple):
    """A noun, a name or a pronoun, with the words that agree with it.

    Attributes:
        start: The position of its first word, which comes after any preposition.
        before: The modifiers that stand before the head.
        after: The adjectives that follow it.
        is_counted: Whether it has a numeral.
    """

    start: int
    head: int
    before: tuple[int, ...] = ()
    after: tuple[int, ...] = ()
    is_counted: bool = False

    @property
    def stop(self) -> int:
        return max((self.head, *self.after)) + 1

    @property
    def members(self) -> tuple[int, ...]:
        return (*self.before, self.head, *self.after)


def noun_phrases_in(sentence: TaggedSentence, rules: Rules) -> list[NounPhrase]:
    """Return a phrase for each noun, name and pronoun, in the order of their heads."""
    phrases = {}
    claimed: set[int] = set()  # the modifiers so far, since a slot may have been taken for a noun or a pronoun
    for head in reversed(range(len(sentence))):
        if sentence.is_nominal(head) and head not in claimed and sentence.text(head) not in rules.words.degrees:
            phrases[head] = _phrase_of(head, sentence, rules)
            claimed.update(phrases[head].before)
    for position in range(len(sentence)):
        if position not in claimed and (noun := _noun_of_stranded(position, sentence, phrases)) is not None:
            phrases[noun] = phrases[noun]._replace(start=position, before=(position, *phrases[noun].before))
    return list(reversed(phrases.values()))


def preposition_of(phrase: NounPhrase, sentence: TaggedSentence) -> int | None:
    """Return the preposition that stands before a phrase, if one does."""
    before = phrase.start - 1
    is_before_article = phrase.start + 1 in phrase.before and "definite" in sentence.features(phrase.start + 1)
    if is_before_article and not sentence.is_slot(phrase.start):  # in `vor allem der Preis`, it ends with `allem`
        return None
    while sentence.text(before) in QUOTES or (sentence.is_a(before, "adv") and phrase.before):
        before -= 1
    return before if sentence.is_a(before, "adp") else None


def is_bare(phrase: NounPhrase, sentence: TaggedSentence) -> bool:
    """Tell whether a phrase follows no preposition and no noun, and so may be a subject or an object."""
    return preposition_of(phrase, sentence) is None and not sentence.is_a(phrase.start - 1, *NOUNS)


def _phrase_of(head: int, sentence: TaggedSentence, rules: Rules) -> NounPhrase:
    if sentence.is_a(head, "pron"):
        return NounPhrase(head, head)
    before = sorted(_modifiers_before(head, sentence))
    is_a_bare_time = sentence.text(head) in rules.words.times and not _declines(head, sentence)
    if is_a_bare_time and all(sentence.is_a(position, "adj") for position in before) and not sentence.is_slot(head):
        return NounPhrase(head, head)  # as in `sera {fermé} lundi`
    first = next((at + 1 for at in range(head - 1, head - MOST_MODIFIERS, -1) if not sentence.is_a(at, "adj")), head)
    if (determiner := distant_determiner(first, sentence)) is not None:
        before = [determiner, *range(first, head)]
    start = min((*before, head))
    # With a grammar alone a numeral may have no tag, and then stands just outside the phrase.
    texts = [sentence.text(position) for position in (start - 1, *before)]
    has_number = any(text.isdigit() or text in rules.numbers for text in texts)
    is_counted = has_number or any(sentence.is_a(position, "num") for position in before)
    phrase = NounPhrase(start, head, tuple(before), is_counted=is_counted)
    return phrase._replace(after=tuple(_adjectives_after(phrase, sentence)))


def _modifiers_before(noun: int, sentence: TaggedSentence) -> Iterator[int]:
    """Yield the adjectives, numerals and determiners of a noun. A determiner opens the phrase, unless another does."""
    has_determiner = False
    for position in reversed(range(max(0, noun - MOST_MODIFIERS), noun)):
        if sentence.is_a(position, "det"):
            has_determiner = True
        elif has_determiner:
            if _is_predeterminer(position, sentence):
                yield position
            return
        elif _is_within_modifiers(position, sentence):
            continue
        elif not _may_modify(position, noun, sentence):
            return
        yield position


def _may_modify(position: int, noun: int, sentence: TaggedSentence) -> bool:
    if sentence.is_a(position, "adj") and not _declines(noun, sentence):
        # It may go with an earlier noun, or with a verb: `estuvo cerrado diez años`.
        is_before_count = sentence.is_a(position - 1, "verb") and sentence.is_a(position + 1, "num")
        return not (is_before_count or sentence.is_a(position - 1, "noun"))
    return _is_attributive(position, sentence) or is_mistaken_modifier(position, sentence)


def _is_attributive(position: int, sentence: TaggedSentence) -> bool:
    """Tell whether a word is a numeral, or an adjective or a participle in the form that it has before a noun."""
    if sentence.has_value(position, "variant", "short"):
        return False
    is_declined_participle = sentence.has_value(position, "verbform", "part") and _declines(position, sentence)
    return sentence.is_a(position, "adj", "num") or is_declined_participle


def _is_within_modifiers(position: int, sentence: TaggedSentence) -> bool:
    """Tell whether a word stands between two modifiers without being one: `ein sehr guter`, `alte und neue`."""
    if not sentence.is_a(position + 1, "adj") or is_mistaken_modifier(position, sentence):
        return False
    if sentence.is_a(position, "cconj"):
        return sentence.is_a(position - 1, "adj") and _declines(position - 1, sentence)
    return sentence.is_a(position, "adv") and sentence.is_a(position - 1, "det")


def _is_predeterminer(position: int, sentence: TaggedSentence) -> bool:
    """Tell whether a slot before a determiner is one itself, whatever the scorer took it for: `{tout} les jours`."""
    is_relative = sentence.has_value(position, "prontype", "rel")
    is_in_adverb = sentence.is_a(position, "adv") and sentence.is_a(position - 1, "adv")  # as in `ahora mismo`
    if not sentence.is_slot(position) or is_relative or is_in_adverb or sentence.is_a(position, *NOUNS):
        return False
    return "det" in sentence.kinds_of(position)


def is_mistaken_modifier(position: int, sentence: TaggedSentence) -> bool:
    """Tell whether a slot right before a noun or its adjective is a modifier, though the scorer didn't think so.

    Between a determiner and a noun, `mesmo` is no adverb. And nobody makes a slot of a word that can't change.
    """
    if not sentence.is_slot(position) or sentence.is_a(position, *NOUNS, "verb", "x"):
        return False
    if sentence.is_a(position - 1, "det") and sentence.is_a(position + 1, "noun"):
        return True
    is_unconstrained = not features_of(sentence.words[position].tag)
    is_before_noun = sentence.is_a(sentence.after(position + 1, "adj"), "noun")
    may_be_modifier = not sentence.kinds_of(position).isdisjoint(("adj", "det"))
    return is_unconstrained and is_before_noun and may_be_modifier and sentence.is_a(position, "adv", "adp")


def _adjectives_after(phrase: NounPhrase, sentence: TaggedSentence) -> Iterator[int]:
    """Yield the adjectives that follow a noun, unless they may belong to an earlier one, as in `salle de bain neuve`.

    Where nouns have cases, an adjective after one is mostly a predicate.
    """
    link = phrase.start - 1
    follows_another = sentence.is_a(link, "adp", "cconj") and not sentence.is_a(link - 1, "verb") and link > 0
    if (
        follows_another
        or not (sentence.is_a(phrase.head, "noun") and phrase.before)
        or _declines(phrase.head, sentence)
    ):
        return
    for position in range(phrase.head + 1, phrase.head + MOST_MODIFIERS):
        if not sentence.is_a(position, "adj") or sentence.is_a(position + 1, "det", *NOUNS):
            return
        yield position


def _declines(position: int, sentence: TaggedSentence) -> bool:
    return CASE in sentence.features(position)


def distant_determiner(adjective: int, sentence: TaggedSentence) -> int | None:
    """Return the determiner of an adjective that has words of its own before it: `die von Ihnen gewählte Farbe`."""
    if not (sentence.is_a(adjective, "adj") and _declines(adjective, sentence)):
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
    if not (sentence.is_a(position, "det") or (sentence.is_slot(position) and "det" in sentence.kinds_of(position))):
        return False
    following = sentence.after(position + 1, "adv", "part")
    return sentence.is_a(following, "adp", "pron") or (following > position + 1 and sentence.is_nominal(following))


def _noun_of_stranded(position: int, sentence: TaggedSentence, phrases: dict[int, NounPhrase]) -> int | None:
    """Return the noun of a slot that other words part from it, if that is a slot too and has no preposition.

    The slot opens a question, `{Какой} вы выбрали {пицца}?`, or is a participle with words of its own after it,
    `о {купленный} в магазине {наушник}`.
    """
    if not (sentence.is_slot(position) and _declines(position, sentence)):
        return None
    opens_question = sentence.is_question and (position == 0 or (position == 1 and sentence.is_a(0, "adp")))
    is_interrogative = opens_question and sentence.is_a(position, "det") and sentence.is_a(position + 1, "pron")
    may_open_phrase = position == 0 or sentence.is_a(position - 1, "adp", "det")
    has_own_words = sentence.is_a(position + 1, "adp") or sentence.has_value(position + 1, CASE, "ins")
    is_participle = may_open_phrase and has_own_words and _is_attributive(position, sentence)
    if not (is_interrogative or (is_participle and not sentence.is_a(position, "num"))):
        return None
    for later in range(position + 1, position + DETERMINER_REACH):
        if sentence.is_a(later, "punct", "sconj", "cconj") or (is_participle and sentence.is_finite(later)):
            return None
        is_candidate = later in phrases and sentence.is_slot(later) and sentence.is_a(later, "noun")
        if is_candidate and preposition_of(phrases[later], sentence) is None:
            return later
    return None
