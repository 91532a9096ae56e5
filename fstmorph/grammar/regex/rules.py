"""From the tree of a replace rule or a restriction to its network."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pywrapfst
from lark import Token

from fstmorph.grammar.calculus.labels import BOUNDARY, NEVER
from fstmorph.grammar.calculus.net import EMPTY_STRING, Net, has, language, one_of
from fstmorph.grammar.calculus.operators import concat, cross, equivalent, lower, substitute_symbol, upper
from fstmorph.grammar.calculus.replace import ANYWHERE, Context, Match, Rule, Side, compile_rules
from fstmorph.grammar.calculus.restriction import restrict
from fstmorph.grammar.compilation import Compilation, located
from fstmorph.grammar.parsing import Node
from fstmorph.runtime.errors import GrammarError, Place

UPPER, LOWER = Side.UPPER, Side.LOWER
CONTEXT_SIDES = {"||": (UPPER, UPPER), "//": (LOWER, UPPER), "\\\\": (UPPER, LOWER), "\\/": (LOWER, LOWER)}
# arrow: the sides that it reads, the match that it picks, and whether it scans from the right
ARROWS = {
    "->": ((UPPER,), Match.ANY, False),
    "<-": ((LOWER,), Match.ANY, False),
    "<->": ((UPPER, LOWER), Match.ANY, False),
    "@->": ((UPPER,), Match.LONGEST, False),
    "@>": ((UPPER,), Match.SHORTEST, False),
    "->@": ((UPPER,), Match.LONGEST, True),
    ">@": ((UPPER,), Match.SHORTEST, True),
    "<-@": ((LOWER,), Match.LONGEST, False),
    "<@": ((LOWER,), Match.SHORTEST, False),
    "@<-": ((LOWER,), Match.LONGEST, True),
    "@<": ((LOWER,), Match.SHORTEST, True),
}


@dataclass(frozen=True, slots=True)
class RuleReader:
    net: Callable[[Any], Net]
    place: Callable[[Any], Place]
    compilation: Compilation

    def restriction(self, center: Node, contexts: Sequence[Node]) -> Net:
        restricted, sides = self._language(center, "what => restricts"), [self._context(node) for node in contexts]
        net = restrict(restricted, sides, edge_is_symbol=False)
        if not any(BOUNDARY in side.sigma for context in sides for side in context):
            return net
        as_peers = restrict(restricted, sides, edge_is_symbol=True)
        if not equivalent(net, as_peers):
            problem = "once a context of => has .#., a ? in its other parts matches the edge too, as in foma and hfst."
            self.compilation.warn(f"{problem} To prevent that, write [? - .#.].", self.place(center))
        return as_peers

    def replacement(self, items: Sequence[Any]) -> Net:
        """Items with a comma or a double comma between each two."""
        groups: list[list[Node]] = [[items[0]]]
        for separator, item in zip(items[1::2], items[2::2], strict=True):
            if separator == ",," and item.data != "context":
                groups.append([])
            groups[-1].append(item)
        as_foma = [rule for group in groups for rule in self._group(group)]
        # To hfst and xfst, A <- B is the inverse of B -> A, contexts and all.
        as_hfst = [
            replace(rule, context_sides=rule.inverted().context_sides)
            if rule.reads == (LOWER,) and rule.contexts != ANYWHERE
            else rule
            for rule in as_foma
        ]
        taken, other = (as_hfst, as_foma) if self.compilation.is_hfst else (as_foma, as_hfst)
        net = compile_rules(taken)
        if taken != other and not self.compilation.project.dialect and not equivalent(net, compile_rules(other)):
            problem = "with <-, foma reads a || context on the upper side, and hfst on the lower side."
            self.compilation.dialects_differ(problem, self.place(items[0]))
        return substitute_symbol(net, NEVER, [])

    def _group(self, items: Sequence[Any]) -> Iterator[Rule]:
        """Mappings that share their contexts."""
        mappings, contexts, sides = [], [], None
        for item in items:
            if item.data == "context":
                if sides is None:
                    raise GrammarError(
                        "this context has no rule. Put || between a rule and its first context.", self.place(item)
                    )
                contexts.append(self._context(item))
                continue
            if sides is not None:
                problem = (
                    "after a single comma, this rule and the one before share all their contexts. For its own, write ,,"
                )
                self.compilation.warn(problem, self.place(item))
            mapping, own_sides, context = item.children
            mappings.append(mapping)
            if context is not None:
                sides = sides or CONTEXT_SIDES[own_sides]
                contexts.append(self._context(context))
        for mapping in mappings:
            rule = self._rule(*mapping.children)
            yield replace(rule, contexts=tuple(contexts), context_sides=sides) if sides else rule

    def _rule(self, left: Any, arrow: Token, right: Any) -> Rule:
        reads, match, backward = ARROWS[arrow.strip("()")]
        kinds = [getattr(side, "data", None) for side in (left, right)]
        if right is None:
            mapping = self.net(left.children[0] if kinds[0] == "dotted" else left)
        elif kinds[1] == "markup":
            before, after = (cross(EMPTY_STRING, self._side(node)) for node in right.children[::2])
            mapping = concat(before, self._side(left), after)
        else:
            # With nothing to replace it by, an obligatory match must still block the word.
            mapping = cross(*(one_of([NEVER]) if side.is_empty else side for side in map(self._side, (left, right))))
        if right is None and mapping.is_language:
            raise GrammarError(f"nothing follows {arrow}. To delete, write {arrow} 0.", self.place(arrow))
        if BOUNDARY in mapping.arcs.inputs or BOUNDARY in mapping.arcs.outputs:
            self.compilation.warn(
                "the edge .#. only has a meaning in a context. Move it after the ||.", self.place(arrow)
            )
        once = "dotted" in kinds
        if not once and (upper if UPPER in reads else lower)(mapping).arcs.finals[0] < math.inf:
            once = self.compilation.is_hfst
            if not arrow.startswith("("):
                self.compilation.dialects_differ(
                    "this rule matches the empty string, where foma inserts any number of times and hfst once. "
                    "Both insert once for [..] or [. A .].",
                    self.place(arrow),
                )
        return Rule(mapping, reads=reads, optional=arrow[0] == "(", match=match, backward=backward, inserts_once=once)

    def _side(self, node: Any) -> Net:
        return self._language(
            node.children[0] if getattr(node, "data", None) == "dotted" else node, "each side of a rule"
        )

    def _context(self, node: Any) -> Context:
        left, right = (self._language(side, "a context") for side in node.children[::2])
        if any(has(side.fst, pywrapfst.WEIGHTED) for side in (left, right)):
            self.compilation.warn("a weight in a context has no effect. Put it on the replacement.", self.place(node))
        return left, right

    def _language(self, node: Any, role: str) -> Net:
        if node is None:
            return EMPTY_STRING
        with located(lambda: self.place(node)):
            return language(self.net(node), role)
