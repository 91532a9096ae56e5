"""Why a route doesn't take an analysis to a form, or to any.

Each kind of cause is tried by loosening the grammar in one way: flags may fail, a two-level rule may be broken, another
rule may apply anywhere or nowhere, or one symbol may differ. What then lets the query through is named.
"""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice, pairwise

import numpy as np
import pywrapfst

from fstmorph.grammar.calculus.composition import compose
from fstmorph.grammar.calculus.labels import Side
from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.tracing.entries import EntrySearch, Move
from fstmorph.grammar.tracing.report import Derivation, Remark
from fstmorph.grammar.tracing.steps import LexiconStep, Step, kept_to, past_flags
from fstmorph.grammar.tracing.tracer import String, Tracer, quoted
from fstmorph.grammar.tracing.two_level import TwoLevelStep
from fstmorph.runtime.unicode import shared_start

# These are judgements.
MOST_NAMED = 5  # causes of one kind
MOST_NEAR = 3  # entries that nearly fit
MOST_BROKEN = 2  # two-level rules that a word may break, and still be taken for a form of some analysis
MOST_CANDIDATE_STATES = 5000  # of all that may spell a word, for two-level rules to be tried on it
MOST_NEAR_WAYS = 200  # through a lexicon with one symbol changed, of which the best are named
SHORTEST_START = 3  # in letters, that an entry must share with the query to be worth naming


class Attempt:
    """An analysis on one route.

    Attributes:
        allowed: What may stand at the start and after each step, for the form to come out, if one is wanted.
    """

    def __init__(self, tracer: Tracer, analysis: String, form: str | None) -> None:
        self.tracer = tracer
        self.analysis = analysis
        self._form = form

    @cached_property
    def allowed(self) -> list[Net | None]:
        return self.tracer.allowed(self._form if self.is_in_lexicon_but_for_flags else None)

    @cached_property
    def relations(self) -> list[Net]:
        """What the analysis is at the start and after each step, on its way to the form."""
        if self._form is None or not self.is_in_lexicon_but_for_flags:
            return self._forward
        return self.tracer.relations(self.tracer.just(self.analysis), self.allowed)

    @cached_property
    def _forward(self) -> list[Net]:
        """What becomes of the analysis, whatever the form should be."""
        return self.tracer.relations(self.tracer.just(self.analysis), self.tracer.allowed(None))

    @cached_property
    def lost_at(self) -> int | None:
        """The index of the step after which the analysis has no form at all, if there is one."""
        return next((index for index, after in enumerate(self._forward[1:]) if self.tracer.valid(after).is_empty), None)

    @property
    def is_in_lexicon(self) -> bool:
        index = self.tracer.lexicon_index
        return self.lost_at is None or index is None or self.lost_at > index

    @property
    def is_in_lexicon_but_for_flags(self) -> bool:
        index = self.tracer.lexicon_index
        return index is None or not self._forward[index + 1].is_empty

    def what_happens(self) -> Derivation:
        return self.tracer.derivation(self.analysis, self.tracer.allowed(None))

    def failing_flags(self) -> Iterator[Remark]:
        """Name the flags that stop the analysis, if nothing else does."""
        tracer, index = self.tracer, self.tracer.lexicon_index
        relations = self.relations
        if relations[-1].is_empty and self.lost_at is not None:
            relations = self._forward[: self.lost_at + 2]
        if relations[-1].is_empty or not tracer.valid(relations[-1]).is_empty:
            return
        if index is None or index + 1 >= len(relations):
            yield Remark("a flag fails on every path.", tracer.route[len(relations) - 2].place)
            return
        step = tracer.route[index]
        assert isinstance(step, LexiconStep)
        ways = []
        for written in tracer.strings(relations[index + 1], Side.LOWER, MOST_NAMED * MOST_NAMED):
            search = EntrySearch(step, relations[index], tracer.flags, written)
            for way in islice(search.ways(passes_flags=True, reads_lower=tracer.read == Side.LOWER), MOST_NAMED):
                ways.append((sum(move.is_fault for move in way), search, way))
        fewest = min((faults for faults, *_ in ways if faults), default=0)
        purpose = "" if tracer.read == Side.UPPER else f" on the way to {tracer.spelled(self.analysis)}"
        for _, search, way in [one for one in ways if one[0] == fewest][:MOST_NAMED]:
            yield from self._flags_on(way, search, purpose)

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
        """Name the two-level rules without which the analysis would get through, or the pairs that are missing."""
        tracer = self.tracer
        for index, step in enumerate(tracer.route):
            if isinstance(step, TwoLevelStep) and self.lost_at in (None, index):
                so_far, allowed = tracer.valid(self.relations[index]), self.allowed[index + 1]
                if so_far.is_empty or self.lost_at == index:
                    for lexical in tracer.strings(tracer.valid(self._forward[index]), Side.LOWER, 1):
                        yield from filter(None, [step.missing_pairs(lexical, allowed)])
                yield from _broken_rules(tracer, step, so_far, allowed, len(step.rules.constraints))

    def suspect_rules(self) -> Iterator[Remark]:
        """Name the other rules that would give the form, if they applied elsewhere than they do."""
        for index, step in enumerate(self.tracer.route):
            if type(step) is not Step or (self.lost_at is not None and index > self.lost_at):
                continue
            before = self.tracer.valid(self._forward[index])
            if index == self.lost_at:
                shown = " / ".join(map(self.tracer.spelled, self.tracer.strings(before, Side.LOWER)))
                yield Remark(f"{step.name} doesn't accept {shown}.", step.place)
            elif self.allowed[index + 1] is not None and _is_rule(step):
                loosely = compose(before, past_flags(step.loosened(), self.tracer.flags))
                for needed in self.tracer.strings(kept_to(loosely, self.allowed[index + 1]), Side.LOWER, 1):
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
        if not isinstance(step, LexiconStep) or self.lost_at is None:
            return -1, []
        search = EntrySearch(step, self._forward[self.lost_at], self.tracer.flags, None)
        near_ways = list(islice(search.ways(changes=True), MOST_NEAR_WAYS))
        progress = search.furthest[0].progress if search.furthest else 0
        rest = self.tracer.spelled(self.analysis[progress:])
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
        near = self._similar_entries(search, rest) if progress and rest else []
        near += self._near_entries(search, near_ways, progress)
        return progress, remarks + list({remark.place: remark for remark in reversed(near)}.values())[::-1][:MOST_NEAR]

    def _similar_entries(self, search: EntrySearch, rest: str) -> list[Remark]:
        """Name the entries that may come next and start most like the rest of the analysis, however they are split."""
        shared = {}
        for upper, entry in search.next_entries():
            text = self.tracer.spelled(upper)
            shared[quoted(entry, f"may come next, but has {text}.")] = shared_start(text, rest)
        most = max(shared.values(), default=0)
        return [remark for remark, length in shared.items() if length == most >= SHORTEST_START][:MOST_NEAR]

    def misspelling_entries(self) -> Iterator[Remark]:
        """Name the entry in which the lexicon's string first departs from all that could give the form."""
        tracer, index = self.tracer, self.tracer.lexicon_index
        if index is None or (allowed := self.allowed[index + 1]) is None or allowed.is_empty:
            return
        step = tracer.route[index]
        assert isinstance(step, LexiconStep)
        starts = allowed.with_arcs(allowed.arcs._replace(finals=np.zeros_like(allowed.arcs.finals)))
        for written in tracer.strings(tracer.valid(self._forward[index + 1]), Side.LOWER):
            fitting = sum(
                not compose(tracer.just(written[:end]), starts).is_empty for end in range(1, len(written) + 1)
            )
            search = EntrySearch(step, self._forward[index], tracer.flags, written)
            for way in islice(search.ways(), 1):
                writing = [at for at, move in enumerate(way) if move.lower and move.lower not in tracer.flags]
                if writing and compose(tracer.just(written), allowed).is_empty:
                    entry = search.entry_with(way, writing[min(fitting, len(writing) - 1)])
                    yield quoted(entry, f"is where {tracer.spelled(written)} departs from {self._form}.")

    def _near_entries(self, search: EntrySearch, ways: Sequence[list[Move]], progress: int) -> list[Remark]:
        """Name the entries that would fit if one symbol differed, those that come latest and differ least first."""
        query = self.tracer.spelled(self.analysis)
        ranked = {}
        for way in ways:
            for index in [index for index, move in enumerate(way) if move.is_fault and move.progress >= progress][:1]:
                near = self.tracer.spelled([move.upper for move in way if move.upper not in search.entries])
                rank = -way[index - 1].progress, -SequenceMatcher(None, near, query).ratio()
                ranked[quoted(search.entry_with(way, index), f"nearly fits: the lexicon has {near}.")] = rank
        return sorted(ranked, key=ranked.__getitem__)[:MOST_NAMED]


def broken_by_word(tracer: Tracer, word: str) -> Iterator[Remark]:
    """Name the two-level rules without which a word would have some analysis, unless too many might spell it."""
    for index, (lexicon, rules) in enumerate(pairwise(tracer.route)):
        if isinstance(lexicon, LexiconStep) and isinstance(rules, TwoLevelStep):
            lexical, spelled = tracer.allowed(word)[index + 1 : index + 3]
            assert lexical is not None
            candidates = pywrapfst.compose(lexicon.net.fst, lexical.widened(lexicon.symbols).fst)
            if candidates.num_states() <= MOST_CANDIDATE_STATES:
                yield from _broken_rules(
                    tracer, rules, tracer.valid(compose(lexicon.net, lexical)), spelled, MOST_BROKEN
                )


def _broken_rules(tracer: Tracer, step: TwoLevelStep, so_far: Net, allowed: Net | None, most: int) -> Iterator[Remark]:
    """Name the rules of each set that forbids all the allowed spellings, if it has no more than so many."""
    for broken, without in () if so_far.is_empty else step.broken_rules(so_far, allowed):
        if without.is_empty or len({constraint.titles for constraint in broken}) > most:
            continue
        [analysis] = tracer.strings(without, Side.UPPER, 1)
        [form] = tracer.strings(compose(tracer.just(analysis), without), Side.LOWER, 1)
        what = f"{tracer.spelled(form)} for {tracer.spelled(analysis)}"
        for constraint in broken:
            verb = "has no context that allows" if constraint.only_allows else "forbids"
            yield from (step.remark_on(title, f"{verb} {what}.") for title in constraint.titles)


def _is_rule(step: Step) -> bool:
    return type(step) is Step and bool(step.net.open)
