"""`network.py` as it runs on a CPU: in numpy, with no torch to load, and with each distinct word encoded once.

Shapes: D distinct words, W words, T tags.
"""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fstmorph.context.scorers.crf import activations
from fstmorph.context.scorers.crf.batch import Batch, Spellings, neighbours_of
from fstmorph.context.scorers.crf.sizes import HEADS, KEY, Sizes
from fstmorph.context.scorers.crf.views import Views, log_softmax
from fstmorph.context.scorers.crf.vocabulary import BAG_SIZE, UNKNOWN
from fstmorph.runtime.kernels import Arrays, Bools, Floats, Ints, offsets, ranges
from fstmorph.runtime.matrices import Matrix
from fstmorph.text.tagset import Tagset

# So many at a time, so that they stay in the processor's cache.
SENTENCES = 96  # through the LSTMs
WORDS = 384  # through the heads


class _Encoded(NamedTuple):
    vectors: Floats  # [D, word]
    starts: Ints  # [D + 1], into the entries
    tags: Ints  # [entries]
    count_features: Floats  # [entries, COUNT_FEATURES]


def tag_vectors(weights: Arrays, name: str, tagset: Tagset) -> Floats:
    return np.asarray(tagset.membership @ weights[f"{name}.parts"].astype(np.float32) + weights[f"{name}.whole"])


class CpuReader:
    """Runs one trained network. Its layers are looked up by the names that `Network` gives them."""

    def __init__(self, sizes: Sizes, weights: Arrays, tagset: Tagset) -> None:
        self._sizes, self._features, self._weights = sizes, tagset.feature_membership, weights
        self._cues = weights["cues.weight"].astype(np.float32)
        self._cues[UNKNOWN] = 0
        self._seen_tags, tags = tag_vectors(weights, "seen_tags", tagset), tag_vectors(weights, "tags", tagset)
        self._tags, self._by_features = Matrix(tags[:, :-1], tags[:, -1]), Matrix(self._features)
        self._matrix = cache(self._matrix_of)

    def read(self, batch: Batch, rows: Ints) -> Iterator[Views]:
        """Yield the views of the visible words, and then those of the slots, a block at a time."""
        forms, lemmas = self._encode(batch.forms, "form"), self._encode(batch.lemmas, "lemma")
        words = self._words(batch, forms, lemmas)
        context, is_visible = self._context(words, rows, batch.lengths), batch.forms.shown[rows]
        gates = self._linear("visible_head.word", words)
        for places in _blocks(np.flatnonzero(is_visible)):
            hidden = self._head("visible_head", context[places], gates, rows[places])
            logits = self._with_counts("visible_head", self._tags(hidden), hidden, forms, rows[places])
            yield Views(places, logits, self._linear("correction", hidden))
        if is_visible.all():
            return
        tables = self._neighbour_tables(batch, words) if self._sizes.reach else None
        for places in _blocks(np.flatnonzero(~is_visible)):
            word_rows, summary = rows[places], self._linear("context_head", context[places])
            slots = lemmas.vectors[word_rows] + self._linear("casing_habit", np.log1p(batch.casing_counts[word_rows]))
            gates = self._linear("slot_head.word", _normalized(slots))
            hidden = self._head("slot_head", context[places], gates, np.arange(len(word_rows)))
            logits = self._with_counts("slot_head", self._tags(hidden + summary), hidden, lemmas, word_rows)
            if tables:
                near, absent = neighbours_of(places, batch.lengths, self._sizes.reach)
                keys, features = tables
                logits += self._by_features(self._agreeing(hidden, keys[rows[near]], features[rows[near]], absent))
            casing = log_softmax(self._linear("casing", hidden))
            yield Views(places, logits, self._linear("correction", hidden), casing, self._marks(hidden, summary))

    def from_context(self, batch: Batch) -> Floats:
        words = self._words(batch, self._encode(batch.forms, "form"), self._encode(batch.lemmas, "lemma"))
        context = self._context(words, np.arange(len(words)), batch.lengths)
        return self._tags(self._linear("context_head", context))

    def _matrix_of(self, name: str, suffix: str = "") -> Matrix:
        return Matrix(self._weights[f"{name}.weight{suffix}"], self._weights.get(f"{name}.bias{suffix}"))

    def _linear(self, name: str, values: Floats) -> Floats:
        return self._matrix(name)(values)

    def _encode(self, spellings: Spellings, name: str) -> _Encoded:
        """A spelling that isn't shown gets zeros."""
        evidence, size, shown = spellings.evidence, len(spellings.bags), np.flatnonzero(spellings.shown)
        count_features, shares, familiarity = evidence.features(size)
        bags, (cues, usual) = spellings.bags[shown], np.zeros((2, size, self._sizes.embedding), np.float32)
        numbers = bags[:, :BAG_SIZE].ravel()
        ones = np.ones(len(numbers), np.float32)
        activations.add_rows(cues, shown.repeat(BAG_SIZE), self._cues, numbers, ones)
        activations.add_rows(usual, evidence.words, self._seen_tags, evidence.tags, np.sqrt(shares))
        joined = np.hstack([cues[shown], usual[shown], familiarity[shown]])
        if self._sizes.vectors:
            joined[:, :-2] += self._linear("from_pretrained", self._weights["pretrained"][bags[:, BAG_SIZE]])
        vectors = np.zeros((size, self._sizes.word), np.float32)
        vectors[shown] = self._linear(name, joined)
        return _Encoded(vectors, offsets(np.bincount(evidence.words, minlength=size)), evidence.tags, count_features)

    def _words(self, batch: Batch, forms: _Encoded, lemmas: _Encoded) -> Floats:
        return _normalized(forms.vectors + lemmas.vectors + self._linear("given", batch.given_parts))

    def _context(self, words: Floats, rows: Ints, lengths: Ints) -> Floats:
        """[W, 2 * lstm], each direction's state just before it reaches the word. Sentences go longest first."""
        width, starts, order = self._sizes.lstm, offsets(lengths), np.argsort(-lengths, kind="stable")
        context = np.empty((len(rows), 2, width), np.float32)
        for side, step in enumerate((1, -1)):
            inward, onward = (self._matrix(f"directions.{side}.0", suffix) for suffix in ("_ih_l0", "_hh_l0"))
            inputs = inward(np.vstack([words, self._weights["boundaries"][side]]))
            for group in (order[at : at + SENTENCES] for at in range(0, len(order), SENTENCES)):
                steps, members = np.nonzero(np.arange(lengths[group[0]])[:, None] < lengths[group])
                places = (starts[group + side] - side)[members] + step * steps
                before = np.where(steps, rows.take(places - step, mode="clip"), len(words))
                states, cells = np.zeros((len(places), width), np.float32), np.zeros((len(group), width), np.float32)
                last = cells
                for start, stop in pairwise(offsets(np.bincount(steps)).tolist()):
                    gates, last = onward(last[: stop - start]), states[start:stop]
                    activations.lstm_step(gates, inputs, before[start:stop], cells, last)
                context[places, side] = states
        return context.reshape(len(rows), 2 * width)

    def _head(self, name: str, context: Floats, gates: Floats, rows: Ints) -> Floats:
        mixed = self._linear(f"{name}.context", context)
        activations.gate(mixed, gates, rows, activated := np.empty_like(mixed))
        mixed += self._linear(f"{name}.mix", activated)
        return mixed

    def _with_counts(self, name: str, logits: Floats, hidden: Floats, seen: _Encoded, rows: Ints) -> Floats:
        """Raise the logits of the tags that each word had in training, as far as the head trusts those counts.

        The logits are changed in place, and returned.
        """
        counts = seen.starts[rows + 1] - seen.starts[rows]
        words, entries = np.arange(len(rows)).repeat(counts), ranges(seen.starts[rows], counts)
        trust = self._linear(f"{name}.trust", hidden)[words]
        logits[words, seen.tags[entries]] += np.einsum("ij,ij->i", trust, seen.count_features[entries])
        return logits

    def _agreeing(self, hidden: Floats, keys: Floats, features: Floats, absent: Bools) -> Floats:
        """Return what each feature adds to a tag's score, by attention to the neighbours, as `Attention` does."""
        query = self._linear("attention.query", hidden).reshape(len(hidden), HEADS, -1)
        logits = query[:, :, KEY:] + self._weights["attention.nearness"]
        logits[:, :, :-1] += np.where(absent[:, None], -1e4, query[:, :, :KEY] @ keys.transpose(0, 2, 1) / KEY**0.5)
        attended = np.exp(log_softmax(logits))[:, :, :-1] @ features
        return np.asarray(((2 + 2 * self._linear("attention.gain", hidden).reshape(attended.shape)) * attended).sum(1))

    def _marks(self, hidden: Floats, summary: Floats) -> Floats:
        """Return [W, marks], log probabilities within each kind. This overwrites `summary`."""
        if not self._sizes.marks:
            return hidden[:, :0]
        activations.gelu(summary.ravel())
        by_word = np.split(self._linear("own_marks", hidden), np.cumsum(self._sizes.marks[:-2]), axis=1)
        return np.hstack([log_softmax(kind) for kind in (*by_word, self._linear("context_marks", summary))])

    def _neighbour_tables(self, batch: Batch, words: Floats) -> tuple[Floats, Floats]:
        """For each distinct word its key, and its features: by its own tag, or by those that it had in training."""
        given, usual = batch.given_parts * self._features.max(0), []
        for seen in (batch.forms.evidence, batch.lemmas.evidence):
            usual.append(np.zeros_like(given))
            activations.add_rows(usual[-1], seen.words, self._features, seen.tags, seen.features(len(given)).shares)
        of_visible = np.where(given.any(1, keepdims=True), given, usual[0])
        return self._linear("keys", words), np.where(
            batch.forms.shown[:, None], of_visible, np.maximum(given, usual[1])
        )


def _normalized(vectors: Floats) -> Floats:
    vectors -= vectors.mean(1, keepdims=True)
    vectors *= (np.einsum("ij,ij->i", vectors, vectors)[:, None] / vectors.shape[1] + 1e-5) ** -0.5
    return vectors


def _blocks(places: Ints) -> Iterator[Ints]:
    return (places[at : at + WORDS] for at in range(0, len(places), WORDS))
