"""Learning latent states by split-merge EM (Petrov, Barrett, Thibaux and Klein 2006).

Each round splits every state in two, fits the halves, and merges back the half of the splits that explain least.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fstmorph.runtime.kernels import Floats, Ints, offsets, vector_kernel
from fstmorph.trees.parsing.emitting import Rows, sums_by
from fstmorph.trees.parsing.forest import RULE, TOP, Forest, Sums, Weights, sums_of

SPLIT_STEPS, MERGED_STEPS = 30, 15
NOISE, MERGED_SHARE, SMOOTHING, LEAST_WEIGHT = 0.1, 0.5, 0.02, 1e-14
WORD_SCALE = 25.0  # about what a word's rules cost, so that long trees stay within the range of floats


class Counts(NamedTuple):
    """The expected ones, of rules by their states and of the treebank's words by their tag's."""

    rules: Weights
    words: Floats


@dataclass(frozen=True, eq=False)
class Treebank:
    rules: Ints
    forests: Sequence[Forest]
    word_rows: Ints
    rows: Rows

    def unsplit(self, symbols: int) -> Counts:
        seen = np.bincount(np.concatenate([own.edges[:, RULE] for own in self.forests])).astype(float)
        sizes, words = np.ones(symbols, np.int64), np.bincount(self.word_rows)[:, None].astype(float)
        return Counts(Weights(sizes, np.arange(len(seen) + 1), seen), words)

    def estimated(self, counts: Counts) -> tuple[Weights, Floats]:
        values = counts.rules.values.copy()
        _normalize(self.rules[:, 0].copy(), counts.rules.sizes, counts.rules.starts, values)
        return counts.rules._replace(values=values), self.rows.table(counts.words, counts.rules.sizes)

    def _sums(self, weights: Weights, table: Floats, slopes: Floats | None) -> Iterator[tuple[Forest, Ints, Sums]]:
        for forest in self.forests:
            rows = self.word_rows[forest.words[forest.words >= 0]]
            yield forest, rows, sums_of(forest, weights, WORD_SCALE * table[rows], slopes)

    def expected(self, counts: Counts) -> Counts:
        """One step of EM."""
        weights, table = self.estimated(counts)
        slopes, words = np.zeros_like(weights.values), np.zeros_like(counts.words)
        for forest, rows, sums in self._sums(weights, table, slopes):
            _add_words(np.flatnonzero(forest.words >= 0), rows, sums.inside, sums.outside, words)
        slopes *= weights.values
        return Counts(weights._replace(values=slopes), words)

    def split(self, counts: Counts, random: np.random.Generator) -> Counts:
        halves = [np.eye(size).repeat(1 + (symbol > TOP), axis=1) for symbol, size in enumerate(counts.rules.sizes)]
        rules, words = self._mapped(counts, [own / own.sum(1, keepdims=True) for own in halves])
        values, words = (own * random.uniform(1 - NOISE, 1 + NOISE, own.shape) for own in (rules.values, words))
        return Counts(rules._replace(values=values), words)

    def merged(self, counts: Counts) -> Counts:
        """A split's worth is the likelihood lost at each node, if its halves were one at just that node."""
        sizes, (weights, table) = counts.rules.sizes, self.estimated(counts)
        seen = sum(
            sums_by(own.symbols, sums.inside * sums.outside, len(sizes))
            for own, _, sums in self._sums(weights, table, None)
        )
        halves = np.reshape(seen, (len(sizes), -1, 2)) + 1e-12
        shares, losses = halves / halves.sum(2, keepdims=True), np.zeros(halves.shape[:2])
        for forest, _, sums in self._sums(weights, table, None):
            inside, outside = (own.reshape(len(own), -1, 2) for own in (sums.inside, sums.outside))
            change = (inside * shares[forest.symbols]).sum(2) * outside.sum(2) - (inside * outside).sum(2)
            losses -= sums_by(forest.symbols, np.log((1 + change).clip(1e-12)), len(sizes))
        is_pair = (2 * np.arange(losses.shape[1]) < sizes[:, None]) & (np.arange(len(sizes)) > TOP)[:, None]
        is_kept = np.repeat(losses > np.quantile(losses[is_pair], MERGED_SHARE), 2, axis=1)
        is_kept[:, ::2] = True
        states = [is_kept[symbol, :size].cumsum() - 1 for symbol, size in enumerate(sizes)]
        return self._mapped(counts, [np.eye(own[-1] + 1)[own] for own in states])

    def _mapped(self, counts: Counts, maps: Sequence[Floats]) -> Counts:
        """Each symbol's map is [old states, new states]."""
        old, sizes, blocks = counts.rules, np.array([own.shape[1] for own in maps]), []
        for rule, start, stop in zip(self.rules, old.starts, old.starts[1:], strict=False):
            block = old.values[start:stop]
            for symbol in rule:
                block = block.reshape(old.sizes[symbol], -1).T @ maps[symbol]
            blocks.append(block.ravel())
        words = np.zeros((len(counts.words), sizes.max()))
        for tag in np.unique(self.rows.tags):
            own = self.rows.tags == tag
            words[own, : sizes[tag]] = counts.words[own, : old.sizes[tag]] @ maps[tag]
        return Counts(Weights(sizes, offsets(sizes[self.rules].prod(1)), np.concatenate(blocks)), words)


def refined(
    treebank: Treebank, counts: Counts, rounds: int, random: np.random.Generator, step: Callable[[int], None]
) -> Iterator[Counts]:
    """After each round. `step` is told the round's number at each step of EM."""
    for number in range(1, rounds + 1):
        counts = treebank.split(counts, random)
        for turn in range(1, SPLIT_STEPS + MERGED_STEPS + 1):
            counts = treebank.expected(counts)
            counts = treebank.merged(counts) if turn == SPLIT_STEPS else counts
            step(number)
        yield counts


@vector_kernel
def _normalize(heads: Ints, sizes: Ints, starts: Ints, values: Floats) -> None:
    """To probabilities given the head's state, each drawn a little toward the mean of all its states."""
    totals, means = np.full((len(sizes), sizes.max()), 1e-30), np.empty(sizes.max() ** 2)
    for is_summed in (False, True):
        for rule, head in enumerate(heads):
            block = values[starts[rule] : starts[rule + 1]].reshape(sizes[head], -1)
            states, area = block.shape
            means[:area] = 0
            for state in range(states):
                own, total = block[state], totals[head, state]
                for pair in range(area if is_summed else 0):
                    own[pair] /= total
                    means[pair] += own[pair] / states
                totals[head, state] += 0 if is_summed else own.sum()
            for state in range(states if is_summed else 0):
                own = block[state]
                for pair in range(area):
                    value = own[pair] + SMOOTHING * (means[pair] - own[pair])
                    own[pair] = value if value > LEAST_WEIGHT else 0


@vector_kernel
def _add_words(items: Ints, rows: Ints, inside: Floats, outside: Floats, counts: Floats) -> None:
    for at, item in enumerate(items):
        for state in range(counts.shape[1]):
            counts[rows[at], state] += inside[item, state] * outside[item, state]
