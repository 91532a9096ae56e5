"""A trained CRF: sentences in, pruned and weighed tag lattices out."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fstmorph.context.scorers import Query, Scorer, Scores
from fstmorph.context.scorers.crf import pruning
from fstmorph.context.scorers.crf.batch import Batch, encode
from fstmorph.context.scorers.crf.inference import CpuReader, tag_vectors
from fstmorph.context.scorers.crf.marks import Marks
from fstmorph.context.scorers.crf.sizes import Sizes
from fstmorph.context.scorers.crf.views import BatchReader, log_softmax, pooled
from fstmorph.context.scorers.crf.vocabulary import Statistics, Vocabulary
from fstmorph.lattice.trellis import Trellis
from fstmorph.runtime.kernels import Arrays, Floats, Ints, as_plain_tuple, offsets, sizes_of
from fstmorph.text.casing import Casing
from fstmorph.text.tagset import Tagset


class _Transitions(NamedTuple):
    """An edge's score is the product of the vectors for leaving one tag and for entering the next."""

    leaving: Floats  # [tags, columns]
    entering: Floats  # [tags, columns]
    shared_columns: int  # so many count between any two words, and the rest only between two slots


@dataclass(frozen=True, eq=False)
class CrfScorer(Scorer):
    """`networks` has the weights of each member of an ensemble. All use the first one's temperature and vectors."""

    sizes: Sizes
    networks: Sequence[Arrays]
    vocabulary: Vocabulary
    statistics: Statistics
    tagset: Tagset
    marks: Marks
    device: str = "cpu"

    @cached_property
    def readers(self) -> Sequence[BatchReader]:
        """What runs each member of the ensemble: numpy on a CPU, or else torch, which is imported only then."""
        networks = [{**self.networks[0], **weights} for weights in self.networks]
        if self.device == "cpu":
            return [CpuReader(self.sizes, weights, self.tagset) for weights in networks]
        from fstmorph.context.scorers.crf.on_device import TorchReader

        return [TorchReader(self.sizes, weights, self.tagset, self.device) for weights in networks]

    def score(self, queries: Sequence[Query]) -> Scores:
        if not queries:
            return Scores.joined([])
        return self.score_rows(*Query.distinct(queries), sizes_of([query.words for query in queries]))

    def score_rows(self, distinct: Query, rows: Ints, lengths: Ints) -> Scores:
        batch = encode(distinct.words, lengths, self.vocabulary, self.statistics, self.tagset)
        return self.scores_of(batch, rows, distinct)

    def scores_of(self, batch: Batch, rows: Ints, distinct: Query) -> Scores:
        """Run the networks, keep each word's best tags, and score the edges between those.

        `rows` has each word's row in the batch and in `distinct`, which says what tags it may have or must keep.
        """
        every = np.arange(len(self.tagset))
        allowed = as_plain_tuple(pruning.TagLists.of(distinct.allowed, rows, every))
        listed = as_plain_tuple(pruning.TagLists.of(distinct.listed, rows, every[:0]))
        shape = len(rows), pruning.SLOT_TAGS + 1
        sizes = np.zeros(len(rows), np.int64)
        kept_tags = np.empty(shape, np.int64)
        kept_scores = np.empty(shape, np.float32)
        kept = sizes, kept_tags, kept_scores
        casing, marks = np.zeros((len(rows), len(Casing)), np.float32), dict[int, Floats]()
        for views in map(pooled, zip(*(reader.read(batch, rows) for reader in self.readers), strict=True)):
            beam = pruning.VISIBLE_BEAM if views.casing is None else pruning.SLOT_BEAM
            corrections = views.corrections, self._corrections
            pruning.keep_best(views.places, views.logits, beam, allowed, listed, corrections, kept)
            if views.casing is not None and views.marks is not None:
                casing[views.places] = np.exp(views.casing)
                marks.update(zip(views.places.tolist(), views.marks, strict=True))
        is_kept = np.arange(shape[1]) < sizes[:, None]
        tags, edges, linked = kept_tags[is_kept], np.empty(sizes[:-1] @ sizes[1:]), np.ones(len(rows), np.bool_)
        linked[offsets(batch.lengths)[:-1]] = False
        pruning.fill_edges(offsets(sizes), tags, linked, ~batch.forms.shown[rows], *self._transitions, edges)
        temperature = float(self.networks[0]["temperature"])
        edges /= temperature
        return Scores(Trellis(sizes, kept_scores[is_kept].astype(float) / temperature, edges), tags, casing, marks)

    @cached_property
    def _corrections(self) -> Floats:
        return np.hstack([tag_vectors(weights, "corrections", self.tagset) for weights in self.networks]) / len(
            self.networks
        )

    @cached_property
    def _transitions(self) -> _Transitions:
        """The transitions of all the networks side by side, scaled so that a product is their mean."""
        names = ("transitions", "pairs") if self.sizes.pairs else ("transitions",)
        halves = [np.hsplit(tag_vectors(weights, name, self.tagset), 2) for name in names for weights in self.networks]
        leaving, entering = map(np.hstack, zip(*halves, strict=True))
        return _Transitions(leaving / len(self.networks), entering, self.sizes.transition * len(self.networks))

    def fit(self, query: Query, positions: Sequence[int]) -> float:
        """For each word, the sum over tags of p(tag | context) p(tag | word) / p(tag). An unseen word has any tag."""
        batch = encode(query.words, np.array([len(query.words)]), self.vocabulary, self.statistics, self.tagset)
        from_context = np.mean(
            [np.exp(log_softmax(reader.from_context(batch).astype(float))) for reader in self.readers], 0
        )
        counts = np.zeros(from_context.shape)
        for spellings, applies in ((batch.forms, batch.forms.shown), (batch.lemmas, ~batch.forms.shown)):
            seen = spellings.evidence
            np.add.at(counts, (seen.words, seen.tags), seen.counts * applies[seen.words])
        terms = from_context * (counts / self._prior + 1) / (counts.sum(1, keepdims=True) + 1)
        return float(np.log([terms[at][query.allowed.get(at, slice(None))].sum() for at in positions]).sum())

    @cached_property
    def _prior(self) -> Floats:
        seen = self.statistics.forms.of(np.arange(len(self.vocabulary.keys)))
        totals = np.bincount(seen.tags, seen.counts, len(self.tagset)) + 1
        return np.asarray(totals / totals.sum())

    def to_data(self) -> tuple[dict[str, Any], Arrays]:
        weights = {
            _prefix(number) + name: array
            for number, network in enumerate(self.networks)
            for name, array in network.items()
        }
        settings = {"sizes": asdict(self.sizes), **asdict(self.vocabulary), "marks": self.marks.counts}
        return {**settings, "networks": len(self.networks)}, {**weights, **self.statistics.to_arrays()}

    @staticmethod
    def from_data(settings: dict[str, Any], arrays: Arrays, tagset: Tagset, device: str = "cpu") -> "CrfScorer":
        """Return the scorer that `to_data` saved, or raise `ValueError` if its parts don't fit each other."""
        networks = [
            {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
            for prefix in map(_prefix, range(settings.get("networks", 1)))
        ]
        vocabulary = Vocabulary(settings["cues"], settings["keys"], settings.get("with_vectors", []))
        sizes, seen = Sizes(**settings["sizes"]), Statistics.from_arrays(arrays)
        # The kernels don't check their indices.
        if max(seen.forms.tags.max(initial=0), seen.lemmas.tags.max(initial=0)) >= len(tagset) or not all(
            weights["cues.weight"].shape == (len(vocabulary.cues), sizes.embedding) for weights in networks
        ):
            raise ValueError("the scorer doesn't fit its vocabulary and tags")
        scorer = CrfScorer(sizes, networks, vocabulary, seen, tagset, Marks(settings.get("marks", ())), device)
        if not scorer.readers:
            raise ValueError("the scorer has no network")
        return scorer


def _prefix(network: int) -> str:
    return f"weights{network or ''}."
