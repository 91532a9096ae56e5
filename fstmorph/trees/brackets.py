"""Reading Penn brackets: any number of trees in a file, each on any number of lines.

By default a tree is cleaned as is usual before parsing. `( (S (NP-SBJ (-NONE- *)) (VP=2 (VB go))) )` is read as
`(ROOT (S (VP (VB go))))`: the empty element goes, the NP that held nothing else goes with it, and the VP loses its
index.
"""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from fstmorph.runtime.errors import InputError, Place, shorten
from fstmorph.runtime.files import DEFAULT_ENCODING, Source, name_of, read_lines
from fstmorph.runtime.limits import MAX_SENTENCE_WORDS, MAX_TREE_DEPTH
from fstmorph.trees.tree import Tree, unescaped

# An opening bracket with its label, if it has one; a closing bracket; or a word.
TOKEN = re.compile(r"\(\s*[^\s()]*|\)|[^\s()]+")
# What follows the category in a label: the `-SBJ-1` of NP-SBJ-1, and the `=2` of VP=2.
FUNCTION_TAGS = re.compile(r"(?<=[^-=])[-=].*")
# The label that we give to an outer bracket that has none.
ROOT = "ROOT"
# The labels of a node that only wraps a whole sentence.
WRAPPERS = (ROOT, "TOP")
# The tag of an empty element, such as a trace.
EMPTY_ELEMENT = "-NONE-"
# Between trees, a line that starts with one of these is a comment.
COMMENT_MARKS = ("#", "*x*", "%", ";;")
# A safety bound on a tree's nodes and words together: four for each word of the longest sentence.
MAX_TREE_SIZE = 4 * MAX_SENTENCE_WORDS


class TreeOrBlank(NamedTuple):
    """A tree of a file, or a blank line outside its trees.

    Attributes:
        tree: The tree. It is None for a blank line, and for a tree of which cleaning leaves nothing.
        place: Where it starts.
        line_count: How many lines a tree takes up. A blank line has 0.
        root_label: The label of a tree's outer bracket as it is written, which may be empty.
    """

    tree: Tree | None
    place: Place
    line_count: int = 0
    root_label: str = ""

    @property
    def is_blank_line(self) -> bool:
        return self.line_count == 0


def read_trees(source: Source, *, keep_all: bool = False, encoding: str = DEFAULT_ENCODING) -> Iterator[Tree]:
    """Read the trees of a file of Penn brackets, one at a time.

    Args:
        source: A path or an open file.
        keep_all: Keep function tags, as in NP-SBJ-1, and empty elements. By default both are dropped.
        encoding: The file's encoding.

    Raises:
        InputError: The brackets are malformed, or a tree is too deep or too large. The message names the line.
    """
    return (tree for tree, _ in trees_with_places(read_lines(source, encoding), name_of(source), keep_all))


def parse_tree(text: str, *, keep_all: bool = False) -> Tree:
    """Read one tree from a string of Penn brackets.

    Args:
        text: The tree, such as `(S (NP (NN cats)) (VP (VB sleep)))`.
        keep_all: Keep function tags and empty elements. By default both are dropped.

    Raises:
        InputError: The brackets are malformed, or hold no tree or several.
    """
    trees = list(read_trees(io.StringIO(text), keep_all=keep_all))
    if len(trees) != 1:
        raise InputError(f"expected one tree, but found {len(trees)}. For several, use read_trees.")
    return trees[0]


def trees_with_places(
    lines: Iterable[tuple[int, str]], name: str, keep_all: bool = False
) -> Iterator[tuple[Tree, Place]]:
    """Yield each tree of the numbered `lines`, with the place where it starts in the file called `name`."""
    return ((entry.tree, entry.place) for entry in entries_of(lines, name, keep_all) if entry.tree)


def entries_of(lines: Iterable[tuple[int, str]], name: str, keep_all: bool = False) -> Iterator[TreeOrBlank]:
    """Yield each tree of the numbered `lines`, and each blank line that is in no tree."""
    builder = _TreeBuilder(name, keep_all)
    for line_number, line in lines:
        if not builder.open_nodes and line.lstrip().startswith(COMMENT_MARKS):
            continue
        if not builder.open_nodes and not line.strip():
            yield TreeOrBlank(None, Place(name, line_number))
        for match in TOKEN.finditer(line):
            token = match[0]
            if token[0] == "(":
                builder.open_node(token[1:].lstrip(), line_number, starts_line=match.start() == 0)
            elif not builder.open_nodes:
                raise _outside_any_tree(token, Place(name, line_number, match.start() + 1, line))
            elif token != ")":
                builder.add_word(unescaped(token))
            elif entry := builder.close_node(line_number):
                yield entry
    if builder.open_nodes:
        raise _still_open(builder.start, "the file ends")


@dataclass(slots=True)
class _OpenNode:
    """A node whose closing bracket is still to come."""

    label: str
    children: list[Tree | str]
    has_dropped_child: bool = False


class _TreeBuilder:
    """Builds one tree after another from brackets and words."""

    def __init__(self, file_name: str, keep_all: bool) -> None:
        self._file_name = file_name
        self._keep_all = keep_all
        self._size = 0  # the nodes and words below the current tree's root
        self._root_label = ""  # of the current tree, as written
        self.start = Place(file_name)  # of the current tree
        self.open_nodes: list[_OpenNode] = []  # from the root down

    def open_node(self, label: str, line_number: int, starts_line: bool) -> None:
        """Start a tree, or a node in the current one. A root inside a tree means that a bracket is missing."""
        if self.open_nodes:
            looks_like_root = not label or (starts_line and label in WRAPPERS)
            if looks_like_root:
                raise _still_open(self.start, f"a new tree starts on line {line_number}")
            if len(self.open_nodes) >= MAX_TREE_DEPTH:
                raise InputError(f"the tree is nested over {MAX_TREE_DEPTH} deep. Check its brackets.", self.start)
            self._grow()
        else:
            self.start = Place(self._file_name, line_number)
            self._root_label = label
            self._size = 0
        self.open_nodes.append(_OpenNode(label or ROOT, []))

    def add_word(self, word: str) -> None:
        self._grow()
        self.open_nodes[-1].children.append(word)

    def close_node(self, line_number: int) -> TreeOrBlank | None:
        """Close the innermost open node. If it is the root, return the finished tree's entry."""
        node = self.open_nodes.pop()
        if not node.children and not node.has_dropped_child:
            problem = f"the node {shorten(node.label)} has nothing in it. Give it a word, or delete it."
            raise InputError(problem, Place(self._file_name, line_number))
        tree = Tree(node.label, tuple(node.children)) if self._keep_all else _cleaned(node)
        if not self.open_nodes:
            return TreeOrBlank(tree, self.start, line_number - self.start.line + 1, self._root_label)
        parent = self.open_nodes[-1]
        if tree is None:
            parent.has_dropped_child = True
        else:
            parent.children.append(tree)
        return None

    def _grow(self) -> None:
        self._size += 1
        if self._size > MAX_TREE_SIZE:
            raise InputError(f"the tree has over {MAX_TREE_SIZE:,} nodes. Check its brackets.", self.start)


def _cleaned(node: _OpenNode) -> Tree | None:
    """Return the node without function tags, or None if it is an empty element or held nothing but such."""
    if node.label == EMPTY_ELEMENT or not node.children:
        return None
    # The hyphens of a label such as -LRB- belong to its name.
    label = node.label if node.label.startswith("-") else FUNCTION_TAGS.sub("", node.label)
    return Tree(label, tuple(node.children))


def _outside_any_tree(token: str, place: Place) -> InputError:
    problem = "this bracket closes nothing" if token == ")" else f"{shorten(token)} is outside any tree"
    return InputError(f"{problem}. A tree is written as (S (NP (NN cats)) (VP (VB sleep))).", place)


def _still_open(start: Place, event: str) -> InputError:
    return InputError(f"this tree is still open when {event}. Close its brackets.", start)
