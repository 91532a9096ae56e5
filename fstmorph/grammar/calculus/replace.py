"""Replace rules (Karttunen 1995 and 1996; Kempe and Karttunen 1996).

A run of rules over one word is written as one string: `# c i t [ y:i 0:e ] s #`. Each pair inside
brackets is one label, and each rule has brackets of its own. A context, on either side, is then a
language of such strings. Starting from all of them, we subtract those where a replacement lacks its
context, where an obligatory one is missing, or where an earlier or longer one was possible. Without
its brackets, what is left is the transducer. Yli-Jyrä 2008 and Hulden 2009 reason alike.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, IntEnum, auto
from functools import cached_property

import numpy as np

from fstmorph.grammar.calculus.classes import narrowed, restored, symbol_classes
from fstmorph.grammar.calculus.composition import image
from fstmorph.grammar.calculus.labels import BOUNDARY, EPS, FIRST_SCRATCH, IDENTITY_LABEL, MARKER, UNKNOWN_LABEL
from fstmorph.grammar.calculus.net import (
    ANY,
    EMPTY_STRING,
    NOTHING,
    Net,
    graph,
    harmonized,
    machine,
    one_of,
    relabeled,
    string,
)
from fstmorph.grammar.calculus.operators import (
    concat,
    erased,
    intersect,
    invert,
    minus,
    plus,
    reverse,
    star,
    union,
    unweighted,
)
from fstmorph.runtime.errors import GrammarError

Context = tuple[Net, Net]
ANYWHERE: tuple[Context, ...] = ((EMPTY_STRING, EMPTY_STRING),)


class Side(IntEnum):
    UPPER = 0
    LOWER = 1


class Match(Enum):
    ANY = auto()
    LONGEST = auto()
    SHORTEST = auto()


@dataclass(frozen=True, slots=True)
class Rule:
    """`mapping` is the relation between what is replaced and what replaces it."""

    mapping: Net
    contexts: tuple[Context, ...] = ANYWHERE
    context_sides: tuple[Side, Side] = (Side.UPPER, Side.UPPER)
    reads: tuple[Side, ...] = (Side.UPPER,)  # the sides whose matches it replaces: lower for <-
    optional: bool = False
    match: Match = Match.ANY
    backward: bool = False
    inserts_once: bool = False  # a match of the empty string counts once at each place, as in [..]

    def inverted(self) -> "Rule":
        left, right, *reads = (Side(1 - side) for side in (*self.context_sides, *self.reads))
        return replace(self, mapping=invert(self.mapping), context_sides=(left, right), reads=tuple(reads))

    def mirrored(self) -> "Rule":
        contexts = tuple((reverse(right), reverse(left)) for left, right in self.contexts)
        left, right = self.context_sides
        return replace(
            self, mapping=reverse(self.mapping), contexts=contexts, context_sides=(right, left), backward=False
        )


def compile_rules(rules: Sequence[Rule]) -> Net:
    """The rules, applied at the same time."""
    if all(rule.reads == (Side.LOWER,) for rule in rules):
        return invert(compile_rules([rule.inverted() for rule in rules]))
    directed = [rule for rule in rules if rule.match != Match.ANY]
    if len({rule.backward for rule in directed}) > 1:
        raise GrammarError("parallel rules can't scan in opposite directions. Compose them with .o. instead.")
    if any(Side.LOWER in rule.reads and (rule.match != Match.ANY or rule.inserts_once) for rule in rules):
        raise GrammarError("a directed or dotted rule with <- can't be parallel to one with ->. Compose them instead.")
    if directed and directed[0].backward:
        return reverse(compile_rules([rule.mirrored() for rule in rules]))

    rules = _merged(rules)
    contexts = [side for rule in rules for context in rule.contexts for side in context]
    given = list(dict.fromkeys([*(rule.mapping for rule in rules), *contexts]))
    nets, shared = harmonized(given)
    classes = symbol_classes(nets, shared.sigma)
    small = {old: narrowed(new, classes) for old, new in zip(given, nets, strict=True)}
    small[EMPTY_STRING] = EMPTY_STRING
    rules = [
        replace(rule, mapping=small[rule.mapping], contexts=tuple((small[a], small[b]) for a, b in rule.contexts))
        for rule in rules
    ]
    arcs = restored(_Runs(rules, list(classes)).transducer().arcs, classes)
    is_open = ANY.open | ({UNKNOWN_LABEL} if UNKNOWN_LABEL in arcs.inputs or UNKNOWN_LABEL in arcs.outputs else set())
    return Net(machine(arcs), shared.sigma - {BOUNDARY}, is_open)


def _merged(rules: Sequence[Rule]) -> list[Rule]:
    """Rules that differ only in what they replace are one."""
    mappings: defaultdict[Rule, list[Net]] = defaultdict(list)
    for rule in rules:
        mappings[replace(rule, mapping=NOTHING)].append(rule.mapping)
    return [replace(rule, mapping=union(*own) if len(own) > 1 else own[0]) for rule, own in mappings.items()]


@dataclass(frozen=True, slots=True)
class _Bracketed:
    """A rule's replacements of some symbols, or those of the empty string."""

    rule: Rule
    inner: Net
    is_insertion: bool
    open: int

    @property
    def close(self) -> int:
        return self.open + 1

    @property
    def is_once(self) -> bool:
        return self.is_insertion and self.rule.inserts_once


class _Runs:
    def __init__(self, rules: Sequence[Rule], outside: Sequence[int]) -> None:
        used = (
            zip(rule.mapping.arcs.inputs.tolist(), rule.mapping.arcs.outputs.tolist(), strict=True) for rule in rules
        )
        self._codes = {pair: FIRST_SCRATCH + n for n, pair in enumerate(sorted({p for pairs in used for p in pairs}))}
        self._outside = outside
        self._inside = one_of(self._codes.values())
        self._reading = [code for (upper, _), code in self._codes.items() if upper != EPS]
        inserting = star(minus(self._inside, one_of(self._reading)))
        self._parts: list[_Bracketed] = []
        for rule in rules:
            inner = self._encoded(rule.mapping)
            for is_insertion, own in enumerate((minus(inner, inserting), intersect(inner, inserting))):
                if not own.is_empty:
                    bracket = FIRST_SCRATCH + len(self._codes) + 2 * len(self._parts)
                    self._parts.append(_Bracketed(rule, own, bool(is_insertion), bracket))
        self._pairs = {
            **{label: (label, label) for label in (*outside, BOUNDARY)},
            **{code: pair for pair, code in self._codes.items()},
            **{bracket: (EPS, EPS) for part in self._parts for bracket in (part.open, part.close)},
        }
        self._all = star(one_of(self._pairs))
        self._spelling = [
            graph(((0, _as_language(pair[side]), label, 0) for label, pair in self._pairs.items()), [0])
            for side in Side
        ]
        self._contexts: dict[tuple[Net, Side, bool], Net] = {}

    def _encoded(self, mapping: Net) -> Net:
        arcs = mapping.arcs
        pairs = zip(arcs.inputs.tolist(), arcs.outputs.tolist(), strict=True)
        codes = np.array([self._codes[pair] for pair in pairs], np.int32)
        return Net(machine(relabeled(arcs, codes, codes)))

    def transducer(self) -> Net:
        segments = [concat(one_of([part.open]), part.inner, one_of([part.close])) for part in self._parts]
        edge = one_of([BOUNDARY])
        runs = concat(edge, star(union(one_of(self._outside), *segments)), edge)
        for part in self._parts:
            for faulty in self._faults(part):
                runs = minus(runs, faulty)
        pairs = {**self._pairs, BOUNDARY: (EPS, EPS)}
        inputs, outputs = ([(label, pair[side]) for label, pair in pairs.items()] for side in Side)
        return Net.like(runs, runs.fst.copy().relabel_pairs(inputs, outputs))

    def _faults(self, part: _Bracketed) -> Iterator[Net]:
        rule, anything = part.rule, self._all
        contexts = [
            (self._context(left, rule.context_sides[0], True), self._context(right, rule.context_sides[1], False))
            for left, right in rule.contexts
        ]
        if part.is_once:
            yield from self._unlicensed(part, *self._gap)
        if len(contexts) > 1:
            start = string([MARKER, part.open])
            whole = concat(start, star(self._inside), one_of([part.close]))
            licensed = union(*(concat(left, whole, right) for left, right in contexts))
            yield erased(minus(concat(anything, start, anything), licensed), [MARKER])
        elif contexts[0] != (anything, anything):
            yield from self._unlicensed(part, *contexts[0])
        for middle, before, after in self._missed(part):
            for left, right in contexts:
                yield concat(self._both(left, before), middle, self._both(right, after))

    def _unlicensed(self, part: _Bracketed, left: Net, right: Net) -> Iterator[Net]:
        if left is not self._all:
            yield concat(minus(self._all, left), one_of([part.open]), self._all)
        if right is not self._all:
            yield concat(self._all, one_of([part.close]), minus(self._all, right))

    def _both(self, first: Net, second: Net) -> Net:
        return first if second is self._all else intersect(first, second)

    def _missed(self, part: _Bracketed) -> Iterator[tuple[Net, Net, Net]]:
        """What the rule should have replaced, given its context, with what must come before and after that."""
        rule, anything, untouched = part.rule, self._all, plus(one_of(self._outside))
        if part.is_once and not rule.optional:
            yield EMPTY_STRING, *self._gap
        matches = {side: self._matches(part, side) for side in rule.reads}
        if not rule.optional:
            yield intersect(union(*matches.values()), untouched), anything, anything
        if rule.match == Match.ANY or part.is_insertion:
            return
        rivals = [other for other in self._parts if other.rule.match != Match.ANY and not other.is_once]
        opening, inside = one_of([other.open for other in rivals]), star(self._inside)
        onward = concat(anything, one_of([*self._outside, *self._reading]))
        yield intersect(matches[Side.UPPER], concat(untouched, opening, onward)), anything, anything
        if rule.match == Match.LONGEST:
            longer = concat(opening, inside, one_of([other.close for other in rivals]), onward)
            yield intersect(matches[Side.UPPER], longer), anything, anything
        else:
            some = concat(inside, one_of(self._reading))
            yield intersect(matches[Side.UPPER], concat(opening, some)), anything, concat(some, anything)

    def _matches(self, part: _Bracketed, side: Side) -> Net:
        sides = graph(((0, code, _as_language(pair[side]), 0) for pair, code in self._codes.items()), [0])
        return image(image(unweighted(part.inner), sides), self._spelling[side])

    def _context(self, net: Net, side: Side, is_left: bool) -> Net:
        if net is EMPTY_STRING:
            return self._all
        if (net, side, is_left) not in self._contexts:
            own = image(unweighted(net), self._spelling[side])
            self._contexts[net, side, is_left] = concat(self._all, own) if is_left else concat(own, self._all)
        return self._contexts[net, side, is_left]

    @cached_property
    def _gap(self) -> tuple[Net, Net]:
        """The two sides of a place between symbols where nothing has been inserted."""
        solid, plain = [part for part in self._parts if not part.is_insertion], [*self._outside, BOUNDARY]
        return (
            concat(self._all, one_of([*plain, *(part.close for part in solid)])),
            concat(one_of([*plain, *(part.open for part in solid)]), self._all),
        )


def _as_language(label: int) -> int:
    return IDENTITY_LABEL if label == UNKNOWN_LABEL else label
