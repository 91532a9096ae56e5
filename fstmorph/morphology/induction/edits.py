"""The change from one word to another, as an edit at each edge with the middle copied.

An edit is read inward from its edge, and a letter that it passes over is a wildcard. So `Haus` to
`Häuser` is "add er, pass two letters, a to ä" at the end, which also fits `Wald` and `Mann`; and
Irish `bád` to `bhád` is "pass one letter, add h" at the start.
"""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from fstmorph.fst.builder import COPY_ANY, Pair
from fstmorph.fst.symbols import EPSILON_NAME

Edit = tuple[Pair, ...]  # for each step, the letter that it reads and the one that it writes
NO_EDIT: Edit = ()

# Both are judgements.
MAX_STEPS = 24  # in both edits together; words that need more are too unlike to learn from
STEM_CHANGE_REACH = 3  # a changed letter this near the end belongs to the ending, however short the word


class Edits(NamedTuple):
    """The edits at a word's two edges."""

    start: Edit
    end: Edit


class _Run(NamedTuple):
    """Letters in a row that both words have."""

    source_start: int
    target_start: int
    size: int


class _Gap(NamedTuple):
    """What each word has between two runs, or between a run and the word's edge. Either may be empty."""

    old: str
    new: str


def edits_between(source: str, target: str) -> Edits | None:
    """Return the edits that turn `source` into `target`, or None if the words are too unlike to learn from."""
    runs = _shared_runs(source, target)
    if not runs:
        return None
    gaps = _gaps_around(runs, source, target)
    sizes = [run.size for run in runs]
    middle = _middle_run(runs)
    start = _edit_of(gaps[: middle + 1], sizes[:middle])
    gaps_from_end = [_Gap(gap.old[::-1], gap.new[::-1]) for gap in reversed(gaps[middle + 1 :])]
    sizes_from_end = list(reversed(sizes[middle + 1 :]))
    end = _edit_of(gaps_from_end, sizes_from_end)
    if len(start) + len(end) > MAX_STEPS:
        return None
    return Edits(start, end)


def letters_read(edit: Edit) -> int:
    """Return how many letters of the source the edit reads."""
    return sum(read != EPSILON_NAME for read, _ in edit)


def in_context(edit: Edit, context: str) -> Iterator[Pair]:
    """Yield the edit's steps as they are for words with `context` at that edge, both read inward.

    A wildcard becomes the context's letter in its place, and the rest of the context is copied after the edit.
    """
    letters = iter(context)
    for read, written in edit:
        letter = None if read == EPSILON_NAME else next(letters, None)
        if letter and (read, written) == COPY_ANY:
            yield letter, letter
        else:
            yield read, written
    for letter in letters:
        yield letter, letter


def _shared_runs(source: str, target: str) -> list[_Run]:
    if target.startswith(source):
        return [_Run(0, 0, len(source))]
    blocks = SequenceMatcher(None, source, target, autojunk=False).get_matching_blocks()
    return [_Run(*block) for block in blocks[:-1]]  # the last block is difflib's empty end mark


def _gaps_around(runs: Sequence[_Run], source: str, target: str) -> list[_Gap]:
    """Return the gap before each run, and the one after the last."""
    gaps = []
    source_position = target_position = 0
    for run in runs:
        gaps.append(_Gap(source[source_position : run.source_start], target[target_position : run.target_start]))
        source_position = run.source_start + run.size
        target_position = run.target_start + run.size
    gaps.append(_Gap(source[source_position:], target[target_position:]))
    return gaps


def _middle_run(runs: Sequence[_Run]) -> int:
    """Return the index of the run that stands for any stem. Changes before it belong to the start of the word."""
    middle = 0
    for index in range(1, len(runs)):
        previous = runs[index - 1]
        shared_before = sum(run.size for run in runs[:index])
        shared_after = sum(run.size for run in runs[index:])
        is_insertion = runs[index].source_start == previous.source_start + previous.size
        is_mutation = is_insertion and shared_before == 1  # as in `bhád`
        if is_mutation or shared_after > max(shared_before, STEM_CHANGE_REACH):
            middle = index
    return middle


def _edit_of(gaps: Sequence[_Gap], run_sizes: Sequence[int]) -> Edit:
    """Return the edit that rewrites these gaps, and passes over runs of these sizes between them."""
    steps: list[Pair] = []
    for gap, run_size in zip(gaps, [*run_sizes, 0], strict=True):
        steps += zip_longest(gap.old, gap.new, fillvalue=EPSILON_NAME)
        steps += [COPY_ANY] * run_size
    return tuple(steps)
