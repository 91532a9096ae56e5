"""xfst's plain formats: word lists, spaced text and Prolog."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from fstmorph.grammar.calculus.labels import EPS, IDENTITY_LABEL, UNKNOWN_LABEL
from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.calculus.strings import Strings, word_graph
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.machines.rows import Rows, imported
from fstmorph.grammar.weights import parse_weight
from fstmorph.runtime.errors import GrammarError, Place
from fstmorph.runtime.limits import MAX_WORD_CHARACTERS

QUOTED = r'"((?:\\.|.)+?)"'
FACT = re.compile(
    rf"\s*(?:network\(.*\)|symbol\([^,]*, *{QUOTED}\)|final\([^,]*, *(\d+)(?:, *(\S+))?\)"
    rf"|arc\([^,]*, *(\d+), *(\d+), *{QUOTED}(?::{QUOTED})?(?:, *([^\s\"]+))?\))\.\s*"
)


def read_text(compilation: Compilation, path: Path) -> Net:
    """A word on each line. To hfst, a colon parts an upper string from a lower one."""
    lines = filter(None, map(str.strip, compilation.read(path).text.split("\n")))
    sides = [line.split(":", 1) if compilation.is_hfst else [line] for line in lines]
    uppers, lowers = ([compilation.labels.of(own[side]) for own in sides] for side in (0, -1))
    return _listed(uppers, lowers, path)


def read_spaced_text(compilation: Compilation, path: Path) -> Net:
    """Symbols parted by spaces. Two lines in a row are an upper and a lower string."""
    special = {"0": EPS, "%0": compilation.labels["0"]}
    uppers, lowers = [], []
    for is_filled, run in groupby(map(str.split, compilation.read(path).text.split("\n")), key=bool):
        lines = [[special[name] if name in special else compilation.labels[name] for name in line] for line in run]
        if is_filled:
            uppers += lines[::2]
            lowers += lines[1::2] + lines[-1:] * (len(lines) % 2)
    return _listed(uppers, lowers, path)


def _listed(uppers: Sequence[list[int]], lowers: Sequence[list[int]], path: Path) -> Net:
    def flat(words: Sequence[list[int]]) -> Strings:
        if any(len(word) > MAX_WORD_CHARACTERS for word in words):
            raise GrammarError(
                f"a line has over {MAX_WORD_CHARACTERS:,} symbols. Put each word on a line.", Place(str(path))
            )
        return np.array([label for word in words for label in word], np.int32), np.array(
            list(map(len, words)), np.int32
        )

    silent = np.zeros(len(uppers), np.int32)
    return Net.from_arcs(word_graph(flat(uppers), flat(lowers), silent, silent))


def read_prolog(compilation: Compilation, path: Path) -> Iterator[Net]:
    def label(written: str, unknown: int) -> int:
        name = {"%0": "0", "%?": "?"}.get(written) or re.sub(r'\\(["\\])', r"\1", written)
        return {"0": EPS, "?": unknown}[written] if written in ("0", "?") else compilation.labels[name]

    networks: list[tuple[Rows, list[int]]] = []
    for number, line in compilation.lines(path):
        place = Place(str(path), number, 1, line)
        if not line.strip() or line.lstrip().startswith(("#", "%")):
            continue
        if not (fact := FACT.fullmatch(line)):
            raise GrammarError("this isn't a network, symbol, arc or final fact, as `write prolog` gives.", place)
        if not networks or line.lstrip().startswith("network"):
            networks.append((Rows(), []))
            networks[-1][0].state("0")
        (rows, alphabet), (symbol, final, cost, source, target, upper, lower, weight) = networks[-1], fact.groups()
        if symbol:
            alphabet.append(label(symbol, IDENTITY_LABEL))
        elif final:
            rows.final(final, parse_weight(cost or "0", place))
        elif source:
            sides = [label(side, UNKNOWN_LABEL if lower else IDENTITY_LABEL) for side in (upper, lower or upper)]
            rows.arc(source, target, sides[0], sides[1], parse_weight(weight or "0", place))
    # The top of a stack is written first.
    return (imported(rows.arcs(), alphabet) for rows, alphabet in networks[::-1] or [(Rows(), [])])
