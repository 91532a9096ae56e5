"""Reading and checking the trees that a parser is trained or tested on."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import cast

from fstmorph.runtime.errors import InputError, Place, shorten
from fstmorph.runtime.files import Source, name_of, read_lines
from fstmorph.runtime.limits import MAX_TREE_LABELS
from fstmorph.trees.brackets import WRAPPERS, trees_with_places
from fstmorph.trees.tree import Tree

Treebank = Source | Iterable[Tree]


def read_treebank(treebank: Treebank, part: str, encoding: str) -> list[tuple[Tree, Place]]:
    """Return each tree with its place. Of a folder, only the files that are named for `part` are read."""
    trees: list[tuple[Tree, Place]] = []
    if isinstance(treebank, str | os.PathLike) or hasattr(treebank, "read"):
        source = cast(Source, treebank)
        name = name_of(source)
        for file in _files_of_part(source, part):
            trees += trees_with_places(read_lines(file, encoding), name_of(file))
    else:
        name = ""
        trees = [(tree, Place(f"tree {number}")) for number, tree in enumerate(treebank, 1)]
    if not trees:
        raise InputError("there is no tree here. Give a file of Penn brackets.", Place(name))
    return trees


def _files_of_part(source: Source, part: str) -> list[Source]:
    """Return a folder's files that have `part` as a word of their name. Any other source is the only file."""
    if not (isinstance(source, str | os.PathLike) and Path(source).is_dir()):
        return [source]
    paths = [path for path in sorted(Path(source).iterdir()) if part in re.split("[^a-z]+", path.name.lower())]
    if not paths:
        problem = f"the folder has no file with {part!r} in its name. Name the file itself."
        raise InputError(problem, Place(name_of(source)))
    return [path for path in paths if not path.name.startswith(".")]


def training_trees(treebank: Treebank, encoding: str) -> list[Tree]:
    """Return the trees to train on, checked. If any has a wrapper such as ROOT, those that have none get it too."""
    trees = []
    labels: set[str] = set()
    for tree, place in read_treebank(treebank, "train", encoding):
        for node in tree.nodes():
            labels.add(node.label)
            if not node.is_tag:
                _check_phrase(node, place)
        if len(labels) > MAX_TREE_LABELS:
            raise InputError(f"the treebank has over {MAX_TREE_LABELS:,} labels. Leave their features out.", place)
        trees.append(tree)
    wrapper = next((tree.label for tree in trees if tree.label in WRAPPERS), None)
    if not wrapper:
        return trees
    return [tree if tree.label in WRAPPERS else Tree(wrapper, (tree,)) for tree in trees]


def _check_phrase(phrase: Tree, place: Place) -> None:
    """Refuse a word that hangs right under a phrase."""
    word = next((child for child in phrase.children if isinstance(child, str)), None)
    if word:
        raise InputError(f"the word {shorten(word)} has no tag of its own. Write it as (TAG word).", place)
