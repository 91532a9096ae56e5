"""Taking a query along one route of a grammar."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from fstmorph.fst.shortest import shortest_paths
from fstmorph.fst.symbols import spelling_of, splitter
from fstmorph.grammar.calculus.flags import obeyed
from fstmorph.grammar.calculus.labels import EPSILON_LABEL, FIRST_MULTICHARACTER, IDENTITY_LABEL, Labels, Side
from fstmorph.grammar.calculus.net import Net, graph, string
from fstmorph.grammar.calculus.operators import erased, lower, upper
from fstmorph.grammar.entry_marks import MarkedEntry
from fstmorph.grammar.tracing.entries import EntrySearch
from fstmorph.grammar.tracing.report import Derivation, Remark, TraceStep
from fstmorph.grammar.tracing.routes import Route
from fstmorph.grammar.tracing.steps import LexiconStep, Step, past_flags
from fstmorph.grammar.tracing.two_level import TwoLevelStep

MOST_STRINGS = 6  # that are shown after a step; a judgement
MOST_QUOTED = 60  # characters of an entry's line; a judgement

String = tuple[int, ...]


class Tracer:
    """One route, and the side of it that lookup would read, whose flags are obeyed."""

    def __init__(self, route: Route, labels: Labels, read: Side) -> None:
        self.route = route
        self.labels = labels
        self.read = read
        self.symbols = frozenset().union(*(step.symbols for step in route))
        self.flags = {label: flag for label, flag in labels.flags.items() if label in self.symbols}
        # The steps down to the lexicon decide how an analysis is split into symbols. With no lexicon, all of them do.
        lexicons = [index for index, step in enumerate(route) if isinstance(step, LexiconStep)]
        self.lexicon_index = lexicons[0] if lexicons else None

    @cached_property
    def tags(self) -> list[str]:
        """The symbols of several characters that an analysis may have."""
        read: set[int] = set()
        for step in self.route[: None if self.lexicon_index is None else self.lexicon_index + 1]:
            read.update(np.unique(step.net.arcs.inputs).tolist())
        return [self.labels.name(label) for label in read - self.flags.keys() if label >= FIRST_MULTICHARACTER]

    def split(self, analysis: str) -> String:
        return tuple(self.labels.of(splitter(self.tags)(analysis)))

    def just(self, symbols: Sequence[int]) -> Net:
        """Return the language of one string, with any flags in it."""
        return past_flags(string(symbols), self.flags)

    def word(self, form: str, with_flags: bool = True) -> Net:
        """Return the language of a form, split into symbols in any way."""
        names = [self.labels.name(label) for label in self.symbols - self.flags.keys() if label >= FIRST_MULTICHARACTER]
        arcs = []
        for start, letter in enumerate(form):
            for name in (letter, *(name for name in names if form.startswith(name, start))):
                arcs.append((start, self.labels[name], self.labels[name], start + len(name)))
        language = Net(graph(arcs, [len(form)]), frozenset(label for _, label, _, _ in arcs))
        return past_flags(language, self.flags) if with_flags else language

    def allowed(self, form: str | None) -> list[Net | None]:
        """Return what may stand at the start and after each step, for a form to come out. None is anything.

        Above the lexicon it is always None, as that would be a large part of all the analyses.
        """
        allowed = [None if form is None else self.word(form)]
        for index, step in reversed(list(enumerate(self.route))):
            after = allowed[-1]
            allowed.append(None if after is None or index == self.lexicon_index else step.sources_of(after))
        return allowed[::-1]

    def relations(self, analyses: Net, allowed: Sequence[Net | None]) -> list[Net]:
        """Return the relation from the analyses at the start and after each step. Flags aren't obeyed yet."""
        relations = [analyses]
        for step, after in zip(self.route, allowed[1:], strict=True):
            relations.append(relations[-1] if relations[-1].is_empty else step.applied(relations[-1], after))
        return relations

    def valid(self, relation: Net) -> Net:
        """Return the paths whose flags succeed. Above the lexicon any flag may still come, and all paths are kept."""
        arcs = relation.arcs
        first = slice(0, arcs.starts[1])
        if self.flags.keys() <= set(arcs.inputs[first][arcs.targets[first] == 0].tolist()):
            return relation
        return obeyed(relation, self.flags, self.read)

    def strings(self, relation: Net, side: Side, most: int = MOST_STRINGS) -> list[String]:
        """Return the shortest strings on one side of a relation, without their flags."""
        arcs = erased((upper if side == Side.UPPER else lower)(relation), self.flags).arcs
        return [tuple(arcs.inputs[path].tolist()) for path in islice(shortest_paths(arcs), most)]

    def spelled(self, symbols: Sequence[int]) -> str:
        return "".join(spelling_of(self.labels.name(label)) for label in symbols)

    def derivation(self, analysis: String, allowed: Sequence[Net | None]) -> Derivation:
        """Return the steps that change an analysis on its way to the allowed strings, or that lose it."""
        relations = self.relations(self.just(analysis), allowed)
        steps = []
        before = [analysis]
        for index, step in enumerate(self.route):
            above = relations[index]
            after = self.strings(self.valid(relations[index + 1]), Side.LOWER, MOST_STRINGS + 1)
            if index < (self.lexicon_index or 0) and analysis in after:
                after = [analysis]  # a filter that also puts in any hidden tags
            if after != before or isinstance(step, LexiconStep):
                details = dict.fromkeys(self._details(step, above, before, after[:MOST_STRINGS]))
                shown = [*map(self.spelled, after[:MOST_STRINGS]), *["..."] * (len(after) > MOST_STRINGS)]
                steps.append(TraceStep(step.name, step.place, tuple(shown), tuple(details)))
            if not after:
                break
            before = after
        return Derivation(self.spelled(analysis), tuple(steps))

    def _details(self, step: Step, above: Net, before: Sequence[String], after: Sequence[String]) -> Iterator[Remark]:
        for symbols in after:
            if isinstance(step, LexiconStep):
                search = EntrySearch(step, above, self.flags, symbols)
                for way in islice(search.ways(reads_lower=self.read == Side.LOWER), 1):
                    yield from map(quoted, search.entries_on(way))
            elif isinstance(step, TwoLevelStep) and IDENTITY_LABEL not in symbols:
                for lexical in before[:MOST_STRINGS]:
                    yield from step.deciding_rules([label for label in lexical if label != EPSILON_LABEL], symbols)


def quoted(entry: MarkedEntry, comment: str = "") -> Remark:
    """Return an entry as its file has it, and then a comment."""
    place = entry.place()
    text = " ".join(place.text[place.column - 1 :].split())
    text = text if len(text) <= MOST_QUOTED else f"{text[:MOST_QUOTED]}..."
    return Remark(f"`{text}` {comment}" if comment else text, place)
