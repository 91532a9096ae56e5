"""The dev set, which picks the CRF's best epoch and sets how sure it is."""

from dataclasses import dataclass

import numpy as np
import torch

from fstmorph.context.scorers import Query
from fstmorph.context.scorers.crf.batch import Batch, buckets
from fstmorph.context.scorers.crf.network import Network
from fstmorph.context.scorers.crf.scorer import CrfScorer
from fstmorph.context.scorers.crf.vocabulary import Statistics
from fstmorph.lattice.trellis import Trellis
from fstmorph.runtime.kernels import offsets
from fstmorph.training.crf.examples import Examples, Gold

BATCH_WORDS = 2000
DEV_WORDS = 2000  # a smaller dev set is masked several ways, to make up about this many
MOST_MASKINGS = 8


@dataclass(frozen=True, slots=True)
class Dev:
    batches: list[tuple[Batch, Gold]]
    words: int

    @staticmethod
    def of(held_out: Examples, seen: Statistics) -> "Dev":
        random, lengths = np.random.default_rng(0), held_out.lengths
        repeats = min(MOST_MASKINGS, max(1, DEV_WORDS // int(lengths.sum())))  # a small set is masked several ways
        chosen = buckets(np.argsort(lengths, kind="stable").repeat(repeats), lengths, BATCH_WORDS)
        return Dev([held_out.batch(bucket, seen, random, training=False) for bucket in chosen], int(lengths.sum()))

    @torch.no_grad()
    def slot_accuracy(self, network: Network) -> float:
        """How often a word's best tag is right when it is read as a slot."""
        hits = [
            (network(batch).as_slots.log_probabilities.argmax(1).cpu().numpy() == gold.tags)[gold.has_lemma]
            for batch, gold in self.batches
        ]
        return float(np.concatenate(hits).mean())

    def temperature(self, scorer: CrfScorer) -> float:
        """The one under which the lattices give the slots' tags the best marginals (Guo et al. 2017)."""
        temperatures = np.geomspace(0.8, 2.5, 24)
        losses = np.zeros(len(temperatures))
        for batch, gold in self.batches:
            scores = scorer.scores_of(batch, np.arange(len(gold.tags)), Query((), {}))
            sizes, nodes, edges = scores.trellis.sizes, scores.trellis.nodes, scores.trellis.edges
            # A sentence counts the same however many slots it has, as most have few.
            slots = np.add.reduceat(~batch.forms.shown, offsets(batch.lengths)[:-1])
            weights = np.repeat(np.repeat(batch.lengths / slots.clip(1), batch.lengths) * ~batch.forms.shown, sizes)
            right = scores.tags == np.repeat(gold.tags, sizes)
            for index, value in enumerate(temperatures):
                marginals = Trellis(sizes, nodes / value, edges / value).marginals()
                losses[index] -= weights[right] @ np.log(marginals[right] + 1e-12)
        return float(temperatures[losses.argmin()]) if losses.any() else 1.0
