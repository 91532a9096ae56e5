"""Which entries of a lexicon a string takes, and how far it gets if it isn't there.

The search goes through the lexicon and the query together. It may pass a flag that fails, or change one symbol of the
query, and takes the ways with the fewest such faults first.
"""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from fstmorph.fst.arcs import Arcs
from fstmorph.fst.flags import FAILED, UNSET, Flag, after_flag
from fstmorph.grammar.calculus.labels import EPSILON_LABEL
from fstmorph.grammar.calculus.net import OPEN, Net
from fstmorph.grammar.entry_marks import MarkedEntry
from fstmorph.grammar.tracing.steps import LexiconStep

# Safety bounds.
MOST_POINTS = 400_000  # that one search visits
MOST_NEXT_STATES = 10_000  # that are visited to list the entries that may come next


class Point(NamedTuple):
    """Where a search is."""

    query_state: int
    state: int  # of the lexicon
    written: int  # how many symbols of the lower string
    settings: frozenset[tuple[str, int]]  # of the features
    has_changed: bool  # a symbol of the query


class Move(NamedTuple):
    """An arc of the lexicon that a way has taken, or a symbol of the query that it has passed over."""

    before: "Move | None"
    upper: int
    lower: int
    progress: int  # how many symbols of the query have been read
    is_fault: bool = False

    def way(self) -> list["Move"]:
        """Return the moves from the start up to this one."""
        moves = []
        move: Move | None = self
        while move:
            moves.append(move)
            move = move.before
        return moves[::-1]


class EntrySearch:
    """The ways through a lexicon for the strings on the lower side of `above`, whose upper side is the query.

    Attributes:
        furthest: The marks that the faultless ways so far have reached, of those that have read most of the query.
    """

    def __init__(self, step: LexiconStep, above: Net, flags: Mapping[int, Flag], lower: Sequence[int] | None) -> None:
        self._lexicon, marks = step.marked
        self.entries: Mapping[int, MarkedEntry] = marks.entries
        self._above = above.widened(self._lexicon.sigma).arcs
        self._flags = flags
        self._lower = None if lower is None else [label for label in lower if label not in flags]
        self._values = {"": 0}
        for flag in flags.values():
            self._values.setdefault(flag.value, len(self._values))
        self.furthest: list[Move] = []
        self._furthest_states: set[int] = set()

    def ways(
        self, passes_flags: bool = False, changes: bool = False, reads_lower: bool = False
    ) -> Iterator[list[Move]]:
        """Yield the ways to the end of a word. `reads_lower` says which side's flags are obeyed."""
        start = Point(0, 0, 0, frozenset(), False), Move(None, EPSILON_LABEL, EPSILON_LABEL, 0)
        now = deque([start])
        later: list[tuple[Point, Move]] = []  # with one fault more
        seen: set[Point] = set()
        is_faultless = True
        while (now or later) and len(seen) < MOST_POINTS:
            if not now:
                now, later, is_faultless = deque(later), [], False
            point, move = now.popleft()
            if is_faultless and move.upper in self.entries:
                self._note_progress(move, point.state)
            if self._is_end(point):
                yield move.way()
            if point in seen:
                continue
            seen.add(point)
            for after, next_move in self._moves(point, move, changes and not point.has_changed, reads_lower):
                if not next_move.is_fault:
                    now.append((after, next_move))
                elif passes_flags or after.has_changed != point.has_changed:
                    later.append((after, next_move))

    def entries_on(self, way: Sequence[Move]) -> list[MarkedEntry]:
        return [self.entries[move.upper] for move in way if move.upper in self.entries]

    def entry_with(self, way: Sequence[Move], index: int) -> MarkedEntry:
        """Return the entry that a move of a way is in."""
        return (self.entries_on(way[index:]) or self.entries_on(way)[::-1])[0]

    def next_entries(self) -> Iterator[tuple[tuple[int, ...], MarkedEntry]]:
        """Yield the entries that may come after the furthest ones, each with its upper side, the shortest first."""
        pending: deque[tuple[int, tuple[int, ...]]] = deque((state, ()) for state in sorted(self._furthest_states))
        for _ in range(MOST_NEXT_STATES):
            if not pending:
                return
            state, read = pending.popleft()
            for upper, _, target in _leaving(self._lexicon.arcs, state):
                if upper in self.entries:
                    yield read, self.entries[upper]
                else:
                    pending.append((target, (*read, upper)))

    def _note_progress(self, move: Move, state: int) -> None:
        best = self.furthest[0].progress if self.furthest else -1
        if move.progress > best:
            self.furthest, self._furthest_states = [], set()
        if move.progress >= best and state not in self._furthest_states:
            self.furthest.append(move)
            self._furthest_states.add(state)

    def _is_end(self, point: Point) -> bool:
        has_written_all = self._lower is None or point.written == len(self._lower)
        total = self._above.finals[point.query_state] + self._lexicon.arcs.finals[point.state]
        return has_written_all and bool(total < float("inf"))

    def _moves(self, point: Point, before: Move, may_change: bool, reads_lower: bool) -> Iterator[tuple[Point, Move]]:
        query_arcs = [  # the lexicon's own flags are obeyed, so those of the query count as nothing
            (EPSILON_LABEL, EPSILON_LABEL, target) if given in self._flags else (read, given, target)
            for read, given, target in _leaving(self._above, point.query_state)
            if given not in self._flags or target != point.query_state
        ]
        for read, given, target in query_arcs:
            is_passed_over = given != EPSILON_LABEL
            if not is_passed_over or (may_change and read):
                after = point._replace(query_state=target, has_changed=point.has_changed or is_passed_over)
                yield after, Move(before, EPSILON_LABEL, EPSILON_LABEL, before.progress + bool(read), is_passed_over)
        for upper, lower, state in _leaving(self._lexicon.arcs, point.state):
            written = point.written
            if self._lower is not None and lower != EPSILON_LABEL and lower not in self._flags:
                if written == len(self._lower) or not self._matches(lower, self._lower[written]):
                    continue
                written += 1
            settings, fails = self._after(point.settings, lower if reads_lower else upper)
            after = Point(point.query_state, state, written, settings, point.has_changed)
            if upper == EPSILON_LABEL or upper in self._flags or upper in self.entries:
                yield after, Move(before, upper, lower, before.progress, fails)
                continue
            if may_change:
                yield after._replace(has_changed=True), Move(before, upper, lower, before.progress, True)
            for read, given, target in query_arcs:
                is_same = self._matches(upper, given)
                if given != EPSILON_LABEL and (is_same or (may_change and read)):
                    moved = after._replace(query_state=target, has_changed=point.has_changed or not is_same)
                    yield moved, Move(before, upper, lower, before.progress + bool(read), fails or not is_same)

    def _matches(self, label: int, symbol: int) -> bool:
        return label == symbol or (label in OPEN and symbol not in self._lexicon.sigma)

    def _after(self, settings: frozenset[tuple[str, int]], label: int) -> tuple[frozenset[tuple[str, int]], bool]:
        """Return the settings after a symbol, and whether it is a flag that fails."""
        if label not in self._flags:
            return settings, False
        operation, feature, value = self._flags[label]
        by_feature = dict(settings)
        setting = after_flag(operation, self._values[value], by_feature.get(feature, UNSET))
        if setting == FAILED:
            return settings, True
        return frozenset((by_feature | {feature: setting}).items()), False


def _leaving(arcs: Arcs, state: int) -> Iterator[tuple[int, int, int]]:
    """Yield the input, the output and the target of a state's arcs."""
    leaving = slice(arcs.starts[state], arcs.starts[state + 1])
    return zip(
        arcs.inputs[leaving].tolist(), arcs.outputs[leaving].tolist(), arcs.targets[leaving].tolist(), strict=True
    )
