"""Applying a transducer's rules to a forest, which gives a forest of all the outputs.

A task is to transform one part of the input in one state. A first pass, from the root down, finds the tasks that can
arise and the rules that match in each. A second, from the words up, builds each task's outputs from those of the tasks
below it.

The outputs can be exponentially many, so they are not listed tree by tree. A rule may write several sister trees or
none, so an output is a sequence of forests.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from fstmorph.trees.brackets import ROOT
from fstmorph.trees.transducers.forests import Choice, Forest, trees_of_each
from fstmorph.trees.transducers.matching import STEPS_PER_RUN_MATCH, Bindings, Match, StepBudget, match_sisters
from fstmorph.trees.transducers.rules import (
    COPY,
    NodePattern,
    Pattern,
    Slot,
    TreeRule,
    Variable,
    leaves_of,
    variables_in,
)
from fstmorph.trees.writing import SlotWord

# A transducer's rules, by their state and a label that their left side's root may have.
RuleIndex = Mapping[tuple[str, str], list[TreeRule]]
# A state of the transducer, and the forest to transform in it.
_Task = tuple[str, Forest]


class _Output(NamedTuple):
    """A sequence of sister forests, and a factor on their weights."""

    sisters: tuple[Forest, ...]
    weight: float


def apply_rules(rules: RuleIndex, state: str, root: Forest) -> list[tuple[Forest, float]]:
    """Return all that the rules make of a forest, as weighted forests.

    Several sisters go under a ROOT, and an empty output is dropped.
    """
    budget = StepBudget()
    matches = _find_matches(rules, (state, root), budget)
    builder = _OutputBuilder(budget)
    for task in sorted(matches, key=lambda task: task[1].height):
        builder.do_task(task, matches[task])
    return [
        (sisters[0] if len(sisters) == 1 else Forest([Choice(ROOT, sisters)]), weight)
        for sisters, weight in builder.outputs[state, root]
        if sisters
    ]


def word_of(pattern: Slot | str) -> Choice:
    """Return the word that a right side writes for a word, or for a slot with a lemma."""
    if isinstance(pattern, str):
        return Choice(pattern, lemma=pattern.lower())
    assert isinstance(pattern.lemma, str)
    return Choice(SlotWord.of(pattern.lemma, pattern.constraint), lemma=pattern.lemma)


def _find_matches(rules: RuleIndex, first_task: _Task, budget: StepBudget) -> dict[_Task, list[tuple[TreeRule, Match]]]:
    """Return every task that the first leads to, with its rules and their matches."""
    matches: dict[_Task, list[tuple[TreeRule, Match]]] = {}
    queue = [first_task]
    for task in queue:
        state, forest = task
        if task in matches or state == COPY:
            continue
        matches[task] = []
        for label in dict.fromkeys(choice.label for choice in forest.choices):
            for rule in rules.get((state, label), ()):
                for match in match_sisters([rule.left._replace(labels=(label,))], [forest], budget):
                    matches[task] += [(rule, settled) for settled in _settled(rule, match, budget)]
        for rule, match in matches[task]:
            for variable in variables_in(rule.right):
                queue += [(variable.state, bound) for bound in match.bindings[variable.name]]
    return matches


def _settled(rule: TreeRule, match: Match, budget: StepBudget) -> Iterator[Match]:
    """Yield the match with the weight of what the rule drops, for each tree of what it needs as a single tree.

    That is what it uses twice, since both uses must get the same tree, and what it makes slots of.
    """
    unsettled = {name: bound for name, bound in match.bindings.items() if not all(one.is_one_tree for one in bound)}
    if not unsettled:
        yield match
        return
    uses = Counter(variable.name for variable in variables_in(rule.right))
    slots = (leaf.lemma for leaf in leaves_of(rule.right) if isinstance(leaf, Slot))
    uses.update(lemma.name for lemma in slots if isinstance(lemma, Variable))
    dropped_weight = math.prod(forest.total for name, bound in unsettled.items() if not uses[name] for forest in bound)
    names = [name for name in unsettled if uses[name] > 1]
    forests = [forest for name in names for forest in unsettled[name]]
    budget.spend(STEPS_PER_RUN_MATCH * (math.prod(forest.tree_count for forest in forests) - 1))
    for trees, weight in trees_of_each(forests):
        remaining = iter(trees)
        single_trees = {name: tuple(islice(remaining, len(unsettled[name]))) for name in names}
        yield Match({**match.bindings, **single_trees}, match.weight * dropped_weight * weight)


class _OutputBuilder:
    """Builds the outputs, a task at a time."""

    def __init__(self, budget: StepBudget) -> None:
        self._budget = budget
        self.outputs: dict[_Task, list[_Output]] = {}

    def do_task(self, task: _Task, matches: Sequence[tuple[TreeRule, Match]]) -> None:
        """Build a task's outputs. The tasks of the forests below it must have been done."""
        outputs = []
        for rule, match in matches:
            outputs += self._write_patterns(rule.right, match.bindings, rule.weight * match.weight)
        self.outputs[task] = self._merged(outputs)

    def _write_patterns(self, patterns: Sequence[Pattern], bindings: Bindings, weight: float) -> list[_Output]:
        """Return the outputs of a rule's right side, or of the children of a node in it."""
        parts: list[list[_Output]] = []
        for pattern in patterns:
            if isinstance(pattern, Variable) and pattern.state == COPY:
                parts.append([_Output(tuple(bindings[pattern.name]), 1.0)])
            elif isinstance(pattern, Variable):
                parts += [self.outputs[pattern.state, forest] for forest in bindings[pattern.name]]
            elif isinstance(pattern, NodePattern):
                parts.append(self._write_node(pattern, bindings))
            else:
                parts += [[self._new_output([word])] for word in _words_to_write(pattern, bindings)]
        return self._concatenate(parts, weight)

    def _write_node(self, pattern: NodePattern, bindings: Bindings) -> list[_Output]:
        """Return the outputs of a node of a right side. Where it is left with no children, it vanishes."""
        child_outputs = self._write_patterns(pattern.children, bindings, weight=1.0)
        choices = [Choice(pattern.labels[0], children, weight) for children, weight in child_outputs if children]
        vanished = [output for output in child_outputs if not output.sisters]
        return [self._new_output(choices), *vanished] if choices else vanished

    def _concatenate(self, parts: Sequence[list[_Output]], weight: float) -> list[_Output]:
        """Return every way to join one output of each part, in order, each times `weight`."""
        joined = [_Output((), weight)]
        for part in parts:
            self._budget.spend(len(joined) * len(part))
            joined = [
                _Output(prefix.sisters + output.sisters, prefix.weight * output.weight)
                for prefix in joined
                for output in part
            ]
        return joined

    def _merged(self, outputs: list[_Output]) -> list[_Output]:
        """Make one output of those that are one tree, and one of the empty ones, so that they don't multiply."""
        single_trees = [output for output in outputs if len(output.sisters) == 1]
        if len(single_trees) > 1:
            choices = [choice.times(weight) for (forest,), weight in single_trees for choice in forest.choices]
            outputs = [self._new_output(choices), *(output for output in outputs if len(output.sisters) != 1)]
        empty_weights = [output.weight for output in outputs if not output.sisters]
        if len(empty_weights) > 1:
            outputs = [*(output for output in outputs if output.sisters), _Output((), sum(empty_weights))]
        return outputs

    def _new_output(self, choices: list[Choice]) -> _Output:
        self._budget.spend(len(choices))
        return _Output((Forest(choices),), 1.0)


def _words_to_write(pattern: Slot | str, bindings: Bindings) -> list[Choice]:
    """Return the words that a word or slot of a right side stands for. `{$x}` is a slot for each word under `$x`."""
    if isinstance(pattern, Slot) and isinstance(pattern.lemma, Variable):
        lemmas = [lemma for tree in bindings[pattern.lemma.name] for lemma in tree.lemmas()]
        return [word_of(pattern._replace(lemma=lemma)) for lemma in lemmas]
    return [word_of(pattern)]
