"""The part of a CRF scorer that is the same for any network: from sentences to a pruned trellis of tags."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fstmorph.context.scorers import Query, Scorer, Scores
from fstmorph.context.scorers.crf import pruning
from fstmorph.context.scorers.crf.batch import Batch, Encoder, buckets
from fstmorph.context.scorers.crf.views import Reader, TagVectors, Views, log_mean, pooled, pooled_vectors
from fstmorph.lattice.trellis import Trellis
from fstmorph.runtime.cpu_backend import log_softmax
from fstmorph.runtime.kernels import Floats, Ints, as_plain_tuple, offsets, ranges, sizes_of
from fstmorph.text.casing import Casing

GROUP_WORDS = 8000  # are read at a time, which bounds the memory
# The transitions are learned with words hidden or half forgotten. Where all are shown, a network that knows them has
# already drawn most of what a neighbour's tag tells, and they count only so much. It was chosen on six dev sets.
ANALYSIS_CHAIN = 0.3


class Temperatures(NamedTuple):
    """What scores are divided by. A network is too sure of itself, as it has only met sentences that it learned."""

    visible: float = 1.0  # for a visible word's tags
    slots: float = 1.0  # for a slot's tags, and for all edges
    casing: float = 1.0  # for a slot's letter case


class TaggingCrf(Scorer):
    """Runs an ensemble of one or more networks, keeps each word's best tags, and scores the edges between those."""

    encoder: Encoder

    @property
    @abstractmethod
    def temperatures(self) -> Temperatures: ...

    @property
    @abstractmethod
    def readers(self) -> Sequence[Reader]: ...

    def score(self, queries: Sequence[Query]) -> Scores:
        if not queries:
            return Scores.joined([])
        return self._scores(*Query.distinct(queries), sizes_of([query.words for query in queries]), self._tag_vectors)

    def score_rows(self, distinct: Query, rows: Ints, lengths: Ints) -> Scores:
        vectors = self._tag_vectors
        return self._scores(distinct, rows, lengths, vectors.scaled(ANALYSIS_CHAIN) if self.knows_words else vectors)

    def _scores(self, distinct: Query, rows: Ints, lengths: Ints, vectors: TagVectors) -> Scores:
        batch = self.encoder.encode(distinct.words)
        every_tag = np.arange(len(self.encoder.tagset))
        allowed = as_plain_tuple(pruning.TagLists.of(distinct.allowed, rows, every_tag))
        listed = as_plain_tuple(pruning.TagLists.of(distinct.listed, rows, every_tag[:0]))
        sizes = np.zeros(len(rows), np.int64)
        kept_tags = np.empty((len(rows), pruning.SLOT_TAGS + 1), np.int64)
        kept_scores = np.empty(kept_tags.shape, np.float32)
        casing = np.zeros((len(rows), len(Casing)), np.float32)
        states: dict[int, Floats] = {}
        for views in self._views(batch, rows, lengths):
            beam = pruning.VISIBLE_BEAM if views.casing is None else pruning.SLOT_BEAM
            corrections = views.corrections, vectors.corrections
            kept = sizes, kept_tags, kept_scores
            pruning.keep_best(views.positions, views.logits, beam, allowed, listed, corrections, kept)
            if views.casing is not None and views.states is not None:
                casing[views.positions] = np.exp(log_softmax(views.casing / self.temperatures.casing))
                states.update(zip(views.positions.tolist(), views.states, strict=True))

        is_kept = np.arange(kept_tags.shape[1]) < sizes[:, None]
        tags = kept_tags[is_kept]
        follows_a_word = np.ones(len(rows), np.bool_)
        follows_a_word[offsets(lengths)[:-1]] = False
        edges = np.empty(sizes[:-1] @ sizes[1:])
        transitions = vectors.leaving, vectors.entering, vectors.shared_columns
        is_slot = ~batch.forms.shown[rows]
        pruning.fill_edges(offsets(sizes), tags, follows_a_word, is_slot, *transitions, edges)
        edges /= self.temperatures.slots
        temperatures = np.where(is_slot, self.temperatures.slots, self.temperatures.visible)
        nodes = kept_scores[is_kept] / temperatures.repeat(sizes)
        return Scores(Trellis(sizes, nodes, edges), tags, casing, states)

    def _views(self, batch: Batch, rows: Ints, lengths: Ints) -> Iterator[Views]:
        """Run the networks on groups of sentences of about one length."""
        starts = offsets(lengths)
        for sentences in buckets(np.argsort(lengths, kind="stable"), lengths, GROUP_WORDS):
            positions = ranges(starts[sentences], lengths[sentences])
            used_rows, own_rows = np.unique(rows[positions], return_inverse=True)
            group = batch if len(used_rows) == len(batch.given_parts) else batch.of_rows(used_rows)
            members = [reader.read(group, own_rows, lengths[sentences]) for reader in self.readers]
            for views in map(pooled, zip(*members, strict=True)):
                yield views._replace(positions=positions[views.positions])

    @cached_property
    def _tag_vectors(self) -> TagVectors:
        return pooled_vectors([reader.tag_vectors() for reader in self.readers])

    def context_scores(self, queries: Sequence[Query]) -> Floats:
        distinct, rows = Query.distinct(queries)
        lengths = sizes_of([query.words for query in queries])
        return self._context_scores(self.encoder.encode(distinct.words), rows, lengths)

    def _context_scores(self, batch: Batch, rows: Ints, lengths: Ints) -> Floats:
        members = [reader.from_context(batch, rows, lengths) for reader in self.readers]
        return log_mean([log_softmax(logits.astype(float)) for logits in members])

    def fit(self, query: Query, positions: Sequence[int]) -> float:
        """For each word, the sum over tags of p(tag | context) p(tag | word) / p(tag). An unseen word has any tag."""
        batch = self.encoder.encode(query.words)
        length = len(query.words)
        from_context = np.exp(self._context_scores(batch, np.arange(length), np.array([length])))
        counts = np.zeros(from_context.shape)
        for spellings, applies in ((batch.forms, batch.forms.shown), (batch.lemmas, ~batch.forms.shown)):
            seen = spellings.evidence
            np.add.at(counts, (seen.words, seen.tags), seen.counts * applies[seen.words])
        terms = from_context * (counts / self._prior + 1) / (counts.sum(1, keepdims=True) + 1)
        sums = [terms[position][query.allowed.get(position, slice(None))].sum() for position in positions]
        return float(np.log(sums).sum())

    @cached_property
    def _prior(self) -> Floats:
        seen = self.encoder.statistics.forms
        totals = np.bincount(seen.tags, seen.counts, len(self.encoder.tagset)) + 1
        return np.asarray(totals / totals.sum())
