"""A tree automaton times a word lattice: the construction of Bar-Hillel, Perles and Shamir 1961, from the words up.

A state of the result is an item: an old state, and the two places that its words lie between. In a sentence the places
are the gaps between words, and in a lattice they are its states. Over `a a`, the rule `s -> (S s s)` becomes
`(s, 0, 2) -> (S (s, 0, 1) (s, 1, 2))`.

Most items have no tree, or belong to no tree of the whole input. So a first pass finds the items that have a tree, and
a second makes rules just for those under a final one.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from fstmorph.fst.openfst import import_pynini, plain_name
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.limits import MAX_PARSED_WORDS, MAX_TREE_RULES
from fstmorph.trees.derivations import Rule, group_by_state

# (state, start, stop). Users see items as the states of the result, where they are plain tuples.
Item = tuple[Hashable, int, int]
# For a state and a start, the places where its trees can stop.
Stops = Mapping[tuple[Hashable, int], list[int]]
# The states of the children that a rule has yet to read.
_Remaining = tuple[Hashable, ...]


class WordArc(NamedTuple):
    """A word that leads from one place to another."""

    start: int
    word: str
    stop: int
    weight: float


class WordGraph(NamedTuple):
    """A weighted automaton over words, with no empty arcs. A path's weight is the product of those along it."""

    arcs: Sequence[WordArc]
    start: int
    finals: Mapping[int, float]


def word_graph(words: Any) -> WordGraph:
    """Return the graph of a `Lattice`, a `pynini.Fst`, a sequence of words, or a string split at its spaces."""
    if hasattr(words, "to_fst"):
        return _graph_of_fst(words.to_fst())
    if hasattr(words, "arc_type"):  # an FST, told without importing Pynini
        return _graph_of_fst(words)
    sentence = words.split() if isinstance(words, str) else list(words)
    if len(sentence) > MAX_PARSED_WORDS:
        raise InputError(f"the sentence has over {MAX_PARSED_WORDS} words. Split it.")
    arcs = [WordArc(position, word, position + 1, 1.0) for position, word in enumerate(sentence)]
    return WordGraph(arcs, start=0, finals={len(sentence): 1.0})


def _graph_of_fst(fst: Any) -> WordGraph:
    """Return the graph of an FST's output side, whose costs are negative logarithms of weights."""
    pynini = import_pynini()
    symbols = fst.output_symbols() or fst.input_symbols()
    if symbols is None:
        raise InputError("a lattice needs a symbol table of words.")
    output_side = pynini.project(pynini.Fst.from_pywrapfst(fst), "output")
    # In the log semiring, paths that spell the same are merged by adding their weights.
    acceptor = pynini.arcmap(output_side, map_type="to_log64").rmepsilon()

    arc_weights: defaultdict[tuple[int, str, int], float] = defaultdict(float)
    for state in acceptor.states():
        for arc in acceptor.arcs(state):
            word = plain_name(symbols.find(arc.olabel))
            arc_weights[state, word, arc.nextstate] += math.exp(-float(arc.weight))
    arcs = [WordArc(start, word, stop, weight) for (start, word, stop), weight in arc_weights.items()]
    finals = {state: math.exp(-float(acceptor.final(state))) for state in acceptor.states()}
    return WordGraph(arcs, acceptor.start(), finals)


def intersect(
    rules: Sequence[Rule], finals: Mapping[Hashable, float], graph: WordGraph
) -> tuple[list[Rule], dict[Hashable, float]]:
    """Return the rules and final weights of an automaton for the trees whose words are a path of `graph`."""
    word_rules = _word_rules_by_item(rules, graph)
    node_rules = [rule for rule in rules if rule.children]
    stops = _find_stops(word_rules, node_rules)

    final_items: dict[Hashable, float] = {}
    queue: list[Item] = []
    for state, final_weight in finals.items():
        for stop in stops.get((state, graph.start), ()):
            if graph.finals.get(stop):
                item = (state, graph.start, stop)
                final_items[item] = final_weight * graph.finals[stop]
                queue.append(item)

    node_rules_by_state = group_by_state(node_rules)
    new_rules: list[Rule] = []
    queued = set(queue)
    for item in queue:
        state, start, stop = item
        new_rules += word_rules.get(item, ())
        for rule in node_rules_by_state.get(state, ()):
            for children in _split_span(rule.children, start, stop, stops, MAX_TREE_RULES - len(new_rules)):
                new_rules.append(Rule(item, rule.label, children, rule.weight))
                for child in children:
                    if child not in queued:
                        queued.add(child)
                        queue.append(child)
    return new_rules, final_items


def _word_rules_by_item(rules: Sequence[Rule], graph: WordGraph) -> dict[Item, list[Rule]]:
    """Return the result's rules that read a word: one for each arc and each old rule that reads the arc's word."""
    rules_by_word = defaultdict(list)
    for rule in rules:
        if not rule.children:
            rules_by_word[rule.label].append(rule)
    rules_by_item = defaultdict(list)
    for arc in graph.arcs:
        for rule in rules_by_word.get(arc.word, ()):
            item = (rule.state, arc.start, arc.stop)
            rules_by_item[item].append(Rule(item, arc.word, (), rule.weight * arc.weight))
    return rules_by_item


def _find_stops(word_items: Iterable[Item], node_rules: Sequence[Rule]) -> Stops:
    """Find every item that has a tree, by chart parsing from the words up.

    An edge of the chart is a rule read in part: its state, the span read so far, and the children that remain.
    One with none remaining is an item. Edges are plain tuples, since this loop is the hot path.
    """
    rules_by_first_child = defaultdict(list)
    for rule in node_rules:
        rules_by_first_child[rule.children[0]].append(rule)

    stops: defaultdict[tuple[Hashable, int], list[int]] = defaultdict(list)
    # For a state and a place, the edges that need a tree of that state there, and what they need after it.
    waiting: defaultdict[tuple[Hashable, int], list[tuple[Hashable, int, _Remaining]]] = defaultdict(list)
    agenda: list[tuple[Hashable, int, int, _Remaining]] = [(*item, ()) for item in word_items]
    chart = set()
    while agenda:
        edge = agenda.pop()
        if edge in chart:
            continue
        chart.add(edge)
        if len(chart) > MAX_TREE_RULES:
            raise _too_large()
        state, start, stop, remaining = edge
        if remaining:
            next_child = remaining[0]
            later_children = remaining[1:]
            waiting[next_child, stop].append((state, start, later_children))
            for child_stop in stops[next_child, stop]:
                agenda.append((state, start, child_stop, later_children))
        else:
            stops[state, start].append(stop)
            for rule in rules_by_first_child.get(state, ()):
                agenda.append((rule.state, start, stop, rule.children[1:]))
            for parent, parent_start, later_children in waiting[state, start]:
                agenda.append((parent, parent_start, stop, later_children))
    return stops


def _split_span(
    children: Sequence[Hashable], start: int, stop: int, stops: Stops, max_splits: int
) -> list[tuple[Item, ...]]:
    """Return every way to share the span among the `children` states so that each has a tree, as their items."""
    # From the left, find where each child can start. The pass from the right then meets no dead end.
    starts_by_child = []
    places = {start}
    for child in children:
        starts_by_child.append(places)
        places = {child_stop for place in places for child_stop in stops.get((child, place), ())}
        if not places:
            return []

    # The ways to cover the end of the span with the last few children: where they start, and their items.
    suffixes: list[tuple[int, tuple[Item, ...]]] = [(stop, ())]
    for child in reversed(children):
        child_starts = sorted(starts_by_child.pop())
        longer_suffixes = []
        for suffix_start, items in suffixes:
            for child_start in child_starts:
                if suffix_start in stops.get((child, child_start), ()):
                    longer_suffixes.append((child_start, ((child, child_start, suffix_start), *items)))
        suffixes = longer_suffixes
        if len(suffixes) > max_splits:
            raise _too_large()
    return [items for _, items in suffixes]


def _too_large() -> InputError:
    return InputError(f"the intersection has over {MAX_TREE_RULES:,} rules. Take a shorter sentence, or use a parser.")
