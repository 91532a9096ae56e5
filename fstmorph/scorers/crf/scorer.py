"""A trained CRF: sentences in, pruned and weighed tag lattices out."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch

from fstmorph.kernels import Arrays, Floats, offsets
from fstmorph.lattice.trellis import Trellis
from fstmorph.learning import find_device
from fstmorph.scorers import Query, Scores
from fstmorph.scorers.crf.batch import Batch, buckets, encode
from fstmorph.scorers.crf.marks import Marks
from fstmorph.scorers.crf.network import Network, Sizes
from fstmorph.scorers.crf.vocabulary import Statistics, Vocabulary
from fstmorph.tagset import Tagset

BATCH_WORDS = 2000
SLOT_TAGS = 32
# A tag stays in the lattice if its log probability is within this of the word's best tag.
SLOT_BEAM = 14.0
VISIBLE_BEAM = 6.0


@dataclass(frozen=True, eq=False)
class CrfScorer:
    network: Network
    vocabulary: Vocabulary
    statistics: Statistics
    tagset: Tagset
    marks: Marks

    def score(self, queries: Sequence[Query]) -> list[Scores]:
        lengths = np.array([len(query.words) for query in queries], np.int64)
        scores: dict[int, Scores] = {}
        with torch.inference_mode():
            for chosen in buckets(np.argsort(lengths, kind="stable"), lengths, BATCH_WORDS):
                own = [queries[index] for index in chosen]
                batch = encode([query.words for query in own], self.vocabulary, self.statistics, self.tagset)
                scores.update(zip(chosen.tolist(), self.scores_of(batch, own), strict=True))
        return [scores[index] for index in range(len(queries))]

    def scores_of(self, batch: Batch, queries: Sequence[Query] = ()) -> Iterator[Scores]:
        starts = offsets(batch.lengths)
        reading = self.network(batch)
        view = reading.as_shown()
        allowed, listed = (
            np.ones(view.log_probabilities.shape, np.bool_),
            np.zeros(view.log_probabilities.shape, np.bool_),
        )
        for start, query in zip(starts, queries, strict=False):
            for index, numbers in query.allowed.items():
                allowed[start + index] = False
                allowed[start + index, numbers] = True
            for index, numbers in query.listed.items():
                listed[start + index, numbers] = True
        ranking = view.log_probabilities.masked_fill(~self.network.tensor(allowed), -torch.inf)
        least = ranking.amax(1, keepdim=True) - torch.where(reading.is_slot, SLOT_BEAM, VISIBLE_BEAM)[:, None]
        best, kept = torch.where(self.network.tensor(listed), ranking.maximum(least), ranking).topk(
            min(SLOT_TAGS, len(self.tagset))
        )
        alive = (best >= least).cpu().numpy()
        nodes, edges = (
            tensor.cpu().numpy() for tensor in self.network.potentials(view, kept, reading.grid, reading.is_slot)
        )
        tags, casing = kept.cpu().numpy(), reading.casing.exp().cpu().numpy()
        marks = iter(self.network.marks(reading, reading.is_slot).cpu().numpy() if self.marks.counts else ())
        for row, length in enumerate(batch.lengths):
            words = slice(starts[row], starts[row + 1])
            own = alive[words]
            own_edges = edges[row, : length - 1][own[:-1, :, None] & own[1:, None]]
            trellis = Trellis(own.sum(1), nodes[row, :length][own].astype(float), own_edges.astype(float))
            slots = np.flatnonzero(~batch.forms.shown[words]).tolist()
            yield Scores(trellis, tags[words][own], casing[words], dict(zip(slots, marks, strict=False)))

    def fit(self, query: Query, positions: Sequence[int]) -> float:
        """For each word, the sum over tags of p(tag | context) p(tag | word) / p(tag). An unseen word has any tag."""
        batch = encode([query.words], self.vocabulary, self.statistics, self.tagset)
        with torch.inference_mode():
            from_context = self.network(batch).from_context.softmax(1).cpu().numpy().astype(float)
        counts = np.zeros(from_context.shape)
        for spellings, own in ((batch.forms, batch.forms.shown), (batch.lemmas, ~batch.forms.shown)):
            seen = spellings.evidence
            np.add.at(counts, (seen.words, seen.tags), seen.counts * own[seen.words])
        terms = from_context * (counts / self._prior + 1) / (counts.sum(1, keepdims=True) + 1)
        return float(np.log([terms[at][query.allowed.get(at, slice(None))].sum() for at in positions]).sum())

    @cached_property
    def _prior(self) -> Floats:
        seen = self.statistics.forms.of(np.arange(len(self.vocabulary.keys)))
        totals = np.bincount(seen.tags, seen.counts, len(self.tagset)) + 1
        return np.asarray(totals / totals.sum())

    def to_data(self) -> tuple[dict[str, Any], Arrays]:
        """Weights are kept in half precision, to which training has rounded them."""
        weights = {f"weights.{name}": value.half().cpu().numpy() for name, value in self.network.state_dict().items()}
        settings = {"sizes": asdict(self.network.sizes), **asdict(self.vocabulary), "marks": self.marks.counts}
        return settings, {**weights, **self.statistics.to_arrays()}

    @staticmethod
    def from_data(settings: dict[str, Any], arrays: Arrays, tagset: Tagset, device: str = "cpu") -> "CrfScorer":
        with torch.random.fork_rng(devices=[]):  # the caller's random numbers stay as they were
            network = Network(Sizes(**settings["sizes"]), tagset)
        network.load_state_dict({name: torch.tensor(arrays[f"weights.{name}"]) for name in network.state_dict()})
        vocabulary = Vocabulary(settings["cues"], settings["keys"], settings.get("with_vectors", []))
        return CrfScorer(
            network.eval().to(find_device(device)),
            vocabulary,
            Statistics.from_arrays(arrays),
            tagset,
            Marks(settings.get("marks", ())),
        )
