"""One way to finish, or to analyze, a sentence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from fstmorph.text.contractions import Contractions
from fstmorph.text.sentence import Sentence
from fstmorph.text.tags import Tag

LISTED = ("lexicon", "grammar", "table", "given")


@dataclass(frozen=True, slots=True)
class Filling:
    """What went into a slot. `nearest` is true if the form is that of another tag than the one asked for."""

    position: int
    lemma: str
    form: str
    tag: Tag
    source: str
    nearest: bool

    @property
    def is_guess(self) -> bool:
        return self.source not in LISTED


Chosen = tuple[int, str, str, Tag, str, bool]  # the fields of a `Filling`


class Hypothesis:
    """One way to finish the sentence. `tags` has every word's, from the best path that spells it.

    `slots` and `sentence` are made when they are asked for, since that takes longer than the search.
    """

    def __init__(
        self, asked: Sentence, chosen: Sequence[Chosen], tags: Sequence[Tag], score: float, contractions: Contractions
    ) -> None:
        self._asked, self._chosen, self._tags, self._contractions = asked, chosen, tags, contractions
        self._score = min(score, 0.0)

    @property
    def log_probability(self) -> float:
        return self._score

    @property
    def probability(self) -> float:
        return math.exp(self._score)

    @property
    def text(self) -> str:
        asked = self._asked
        if asked.multiword_tokens or (asked.typed and self._contractions.tokens):
            return self.sentence.text
        pieces = [word.form + word.space_after for word in asked.words]
        for own in self._chosen:
            pieces[own[0]] = own[2] + asked.words[own[0]].space_after
        return asked.space_before + "".join(pieces)

    @cached_property
    def tags(self) -> tuple[Tag, ...]:
        slots, pairs = {own[0] for own in self._chosen}, enumerate(zip(self._asked.words, self._tags, strict=True))
        return tuple(word.tag if word.tag and at not in slots else tag for at, (word, tag) in pairs)

    @cached_property
    def slots(self) -> tuple[Filling, ...]:
        return tuple(Filling(*own) for own in self._chosen)

    @cached_property
    def sentence(self) -> Sentence:
        words = list(self._asked.words)
        for position, lemma, form, tag, _, _ in self._chosen:
            words[position] = words[position].analyzed(lemma, tag, form)
        sentence, places = replace(self._asked, words=tuple(words)), self._contractions.places(self._asked)
        return self._contractions.applied(sentence, places) if places else sentence

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hypothesis) and self._facts() == other._facts()

    def __hash__(self) -> int:
        return hash(self._facts())

    def _facts(self) -> tuple[object, ...]:
        return self.tags, self._score, self.slots, self.sentence

    def __repr__(self) -> str:
        return f"Hypothesis(text={self.text!r}, tags={self.tags}, log_probability={self._score}, slots={self.slots})"

    def __str__(self) -> str:
        return self.text
