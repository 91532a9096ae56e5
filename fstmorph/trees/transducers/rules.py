"""A transducer's rules, and the file that holds them. docs/trees.md has the syntax."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fstmorph.runtime.errors import GrammarError, Place, did_you_mean, shorten
from fstmorph.runtime.limits import MAX_TREE_DEPTH

TOKEN = re.compile(r'\s*(?:(#(?:\s.*)?$)|("(?:[^"\\]|\\.)+"|[()]|[^\s()]+))', re.DOTALL)
VARIABLE = re.compile(r"(?:([\w-]+)\.)?\$(\w+)(?::([^*]+))?(\*)?")
SLOT = re.compile(r"\{([^{}:]+)(?::([^{}]*))?\}")
PLAIN = re.compile(r'(?!->$|#$|@$|[\w-]+\.\$\w|\$\w|\{.)[^\s()"|]+')
ARROW = "->"


class Variable(NamedTuple):
    """On the left it may ask for `labels`, and on the right go on in a `state`. A run is any number of sisters."""

    name: str
    labels: tuple[str, ...] = ()
    state: str = ""
    is_run: bool = False


class Slot(NamedTuple):
    """On the left, any form of the lemma, or with ! of another. On the right, a slot for it, or for a variable's."""

    lemma: str | Variable
    constraint: str = ""


class Node(NamedTuple):
    labels: tuple[str, ...]
    children: tuple["Pattern", ...]


Pattern = Node | Variable | Slot | str


class TreeRule(NamedTuple):
    state: str
    left: Node
    right: tuple[Pattern, ...]
    weight: float = 1.0

    def __str__(self) -> str:
        return f"{self.state} {written(self.left)} {ARROW} {' '.join(map(written, self.right))} @ {self.weight:.6g}"


def written(pattern: Pattern) -> str:
    if isinstance(pattern, Node):
        return f"({'|'.join(map(written, pattern.labels))} {' '.join(map(written, pattern.children))})"
    if isinstance(pattern, Variable):
        name, labels, state, is_run = pattern
        return f"{state}{'.' * bool(state)}${name}{':' * bool(labels)}{'|'.join(labels)}{'*' * is_run}"
    if isinstance(pattern, Slot):
        return f"{{{written(pattern.lemma)}{':' * bool(pattern.constraint)}{pattern.constraint}}}"
    return pattern if PLAIN.fullmatch(pattern) else '"' + re.sub(r'(["\\])', r"\\\1", pattern) + '"'


def variables(patterns: Iterable[Pattern]) -> Iterator[Variable]:
    for own in patterns:
        if isinstance(own, Variable):
            yield own
        elif not isinstance(own, str):
            yield from variables(own.children if isinstance(own, Node) else [own.lemma])


def read_rules(lines: Iterable[tuple[int, str]], name: str) -> list[TreeRule]:
    """A rule starts at the start of a line, and indented lines go on with it."""
    groups: list[list[tuple[str, Place]]] = []
    for number, line in lines:
        tokens = [(own[2], Place(name, number, own.start(2) + 1, line)) for own in TOKEN.finditer(line) if own[2]]
        groups += [[]] * bool(tokens and not (groups and line[0].isspace()))
        groups[-1:] = [own + tokens for own in groups[-1:]]
    readers = list(map(_Reader, groups))
    if not (rules := [reader.rule() for reader in readers]):
        raise GrammarError(f"there is no rule. Write one as: start (S $a $b) {ARROW} (S $b $a)", Place(name))
    states = {rule.state for rule in rules}
    for variable, place in (own for reader in readers for own in reader.used):
        if variable.state and variable.state not in states:
            raise GrammarError(f"no rule has the state {variable.state}.{did_you_mean(variable.state, states)}", place)
    return rules


class _Reader:
    def __init__(self, tokens: list[tuple[str, Place]]) -> None:
        self._tokens, self._start, self._is_left = tokens[::-1], tokens[0][1], True
        self._bound: dict[str, Variable] = {}
        self.used: list[tuple[Variable, Place]] = []

    def rule(self) -> TreeRule:
        state, place = self._tokens.pop()
        left = self._patterns((ARROW,), 0) if re.fullmatch(r"[\w-]+", state) else []
        if len(left) != 1 or not isinstance(left[0], Node) or not self._tokens:
            raise GrammarError(
                f"a rule is a state, one tree, {ARROW} and what it becomes, as in: q (S $a) {ARROW} $a", place
            )
        self._is_left, _ = False, self._tokens.pop()
        right, weight = self._patterns(("@",), 0), 1.0
        if self._tokens:
            text, place = " ".join(own for own, _ in self._tokens[-2::-1]), self._tokens[-1][1]
            weight = float(text) if re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text) else math.inf
            if weight == math.inf:
                raise GrammarError(f"{shorten(text)} is no weight. Give a number from 0 up, as in @ 0.5.", place)
        return TreeRule(state, left[0], tuple(right), weight)

    def _patterns(self, stops: tuple[str, ...], depth: int) -> list[Pattern]:
        patterns: list[Pattern] = []
        while self._tokens and self._tokens[-1][0] not in stops:
            token, place = self._tokens.pop()
            if token in (")", ARROW):
                raise GrammarError(
                    "this bracket closes nothing."
                    if token == ")"
                    else f"a rule has one {ARROW}. Quote a word that is one.",
                    place,
                )
            patterns.append(self._node(place, depth + 1) if token == "(" else self._leaf(token, place))
        return patterns

    def _node(self, start: Place, depth: int) -> Node:
        if depth > MAX_TREE_DEPTH:
            raise GrammarError(f"the rule is nested over {MAX_TREE_DEPTH} deep. Check its brackets.", start)
        label, children = self._tokens.pop()[0] if self._tokens else "", self._patterns((")", ARROW, "@"), depth)
        if not self._tokens or self._tokens.pop()[0] != ")":
            raise GrammarError("this bracket is left open. Close it, or indent the line that goes on with it.", start)
        labels = (_unquoted(label),) if label[0] == '"' else tuple(label.split("|"))
        if label in "()" or not children or (len(labels) > 1 and not self._is_left):
            raise GrammarError("a node has a label and children. Only on the left may it offer several labels.", start)
        return Node(labels, tuple(children))

    def _leaf(self, token: str, place: Place) -> Pattern:
        if slot := SLOT.fullmatch(token):
            lemma = self._variable(own, place) if (own := VARIABLE.fullmatch(slot[1])) else slot[1]
            if self._is_left and (slot[2] or own):
                raise GrammarError("on the left, braces hold just a lemma, as in {be}.", place)
            return Slot(lemma, slot[2] or "")
        return self._variable(own, place) if (own := VARIABLE.fullmatch(token)) else _unquoted(token)

    def _variable(self, match: re.Match[str], place: Place) -> Variable:
        variable = Variable(match[2], tuple(match[3].split("|")) if match[3] else (), match[1] or "", bool(match[4]))
        if variable.state if self._is_left else variable.labels:
            raise GrammarError(
                "a variable has labels only on the left, as $x:NP, and a state only on the right, as q.$x.", place
            )
        if self._is_left:
            if self._bound.setdefault(variable.name, variable) is not variable:
                raise GrammarError(f"${variable.name} is bound twice. Give each variable its own name.", place)
            return variable
        if variable.name not in self._bound:
            bound = ", ".join(f"${name}" for name in self._bound) or "none"
            raise GrammarError(f"${variable.name} is unbound: the left side has {bound}.", place)
        self.used.append((variable, place))
        return variable._replace(is_run=self._bound[variable.name].is_run)


def _unquoted(token: str) -> str:
    return re.sub(r"\\(.)", r"\1", token[1:-1]) if len(token) > 2 and token[0] == token[-1] == '"' else token
