"""How each network of a grammar was made, which is recorded only for `trace`.

A trace takes one word through the parts of a grammar, and has no need of their composition. So that is put off, and is
carried out only if some other operator asks for it.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from fstmorph.fst.openfst import Fst
from fstmorph.grammar.calculus.net import NO_SYMBOLS, Alphabet, Net
from fstmorph.grammar.entry_marks import LexiconBuilder
from fstmorph.runtime.errors import Place

if TYPE_CHECKING:
    from fstmorph.grammar.twolc.application import TwoLevelRules


class Deferred(Net):
    """A network that is computed when its machine is first asked for."""

    def __init__(self, operands: Sequence[Net], compute: Callable[[], Net]) -> None:
        sigma = NO_SYMBOLS.union(*(operand.sigma for operand in operands))
        self.__dict__.update(sigma=sigma, compute=compute)  # a Net is frozen, and refuses plain assignment

    @cached_property
    def _net(self) -> Net:
        net: Net = self.__dict__["compute"]()
        return net.widened(self.sigma) if not net.open else net

    @property
    def fst(self) -> Fst:
        return self._net.fst

    @property
    def open(self) -> Alphabet:
        return self._net.open


class Named(NamedTuple):
    """A network that a trace doesn't look into."""

    name: str
    place: Place


class Lexicon(NamedTuple):
    place: Place
    build: LexiconBuilder


class Composition(NamedTuple):
    parts: Sequence[Net]
    skips_flags: bool  # its rules look past them


class Union(NamedTuple):
    parts: Sequence[Net]


class Spelled(NamedTuple):
    """A network after two-level rules."""

    above: Net
    rules: "TwoLevelRules"


class WithoutFlags(NamedTuple):
    above: Net
    feature: str | None  # whose flags were eliminated; None for all


Origin = Named | Lexicon | Composition | Union | Spelled | WithoutFlags


class History:
    """The origin of each network that has one."""

    def __init__(self) -> None:
        self.origins: dict[Net, Origin] = {}

    def name(self, net: Net, name: str, place: Place) -> None:
        """Say what to call a network, unless more is known of it already."""
        self.origins.setdefault(net, Named(name, place))

    def note_lexicon(self, net: Net, place: Place, build: LexiconBuilder) -> None:
        self.origins[net] = Lexicon(place, build)

    def deferred(self, origin: Origin, operands: Sequence[Net], compute: Callable[[], Net]) -> Net:
        """Return a network of this origin, without computing it."""
        net = Deferred(operands, compute)
        self.origins[net] = origin
        return net

    def has_steps(self, net: Net) -> bool:
        """Return whether a trace would look into a network."""
        return not isinstance(self.origins.get(net), Named | None)
