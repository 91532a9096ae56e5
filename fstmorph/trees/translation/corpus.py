"""A parallel corpus: source words, target trees, and the links between their words in Pharaoh's format."""

import re
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from fstmorph.runtime.errors import InputError, Place, shorten
from fstmorph.runtime.files import DEFAULT_ENCODING, Source, name_of, read_lines
from fstmorph.runtime.limits import MAX_PARSED_WORDS, MAX_TREE_LABELS
from fstmorph.trees.brackets import placed_trees
from fstmorph.trees.tree import Tree

LINK = re.compile(r"(\d{1,9})[-?p](\d{1,9})", re.ASCII)
Links = list[tuple[int, int]]


class Pair(NamedTuple):
    words: list[str]
    tree: Tree
    links: Links


def read_pairs(source: Source, trees: Source, alignments: Source, encoding: str = DEFAULT_ENCODING) -> Iterator[Pair]:
    """Source words are parted by spaces, as the aligner saw them. Blank lines that end a file are left aside."""
    names = [
        name_of(own) or role
        for own, role in ((source, "the source"), (trees, "the trees"), (alignments, "the alignments"))
    ]
    sources, targets, labels = _placed(source, encoding), trees_and_gaps(trees, encoding), set[str]()
    link_lines = _placed(alignments, encoding)
    for number in count():
        words, tree, links = next(sources, None), next(targets, None), next(link_lines, None)
        while tree and not tree[0] and not (links and links[0].isspace()):  # a stray blank line
            tree = next(targets, None)
        if not (words or tree or links):
            return
        if not (words and tree and links):
            if spare := [own for own in (words, tree, links) if own and str(own[0] or "").strip()]:
                short = next(name for name, own in zip(names, (words, tree, links), strict=True) if not own)
                raise InputError(
                    f"this is sentence {number + 1:,}, but {short} ends after {number:,}. Give files of one length.",
                    spare[0][1],
                )
            continue
        if not tree[0]:
            continue
        labels.update(node.label for node in tree[0].nodes())
        if len(labels) > MAX_TREE_LABELS:
            raise InputError(f"the trees have over {MAX_TREE_LABELS:,} labels. Leave their features out.", tree[1])
        sizes = len(words[0].split()), len(tree[0].words())
        if max(sizes) > MAX_PARSED_WORDS:
            raise InputError(
                f"the sentence has over {MAX_PARSED_WORDS} words. Leave its pair out.",
                (words if sizes[0] > sizes[1] else tree)[1],
            )
        yield Pair(words[0].split(), tree[0], _links(links[0], links[1], *sizes))


def trees_and_gaps(source: Source, encoding: str) -> Iterator[tuple[Tree | None, Place]]:
    """If the first two trees are on adjacent lines, a blank line is None: `parse` writes one for an empty sentence."""
    blanks, name, firsts = list[int](), name_of(source), list[int]()

    def lines() -> Iterator[tuple[int, str]]:
        for number, line in read_lines(source, encoding):
            blanks.extend([number] * line.isspace())
            yield number, line

    for tree, place in placed_trees(lines(), name):
        if len(firsts) == 2 and firsts[1] == firsts[0] + 1:
            yield from ((None, Place(name, number)) for number in blanks if number < place.line)
        firsts = [*firsts, place.line][:2]
        blanks.clear()
        yield tree, place


def _placed(source: Source, encoding: str) -> Iterator[tuple[str, Place]]:
    return ((line, Place(name_of(source), number)) for number, line in read_lines(source, encoding))


def _links(line: str, place: Place, sources: int, targets: int) -> Links:
    links = []
    for token in line.split():
        if not (match := LINK.fullmatch(token)):
            raise InputError(
                f"{shorten(token)} is no link. Write a source and a target position from 0, as in 0-0 1-2.", place
            )
        links.append((int(match[1]), int(match[2])))
        if links[-1][0] >= sources or links[-1][1] >= targets:
            problem = f"the link {token} is out of range: the source has {sources} words and the tree {targets}."
            raise InputError(
                f"{problem} Count from 0, source first, and align what `fstmorph trees words` prints.", place
            )
    return sorted(set(links))
