"""The scorer of a model that has seen no sentences: each word follows its own constraint, and context plays no part."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fstmorph.context.scorers import Query, Scorer, Scores
from fstmorph.lattice.trellis import Trellis
from fstmorph.morphology import Morphology
from fstmorph.runtime.kernels import Arrays, Ints
from fstmorph.runtime.limits import MAX_WORD_CHARACTERS
from fstmorph.text.sentence import Word

SLOT_TAGS = 32


@dataclass(frozen=True, eq=False)
class FlatScorer(Scorer):
    morphology: Morphology

    def score(self, queries: Sequence[Query]) -> Scores:
        return Scores.joined(list(map(self._score, queries)))

    def _score(self, query: Query) -> Scores:
        rows = [self._tags(word, query.allowed.get(at)) for at, word in enumerate(query.words)]
        sizes = np.array(list(map(len, rows)), np.int64)
        # Each tag outweighs all that come after it, so that forms shared by several can't overtake it.
        nodes = np.concatenate([-math.log(2) * np.arange(size) for size in sizes])
        trellis = Trellis.independent(sizes, nodes)
        return Scores.of_sentence(trellis, np.concatenate(rows), query.words, starts_with_capital=False)

    def _tags(self, word: Word, allowed: Ints | None) -> list[int]:
        """A slot's are those that suit its lemma, the least marked first."""
        morphology, tagset = self.morphology, self.morphology.tagset
        if not word.is_slot:
            found = morphology.look_up_form(word.form[:MAX_WORD_CHARACTERS])
            return [*dict.fromkeys(tagset.numbers[own.tag] for own in found if own.tag in tagset.numbers)][
                :SLOT_TAGS
            ] or [0]
        tags = tagset.tags if allowed is None else [tagset.tags[number] for number in allowed]
        suited = morphology.paradigms.select(tags, morphology.attested_tags(word.lemma))
        return [tagset.numbers[tag] for tag in sorted(suited, key=lambda tag: len(tag.parts))[:SLOT_TAGS]]

    def fit(self, query: Query, positions: Sequence[int]) -> float:
        return 0.0

    def to_data(self) -> tuple[dict[str, Any], Arrays]:
        return {}, {}
