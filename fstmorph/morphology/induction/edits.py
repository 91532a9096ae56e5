"""The change from one word to another, as an edit at each edge with the middle copied.

An edit is read inward from its edge, and a letter that it passes over is a wildcard. So `Haus` to
`Häuser` is "add er, pass two letters, a to ä" at the end, which also fits `Wald` and `Mann`; and
Irish `bád` to `bhád` is "pass one letter, add h" at the start.
"""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest

from fstmorph.fst.builder import COPY_ANY, Pair
from fstmorph.fst.symbols import EPSILON

Edit = tuple[Pair, ...]
NO_EDIT: Edit = ()
MAX_STEPS = 24
STEM_CHANGE_REACH = 3  # a changed letter this near the end belongs to the ending, however short the word


def edits_between(source: str, target: str) -> tuple[Edit, Edit] | None:
    """The edits at the start and at the end, or None if the words are too unlike to learn from."""
    if target.startswith(source):
        runs = [(0, 0, len(source))]
    else:
        runs = [*SequenceMatcher(None, source, target, autojunk=False).get_matching_blocks()[:-1]]
    if not runs:
        return None
    middle = _middle_run(runs)
    ends = [(0, 0), *((left + size, right + size) for left, right, size in runs)]
    starts = [*((left, right) for left, right, _ in runs), (len(source), len(target))]
    gaps = [(source[end[0] : start[0]], target[end[1] : start[1]]) for end, start in zip(ends, starts, strict=True)]
    sizes = [size for _, _, size in runs]
    head = _steps(gaps[: middle + 1], sizes[:middle])
    tail = _steps([(old[::-1], new[::-1]) for old, new in gaps[:middle:-1]], sizes[:middle:-1])
    return (head, tail) if len(head) + len(tail) <= MAX_STEPS else None


def _middle_run(runs: list[tuple[int, int, int]]) -> int:
    """Of the runs of shared letters, the one that stands for any stem. Earlier changes go to the start."""
    middle = 0
    for index in range(1, len(runs)):
        before, after = sum(run[2] for run in runs[:index]), sum(run[2] for run in runs[index:])
        is_insertion = runs[index][0] == runs[index - 1][0] + runs[index - 1][2]
        is_mutation = is_insertion and before == 1  # as in `bhád`
        if is_mutation or after > max(before, STEM_CHANGE_REACH):
            middle = index
    return middle


def _steps(gaps: list[tuple[str, str]], passed: list[int]) -> Edit:
    steps: list[Pair] = []
    for (old, new), size in zip(gaps, [*passed, 0], strict=True):
        steps += [*zip_longest(old, new, fillvalue=EPSILON), *[COPY_ANY] * size]
    return tuple(steps)


def width(edit: Edit) -> int:
    """How many letters of the source the edit reads."""
    return sum(read != EPSILON for read, _ in edit)


def in_context(edit: Edit, context: str) -> Iterator[Pair]:
    """The edit's pairs for words with `context` at that edge, both read inward."""
    letters = iter(context)
    for pair in edit:
        letter = next(letters, None) if pair[0] != EPSILON else None
        yield (letter, letter) if letter and pair == COPY_ANY else pair
    yield from ((letter, letter) for letter in letters)
