"""A grammar with latent states: a tree automaton whose states are refinements of the labels.

Its best tree is intractable, since a tree's weight sums over its runs (Matsuzaki, Miyao and Tsujii 2005). The parser
takes the tree whose rules have the greatest product of probabilities (Petrov and Klein 2007), over several grammars
that grew from different noise (Petrov 2010). Ever finer grammars prune the forest before that.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from fstmorph.runtime.kernels import Arrays, Floats, offsets
from fstmorph.trees.derivations import Rule
from fstmorph.trees.parsing import splitting
from fstmorph.trees.parsing.backbone import TAG, Backbone
from fstmorph.trees.parsing.chart import Chart
from fstmorph.trees.parsing.emitting import Rows
from fstmorph.trees.parsing.forest import HEAD, NOTHING, RULE, SAME, TOP, Forest, Sums, Weights, fill_best, sums_of
from fstmorph.trees.parsing.lexicon import Choices, Lexicon, spelling
from fstmorph.trees.tree import Tree

GROUP_TREES, WORD_SCALE = 200, 12.0
LEAST_COARSE, LEAST_FINE, FLOOR = 2e-6, 1e-4, 1e-12
Level = tuple[Weights, Floats]  # with the table of `Rows`


class LatentGrammar:
    """`sieves` are the unsplit grammar and those of some early rounds, and `experts` the last round's."""

    def __init__(self, backbone: Backbone, sieves: Sequence[Level], experts: Sequence[Level], lexicon: Lexicon) -> None:
        self._backbone, self._sieves, self._experts, self._lexicon = backbone, sieves, experts, lexicon
        self._rows, self._tags = (
            Rows(lexicon, backbone.symbols),
            {own: backbone.symbols.index(TAG + own) for own in lexicon.tags},
        )
        self.finals = {("top", 0): 1.0}

    @staticmethod
    def learn(
        trees: Sequence[Tree],
        lexicon: Lexicon,
        rounds: int,
        experts: int,
        seed: int,
        report: Callable[[float, str], None],
    ) -> "LatentGrammar":
        backbone, forests = Backbone.learn([trees[at : at + GROUP_TREES] for at in range(0, len(trees), GROUP_TREES)])
        rows, words = Rows(lexicon, backbone.symbols), [spelling(word) for tree in trees for word in tree.words()]
        tags = np.concatenate([own.symbols[own.words >= 0] for own in forests]).tolist()
        treebank = splitting.Treebank(backbone.rules, forests, np.array(list(map(rows.row, words, tags))), rows)
        unsplit, finest, sieves, done = treebank.unsplit(len(backbone.symbols)), list[Level](), list[Level](), 0
        work = experts * (splitting.SPLIT_STEPS + splitting.MERGED_STEPS) * (2 ** (rounds + 1) - 2)

        def step(number: int) -> None:
            nonlocal done
            done += 2**number
            report(done / work, f"grammar {len(finest) + 1}/{experts}, round {number}/{rounds}")

        for random in np.random.default_rng(seed).spawn(experts):
            counts = [unsplit, *splitting.refined(treebank, unsplit, rounds, random, step)]
            sieves = sieves or [treebank.estimated(own) for own in counts[:-1:2]]
            finest.append(treebank.estimated(counts[-1]))
        return LatentGrammar(backbone, sieves, finest, lexicon)

    @property
    def states(self) -> int:
        return int(self._experts[0][0].sizes.sum())

    def lattices(self, words: Sequence[str]) -> Iterable[list[Choices]]:
        return [self._lexicon.lattice(words)]

    @cached_property
    def _chart(self) -> Chart:
        return Chart(self._backbone.rules, self._sieves[0][0].values, len(self._backbone.symbols))

    def parse(self, words: Sequence[str], lattice: Sequence[Choices]) -> tuple[Tree, float] | None:
        """With the logarithm of the sentence's probability, under the first grammar and within the pruned forest."""
        emissions, rows = (
            np.zeros((len(words), len(self._backbone.symbols))),
            np.zeros((len(words), len(self._backbone.symbols)), np.int64),
        )
        scales = [max(choices.values()) - math.log(WORD_SCALE) for choices in lattice]
        for at, (word, choices) in enumerate(zip(map(spelling, words), lattice, strict=True)):
            for tag, score in choices.items():
                emissions[at, self._tags[tag]] = math.exp(score - scales[at])
                rows[at, self._tags[tag]] = self._rows.row(word, self._tags[tag])

        def sums(forest: Forest, level: Level) -> Sums:
            leaves = forest.words[forest.words >= 0], forest.symbols[forest.words >= 0]
            return sums_of(forest, level[0], emissions[leaves][:, None] * level[1][rows[leaves]])

        for care in (1.0, 1e-3):  # pruning may leave no whole tree
            forest = self._chart.forest(emissions, care * LEAST_COARSE)
            if forest is None:
                return None
            for sieve in self._sieves[1:]:
                forest = forest.only(sums(forest, sieve).edges > care * LEAST_FINE)
            found = [sums(forest, expert) for expert in self._experts]
            if len(forest.edges) and 0 < (total := found[0].inside[forest.edges[-1, HEAD], 0]) < np.inf:
                return self._max_rule(forest, found, words), math.log(total) + sum(scales)
        return None

    def _max_rule(self, forest: Forest, found: Sequence[Sums], words: Sequence[str]) -> Tree:
        edges = sum(np.log(own.edges + FLOOR) for own in found) * (forest.edges[:, RULE] != SAME)
        leaves = sum(np.log((own.inside * own.outside).sum(1) + FLOOR) for own in found)
        scores, best = np.where(forest.words >= 0, leaves, -np.inf), np.zeros(len(forest.words), np.int64)
        scores[NOTHING] = 0
        fill_best(forest.edges, edges, scores, best)
        return self._backbone.tree(forest, best, words)

    def rules(self, words: Sequence[str]) -> list[Rule]:
        """The first grammar as a tree automaton. Its trees are binary, and its states are (symbol, number)."""
        (sizes, starts, values), table = self._experts[0]
        names, rules = self._backbone.symbols, [Rule((word,), word) for word in dict.fromkeys(words)]
        for own, start, stop in zip(self._backbone.rules.tolist(), starts, starts[1:], strict=False):
            block, label = values[start:stop].reshape(sizes[own]), names[own[0]].lstrip("+")
            for states in np.argwhere(block).tolist():
                head, *children = (
                    (names[symbol], state) for symbol, state in zip(own, states, strict=True) if symbol != NOTHING
                )
                rules.append(Rule(head, label, tuple(children), float(block[*states])))
        for word, choices in dict(zip(words, self._lexicon.lattice(words), strict=True)).items():
            for tag, score in choices.items():
                ratios = table[self._rows.row(spelling(word), self._tags[tag])].tolist()
                rules += [
                    Rule((TAG + tag, at), tag, ((word,),), own * math.exp(score))
                    for at, own in enumerate(ratios)
                    if own
                ]
        return rules

    def to_data(self) -> tuple[dict[str, Any], Arrays]:
        arrays: Arrays = {}
        for number, ((sizes, _, values), table) in enumerate([*self._sieves, *self._experts]):
            with np.errstate(divide="ignore"):  # logarithms keep their range in half precision
                logs = {
                    f"{number}.{name}": np.log(own).astype(np.float16)
                    for name, own in (("rules", values), ("words", table))
                }
            arrays |= logs | {f"{number}.sizes": sizes}
        return {"backbone": self._backbone.to_json(), "sieves": len(self._sieves), "levels": len(arrays) // 3}, arrays

    @staticmethod
    def from_data(settings: Mapping[str, Any], arrays: Arrays, lexicon: Lexicon) -> "LatentGrammar":
        backbone, levels = Backbone.from_json(settings["backbone"]), []
        for number in range(settings["levels"]):
            sizes, (values, table) = (
                arrays[f"{number}.sizes"],
                (np.exp(arrays[f"{number}.{name}"].astype(float)) for name in ("rules", "words")),
            )
            starts = offsets(sizes[backbone.rules].prod(1))
            if starts[-1] != len(values) or table.shape[1] != sizes.max() or sizes[: TOP + 1].max() > 1:
                raise ValueError("the weights don't fit the rules")
            levels.append((Weights(sizes, starts, values), table))
        return LatentGrammar(backbone, levels[: settings["sieves"]], levels[settings["sieves"] :], lexicon)
