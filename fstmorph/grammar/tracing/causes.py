"""Why a route doesn't take an analysis to a form. Either of the two may be unknown.

Each kind of cause is tried by loosening the grammar in one way: flags may fail, a two-level rule may be broken, another
rule may apply anywhere or nowhere, or one symbol may differ. What then lets the query through is named.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice

from fstmorph.grammar.calculus.composition import compose
from fstmorph.grammar.calculus.labels import EPSILON_LABEL, IDENTITY_LABEL, Side
from fstmorph.grammar.calculus.net import NOTHING, ONLY_IDENTITY, Net, graph, optimized
from fstmorph.grammar.calculus.operators import lower, union
from fstmorph.grammar.tracing.entries import EntrySearch, Move
from fstmorph.grammar.tracing.report import Remark
from fstmorph.grammar.tracing.steps import FlagStep, LexiconStep, Step, kept_to, past_flags
from fstmorph.grammar.tracing.tracer import String, Tracer, quoted
from fstmorph.grammar.tracing.two_level import TwoLevelStep
from fstmorph.runtime.unicode import shared_start

# These are judgements.
MOST_NAMED = 5  # causes of one kind
MOST_NEAR = 3  # words that are shown beside an unknown one
MOST_BROKEN = 2  # two-level rules that a word may break, and still be taken for a form of some analysis
MOST_NEAR_WAYS = 200  # through a lexicon with one symbol changed, of which the best are named
SHORTEST_START = 3  # of a word, in letters, that is worth naming as a word itself


class Miss:
    """A query that one route loses."""

    def __init__(self, tracer: Tracer, analysis: String | None, form: str | None) -> None:
        self.tracer = tracer
        self._analysis = analysis
        self._form = form
        self._top = None if analysis is None else tracer.just(analysis)
        self._allowed = tracer.allowed(None if form is None else tracer.word(form))
        self.relations = tracer.relations(self._top, self._allowed)

    @cached_property
    def _forward(self) -> list[Net]:
        """What becomes of the analysis, whatever the form should be."""
        return self.tracer.relations(self._top, self.tracer.allowed(None))

    @cached_property
    def lost_at(self) -> int | None:
        """The index of the step after which the analysis has no form at all, if there is one."""
        if self._top is not None:
            for index, relation in enumerate(self._forward[1:]):
                if self.tracer.valid(relation).is_empty:
                    return index
        return None

    @property
    def is_in_lexicon(self) -> bool:
        """Whether the analysis gets past the lexicon."""
        index = self.tracer.lexicon_index
        return self._top is not None and (self.lost_at is None or index is None or self.lost_at > index)

    def failing_flags(self) -> Iterator[Remark]:
        """Name the flags that stop the query, if nothing else does."""
        tracer = self.tracer
        index = tracer.lexicon_index
        relations = self.relations if self.lost_at is None else self._forward[: self.lost_at + 2]
        if self._top is None and any(isinstance(step, FlagStep) for step in tracer.route):
            relations = relations[: [isinstance(step, FlagStep) for step in tracer.route].index(True) + 1]
        if relations[-1].is_empty or not tracer.valid(relations[-1]).is_empty:
            return
        if index is None or index + 1 >= len(relations):
            yield Remark("a flag fails on every path.", tracer.route[len(relations) - 2].place)
            return
        step = tracer.route[index]
        assert isinstance(step, LexiconStep)
        ways = []
        for analysis in tracer.strings(relations[-1], Side.UPPER, MOST_NAMED * MOST_NAMED):
            own = tracer.relations(
                tracer.just(analysis), self._allowed if self.lost_at is None else tracer.allowed(None)
            )
            for written in tracer.strings(own[index + 1], Side.LOWER):
                search = EntrySearch(step, own[index], tracer.flags, written)
                for way in islice(search.ways(passes_flags=True, reads_lower=tracer.read == Side.LOWER), MOST_NAMED):
                    ways.append((sum(move.is_fault for move in way), analysis, search, way))
        fewest = min((faults for faults, *_ in ways if faults), default=0)
        for _, analysis, search, way in [one for one in ways if one[0] == fewest][:MOST_NAMED]:
            yield from self._flags_on(way, search, "" if self._top else f" on the way to {tracer.spelled(analysis)}")

    def _flags_on(self, way: Sequence[Move], search: EntrySearch, purpose: str) -> Iterator[Remark]:
        """Name each flag that fails on a way, and the flags before it that have its feature."""
        flags, names = self.tracer.flags, self.tracer.labels
        read = [(move.upper, move.lower)[self.tracer.read] for move in way]
        for index, move in enumerate(way):
            if move.is_fault:
                feature = flags[read[index]].feature
                earlier = [at for at in range(index) if read[at] in flags and flags[read[at]].feature == feature]
                reason = "" if earlier else f", as no entry before it sets {feature}"
                yield quoted(
                    search.entry_with(way, index),
                    f"has the flag {names.name(read[index])}, which fails{purpose}{reason}.",
                )
                for at in reversed(earlier):
                    yield quoted(search.entry_with(way, at), f"comes before it, with {names.name(read[at])}.")
                if not earlier:
                    yield from (quoted(entry, "comes before it.") for entry in search.entries_on(way[:index]))

    def broken_two_level_rules(self) -> Iterator[Remark]:
        """Name the two-level rules without which the query would get through."""
        for index, step in enumerate(self.tracer.route):
            if not isinstance(step, TwoLevelStep) or self.lost_at not in (None, index):
                continue
            so_far = self.tracer.valid(self.relations[index])
            for broken, without in step.broken_rules(so_far, self._allowed[index + 1]) if not so_far.is_empty else ():
                titles = list(dict.fromkeys(title for constraint in broken for title in constraint.titles))
                analyses = self.tracer.strings(without, Side.UPPER, 1)
                if not analyses or (self._top is None and len({one.titles for one in broken}) > MOST_BROKEN):
                    continue
                [form] = self.tracer.strings(without, Side.LOWER, 1)
                what = f"{self.tracer.spelled(form)} for {self.tracer.spelled(analyses[0])}"
                for constraint in broken:
                    verb = "has no context that allows" if constraint.only_allows else "forbids"
                    yield from (
                        step.remark_on(title, f"{verb} {what}.") for title in constraint.titles if title in titles
                    )

    def suspect_rules(self) -> Iterator[Remark]:
        """Name the other rules that would give the form, if they applied elsewhere than they do."""
        if self._top is None:
            return
        for index, step in enumerate(self.tracer.route):
            if type(step) is not Step or (self.lost_at is not None and index > self.lost_at):
                continue
            before = self.tracer.valid(self._forward[index])
            if index == self.lost_at:
                shown = " / ".join(map(self.tracer.spelled, self.tracer.strings(before, Side.LOWER)))
                yield Remark(f"{step.name} doesn't accept {shown}.", step.place)
            elif self._form is not None and _is_rule(step):
                loosely = compose(before, past_flags(step.loosened(), self.tracer.flags))
                for needed in self.tracer.strings(kept_to(loosely, self._allowed[index + 1]), Side.LOWER, 1):
                    given = " / ".join(
                        map(self.tracer.spelled, self.tracer.strings(self._forward[index + 1], Side.LOWER))
                    )
                    problem = (
                        f"{step.name} gives {given}. For {self._form}, it could give {self.tracer.spelled(needed)}."
                    )
                    yield Remark(problem, step.place)

    def lexicon_causes(self) -> tuple[int, list[Remark]]:
        """Return how many of the analysis's symbols the lexicon has, and the entries at which it stops."""
        step = self.tracer.route[self.lost_at] if self.lost_at is not None else None
        if not isinstance(step, LexiconStep) or self._analysis is None or self.lost_at is None:
            return -1, []
        search = EntrySearch(step, self._forward[self.lost_at], self.tracer.flags, None)
        near_ways = list(islice(search.ways(changes=True), MOST_NEAR_WAYS))
        progress = search.furthest[0].progress if search.furthest else 0
        rest = self.tracer.spelled(self._analysis[progress:])
        remarks = []
        for move in search.furthest[: 2 * MOST_NAMED] if progress else ():
            *earlier, last = search.entries_on(move.way())
            remarks += [quoted(entry, "fits.") for entry in earlier]
            lack = f"nothing there fits {rest}" if rest else "the word can't end there"
            remarks.append(quoted(last, f"fits, and leads to {last.followed_by or 'what follows it'}, but {lack}."))
        if not progress:
            remarks.append(Remark(f"no entry fits the start of {rest}.", step.place))
        # Each line is named once, by the last thing that is said of it.
        remarks = list({remark.place: remark for remark in remarks}.values())
        return progress, remarks + self._near_entries(search, near_ways, progress)

    def _near_entries(self, search: EntrySearch, ways: Sequence[list[Move]], progress: int) -> list[Remark]:
        """Name the entries that would fit if one symbol differed, those that come latest and differ least first."""
        assert self._analysis is not None
        query = self.tracer.spelled(self._analysis)
        ranked = {}
        for way in ways:
            for index in [index for index, move in enumerate(way) if move.is_fault and move.progress >= progress][:1]:
                near = self.tracer.spelled([move.upper for move in way if move.upper not in search.entries])
                rank = -way[index - 1].progress, -SequenceMatcher(None, near, query).ratio()
                ranked[quoted(search.entry_with(way, index), f"nearly fits: the lexicon has {near}.")] = rank
        return sorted(ranked, key=ranked.__getitem__)[:MOST_NAMED]

    def analyses_but_for_a_rule(self) -> list[String]:
        """Return the analyses that would give the form, if one rule below the lexicon applied elsewhere."""
        tracer = self.tracer
        allowed = list(self._allowed)
        loosely: Net = NOTHING  # what gives the form if one of the later rules is loosened
        for index in reversed(range(len(tracer.route))):
            step, exactly = tracer.route[index], self._allowed[index + 1]
            assert exactly is not None
            loosely = step.sources_of(loosely)
            if _is_rule(step) and index > (tracer.lexicon_index or 0):
                loosely = union(
                    loosely, replace(step, net=past_flags(step.loosened(), tracer.flags)).sources_of(exactly)
                )
            allowed[index] = loosely
        stop = 1 + (tracer.lexicon_index or 0)
        relation = loosely
        for step, after in zip(tracer.route[:stop], allowed[1:], strict=False):
            relation = step.applied(relation, after)
        return tracer.strings(tracer.valid(relation), Side.UPPER, MOST_NAMED)

    def near_analyses(self) -> list[String]:
        """Return the analyses of the words that are one letter off the form, and of the longest that starts it."""
        word = self._form or ""
        letters = self.tracer.labels.of(word)
        near = self._analyses_of(_with_one_change(letters))

        def likeness(pair: tuple[String, String]) -> float:
            form = self.tracer.spelled(pair[1])
            return SequenceMatcher(None, form, word).ratio() + shared_start(form, word)

        starts = self._analyses_of(_starts_of(letters))
        chosen = sorted(near, key=likeness, reverse=True)[:MOST_NEAR] + sorted(starts, key=likeness, reverse=True)[:1]
        return list(dict.fromkeys(analysis for analysis, _ in chosen))

    def _analyses_of(self, forms: Net) -> list[tuple[String, String]]:
        """Return some analyses, each with one of these forms."""
        tracer = self.tracer
        relation = tracer.valid(tracer.relations(None, tracer.allowed(past_flags(forms, tracer.flags)))[-1])
        pairs = []
        for form in tracer.strings(lower(relation), Side.LOWER, MOST_NEAR_WAYS):
            pairs += [
                (analysis, form) for analysis in tracer.strings(compose(relation, tracer.just(form)), Side.UPPER, 1)
            ]
        return pairs


Diagnosis = Callable[[Miss], Iterator[Remark]]
DIAGNOSES: tuple[Diagnosis, ...] = (Miss.failing_flags, Miss.broken_two_level_rules, Miss.suspect_rules)


def _is_rule(step: Step) -> bool:
    return type(step) is Step and bool(step.net.open)


def _starts_of(letters: Sequence[int]) -> Net:
    arcs = [(index, letter, letter, index + 1) for index, letter in enumerate(letters)]
    return Net(graph(arcs, range(SHORTEST_START, len(letters))).connect(), frozenset(letters))


def _with_one_change(letters: Sequence[int]) -> Net:
    """Return the strings with one letter added, dropped or replaced. The states after the change follow the others."""
    changed = len(letters) + 1
    arcs = []
    for index in range(changed):
        for any_letter in {*letters, IDENTITY_LABEL}:
            arcs += [
                (index, any_letter, any_letter, changed + target) for target in {index, min(index + 1, len(letters))}
            ]
    for index, letter in enumerate(letters):
        arcs += [(index, letter, letter, index + 1), (changed + index, letter, letter, changed + index + 1)]
        arcs.append((index, EPSILON_LABEL, EPSILON_LABEL, changed + index + 1))
    return Net(optimized(graph(arcs, [changed + len(letters)])), frozenset(letters), ONLY_IDENTITY)
