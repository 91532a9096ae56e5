"""A machine's paths from the shortest on, and paths at random. Neither lists the machine, which may be endless."""

import heapq
import random
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import count

import numpy as np

from fstmorph.fst.arcs import Arcs
from fstmorph.fst.flags import FAILED, NO_FLAG, UNSET, after_flag
from fstmorph.runtime.kernels import Ints, offsets, ranges

NO_FLAGS = np.zeros((0, 3), np.int64)

# Safety bounds, since flags may bar nearly every path.
MOST_STEPS = 500_000  # of one search
MOST_VISITS = 200  # to one state with the same settings
LONGEST_WALK = 60  # in arcs, after which a random path takes the shortest way to an end

Settings = tuple[int, ...]


def shortest_paths(arcs: Arcs, flags: Ints = NO_FLAGS) -> Iterator[list[int]]:
    """Yield the arcs of the paths, those with the fewest first. `flags` is a `flag_table` for the input labels."""
    distances = _distances(arcs)
    moves = _mover(arcs, flags, distances)
    numbers = count()  # of two that tie, the one that has come further goes on
    queue: list[tuple[float, int, int, Settings, tuple[int, ...]]] = [(distances[0], 0, 0, _unset(flags), ())]
    visits: Counter[tuple[int, Settings]] = Counter()
    while queue and next(numbers) < MOST_STEPS:
        _, _, state, settings, path = heapq.heappop(queue)
        if state < 0:
            yield list(path)
            continue
        visits[state, settings] += 1
        if visits[state, settings] > MOST_VISITS:
            continue
        if arcs.finals[state] < np.inf:
            heapq.heappush(queue, (len(path), -len(path) - 1, -1, settings, path))
        for arc, target, after in moves(state, settings):
            heapq.heappush(queue, (len(path) + 1 + distances[target], -len(path) - 1, target, after, (*path, arc)))


def random_paths(arcs: Arcs, flags: Ints, seed: int) -> Iterator[list[int]]:
    """Yield the arcs of random paths. At each state, every arc that the flags allow is as likely as any other."""
    generator = random.Random(seed)
    distances = _distances(arcs)
    moves = _mover(arcs, flags, distances)
    dead_ends: set[tuple[int, Settings]] = set()

    def choices(state: int, settings: Settings, length: int) -> list[tuple[int, int, Settings]]:
        """Return the ways on from a state, the one to try first last. An arc of -1 ends the path."""
        ways = [*moves(state, settings), *[(-1, state, settings)] * bool(arcs.finals[state] < np.inf)]
        generator.shuffle(ways)
        if length > LONGEST_WALK:
            ways.sort(key=lambda way: -distances[way[1]])
        return ways

    while True:
        start = -1, 0, _unset(flags)
        trail = [(start, choices(0, start[2], 0))]
        dead_ends.clear()
        while trail and len(dead_ends) < MOST_STEPS:
            _, untried = trail[-1]
            if not untried:
                dead_ends.add(trail.pop()[0][1:])
                continue
            way = arc, state, settings = untried.pop()
            if arc < 0:
                yield [taken[0] for taken, _ in trail[1:]]
                break
            is_circling = len(trail) > LONGEST_WALK and any(taken[1:] == way[1:] for taken, _ in trail[LONGEST_WALK:])
            if (state, settings) not in dead_ends and not is_circling:
                trail.append((way, choices(state, settings, len(trail))))
        else:
            return


def _unset(flags: Ints) -> Settings:
    return (UNSET,) * (int(flags[:, 1].max(initial=-1)) + 1)


def _mover(
    arcs: Arcs, flags: Ints, distances: list[float]
) -> Callable[[int, Settings], Iterator[tuple[int, int, Settings]]]:
    """Return a function that yields a state's arcs which may lead to an end, with their targets and new settings."""
    flag_rows = {label: row for label, row in enumerate(flags.tolist()) if row[0] != NO_FLAG}

    @cache
    def leaving(state: int) -> list[tuple[int, int, int]]:
        numbers = range(arcs.starts[state], arcs.starts[state + 1])
        rows = zip(numbers, arcs.inputs[numbers].tolist(), arcs.targets[numbers].tolist(), strict=True)
        return [row for row in rows if distances[row[2]] < np.inf]

    def moves(state: int, settings: Settings) -> Iterator[tuple[int, int, Settings]]:
        for arc, label, target in leaving(state):
            if label not in flag_rows:
                yield arc, target, settings
                continue
            operation, feature, value = flag_rows[label]
            if (setting := after_flag(operation, value, settings[feature])) != FAILED:
                yield arc, target, (*settings[:feature], setting, *settings[feature + 1 :])

    return moves


def _distances(arcs: Arcs) -> list[float]:
    """Return the fewest arcs from each state to a final one."""
    by_target = np.argsort(arcs.targets, kind="stable")
    sources = arcs.sources()[by_target]
    starts = offsets(np.bincount(arcs.targets, minlength=len(arcs.finals)))
    distances = np.full(len(arcs.finals), np.inf)
    frontier = np.flatnonzero(arcs.finals < np.inf)
    for distance in count():
        if not len(frontier):
            break
        distances[frontier] = distance
        before = np.unique(sources[ranges(starts[frontier], starts[frontier + 1] - starts[frontier])])
        frontier = before[distances[before] == np.inf]
    return list(distances.tolist())
