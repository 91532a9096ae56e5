"""Whole files for the tree commands."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TextIO

from fstmorph.pipeline.model import load
from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import read_lines, writing
from fstmorph.trees.brackets import placed_trees
from fstmorph.trees.parser import Parser
from fstmorph.trees.transducers.rules import Node
from fstmorph.trees.transducers.transducer import TreeTransducer
from fstmorph.trees.transforming import Transformed, transform
from fstmorph.trees.translation.corpus import Pair
from fstmorph.trees.translation.extraction import minimal_rules
from fstmorph.trees.writing import written


def transformed(
    transducer: TreeTransducer,
    state: str | None,
    lines: Iterable[tuple[int, str]],
    name: str,
    parser: Parser | None,
    inflector: Path | None,
    output: TextIO,
    as_trees: bool,
    nbest: int | None,
) -> int:
    """Returns how many trees fit no rule. Each of those is written as it came, after a star."""
    state, model, missed = transducer.checked(state), load(inflector), 0
    texts = ((line, Place(name, number)) for number, line in lines if line.strip())
    trees = ((parser.parse(parser.words(*own)).tree, own[1]) for own in texts) if parser else placed_trees(lines, name)
    for tree, place in trees:
        try:
            found = transform(transducer, tree, state, model=model, count=nbest or 1)
        except InputError as error:
            raise type(error)(error.problem, place) from None
        missed += not found
        for own in found or [Transformed(next(written([tree.words()], [False], None)), tree, 0.0)]:
            output.write(
                f"{own.weight:.4g}\t" * bool(nbest) + "* " * (not found) + f"{own.tree if as_trees else own.text}\n"
            )
        output.write("\n" * bool(nbest))
    return missed


def write_rules(pairs: Sequence[Pair], path: Path) -> None:
    """Each rule's weight is its share among those with its left side."""
    counts, totals = Counter(rule for pair in pairs for rule in minimal_rules(pair)), Counter[Node]()
    for rule, count in counts.items():
        totals[rule.left] += count
    with writing(path) as output:
        output.writelines(
            f"{rule._replace(weight=count / totals[rule.left])}\n" for rule, count in counts.most_common()
        )


def line_pairs(first: Path, second: Path, encoding: str) -> list[tuple[str, str]]:
    """Blank lines that end a file are left aside."""
    sides = ([line.strip() for _, line in read_lines(own, encoding)] for own in (first, second))
    pairs = list(zip_longest(*sides))
    for number, (one, other) in enumerate(pairs, 1):
        if None in (one, other) and (one or other):
            problem = f"{first if other else second} ends before this line. Give files of one length."
            raise InputError(problem, Place(str(second if other else first), number))
    if not any(one and other for one, other in pairs):
        raise InputError("there is no line of text.", Place(str(first)))
    return [(one, other) for one, other in pairs if one is not None and other is not None]
