"""The features of the chooser's linear model.

Each pairs one thing about a reading, such as its class, with one thing about its surroundings, such as the word
before. A feature is the two codes mixed, and its weight stands in a table at that number, modulo the table's size.
"""

import numpy as np
from numpy.typing import NDArray

from fstmorph.context.choosing.cues import READING_CODES, WORD_CODES
from fstmorph.context.choosing.graph import Graph
from fstmorph.runtime.kernels import Ints, offsets

Codes = NDArray[np.uint32]
_Template = tuple[tuple[int, str], ...]  # codes of words, each as its distance from the word and its name

OF_FORMS: list[_Template] = [
    (),
    *(((0, name),) for name in ("form", "shape", "ending1", "ending2", "ending3", "ending4")),
    *(((distance, name),) for distance in (-1, 1) for name in ("form", "ending2", "ending3")),
    *(((distance, "form"),) for distance in (-2, 2)),
    ((1, "shape"),),
    ((-1, "shape"), (0, "shape")),
    ((-1, "form"), (1, "form")),
]
# These say what else the words could be, which only a model knows that saw the analyzer's readings in training.
OF_RIVALS: list[_Template] = [
    *(((distance, "patterns"),) for distance in range(-1, 2)),
    *(((distance, "classes"),) for distance in range(-3, 4)),
    *(((first, "classes"), (second, "classes")) for first, second in ((-2, -1), (-1, 1), (1, 2))),
    *(((0, "form"), (distance, "classes")) for distance in (-1, 1)),
]
IN_SURROUNDINGS = ("pattern", "class", "subclass", "last")  # the codes of a reading that are paired with those

_FACTOR = np.uint32(0x9E3779B1)  # 2**32 over the golden ratio, as in Knuth's multiplicative hashing
_HALF = np.uint32(16)


def node_features(graph: Graph, nodes: Ints, sees_rivals: bool) -> Codes:
    """Return [nodes, features]."""
    readings = graph.encoded.readings[graph.readings[nodes]]
    words, own_words = np.unique(graph.owners[nodes], return_inverse=True)
    surroundings = _surroundings(graph, words, OF_FORMS + OF_RIVALS if sees_rivals else OF_FORMS)[own_words]
    of_readings = _by_column(np.column_stack([readings[name] for name in IN_SURROUNDINGS]), salt=1)
    paired = (of_readings[:, :, None] ^ surroundings[:, None]).reshape(len(nodes), -1 if len(nodes) else 0)
    alone = _by_column(np.column_stack([readings["lexeme"], readings["own"]]), salt=2)
    return np.hstack([paired, alone, _mixed(readings["parts"].astype(np.uint32), 3)])


def edge_features(graph: Graph) -> Codes:
    """Return [edges that matter, features]: each code of the reading before with each of the one after."""
    codes = np.column_stack([graph.encoded.readings[name] for name in READING_CODES])
    edges = graph.edges
    before = _by_column(codes, salt=4)[graph.readings[edges.sources]]
    after = _by_column(codes, salt=5)[graph.readings[edges.targets]]
    return (before[:, :, None] ^ after[:, None]).reshape(len(before), len(READING_CODES) ** 2)


def _surroundings(graph: Graph, words: Ints, templates: list[_Template]) -> Codes:
    """Return [words, templates]. Beyond a sentence, every code is 0."""
    starts = offsets(graph.lengths)
    sentences = np.searchsorted(starts, words, "right") - 1
    codes = {name: np.append(graph.encoded.words[name], np.uint32(0)) for name in WORD_CODES}
    rows_at = {}
    for distance in {distance for template in templates for distance, _ in template}:
        places = words + distance
        is_inside = (places >= starts[sentences]) & (places < starts[sentences + 1])
        rows_at[distance] = np.where(is_inside, graph.rows.take(places, mode="clip"), -1)
    columns = np.zeros((len(words), len(templates)), np.uint32)
    for column, template in enumerate(templates):
        for distance, name in template:
            columns[:, column] = columns[:, column] * _FACTOR + codes[name][rows_at[distance]]
    return _by_column(columns, salt=0)


def _by_column(codes: Codes, salt: int) -> Codes:
    """Mix [items, columns] so that equal codes differ from column to column, and from one `salt` to another."""
    return _mixed(codes, (salt << 8) + np.arange(codes.shape[1], dtype=np.uint32))


def _mixed(codes: Codes, salt: Codes | int) -> Codes:
    mixed: Codes = (codes * _FACTOR + salt) * _FACTOR
    mixed = (mixed ^ (mixed >> _HALF)) * _FACTOR
    return mixed ^ (mixed >> _HALF)
