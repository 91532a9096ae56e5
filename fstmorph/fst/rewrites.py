"""Whether a transducer could change any of the strings that fit a pattern, without trying them one by one.

The rule for `a` and `an` can change `+DET a <space> ANY_TEXT`, and nothing that fits `+ADP with <space> ANY_TEXT`.
"""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from fstmorph.fst.symbols import EPSILON_LABEL, UNKNOWN_LABEL, spelling_of
from fstmorph.fst.transducer import OPEN_LABELS, Transducer

MOST_GROWTH = 4  # that is followed, so that the search ends


class Wildcard(Enum):
    """Any number of characters."""

    ANY_TEXT = auto()
    KEPT_TEXT = auto()  # an answer that changes these doesn't count


Pattern = Sequence[str | Wildcard]


class _Step(NamedTuple):
    state: int
    position: int  # in the pattern
    has_changed: bool
    is_level: bool  # the path has written as many symbols as it has read, all along
    growth: int | None  # of the kept text, in symbols, or None if the path has changed anything else


def may_rewrite(transducer: Transducer, pattern: Pattern) -> bool:
    """Return False if every answer to every string that fits the pattern is that string itself. True proves nothing."""
    pending = [_Step(0, 0, has_changed=False, is_level=True, growth=0)]
    seen = set(pending)
    while pending:
        step = pending.pop()
        if step.has_changed and step.position == len(pattern) and transducer.arcs.finals[step.state] < float("inf"):
            return True
        following = set(_steps_after(step, transducer, pattern)) - seen
        seen |= following
        pending += following
    return False


def _steps_after(step: _Step, transducer: Transducer, pattern: Pattern) -> Iterator[_Step]:
    symbols, arcs = transducer.symbols, transducer.arcs
    item = pattern[step.position] if step.position < len(pattern) else None
    follows_kept = step.position > 0 and pattern[step.position - 1] is Wildcard.KEPT_TEXT
    if isinstance(item, Wildcard):
        yield step._replace(position=step.position + 1)
    of_state = slice(arcs.starts[step.state], arcs.starts[step.state + 1])
    columns = (column[of_state].tolist() for column in (arcs.inputs, arcs.outputs, arcs.targets))
    for read, written, target in zip(*columns, strict=True):
        if read < symbols.first_character and not spelling_of(symbols.names[read]):  # a flag is taken to hold
            written = EPSILON_LABEL if written == read else written
            read = EPSILON_LABEL
        if read == EPSILON_LABEL or (
            isinstance(item, Wildcard) and (read >= symbols.first_character or read in OPEN_LABELS)
        ):
            position = step.position
        elif isinstance(item, str) and (
            read == symbols.labels[item] if item in symbols.labels else read in OPEN_LABELS
        ):
            position = step.position + 1
        else:
            continue
        is_level = step.is_level and (read == EPSILON_LABEL) == (written == EPSILON_LABEL)
        has_changed = step.has_changed or read != written or read == UNKNOWN_LABEL
        if item is Wildcard.KEPT_TEXT and is_level and read != written:
            continue  # a letter of the kept text is replaced
        if follows_kept and position > step.position and read == written and step.growth:
            continue  # the kept text has another length
        growth = step.growth
        if read != written:
            is_in_kept = item is Wildcard.KEPT_TEXT or (follows_kept and read == EPSILON_LABEL)
            growth = _grown(growth, read, written) if is_in_kept else None
        yield _Step(target, position, has_changed, is_level, growth)


def _grown(growth: int | None, read: int, written: int) -> int | None:
    if growth is None or abs(growth) == MOST_GROWTH:
        return None
    return growth + (written != EPSILON_LABEL) - (read != EPSILON_LABEL)
