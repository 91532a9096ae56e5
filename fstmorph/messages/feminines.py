"""The word for a woman, where a slot has that for a man and asks for the feminine: `{autor:with=$user}` is `autora`.

Treebanks and dictionaries mostly have the two as lemmas of their own, so the slot's lemma is exchanged.
"""

from collections.abc import Mapping
from dataclasses import replace

from fstmorph.messages.message import Given, Message
from fstmorph.morphology import LearnedMorphology
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.unicode import normalize
from fstmorph.text.features import POS, features_of, has_value
from fstmorph.text.sentence import Sentence, Word

FEMININE = frozenset({"fem"})
ENDING_MARK = "-"  # starts an entry that is an ending, and not a whole word


@frozen(eq=False)
class Feminines:
    """Exchanges lemmas by a language's table, which has the feminine of each word or ending in small letters."""

    table: Mapping[str, str]
    morphology: LearnedMorphology

    def exchanged(self, message: Message) -> Message:
        """Return the message with the feminine's lemma in each slot that needs it."""
        lemmas = {}
        for position in message.read.slots if self.table else ():
            if _asks_for_feminine(message, position) and (lemma := self._feminine_of(message.read.words[position])):
                lemmas[position] = lemma
        if not lemmas:
            return message

        def with_lemmas(sentence: Sentence) -> Sentence:
            words = (replace(word, lemma=lemmas.get(at, word.lemma)) for at, word in enumerate(sentence.words))
            return replace(sentence, words=tuple(words))

        return replace(message, written=with_lemmas(message.written), read=with_lemmas(message.read))

    def _feminine_of(self, slot: Word) -> str:
        """Return the lemma of a noun's feminine, or an empty string if the table has none for it."""
        alphabet = self.morphology.alphabet
        typed = normalize(slot.lemma)
        lemma = alphabet.lower(typed)
        if slot.alternatives or (slot.tag.pos and not has_value(slot.tag, POS, "noun")):
            return ""
        if lemma in self.table:
            return alphabet.with_capitals_of(typed, self.table[lemma])
        for start in range(1, len(lemma)) if self._is_only_a_masculine_noun(slot) else ():
            if ending := self.table.get(ENDING_MARK + lemma[start:]):
                return alphabet.with_capitals_of(typed, lemma[:start] + ending.removeprefix(ENDING_MARK))
        return ""

    def _is_only_a_masculine_noun(self, slot: Word) -> bool:
        """Tell whether an ending may be exchanged. An adjective has its own feminine, and `Nummer` is one already."""
        lemma = normalize(slot.lemma)
        spellings = dict.fromkeys((lemma, self.morphology.alphabet.lower(lemma)))
        listed = next(filter(None, map(self.morphology.listed_tags, spellings)), [])
        tags = listed or self.morphology.known_tags(lemma)
        nouns = [tag for tag in tags if has_value(tag, POS, "noun")]
        if nouns and not any(has_value(tag, "gender", "masc") for tag in nouns):
            return False
        return bool(slot.tag.pos) or (bool(nouns) and len(nouns) == len(listed or nouns))


def _asks_for_feminine(message: Message, position: int) -> bool:
    """Tell whether a slot's constraint is feminine, or else the value that it agrees with."""
    asked = features_of(message.read.words[position].tag)
    if "gender" not in asked and (stated := message.stated.get(position)) and isinstance(stated.target, Given):
        asked = stated.target.features
    return asked.get("gender") == FEMININE
