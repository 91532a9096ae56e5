r"""Parsing regular expressions, in the syntax of Python's `regex`, into trees.

Repeats are spelled out, so that a tree has few kinds of node: `a+` becomes `a a*`, and `a?` a choice between `a` and
nothing. A leaf keeps its text, such as `\p{Lu}`, and the `regex` library says which characters that holds.
"""

from collections import defaultdict, deque
from enum import Enum, auto
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import regex

from fstmorph.runtime.errors import GrammarError
from fstmorph.runtime.kernels import Ints

CODE_POINTS = 0x110000  # in Unicode

# Safety bounds.
MAX_SIZE = 20_000  # characters of a pattern, once its repeats are spelled out
MAX_DEPTH = 50  # groups inside each other
MAX_CONTEXT = 32  # characters of a lookahead or a clitic
MAX_COUNT_DIGITS = 9  # more digits of a count are ignored, since it is far past MAX_SIZE already

# One piece of a pattern's syntax. If it is in none of the named groups, it is | or ) or else unsupported.
PIECE = regex.compile(
    r"""(?P<open>\((?:\?(?:[:=]|-?i:|P?<\w+>|i\))|(?![?*])))    # the start of a group, or the flag (?i)
    |(?P<repeat>[*+?]|\{(?:\d+|\d*,\d*)\})
    |(?P<set>                                                   # what matches one character:
        (?P<class>\[\^?\]?(?:\\.|(?&class)|[^\]\\])*+\])        # a class, which may hold classes,
        |\\(?:[pPN]\{[^}]*\}|[pP].|x..|u.{4}|U.{8}|[dDsSwWafnrtvh]|[^\p{L}\d])    # an escape,
        |[^\\()|^$])                                            # or a plain character
    |\\.|\(\?[<P]?.|.""",
    regex.VERBOSE | regex.DOTALL,
)
UNSUPPORTED = {
    r"\\[1-9g]|\(\?P=": "a back-reference isn't regular",
    r"\(\?(P>|[R&\d])": "recursion isn't regular",
    r"\(\?<[=!]": "a token can't look behind",
    r"\(\?!": "write a negative lookahead as a positive one, such as (?=[^a])",
    r"[$^]|\\[AbBZz]": "anchors aren't supported",
}
IGNORE_CASE = "(?i)"
FLAGS_OF_GROUP = {"(?i:": IGNORE_CASE, "(?-i:": ""}
COUNTS_OF_REPEAT = {"*": "0,", "+": "1,", "?": "0,1"}  # as they would be written between braces


class NodeKind(Enum):
    """What a node of a pattern matches."""

    SET = auto()  # one character out of a set
    SEQUENCE = auto()  # its parts, one after another
    CHOICE = auto()  # any one of its parts
    STAR = auto()  # its one part, any number of times
    NONEMPTY = auto()  # what its one part matches, except the empty string
    LOOKAHEAD = auto()  # `(?=...)`: what must follow the token
    CLITIC = auto()  # `(?P<clitic>...)`: the token's end, which is a word of its own


class Node(NamedTuple):
    """A pattern, or a part of one. A set has its own pattern as `text`, and `size` counts the sets below a node."""

    kind: NodeKind
    parts: tuple["Node", ...] = ()
    text: str = ""
    size: int = 1


def node_of(kind: NodeKind, *parts: Node) -> Node:
    """Make a node above these parts, and check its size."""
    size = sum(part.size for part in parts)
    if size > MAX_SIZE:
        raise GrammarError(f"the pattern spells out to over {MAX_SIZE:,} characters. Use smaller counts.")
    return Node(kind, parts, size=size)


EMPTY = node_of(NodeKind.SEQUENCE)


def parse(pattern: str) -> Node:
    """Parse a pattern. White space is ignored, except in a class.

    Raises:
        GrammarError: The pattern is malformed, too large, or uses syntax that can't be compiled. It has no place yet.
    """
    pieces = deque(piece for piece in PIECE.finditer(pattern) if not piece[0].isspace())
    for piece in reversed(pieces):
        if not piece.lastgroup and piece[0] not in ("|", ")"):
            raise GrammarError(f"{piece[0]} can't be compiled: {_why_unsupported(piece[0])}.")
    tree = _parse_choice(pieces, flags="", depth=0)
    if pieces:
        raise GrammarError("a ) has no ( before it. Write \\) for the character.")
    return tree


def _why_unsupported(piece: str) -> str:
    for syntax, reason in UNSUPPORTED.items():
        if regex.match(syntax, piece):
            return reason
    return "it is not supported"


def _parse_choice(pieces: deque[regex.Match[str]], flags: str, depth: int) -> Node:
    """Take pieces up to the next closing bracket, or the end, and parse them. `flags` is put before each set."""
    if depth > MAX_DEPTH:
        raise GrammarError(f"the groups are nested over {MAX_DEPTH} deep. Flatten them.")
    sequence: list[Node] = []
    options = [sequence]
    follows_repeat = False
    while pieces and pieces[0].group() != ")":
        piece = pieces.popleft()
        text = piece.group()
        if text == "|":
            sequence = []
            options.append(sequence)
        elif text == IGNORE_CASE:
            flags = IGNORE_CASE
        elif piece["repeat"]:
            if follows_repeat or not sequence:
                raise GrammarError(f"{text} has nothing to repeat. Repeats are never lazy: the longest match wins.")
            sequence[-1] = _repeated(sequence[-1], text)
        elif piece["open"]:
            sequence.append(_parse_group(text, pieces, flags, depth))
        else:
            sequence.append(Node(NodeKind.SET, text=flags + text))
        follows_repeat = bool(piece["repeat"])
    sequences = [node_of(NodeKind.SEQUENCE, *option) for option in options]
    return node_of(NodeKind.CHOICE, *sequences) if len(sequences) > 1 else sequences[0]


def _parse_group(opening: str, pieces: deque[regex.Match[str]], flags: str, depth: int) -> Node:
    """Take the rest of a group that starts with `opening`, with its closing bracket, and parse it."""
    inner = _parse_choice(pieces, FLAGS_OF_GROUP.get(opening, flags), depth + 1)
    if not pieces:
        raise GrammarError("a ( is left open. Close it, or write \\( for the character.")
    pieces.popleft()
    if opening == "(?=":
        return node_of(NodeKind.LOOKAHEAD, inner)
    if opening.endswith("<clitic>"):
        return node_of(NodeKind.CLITIC, inner)
    return inner


def _repeated(node: Node, repeat: str) -> Node:
    """Spell out a repeat: `a{2,4}` as `a a (a|) (a|)`, and `a{2,}` as `a a a*`."""
    low, comma, high = COUNTS_OF_REPEAT.get(repeat, repeat[1:-1]).partition(",")
    least = int(low[:MAX_COUNT_DIGITS]) if low else 0
    most = int(high[:MAX_COUNT_DIGITS]) if high else least
    if not least <= most <= MAX_SIZE:
        raise GrammarError(f"{repeat} must count upward, to at most {MAX_SIZE:,}.")
    parts = [node] * least
    if comma and not high:
        parts.append(node_of(NodeKind.STAR, node))
    else:
        parts += [node_of(NodeKind.CHOICE, node, EMPTY)] * (most - least)
    return node_of(NodeKind.SEQUENCE, *parts)


def by_length(node: Node) -> dict[int, Node]:
    """Split a short, finite pattern into one for each length that it matches: `a|bc|d` into `a|d` and `bc`."""
    if node.kind == NodeKind.SET:
        return {1: node}
    if node.kind not in (NodeKind.SEQUENCE, NodeKind.CHOICE):
        raise GrammarError("a lookahead or a clitic must have a bounded length, and no other inside it.")
    so_far = {0: EMPTY} if node.kind == NodeKind.SEQUENCE else {}
    for part in node.parts:
        of_part = by_length(part)
        options = defaultdict(list)
        if node.kind == NodeKind.CHOICE:
            for length, option in (*so_far.items(), *of_part.items()):
                options[length].append(option)
        else:
            for (head_length, head), (tail_length, tail) in product(so_far.items(), of_part.items()):
                options[head_length + tail_length].append(node_of(NodeKind.SEQUENCE, head, tail))
        so_far = {length: node_of(NodeKind.CHOICE, *nodes) for length, nodes in options.items()}
        if max(so_far) > MAX_CONTEXT:
            raise GrammarError(f"a lookahead or a clitic may have at most {MAX_CONTEXT} characters.")
    return so_far


@cache
def bounds_of(text: str) -> Ints:
    """Return where each run of code points in a set starts and stops, in order: 97, 100, 120, 121 for `[a-cx]`."""
    if len(text) == 1 and text not in ".[":
        return np.array([ord(text), ord(text) + 1])
    try:
        # V1 allows set operations. Without full case folding, one character never matches two, as ß would ss.
        runs = regex.finditer(f"(?V1-f){text}+", _all_characters())
    except (regex.error, ValueError) as error:
        raise GrammarError(f"{text} is no class of characters: {getattr(error, 'msg', error)}.") from None
    return np.array([bound for run in runs for bound in run.span()], np.int64)


@cache
def _all_characters() -> str:
    """Return a string in which each character's index is its code point."""
    return np.arange(CODE_POINTS, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
