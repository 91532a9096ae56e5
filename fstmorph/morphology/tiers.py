"""Asking a learned transducer about many words at once.

Which tiers there are, and the order in which they are asked, is in `learned.py`.

Each path of a learned transducer reads or writes exactly one tag symbol, after the lemma: a generator maps
`c a t +NOUN|Number=Plur` to `c a t s`, and an analyzer the other way. Here tags are numbers in the tag set.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fstmorph.fst import Transducer
from fstmorph.fst.request import OUTPUT_STOP, START, TAG, Answers, Request
from fstmorph.morphology.induction.lexicon import tag_symbol
from fstmorph.runtime.kernels import Bools, Floats, Ints
from fstmorph.runtime.texts import Texts
from fstmorph.text.tagset import Tagset

# These are plain tuples, to be unpacked into names: a guesser gives dozens for a word, and named ones take longer
# to make than the lookup does.
Analysis = tuple[str, int, float, float]  # lemma, tag number, probability, cost
Cell = tuple[str, int]  # lemma, tag number


class _TagLabels(NamedTuple):
    """What each label below the characters stands for. Both are 0 for a label that is no tag."""

    numbers: Ints
    lengths: Ints  # of the tag's symbol, in characters


class Tier:
    """One learned transducer, such as the lexicon's analyzer or the guesser's generator."""

    def __init__(self, transducer: Transducer, tagset: Tagset) -> None:
        self.transducer = transducer
        self._symbols = transducer.symbols
        self._tagset = tagset

    @cached_property
    def _labels(self) -> list[int]:
        """The label of each tag number, and 0 for a tag that the transducer lacks."""
        return [self._symbols.labels.get(tag_symbol(tag), 0) for tag in self._tagset.tags]

    @cached_property
    def _tag_labels(self) -> _TagLabels:
        numbers = np.zeros(self._symbols.first_character, np.int64)
        lengths = np.zeros(self._symbols.first_character, np.int64)
        numbers[self._labels] = range(len(self._labels))
        lengths[self._labels] = [len(self._symbols.names[label]) for label in self._labels]
        return _TagLabels(numbers, lengths)

    def answers(self, forms: Sequence[str]) -> Iterator[Answers]:
        """Yield an analyzer's paths for these forms, in blocks, without the guesses that leave an empty lemma."""
        labels, bounds = self._symbols.encode_all(forms)
        for block in self.transducer.answers(Request(labels), bounds):
            output_lengths = block.paths[:, OUTPUT_STOP] - block.paths[:, START]
            has_lemma = output_lengths > self._tag_labels.lengths[block.paths[:, TAG]]
            yield block if has_lemma.all() else block.only(has_lemma)

    def analyses(self, forms: Sequence[str]) -> Iterator[list[Analysis]]:
        """Yield an analyzer's analyses of each form, best first."""
        for block in self.answers(forms):
            tag_labels = block.paths[:, TAG]
            lemmas = block.outputs(self._tag_labels.lengths[tag_labels])
            numbers = self._tag_labels.numbers[tag_labels].tolist()
            analyses = zip(lemmas, numbers, _probabilities(block).tolist(), block.costs.tolist(), strict=True)
            yield from block.by_query(list(analyses))

    def forms(self, cells: Sequence[Cell]) -> Mapping[Cell, list[tuple[str, float]]]:
        """Return a generator's forms with their costs, best first, for the cells that it has any for."""
        cells = [(lemma, number) for lemma, number in cells if self._labels[number]]
        if not cells:
            return {}
        lemmas, numbers = zip(*cells, strict=True)
        labels, bounds = self._symbols.encode_all(lemmas, [self._labels[number] for number in numbers])
        forms_by_cell = []
        for block in self.transducer.answers(Request(labels), bounds):
            forms_by_cell += block.by_query(list(zip(block.outputs(), block.costs.tolist(), strict=True)))
        return {cell: forms for cell, forms in zip(cells, forms_by_cell, strict=True) if forms}

    def paradigms(self, lemmas: Sequence[str]) -> Iterator[list[tuple[int, str]]]:
        """Yield, for each lemma, all the tag numbers and forms that a generator has for it."""
        for block in self._with_any_tag(*self._symbols.encode_all(lemmas)):
            numbers = self._tag_labels.numbers[block.paths[:, TAG]].tolist()
            yield from block.by_query(list(zip(numbers, block.outputs(), strict=True)))

    def has_lemmas(self, lemmas: Texts) -> Bools:
        """Return whether a generator has any form of each lemma."""
        blocks = self._with_any_tag(self._symbols.of_code_points(lemmas.points), lemmas.bounds)
        path_counts = [np.diff(block.bounds) for block in blocks]
        return np.concatenate([np.zeros(0, np.int64), *path_counts]) > 0

    def _with_any_tag(self, labels: Ints, bounds: Ints) -> Iterator[Answers]:
        is_tag = self._tag_labels.lengths > 0
        return self.transducer.answers(Request(labels, free=is_tag, needs_free=True), bounds)


def _probabilities(block: Answers) -> Floats:
    """Return each path's share among the paths of its query."""
    query_of_path = np.arange(len(block.outcomes)).repeat(np.diff(block.bounds))
    best_costs = block.costs[block.bounds[query_of_path]]
    weights = np.exp(best_costs - block.costs)
    return np.asarray(weights / np.bincount(query_of_path, weights)[query_of_path])
