"""Reading Penn brackets: any number of trees in a file, each on any number of lines."""

import io
import re
from collections.abc import Iterable, Iterator

from fstmorph.runtime.errors import InputError, Place, shorten
from fstmorph.runtime.files import DEFAULT_ENCODING, Source, name_of, read_lines
from fstmorph.runtime.limits import MAX_SENTENCE_WORDS, MAX_TREE_DEPTH
from fstmorph.trees.tree import Tree, unescaped

TOKEN = re.compile(r"\(\s*[^\s()]*|\)|[^\s()]+")
FUNCTION_TAGS = re.compile(r"(?<=[^-=])[-=].*")
ROOT, EMPTY = "ROOT", "-NONE-"
WRAPPERS = (ROOT, "TOP")
COMMENTS = ("#", "*x*", "%", ";;")


def read_trees(source: Source, *, keep_all: bool = False, encoding: str = DEFAULT_ENCODING) -> Iterator[Tree]:
    """Function tags, as in NP-SBJ-1, and empty elements are dropped, unless `keep_all`."""
    return (tree for tree, _ in placed_trees(read_lines(source, encoding), name_of(source), keep_all))


def parse_tree(text: str, *, keep_all: bool = False) -> Tree:
    if len(trees := list(read_trees(io.StringIO(text), keep_all=keep_all))) != 1:
        raise InputError(f"expected one tree, but found {len(trees)}. For several, use read_trees.")
    return trees[0]


def placed_trees(lines: Iterable[tuple[int, str]], name: str, keep_all: bool = False) -> Iterator[tuple[Tree, Place]]:
    """With the line that each starts on. An outer bracket with no label is ROOT."""
    stack, start, size = list[tuple[str, list[Tree | str]]](), Place(name), 0
    for number, line in lines:
        if not stack and line.lstrip().startswith(COMMENTS):
            continue
        for match in TOKEN.finditer(line):
            token = match[0]
            if token[0] == "(":
                label = token[1:].lstrip()
                if stack and (not label or (label in WRAPPERS and not match.start())):
                    raise _unclosed(start, f"a new tree starts on line {number}")
                start, size = (start, size + 1) if stack else (Place(name, number), 0)
                stack.append((label or ROOT, []))
                if len(stack) > MAX_TREE_DEPTH:
                    raise InputError(f"the tree is nested over {MAX_TREE_DEPTH} deep. Check its brackets.", start)
            elif not stack:
                problem = "this bracket closes nothing" if token == ")" else f"{shorten(token)} is outside any tree"
                place = Place(name, number, match.start() + 1, line)
                raise InputError(f"{problem}. A tree is written as (S (NP (NN cats)) (VP (VB sleep))).", place)
            elif token != ")":
                stack[-1][1].append(unescaped(token))
                size += 1
            elif tree := _closed(*stack.pop(), keep_all, Place(name, number)):
                if stack:
                    stack[-1][1].append(tree)
                else:
                    yield tree, start
            elif stack:
                stack[-1][1].append("")
            if size > 4 * MAX_SENTENCE_WORDS:
                raise InputError(f"the tree has over {4 * MAX_SENTENCE_WORDS:,} nodes. Check its brackets.", start)
    if stack:
        raise _unclosed(start, "the file ends")


def _closed(label: str, children: list[Tree | str], keep_all: bool, place: Place) -> Tree | None:
    """An empty string among the children stands for one that was dropped."""
    if not children:
        raise InputError(f"the node {shorten(label)} has nothing in it. Give it a word, or delete it.", place)
    if keep_all:
        return Tree(label, tuple(children))
    kept = tuple(filter(None, children))
    return Tree(label if label[0] == "-" else FUNCTION_TAGS.sub("", label), kept) if kept and label != EMPTY else None


def _unclosed(start: Place, reason: str) -> InputError:
    return InputError(f"this tree is still open when {reason}. Close its brackets.", start)
