"""Fitting the chooser's linear model, as a CRF of its own, to the tagged sentences."""

import numpy as np

from fstmorph.context.choosing.templates import edge_features, node_features
from fstmorph.runtime.kernels import Floats, offsets
from fstmorph.training.choosing.gradient import crf_gradient, minimized
from fstmorph.training.choosing.material import Material

# These were chosen on dev sets.
FIRMNESS = 1.5  # one over the variance of a weight
STEPS = 40

# These bound memory, and the model's size.
MOST_FEATURES = 60_000_000  # at all nodes and edges together
FEATURES_PER_NODE = 300  # about, with its edges
MOST_TABLE_BITS = 21
SPARE_BITS = 2  # the table has room for so many doublings of the features, which then seldom collide


def fit_table(material: Material, sees_rivals: bool) -> Floats:
    """Return the table of weights. Of very many tagged sentences, the first ones are learned from."""
    nodes_by_sentence = np.add.reduceat(np.diff(material.encoded.starts)[material.rows], offsets(material.lengths)[:-1])
    tagged = np.flatnonzero(material.is_tagged)
    tagged = tagged[offsets(nodes_by_sentence[tagged])[:-1] * FEATURES_PER_NODE < MOST_FEATURES]
    if not len(tagged):
        return np.zeros(1)
    graph, is_right = material.graph(tagged)
    mask = np.uint32((1 << MOST_TABLE_BITS) - 1)
    of_nodes, of_edges = node_features(graph, graph.rivals, sees_rivals), edge_features(graph)
    is_used = np.zeros(1 << MOST_TABLE_BITS, np.bool_)
    is_used[of_nodes & mask] = is_used[of_edges & mask] = True
    size = 1 << min(MOST_TABLE_BITS, int(is_used.sum()).bit_length() + SPARE_BITS)

    # Only the places that are used take part in the search.
    used = np.unique(np.flatnonzero(is_used) % size)
    numbers = np.zeros(size, np.int32)
    numbers[used] = np.arange(len(used))
    at_nodes, at_edges = numbers[of_nodes % size], numbers[of_edges % size]

    def loss(weights: Floats) -> tuple[float, Floats]:
        nodes = np.zeros(len(is_right))
        nodes[graph.rivals] = weights[at_nodes].sum(1)
        gradient = crf_gradient(graph, is_right, nodes, weights[at_edges].sum(1))
        total = np.zeros(len(used))
        for features, residuals in ((at_nodes, gradient.nodes[graph.rivals]), (at_edges, gradient.edges)):
            total += np.bincount(features.ravel(), residuals.repeat(features.shape[1]), len(used))
        return gradient.loss, total

    table = np.zeros(size)
    if len(used):
        table[used] = minimized(loss, np.zeros(len(used)), FIRMNESS, STEPS)
    return table
