"""Constituency trees, and how they are written and drawn.

`Tree("NP", (Tree("DT", ("the",)), Tree("NN", ("cat",))))` is written `(NP (DT the) (NN cat))`. Its words are plain
strings, and DT and NN are its tags.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from fstmorph.fst import dot
from fstmorph.runtime.files import PathLike

# How the Penn Treebank writes a round bracket that is part of the text.
ESCAPED_OPENING = "-LRB-"
ESCAPED_CLOSING = "-RRB-"


@dataclass(frozen=True, slots=True, repr=False)
class Tree:
    """A node of a constituency tree, with all that is below it. `str` gives Penn brackets, on one line.

    Attributes:
        label: A phrase's category, such as NP, or a part of speech.
        children: The trees and words directly below it, from left to right.
    """

    label: str
    children: tuple["Tree | str", ...]

    @property
    def is_tag(self) -> bool:
        """Whether this node is a part of speech: its only child is a word."""
        return len(self.children) == 1 and isinstance(self.children[0], str)

    def _walk(self) -> Iterator["Tree | str | None"]:
        """Yield the nodes and words in the order that they are written, and None where a node's bracket closes."""
        pending: list[Tree | str | None] = [self]
        while pending:
            item = pending.pop()
            yield item
            if isinstance(item, Tree):
                pending.append(None)
                pending.extend(reversed(item.children))

    def nodes(self) -> list["Tree"]:
        """Return this node and all the nodes below it, each before its children. Words are not nodes."""
        return [item for item in self._walk() if isinstance(item, Tree)]

    def words(self) -> list[str]:
        """Return the words, from left to right."""
        return [item for item in self._walk() if isinstance(item, str)]

    def spans(self) -> list[tuple["Tree", int, int]]:
        """Return each node with the range of its words.

        Returns:
            Triples `(node, start, stop)`, where the node's words are `self.words()[start:stop]`. A node comes after
                its children, so the root is last.
        """
        spans = []
        open_nodes = []
        position = 0
        for item in self._walk():
            if isinstance(item, Tree):
                open_nodes.append((item, position))
            elif item is None:
                node, start = open_nodes.pop()
                spans.append((node, start, position))
            else:
                position += 1
        return spans

    def with_words(self, words: Iterable[str]) -> "Tree":
        """Return a tree of the same shape and labels, with `words` in place of this one's."""
        new_words = iter(words)

        def copy(node: Tree) -> Tree:
            children = (copy(child) if isinstance(child, Tree) else next(new_words) for child in node.children)
            return Tree(node.label, tuple(children))

        return copy(self)

    def __str__(self) -> str:
        pieces = []
        for item in self._walk():
            if item is None:
                pieces.append(")")
            elif isinstance(item, Tree):
                pieces.append(f" ({escaped(item.label)}")
            else:
                pieces.append(f" {escaped(item)}")
        return "".join(pieces).removeprefix(" ")

    def __repr__(self) -> str:
        return f"<Tree {self}>"

    def to_dot(self) -> str:
        """Return a picture in Graphviz's DOT language, with the words in bold."""
        statements = ["rankdir=TB ranksep=0.22 ordering=out", "node [shape=plain fontsize=12]"]
        ancestors: list[int] = []
        for number, item in enumerate(self._walk()):
            if item is None:
                ancestors.pop()
                continue
            label = dot.text(item.label) if isinstance(item, Tree) else dot.bold(item)
            statements.append(f"{number} [label=<{label}>]")
            if ancestors:
                statements.append(f'{ancestors[-1]} -> {number} [arrowhead=none color="{dot.PLAIN}"]')
            if isinstance(item, Tree):
                ancestors.append(number)
        return dot.graph(statements)

    def draw(self, path: PathLike) -> None:
        """Write a picture as SVG, PNG, PDF or DOT, by the file's ending.

        Raises:
            InputError: The file has another ending.
            DependencyError: Graphviz is not installed. Only DOT needs none.
        """
        dot.write(self.to_dot(), Path(path))

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        """Give a notebook the picture to show."""
        return dot.for_notebook(repr(self), self.to_dot)


def escaped(text: str) -> str:
    """Return a word or label as one token of Penn brackets: round brackets are escaped, and spaces become `_`."""
    without_brackets = text.replace("(", ESCAPED_OPENING).replace(")", ESCAPED_CLOSING)
    return "_".join(without_brackets.split())


def unescaped(token: str) -> str:
    """Return the word that a token of Penn brackets stands for. An underscore stays an underscore."""
    return token.replace(ESCAPED_OPENING, "(").replace(ESCAPED_CLOSING, ")")
