"""Scorers weigh the tags that the words of a sentence could have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, Protocol

import numpy as np

from fstmorph.casing import Casing
from fstmorph.kernels import Arrays, Floats, Ints
from fstmorph.lattice.trellis import Trellis
from fstmorph.sentence import Word


@dataclass(frozen=True, slots=True)
class Query:
    """The words of one sentence, and by position the tag numbers that a word is held to, or that are listed for it."""

    words: Sequence[Word]
    allowed: Mapping[int, Ints]
    listed: Mapping[int, Ints] = field(default_factory=dict)  # kept, however unlikely they are


@dataclass(frozen=True, slots=True)
class Scores:
    """A trellis, the tag number of each of its nodes, and each word's probabilities of each `Casing`."""

    trellis: Trellis
    tags: Ints  # [nodes]
    casing: Floats  # [words, casings]
    marks: Mapping[int, Floats] = field(default_factory=dict)  # at each slot, the log probability of each of `Marks`

    @staticmethod
    def joined(parts: Sequence["Scores"]) -> "Scores":
        """Of independent sentences."""
        if len(parts) == 1:
            return parts[0]
        tags = np.concatenate([np.zeros(0, np.int64), *(part.tags for part in parts)])
        casing = np.concatenate([np.zeros((0, len(Casing))), *(part.casing for part in parts)])
        starts = accumulate((len(part.trellis) for part in parts), initial=0)
        marks = {start + at: row for part, start in zip(parts, starts, strict=False) for at, row in part.marks.items()}
        return Scores(Trellis.concatenate([part.trellis for part in parts]), tags, casing, marks)


class Scorer(Protocol):
    def score(self, queries: Sequence[Query]) -> list[Scores]: ...

    def fit(self, query: Query, positions: Sequence[int]) -> float:
        """A log score by which sentences compare that differ in the words at these positions."""
        ...

    def to_data(self) -> tuple[dict[str, Any], Arrays]: ...
