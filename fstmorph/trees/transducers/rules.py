"""A transducer's rules, and how they are written. docs/trees.md has the syntax, and `reading` reads it.

In the rule `q (S $a (VP {be} $rest*)) -> (S r.$a $rest) @ 0.5`, the state is `q`, `(S ...)` and `(VP ...)` are each a
`NodePattern`, `$a` and `$rest` are each a `Variable`, and `{be}` is a `Slot`. A word is a plain string.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

ARROW = "->"
WEIGHT_MARK = "@"
NEGATION = "!"
COPY = ""  # the state of a variable that names none, as in `$x`: its input is copied as it is

# A word or label that reads back as itself without quotes.
NEEDS_NO_QUOTES = re.compile(
    r"""
    (?! ->$ | \#$ | @$ )          # not the arrow, the start of a comment or the weight's mark
    (?! [\w-]+\.\$\w | \$\w )     # not like a variable, with or without a state
    (?! \{. )                     # not like a slot
    [^\s()"|]+
    """,
    re.VERBOSE,
)


class Variable(NamedTuple):
    """A part of the input that the left side binds, and that the right side copies or transforms."""

    name: str
    labels: tuple[str, ...] = ()  # on the left, those that its node may have; with none, it takes any tree or word
    state: str = COPY  # on the right, the state that transforms it; with none, it is copied
    is_run: bool = False  # whether it stands for any number of sisters, as `$x*` does


class Slot(NamedTuple):
    """A lemma in braces.

    On the left it matches any form of the lemma, or if it is negated any other word. On the right it writes a slot
    for the inflector, of the lemma, or of each word that the variable holds.
    """

    lemma: str | Variable
    constraint: str = ""  # on the right, what the form's tag must have, such as `Tense=Past`
    is_negated: bool = False  # on the left, as in `{!be}`


class NodePattern(NamedTuple):
    """A node over further patterns. On the left it matches any of its labels, and on the right it has just one."""

    labels: tuple[str, ...]
    children: tuple["Pattern", ...]


Pattern = NodePattern | Variable | Slot | str


class TreeRule(NamedTuple):
    """One rule of a tree transducer. `str` gives its line in a rule file.

    Attributes:
        state: The state in which the rule applies.
        left: The pattern that a tree must match.
        right: The patterns of the sister trees that take its place.
        weight: The factor that the rule adds to a derivation's weight.
    """

    state: str
    left: NodePattern
    right: tuple[Pattern, ...]
    weight: float = 1.0

    def __str__(self) -> str:
        return f"{self.state} {format_sides([self.left], self.right, self.weight)}"


def format_sides(left: Iterable[Pattern], right: Iterable[Pattern], weight: float) -> str:
    """Return a rule's line without its state."""
    left_text = " ".join(map(_format_pattern, left))
    right_text = " ".join(map(_format_pattern, right))
    return f"{left_text} {ARROW} {right_text} {WEIGHT_MARK} {weight:.12g}"


def leaves_of(patterns: Iterable[Pattern]) -> Iterator[Variable | Slot | str]:
    """Yield all of the patterns but their nodes, from left to right."""
    for pattern in patterns:
        if isinstance(pattern, NodePattern):
            yield from leaves_of(pattern.children)
        else:
            yield pattern


def variables_in(patterns: Iterable[Pattern]) -> Iterator[Variable]:
    """Yield the variables of the patterns from left to right, at any depth, and also those in slots."""
    for leaf in leaves_of(patterns):
        inner = leaf.lemma if isinstance(leaf, Slot) else leaf
        if isinstance(inner, Variable):
            yield inner


def _format_pattern(pattern: Pattern) -> str:
    """Return a pattern as a rule file writes it."""
    if isinstance(pattern, NodePattern):
        labels = "|".join(map(_quote_if_needed, pattern.labels))
        children = " ".join(map(_format_pattern, pattern.children))
        return f"({labels} {children})"
    if isinstance(pattern, Variable):
        return _format_variable(pattern)
    if isinstance(pattern, Slot):
        constraint = f":{pattern.constraint}" if pattern.constraint else ""
        lemma = pattern.lemma if isinstance(pattern.lemma, str) else _format_variable(pattern.lemma)
        return "{" + NEGATION * pattern.is_negated + lemma + constraint + "}"
    return _quote_if_needed(pattern)


def _format_variable(variable: Variable) -> str:
    """Return a variable as a rule file writes it, such as `$x:NP`, `q.$x` or `$rest*`."""
    text = f"${variable.name}"
    if variable.state:
        text = f"{variable.state}.{text}"
    if variable.labels:
        text += ":" + "|".join(variable.labels)
    if variable.is_run:
        text += "*"
    return text


def _quote_if_needed(word: str) -> str:
    if NEEDS_NO_QUOTES.fullmatch(word):
        return word
    escaped = word.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"'
