"""The network of formats 1 to 3. It has one layer of LSTMs, and reads even a visible word from the states beside it.

Shapes: D words in the batch, W words in the sentences, N of those that are asked about, T tags.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from fstmorph.context.scorers.crf.batch import Batch, Spellings, mirrored, neighbours_of
from fstmorph.context.scorers.crf.views import TagVectors, Views, blocks
from fstmorph.context.scorers.crf.vocabulary import BAG_SIZE, UNKNOWN
from fstmorph.runtime.cpu_backend import CpuBackend, log_softmax, sum_rows
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Arrays, Bools, Floats, Ints, offsets
from fstmorph.runtime.matrices import Matrix
from fstmorph.text.tagset import Tagset

KEY = 16  # the length of a neighbour's key in the attention
HEADS = 2  # of the attention
# erf(x / √2) is tanh(x · this polynomial in x²), to within 1e-7, up to the greatest x² that it is given.
ERF_POLYNOMIAL = np.array(
    [1.85218982e-9, -1.35580316e-7, 4.00488539e-6, -5.55156815e-5, -3.21285218e-5, 0.0363327131, 0.797885003],
    np.float32,
)
ERF_SQUARE = 30


@frozen(slots=True)
class Sizes:
    """The number of cues, the widths of the network's layers, and the sizes of its optional parts."""

    cues: int
    embedding: int
    word: int
    lstm: int
    layers: int  # always 1
    hidden: int
    transition: int
    # Format version 1 has none of these.
    marks: Sequence[int] = ()
    reach: int = 0
    pairs: int = 0
    vectors: Sequence[int] = ()


class _Words(NamedTuple):
    shown: Floats  # [D, word], of all that a word shows
    lemmas: Floats  # [D, word]


class EarlierReader:
    """Runs one trained network, whose layers are looked up by name."""

    def __init__(self, sizes: Sizes, weights: Arrays, tagset: Tagset) -> None:
        self._sizes = sizes
        self._weights = weights
        self._tagset = tagset
        self._backend = CpuBackend(weights)
        self._cues = self._backend.table("cues.weight", (sizes.cues, sizes.embedding))
        self._lstms = [self._backend.lstm(f"directions.{side}.0", sizes.word, sizes.lstm) for side in (0, 1)]
        self._seen_tags = self._vectors_of_tags("seen_tags")
        tags = self._vectors_of_tags("tags")
        self._tags = Matrix(tags[:, :-1], tags[:, -1])
        self._by_features = Matrix(tagset.feature_membership)
        self._matrix = cache(lambda name: Matrix(weights[f"{name}.weight"], weights.get(f"{name}.bias")))

    def read(self, batch: Batch, rows: Ints, lengths: Ints) -> Iterator[Views]:
        """Yield the views of the visible words, and then those of the slots, whose states are their marks."""
        words = self._words(batch)
        context = self._context(words.shown, rows, lengths)
        is_visible = batch.forms.shown[rows]
        gates = self._linear("visible_head.word", words.shown)
        for positions in blocks(np.flatnonzero(is_visible)):
            hidden = self._head("visible_head", context[positions], gates[rows[positions]])
            logits = self._with_counts("visible_head", self._tags(hidden), hidden, batch.forms, rows[positions])
            yield Views(positions, logits, self._linear("correction", hidden))
        if is_visible.all():
            return
        tables = self._neighbour_tables(batch, words.shown) if self._sizes.reach else None
        for positions in blocks(np.flatnonzero(~is_visible)):
            slot_rows = rows[positions]
            summary = self._linear("context_head", context[positions])
            slots = words.lemmas[slot_rows] + self._linear("casing_habit", np.log1p(batch.casing_counts[slot_rows]))
            gates = self._linear("slot_head.word", self._backend.normalized(slots))
            hidden = self._head("slot_head", context[positions], gates)
            logits = self._with_counts("slot_head", self._tags(hidden + summary), hidden, batch.lemmas, slot_rows)
            if tables:
                around, is_outside = neighbours_of(positions, lengths, self._sizes.reach)
                keys, features = (table[rows[around]] for table in tables)
                logits += self._by_features(self._agreeing(hidden, keys, features, is_outside))
            casing = log_softmax(self._linear("casing", hidden))
            yield Views(positions, logits, self._linear("correction", hidden), casing, self._marks(hidden, summary))

    def from_context(self, batch: Batch, rows: Ints, lengths: Ints) -> Floats:
        context = self._context(self._words(batch).shown, rows, lengths)
        return self._tags(self._linear("context_head", context))

    def tag_vectors(self) -> TagVectors:
        names = ("transitions", "pairs") if self._sizes.pairs else ("transitions",)
        halves = [np.hsplit(self._vectors_of_tags(name), 2) for name in names]
        leaving, entering = map(np.hstack, zip(*halves, strict=True))
        return TagVectors(self._vectors_of_tags("corrections"), leaving, entering, self._sizes.transition)

    def _vectors_of_tags(self, name: str) -> Floats:
        parts = self._weights[f"{name}.parts"].astype(np.float32)
        return np.asarray(self._tagset.membership @ parts + self._weights[f"{name}.whole"])

    def _linear(self, name: str, values: Floats) -> Floats:
        return self._matrix(name)(values)

    def _words(self, batch: Batch) -> _Words:
        lemmas = self._spelled(batch.lemmas, "lemma")
        shown = self._spelled(batch.forms, "form") + lemmas + self._linear("given", batch.given_parts)
        return _Words(self._backend.normalized(shown), lemmas)

    def _spelled(self, spellings: Spellings, name: str) -> Floats:
        """Return a vector for each form or lemma. One that isn't shown gets zeros."""
        count = len(spellings.bags)
        seen = spellings.evidence
        _, shares, familiarity = seen.features(count)
        cues = spellings.bags[:, :BAG_SIZE]
        usual_tags = sum_rows(count, seen.words, self._seen_tags, seen.tags, np.sqrt(shares))
        joined = np.hstack(
            [self._backend.weighted_sums(self._cues, cues, np.float32(1) * (cues != UNKNOWN)), usual_tags]
        )
        if self._sizes.vectors:
            joined += self._linear("from_pretrained", self._weights["pretrained"][spellings.bags[:, BAG_SIZE]])
        return self._linear(name, np.hstack([joined, familiarity])) * spellings.shown[:, None]

    def _context(self, words: Floats, rows: Ints, lengths: Ints) -> Floats:
        """Return [W, 2 * lstm]: each direction's state just before it reaches the word."""
        sides = []
        for side, order in enumerate((np.arange(len(rows)), mirrored(lengths))):
            before = np.roll(rows[order], 1)
            before[offsets(lengths)[:-1]] = len(words)  # each direction first reads a boundary
            inputs = np.vstack([words, self._weights["boundaries"][side]])
            sides.append(self._backend.in_order(self._lstms[side](inputs, before, lengths))[order])
        return np.hstack(sides)

    def _head(self, name: str, context: Floats, gates: Floats) -> Floats:
        shifts, scales = np.hsplit(gates, 2)
        mixed = self._linear(f"{name}.context", context) * 2 * self._backend.sigmoid(scales) + shifts
        return np.asarray(mixed + self._linear(f"{name}.mix", _gelu(mixed)))

    def _with_counts(self, name: str, logits: Floats, hidden: Floats, spellings: Spellings, rows: Ints) -> Floats:
        """Raise the logits of the tags that each word had in training, as far as the head trusts those counts."""
        seen = spellings.evidence_of(rows)
        trust = self._linear(f"{name}.trust", hidden)[seen.words]
        bonuses = np.einsum("ij,ij->i", trust, seen.features(len(rows)).count_features)
        return self._backend.add_at(logits, seen.words, seen.tags, bonuses)

    def _neighbour_tables(self, batch: Batch, words: Floats) -> tuple[Floats, Floats]:
        """Return each word's key, and its features: by its own tag, or by those that it had in training."""
        features = self._tagset.feature_membership
        given = batch.given_parts * features.max(0)
        of_forms, of_lemmas = (
            sum_rows(len(given), seen.words, features, seen.tags, seen.features(len(given)).shares)
            for seen in (batch.forms.evidence, batch.lemmas.evidence)
        )
        of_visible = np.where(given.any(1, keepdims=True), given, of_forms)
        of_slots = np.maximum(given, of_lemmas)
        return self._linear("keys", words), np.where(batch.forms.shown[:, None], of_visible, of_slots)

    def _agreeing(self, hidden: Floats, keys: Floats, features: Floats, is_outside: Bools) -> Floats:
        """Return what each feature adds to a tag's score, by attention to the neighbours."""
        query = self._linear("attention.query", hidden).reshape(len(hidden), HEADS, -1)
        logits = query[:, :, KEY:] + self._weights["attention.nearness"]
        by_key = query[:, :, :KEY] @ keys.transpose(0, 2, 1) / KEY**0.5
        logits[:, :, :-1] += np.where(is_outside[:, None], -1e4, by_key)
        attended = np.exp(log_softmax(logits))[:, :, :-1] @ features
        return np.asarray(((2 + 2 * self._linear("attention.gain", hidden).reshape(attended.shape)) * attended).sum(1))

    def _marks(self, hidden: Floats, summary: Floats) -> Floats:
        """Return [N, marks], log probabilities within each kind."""
        if not self._sizes.marks:
            return hidden[:, :0]
        by_word = np.split(self._linear("own_marks", hidden), np.cumsum(self._sizes.marks[:-2]), axis=1)
        return np.hstack([log_softmax(kind) for kind in (*by_word, self._linear("context_marks", _gelu(summary)))])


def _gelu(values: Floats) -> Floats:
    slopes = np.polyval(ERF_POLYNOMIAL, np.minimum(values * values, ERF_SQUARE))
    return np.asarray(values * (1 + np.tanh(values * slopes)) / 2)
