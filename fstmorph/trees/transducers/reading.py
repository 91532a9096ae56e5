"""Reading a transducer's rule file. docs/trees.md has the syntax.

The lines are split into tokens, the tokens are grouped into rules, and each rule is read by recursive descent:

    rule    = STATE node "->" pattern* ["@" WEIGHT]
    pattern = node | VARIABLE | SLOT | WORD
    node    = "(" LABELS pattern+ ")"
"""

import math
import re
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from fstmorph.runtime.errors import GrammarError, Place, did_you_mean, shorten
from fstmorph.runtime.limits import MAX_TREE_DEPTH
from fstmorph.trees.transducers.rules import (
    ARROW,
    NEGATION,
    WEIGHT_MARK,
    NodePattern,
    Pattern,
    Slot,
    TreeRule,
    Variable,
)

TOKEN_OR_COMMENT = re.compile(
    r"""
    \s* (?:
        \# (?: \s.* )? $                # a comment; a # with no space after it starts a word
      | (?P<token>
            " (?: [^"\\] | \\. )+ "     # a quoted word
          | [()]
          | [^\s()]+
        )
    )
    """,
    re.VERBOSE | re.DOTALL,
)
STATE = re.compile(r"[\w-]+")
# $x, q.$x, $x:NP|S or $x*
VARIABLE = re.compile(r"(?:(?P<state>[\w-]+)\.)?\$(?P<name>\w+)(?::(?P<labels>[^*]+))?(?P<star>\*)?")
# {be}, {be:Tense=Past} or {$x:Tense=Past}
SLOT = re.compile(r"\{(?P<lemma>[^{}:]+)(?::(?P<constraint>[^{}]*))?\}")
# A decimal number with no sign, and perhaps an exponent.
WEIGHT = re.compile(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


class _Token(NamedTuple):
    text: str
    place: Place


def read_rules(lines: Iterable[tuple[int, str]], file_name: str) -> list[TreeRule]:
    """Return the rules of a file's numbered lines.

    Raises:
        GrammarError: There is no rule, a rule is malformed, or one goes on in a state that has no rules.
    """
    rules = []
    state_mentions = []
    for tokens in _tokens_by_rule(lines, file_name):
        reader = _RuleReader(tokens)
        rules.append(reader.read_rule())
        state_mentions += reader.state_mentions
    if not rules:
        raise GrammarError(f"there is no rule. Write one as: start (S $a $b) {ARROW} (S $b $a)", Place(file_name))
    states = {rule.state for rule in rules}
    for state, place in state_mentions:
        if state not in states:
            raise GrammarError(f"no rule has the state {state}.{did_you_mean(state, states)}", place)
    return rules


def _tokens_by_rule(lines: Iterable[tuple[int, str]], file_name: str) -> list[list[_Token]]:
    """Split the lines into each rule's tokens. A rule starts a line, and indented lines go on with it."""
    groups: list[list[_Token]] = []
    for line_number, line in lines:
        tokens = [
            _Token(match["token"], Place(file_name, line_number, match.start("token") + 1, line))
            for match in TOKEN_OR_COMMENT.finditer(line)
            if match["token"]
        ]
        if not tokens:
            continue
        if groups and line[0].isspace():
            groups[-1] += tokens
        else:
            groups.append(tokens)
    return groups


class _RuleReader:
    """Reads the tokens of one rule."""

    def __init__(self, tokens: list[_Token]) -> None:
        self._tokens = deque(tokens)  # those not yet read
        self._is_left_side = True
        self._bound: dict[str, Variable] = {}  # the left side's variables, by name
        # The states that the right side goes on in. They can be checked only when every rule has been read.
        self.state_mentions: list[tuple[str, Place]] = []

    def read_rule(self) -> TreeRule:
        """Read a state, one tree, the arrow, what the tree becomes, and perhaps a weight."""
        state = self._tokens.popleft()
        left = self._read_patterns(until=(ARROW,), depth=0) if STATE.fullmatch(state.text) else []
        if len(left) != 1 or not isinstance(left[0], NodePattern) or not self._tokens:
            raise GrammarError(
                f"a rule is a state, one tree, {ARROW} and what it becomes, as in: q (S $a) {ARROW} $a", state.place
            )
        self._tokens.popleft()  # the arrow
        self._is_left_side = False
        right = self._read_patterns(until=(WEIGHT_MARK,), depth=0)
        weight = self._read_weight() if self._tokens else 1.0
        return TreeRule(state.text, left[0], tuple(right), weight)

    def _read_weight(self) -> float:
        """Read the weight's mark and all that follows it, which must be one finite number."""
        mark = self._tokens.popleft()
        text = " ".join(token.text for token in self._tokens)
        if not WEIGHT.fullmatch(text) or math.isinf(float(text)):
            raise GrammarError(f"{shorten(text)} is no weight. Give a number from 0 up, as in @ 0.5.", mark.place)
        return float(text)

    def _read_patterns(self, until: tuple[str, ...], depth: int) -> list[Pattern]:
        """Read sister patterns, up to the rule's end or one of the tokens `until`, which is left unread."""
        patterns: list[Pattern] = []
        while self._tokens and self._tokens[0].text not in until:
            token = self._tokens.popleft()
            if token.text == ")":
                raise GrammarError("this bracket closes nothing.", token.place)
            if token.text == ARROW:
                raise GrammarError(f"a rule has one {ARROW}. Quote a word that is one.", token.place)
            if token.text == "(":
                patterns.append(self._read_node(token.place, depth + 1))
            else:
                patterns.append(self._leaf(token))
        return patterns

    def _read_node(self, opening: Place, depth: int) -> NodePattern:
        """Read the rest of a node whose opening bracket has been read."""
        if depth > MAX_TREE_DEPTH:
            raise GrammarError(f"the rule is nested over {MAX_TREE_DEPTH} deep. Check its brackets.", opening)
        label = self._tokens.popleft().text if self._tokens else ""
        children = self._read_patterns(until=(")", ARROW, WEIGHT_MARK), depth=depth)
        if not self._tokens or self._tokens.popleft().text != ")":
            raise GrammarError("this bracket is left open. Close it, or indent the line that goes on with it.", opening)
        labels = (_unquoted(label),) if label.startswith('"') else tuple(label.split("|"))
        if label in ("(", ")") or not children or (len(labels) > 1 and not self._is_left_side):
            raise GrammarError(
                "a node has a label and children. Only on the left may it offer several labels.", opening
            )
        return NodePattern(labels, tuple(children))

    def _leaf(self, token: _Token) -> Pattern:
        """Return the slot, variable or word that a token stands for."""
        if match := SLOT.fullmatch(token.text):
            return self._slot(match, token.place)
        if match := VARIABLE.fullmatch(token.text):
            return self._variable(match, token.place)
        return _unquoted(token.text)

    def _slot(self, match: re.Match[str], place: Place) -> Slot:
        """Return the slot that a token in braces stands for. On the left side it may hold only a plain lemma."""
        variable_match = VARIABLE.fullmatch(match["lemma"])
        lemma = self._variable(variable_match, place) if variable_match else match["lemma"]
        constraint = match["constraint"] or ""
        if self._is_left_side and (constraint or variable_match):
            raise GrammarError("on the left, braces hold just a lemma, as in {be}.", place)
        if self._is_left_side and match["lemma"].startswith(NEGATION) and match["lemma"] != NEGATION:
            return Slot(match["lemma"].removeprefix(NEGATION), is_negated=True)
        return Slot(lemma, constraint)

    def _variable(self, match: re.Match[str], place: Place) -> Variable:
        """Return the variable that a token stands for. The left side binds it, and the right side uses it."""
        labels = tuple(match["labels"].split("|")) if match["labels"] else ()
        variable = Variable(match["name"], labels, state=match["state"] or "", is_run=bool(match["star"]))
        misplaced_part = variable.state if self._is_left_side else variable.labels
        if misplaced_part:
            raise GrammarError(
                "a variable has labels only on the left, as $x:NP, and a state only on the right, as q.$x.", place
            )
        return self._bind(variable, place) if self._is_left_side else self._use(variable, place)

    def _bind(self, variable: Variable, place: Place) -> Variable:
        """Note a variable of the left side, and return it."""
        if variable.name in self._bound:
            raise GrammarError(f"${variable.name} is bound twice. Give each variable its own name.", place)
        self._bound[variable.name] = variable
        return variable

    def _use(self, variable: Variable, place: Place) -> Variable:
        """Check a variable of the right side, and return it as a run if the left side bound it as one."""
        if variable.name not in self._bound:
            bound_names = ", ".join(f"${name}" for name in self._bound) or "none"
            raise GrammarError(f"${variable.name} is unbound: the left side has {bound_names}.", place)
        if variable.state:
            self.state_mentions.append((variable.state, place))
        return variable._replace(is_run=self._bound[variable.name].is_run)


def is_slot_lemma(word: str) -> bool:
    """Return whether a word in braces would be read as a slot for that lemma."""
    return bool(re.fullmatch(r"[^{}:()\s]+", word)) and not VARIABLE.fullmatch(word)


def _unquoted(text: str) -> str:
    """Return a quoted word without its quotes and escaping backslashes, and any other word as it is."""
    is_quoted = len(text) > 2 and text.startswith('"') and text.endswith('"')
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if is_quoted else text
