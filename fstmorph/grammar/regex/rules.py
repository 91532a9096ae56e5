"""From the tree of a replace rule or a restriction to its network.

Parallel rules come in groups, with a double comma between them. The mappings of a group share its contexts.
So `a -> b , c -> d || x _ , _ y ,, e -> f` is a group of two mappings and two contexts, and a group of one
mapping that applies anywhere.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pywrapfst
from lark import Token, Tree

from fstmorph.grammar.calculus.labels import BOUNDARY, NEVER, Side
from fstmorph.grammar.calculus.net import EMPTY_STRING, Net, one_of, require_language
from fstmorph.grammar.calculus.operators import concat, cross, equivalent, lower, substitute_symbol, upper
from fstmorph.grammar.calculus.optimizing import has_properties
from fstmorph.grammar.calculus.replace import ANYWHERE, ReplaceRule, compile_rules
from fstmorph.grammar.calculus.restriction import Context, restrict
from fstmorph.grammar.compilation import Compilation, located
from fstmorph.grammar.parsing import Node
from fstmorph.grammar.regex.notation import ARROWS, CONTEXT_SIDES, ContextSides
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.runtime.errors import GrammarError, Place


@dataclass(frozen=True, slots=True)
class RuleReader:
    """Compiles rules, and warns of those that likely don't mean what their author thinks.

    Attributes:
        evaluate: Gives the network of a node inside a rule.
        place: Gives the place of a node or token in its file.
    """

    evaluate: Callable[[Any], Net]
    place: Callable[[Any], Place]
    compilation: Compilation

    def restriction(self, center_node: Node, context_nodes: Sequence[Node]) -> Net:
        """Compile `center => contexts`."""
        center = self._language(center_node, "what => restricts")
        contexts = [self._context(node) for node in context_nodes]
        as_written = restrict(center, contexts, edge_is_symbol=False)
        if not any(BOUNDARY in left.sigma or BOUNDARY in right.sigma for left, right in contexts):
            return as_written
        as_foma_and_hfst = restrict(center, contexts, edge_is_symbol=True)
        if not equivalent(as_written, as_foma_and_hfst):
            problem = "once a context of => has .#., a ? in its other parts matches the edge too, as in foma and hfst."
            self.compilation.warn(
                Kind.RULE_CONTEXT, f"{problem} To prevent that, write [? - .#.].", self.place(center_node)
            )
        return as_foma_and_hfst

    def replacement(self, children: Sequence[Any]) -> Net:
        """Compile parallel replace rules. `children` is their items and contexts, with commas between them."""
        as_foma = [rule for group in _groups(children) for rule in self._group_rules(group)]
        as_hfst = [_as_hfst_reads(rule) for rule in as_foma]
        taken, rejected = (as_hfst, as_foma) if self.compilation.is_hfst else (as_foma, as_hfst)
        net = compile_rules(taken)
        if taken != rejected and not self.compilation.project.dialect and not equivalent(net, compile_rules(rejected)):
            problem = "with <-, foma reads a || context on the upper side, and hfst on the lower side."
            self.compilation.warn_dialects_differ(problem, self.place(children[0]))
        return substitute_symbol(net, NEVER, [])

    def _group_rules(self, group: Sequence[Any]) -> list[ReplaceRule]:
        """Return a rule for each mapping of a group, with all the group's contexts."""
        mapping_nodes = []
        contexts = []
        sides: ContextSides | None = None  # set by the group's first context
        for node in group:
            if node.data == "context":
                if sides is None:
                    problem = "this context has no rule. Put || between a rule and its first context."
                    raise GrammarError(problem, self.place(node))
                contexts.append(self._context(node))
                continue
            if sides is not None:
                problem = "after a single comma, this rule and the one before share all their contexts."
                self.compilation.warn(Kind.RULE_CONTEXT, f"{problem} For its own, write ,,", self.place(node))
            mapping_node, sides_token, context_node = node.children
            mapping_nodes.append(mapping_node)
            if context_node is not None:
                if sides is None:
                    sides = CONTEXT_SIDES[sides_token]
                contexts.append(self._context(context_node))
        rules = [self._rule(*node.children) for node in mapping_nodes]
        if sides is None:
            return rules
        return [replace(rule, contexts=tuple(contexts), left_side=sides.left, right_side=sides.right) for rule in rules]

    def _rule(self, left: Any, arrow: Token, right: Any) -> ReplaceRule:
        """Return the rule `left arrow right`, with no contexts yet."""
        meaning = ARROWS[arrow.strip("()")]
        is_optional = arrow.startswith("(")
        mapping = self._mapping(left, arrow, right)
        if BOUNDARY in mapping.arcs.inputs or BOUNDARY in mapping.arcs.outputs:
            problem = "the edge .#. only has a meaning in a context. Move it after the ||."
            self.compilation.warn(Kind.RULE_CONTEXT, problem, self.place(arrow))
        inserts_once = is_kind(left, "dotted") or is_kind(right, "dotted")
        if not inserts_once and _matches_empty_string(mapping, meaning.reads):
            inserts_once = self.compilation.is_hfst
            if not is_optional:
                self.compilation.warn_dialects_differ(
                    "this rule matches the empty string, where foma inserts any number of times and hfst once. "
                    "Both insert once for [..] or [. A .].",
                    self.place(arrow),
                )
        return ReplaceRule(
            mapping,
            reads=meaning.reads,
            optional=is_optional,
            match=meaning.match,
            backward=meaning.backward,
            inserts_once=inserts_once,
        )

    def _mapping(self, left: Any, arrow: Token, right: Any) -> Net:
        """Return the relation between what a rule replaces and what replaces it."""
        if right is None:  # as in `a:b ->`, where the left is the relation
            relation_node = _undotted(left)
            mapping = EMPTY_STRING if relation_node is None else self.evaluate(relation_node)
            if mapping.is_language:
                raise GrammarError(f"nothing follows {arrow}. To delete, write {arrow} 0.", self.place(arrow))
            return mapping
        if is_kind(right, "markup"):  # as in `a -> x ... y`, which keeps the match and puts something around it
            before_node, _dots, after_node = right.children
            before = cross(EMPTY_STRING, self._side(before_node))
            after = cross(EMPTY_STRING, self._side(after_node))
            return concat(before, self._side(left), after)
        # With nothing to replace it by, an obligatory match must still block the word. So the rule is compiled
        # with a stand-in for an empty side, and `replacement` then removes the paths that have it.
        sides = [self._side(left), self._side(right)]
        return cross(*(one_of([NEVER]) if side.is_empty else side for side in sides))

    def _side(self, node: Any) -> Net:
        return self._language(_undotted(node), "each side of a rule")

    def _context(self, node: Any) -> Context:
        """Compile the two sides of `left _ right`, and warn if either has a weight."""
        left_node, _underscore, right_node = node.children
        context = Context(self._language(left_node, "a context"), self._language(right_node, "a context"))
        if any(has_properties(side.fst, pywrapfst.WEIGHTED) for side in context):
            self.compilation.warn(
                Kind.WEIGHT, "a weight in a context has no effect. Put it on the replacement.", self.place(node)
            )
        return context

    def _language(self, node: Any, role: str) -> Net:
        """Evaluate a part that must be a language. One that is left out is the empty string."""
        if node is None:
            return EMPTY_STRING
        with located(lambda: self.place(node)):
            return require_language(self.evaluate(node), role)


def is_kind(child: object, kind: str) -> bool:
    """Tell whether a child of a node is a node of this kind. It may also be a token, or None if it is left out."""
    return isinstance(child, Tree) and child.data == kind


def _undotted(node: Any) -> Any:
    """Return the A of `[. A .]`, None for `[..]`, or any other node as it is."""
    return node.children[0] if is_kind(node, "dotted") else node


def _groups(children: Sequence[Any]) -> list[list[Node]]:
    """Split parallel rules at each double comma that a mapping follows. Before a context, it is just a comma."""
    groups = [[children[0]]]
    for comma, node in zip(children[1::2], children[2::2], strict=True):
        if comma == ",," and node.data != "context":
            groups.append([])
        groups[-1].append(node)
    return groups


def _as_hfst_reads(rule: ReplaceRule) -> ReplaceRule:
    """Turn foma's reading of a rule into that of hfst and xfst, where A <- B inverts B -> A, contexts and all."""
    if rule.reads == (Side.LOWER,) and rule.contexts != ANYWHERE:
        return rule.with_contexts_on_opposite_sides()
    return rule


def _matches_empty_string(mapping: Net, reads: Sequence[Side]) -> bool:
    replaced = upper(mapping) if Side.UPPER in reads else lower(mapping)
    return bool(replaced.arcs.finals[0] < math.inf)
