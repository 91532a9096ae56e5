"""Answers in flookup's layout, for many queries at once.

Where one transducer's paths are the whole answer, a kernel writes them down. The other queries go through
the morphology, which is the definition.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from fstmorph.fst import Transducer
from fstmorph.fst.request import CUT, OUTPUT_STOP, START, Answers, Request
from fstmorph.morphology.candidate import Candidate
from fstmorph.morphology.grammar import Grammar
from fstmorph.morphology.learned import Morphology
from fstmorph.morphology.standalone import GrammarMorphology
from fstmorph.runtime.kernels import Ints, as_text, code_points, kernel, unnamed
from fstmorph.runtime.texts import Texts

TAB, LINE_FEED, LAST_ASCII = map(ord, "\t\n\x7f")
MISS = "\t+?\n\n"
NOTHING = np.zeros(0, np.int8)
NONE, HITS, ALL = range(3)  # which of a transducer's answers to a query are final: with ALL, a miss is too


@dataclass(frozen=True, slots=True)
class Listing:
    morphology: Morphology | GrammarMorphology
    generates: bool
    guesses: bool
    with_weights: bool

    def of(self, queries: Texts) -> Texts:
        """In UTF-8. Each way gets the queries to which those before it gave an empty answer."""
        left = np.arange(len(queries.sizes))
        places, parts = left.copy(), list[Texts]()
        for way in self._ways:
            places[left] = sum(len(own.sizes) for own in parts) + np.arange(len(left))
            parts.append(way(queries.take(left) if parts else queries))
            if not len(left := left[parts[-1].sizes == 0]):
                break
        return Texts.joined(parts).take(places) if parts[1:] else parts[0]

    @property
    def _ways(self) -> list[Callable[[Texts], Texts]]:
        morphology, quick = self.morphology, list[Callable[[Texts], Texts]]()
        if isinstance(morphology, Morphology):
            if not (self.generates or self.with_weights):
                quick = [partial(self._of_lexicon, morphology), partial(self._of_guesser, morphology)]
        elif len(morphology.grammars) == 1 and not self.with_weights:
            meaning = (grammar := morphology.grammars[0]).meaning
            if not (meaning.reads_bytes or (meaning.guess_symbols and not self.guesses)):
                quick = [partial(self._as_letters, grammar), partial(self._as_symbols, grammar)]
        return [*quick, self._of_candidates]

    def _of_candidates(self, queries: Texts) -> Texts:
        morphology, strings = self.morphology, queries.strings()
        if isinstance(morphology, Morphology) and not self.generates:
            found: Iterable[list[Candidate]] = morphology.look_up_forms(strings, self.guesses)
        else:
            look_up = morphology.look_up_analysis if self.generates else morphology.look_up_form
            found = (look_up(query, self.guesses) for query in strings)
        return Texts.of(list(map(self._laid_out, strings, found))).encoded()

    def _laid_out(self, query: str, found: list[Candidate]) -> str:
        lines = [
            f"{query}\t{own.form if self.generates else own.analysis}"
            + (f"\t{own.cost:.6g}\t{own.source}\n" if self.with_weights else "\n")
            for own in found
        ]
        return "".join(lines) + "\n" if lines else query + MISS

    def _machine(self, grammar: Grammar) -> Transducer:
        return grammar.transducer if self.generates else grammar.transducer.inverse

    def _as_letters(self, grammar: Grammar, queries: Texts) -> Texts:
        """This makes no string of any query."""
        text, machine = as_text(queries.points), self._machine(grammar)
        if any(name in text for name in machine.readable):
            return Texts(NOTHING, np.zeros_like(queries.bounds))
        trust = np.full(len(queries.sizes), ALL)
        if not grammar.has_one_spelling(text):
            trust[np.searchsorted(queries.bounds, np.flatnonzero(queries.points > LAST_ASCII), "right") - 1] = NONE
        return self._of_grammar(grammar, queries, machine.symbols.of_code_points(queries.points), queries.bounds, trust)

    def _as_symbols(self, grammar: Grammar, queries: Texts) -> Texts:
        strings = queries.strings()
        trust = [
            ALL if grammar.has_one_spelling(own) else HITS if grammar.letters >= set(own) else NONE for own in strings
        ]
        return self._of_grammar(grammar, queries, *self._machine(grammar).encoded(strings), np.array(trust))

    def _of_grammar(self, grammar: Grammar, queries: Texts, labels: Ints, bounds: Ints, trust: Ints) -> Texts:
        answers, limit = self._machine(grammar).answers(Request(labels, visits=2), bounds), grammar.meaning.guess_cost
        if limit is not None and not self.guesses:
            answers = (found.only(found.costs < limit) for found in answers)
        if grammar.meaning.is_table and self.generates:  # a table's tags may come in any order
            trust = trust.clip(max=HITS)
        return _written(queries, answers, trust)

    def _of_lexicon(self, morphology: Morphology, queries: Texts) -> Texts:
        forms = queries.normalized().strings()
        return _written(queries, morphology.tiers["lexicon-analyzer"].answers(forms), np.full(len(forms), HITS))

    def _of_guesser(self, morphology: Morphology, queries: Texts) -> Texts:
        """For the words of which no grammar has anything better to say."""
        forms = queries.normalized().strings()
        are_known = morphology.tiers["lexicon-generator"].has_lemmas if self.guesses else None
        doubtful = {form for grammar in morphology.grammars for form in grammar.maybe_listed(forms, are_known)}
        if not self.guesses:
            misses = [(own + MISS) * (form not in doubtful) for own, form in zip(queries.strings(), forms, strict=True)]
            return Texts.of(misses).encoded()
        trust = np.array([NONE if form in doubtful else ALL for form in forms])
        return _written(queries, morphology.tiers["guesser-analyzer"].answers(forms), trust)


def _written(queries: Texts, blocks: Iterable[Answers], trust: Ints) -> Texts:
    """Empty for a query whose answers are cut short, or aren't trusted."""
    parts, bounds = [Texts(NOTHING, np.zeros(1, np.int64))], queries.bounds
    for found in blocks:
        count, hits = len(found.outcomes), np.diff(found.bounds)
        found.outcomes[trust[:count] < np.where(hits, HITS, ALL)] = CUT
        own, bounds, trust = bounds[: count + 1], bounds[count:], trust[count:]
        size = (np.diff(own) + len(MISS)) @ hits.clip(1) + len(found.letters)
        letters, stops = np.empty(size, np.int32), np.zeros(count + 1, np.int64)
        _write(queries.points, own, unnamed(found), code_points(MISS), letters, stops)
        parts.append(Texts(letters[: stops[-1]], stops).encoded())
    return Texts.joined(parts)


@kernel
def _write(queries: Ints, bounds: Ints, found: Answers, miss: Ints, letters: Ints, stops: Ints) -> None:
    spelled, paths, _, path_bounds, outcomes = found
    used = 0
    for query in range(len(outcomes)):
        first, stop = path_bounds[query], path_bounds[query + 1]
        for path in range(first, first if outcomes[query] else max(stop, first + 1)):
            for at in range(bounds[query + 1] - bounds[query]):
                letters[np.uint64(used + at)] = queries[np.uint64(bounds[query] + at)]
            used += bounds[query + 1] - bounds[query]
            if first == stop:
                for letter in miss:
                    letters[used], used = letter, used + 1
                break
            letters[used], used = TAB, used + 1
            start, size = paths[path, START], paths[path, OUTPUT_STOP] - paths[path, START]
            for at in range(size):
                letters[np.uint64(used + at)] = spelled[np.uint64(start + at)]
            used += size
            for _ in range(1 + (path == stop - 1)):
                letters[used], used = LINE_FEED, used + 1
        stops[query + 1] = used
