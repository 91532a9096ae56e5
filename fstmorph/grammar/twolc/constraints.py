"""Each two-level rule as the language of the pair strings that it allows.

A rule's contexts are the strings with one hole where its center may stand. Filling the hole with
what mustn't stand there gives the strings that break the rule (Yli-Jyrä and Koskenniemi 2004).
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any

from lark import Token

from fstmorph.grammar.calculus import operators
from fstmorph.grammar.calculus.classes import restored
from fstmorph.grammar.calculus.composition import image
from fstmorph.grammar.calculus.labels import EPS, MARKER
from fstmorph.grammar.calculus.net import EMPTY_STRING, Net, graph, machine, one_of
from fstmorph.grammar.calculus.operators import concat, intersect, minus, star, union
from fstmorph.grammar.twolc.reading import EDGE, Binding, Instance, RuleFile, tokens_of
from fstmorph.runtime.errors import GrammarError

HOLE = one_of([MARKER])
CHOICES: dict[str, Callable[..., Net]] = {"|": union, "&": intersect, "-": minus}


def constraints(rules: RuleFile) -> Iterator[Net]:
    """As in hfst, the => rules for one pair pool their contexts."""
    licences: defaultdict[int, list[Instance]] = defaultdict(list)
    coercions: defaultdict[object, list[tuple[Instance, int]]] = defaultdict(list)
    uppers = {label: upper for (upper, _), label in rules.pairs.items()}
    resolves = rules.compilation.project.resolve_conflicts
    for instance in rules.instances:
        if instance.center.data == "long_center":
            yield from _long_rule(rules, instance)
            continue
        center = _center(rules, instance)
        if instance.arrow.startswith("/"):
            space = _Space(rules, [instance], [center])
            yield space.without(space.filled(space.contexts(instance), space.of(center)))
        for label in center:
            if instance.arrow.endswith(">"):
                licences[label].append(instance)
            if instance.arrow.startswith("<"):
                coercions[uppers[label] if resolves else (instance, label)].append((instance, label))
    alike: defaultdict[tuple[Instance, ...], list[int]] = defaultdict(list)
    for label, instances in licences.items():
        alike[tuple(instances)].append(label)
    for group, labels in alike.items():
        space = _Space(rules, group, [labels])
        yield space.without(space.filled(space.outside(union(*map(space.contexts, group))), space.of(labels)))
    for coerced in coercions.values():
        upper = uppers[coerced[0][1]]
        rivals = {label for label in uppers if uppers[label] == upper}
        space = _Space(rules, [instance for instance, _ in coerced], [rivals, *([label] for _, label in coerced)])
        contexts = _most_specific(space, [space.contexts(instance) for instance, _ in coerced])
        for context, (_, label) in zip(contexts, coerced, strict=True):
            instead = union(space.of(rivals - {label}), *[EMPTY_STRING] * (upper == EPS))
            yield space.without(space.filled(context, instead))


def _center(rules: RuleFile, instance: Instance) -> list[int]:
    for node in instance.center.iter_subtrees():
        operators_used = {str(child) for child in node.children if isinstance(child, Token) and child.type != "PAIR"}
        if (
            node.data not in ("center", "regex", "sequence")
            or operators_used - {"|"}
            or (node.data == "sequence" and len(node.children) != 1)
        ):
            problem = "a rule's center is one pair, or several with |. Put a longer one in <[ ]>, and use ==> or <==."
            raise GrammarError(problem, rules.place(instance.title))
    labels = sorted(
        {label for token in tokens_of(instance.center) for label in rules.matching(token, instance.binding)}
    )
    if not labels:
        problem = "no declared pair fits this center, so the rule does nothing. Add its pairs to the Alphabet."
        rules.compilation.warn(problem, rules.place(instance.center))
    return labels


def _most_specific(space: "_Space", contexts: list[Net]) -> list[Net]:
    """Where one rule's contexts lie within another's, the narrower rule wins there."""
    for later in range(1, len(contexts)):
        for earlier in range(later):
            for wide, narrow in ((earlier, later), (later, earlier)):
                inner = intersect(contexts[narrow], space.words_with_hole)
                if not inner.is_empty and minus(inner, contexts[wide]).is_empty:
                    contexts[wide] = minus(contexts[wide], contexts[narrow])
                    break
    return contexts


def _long_rule(rules: RuleFile, instance: Instance) -> Iterator[Net]:
    space = _Space(rules, [instance], [[label] for label in rules.pairs.values()])
    center, contexts = space.net(instance.center.children[0], instance.binding), space.contexts(instance)
    if instance.arrow.startswith("/"):
        yield space.without(space.filled(contexts, center))
    if instance.arrow.endswith(">"):
        yield space.without(space.filled(space.outside(contexts), center))
    if instance.arrow.startswith("<"):
        same = [
            (0, a, b, 0)
            for (upper, _), a in rules.pairs.items()
            for (other, _), b in rules.pairs.items()
            if upper == other
        ]
        dropped = [(0, label, EPS, 0) for (upper, _), label in rules.pairs.items() if upper == EPS]
        yield space.without(space.filled(contexts, minus(image(center, graph([*same, *dropped], [0])), center)))


class _Space:
    """The pairs in classes that these rules can't tell apart. Its networks use the first label of each."""

    def __init__(self, rules: RuleFile, instances: Sequence[Instance], apart: Iterable[Collection[int]]) -> None:
        rules.compilation.announce(f"the rule {instances[0].title}", rules.place(instances[0].title))
        self._rules = rules
        self._defined: dict[int, Net] = {}
        named = {
            rules.matching(*leaf)
            for own in instances
            for tree in own.trees()
            for leaf in self._leaves(tree, own.binding, set())
        }
        sets = [*named, *map(frozenset, apart), {rules.pairs[EDGE]}]
        diacritics = {label for (upper, _), label in rules.pairs.items() if upper in rules.diacritics}
        self._skipped = diacritics.difference(*(own for own in named if len(own) < len(rules.pairs)))
        members: defaultdict[tuple[bool, ...], list[int]] = defaultdict(list)
        for label in rules.pairs.values():
            if label not in self._skipped:
                members[tuple(label in own for own in sets)].append(label)
        self._classes = {group[0]: group for group in members.values()}
        self._any = one_of(self._classes)
        self._all = star(self._any)
        edge = self.of([rules.pairs[EDGE]])
        inner = star(minus(self._any, edge))
        self.words_with_hole = concat(edge, inner, HOLE, inner, edge)

    def _leaves(self, tree: Any, binding: Binding, seen: set[int]) -> Iterator[tuple[Token, Binding]]:
        for token in tokens_of(tree):
            if (body := self._rules.definition(token, binding)) is None:
                yield token, binding
            elif id(body) not in seen:
                seen.add(id(body))
                yield from self._leaves(body, {}, seen)

    def of(self, labels: Iterable[int]) -> Net:
        return one_of([label for label in labels if label in self._classes])

    def contexts(self, instance: Instance) -> Net:
        def around(node: Any) -> Net:
            sides = ([self.net(side, instance.binding) for side in context.children] for context in node.children)
            return union(*(concat(concat(self._all, left), HOLE, concat(right, self._all)) for left, right in sides))

        contexts = around(instance.contexts)
        return contexts if instance.exceptions is None else minus(contexts, around(instance.exceptions))

    def outside(self, contexts: Net) -> Net:
        return minus(concat(self._all, HOLE, self._all), contexts)

    def filled(self, contexts: Net, center: Net) -> Net:
        return operators.substitute_net(contexts, (MARKER, MARKER), center)

    def without(self, faulty: Net) -> Net:
        """All other strings, over every pair."""
        allowed = minus(self._all, faulty)
        return (
            allowed
            if allowed.is_empty
            else Net(machine(operators.with_loops(restored(allowed.arcs, self._classes), self._skipped)))
        )

    def net(self, node: Any, binding: Binding) -> Net:
        if isinstance(node, Token):
            return self._leaf(node, binding)
        nets = [self.net(child, binding) for child in node.children if getattr(child, "type", "PAIR") == "PAIR"]
        signs = [str(child) for child in node.children if getattr(child, "type", "PAIR") != "PAIR"]
        match node.data, signs:
            case "regex", _:
                for sign, other in zip(signs, nets[1:], strict=True):
                    nets[0] = CHOICES[sign](nets[0], other)
                return nets[0]
            case "sequence", _:
                return nets[0] if len(nets) == 1 else concat(*nets)
            case "ignoring", _:
                return operators.ignore(*nets)
            case "optional", _:
                return operators.optional(*nets)
            case "power", [count]:
                numbers = [int(number) for number in re.findall(r"\d+", count)]
                return operators.power(nets[0], min(numbers), max(numbers))
            case _, ["*" | "+" as sign]:
                return star(*nets) if sign == "*" else operators.plus(*nets)
            case _, ["~" | "\\" as sign]:
                return minus(self._all if sign == "~" else self._any, nets[0])
        once = concat(self._all, nets[0], self._all)
        return once if signs == ["$"] else minus(once, concat(once, once))

    def _leaf(self, token: Token, binding: Binding) -> Net:
        if (body := self._rules.definition(token, binding)) is not None:
            if id(body) not in self._defined:
                self._defined[id(body)] = self.net(body, {})
            return self._defined[id(body)]
        if self._rules.sides(token, binding) == ("0", "0"):
            return EMPTY_STRING
        if not (labels := self._rules.matching(token, binding)):
            problem = f"no declared pair fits {token}, so it never matches. Add such pairs to the Alphabet."
            self._rules.compilation.warn(problem, self._rules.place(token))
        return self.of(labels)
