"""A constituency tree."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from fstmorph.fst import dot
from fstmorph.runtime.files import PathLike

ESCAPES = {"(": "-LRB-", ")": "-RRB-"}


@dataclass(frozen=True, slots=True, repr=False)
class Tree:
    """A child is a tree or a word. `str` gives Penn brackets, on one line."""

    label: str
    children: tuple["Tree | str", ...]

    @property
    def is_tag(self) -> bool:
        """Whether it is a part of speech over its word."""
        return len(self.children) == 1 and isinstance(self.children[0], str)

    def _walk(self) -> Iterator["Tree | str | None"]:
        """Nodes and words as they are written, with None where a node closes."""
        pending: list[Tree | str | None] = [self]
        while pending:
            yield (own := pending.pop())
            if isinstance(own, Tree):
                pending += [None, *reversed(own.children)]

    def nodes(self) -> list["Tree"]:
        """Each before its children."""
        return [own for own in self._walk() if isinstance(own, Tree)]

    def words(self) -> list[str]:
        return [own for own in self._walk() if isinstance(own, str)]

    def spans(self) -> list[tuple["Tree", int, int]]:
        """Each node with the range of its words, after its children."""
        spans, open_nodes, position = [], [], 0
        for own in self._walk():
            if isinstance(own, Tree):
                open_nodes.append((own, position))
            elif own is None:
                spans.append((*open_nodes.pop(), position))
            else:
                position += 1
        return spans

    def with_words(self, words: Iterable[str]) -> "Tree":
        new = iter(words)

        def copied(node: Tree) -> Tree:
            return Tree(node.label, tuple(copied(own) if isinstance(own, Tree) else next(new) for own in node.children))

        return copied(self)

    def __str__(self) -> str:
        pieces = (
            ")" if own is None else f" ({escaped(own.label)}" if isinstance(own, Tree) else f" {escaped(own)}"
            for own in self._walk()
        )
        return "".join(pieces)[1:]

    def __repr__(self) -> str:
        return f"<Tree {self}>"

    def to_dot(self) -> str:
        statements, parents = ["rankdir=TB ranksep=0.22 ordering=out", "node [shape=plain fontsize=12]"], [-1]
        for number, own in enumerate(self._walk()):
            if own is None:
                parents.pop()
                continue
            statements.append(f"{number} [label=<{dot.text(own.label) if isinstance(own, Tree) else dot.bold(own)}>]")
            statements += [f'{parents[-1]} -> {number} [arrowhead=none color="{dot.PLAIN}"]'] * (parents[-1] >= 0)
            parents += [number] * isinstance(own, Tree)
        return dot.graph(statements)

    def draw(self, path: PathLike) -> None:
        """Write a picture as SVG, PNG, PDF or DOT, by the file's ending."""
        dot.write(self.to_dot(), Path(path))

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return dot.for_notebook(repr(self), self.to_dot)


def escaped(text: str) -> str:
    """As one token of Penn brackets."""
    return "_".join(text.replace("(", ESCAPES["("]).replace(")", ESCAPES[")"]).split())


def unescaped(token: str) -> str:
    return token.replace(ESCAPES["("], "(").replace(ESCAPES[")"], ")")
