"""A grammar with latent states: a tree automaton whose states are refinements of the treebank's labels.

Its best tree is intractable, since a tree's weight sums over its runs (Matsuzaki, Miyao and Tsujii 2005). So a
sentence is parsed from coarse to fine:

1. The unsplit grammar fills a chart, and the likely edges become a forest.
2. The grammars of some early rounds of splitting prune that forest, each finer than the one before.
3. Several grammars of the last round, which grew from different noise, vote (Petrov 2010). The tree whose rules have
   the greatest product of probabilities wins, which is max-rule parsing (Petrov and Klein 2007).

A grammar of fragments may vote too, or alone.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from fstmorph.runtime.kernels import Arrays, Floats, Ints, offsets
from fstmorph.trees.derivations import Rule
from fstmorph.trees.parsing.backbone import PHRASE, TAG, TOP_NAME, Backbone
from fstmorph.trees.parsing.chart import ChartParser
from fstmorph.trees.parsing.emitting import WordRows
from fstmorph.trees.parsing.forest import (
    HEAD,
    NO_RULE,
    NOTHING,
    RULE,
    TOP,
    Forest,
    RuleWeights,
    Vote,
    best_edges,
    inside_outside,
)
from fstmorph.trees.parsing.fragments import Fragments
from fstmorph.trees.parsing.lexicon import TagLexicon, TagScores, spelling
from fstmorph.trees.parsing.splitting import STEPS_PER_ROUND, Refinement, Trainer
from fstmorph.trees.tree import Tree

# These values are judgements.
TREES_PER_FOREST = 200  # in training, so that one call of a kernel does much work in little memory
WORD_SCALE = 12.0  # the weight of each word's best tag, so that long sentences stay within the range of floats
CHART_THRESHOLD = 2e-6  # the probability that an edge needs to pass the unsplit grammar
FOREST_THRESHOLD = 1e-4  # and to pass each finer one
RETRY_FACTOR = 1e-3  # on both thresholds, if pruning left no whole tree
VOTE_FLOOR = 1e-12  # added to each probability, so that no one grammar has a veto


class _Tags(NamedTuple):
    """A sentence's tag lattice as arrays of [words, symbols]."""

    weights: Floats  # p(word | tag), scaled for each word
    rows: Ints  # of the table of word ratios
    scales: Floats  # [words], the factor on each one's weights
    log_scale: float  # what to add to a sentence's log weight to undo the scaling


class LatentGrammar:
    """A backbone with several refinements of it.

    `pruners` are the unsplit grammar and those of every second round before the last. `voters` are the last round's,
    and there may be none if there are `fragments`.
    `finals` has the final state of the automaton that `rules` gives.
    """

    def __init__(
        self,
        backbone: Backbone,
        pruners: Sequence[Refinement],
        voters: Sequence[Refinement],
        lexicon: TagLexicon,
        fragments: Fragments | None,
    ) -> None:
        self._backbone = backbone
        self._pruners = pruners
        self._voters = voters
        self._lexicon = lexicon
        self.fragments = fragments
        self._word_rows = WordRows(lexicon, backbone.symbols)
        self._tag_symbols = {tag: backbone.symbols.index(TAG + tag) for tag in lexicon.tags}
        self.finals = {(TOP_NAME, 0): 1.0}

    @staticmethod
    def learn(
        trees: Sequence[Tree],
        lexicon: TagLexicon,
        rounds: int,
        voter_count: int,
        with_fragments: bool,
        seed: int,
        report: Callable[[float, str], None],
    ) -> "LatentGrammar":
        """Grow each voter by rounds of split-merge EM. `report` is told the share that is done, and a status."""
        backbone, trainer = _backbone_and_trainer(trees, lexicon)
        unsplit = trainer.unsplit(len(backbone.symbols))
        pruners: list[Refinement] = []
        voters: list[Refinement] = []

        # For the progress bar, a step is taken to cost twice as much as one of the round before.
        all_work = voter_count * STEPS_PER_ROUND * sum(2**number for number in range(1, rounds + 1))
        work_done = 0

        def report_step(round_number: int) -> None:
            nonlocal work_done
            work_done += 2**round_number
            report(work_done / all_work, f"grammar {len(voters) + 1}/{voter_count}, round {round_number}/{rounds}")

        for random in np.random.default_rng(seed).spawn(voter_count):
            counts = unsplit
            for rounds_done in range(rounds):
                if not voters and rounds_done % 2 == 0:  # the pruners are stages of the first voter
                    pruners.append(trainer.estimate(counts))
                counts = trainer.run_round(counts, random, partial(report_step, rounds_done + 1))
            voters.append(trainer.estimate(counts))
        fragments = None
        if with_fragments:
            report(float(bool(voters)), "finding fragments")
            word_states = len(backbone.symbols) + trainer.token_rows
            first_state = len(backbone.symbols) + len(trainer.word_rows)
            fragments = Fragments.learn(trainer.forests, word_states, backbone.rules, first_state, seed)
        return LatentGrammar(backbone, pruners or [trainer.estimate(unsplit)], voters, lexicon, fragments)

    @property
    def state_count(self) -> int:
        """How many states the first voter has, over all its symbols."""
        return int(self._voters[0].rules.sizes.sum())

    def lattices(self, words: Sequence[str]) -> list[list[TagScores]]:
        """Return the tag lattices to try in turn. This grammar has only the smoothed one."""
        return [self._lexicon.lattice(words)]

    @cached_property
    def _chart_parser(self) -> ChartParser:
        unsplit = self._pruners[0]
        return ChartParser(self._backbone.rules, unsplit.rules.values, len(self._backbone.symbols))

    def parse(self, words: Sequence[str], lattice: Sequence[TagScores]) -> tuple[Tree, float] | None:
        """Return the max-rule tree over a lattice and the sentence's log probability, or None if there is no tree.

        The probability is that under the first voter, within the pruned forest.
        """
        tags = self._tags(words, lattice)
        # Fragments are slow on a large forest, so if nothing prunes it further, the chart does.
        chart_threshold = FOREST_THRESHOLD if self.fragments and len(self._pruners) == 1 else CHART_THRESHOLD
        for factor in (1.0, RETRY_FACTOR):
            forest = self._chart_parser.forest(tags.weights, factor * chart_threshold)
            if forest is None:
                return None
            for pruner in self._pruners[1:]:
                forest = forest.pruned(_weigh(forest, pruner, tags).edge_probabilities > factor * FOREST_THRESHOLD)
            if not len(forest.edges):
                continue
            votes = [_weigh(forest, voter, tags) for voter in self._voters]
            if self.fragments:
                cells = forest.positions[forest.is_tag], forest.symbols[forest.is_tag]
                emissions = np.column_stack([tags.weights[cells], tags.scales[cells[0]]])
                votes.append(self.fragments.vote(forest, len(self._backbone.symbols) + tags.rows[cells], emissions))
            total = votes[0].total
            if 0 < total < np.inf:
                tree = self._backbone.tree(forest, _max_rule_edges(forest, votes), words)
                return tree, math.log(total) + tags.log_scale
        return None

    def _tags(self, words: Sequence[str], lattice: Sequence[TagScores]) -> _Tags:
        """Return the tag lattice as arrays, scaled so that each word's best tag weighs `WORD_SCALE`."""
        shape = len(words), len(self._backbone.symbols)
        weights = np.zeros(shape)
        rows = np.zeros(shape, np.int64)
        log_scales = [max(tag_scores.values()) - math.log(WORD_SCALE) for tag_scores in lattice]
        for position, word in enumerate(map(spelling, words)):
            for tag, score in lattice[position].items():
                symbol = self._tag_symbols[tag]
                weights[position, symbol] = math.exp(score - log_scales[position])
                rows[position, symbol] = self._word_rows.row(word, symbol)
        return _Tags(weights, rows, np.exp(-np.array(log_scales)), sum(log_scales))

    def rules(self, words: Sequence[str]) -> list[Rule]:
        """Return the first voter, or else the fragments, as a tree automaton's rules, for just these words.

        Its trees are binary. A node's state is (symbol, number), and a word's is a tuple of the word.
        """
        word_rules = [Rule((word,), word) for word in dict.fromkeys(words)]
        if self.fragments and not self._voters:
            return [*word_rules, *self._fragment_rules(self.fragments, words)]
        voter = self._voters[0]
        return [*word_rules, *self._phrase_rules(voter.rules), *self._tag_rules(voter.word_ratios, words)]

    def _fragment_rules(self, fragments: Fragments, words: Sequence[str]) -> Iterator[Rule]:
        """Yield an automaton's rules for the fragments. A symbol's state 0 is open, and the others are inside some."""
        names = self._backbone.symbols
        rules = self._backbone.rules.tolist()

        def state_of(symbol: int, state: int) -> tuple[str, int]:
            return names[symbol], 0 if state == symbol else state

        for state, rule, left_state, right_state, weight in fragments.pieces():
            head, left, right = rules[rule]
            children = (state_of(left, left_state), state_of(right, right_state))[: 1 + (right != NOTHING)]
            yield Rule(state_of(head, head), names[head].lstrip(PHRASE), children, weight)
            yield Rule(state_of(head, state), names[head].lstrip(PHRASE), children)
        yield from self._tag_rules(self._pruners[0].word_ratios, words)
        for word, tag_scores in dict(zip(words, self._lexicon.lattice(words), strict=True)).items():
            for tag in tag_scores:
                row = self._word_rows.row(spelling(word), self._tag_symbols[tag])
                yield Rule((TAG + tag, len(names) + row), tag, ((word,),))

    def _phrase_rules(self, weights: RuleWeights) -> Iterator[Rule]:
        """Yield an automaton's rule for each weight that isn't zero."""
        names = self._backbone.symbols
        for number, symbols in enumerate(self._backbone.rules.tolist()):
            label = names[symbols[HEAD]].lstrip(PHRASE)
            block = weights.values[weights.starts[number] : weights.starts[number + 1]].reshape(weights.sizes[symbols])
            for states in np.argwhere(block).tolist():
                head, *children = (
                    (names[symbol], state) for symbol, state in zip(symbols, states, strict=True) if symbol != NOTHING
                )
                yield Rule(head, label, tuple(children), float(block[*states]))

    def _tag_rules(self, word_ratios: Floats, words: Sequence[str]) -> Iterator[Rule]:
        """Yield an automaton's rule for each word under each state of its tags."""
        tags_by_word = dict(zip(words, self._lexicon.lattice(words), strict=True))
        for word, tag_scores in tags_by_word.items():
            for tag, score in tag_scores.items():
                row = self._word_rows.row(spelling(word), self._tag_symbols[tag])
                for state, ratio in enumerate(word_ratios[row].tolist()):
                    if ratio:
                        yield Rule((TAG + tag, state), tag, ((word,),), ratio * math.exp(score))

    def to_data(self) -> tuple[dict[str, Any], Arrays]:
        """Return the JSON and the arrays that a model folder keeps.

        There the refinements are `levels`, and the first `sieves` of them are the pruners.
        """
        refinements = [*self._pruners, *self._voters]
        arrays = self.fragments.to_arrays() if self.fragments else {}
        for number, refinement in enumerate(refinements):
            arrays[f"{number}.rules"] = _to_half_logs(refinement.rules.values)
            arrays[f"{number}.words"] = _to_half_logs(refinement.word_ratios)
            arrays[f"{number}.sizes"] = refinement.rules.sizes
        return {"backbone": self._backbone.to_json(), "sieves": len(self._pruners), "levels": len(refinements)}, arrays

    @staticmethod
    def from_data(settings: Mapping[str, Any], arrays: Arrays, lexicon: TagLexicon) -> "LatentGrammar":
        """Rebuild a grammar from what `to_data` gave. The sizes are checked, since the kernels trust them."""
        backbone = Backbone.from_json(settings["backbone"])
        refinements = []
        for number in range(settings["levels"]):
            sizes = arrays[f"{number}.sizes"]
            values = np.exp(arrays[f"{number}.rules"].astype(float))
            word_ratios = np.exp(arrays[f"{number}.words"].astype(float))
            starts = offsets(sizes[backbone.rules].prod(1))
            if starts[-1] != len(values) or word_ratios.shape[1] != sizes.max() or sizes[: TOP + 1].max() > 1:
                raise ValueError("the weights don't fit the rules")
            refinements.append(Refinement(RuleWeights(sizes, starts, values), word_ratios))
        pruner_count = settings["sieves"]
        first_state = len(backbone.symbols) + len(refinements[0].word_ratios)
        fragments = Fragments.from_arrays(arrays, first_state) if "fragments.weights" in arrays else None
        return LatentGrammar(backbone, refinements[:pruner_count], refinements[pruner_count:], lexicon, fragments)


def _backbone_and_trainer(trees: Sequence[Tree], lexicon: TagLexicon) -> tuple[Backbone, Trainer]:
    """Make the trees binary, and return their grammar with a trainer that will split its symbols."""
    groups = [trees[start : start + TREES_PER_FOREST] for start in range(0, len(trees), TREES_PER_FOREST)]
    backbone, forests = Backbone.learn(groups)
    word_rows = WordRows(lexicon, backbone.symbols)
    words = [spelling(word) for tree in trees for word in tree.words()]
    tags = np.concatenate([forest.symbols[forest.is_tag] for forest in forests]).tolist()
    token_rows = np.array([word_rows.row(word, tag) for word, tag in zip(words, tags, strict=True)])
    return backbone, Trainer(backbone.rules, forests, word_rows, token_rows)


def _weigh(forest: Forest, refinement: Refinement, tags: _Tags) -> Vote:
    """Weigh a sentence's forest under one refinement."""
    is_tag = forest.is_tag
    cells = forest.positions[is_tag], forest.symbols[is_tag]
    emissions = tags.weights[cells][:, None] * refinement.word_ratios[tags.rows[cells]]
    sums = inside_outside(forest, refinement.rules, emissions)
    return Vote(sums.inside[forest.root, 0], sums.edge_probabilities, sums.state_probabilities.sum(1))


def _max_rule_edges(forest: Forest, votes: Sequence[Vote]) -> Ints:
    """Return each item's best edge, by the product over all voters of the probabilities of rules and tags."""
    edge_scores = np.zeros(len(forest.edges))
    item_scores = np.zeros(len(forest.symbols))
    for vote in votes:
        edge_scores += np.log(vote.edge_probabilities + VOTE_FLOOR)
        item_scores += np.log(vote.item_probabilities + VOTE_FLOOR)
    edge_scores[forest.edges[:, RULE] == NO_RULE] = 0
    return best_edges(forest, edge_scores, item_scores)


def _to_half_logs(weights: Floats) -> Floats:
    """Return the logarithms in half precision, in which the weights themselves would lose their range."""
    with np.errstate(divide="ignore"):
        return np.log(weights).astype(np.float16)
