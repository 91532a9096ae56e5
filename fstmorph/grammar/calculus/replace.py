"""Replace rules, such as `y -> i e || t _ s` (Karttunen 1995 and 1996; Kempe and Karttunen 1996).

A run of rules over one word is written as one string, `# c i t [ y:i 0:e ] s #`, as `runs` describes.
Starting from all runs, we subtract those where a replacement lacks its context, where an obligatory one is
missing, or where an earlier or longer one was possible. Without its brackets, what is left is the transducer.
Yli-Jyrä 2008 and Hulden 2009 reason alike.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache, cached_property
from typing import NamedTuple

from fstmorph.grammar.calculus.classes import narrowed, restored, symbol_classes
from fstmorph.grammar.calculus.labels import BOUNDARY, MARKER, UNKNOWN_LABEL, Side
from fstmorph.grammar.calculus.net import (
    EMPTY_STRING,
    NOTHING,
    ONLY_IDENTITY,
    OPEN,
    FlatNet,
    Net,
    harmonized,
    one_of,
    string,
)
from fstmorph.grammar.calculus.operators import concat, erased, intersect, invert, minus, plus, reverse, star, union
from fstmorph.grammar.calculus.restriction import Context
from fstmorph.grammar.calculus.runs import Brackets, Runs
from fstmorph.runtime.errors import GrammarError

ANYWHERE: tuple[Context, ...] = (Context(EMPTY_STRING, EMPTY_STRING),)


class MatchPolicy(Enum):
    """Which of several overlapping matches a rule replaces."""

    ANY = auto()  # each choice gives an output, as with ->
    LONGEST = auto()  # the longest of those that start first, as with @->
    SHORTEST = auto()  # the shortest of those that start first, as with @>


@dataclass(frozen=True, slots=True)
class ReplaceRule:
    """One replace rule.

    Attributes:
        mapping: The relation between what is replaced and what replaces it.
        contexts: It applies in any of these.
        left_side: The side on which left contexts are matched.
        right_side: The side on which right contexts are matched.
        reads: The sides whose matches it replaces: the upper for `->`, the lower for `<-`, and both for `<->`.
        optional: Whether a match may also be left as it is.
        match: Which of several overlapping matches it replaces.
        backward: Whether it looks for the first match from the right, as with `->@`.
        inserts_once: Whether a match of the empty string counts once at each place, as in `[..]`.
    """

    mapping: Net
    contexts: tuple[Context, ...] = ANYWHERE
    left_side: Side = Side.UPPER
    right_side: Side = Side.UPPER
    reads: tuple[Side, ...] = (Side.UPPER,)
    optional: bool = False
    match: MatchPolicy = MatchPolicy.ANY
    backward: bool = False
    inserts_once: bool = False

    @property
    def is_directed(self) -> bool:
        """Whether it scans the word in one direction, and picks among overlapping matches."""
        return self.match != MatchPolicy.ANY

    def with_contexts_on_opposite_sides(self) -> "ReplaceRule":
        return replace(self, left_side=self.left_side.opposite, right_side=self.right_side.opposite)

    def inverted(self) -> "ReplaceRule":
        """Return the rule with upper and lower swapped throughout."""
        reads = tuple(side.opposite for side in self.reads)
        return replace(self.with_contexts_on_opposite_sides(), mapping=invert(self.mapping), reads=reads)

    def mirrored(self) -> "ReplaceRule":
        """Return the rule for words that are spelled backwards. It scans from the left."""
        return replace(
            self,
            contexts=tuple(Context(reverse(right), reverse(left)) for left, right in self.contexts),
            mapping=reverse(self.mapping),
            left_side=self.right_side,
            right_side=self.left_side,
            backward=False,
        )


def compile_rules(rules: Sequence[ReplaceRule]) -> Net:
    """Return the transducer that applies all the rules at the same time.

    Raises:
        GrammarError: If the rules can't be parallel, because their directions conflict.
    """
    if all(rule.reads == (Side.LOWER,) for rule in rules):
        return invert(compile_rules([rule.inverted() for rule in rules]))
    directed = [rule for rule in rules if rule.is_directed]
    if len({rule.backward for rule in directed}) > 1:
        raise GrammarError("parallel rules can't scan in opposite directions. Compose them with .o. instead.")
    if any(Side.LOWER in rule.reads and (rule.is_directed or rule.inserts_once) for rule in rules):
        raise GrammarError("a directed or dotted rule with <- can't be parallel to one with ->. Compose them instead.")
    if any(rule.backward for rule in directed):
        return reverse(compile_rules([rule.mirrored() for rule in rules]))
    return _compile_forward(_merged(rules))


def _merged(rules: Sequence[ReplaceRule]) -> list[ReplaceRule]:
    """Join the rules that differ only in their mappings into one."""
    alike: defaultdict[ReplaceRule, list[Net]] = defaultdict(list)
    for rule in rules:
        alike[replace(rule, mapping=NOTHING)].append(rule.mapping)
    return [
        replace(rule, mapping=union(*mappings) if len(mappings) > 1 else mappings[0])
        for rule, mappings in alike.items()
    ]


def _compile_forward(rules: Sequence[ReplaceRule]) -> Net:
    """Compile rules of which the directed ones read the upper side from the left."""
    operands = _distinct_operands(rules)
    widened, shared = harmonized(operands)
    classes = symbol_classes(widened, shared.sigma)
    narrow_operands = {operand: narrowed(net, classes) for operand, net in zip(operands, widened, strict=True)}
    narrow_operands[EMPTY_STRING] = EMPTY_STRING  # an empty context is recognized by identity
    rules = [_with_operands(rule, narrow_operands) for rule in rules]

    runs = Runs([rule.mapping for rule in rules], untouched=list(classes))
    right_runs = runs.unconstrained()
    for faulty in _Faults(rules, runs).languages():
        right_runs = minus(right_runs, faulty)

    arcs = restored(runs.decoded(right_runs).arcs, classes)
    has_unknown = UNKNOWN_LABEL in arcs.inputs or UNKNOWN_LABEL in arcs.outputs
    return FlatNet(arcs, shared.sigma - {BOUNDARY}, OPEN if has_unknown else ONLY_IDENTITY)


def _distinct_operands(rules: Sequence[ReplaceRule]) -> list[Net]:
    """Return the rules' mappings and the two sides of their contexts, each network once."""
    operands = [rule.mapping for rule in rules]
    for rule in rules:
        for context in rule.contexts:
            operands.extend(context)
    return list(dict.fromkeys(operands))


def _with_operands(rule: ReplaceRule, new: Mapping[Net, Net]) -> ReplaceRule:
    """Return the rule with each of its networks swapped for its entry in `new`."""
    contexts = tuple(Context(new[left], new[right]) for left, right in rule.contexts)
    return replace(rule, mapping=new[rule.mapping], contexts=contexts)


class _Surroundings(NamedTuple):
    """Conditions on all of a run before some stretch, and on all of it after."""

    before: Net
    after: Net


class _Missed(NamedTuple):
    """Stretches of a run that a rule should have replaced, if they are in its context and these surroundings."""

    stretch: Net
    surroundings: _Surroundings


class _Faults:
    """The ways in which a run can break some parallel rules, each as the language of the runs that do so."""

    def __init__(self, rules: Sequence[ReplaceRule], runs: Runs) -> None:
        self._rules = rules
        self._runs = runs
        self._anywhere = _Surroundings(runs.anything, runs.anything)
        # Rules often have one side of a context in common.
        self._ending_with = cache(runs.ending_with)
        self._starting_with = cache(runs.starting_with)

    def languages(self) -> Iterator[Net]:
        """Yield languages that together hold every faulty run, and no right one."""
        for brackets in self._runs.brackets:
            contexts = self._contexts(self._rule_of(brackets))
            if self._inserts_once(brackets):
                yield from self._outside_context(brackets, self._bare_gap)
            if len(contexts) == 1:
                yield from self._outside_context(brackets, contexts[0])
            else:
                yield self._outside_every_context(brackets, contexts)
            for missed in self._missed(brackets):
                for context in contexts:
                    before = self._both(context.before, missed.surroundings.before)
                    after = self._both(context.after, missed.surroundings.after)
                    yield concat(before, missed.stretch, after)

    def _rule_of(self, brackets: Brackets) -> ReplaceRule:
        return self._rules[brackets.rule_number]

    def _inserts_once(self, brackets: Brackets) -> bool:
        return brackets.is_insertion and self._rule_of(brackets).inserts_once

    def _contexts(self, rule: ReplaceRule) -> list[_Surroundings]:
        """Return the rule's contexts as conditions on a run."""
        return [
            _Surroundings(self._ending_with(left, rule.left_side), self._starting_with(right, rule.right_side))
            for left, right in rule.contexts
        ]

    def _both(self, context: Net, condition: Net) -> Net:
        """Intersect two languages, at no cost when the second is anything at all."""
        return context if condition is self._runs.anything else intersect(context, condition)

    def _outside_context(self, brackets: Brackets, context: _Surroundings) -> Iterator[Net]:
        """Yield the runs where these brackets lack the left of the one context, and those where they lack its right."""
        anything = self._runs.anything
        if context.before is not anything:
            yield concat(minus(anything, context.before), one_of([brackets.open]), anything)
        if context.after is not anything:
            yield concat(anything, one_of([brackets.close]), minus(anything, context.after))

    def _outside_every_context(self, brackets: Brackets, contexts: Sequence[_Surroundings]) -> Net:
        """Return the runs where these brackets stand in none of the contexts.

        The left and the right must be those of one context, so a marker singles out the replacement to be judged.
        """
        anything = self._runs.anything
        marked_opening = string([MARKER, brackets.open])
        marked_replacement = concat(marked_opening, star(self._runs.any_code), one_of([brackets.close]))
        in_context = union(*(concat(before, marked_replacement, after) for before, after in contexts))
        return erased(minus(concat(anything, marked_opening, anything), in_context), [MARKER])

    def _missed(self, brackets: Brackets) -> Iterator[_Missed]:
        """Yield what should have been put in these brackets, and wasn't."""
        rule = self._rule_of(brackets)
        untouched = plus(one_of(self._runs.untouched))
        if self._inserts_once(brackets) and not rule.optional:
            yield _Missed(EMPTY_STRING, self._bare_gap)
        matches = {side: self._runs.matches(brackets, side) for side in rule.reads}
        if not rule.optional:
            yield _Missed(intersect(union(*matches.values()), untouched), self._anywhere)
        if rule.is_directed and not brackets.is_insertion:
            yield from self._better_matches(rule.match, matches[Side.UPPER], untouched)

    def _better_matches(self, preferred: MatchPolicy, matches: Net, untouched: Net) -> Iterator[_Missed]:
        """Yield the matches that should have won over a directed replacement that they overlap."""
        runs = self._runs
        rivals = [
            brackets
            for brackets in runs.brackets
            if self._rule_of(brackets).is_directed and not self._inserts_once(brackets)
        ]
        rival_opening = one_of([rival.open for rival in rivals])
        codes = star(runs.any_code)
        reading_on = concat(runs.anything, one_of([*runs.untouched, *runs.reading_codes]))

        starting_earlier = concat(untouched, rival_opening, reading_on)
        yield _Missed(intersect(matches, starting_earlier), self._anywhere)
        if preferred == MatchPolicy.LONGEST:
            ending_later = concat(rival_opening, codes, one_of([rival.close for rival in rivals]), reading_on)
            yield _Missed(intersect(matches, ending_later), self._anywhere)
        else:
            # A shorter match ends inside the brackets, and more is read before they close.
            reading_inside = concat(codes, one_of(runs.reading_codes))
            ending_inside = intersect(matches, concat(rival_opening, reading_inside))
            yield _Missed(ending_inside, _Surroundings(runs.anything, concat(reading_inside, runs.anything)))

    @cached_property
    def _bare_gap(self) -> _Surroundings:
        """What surrounds a place between symbols that is in no brackets, and has no insertion next to it."""
        runs = self._runs
        replacements = [brackets for brackets in runs.brackets if not brackets.is_insertion]
        last_before = one_of([*runs.untouched, BOUNDARY, *(brackets.close for brackets in replacements)])
        first_after = one_of([*runs.untouched, BOUNDARY, *(brackets.open for brackets in replacements)])
        return _Surroundings(concat(runs.anything, last_before), concat(first_after, runs.anything))
