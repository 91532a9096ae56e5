"""A transducer as a picture, with its cheapest path standing out."""

from collections import defaultdict

import numpy as np

from fstmorph.fst import dot
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.symbols import EPSILON, IDENTITY, UNKNOWN, Symbols
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.limits import MAX_DRAWN_LINKS, MAX_DRAWN_STATES

SHOWN_AS = {EPSILON: "ε", IDENTITY: "@", UNKNOWN: "?", " ": "␣", "ε": '"ε"', "@": '"@"', "?": '"?"', ":": '":"'}
MAX_PAIRS, PAIRS_IN_LINE = 18, 6


def as_dot(symbols: Symbols, arcs: Arcs) -> str:
    """The arcs between two states are drawn as one."""
    sources, states = arcs.sources(), len(arcs.finals)
    if states > MAX_DRAWN_STATES or len(np.unique(sources * states + arcs.targets)) > MAX_DRAWN_LINKS:
        raise InputError(
            f"the transducer has {states:,} states and {len(sources):,} arcs, too many to draw: the most is "
            f"{MAX_DRAWN_STATES} states and {MAX_DRAWN_LINKS:,} links. Draw one word's part of it, with --word."
        )
    links: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
    for source, read, written, target, weight in zip(*(column.tolist() for column in arcs.columns()), strict=True):
        upper, lower = (SHOWN_AS.get(symbols.names[label], symbols.names[label]) for label in (read, written))
        links[source, target].append(
            (upper if read == written and upper != "?" else f"{upper}:{lower}") + _cost(weight)
        )
    best = _cheapest_links(arcs)
    statements = [
        f'{state} [shape=doublecircle label="{state}{_cost(final)}"]' if final < np.inf else f"{state} [shape=circle]"
        for state, final in enumerate(arcs.finals.tolist())
    ]
    for (source, target), pairs in links.items():
        shown = pairs[:MAX_PAIRS] + [f"+{len(pairs) - MAX_PAIRS}"] * (len(pairs) > MAX_PAIRS)
        step = PAIRS_IN_LINE if max(map(len, shown)) < 4 else 1
        lines = [dot.text(" ".join(shown[start : start + step])) for start in range(0, len(shown), step)]
        statements.append(dot.arc(source, target, lines, "", (source, target) in best))
    return dot.graph([*statements, "0 [penwidth=2.2]"])


def _cost(weight: float) -> str:
    return f"/{weight:.3g}" if weight else ""


def _cheapest_links(arcs: Arcs) -> set[tuple[int, int]]:
    """By Bellman and Ford's method, as costs may be negative. Of equal paths, the shortest."""
    sources, costs = arcs.sources(), np.full(len(arcs.finals), np.inf)
    came_from, costs[0] = np.zeros(len(costs), np.int64), 0
    for _ in costs:
        offers = costs[sources] + arcs.weights + 1e-6
        for arc in (better := np.flatnonzero(offers < costs[arcs.targets]))[np.argsort(-offers[better])]:
            costs[arcs.targets[arc]], came_from[arcs.targets[arc]] = offers[arc], sources[arc]
    links: set[tuple[int, int]] = set()
    state = int((costs + arcs.finals).argmin())
    while state and (int(came_from[state]), state) not in links:
        links.add((int(came_from[state]), state))
        state = int(came_from[state])
    return links
