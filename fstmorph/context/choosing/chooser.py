"""A trained chooser: it weighs the readings of some sentences as a CRF, and gives each its probability."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from fstmorph.context.choosing.cues import Encoder
from fstmorph.context.choosing.graph import Graph
from fstmorph.context.choosing.network import Design, Network
from fstmorph.context.choosing.templates import Codes, edge_features, node_features
from fstmorph.lattice.trellis import Trellis
from fstmorph.runtime.backend import Backend
from fstmorph.runtime.cpu_backend import CpuBackend
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Arrays, Bools, Floats, numbered, sizes_of
from fstmorph.text.streams import Cohort

MOST_NODES = 32  # of a word, the best by their own scores. With more, time would grow with the square of the readings.
NODES_AT_ONCE = 20_000  # a bound on memory


class Weigher(ABC):
    """Gives the readings of a stream their probabilities."""

    @abstractmethod
    def probabilities(self, sentences: Sequence[Sequence[Cohort]]) -> Floats:
        """Return the probability of each reading, end to end. A word with no reading gets one value, 1."""


class Trust(NamedTuple):
    """The weight of each of a chooser's three scores."""

    judged: float  # by the network
    linear: float
    expected: float  # the pattern by the context, and the lemma by its frequency


class Weighed(NamedTuple):
    """A CRF over the readings that are kept, with each of the three scores apart."""

    graph: Graph
    is_kept: Bools  # for every reading
    nodes: Floats  # [nodes, scores]
    edges: Floats  # [edges that matter, scores]

    def trellis(self, trust: Sequence[float] | Floats) -> Trellis:
        weights = np.array(trust)
        edges = self.graph.edges.spread((self.edges * weights).sum(1))
        return Trellis(self.graph.sizes, (self.nodes * weights).sum(1), edges)


@frozen(eq=False)
class Chooser(Weigher):
    """`weights` are the network's, and `table` has the linear model's. Its length is a power of two."""

    encoder: Encoder
    design: Design
    weights: Arrays
    table: Floats
    trust: Trust
    device: str = "cpu"

    def probabilities(self, sentences: Sequence[Sequence[Cohort]]) -> Floats:
        weighed = self.weighed(sentences)
        probabilities = np.zeros(len(weighed.is_kept))
        probabilities[weighed.is_kept] = weighed.trellis(self.trust).marginals()
        return probabilities

    def expectations(self, sentences: Sequence[Sequence[Cohort]]) -> Floats:
        """Return the log odds that the other words give each reading, end to end."""
        graph = self._graph(sentences)
        network = self._network
        return network.backend.numpy(network.expected(network.judgement(graph), graph, np.arange(len(graph.readings))))

    def weighed(self, sentences: Sequence[Sequence[Cohort]]) -> Weighed:
        """Score the readings of some sentences, none of which is empty."""
        graph = self._graph(sentences)
        network = self._network
        as_numpy = network.backend.numpy
        judgement = network.judgement(graph)
        nodes = np.zeros((len(graph.readings), len(Trust._fields)))
        for start in range(0, len(graph.rivals), NODES_AT_ONCE):
            rivals = graph.rivals[start : start + NODES_AT_ONCE]
            log_priors = graph.encoded.readings["log_prior"][graph.readings[rivals]]
            nodes[rivals] = np.column_stack(
                [
                    as_numpy(network.judged(judgement, graph, rivals)),
                    self._linear(node_features(graph, rivals, self.design.sees_rivals)),
                    as_numpy(network.expected(judgement, graph, rivals)) + log_priors,
                ]
            )
        is_kept = graph.best((nodes * np.array(self.trust)).sum(1), MOST_NODES)
        graph = graph.only(is_kept)
        of_network = as_numpy(network.transitions(judgement, graph))
        edges = np.column_stack([of_network, self._linear(edge_features(graph)), np.zeros(len(of_network))])
        return Weighed(graph, is_kept, nodes[is_kept], edges)

    def _graph(self, sentences: Sequence[Sequence[Cohort]]) -> Graph:
        cohorts, rows = numbered(list(chain.from_iterable(sentences)))
        return Graph.of(self.encoder.encode(cohorts), rows, sizes_of(sentences))

    def _linear(self, features: Codes) -> Floats:
        return np.asarray(self._wide_table.take(features & np.uint32(len(self.table) - 1)).sum(1))

    @cached_property
    def _wide_table(self) -> Floats:
        return self.table.astype(np.float32)

    @cached_property
    def _network(self) -> Network:
        """The network in numpy for a CPU, or else in torch, which is imported only then."""

        def build(backend: Backend) -> Network:
            return Network(backend, self.design)

        if self.device == "cpu":
            return build(CpuBackend(self.weights))
        from fstmorph.runtime.torch_backend import restored

        return restored(build, self.weights, self.device)

    def to_data(self) -> tuple[dict[str, Any], Arrays]:
        encoder = self.encoder
        names = {"cues": encoder.cues, "parts": encoder.parts, "lexemes": encoder.lexemes, "classes": encoder.classes}
        settings = {"design": asdict(self.design), "trust": self.trust._asdict(), "names": names}
        return settings, {**self.weights, "table": self.table.astype(np.float16)}

    @staticmethod
    def from_data(settings: Mapping[str, Any], arrays: Arrays, device: str = "cpu") -> "Chooser":
        """Return the chooser that `to_data` saved, or raise `ValueError` if its parts don't fit each other."""
        encoder = Encoder(**settings["names"])
        design = Design(**settings["design"])
        if (design.cues, design.parts) != (len(encoder.cues), len(encoder.parts)) or not len(arrays["table"]):
            raise ValueError("the chooser doesn't fit its settings")
        weights = {name: array for name, array in arrays.items() if name != "table"}
        chooser = Chooser(encoder, design, weights, arrays["table"], Trust(**settings["trust"]), device)
        _ = chooser._network  # which checks the weights' shapes
        return chooser
