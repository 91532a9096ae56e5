"""Slots whose lemma is a phrase: `{рабочий день}`, `{Haus am See}`, `{petit pain}`.

The words of such a phrase may differ in number and case, as in `2 рабочих дня`, so no one tag spells it. The noun and
each adjective before it become slots of their own, and the rules make them agree as they would anywhere.

Where nouns have no cases, a grammar inflects a phrase that starts with its noun. So only the adjectives are split off.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import accumulate, chain, takewhile
from typing import NamedTuple, TypeVar

from fstmorph.messages.counts import CASE
from fstmorph.messages.message import Message
from fstmorph.morphology import Candidate, LearnedMorphology
from fstmorph.morphology.candidate import GUESSER
from fstmorph.morphology.inherent import INHERENT
from fstmorph.morphology.learned import CACHED_LEMMAS
from fstmorph.runtime.unicode import normalize
from fstmorph.text.features import POS, features_of, has_value, joined_tag, only_features
from fstmorph.text.sentence import MultiwordToken, Sentence, Word
from fstmorph.text.tags import NO_TAG, Tag

SPACES = re.compile(r"(\s+)")
MOST_ADJECTIVES = 4  # before the noun, which keeps the time linear

_Entry = TypeVar("_Entry")


class _Phrase(NamedTuple):
    """The words of one lemma, of which the noun and those before it are slots."""

    words: Sequence[Word]
    noun: int


class PhraseLemmas:
    """Splits such slots, by what one model knows of their words. `containers` are the nouns like `Flasche`."""

    def __init__(self, morphology: LearnedMorphology, containers: Collection[str]) -> None:
        self._morphology = morphology
        self._containers = containers
        self._phrase = lru_cache(CACHED_LEMMAS)(self._find_phrase)

    @cached_property
    def _nouns_have_cases(self) -> bool:
        return any(has_value(tag, POS, "noun") and CASE in features_of(tag) for tag in self._morphology.tagset.tags)

    def split(self, message: Message) -> Message:
        """Return the message with a word for each word of its phrases. With no phrase, it is the same message."""
        phrases = {
            position: phrase
            for position, word in enumerate(message.read.words)
            if word.is_slot and SPACES.search(word.lemma) and not word.alternatives
            if (phrase := self._phrase(word.lemma, word.tag))
        }
        return _with_phrases(message, phrases) if phrases else message

    def _find_phrase(self, lemma: str, constraint: Tag) -> _Phrase | None:
        """Return the words of a lemma, or None if it is listed whole or isn't plainly a noun's phrase."""
        pieces = SPACES.split(lemma)
        texts, spaces = pieces[::2], [*pieces[1::2], ""]
        if not (all(texts) and _may_be_of_noun(constraint)) or self._morphology.lists(lemma):
            return None
        if lemma.istitle() and (of_name := self._tag_of_name(texts[0])):
            return _Phrase([Word("", lemma, joined_tag([of_name, constraint]))], 0)
        leading = (self._adjective(text, constraint) for text in texts[:-1][:MOST_ADJECTIVES])
        adjectives = list(filter(None, takewhile(bool, leading)))
        # The last of them may be the noun itself, as in `рабочий завода`.
        while not (noun := self._noun(texts[len(adjectives)], constraint, may_be_unknown=bool(adjectives))):
            if not adjectives:
                return None
            adjectives.pop()
        head = len(adjectives)
        if not adjectives and (not self._nouns_have_cases or self._is_a_compound(texts)):
            return None
        if self._nouns_have_cases:
            words = [*adjectives, noun, *map(Word, texts[head + 1 :])]
        else:
            words = [*adjectives, replace(noun, lemma=noun.lemma + "".join(pieces[2 * head + 1 :]))]
        return _Phrase([replace(word, space_after=space) for word, space in zip(words, spaces, strict=False)], head)

    def _tag_of_name(self, first_word: str) -> Tag:
        """Return what a listed first name says of the whole name, which might else be taken for a place's."""
        names = [tag for tag in self._morphology.listed_tags(first_word) if has_value(tag, POS, "propn")]
        if not (names and self._nouns_have_cases):
            return NO_TAG
        shared = (name for name in INHERENT if len({features_of(tag).get(name) for tag in names}) == 1)
        singular = next((tag for tag in names if has_value(tag, "number", "sing")), names[0])
        return only_features(singular, {POS, "number", *shared})

    def _is_a_compound(self, texts: Sequence[str]) -> bool:
        """Tell whether a noun that opens a lemma needn't be its head: `Premium Konto`."""
        first, second, *_ = texts
        if first.lower() in self._containers:
            return False
        if first[0].isupper():
            return second[0].isupper()
        return any(has_value(tag, POS, "noun") for tag in self._morphology.known_tags(second))

    def _adjective(self, text: str, constraint: Tag) -> Word | None:
        """Return the slot for a word that is a declined adjective, with the number and case that its phrase asks."""
        analyses = self._analyses(text) if text.replace("-", "").isalnum() else []
        likeliest = analyses[0] if analyses else None
        if likeliest and has_value(likeliest.tag, "verbform", "part") and CASE in features_of(likeliest.tag):
            analyses += self._morphology.guesses(normalize(text))  # it declines as an adjective does
        elif likeliest and likeliest.source == GUESSER and not has_value(likeliest.tag, POS, "adj"):
            return None
        kinds, inflection = (("adj", "det"), CASE) if self._nouns_have_cases else (("adj",), "number")
        declined = [one for one in analyses if has_value(one.tag, POS, *kinds) and inflection in features_of(one.tag)]
        if not declined:
            return None
        # `offener` may be a comparative too, but seldom is.
        adjective = min(declined, key=lambda one: has_value(one.tag, "degree", "cmp"))
        tag = joined_tag([only_features(adjective.tag, {POS, "degree"}), only_features(constraint, {"number", CASE})])
        return Word("", self._morphology.alphabet.with_capitals_of(text, adjective.lemma), tag)

    def _noun(self, text: str, constraint: Tag, may_be_unknown: bool) -> Word | None:
        """Return the slot for a word that is a noun's lemma or its nominative plural."""
        if not (self._nouns_have_cases or text.islower()):  # it is a brand, as in `portable Apple`
            return None
        known = self._morphology.known_tags(text)
        if noun := next((tag for tag in known if has_value(tag, POS, "noun", "propn")), None):
            return Word("", text, joined_tag([only_features(noun, {POS}), constraint]))
        listed = [analysis for analysis in self._analyses(text) if analysis.source != GUESSER]
        for analysis in listed:
            is_plural = has_value(analysis.tag, "number", "plur") and has_value(analysis.tag, CASE, "nom", "acc")
            if is_plural and has_value(analysis.tag, POS, "noun", "propn"):
                lemma = self._morphology.alphabet.with_capitals_of(text, analysis.lemma)
                return Word("", lemma, joined_tag([only_features(analysis.tag, {POS, "number"}), constraint]))
        return Word("", text, constraint) if may_be_unknown and self._nouns_have_cases and not listed else None

    def _analyses(self, text: str) -> list[Candidate]:
        """Return the listed analyses of a word as it is typed and in small letters, or else the guesses."""
        spellings = dict.fromkeys((self._morphology.alphabet.lower(normalize(text)), normalize(text)))
        analyses = [analysis for spelling in spellings for analysis in self._morphology.all_analyses(spelling)]
        return [analysis for analysis in analyses if analysis.source != GUESSER] or analyses


def _may_be_of_noun(constraint: Tag) -> bool:
    is_of_other_kind = bool(constraint.pos) and not has_value(constraint, POS, "noun", "propn")
    return not is_of_other_kind and features_of(constraint).keys().isdisjoint(("tense", "mood", "verbform", "degree"))


def _with_phrases(message: Message, phrases: Mapping[int, _Phrase]) -> Message:
    """Put each phrase in its slot's place, and renumber all that the message holds by position."""
    sizes = [len(phrases[at].words) if at in phrases else 1 for at in range(len(message.read.words))]
    starts = list(accumulate(sizes, initial=0))

    def head_of(position: int) -> int:
        return starts[position] + (phrases[position].noun if position in phrases else 0)

    def on_heads(entries: Mapping[int, _Entry]) -> dict[int, _Entry]:
        return {head_of(position): entry for position, entry in entries.items()}

    def on_slots(entries: Mapping[int, _Entry]) -> dict[int, _Entry]:
        return {at: entry for old, entry in entries.items() for at in range(starts[old], head_of(old) + 1)}

    def words_for(position: int, word: Word) -> Sequence[Word]:
        if position not in phrases:
            return [word]
        *words, last = phrases[position].words
        return [*words, replace(last, space_after=word.space_after)]

    def with_phrases(sentence: Sentence) -> Sentence:
        return replace(
            sentence,
            words=tuple(chain.from_iterable(words_for(*numbered) for numbered in enumerate(sentence.words))),
            multiword_tokens=tuple(
                MultiwordToken(starts[token.start], starts[token.stop], token.form)
                for token in sentence.multiword_tokens
            ),
            breaks=tuple(starts[position] for position in sentence.breaks),
        )

    stated = {
        position: one._replace(target=head_of(one.target)) if isinstance(one.target, int) else one
        for position, one in message.stated.items()
    }
    known = {
        position: tuple(" ".join(forms).split()) if position in phrases else forms
        for position, forms in message.known.items()
    }
    read = with_phrases(message.read)
    return Message(
        read if message.written is message.read else with_phrases(message.written),
        read,
        givens=on_heads(message.givens),
        stated=on_heads(stated),
        inflected=on_slots(message.inflected),
        known=on_slots(known),
        braces=on_slots(message.braces),
        possessives=on_heads(message.possessives),
    )
