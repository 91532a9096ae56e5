"""Asking the learned transducers about many words at once. Each of their paths reads or writes one tag."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from fstmorph.fst import Transducer
from fstmorph.fst.request import OUTPUT_STOP, START, TAG, Answers, Request
from fstmorph.morphology.induction.lexicon import tag_symbol
from fstmorph.runtime.kernels import Bools, Floats, Ints
from fstmorph.runtime.texts import Texts
from fstmorph.text.tagset import Tagset

Analysis = tuple[str, int, float, float]  # a lemma, its tag's number, the probability and the cost


class Tier:
    def __init__(self, transducer: Transducer, tagset: Tagset) -> None:
        self.transducer, self._symbols = transducer, transducer.symbols
        self._tagset = tagset

    @cached_property
    def _labels(self) -> list[int]:
        """By tag number, and 0 for a tag that the transducer lacks."""
        return [self._symbols.labels.get(tag_symbol(tag), 0) for tag in self._tagset.tags]

    @cached_property
    def _by_label(self) -> Ints:
        """[2, labels]: the tag's number, and the length of its symbol."""
        table = np.zeros((2, self._symbols.first_character), np.int64)
        table[:, self._labels] = range(len(self._labels)), [len(self._symbols.names[own]) for own in self._labels]
        return table

    def answers(self, forms: Sequence[str]) -> Iterator[Answers]:
        """From an analyzer, without the guesses that leave nothing of the word."""
        labels, bounds = self._symbols.encode_all(forms)
        for found in self.transducer.answers(Request(labels), bounds):
            has_lemma = found.paths[:, OUTPUT_STOP] - found.paths[:, START] > self._by_label[1, found.paths[:, TAG]]
            yield found if has_lemma.all() else found.only(has_lemma)

    def analyses(self, forms: Sequence[str]) -> Iterator[list[Analysis]]:
        for found in self.answers(forms):
            numbers, lengths = self._by_label[:, found.paths[:, TAG]]
            columns = found.outputs(lengths), numbers.tolist(), _shares(found).tolist(), found.costs.tolist()
            yield from found.by_query(list(zip(*columns, strict=True)))

    def forms(self, cells: Sequence[tuple[str, int]]) -> Mapping[tuple[str, int], list[tuple[str, float]]]:
        """From a generator: for the lemmas and tag numbers that it has, the forms and their costs, best first."""
        if not (known := [cell for cell in cells if self._labels[cell[1]]]):
            return {}
        lemmas, numbers = zip(*known, strict=True)
        labels, bounds = self._symbols.encode_all(lemmas, [self._labels[number] for number in numbers])
        rows = [
            row
            for found in self.transducer.answers(Request(labels), bounds)
            for row in found.by_query(list(zip(found.outputs(), found.costs.tolist(), strict=True)))
        ]
        return dict(compress(zip(known, rows, strict=True), rows))

    def paradigms(self, lemmas: Sequence[str]) -> Iterator[list[tuple[int, str]]]:
        """From a generator: each lemma's tag numbers and forms."""
        (labels, bounds), free = self._symbols.encode_all(lemmas), self._by_label[1] > 0
        for found in self.transducer.answers(Request(labels, free, needs_free=True), bounds):
            numbers = self._by_label[0, found.paths[:, TAG]].tolist()
            yield from found.by_query(list(zip(numbers, found.outputs(), strict=True)))

    def has_lemmas(self, lemmas: Texts) -> Bools:
        """Whether a generator has any form of each."""
        request = Request(self._symbols.of_code_points(lemmas.points), self._by_label[1] > 0, needs_free=True)
        counts = (np.diff(found.bounds) for found in self.transducer.answers(request, lemmas.bounds))
        return np.concatenate([lemmas.bounds[:0], *counts]) > 0


def _shares(found: Answers) -> Floats:
    queries = np.arange(len(found.outcomes)).repeat(np.diff(found.bounds))
    weights = np.exp(found.costs[found.bounds[queries]] - found.costs)
    return np.asarray(weights / np.bincount(queries, weights)[queries])
