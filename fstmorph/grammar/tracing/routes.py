"""The ways through a grammar. A composition is one row of steps, and a union has a way for each of its parts."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice, product

from fstmorph.grammar.calculus.net import ANYTHING, Net
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.history import Composition, History, Lexicon, Named, Spelled, Union, WithoutFlags
from fstmorph.grammar.tracing.steps import FlagStep, LexiconStep, Step, past_flags
from fstmorph.grammar.tracing.two_level import TwoLevelStep
from fstmorph.runtime.errors import NOWHERE, GrammarError

MOST_ROUTES = 1000  # a safety bound

Route = tuple[Step, ...]


def routes_of(compilation: Compilation, history: History, whole: Net) -> list[Route]:
    """Return every way through the network that a compilation has made."""
    flags = compilation.labels.flags

    @cache
    def routes(net: Net) -> list[Route]:
        found = list(islice(each_route(net), MOST_ROUTES + 1))
        if len(found) > MOST_ROUTES:
            raise GrammarError(f"there are over {MOST_ROUTES:,} ways through the grammar. Trace a part, with --entry.")
        return found

    def each_route(net: Net) -> Iterator[Route]:
        match history.origins.get(net, Named("a network", NOWHERE)):
            case Lexicon(place, build):
                yield (LexiconStep("the lexicon", place, net, build),)
            case Union(parts):
                for part in parts:
                    yield from routes(part)
            case Composition(parts, skips_flags):
                for chosen in product(*map(routes, parts)):
                    steps = [step for route in chosen for step in route]
                    yield tuple(map(skipping_flags, steps) if skips_flags else steps)
            case Spelled(above, rules):
                step = TwoLevelStep.of(rules, compilation.labels)
                yield from ((*route, step) for route in routes(above))
            case WithoutFlags(above, feature):
                eliminated = {label: flag for label, flag in flags.items() if feature in (None, flag.feature)}
                yield from ((*route, FlagStep("the flags", NOWHERE, ANYTHING, eliminated)) for route in routes(above))
            case Named(name, place):
                yield () if net is ANYTHING else (Step(name, place, net),)

    @cache
    def skipping_flags(step: Step) -> Step:
        if type(step) is not Step or not step.symbols.isdisjoint(flags):
            return step
        return replace(step, net=past_flags(step.net, flags))

    return routes(whole)
