"""The inflector's training batches, with stems scrambled so that it learns to copy them rather than recall them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.morphology.inflector.actions import COPY, EDGE, STEP, UNKNOWN, Letters, align, decomposed
from fstmorph.morphology.inflector.sources import conditions, tasks_of
from fstmorph.runtime.kernels import Floats, Ints

PADDING = -1
SAFE_DISTANCE = 3  # a letter nearer to an edit may be what causes it
RELATIVE_COPY_PRICE = 0.25  # or an affix that two forms share would be rewritten, and not copied
UNKNOWN_SHARE, STAND_INS = 0.04, 64


class Examples:
    def __init__(self, entries: Sequence[Entry], random: np.random.Generator, with_relatives: bool) -> None:
        known: defaultdict[str, list[Entry]] = defaultdict(list)
        for entry in entries if with_relatives else ():
            known[entry.lemma].append(entry)
        groups = [tasks_of(entry.lemma, entry.tag, known[entry.lemma]) for entry in entries]
        self._tasks = [task for group in groups for task in group]
        # A word comes once in each pass from its lemma, and at most once from another form.
        self._chances = np.array(
            [1 / max(2, len(group) - 1) if at else 1 for group in groups for at in range(len(group))]
        )
        pairs = [
            (decomposed(task.source), decomposed(entry.form))
            for entry, group in zip(entries, groups, strict=True)
            for task in group
        ]
        self.letters = Letters.of(word for pair in pairs for word in pair)
        self.parts = sorted({part for entry in entries for part in entry.tag.parts})
        prices = np.array([1.0 if task.source_tag is None else RELATIVE_COPY_PRICE for task in self._tasks])
        self._actions = _padded(align(pairs, self.letters, prices))
        self._sources = _padded([self.letters.read(source) for source, _ in pairs])
        self._stand_ins, self._random = _stand_ins(self._sources, len(self.letters), random), random

    def batches(self, size: int, scrambled: float) -> Iterator[tuple[Ints, Ints, Floats, Ints]]:
        """Without end: the sources, their lengths, the conditions and the actions."""
        random = self._random
        lengths, counts = (self._sources != PADDING).sum(1), (self._actions != PADDING).sum(1)
        while True:
            order = np.argsort(counts * random.uniform(0.8, 1.2, len(counts)))
            order = order[random.random(len(order)) < self._chances[order]]
            batches = np.array_split(order, max(1, len(order) // size))
            for chosen in (batches[index] for index in random.permutation(len(batches))):
                read = self._sources[chosen, : lengths[chosen].max()].clip(0).astype(np.int64)
                actions = self._actions[chosen, : counts[chosen].max()].astype(np.int64)
                distances, noise = _distances(read, actions), random.random(read.shape)
                is_swapped = (distances >= SAFE_DISTANCE) & (noise < 2 * scrambled * random.random((len(read), 1)))
                read = np.where(is_swapped, self._stand_ins[read, random.integers(0, STAND_INS, read.shape)], read)
                read[(distances > 0) & (noise > 1 - UNKNOWN_SHARE)] = UNKNOWN
                yield read, lengths[chosen], conditions([self._tasks[index] for index in chosen], self.parts), actions


def _padded(rows: Sequence[Ints | list[int]]) -> Ints:
    table = np.full((len(rows), max(map(len, rows))), PADDING, np.int32)
    for index, row in enumerate(rows):
        table[index, : len(row)] = row
    return table


def _distances(sources: Ints, actions: Ints) -> Ints:
    """How far each letter is from an edit: 0 if it is stepped past, and 1 beside a write."""
    moves = (actions == COPY) | (actions == STEP)
    offsets = np.arange(sources.shape[1]) - (moves.cumsum(1) - moves)[:, :, None]
    gaps = np.abs(offsets) + ((actions > STEP)[:, :, None] & (offsets >= 0))
    return np.where(sources > EDGE, np.where((actions >= STEP)[:, :, None], gaps, SAFE_DISTANCE).min(1), 0)


def _stand_ins(sources: Ints, size: int, random: np.random.Generator) -> Ints:
    """[letters, STAND_INS], drawn from the letters that have the same neighbours, so that a vowel stays a vowel."""
    pairs = np.zeros((size, size), np.float32)
    np.add.at(pairs, (sources[:, :-1].clip(0), sources[:, 1:].clip(0)), sources[:, 1:] > 0)
    after, before = (own / (own.sum(1, keepdims=True) + 1e-9) for own in (pairs, pairs.T))
    usual = pairs.sum(1) / pairs.sum() + 1e-9
    weights = usual * ((after @ before / usual) * (before @ after / usual) + 1e-6).astype(float) ** 2
    np.fill_diagonal(weights, 1e-30)
    weights[:, : EDGE + 1] = 0
    return np.array([random.choice(size, STAND_INS, p=row / row.sum()) for row in weights])
