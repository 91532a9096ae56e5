"""Building the network of lexd's patterns.

A lexicon that a sequence mentions once is free: any entry will do, and it goes in as one network. One that is
mentioned several times is bound: all its mentions take the same entry. So between the first mention and the last,
the sequence has a state for each entry.

A filter on a pattern forbids its tags in every element, and requires its tags of any one element.
"""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from fstmorph.grammar.calculus.assembly import START, Assembly
from fstmorph.grammar.calculus.net import NOTHING, Net
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.entry_marks import EntryMarks
from fstmorph.grammar.lexd.columns import Columns
from fstmorph.grammar.lexd.patterns import LEFT_SIEVE, RIGHT_SIEVE, Element, Elements
from fstmorph.grammar.lexd.reading import MAIN_PATTERN, Lexicon
from fstmorph.grammar.lexd.tags import NO_FILTER, Filter
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.runtime.errors import GrammarError, Place, did_you_mean

MAX_DEPTH = 100  # of patterns within patterns; a safety bound, well within Python's limit on recursion

Bindings = tuple[tuple[str, int], ...]  # the entry that each bound lexicon has taken, sorted by name
Frontier = dict[Bindings, int]  # the states after some elements of a sequence


def build_network(
    compilation: Compilation,
    lexicons: Mapping[str, Lexicon],
    patterns: Mapping[str, list[Elements]],
    place: Place,
    marks: EntryMarks,
) -> Net:
    """Return the network of PATTERNS. `place` is for the warning that there is none."""
    if MAIN_PATTERN not in patterns:
        compilation.warn(Kind.EMPTY_GRAMMAR, "there is no PATTERNS section, so there are no words. Add one.", place)
        return NOTHING
    _notice_unused(compilation, lexicons, patterns)
    net = _Patterns(compilation, Columns(lexicons, marks), patterns, marks).network(MAIN_PATTERN, NO_FILTER, place)
    compilation.symbols.declared.update(map(compilation.labels.name, net.sigma))
    return net


def _notice_unused(
    compilation: Compilation, lexicons: Mapping[str, Lexicon], patterns: Mapping[str, list[Elements]]
) -> None:
    sequences = [sequence for of_pattern in patterns.values() for sequence in of_pattern]
    mentioned = {name for sequence in sequences for element in sequence for name in element.names}
    for name, lexicon in lexicons.items():
        if not any(lexicon.sections):
            raise GrammarError(f"LEXICON {name} is empty. For an entry that spells nothing, write a :.", lexicon.place)
        if name not in mentioned:
            problem = f"no pattern mentions LEXICON {name}, so its entries are unused."
            compilation.notice(Kind.UNUSED_LEXICON, problem, lexicon.place)


class _Patterns:
    """Builds each pattern once for each filter that it is used with."""

    def __init__(
        self, compilation: Compilation, columns: Columns, patterns: Mapping[str, list[Elements]], marks: EntryMarks
    ) -> None:
        self.compilation = compilation
        self.columns = columns
        self.marks = marks
        self._patterns = patterns
        self._networks: dict[tuple[str, Filter], Net] = {}
        self._unfinished: list[str] = []

    def network(self, name: str, tags: Filter, place: Place) -> Net:
        """Return the network of a pattern that is mentioned at `place`."""
        if (name, tags) not in self._networks:
            if name in self._unfinished:
                raise GrammarError(f"the pattern {name} is part of itself. Use * or + to repeat it.", place)
            if len(self._unfinished) > MAX_DEPTH:
                raise GrammarError(f"the patterns are nested over {MAX_DEPTH} deep. Flatten them.", place)
            self._unfinished.append(name)
            sequences = [variant for sequence in self._patterns[name] for variant in _filtered(sequence, tags)]
            self._networks[name, tags] = _Pattern(self, sequences).network()
            self._unfinished.pop()
        return self._networks[name, tags]

    def is_pattern(self, element: Element) -> bool:
        """Tell a pattern from a lexicon, and raise an error for a mention that can be neither."""
        lexicons = self.columns.lexicons
        if element.names <= lexicons.keys():
            return False
        for name in sorted(element.names - lexicons.keys() - self._patterns.keys()):
            advice = did_you_mean(name, [known for known in (*lexicons, *self._patterns) if known[0] != " "])
            raise GrammarError(f"there is no lexicon or pattern {name}.{advice}", element.place)
        if not element.upper or element.upper != element.lower or element.upper.number != 1:
            problem = f"{min(element.names - lexicons.keys())} is a pattern, and only a lexicon has sides and columns."
            raise GrammarError(problem, element.place)
        return True


def _filtered(sequence: Elements, tags: Filter) -> Iterator[Elements]:
    """Yield the sequence with the forbidden tags on every element, once for each element that has the required ones."""

    def narrowed(element: Element, more: Filter) -> Element:
        return element._replace(filter=element.filter.joined(more))

    if tags.forbidden:
        sequence = tuple(narrowed(element, Filter(forbidden=tags.forbidden)) for element in sequence)
    for index, element in enumerate(sequence if tags.required else sequence[:1]):
        variant = (*sequence[:index], narrowed(element, Filter(tags.required)), *sequence[index + 1 :])
        if all(member.filter.is_possible for member in variant):
            yield variant


class _Pattern:
    """One pattern in the making. As in lexd, all its sequences start in one state."""

    def __init__(self, patterns: _Patterns, sequences: list[Elements]) -> None:
        self._patterns = patterns
        self._sequences = sequences
        self._assembly = Assembly()
        self._finals: list[int] = []
        self._looping_states: set[int] = set()  # those that lead back into the element before them

    def network(self) -> Net:
        for sequence in self._sequences:
            self._add_sequence(sequence)
        return self._assembly.network(self._finals, is_outline=True)

    def _add_sequence(self, sequence: Elements) -> None:
        _check_optional_lexicons(sequence)
        mentions = Counter(name for element in sequence for name in element.names)
        remaining = mentions.copy()
        frontier: Frontier = {(): START}
        for element in sequence:
            remaining.subtract(element.names)
            if LEFT_SIEVE in element.names:
                for state in frontier.values():
                    self._assembly.add_string(START, state)
                    if state in self._looping_states:
                        problem = "the part that repeats before this < may also stand without its start"
                        self._warn(problem, "write `(A B)|[:] C` for `A B < C`", element)
            elif RIGHT_SIEVE in element.names:
                self._finals += frontier.values()
            elif self._patterns.is_pattern(element):
                frontier = self._after_pattern(frontier, element)
            elif all(mentions[name] == 1 for name in element.names):
                frontier = self._after_lexicon(frontier, element)
            else:
                frontier = self._after_bound(frontier, element, set(+remaining))
            if not frontier:  # as in lexd, an element with no entries ends the sequence, even if it is optional
                return
        end = self._assembly.new_state()
        self._finals.append(end)
        mark = self._patterns.marks.new(lambda: sequence[0].place, "")
        for state in frontier.values():
            self._assembly.add_string(state, end, mark=mark)

    def _after_net(self, frontier: Frontier, net: Net, loops: Net | None) -> Frontier:
        """Add a network. In lexd, the state after it is its own last one, and so may have `loops` that lead back."""
        if net.is_empty:
            return {}
        after = {bindings: self._assembly.new_state() for bindings in frontier}
        for bindings, end in after.items():
            self._assembly.add_net(frontier[bindings], end, net)
            if loops:
                self._assembly.add_net(end, end, loops)
                self._looping_states.add(end)
        return after

    def _after_lexicon(self, frontier: Frontier, element: Element) -> Frontier:
        net = self._patterns.columns.network(element)
        if element.quantifier:
            return self._after_net(frontier, net, net if element.quantifier == "+" else None)
        return self._after_net(frontier, net, _loops_at_end(net))

    def _after_pattern(self, frontier: Frontier, element: Element) -> Frontier:
        """Add a pattern. lexd links the states around it for `?`, `*` and `+`, and so lets more words through."""
        net = self._patterns.network(min(element.names), element.filter, element.place)
        loops = _loops_at_end(net)
        after = self._after_net(frontier, net, loops)
        for bindings, end in after.items():
            start = frontier[bindings]
            if element.quantifier in ("?", "*"):
                self._assembly.add_string(start, end)
                if loops:
                    problem = "the part that repeats at this pattern's end may also stand without its start"
                    self._warn(problem, "write `Pattern|[:]` for `Pattern?`", element)
            if element.quantifier in ("+", "*"):
                self._assembly.add_string(end, start)
                self._looping_states.add(end)
                if start in self._looping_states or (start == START and len(self._sequences) > 1):
                    problem = "what came before this repeated pattern, or another line, may also follow it"
                    self._warn(problem, "put it in parentheses, with its * or +", element)
        return after

    def _warn(self, problem: str, remedy: str, element: Element) -> None:
        message = f"as in lexd, {problem}. To prevent that, {remedy}."
        self._patterns.compilation.warn(Kind.LEXD_QUIRK, message, element.place)

    def _after_bound(self, frontier: Frontier, element: Element, needed_later: set[str]) -> Frontier:
        """Add the entry that each state has taken, or every entry if it has taken none."""
        choices = self._patterns.columns.choices(element)
        names = element.names
        after: Frontier = {}
        for bindings, state in frontier.items():
            taken = {index for name, index in bindings if name in names}
            if len(taken) > 1:
                problem = f"{' and '.join(sorted(names))} can't be paired here, as each has come alone before."
                raise GrammarError(problem, element.place)
            kept = [binding for binding in bindings if binding[0] in needed_later and binding[0] not in names]
            for index in taken or range(len(choices)):
                if (choice := choices[index] if index < len(choices) else None) is None:
                    continue
                new_bindings = tuple(sorted([*kept, *((name, index) for name in names & needed_later)]))
                if new_bindings not in after:
                    after[new_bindings] = self._assembly.new_state()
                choice.add_to(self._assembly, state, after[new_bindings])
        return after


def _check_optional_lexicons(sequence: Elements) -> None:
    is_optional: dict[str, bool] = {}
    for element in sequence:
        for name in element.names:
            if is_optional.setdefault(name, element.is_optional) != element.is_optional:
                problem = f"{name} is optional in one mention of this line, and not in another."
                raise GrammarError(f"{problem} Write each as in {name}?(1), or none.", element.place)


def _loops_at_end(net: Net) -> Net | None:
    """Return the paths from a network's only final state back to it, or None if there are none or it has several."""
    finals = np.flatnonzero(net.arcs.finals < np.inf)
    if len(finals) != 1 or net.arcs.starts[finals[0]] == net.arcs.starts[finals[0] + 1]:
        return None
    fst = net.fst.copy()
    return net.with_fst(fst.set_start(next(state for state in fst.states() if float(fst.final(state)) < np.inf)))
