"""Training the chooser's network.

Every word teaches it to expect, from the context, one of the patterns that may be right. A tagged word also teaches
it to judge: to pick the word's pattern among all patterns, and its reading among its rivals.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from fstmorph.context.choosing.graph import Graph
from fstmorph.context.choosing.network import Design, Network
from fstmorph.context.scorers.crf.batch import buckets
from fstmorph.context.scorers.crf.vocabulary import SHAPE, UNKNOWN, WHOLE_WORD
from fstmorph.runtime.kernels import Arrays, Bools, Ints, offsets
from fstmorph.runtime.networks import find_device
from fstmorph.runtime.torch_backend import TorchBackend
from fstmorph.training.choosing.gradient import crf_gradient
from fstmorph.training.choosing.material import Material
from fstmorph.training.optimizing import Optimizer, seeded

# These are judgements, tried on dev sets of 6,000 to 18,000 words.
EMBEDDING = 64
HIDDEN = 96
BATCH_WORDS = 400
RATE = 1e-2
DECAY = 0.3
DROPPED_UNITS = 0.4
DROPPED_WORDS = 0.4
DROPPED_AFFIXES = 0.3
EXPECTING_WEIGHT = 0.5
JUDGING_WEIGHT = 0.5
TAGGED_EPOCHS = 20
UNTAGGED_EPOCHS = 8  # with more, the network only confirms its own guesses

WARM_UP_STEPS = 30
COOL_DOWN_SLOPE = 1.5
LEAST_STEPS = 150  # a tiny corpus is read more often
READ_WORDS = 1_500_000  # of the tagged sentences, and as many of the others, over all epochs; it bounds the time
SMALL_CORPUS_WORDS = 30_000  # beyond this, noise and decay fall with the square root of the size
COMMON_PATTERNS = 1000  # against which a word's patterns are picked, with those of its batch


def train_network(
    material: Material, design: Design, seed: int, device: str, epochs: int | None, report: Callable[[float], None]
) -> Arrays:
    """Return the trained weights. `report` gets the share that is done."""
    random = np.random.default_rng(seed)
    batches = _batches(material, epochs, random)
    noise = min(1.0, SMALL_CORPUS_WORDS / len(material.rows)) ** 0.5
    with seeded(seed, find_device(device)):
        backend = TorchBackend(find_device(device), DROPPED_UNITS * noise**0.5)
        objective = _Objective(Network(backend, design), backend, material)
        optimizer = Optimizer(backend.layers.parameters(), DECAY * noise)
        for step, sentences in enumerate(batches):
            graph, is_right = material.graph(sentences)
            loss = objective.loss(_with_cues_dropped(graph, random), is_right, material.is_tagged[sentences[0]])
            rate = RATE * noise**0.5 * min((step + 1) / WARM_UP_STEPS, 1, COOL_DOWN_SLOPE * (1 - step / len(batches)))
            optimizer.step(loss / BATCH_WORDS, rate)
            report((step + 1) / len(batches))
    return backend.saved()


def _batches(material: Material, epochs: int | None, random: np.random.Generator) -> list[Ints]:
    """Return the sentences of each step. Tagged ones and the others go into separate batches, evenly mixed."""
    timed: list[tuple[float, Ints]] = []
    for is_chosen, most_epochs in ((material.is_tagged, TAGGED_EPOCHS), (~material.is_tagged, UNTAGGED_EPOCHS)):
        sentences = np.flatnonzero(is_chosen)
        if words := material.lengths[sentences].sum():
            for_few_words = math.ceil(LEAST_STEPS / math.ceil(words / BATCH_WORDS))
            usual = max(min(most_epochs, round(READ_WORDS / words)), for_few_words)
            own = [batch for _ in range(epochs or usual) for batch in _epoch(sentences, material.lengths, random)]
            timed += [((step + 0.5) / len(own), batch) for step, batch in enumerate(own)]
    return [batch for _, batch in sorted(timed, key=lambda pair: pair[0])]


def _epoch(sentences: Ints, lengths: Ints, random: np.random.Generator) -> Iterator[Ints]:
    order = sentences[np.argsort(lengths[sentences] * random.uniform(0.8, 1.2, len(sentences)))]
    batches = list(buckets(order, lengths, BATCH_WORDS))
    return (batches[index] for index in random.permutation(len(batches)))


def _with_cues_dropped(graph: Graph, random: np.random.Generator) -> Graph:
    """Forget some cues of forms and lemmas, so that the network learns to do without. The shape is always known."""
    encoded = graph.encoded
    words, readings = encoded.words.copy(), encoded.readings.copy()
    rates = np.full(words["cues"].shape[1], DROPPED_AFFIXES)
    rates[WHOLE_WORD] = DROPPED_WORDS
    rates[SHAPE] = 0
    words["cues"][random.random(words["cues"].shape) < rates] = UNKNOWN
    readings["lemma_cues"][random.random(readings["lemma_cues"].shape) < DROPPED_WORDS] = UNKNOWN
    return replace(graph, encoded=encoded._replace(words=words, readings=readings))


class _Objective:
    def __init__(self, network: Network, backend: TorchBackend, material: Material) -> None:
        self._network = network
        self._backend = backend
        readings = material.encoded.readings
        counts = np.bincount(material.rows).repeat(np.diff(material.encoded.starts))
        codes, firsts, rows = np.unique(readings["pattern"], return_index=True, return_inverse=True)
        common = np.argsort(-np.bincount(rows, counts), kind="stable")[:COMMON_PATTERNS]
        self._common_codes = codes[common]
        self._common_parts = readings["parts"][firsts[common]]

    def loss(self, graph: Graph, is_right: Bools, is_tagged: bool) -> Tensor:
        """Return the sum of the negative log likelihoods. The CRF's has the right gradient, but another value."""
        network, backend = self._network, self._backend
        judgement = network.judgement(graph)
        readings = graph.encoded.readings
        others = network.patterns(self._common_parts[~np.isin(self._common_codes, readings["pattern"])])
        patterns = backend.joined([judgement.patterns.scored, others.scored], axis=0)
        right = np.flatnonzero(is_right)
        words, own_readings = graph.owners[right], graph.readings[right]
        cells = words * len(patterns) + judgement.pattern_rows[own_readings]

        def picking_loss(head: Tensor, log_priors: Tensor | float) -> Tensor:
            log_probabilities = backend.rows((head @ patterns.T).log_softmax(1).flatten(), cells) + log_priors
            return -_log_sums(log_probabilities, words, backend).sum()

        loss = EXPECTING_WEIGHT * picking_loss(judgement.expecting, backend.array(readings["log_prior"][own_readings]))
        if not is_tagged:
            return loss
        nodes = network.judged(judgement, graph, np.arange(len(is_right)))
        edges = network.transitions(judgement, graph)
        gradient = crf_gradient(graph, is_right, backend.numpy(nodes), backend.numpy(edges))
        of_crf = nodes @ backend.array(gradient.nodes) + edges @ backend.array(gradient.edges)
        total: Tensor = loss + JUDGING_WEIGHT * picking_loss(judgement.judging, 0.0) + of_crf
        return total


def _log_sums(values: Tensor, groups: Ints, backend: TorchBackend) -> Tensor:
    """Return the log of the summed exponentials of each group's values. The groups are 0, 1, 2 and on, sorted."""
    peaks = np.maximum.reduceat(backend.numpy(values), offsets(np.bincount(groups))[:-1])
    shifted = (values - backend.array(peaks[groups])).exp()
    sums = torch.zeros(len(peaks), device=backend.device).index_add(0, backend.tensor(groups), shifted)
    return sums.log() + backend.array(peaks)
