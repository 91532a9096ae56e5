"""xfst's Prolog text, as `write prolog` gives it. There is a fact on each line, and state 0 is the start.

    network(n).
    symbol(n, "x").
    arc(n, 0, 1, "a":"0", 1.5).
    final(n, 1).

This deletes an `a` at a cost of 1.5, and has `x` in its alphabet though it is on no arc.
"""

import re
from pathlib import Path

from fstmorph.grammar.calculus.labels import EPSILON_LABEL, IDENTITY_LABEL, UNKNOWN_LABEL, Labels
from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.machines.rows import ArcCollector, imported_net
from fstmorph.grammar.weights import parse_weight
from fstmorph.runtime.errors import GrammarError, Place

SYMBOL = r"(?:\\.|.)+?"
NETWORK_FACT = r"network\(.*\)"
SYMBOL_FACT = rf'symbol\([^,]*, *"(?P<symbol>{SYMBOL})"\)'
FINAL_FACT = r"final\([^,]*, *(?P<final_state>\d+)(?:, *(?P<final_weight>\S+))?\)"
ARC_FACT = (
    r"arc\([^,]*, *(?P<source>\d+), *(?P<target>\d+), *"
    rf'"(?P<upper>{SYMBOL})"(?::"(?P<lower>{SYMBOL})")?(?:, *(?P<weight>[^\s"]+))?\)'
)
FACT = re.compile(rf"\s*(?:(?P<network>{NETWORK_FACT})|{SYMBOL_FACT}|{FINAL_FACT}|{ARC_FACT})\.\s*")
BACKSLASH_ESCAPE = re.compile(r'\\(["\\])')


def read_prolog(compilation: Compilation, path: Path) -> list[Net]:
    """Return a file's networks in the order of a stack, with the top one last. In the file that one comes first."""
    networks: list[_Network] = []
    for number, line in compilation.lines_of(path):
        if not line.strip() or line.lstrip().startswith(("#", "%")):
            continue
        place = Place(str(path), number, 1, line)
        fact = FACT.fullmatch(line)
        if not fact:
            raise GrammarError("this isn't a network, symbol, arc or final fact, as `write prolog` gives.", place)
        if fact["network"] or not networks:
            networks.append(_Network(compilation.labels))
        networks[-1].add_fact(fact, place)
    if not networks:
        networks.append(_Network(compilation.labels))
    return [network.to_net() for network in reversed(networks)]


class _Network:
    """The facts of one network."""

    def __init__(self, labels: Labels) -> None:
        self._labels = labels
        self._alphabet: list[int] = []
        self._collector = ArcCollector()
        self._collector.add_state("0")

    def add_fact(self, fact: re.Match[str], place: Place) -> None:
        """Add a symbol, a final state or an arc, whichever the fact states."""
        if fact["symbol"]:
            self._alphabet.append(self._label(fact["symbol"], any_symbol=IDENTITY_LABEL))
        elif fact["final_state"]:
            self._collector.set_final(fact["final_state"], parse_weight(fact["final_weight"] or "0", place))
        elif fact["source"]:
            if fact["lower"]:
                upper = self._label(fact["upper"], any_symbol=UNKNOWN_LABEL)
                lower = self._label(fact["lower"], any_symbol=UNKNOWN_LABEL)
            else:
                upper = lower = self._label(fact["upper"], any_symbol=IDENTITY_LABEL)
            weight = parse_weight(fact["weight"] or "0", place)
            self._collector.add_arc(fact["source"], fact["target"], upper, lower, weight)

    def to_net(self) -> Net:
        return imported_net(self._collector.arcs(), self._alphabet)

    def _label(self, written: str, any_symbol: int) -> int:
        """Return a symbol's label. `0` is epsilon and `?` is `any_symbol`, unless a % comes before them."""
        if written == "0":
            return EPSILON_LABEL
        if written == "?":
            return any_symbol
        if written in ("%0", "%?"):
            return self._labels[written.removeprefix("%")]
        return self._labels[BACKSLASH_ESCAPE.sub(r"\1", written)]
