"""The chooser's network, written once for any `Backend`.

A word is its form's cues and the mean of its readings. Two LSTMs read the sentence. From their states beside a word,
one head says which patterns the context *expects*. That needs no tagged text, since any word with few readings
teaches it. The other head sees the word too, and *judges* its readings.

Shapes: D distinct words, R their readings, P the distinct patterns of those, W words in the sentences.
"""

from typing import NamedTuple

import numpy as np

from fstmorph.context.choosing.cues import Encoded
from fstmorph.context.choosing.graph import Graph
from fstmorph.context.scorers.crf.both_ways import read_both_ways, states_beside
from fstmorph.context.scorers.crf.vocabulary import BAG_SIZE, UNKNOWN
from fstmorph.runtime.backend import Array, Backend
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Floats, Ints, are_first

TRANSITION = 16  # the width of a pattern's vector for leaving it, or for entering it
MEAN_READINGS = 16  # a word with more is the mean of its simplest ones


@frozen(slots=True)
class Design:
    """The sizes of a network, and whether training showed it all that the analyzer says of each word."""

    cues: int
    parts: int
    embedding: int
    hidden: int
    sees_rivals: bool


class Patterns(NamedTuple):
    """The vectors of some patterns, each the sum of its parts'."""

    shown: Array  # [P, embedding], as a part of its word
    scored: Array  # [P, hidden + 1], against a head's state; the last column is a bias
    leaving: Array  # [P, TRANSITION]
    entering: Array


class Judgement(NamedTuple):
    """What the network makes of some sentences."""

    patterns: Patterns
    pattern_rows: Ints  # [R], into `patterns`
    lemmas: Array  # [R, embedding]
    expecting: Array  # [W, hidden + 1]
    judging: Array  # [W, hidden + 1]
    wanted_lemmas: Array  # [W, embedding]


class Network:
    """Scores readings by their parts."""

    def __init__(self, backend: Backend, design: Design) -> None:
        self.backend = backend
        self.design = design
        embedding, hidden = design.embedding, design.hidden
        self._cues = backend.weights("cues", (design.cues, embedding), spread=0.3 / BAG_SIZE**0.5)
        self._parts = backend.weights("parts", (design.parts, embedding + hidden + 1 + 2 * TRANSITION), spread=0.07)
        self._lstms = [backend.lstm(side, embedding, hidden) for side in ("left", "right")]
        self._expecting = backend.linear("expecting.context", 2 * hidden, hidden)
        self._expecting_mix = backend.linear("expecting.mix", hidden, hidden)
        self._judging = backend.linear("judging.context", 2 * hidden, hidden)
        self._gate = backend.linear("judging.gate", embedding, hidden)
        self._shift = backend.linear("judging.shift", embedding, hidden)
        self._judging_mix = backend.linear("judging.mix", hidden, hidden)
        self._wanted_lemmas = backend.linear("judging.lemmas", hidden, embedding)

    def patterns(self, parts: Ints) -> Patterns:
        """Return the vectors of the patterns that have these parts, [P, MOST_PARTS]."""
        vectors = self._sums(self._parts, parts)
        scored = self.design.embedding
        leaving = scored + self.design.hidden + 1
        entering = leaving + TRANSITION
        return Patterns(
            vectors[:, :scored], vectors[:, scored:leaving], vectors[:, leaving:entering], vectors[:, entering:]
        )

    def judgement(self, graph: Graph) -> Judgement:
        """Read the sentences."""
        backend = self.backend
        encoded = graph.encoded
        _, firsts, pattern_rows = np.unique(encoded.readings["pattern"], return_index=True, return_inverse=True)
        patterns = self.patterns(encoded.readings["parts"][firsts])
        lemmas = self._sums(self._cues, encoded.readings["lemma_cues"])
        forms = self._sums(self._cues, encoded.words["cues"])
        members, shares = _members(encoded)
        readings = backend.rows(patterns.shown, pattern_rows) + lemmas
        words = backend.normalized(forms + backend.weighted_sums(readings, members, backend.array(shares)))

        left, right = read_both_ways(self._lstms, backend.dropout(words), graph.rows, graph.lengths)
        context = states_beside(backend, left, right, graph.lengths, np.arange(len(graph.rows)))
        # Where a word's rivals were guessed, the odd one among them is the right one, and would give itself away.
        own = backend.dropout(words if self.design.sees_rivals else backend.normalized(forms))
        gates = backend.rows(2 * backend.sigmoid(self._gate(own)), graph.rows)
        judging = self._judging(context) * gates + backend.rows(self._shift(own), graph.rows)
        judging = backend.dropout(judging + self._judging_mix(backend.relu(judging)))
        expecting = self._expecting(context)
        expecting = backend.dropout(expecting + self._expecting_mix(backend.relu(expecting)))
        ones = backend.array(np.ones((len(graph.rows), 1)))
        expecting, biased = (backend.joined([head, ones]) for head in (expecting, judging))
        return Judgement(patterns, pattern_rows, lemmas, expecting, biased, self._wanted_lemmas(judging))

    def expected(self, judgement: Judgement, graph: Graph, nodes: Ints) -> Array:
        """Return the log odds that the context alone gives these nodes' patterns."""
        patterns = judgement.pattern_rows[graph.readings[nodes]]
        return self._products(judgement.expecting, graph.owners[nodes], judgement.patterns.scored, patterns)

    def judged(self, judgement: Judgement, graph: Graph, nodes: Ints) -> Array:
        """Return the scores of these nodes, by their words and their context."""
        words, readings = graph.owners[nodes], graph.readings[nodes]
        of_patterns = self._products(
            judgement.judging, words, judgement.patterns.scored, judgement.pattern_rows[readings]
        )
        return of_patterns + self._products(judgement.wanted_lemmas, words, judgement.lemmas, readings)

    def transitions(self, judgement: Judgement, graph: Graph) -> Array:
        """Return the scores of the edges that matter."""
        patterns = judgement.pattern_rows[graph.readings]
        edges = graph.edges
        leaving, entering = judgement.patterns.leaving, judgement.patterns.entering
        return self._products(leaving, patterns[edges.sources], entering, patterns[edges.targets])

    def _products(self, first: Array, first_rows: Ints, second: Array, second_rows: Ints) -> Array:
        return (self.backend.rows(first, first_rows) * self.backend.rows(second, second_rows)).sum(1)

    def _sums(self, table: Array, bags: Ints) -> Array:
        return self.backend.weighted_sums(table, bags, self.backend.array(bags != UNKNOWN))


def _members(encoded: Encoded) -> tuple[Ints, Floats]:
    """Return [D, some]: the readings that make each word's mean, and their shares. Their order plays no part."""
    sizes = np.diff(encoded.starts)
    owners = np.arange(len(sizes)).repeat(sizes)
    readings = encoded.readings
    order = np.lexsort((readings["lexeme"], readings["pattern"], readings["symbols"], owners))
    kept = order[are_first(owners, MEAN_READINGS)]
    counts = sizes.clip(max=MEAN_READINGS)[:, None]
    is_member = np.arange(counts.max()) < counts
    members = np.zeros(is_member.shape, np.int64)
    members[is_member] = kept
    return members, is_member / counts
