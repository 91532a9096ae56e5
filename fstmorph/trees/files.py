"""The tree commands' work on whole files: transforming many trees, writing a rule file, and pairing two texts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TextIO

from fstmorph.pipeline.model import Model
from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import read_lines
from fstmorph.trees.gaps import TreeOrGap, trees_and_gaps
from fstmorph.trees.parser import Parser
from fstmorph.trees.transducers.transducer import TreeTransducer, start_states
from fstmorph.trees.transforming import Transformed, transform
from fstmorph.trees.translation.corpus import Pair
from fstmorph.trees.translation.minimal import mbot_rules, minimal_rules
from fstmorph.trees.tree import Tree
from fstmorph.trees.writing import written


def write_transformed(
    transducers: Sequence[TreeTransducer],
    states: Sequence[str],
    lines: Iterable[tuple[int, str]],
    name: str,
    parser: Parser | None,
    model: Model,
    output: TextIO,
    as_trees: bool,
    nbest: int | None,
) -> int:
    """Write what the transducers make of each tree of a file, and return how many trees fit no rule.

    A tree that fits no rule is written as it came, after a star. An empty sentence gets a blank line, so that the
    output stays in step with the input.

    Args:
        transducers: The rules, to apply in turn.
        states: The states that the first few start in.
        lines: The file's numbered lines: Penn brackets, or with a `parser` a sentence on each line.
        name: The file's name, for errors.
        parser: Parses the lines, if they are text.
        model: Gives lemmas and forms.
        output: Where to write.
        as_trees: Write trees with their slots, and not text.
        nbest: List up to so many outputs for each tree, each after its weight, and end the list with a blank line.
    """
    states = start_states(transducers, states)
    trees = _parse_lines(parser, lines, name) if parser else trees_and_gaps(lines, name)
    unmatched_count = 0
    for tree, place in trees:
        if tree is None:
            output.write("\n")
            continue
        try:
            results = transform(transducers, tree, states, model=model, count=nbest or 1)
        except InputError as error:
            raise type(error)(error.problem, place) from None
        star = ""
        if not results:
            unmatched_count += 1
            star = "* "
            results = [_unchanged(tree)]
        for result in results:
            weight_column = f"{result.weight:.4g}\t" if nbest else ""
            output.write(f"{weight_column}{star}{result.tree if as_trees else result.text}\n")
        if nbest:
            output.write("\n")
    return unmatched_count


def _parse_lines(parser: Parser, lines: Iterable[tuple[int, str]], name: str) -> Iterator[TreeOrGap]:
    """Yield the tree of each line, or a gap if the line is blank."""
    for line_number, line in lines:
        place = Place(name, line_number)
        tree = parser.parse(parser.words(line, place)).tree if line.strip() else None
        yield TreeOrGap(tree, place)


def _unchanged(tree: Tree) -> Transformed:
    """Return a tree that no rule fits as its own output, of weight 0."""
    [text] = written([tree.words()], capitals=[False], model=None)
    return Transformed(text, tree, 0.0)


def write_rules(pairs: Sequence[Pair], output: TextIO, mbot: bool) -> None:
    """Write the pairs' minimal rules, the commonest first. Without `mbot`, they are a transducer's rule file.

    A rule's weight is its share of the occurrences of all rules with its left side.
    """
    rule_counts = Counter(rule for pair in pairs for rule in (mbot_rules if mbot else minimal_rules)(pair))
    left_side_counts: Counter[object] = Counter()
    for rule, count in rule_counts.items():
        left_side_counts[rule.left] += count
    for rule, count in rule_counts.most_common():
        weighted_rule = rule._replace(weight=float(f"{count / left_side_counts[rule.left]:.6g}"))
        output.write(f"{weighted_rule}\n")


def read_line_pairs(first: Path, second: Path, encoding: str) -> list[tuple[str, str]]:
    """Return the stripped lines of two parallel files, in pairs. The longer file may go on only with blank lines.

    Raises:
        InputError: One file has text after the other has ended, or no pair has text on both sides.
    """
    first_lines = [line.strip() for _, line in read_lines(first, encoding)]
    second_lines = [line.strip() for _, line in read_lines(second, encoding)]
    for line_number, (first_line, second_line) in enumerate(zip_longest(first_lines, second_lines), 1):
        if first_line is None and second_line:
            raise _ends_early(first, Place(str(second), line_number))
        if second_line is None and first_line:
            raise _ends_early(second, Place(str(first), line_number))
    pairs = list(zip(first_lines, second_lines, strict=False))
    if not any(first_line and second_line for first_line, second_line in pairs):
        raise InputError("there is no line of text.", Place(str(first)))
    return pairs


def _ends_early(shorter_file: Path, unpaired_line: Place) -> InputError:
    return InputError(f"{shorter_file} ends before this line. Give files of one length.", unpaired_line)
