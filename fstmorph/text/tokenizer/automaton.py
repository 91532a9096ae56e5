"""Compiling token rules into one deterministic transducer, by Glushkov's construction.

Each character set in a pattern is a position. `ab*` has the positions 1 for `a` and 2 for `b`: a match starts at 1,
may end at either, and either may be followed by 2. A state of the transducer is a set of positions that the text so
far can lead to. Where a rule has matched, an arc that reads nothing writes the rule's action.

Characters that no pattern tells apart are one class, which is one input symbol.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, reduce
from itertools import product
from operator import or_
from typing import NamedTuple

import numpy as np
import regex

from fstmorph.fst import Symbols, Transducer
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.merging import merged
from fstmorph.fst.symbols import EPSILON_LABEL
from fstmorph.runtime.errors import GrammarError, shorten
from fstmorph.runtime.kernels import Ints
from fstmorph.text.tokenizer import patterns
from fstmorph.text.tokenizer.patterns import EMPTY, Node, NodeKind, node_of
from fstmorph.text.tokenizer.rules import Rule, after_whole_token
from fstmorph.text.tokenizer.scanner import Action, Scanner

MAX_STATES = 10_000  # a safety bound on the states beyond one for each character of the patterns
CACHED_SCANNERS = 4  # learning compiles the same few sets of rules several times over
SPACES = r"[\s\x1c-\x1f]"  # those of `str.isspace`

Positions = int  # a set of positions, with a bit for each
NO_POSITIONS = 0
START_POSITION = 0  # before the first character of any pattern
START_STATE = 0
FINAL_STATE = 1  # where each arc that writes an action leads
Arc = tuple[int, int, int, int]  # source, input, output and target; a plain tuple, as there are very many


class _Variant(NamedTuple):
    """A rule whose lookahead and clitic each have one length, so that one action suits all its matches."""

    token: Node
    lookahead: Node
    action: Action


class _Fragment(NamedTuple):
    """The positions at which a match of part of a pattern may start and end, and whether it may be empty."""

    first: Positions
    last: Positions
    may_be_empty: bool


class _CharacterSet(NamedTuple):
    """A set as it is written in a pattern. Only in a lookahead may it match white space."""

    text: str
    may_match_space: bool


class _Classes(NamedTuple):
    """All code points, cut into runs and sorted into the classes that the patterns tell apart."""

    run_starts: Ints  # the first code point of each run
    class_of_run: Ints
    names: list[str]  # of each class, after its first code point
    positions: list[Positions]  # for each class, those that match it


@lru_cache(CACHED_SCANNERS)
def compile_rules(rules: tuple[Rule, ...]) -> Scanner:
    """Compile rules into a scanner. Of the rules that match the longest text, the first wins.

    Raises:
        GrammarError: A pattern is malformed, or the transducer would be too large.
    """
    scanner = _PositionAutomaton(rules).to_scanner()
    if scanner:
        return scanner
    advice = f"needs over {MAX_STATES:,} states. Avoid a counted repeat after an open one."
    for rule in rules:
        if not _PositionAutomaton([rule]).to_scanner():
            raise GrammarError(f"the pattern {shorten(rule.pattern)} {advice}", rule.place)
    raise GrammarError(f"the union of the rules {advice}", rules[-1].place)


def _pattern_variants(rule: Rule) -> Iterator[_Variant]:
    """Yield a variant for each length of the rule's lookahead and each length of its clitic."""
    tree = patterns.parse(rule.pattern)
    parts = list(tree.parts) if tree.kind == NodeKind.SEQUENCE else [tree]
    lookaheads = patterns.by_length(_pop_group(parts, NodeKind.LOOKAHEAD))
    clitics = patterns.by_length(_pop_group(parts, NodeKind.CLITIC))
    host = Node(NodeKind.NONEMPTY, (node_of(NodeKind.SEQUENCE, *parts),))
    for (lookahead_length, lookahead), (clitic_length, clitic) in product(lookaheads.items(), clitics.items()):
        action = Action(rule.kind, cut=-lookahead_length, clitic=clitic_length)
        yield _Variant(node_of(NodeKind.SEQUENCE, host, clitic), lookahead, action)


def _pop_group(parts: list[Node], kind: NodeKind) -> Node:
    """Remove the last part if it is of this kind, and return what it holds. Otherwise return the empty pattern."""
    if parts and parts[-1].kind == kind:
        [content] = parts.pop().parts
        return content
    return EMPTY


def _multiword_variants(rule: Rule) -> Iterator[_Variant]:
    """Yield a variant of a `words` rule for its token as it is written, in capitals, and with a first capital."""
    for recase in (str, str.upper, _with_first_capital):
        token = patterns.parse(regex.escape(recase(rule.pattern)))
        one_character = patterns.parse(after_whole_token(rule.pattern))
        words = tuple(recase(" ".join(rule.words)).split())
        yield _Variant(token, one_character, Action(rule.kind, cut=-1, words=words))


def _with_first_capital(text: str) -> str:
    return text[0].upper() + text[1:]


class _PositionAutomaton:
    """The positions of all the rules, and which may follow which."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._followers: list[Positions] = [NO_POSITIONS]  # by position
        self._positions_of_set: dict[_CharacterSet, Positions] = {_CharacterSet(SPACES, True): NO_POSITIONS}
        self._actions: list[Action] = []  # of each variant. The lower its index, or rank, the sooner it wins.
        self._rank_ending_at: dict[int, int] = {}  # by position, the variant whose match may end there
        for rule in rules:
            try:
                for variant in _multiword_variants(rule) if rule.words else _pattern_variants(rule):
                    self._add_variant(variant)
            except GrammarError as error:
                raise GrammarError(error.problem, rule.place) from None

    def _add_variant(self, variant: _Variant) -> None:
        token = self._add_node(variant.token, may_match_space=False)
        lookahead = self._add_node(variant.lookahead, may_match_space=True)
        whole = self._concatenate([token, lookahead])
        self._followers[START_POSITION] |= whole.first
        for position in _members(whole.last):
            self._rank_ending_at[position] = len(self._actions)
        self._actions.append(variant.action)

    def _add_node(self, node: Node, may_match_space: bool) -> _Fragment:
        """Give a position to each set below the node, and link those that may follow each other."""
        if node.kind == NodeKind.SET:
            return self._add_position(_CharacterSet(node.text, may_match_space))
        fragments = [self._add_node(part, may_match_space) for part in node.parts]
        if node.kind == NodeKind.SEQUENCE:
            return self._concatenate(fragments)
        first = _union(fragment.first for fragment in fragments)
        last = _union(fragment.last for fragment in fragments)
        if node.kind == NodeKind.CHOICE:
            return _Fragment(first, last, may_be_empty=any(fragment.may_be_empty for fragment in fragments))
        if node.kind == NodeKind.STAR:
            self._link(last, first)
            return _Fragment(first, last, may_be_empty=True)
        if node.kind == NodeKind.NONEMPTY:
            return _Fragment(first, last, may_be_empty=False)
        raise GrammarError("a lookahead must end the whole pattern, and a clitic must end the token.")

    def _add_position(self, characters: _CharacterSet) -> _Fragment:
        patterns.bounds_of(characters.text)  # a malformed set is refused here, where its rule is known
        bit = 1 << len(self._followers)
        self._followers.append(NO_POSITIONS)
        self._positions_of_set[characters] = self._positions_of_set.get(characters, NO_POSITIONS) | bit
        return _Fragment(bit, bit, may_be_empty=False)

    def _concatenate(self, fragments: Sequence[_Fragment]) -> _Fragment:
        """Link each fragment to those that may come next, and return the fragment of the whole sequence."""
        # These three describe the end of the sequence, which grows leftward.
        first = last = NO_POSITIONS
        may_be_empty = True
        for fragment in reversed(fragments):
            self._link(fragment.last, first)
            first = fragment.first | first if fragment.may_be_empty else fragment.first
            if may_be_empty:
                last |= fragment.last
            may_be_empty = may_be_empty and fragment.may_be_empty
        return _Fragment(first, last, may_be_empty)

    def _link(self, sources: Positions, followers: Positions) -> None:
        if followers:
            for position in _members(sources):
                self._followers[position] |= followers

    def to_scanner(self) -> Scanner | None:
        """Make the automaton deterministic and merge its equal states. Return None if it has too many."""
        classes = self._character_classes()
        symbols = Symbols([*classes.names, *map(str, self._actions)])
        class_labels = [symbols.labels[name] for name in classes.names]
        action_labels = [symbols.labels[str(action)] for action in self._actions]
        rows = self._determinize(dict(zip(class_labels, classes.positions, strict=True)), action_labels)
        if rows is None:
            return None
        sources, inputs, outputs, targets = np.array(rows, np.int64).reshape(-1, 4).T
        finals = np.full(targets.max(initial=FINAL_STATE) + 1, np.inf)
        finals[FINAL_STATE] = 0
        arcs = merged(Arcs.sorted(sources, inputs, outputs, targets, np.zeros(len(rows)), finals))
        return Scanner(Transducer(symbols, arcs), classes.run_starts, np.array(class_labels)[classes.class_of_run])

    def _character_classes(self) -> _Classes:
        """Group the code points by the sets that hold them."""
        sets = list(self._positions_of_set)
        bounds = [patterns.bounds_of(characters.text) for characters in sets]
        run_starts = np.unique(np.concatenate([[0], *bounds]))
        # [sets, runs]. A set holds a run if an odd number of its bounds lie at or before the run's start.
        holds = np.array([np.searchsorted(set_bounds, run_starts, "right") % 2 for set_bounds in bounds], np.bool_)
        is_space = holds[sets.index(_CharacterSet(SPACES, True))]
        holds[[not characters.may_match_space for characters in sets]] &= ~is_space

        sets_of_class, first_runs, class_of_run = np.unique(holds.T, axis=0, return_index=True, return_inverse=True)
        set_positions = list(self._positions_of_set.values())
        positions = [_union(set_positions[index] for index in np.flatnonzero(row)) for row in sets_of_class]
        names = [f"<U+{run_starts[run]:04X}>" for run in first_runs]
        return _Classes(run_starts, class_of_run.ravel(), names, positions)

    def _determinize(self, positions_of_label: dict[int, Positions], action_labels: list[int]) -> list[Arc] | None:
        """Return the arcs that the subset construction makes, or None once it has too many states."""
        subsets = [1 << START_POSITION, NO_POSITIONS]  # by state: those of START_STATE and FINAL_STATE, and then more
        state_of_subset = {subsets[START_STATE]: START_STATE}
        arcs = []
        for state, subset in enumerate(subsets):  # the list grows as new subsets are reached
            positions = list(_members(subset))
            ranks = [self._rank_ending_at[position] for position in positions if position in self._rank_ending_at]
            if ranks:
                arcs.append((state, EPSILON_LABEL, action_labels[min(ranks)], FINAL_STATE))
            followers = _union(self._followers[position] for position in positions)
            for label, matching in positions_of_label.items():
                reached = followers & matching
                if not reached:
                    continue
                target = state_of_subset.setdefault(reached, len(subsets))
                if target == len(subsets):
                    subsets.append(reached)
                arcs.append((state, label, EPSILON_LABEL, target))
            if len(subsets) > MAX_STATES + len(self._followers):
                return None
        return arcs


def _union(sets: Iterable[Positions]) -> Positions:
    return reduce(or_, sets, NO_POSITIONS)


def _members(positions: Positions) -> Iterator[int]:
    """Yield the positions in a set, from the highest."""
    while positions:
        highest = positions.bit_length() - 1
        yield highest
        positions ^= 1 << highest
