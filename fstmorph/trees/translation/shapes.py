"""The shape of a rule: its tree in brackets, with _ for each word and variable, as in `(NP (DT _) _)`.

The decoder works with words and labels alone. Shapes are needed only to build the tree of a finished translation.
"""

import re
from collections.abc import Iterator

from fstmorph.trees.brackets import WRAPPERS
from fstmorph.trees.translation.extraction import HELPER, Cut
from fstmorph.trees.translation.table import NO_LABEL_NAME
from fstmorph.trees.tree import Tree, escaped

HOLE = "_"
TOKEN = re.compile(r"\([^\s()]+|[_)]")  # an opening bracket with its label, a hole, or a closing bracket

# Every table starts with these shapes, for the rules that were cut from no tree.
FIRST_SHAPES = ("_ _", f"({NO_LABEL_NAME} _)", "")
TWO_PARTS = 0  # the number of the shape that puts two parts side by side
ONE_WORD = 1  # of the shape for one word under no real label
NO_WORD = 2  # of the empty shape


def shape_of(cut: Cut) -> str:
    """Return the shape of a rule's tree, or those of its pieces on a line each."""
    variables = {id(piece.node) for variable in cut.variables for piece in variable.pieces}

    def shape(node: Tree | str) -> str:
        if isinstance(node, str) or id(node) in variables:
            return HOLE
        return f"({escaped(node.label)} {' '.join(map(shape, node.children))})"

    return "\n".join(shape(piece.node) for piece in cut.root.pieces)


def fill_shape(shape: str, fillers: Iterator[list[Tree | str]]) -> list[list[Tree | str]]:
    """Return the trees of each piece of a shape, with the next filler in each hole."""
    return [_fill_piece(piece, fillers) for piece in shape.split("\n")]


def _fill_piece(shape: str, fillers: Iterator[list[Tree | str]]) -> list[Tree | str]:
    """Return the trees of one piece.

    Helpers, wrappers such as ROOT, and nodes that are left with no word vanish, so there may be several trees or none.
    """
    nodes: list[Tree | str] = []  # under the innermost open bracket
    open_brackets: list[tuple[str, list[Tree | str]]] = []  # each one's label, and the sisters before it
    for token in TOKEN.findall(shape):
        if token == HOLE:
            nodes += next(fillers)
        elif token == ")":
            label, sisters = open_brackets.pop()
            if label.startswith(HELPER) or label in WRAPPERS or not nodes:
                nodes = [*sisters, *nodes]
            else:
                nodes = [*sisters, Tree(label, tuple(nodes))]
        else:
            open_brackets.append((token.removeprefix("("), nodes))
            nodes = []
    return nodes
