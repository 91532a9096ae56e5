"""The loss of a CRF whose right path is known only in part, and its gradient by the forward-backward algorithm."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch

from fstmorph.context.choosing.graph import Graph
from fstmorph.lattice.trellis import Trellis
from fstmorph.runtime.kernels import Bools, Floats

HISTORY = 8  # of L-BFGS


class Gradient(NamedTuple):
    loss: float  # minus the log of the share that the paths through right nodes have
    nodes: Floats
    edges: Floats  # of those that matter


def crf_gradient(graph: Graph, is_right: Bools, nodes: Floats, edges: Floats) -> Gradient:
    """Return the loss, given the scores of the nodes and of the edges that matter."""
    of_all = _expected(graph, nodes.astype(float), edges)
    of_right = _expected(graph, np.where(is_right, nodes, -np.inf).astype(float), edges)
    return Gradient(of_all.loss - of_right.loss, of_all.nodes - of_right.nodes, of_all.edges - of_right.edges)


def _expected(graph: Graph, nodes: Floats, edges: Floats) -> Gradient:
    """Return the log sum over all paths, and the probability of each node and edge."""
    trellis = Trellis(graph.sizes, nodes, graph.edges.spread(edges))
    _, sources, targets, _ = graph.edges
    through = trellis.forward[sources] + edges + nodes[targets] + trellis.backward[targets]
    return Gradient(trellis.log_partition, trellis.marginals(), np.exp(through - trellis.log_partition))


def minimized(loss: Callable[[Floats], tuple[float, Floats]], start: Floats, firmness: float, steps: int) -> Floats:
    """Return the weights with the least loss under a Gaussian around `start`. `loss` gives its gradient too."""
    weights = torch.tensor(start, dtype=torch.float64)
    optimizer = torch.optim.LBFGS([weights], max_iter=steps, history_size=HISTORY, line_search_fn="strong_wolfe")

    def with_prior() -> torch.Tensor:
        value, gradient = loss(weights.numpy())
        strayed = weights.numpy() - start
        weights.grad = torch.from_numpy(gradient + firmness * strayed)
        return torch.tensor(value + firmness / 2 * strayed @ strayed)

    optimizer.step(with_prior)  # type: ignore[no-untyped-call]
    return weights.numpy()
