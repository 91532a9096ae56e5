"""A transducer as a picture, with its cheapest path standing out.

All the arcs from one state to another are drawn as one link. An arc that reads `+Pl` and writes `s` at a cost of 1.5
is labelled `+Pl:s/1.5`, and one that copies `a` at no cost is just `a`.
"""

from collections import defaultdict

import numpy as np

from fstmorph.fst import dot
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.symbols import EPSILON_NAME, IDENTITY, UNKNOWN, Symbols
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.limits import MAX_DRAWN_LINKS, MAX_DRAWN_STATES

Link = tuple[int, int]  # a source state and a target state

# The special symbols have signs, and a character that looks like one of the signs is quoted.
SHOWN_AS = {EPSILON_NAME: "ε", IDENTITY: "@", UNKNOWN: "?", " ": "␣", "ε": '"ε"', "@": '"@"', "?": '"?"', ":": '":"'}
# These three are judgements of what is easy to read.
MAX_PAIRS = 18  # on one link; the rest are only counted
SHORT_PAIR_CHARACTERS = 3  # as in `a:b`
SHORT_PAIRS_IN_LINE = 6  # if any pair is longer, each has a line to itself
# Added to the cost of each arc, so that the shortest of equally cheap paths wins.
ARC_PENALTY = 1e-6


def as_dot(symbols: Symbols, arcs: Arcs) -> str:
    """Return the DOT source of a transducer's picture, or raise an `InputError` if it is too large to draw."""
    _check_size(arcs)
    statements = [_state_statement(state, final) for state, final in enumerate(arcs.finals.tolist())]
    best_links = _cheapest_links(arcs)
    for (source, target), pairs in _pairs_by_link(symbols, arcs).items():
        statements.append(dot.arc(source, target, _label_lines(pairs), tip="", is_best=(source, target) in best_links))
    statements.append("0 [penwidth=2.2]")  # the start state is bold
    return dot.graph(statements)


def _check_size(arcs: Arcs) -> None:
    """Raise `InputError` if there are too many states, or too many linked pairs of them, to draw."""
    state_count = len(arcs.finals)
    if state_count > MAX_DRAWN_STATES or len(np.unique(arcs.sources() * state_count + arcs.targets)) > MAX_DRAWN_LINKS:
        raise InputError(
            f"the transducer has {state_count:,} states and {len(arcs.inputs):,} arcs, too many to draw: the most is "
            f"{MAX_DRAWN_STATES} states and {MAX_DRAWN_LINKS:,} links. Draw one word's part of it, with --word."
        )


def _state_statement(state: int, final_weight: float) -> str:
    if final_weight < np.inf:
        return f'{state} [shape=doublecircle label="{state}{_cost_suffix(final_weight)}"]'
    return f"{state} [shape=circle]"


def _pairs_by_link(symbols: Symbols, arcs: Arcs) -> dict[Link, list[str]]:
    """Return how each link's arcs are labelled."""
    shown = [SHOWN_AS.get(name, name) for name in symbols.names]
    pairs: defaultdict[Link, list[str]] = defaultdict(list)
    for source, read, written, target, weight in zip(*(column.tolist() for column in arcs.columns()), strict=True):
        is_copy = read == written and symbols.names[read] != UNKNOWN  # `?:?` may write another character
        pair = shown[read] if is_copy else f"{shown[read]}:{shown[written]}"
        pairs[source, target].append(pair + _cost_suffix(weight))
    return pairs


def _label_lines(pairs: list[str]) -> list[str]:
    """Return the lines of the label of a link that has these pairs."""
    shown = pairs[:MAX_PAIRS]
    if len(pairs) > MAX_PAIRS:
        shown.append(f"+{len(pairs) - MAX_PAIRS}")
    in_line = SHORT_PAIRS_IN_LINE if max(map(len, shown)) <= SHORT_PAIR_CHARACTERS else 1
    return [dot.text(" ".join(shown[start : start + in_line])) for start in range(0, len(shown), in_line)]


def _cost_suffix(weight: float) -> str:
    return f"/{weight:.3g}" if weight else ""


def _cheapest_links(arcs: Arcs) -> set[Link]:
    """Return the links of the cheapest path, by Bellman and Ford's method, as costs may be negative."""
    state_count = len(arcs.finals)
    sources = arcs.sources()
    costs = np.full(state_count, np.inf)
    costs[0] = 0
    came_from = np.zeros(state_count, np.int64)
    for _ in range(state_count):
        offers = costs[sources] + arcs.weights + ARC_PENALTY
        better_arcs = np.flatnonzero(offers < costs[arcs.targets])
        for arc in better_arcs[np.argsort(-offers[better_arcs])]:  # the cheapest offer to a state comes last, and stays
            costs[arcs.targets[arc]] = offers[arc]
            came_from[arcs.targets[arc]] = sources[arc]

    links: set[Link] = set()
    state = int((costs + arcs.finals).argmin())
    while state != 0:
        previous = int(came_from[state])
        if (previous, state) in links:  # a cycle of negative cost never leads back to the start
            break
        links.add((previous, state))
        state = previous
    return links
