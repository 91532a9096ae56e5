"""Token rules as one deterministic transducer, by Glushkov's construction on sets of positions held as integers.

Characters that no pattern tells apart are one class. Where a rule has matched, an arc writes its action.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple

import numpy as np
import regex

from fstmorph.fst import Symbols, Transducer
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.merging import merged
from fstmorph.runtime.errors import GrammarError, shorten
from fstmorph.text.tokenizer import patterns
from fstmorph.text.tokenizer.patterns import EMPTY, Node, joined
from fstmorph.text.tokenizer.rules import Rule, after_whole
from fstmorph.text.tokenizer.scanner import Action, Scanner

MAX_STATES = 10_000  # beyond one for each character of the patterns
SPACES = r"[\s\x1c-\x1f]"  # those of `str.isspace`


class _Span(NamedTuple):
    first: int
    last: int
    is_nullable: bool


@lru_cache(4)
def compile_rules(rules: tuple[Rule, ...]) -> Scanner:
    """Of the rules that match the longest text, the first wins."""
    if scanner := _Positions(rules).scanner():
        return scanner
    culprit = next((rule for rule in rules if not _Positions([rule]).scanner()), None)
    name = f"the pattern {shorten(culprit.pattern)}" if culprit else "the union of the rules"
    problem = f"{name} needs over {MAX_STATES:,} states. Avoid a counted repeat after an open one."
    raise GrammarError(problem, (culprit or rules[-1]).place)


@contextmanager
def _blaming(rule: Rule) -> Iterator[None]:
    try:
        yield
    except GrammarError as error:
        raise GrammarError(error.problem, rule.place) from None


def _variants(rule: Rule) -> Iterator[tuple[Node, Node, Action]]:
    """The token, its lookahead and the action, for each length of the lookahead and of the clitic."""
    if rule.words:
        for case in (str, str.upper, lambda text: text[0].upper() + text[1:]):
            words = tuple(case(" ".join(rule.words)).split())
            sides = regex.escape(case(rule.pattern)), after_whole(rule.pattern)
            yield patterns.parse(sides[0]), patterns.parse(sides[1]), Action(rule.kind, -1, words=words)
        return
    tree = patterns.parse(rule.pattern)
    parts, ends = list(tree.parts) if tree.kind == "sequence" else [tree], []
    for kind in ("context", "clitic"):
        ends.append(patterns.by_length(parts.pop().parts[0] if parts and parts[-1].kind == kind else EMPTY))
    for (ahead, context), (length, clitic) in ((one, two) for one in ends[0].items() for two in ends[1].items()):
        yield (
            joined("sequence", Node("filled", (joined("sequence", *parts),)), clitic),
            context,
            Action(rule.kind, -ahead, length),
        )


class _Positions:
    """Position 0 is the start, and each other one is a set in some pattern."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._follows = [0]
        self._sets: dict[tuple[str, bool], int] = {(SPACES, True): 0}  # by text, and whether it may match a space
        self._endings: list[tuple[int, Action]] = []
        for rule in rules:
            with _blaming(rule):
                for token, context, action in _variants(rule):
                    whole = self._concatenated([self._span(token, False), self._span(context, True)])
                    self._follows[0] |= whole.first
                    self._endings.append((whole.last, action))

    def _span(self, node: Node, is_context: bool) -> _Span:
        if node.kind == "set":
            bit = 1 << len(self._follows)
            self._follows.append(0)
            self._sets[node.text, is_context] = self._sets.get((node.text, is_context), 0) | bit
            patterns.bounds_of(node.text)
            return _Span(bit, bit, False)
        spans = [self._span(part, is_context) for part in node.parts]
        if node.kind == "sequence":
            return self._concatenated(spans)
        first, last, is_nullable = (reduce(or_, column) for column in zip(*spans, strict=True))
        if node.kind == "star":
            self._link(last, first)
        elif node.kind not in ("choice", "filled"):
            raise GrammarError("a lookahead must end the whole pattern, and a clitic must end the token.")
        return _Span(first, last, node.kind == "star" or (node.kind == "choice" and bool(is_nullable)))

    def _concatenated(self, spans: Sequence[_Span]) -> _Span:
        first, last, is_nullable = 0, 0, True
        firsts = [0]
        for span in reversed(spans):
            self._link(span.last, firsts[-1])
            firsts.append(span.first | firsts[-1] * span.is_nullable)
            last |= span.last * is_nullable
            is_nullable &= span.is_nullable
            first = firsts[-1]
        return _Span(first, last, is_nullable)

    def _link(self, sources: int, targets: int) -> None:
        for position in _members(sources) if targets else ():
            self._follows[position] |= targets

    def scanner(self) -> Scanner | None:
        """None if it has too many states."""
        bounds = [patterns.bounds_of(text) for text, _ in self._sets]
        starts = np.unique(np.concatenate([[0], *bounds]))
        inside = np.array([np.searchsorted(own, starts, "right") % 2 for own in bounds], np.bool_)
        inside[[not is_context for _, is_context in self._sets]] &= ~inside[0]
        kinds, firsts, classes = np.unique(inside.T, axis=0, return_index=True, return_inverse=True)
        masks = list(self._sets.values())
        readers = [reduce(or_, (masks[index] for index in np.flatnonzero(kind)), 0) for kind in kinds]
        names = [f"<U+{starts[first]:04X}>" for first in firsts]
        symbols = Symbols([*names, *(str(action) for _, action in self._endings)])
        labels = [symbols.labels[name] for name in names]
        if (rows := self._arcs(list(zip(labels, readers, strict=True)), symbols)) is None:
            return None
        sources, inputs, outputs, targets = np.array(rows, np.int64).reshape(-1, 4).T
        finals = np.where(np.arange(targets.max(initial=1) + 1) == 1, 0, np.inf)
        arcs = merged(Arcs.sorted(sources, inputs, outputs, targets, np.zeros(len(rows)), finals))
        return Scanner(Transducer(symbols, arcs), starts, np.array(labels)[classes.ravel()])

    def _arcs(self, readers: list[tuple[int, int]], symbols: Symbols) -> list[tuple[int, int, int, int]] | None:
        """State 1 is the final one."""
        ranks: dict[int, int] = {}
        for rank, (last, _) in enumerate(self._endings):
            ranks |= dict.fromkeys(_members(last), rank)
        subsets, numbers, rows = [1, 0], {1: 0}, []
        for state, subset in enumerate(subsets):
            members = list(_members(subset))
            if matched := [ranks[position] for position in members if position in ranks]:
                rows.append((state, 0, symbols.labels[str(self._endings[min(matched)][1])], 1))
            onward = reduce(or_, map(self._follows.__getitem__, members), 0)
            for label, reader in readers:
                if target := onward & reader:
                    if (number := numbers.setdefault(target, len(subsets))) == len(subsets):
                        subsets.append(target)
                    rows.append((state, label, 0, number))
            if len(subsets) > MAX_STATES + len(self._follows):
                return None
        return rows


def _members(bits: int) -> Iterator[int]:
    while bits:
        yield (position := bits.bit_length() - 1)
        bits ^= 1 << position
