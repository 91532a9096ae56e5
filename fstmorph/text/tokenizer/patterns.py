"""Regular expressions in the syntax of Python's `regex`, as trees. That library says what each class holds."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np
import regex

from fstmorph.runtime.errors import GrammarError
from fstmorph.runtime.kernels import Ints

CODE_POINTS = 0x110000
MAX_SIZE, MAX_DEPTH, MAX_CONTEXT = 20_000, 50, 32
PIECE = regex.compile(
    r"""(?P<open>\((?:\?(?:[:=]|-?i:|P?<\w+>|i\))|(?![?*])))
    |(?P<repeat>[*+?]|\{(?:\d+|\d*,\d*)\})
    |(?P<set>(?P<class>\[\^?\]?(?:\\.|(?&class)|[^\]\\])*+\])
        |\\(?:[pPN]\{[^}]*\}|[pP].|x..|u.{4}|U.{8}|[dDsSwWafnrtvh]|[^\p{L}\d])|[^\\()|^$])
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


class Node(NamedTuple):
    """`kind` is set, sequence, choice, star, context or clitic. A set has its pattern as `text`."""

    kind: str
    parts: tuple["Node", ...] = ()
    text: str = ""
    size: int = 1


def joined(kind: str, *parts: Node) -> Node:
    if (size := sum(part.size for part in parts)) > MAX_SIZE:
        raise GrammarError(f"the pattern spells out to over {MAX_SIZE:,} characters. Use smaller counts.")
    return Node(kind, parts, size=size)


EMPTY = joined("sequence")


def parse(pattern: str) -> Node:
    """White space is ignored, except in a class."""
    pieces = [found for found in PIECE.finditer(pattern) if not found[0].isspace()][::-1]
    for found in pieces:
        if not found.lastgroup and found[0] not in "|)":
            reasons = (reason for shape, reason in UNSUPPORTED.items() if regex.match(shape, found[0]))
            raise GrammarError(f"{found[0]} can't be compiled: {next(reasons, 'it is not supported')}.")
    tree = _choice(pieces, "", 0)
    if pieces:
        raise GrammarError("a ) has no ( before it. Write \\) for the character.")
    return tree


def _choice(pieces: list[regex.Match[str]], flags: str, depth: int) -> Node:
    if depth > MAX_DEPTH:
        raise GrammarError(f"the groups are nested over {MAX_DEPTH} deep. Flatten them.")
    options: list[list[Node]] = [[]]
    was_repeat = False
    while pieces and pieces[-1][0] != ")":
        piece = pieces.pop()
        if piece[0] == "|":
            options.append([])
        elif piece[0] == "(?i)":
            flags = "(?i)"
        elif piece["repeat"]:
            if was_repeat or not options[-1]:
                raise GrammarError(f"{piece[0]} has nothing to repeat. Repeats are never lazy: the longest match wins.")
            options[-1].append(_repeated(options[-1].pop(), piece[0]))
        elif piece["open"]:
            inner = _choice(pieces, {"(?i:": "(?i)", "(?-i:": ""}.get(piece[0], flags), depth + 1)
            if not pieces:
                raise GrammarError("a ( is left open. Close it, or write \\( for the character.")
            pieces.pop()
            kind = "context" if piece[0] == "(?=" else "clitic" if piece[0].endswith("<clitic>") else ""
            options[-1].append(joined(kind, inner) if kind else inner)
        else:
            options[-1].append(Node("set", text=flags + piece[0]))
        was_repeat = bool(piece["repeat"])
    sequences = [joined("sequence", *own) for own in options]
    return joined("choice", *sequences) if len(sequences) > 1 else sequences[0]


def _repeated(node: Node, repeat: str) -> Node:
    low, comma, high = {"*": "0,", "+": "1,", "?": "0,1"}.get(repeat, repeat[1:-1]).partition(",")
    least, most = int(low[:9] or 0), int(high[:9] or low[:9] or 0)
    if not least <= most <= MAX_SIZE:
        raise GrammarError(f"{repeat} must count upward, to at most {MAX_SIZE:,}.")
    rest = [joined("star", node)] if comma and not high else [joined("choice", node, EMPTY)] * (most - least)
    return joined("sequence", *[node] * least, *rest)


def by_length(node: Node) -> dict[int, Node]:
    """The parts of a short, finite pattern that have each length."""
    if node.kind == "set":
        return {1: node}
    if node.kind not in ("sequence", "choice"):
        raise GrammarError("a lookahead or a clitic must have a bounded length, and no other inside it.")
    found = {0: EMPTY} if node.kind == "sequence" else {}
    for own in map(by_length, node.parts):
        options = defaultdict(list)
        if node.kind == "choice":
            for length, part in (*found.items(), *own.items()):
                options[length].append(part)
        else:
            for length, more in ((length, more) for length in found for more in own):
                options[length + more].append(joined("sequence", found[length], own[more]))
        found = {length: joined("choice", *parts) for length, parts in options.items()}
        if max(found) > MAX_CONTEXT:
            raise GrammarError(f"a lookahead or a clitic may have at most {MAX_CONTEXT} characters.")
    return found


@cache
def bounds_of(text: str) -> Ints:
    """Where the runs of code points that a set matches start and stop, in order."""
    if len(text) == 1 and text not in ".[":
        return np.array([ord(text), ord(text) + 1])
    try:
        runs = regex.finditer(f"(?V1-f){text}+", _all_characters())
    except (regex.error, ValueError) as error:
        raise GrammarError(f"{text} is no class of characters: {getattr(error, 'msg', error)}.") from None
    return np.array([bound for run in runs for bound in run.span()], np.int64)


@cache
def _all_characters() -> str:
    return np.arange(CODE_POINTS, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
