"""A tree automaton times a word lattice: the construction of Bar-Hillel, Perles and Shamir 1961, from the words up."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from fstmorph.fst.openfst import import_pynini, plain_name
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.limits import MAX_PARSED_WORDS, MAX_TREE_RULES
from fstmorph.trees.derivations import Rule

Item = tuple[Hashable, int, int]  # a state, and the places that its words lie between


class WordGraph(NamedTuple):
    arcs: Sequence[tuple[int, str, int, float]]
    start: int
    finals: Mapping[int, float]


def word_graph(words: Any) -> WordGraph:
    if hasattr(words, "to_fst") or hasattr(words, "arc_type"):
        return _of_fst(words.to_fst() if hasattr(words, "to_fst") else words)
    if len(words := words.split() if isinstance(words, str) else list(words)) > MAX_PARSED_WORDS:
        raise InputError(f"the sentence has over {MAX_PARSED_WORDS} words. Split it.")
    return WordGraph([(at, word, at + 1, 1.0) for at, word in enumerate(words)], 0, {len(words): 1.0})


def _of_fst(fst: Any) -> WordGraph:
    """Its output side. In the log semiring, paths that spell the same are merged by adding their weights."""
    pynini, table = import_pynini(), fst.output_symbols() or fst.input_symbols()
    if table is None:
        raise InputError("a lattice needs a symbol table of words.")
    words = pynini.arcmap(pynini.project(pynini.Fst.from_pywrapfst(fst), "output"), map_type="to_log64").rmepsilon()
    arcs: defaultdict[tuple[int, str, int], float] = defaultdict(float)
    for state in words.states():
        for arc in words.arcs(state):
            arcs[state, plain_name(table.find(arc.olabel)), arc.nextstate] += math.exp(-float(arc.weight))
    finals = {state: math.exp(-float(words.final(state))) for state in words.states()}
    return WordGraph([(*arc, weight) for arc, weight in arcs.items()], words.start(), finals)


def intersected(
    rules: Sequence[Rule], finals: Mapping[Hashable, float], graph: WordGraph
) -> tuple[list[Rule], dict[Hashable, float]]:
    """First the items that have a tree are found, and then rules are made just for those under a final one."""
    by_word, by_first, by_state = (defaultdict[Hashable, list[Rule]](list) for _ in range(3))
    for rule in rules:
        (by_first[rule.children[0]] if rule.children else by_word[rule.label]).append(rule)
        by_state[rule.state] += [rule] * bool(rule.children)
    leaves: defaultdict[Item, list[Rule]] = defaultdict(list)
    for start, word, stop, weight in graph.arcs:
        for rule in by_word.get(word, ()):
            leaves[rule.state, start, stop].append(Rule((rule.state, start, stop), word, (), rule.weight * weight))
    stops = _stops(list(leaves), by_first)
    roots: dict[Hashable, float] = {
        (state, graph.start, stop): weight * graph.finals[stop]
        for state, weight in finals.items()
        for stop in stops[state, graph.start]
        if graph.finals.get(stop)
    }
    made, items, seen = list[Rule](), list[Any](roots), set(roots)
    for item in items:
        made += leaves.get(item, ())
        for rule in by_state[item[0]]:
            for children in _ways(rule.children, *item[1:], stops=stops, room=MAX_TREE_RULES - len(made)):
                made.append(Rule(item, rule.label, children, rule.weight))
                items += [child for child in dict.fromkeys(children) if child not in seen]
                seen.update(children)
    return made, roots


def _stops(leaves: list[Item], by_first: Mapping[Hashable, list[Rule]]) -> defaultdict[tuple[Hashable, int], list[int]]:
    """For each state and start, where its trees can end. A task is a state, a span and the children still to come."""
    stops: defaultdict[tuple[Hashable, int], list[int]] = defaultdict(list)
    waiting: defaultdict[tuple[Hashable, int], list[tuple[Hashable, int, tuple[Hashable, ...]]]] = defaultdict(list)
    tasks, seen = list[tuple[Hashable, int, int, tuple[Hashable, ...]]]((*item, ()) for item in leaves), set()
    while tasks:
        if (task := tasks.pop()) in seen:
            continue
        seen.add(task)
        _check_size(len(seen) <= MAX_TREE_RULES)
        state, start, stop, rest = task
        if rest:
            waiting[rest[0], stop].append((state, start, rest[1:]))
            tasks += [(state, start, end, rest[1:]) for end in stops[rest[0], stop]]
        else:
            stops[state, start].append(stop)
            tasks += [(rule.state, start, stop, rule.children[1:]) for rule in by_first.get(state, ())]
            tasks += [(above, first, stop, later) for above, first, later in waiting[state, start]]
    return stops


def _ways(
    children: Sequence[Hashable], start: int, stop: int, *, stops: Mapping[tuple[Hashable, int], list[int]], room: int
) -> list[tuple[Item, ...]]:
    reached = [{start}]
    for child in children:
        reached.append({end for place in reached[-1] for end in stops.get((child, place), ())})
        if not reached[-1]:
            return []
    ways: list[tuple[int, tuple[Item, ...]]] = [(stop, ())]
    for child, places in zip(reversed(children), reached[-2::-1], strict=True):
        ways = [
            (place, ((child, place, end), *rest))
            for end, rest in ways
            for place in sorted(places)
            if end in stops.get((child, place), ())
        ]
        _check_size(len(ways) <= room)
    return [own for _, own in ways]


def _check_size(fits: bool) -> None:
    if not fits:
        raise InputError(
            f"the intersection has over {MAX_TREE_RULES:,} rules. Take a shorter sentence, or use a parser."
        )
