"""Each two-level rule as the language of the pair strings that it allows.

A rule's contexts are the strings with one hole where its center may stand. Filling the hole with
what mustn't stand there gives the strings that break the rule (Yli-Jyrä and Koskenniemi 2004).

    y:i /<= _ s    a prohibition forbids y:i in the context
    y:i  => _ s    a restriction forbids y:i outside the context
    y:i <=  _ s    a coercion forbids every other spelling of y in the context
    y:i <=> _ s    is a restriction and a coercion
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from lark import Token

from fstmorph.grammar.calculus.composition import image
from fstmorph.grammar.calculus.labels import EPSILON_LABEL
from fstmorph.grammar.calculus.memo import key_of
from fstmorph.grammar.calculus.net import EMPTY_STRING, Net, graph
from fstmorph.grammar.calculus.operators import intersect, minus, union
from fstmorph.grammar.twolc.application import Constraint
from fstmorph.grammar.twolc.reading import Instance, RuleFile, is_pair_token, pair_tokens
from fstmorph.grammar.twolc.space import PairSpace
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.runtime.errors import GrammarError


class _Coercion(NamedTuple):
    """The <= half of a rule, for one pair of its center."""

    instance: Instance
    label: int  # of the pair
    upper: int  # the pair's lexical symbol


def constraints(rules: RuleFile) -> Iterator[Constraint]:
    """Yield languages of pair strings. A word obeys all the rules if it is in all the languages.

    As in hfst, the => rules for one pair pool their contexts. With `resolve_conflicts`, the <= rules for one
    lexical symbol are weighed against each other.
    """
    restrictions: defaultdict[int, list[Instance]] = defaultdict(list)  # by the label of the pair
    coercions: defaultdict[Hashable, list[_Coercion]] = defaultdict(list)  # in groups that are weighed together
    upper_of = {label: pair.upper for pair, label in rules.pairs.items()}
    resolves_conflicts = rules.compilation.project.resolve_conflicts
    kept = _KeptLanguages(rules)
    for instance in rules.instances:
        if instance.center.data == "long_center":
            for language in kept.languages("long", [instance], partial(_long_center_languages, rules, instance)):
                yield Constraint(language, (instance.title,), frozenset(rules.pairs.values()))
            continue
        center = _center_labels(rules, instance)
        if instance.prohibits:
            [language] = kept.languages("/<=", [instance], partial(_prohibition, rules, instance, center))
            yield Constraint(language, (instance.title,), frozenset(center))
        for label in center:
            if instance.restricts:
                restrictions[label].append(instance)
            if instance.coerces:
                coercion = _Coercion(instance, label, upper_of[label])
                group = coercion.upper if resolves_conflicts else coercion
                coercions[group].append(coercion)

    labels_by_instances: defaultdict[tuple[Instance, ...], list[int]] = defaultdict(list)
    for label, instances in restrictions.items():  # pairs with the same rules share a language
        labels_by_instances[tuple(instances)].append(label)
    for pooled, labels in labels_by_instances.items():
        [language] = kept.languages(("=>", labels), pooled, partial(_restriction, rules, pooled, labels))
        yield Constraint(language, tuple(instance.title for instance in pooled), frozenset(labels), only_allows=True)
    for competing in coercions.values():
        instances = [coercion.instance for coercion in competing]
        what = "<=", [coercion.label for coercion in competing]
        languages = kept.languages(what, instances, partial(_coercions, rules, competing))
        for coercion, language in zip(competing, languages, strict=True):
            yield Constraint(language, (coercion.instance.title,), frozenset({coercion.label}))


class _KeptLanguages:
    """Keeps the languages of each rule for the next compilation, in which the rule may stand on another line."""

    def __init__(self, rules: RuleFile) -> None:
        self._compilation = rules.compilation
        names = [[rules.compilation.labels.name(label) for label in pair] for pair in rules.pairs]
        self._declarations = key_of((names, rules.pairs, rules.sets, rules.definitions, rules.diacritics))

    def languages(self, what: object, instances: Sequence[Instance], compute: Callable[[], Iterable[Net]]) -> list[Net]:
        rules = [(one.arrow, one.trees(), one.binding) for one in instances]
        return self._compilation.kept((self._declarations, what, rules), lambda: list(compute()))


def _center_labels(rules: RuleFile, instance: Instance) -> list[int]:
    """Return the labels of the pairs in a plain center, which is one pair or a choice of several."""
    if not all(map(_is_choice_of_pairs, instance.center.iter_subtrees())):
        problem = "a rule's center is one pair, or several with |. Put a longer one in <[ ]>, and use ==> or <==."
        raise GrammarError(problem, rules.place(instance.title))
    labels: set[int] = set()
    for token in pair_tokens(instance.center):
        labels |= rules.matching(token, instance.binding)
    if not labels:
        problem = "no declared pair fits this center, so the rule does nothing. Add its pairs to the Alphabet."
        rules.compilation.warn(Kind.UNDECLARED_PAIR, problem, rules.place(instance.center))
    return sorted(labels)


def _is_choice_of_pairs(node: Any) -> bool:
    """Tell whether this node, leaving aside those below it, does no more than choose among its children."""
    if node.data == "sequence":
        return len(node.children) == 1
    signs = [child for child in node.children if isinstance(child, Token) and not is_pair_token(child)]
    return node.data in ("center", "regex") and all(sign == "|" for sign in signs)


def _prohibition(rules: RuleFile, instance: Instance, center: Sequence[int]) -> Iterator[Net]:
    space = PairSpace(rules, [instance], apart=[center])
    yield space.forbidding(space.one_of(center), space.contexts(instance))


def _restriction(rules: RuleFile, instances: Sequence[Instance], labels: Sequence[int]) -> Iterator[Net]:
    """Yield the language that allows some pairs only in the contexts of their => rules."""
    space = PairSpace(rules, instances, apart=[labels])
    pooled_contexts = union(*map(space.contexts, instances))
    yield space.forbidding(space.one_of(labels), space.outside(pooled_contexts))


def _coercions(rules: RuleFile, coercions: Sequence[_Coercion]) -> Iterator[Net]:
    """Yield a language for each of some coercions of one lexical symbol. It forbids the symbol's other spellings."""
    upper = coercions[0].upper
    spellings = {label for pair, label in rules.pairs.items() if pair.upper == upper}
    instances = [coercion.instance for coercion in coercions]
    space = PairSpace(rules, instances, apart=[spellings, *([coercion.label] for coercion in coercions)])
    contexts = _narrowest_winning(space, [space.contexts(instance) for instance in instances])
    for coercion, context in zip(coercions, contexts, strict=True):
        wrong_spellings = [space.one_of(spellings - {coercion.label})]
        if upper == EPSILON_LABEL:  # an insertion is also broken by inserting nothing
            wrong_spellings.append(EMPTY_STRING)
        yield space.forbidding(union(*wrong_spellings), context)


def _narrowest_winning(space: PairSpace, contexts: Sequence[Net]) -> list[Net]:
    """Where one rule's contexts lie within another's, take them out of the wider, so that the narrower rule wins."""

    def lies_within(narrow: Net, wide: Net) -> bool:
        in_words = intersect(narrow, space.words_with_hole)
        return not in_words.is_empty and minus(in_words, wide).is_empty

    resolved = list(contexts)
    for later in range(1, len(resolved)):
        for earlier in range(later):
            if lies_within(resolved[later], resolved[earlier]):
                resolved[earlier] = minus(resolved[earlier], resolved[later])
            elif lies_within(resolved[earlier], resolved[later]):
                resolved[later] = minus(resolved[later], resolved[earlier])
    return resolved


def _long_center_languages(rules: RuleFile, instance: Instance) -> Iterator[Net]:
    """Yield the languages of a rule whose center is any expression, in `<[ ]>`. It is pooled with no other rule."""
    space = PairSpace(rules, [instance], apart=[[label] for label in rules.pairs.values()])
    center = space.language(instance.center.children[0], instance.binding)
    contexts = space.contexts(instance)
    if instance.prohibits:
        yield space.forbidding(center, contexts)
    if instance.restricts:
        yield space.forbidding(center, space.outside(contexts))
    if instance.coerces:
        yield space.forbidding(minus(_respellings(rules, center), center), contexts)


def _respellings(rules: RuleFile, center: Net) -> Net:
    """Return the center's strings with each lexical symbol spelled in any way, and with any insertion left out."""
    arcs = []
    for (pair, label), (new_pair, new_label) in product(rules.pairs.items(), repeat=2):
        if pair.upper == new_pair.upper:
            arcs.append((0, label, new_label, 0))
    arcs += [(0, label, EPSILON_LABEL, 0) for pair, label in rules.pairs.items() if pair.upper == EPSILON_LABEL]
    return image(center, graph(arcs, [0]))
