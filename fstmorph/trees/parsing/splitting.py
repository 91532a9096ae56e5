"""Learning latent states by split-merge EM (Petrov, Barrett, Thibaux and Klein 2006).

At first each symbol has one state. A round splits every state in two, fits the halves to the treebank by EM, merges
back the splits that explain least, and fits again. So NP may come to have one state for subjects and one for objects,
though no tree says which is which.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fstmorph.runtime.kernels import Floats, Ints, offsets, vector_kernel
from fstmorph.trees.parsing.emitting import WordRows, sum_rows_by
from fstmorph.trees.parsing.forest import HEAD, RULE, TOP, Forest, InsideOutside, RuleWeights, inside_outside

MERGED_SHARE = 0.5  # of a round's splits are undone, as in the paper

# These values are judgements.
STEPS_AFTER_SPLIT = 30  # of EM
STEPS_AFTER_MERGE = 15  # of EM
STEPS_PER_ROUND = STEPS_AFTER_SPLIT + STEPS_AFTER_MERGE
NOISE = 0.1  # the most by which a split changes a count, as a share. Equal halves would stay equal under EM
SMOOTHING = 0.02  # the share by which a weight is drawn toward its mean over the head's states
LEAST_WEIGHT = 1e-14  # a weight that is no greater becomes zero
WORD_SCALE = 25.0  # about what a word's rules cost, so that long trees stay within the range of floats

# Safety bounds, against dividing by zero and its logarithm.
LEAST_SHARE = 1e-12
LEAST_TOTAL = 1e-30


class ExpectedCounts(NamedTuple):
    """How often the treebank is expected to use each rule and each word, by their states."""

    rules: RuleWeights
    words: Floats  # [pairs of a word and a tag, states]


class Refinement(NamedTuple):
    """The weights of one grammar over the backbone."""

    rules: RuleWeights  # probabilities, given the head's state
    word_ratios: Floats  # the table of `WordRows`


@dataclass(frozen=True, eq=False)
class Trainer:
    """The steps of split-merge EM on one treebank."""

    rules: Ints  # the backbone's
    forests: Sequence[Forest]  # the trees
    word_rows: WordRows
    token_rows: Ints  # by position in the treebank, the row of that word and its tag

    def unsplit(self, symbol_count: int) -> ExpectedCounts:
        """Return the treebank's plain counts, with one state for each symbol."""
        rule_counts = np.bincount(np.concatenate([forest.edges[:, RULE] for forest in self.forests])).astype(float)
        word_counts = np.bincount(self.token_rows)[:, None].astype(float)
        sizes = np.ones(symbol_count, np.int64)
        return ExpectedCounts(RuleWeights(sizes, np.arange(len(rule_counts) + 1), rule_counts), word_counts)

    def run_round(
        self, counts: ExpectedCounts, random: np.random.Generator, on_step: Callable[[], None]
    ) -> ExpectedCounts:
        """Split, fit, merge and fit again. `on_step` is called after each step of EM."""
        counts = self._split(counts, random)
        for _ in range(STEPS_AFTER_SPLIT):
            counts = self.em_step(counts)
            on_step()
        counts = self._merged(counts)
        for _ in range(STEPS_AFTER_MERGE):
            counts = self.em_step(counts)
            on_step()
        return counts

    def estimate(self, counts: ExpectedCounts) -> Refinement:
        """Turn counts into smoothed weights."""
        sizes, starts, _ = counts.rules
        heads = self.rules[:, HEAD].copy()
        values = counts.rules.values.copy()
        totals = np.full((len(sizes), sizes.max()), LEAST_TOTAL)
        _add_head_totals(heads, sizes, starts, values, totals)
        _normalize(heads, sizes, starts, values, totals)
        return Refinement(RuleWeights(sizes, starts, values), self.word_rows.ratios(counts.words, sizes))

    def em_step(self, counts: ExpectedCounts) -> ExpectedCounts:
        """Return the counts that are expected under the grammar which these counts give."""
        grammar = self.estimate(counts)
        gradient = np.zeros_like(grammar.rules.values)
        word_counts = np.zeros_like(counts.words)
        for forest, sums in self.weighed_forests(grammar, gradient):
            tag_items = np.flatnonzero(forest.is_tag)
            _add_word_counts(tag_items, self._tag_rows(forest), sums.inside, sums.outside, word_counts)
        gradient *= grammar.rules.values  # a weight times its derivative is its expected count
        return ExpectedCounts(grammar.rules._replace(values=gradient), word_counts)

    def weighed_forests(
        self, grammar: Refinement, gradient: Floats | None = None
    ) -> Iterator[tuple[Forest, InsideOutside]]:
        """Yield each forest with its inside and outside weights. `gradient` is that of `inside_outside`."""
        for forest in self.forests:
            emissions = WORD_SCALE * grammar.word_ratios[self._tag_rows(forest)]
            yield forest, inside_outside(forest, grammar.rules, emissions, gradient)

    def _tag_rows(self, forest: Forest) -> Ints:
        """Return the row of `word_rows` for each of a forest's tags."""
        return self.token_rows[forest.positions[forest.is_tag]]

    def _split(self, counts: ExpectedCounts, random: np.random.Generator) -> ExpectedCounts:
        """Split state n into 2n and 2n + 1, which get about half its counts each. NOTHING and TOP stay whole."""
        state_maps = []
        for symbol, size in enumerate(counts.rules.sizes):
            ways = 2 if symbol > TOP else 1
            state_maps.append(np.eye(size).repeat(ways, axis=1) / ways)
        rules, words = self._mapped(counts, state_maps)
        noisy_values = rules.values * random.uniform(1 - NOISE, 1 + NOISE, rules.values.shape)
        noisy_words = words * random.uniform(1 - NOISE, 1 + NOISE, words.shape)
        return ExpectedCounts(rules._replace(values=noisy_values), noisy_words)

    def _merged(self, counts: ExpectedCounts) -> ExpectedCounts:
        """Undo those of the latest splits whose merging loses the least likelihood."""
        sizes = counts.rules.sizes
        losses = self._merging_losses(counts)
        is_split = 2 * np.arange(losses.shape[1]) < sizes[:, None]
        is_split[: TOP + 1] = False
        is_worth_keeping = losses > np.quantile(losses[is_split], MERGED_SHARE)
        # The first half of a split always stays a state. The second half joins it, unless the split is kept.
        stays_a_state = np.ones((len(sizes), 2 * losses.shape[1]), bool)
        stays_a_state[:, 1::2] = is_worth_keeping
        state_maps = []
        for symbol, size in enumerate(sizes):
            new_states = stays_a_state[symbol, :size].cumsum() - 1
            state_maps.append(np.eye(new_states[-1] + 1)[new_states])
        return self._mapped(counts, state_maps)

    def _merging_losses(self, counts: ExpectedCounts) -> Floats:
        """Return the log likelihood that undoing each split would lose, as [symbols, splits].

        It is an estimate: the sum over the symbol's nodes of what is lost if the halves are one at just that node.
        """
        symbol_count = len(counts.rules.sizes)
        grammar = self.estimate(counts)
        state_counts = np.zeros((symbol_count, counts.rules.sizes.max()))
        for forest, sums in self.weighed_forests(grammar):
            state_counts += sum_rows_by(forest.symbols, sums.state_probabilities, symbol_count)
        half_counts = _by_split(state_counts) + LEAST_SHARE
        half_shares = half_counts / half_counts.sum(2, keepdims=True)

        losses = np.zeros(half_counts.shape[:2])
        for forest, sums in self.weighed_forests(grammar):
            inside = _by_split(sums.inside)
            outside = _by_split(sums.outside)
            as_one = (inside * half_shares[forest.symbols]).sum(2) * outside.sum(2)
            as_two = (inside * outside).sum(2)
            likelihood_ratios = (1 + (as_one - as_two)).clip(LEAST_SHARE)
            losses -= sum_rows_by(forest.symbols, np.log(likelihood_ratios), symbol_count)
        return losses

    def _mapped(self, counts: ExpectedCounts, state_maps: Sequence[Floats]) -> ExpectedCounts:
        """Move the counts to new states. A symbol's map is [old states, new states], and has the share that moves."""
        old = counts.rules
        sizes = np.array([state_map.shape[1] for state_map in state_maps])
        blocks = []
        for symbols, start, stop in zip(self.rules, old.starts, old.starts[1:], strict=False):
            block = old.values[start:stop]
            for symbol in symbols:  # each turn maps the first axis and makes it the last, so three restore the order
                block = block.reshape(old.sizes[symbol], -1).T @ state_maps[symbol]
            blocks.append(block.ravel())
        rule_counts = RuleWeights(sizes, offsets(sizes[self.rules].prod(1)), np.concatenate(blocks))

        word_counts = np.zeros((len(counts.words), sizes.max()))
        for tag in np.unique(self.word_rows.pair_tags):
            has_tag = self.word_rows.pair_tags == tag
            word_counts[has_tag, : sizes[tag]] = counts.words[has_tag, : old.sizes[tag]] @ state_maps[tag]
        return ExpectedCounts(rule_counts, word_counts)


def _by_split(by_state: Floats) -> Floats:
    """View [rows, states] as [rows, splits, the two halves]."""
    return by_state.reshape(len(by_state), -1, 2)


@vector_kernel
def _add_head_totals(heads: Ints, sizes: Ints, starts: Ints, counts: Floats, totals: Floats) -> None:
    """Add the rules' counts to `totals`, by the head's symbol and state."""
    for rule, head in enumerate(heads):
        block = counts[starts[rule] : starts[rule + 1]].reshape(sizes[head], -1)
        for state in range(len(block)):
            totals[head, state] += block[state].sum()


@vector_kernel
def _normalize(heads: Ints, sizes: Ints, starts: Ints, values: Floats, totals: Floats) -> None:
    """Turn counts into probabilities given the head's state, each drawn a little toward its mean over those states.

    A "pair" is a state of the left child with one of the right child.
    """
    means = np.empty(sizes.max() ** 2)
    for rule, head in enumerate(heads):
        block = values[starts[rule] : starts[rule + 1]].reshape(sizes[head], -1)
        state_count, pair_count = block.shape
        means[:pair_count] = 0
        for state in range(state_count):
            weights = block[state]
            total = totals[head, state]
            for pair in range(pair_count):
                weights[pair] /= total
                means[pair] += weights[pair] / state_count
        for state in range(state_count):
            weights = block[state]
            for pair in range(pair_count):
                smoothed = weights[pair] + SMOOTHING * (means[pair] - weights[pair])
                weights[pair] = smoothed if smoothed > LEAST_WEIGHT else 0


@vector_kernel
def _add_word_counts(tag_items: Ints, rows: Ints, inside: Floats, outside: Floats, counts: Floats) -> None:
    """Add the probabilities of each tag's states to its word's row of `counts`."""
    for number, item in enumerate(tag_items):
        for state in range(counts.shape[1]):
            counts[rows[number], state] += inside[item, state] * outside[item, state]
