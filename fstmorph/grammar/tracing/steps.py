"""The steps that a query goes through. Each takes the relation so far, from analyses to the strings at that point.

Flags stay in those strings as ordinary symbols, and are obeyed only when a result is asked for.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from fstmorph.fst.flags import Flag
from fstmorph.grammar.calculus.composition import compose
from fstmorph.grammar.calculus.flags import eliminate
from fstmorph.grammar.calculus.net import ANY, Alphabet, Net
from fstmorph.grammar.calculus.operators import pairs_of, star, union, unweighted, upper, with_loops
from fstmorph.grammar.calculus.optimizing import fst_of_arcs
from fstmorph.grammar.entry_marks import EntryMarks, LexiconBuilder
from fstmorph.runtime.errors import Place


def past_flags(net: Net, flags: Collection[int]) -> Net:
    """Return the network with the flags allowed anywhere, and copied."""
    if not flags or net.is_empty:
        return net
    return Net(fst_of_arcs(with_loops(net.arcs, flags)), net.sigma.union(flags), net.open)


@dataclass(eq=False)
class Step:
    """A rule, or any other network that a trace doesn't look into."""

    name: str
    place: Place
    net: Net

    @property
    def symbols(self) -> Alphabet:
        return self.net.sigma

    def applied(self, so_far: Net, allowed: Net | None = None) -> Net:
        """Return the relation after this step, with only the `allowed` strings on its lower side."""
        return kept_to(compose(so_far, self.net), allowed)

    def sources_of(self, strings: Net) -> Net:
        """Return a language with all that this step may turn into one of these strings."""
        return upper(unweighted(compose(self.net, strings)))

    def loosened(self) -> Net:
        """Return a network that makes any of the rule's changes, or none, in any context."""
        return star(union(pairs_of(self.net), ANY))


@dataclass(eq=False)
class LexiconStep(Step):
    build: LexiconBuilder

    @cached_property
    def marked(self) -> tuple[Net, EntryMarks]:
        """The lexicon with a mark at the end of each entry, and what the marks stand for."""
        marks = EntryMarks(are_wanted=True)
        return self.build(marks), marks


@dataclass(eq=False)
class FlagStep(Step):
    """`eliminate flags`. It obeys them and takes them out, and its `net` changes nothing."""

    flags: Mapping[int, Flag]

    def applied(self, so_far: Net, allowed: Net | None = None) -> Net:
        return kept_to(eliminate(so_far, self.flags), allowed)

    def sources_of(self, strings: Net) -> Net:
        return past_flags(strings, self.flags)


def kept_to(relation: Net, allowed: Net | None) -> Net:
    return relation if allowed is None else compose(relation, allowed)
