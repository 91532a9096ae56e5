"""One way to finish, or to analyze, a sentence."""

import math
from dataclasses import dataclass, field

from fstmorph.sentence import Sentence
from fstmorph.tags import Tag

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


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """One way to finish the sentence. `tags` has every word's, from the best path that spells it."""

    text: str
    tags: tuple[Tag, ...]
    log_probability: float
    slots: tuple[Filling, ...]
    sentence: Sentence = field(repr=False)

    @property
    def probability(self) -> float:
        return math.exp(self.log_probability)

    def __str__(self) -> str:
        return self.text
