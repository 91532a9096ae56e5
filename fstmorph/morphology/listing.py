"""Answers in flookup's layout, for many queries at once.

Where one transducer's paths are the whole answer, a kernel writes them down. The other queries go one by one through
the morphology, which is the definition.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from operator import not_

import numpy as np

from fstmorph.fst import Transducer
from fstmorph.fst.request import CUT, OUTPUT_STOP, START, Answers, Request
from fstmorph.kernels import Bools, Ints, as_text, code_points, kernel, offsets, unnamed
from fstmorph.morphology.grammar import Grammar
from fstmorph.morphology.learned import Morphology
from fstmorph.morphology.standalone import GrammarMorphology
from fstmorph.sentence import normalize
from fstmorph.texts import Texts

TAB, LINE_FEED, LAST_ASCII = map(ord, "\t\n\x7f")
MISS = "\t+?\n\n"


@dataclass(frozen=True, slots=True)
class Listing:
    morphology: Morphology | GrammarMorphology
    generates: bool
    guesses: bool
    with_weights: bool

    def at_once(self, queries: Texts) -> Texts:
        """The answers that one grammar gives to the queries as they are typed. An empty one leaves its query open."""
        text, grammar = as_text(queries.points), self._grammar
        if grammar is None or any(name in text for name in self._machine(grammar).readable):
            return Texts(queries.points[:0], np.zeros_like(queries.bounds))
        labels = self._machine(grammar).symbols.of_code_points(queries.points)
        is_open = np.zeros(len(queries.sizes), np.bool_)
        if not grammar.has_one_spelling(text):
            is_open[np.searchsorted(queries.bounds, np.flatnonzero(queries.points > LAST_ASCII), "right") - 1] = True
        return self._of_grammar(grammar, queries, labels, queries.bounds, is_open)

    def of(self, queries: Sequence[str]) -> list[str]:
        texts = [""] * len(queries)
        if isinstance(self.morphology, Morphology) and not (self.generates or self.with_weights):
            texts = self._of_tiers(self.morphology, queries)
        elif grammar := self._grammar:
            found = self._of_grammar(grammar, Texts.of(queries), *self._machine(grammar).encoded(queries)).strings()
            texts = [
                text * (grammar.has_one_spelling(query) or (grammar.letters >= set(query) and text != query + MISS))
                for query, text in zip(queries, found, strict=True)
            ]
        return [text or self._one(query) for query, text in zip(queries, texts, strict=True)]

    @property
    def _grammar(self) -> Grammar | None:
        """The one whose paths are the whole answer."""
        if isinstance(self.morphology, Morphology) or len(self.morphology.grammars) > 1 or self.with_weights:
            return None
        meaning = (grammar := self.morphology.grammars[0]).meaning
        return None if meaning.reads_bytes or (meaning.guess_symbols and not self.guesses) else grammar

    def _machine(self, grammar: Grammar) -> Transducer:
        return grammar.transducer if self.generates else grammar.transducer.inverse

    def _one(self, query: str) -> str:
        look_up = self.morphology.look_up_analysis if self.generates else self.morphology.look_up_form
        lines = [
            f"{query}\t{own.form if self.generates else own.analysis}"
            + (f"\t{own.cost:.6g}\t{own.source}\n" if self.with_weights else "\n")
            for own in look_up(query, self.guesses)
        ]
        return "".join(lines) + "\n" if lines else query + MISS

    def _of_grammar(
        self, grammar: Grammar, queries: Texts, labels: Ints, bounds: Ints, is_open: Bools | None = None
    ) -> Texts:
        answers, limit = self._machine(grammar).answers(Request(labels, visits=2), bounds), grammar.meaning.guess_cost
        if limit is not None and not self.guesses:
            answers = (found.only(found.costs < limit) for found in answers)
        is_final = not (grammar.meaning.is_table and self.generates)  # a table's tags may come in any order
        return _written(queries, answers, is_final, is_open)

    def _of_tiers(self, morphology: Morphology, queries: Sequence[str]) -> list[str]:
        forms = list(map(normalize, queries))
        texts = _written(
            Texts.of(queries), morphology.tiers["lexicon-analyzer"].answers(forms), is_final=False
        ).strings()
        left = list(compress(range(len(texts)), map(not_, texts)))
        are_known = morphology.tiers["lexicon-generator"].has_lemmas if self.guesses else None
        for grammar in morphology.grammars:
            doubtful = set(grammar.maybe_listed([forms[at] for at in left], are_known))
            left = [at for at in left if forms[at] not in doubtful]
        if self.guesses:
            answers = morphology.tiers["guesser-analyzer"].answers([forms[at] for at in left])
            found = _written(Texts.of([queries[at] for at in left]), answers, is_final=True).strings()
        else:
            found = [queries[at] + MISS for at in left]
        for at, text in zip(left, found, strict=True):
            texts[at] = text
        return texts


def _written(queries: Texts, blocks: Iterable[Answers], is_final: bool, is_open: Bools | None = None) -> Texts:
    """Empty for a query that `is_open` or whose answers are cut short, and for a miss unless that `is_final`."""
    parts, sizes, bounds = [queries.points[:0]], [queries.bounds[:0]], queries.bounds
    for found in blocks:
        if is_open is not None:
            found.outcomes[is_open[-len(bounds) + 1 :][: len(found.outcomes)]] = CUT
        own, bounds = bounds[: len(found.bounds)], bounds[len(found.outcomes) :]
        size = (np.diff(own) + len(MISS)) @ np.diff(found.bounds).clip(1) + len(found.letters)
        letters, stops = np.empty(size, np.int32), np.zeros(len(found.bounds), np.int64)
        _write(queries.points, own, unnamed(found), code_points(MISS), is_final, letters, stops)
        parts.append(letters[: stops[-1]])
        sizes.append(np.diff(stops))
    return Texts(np.concatenate(parts), offsets(np.concatenate(sizes)))


@kernel
def _write(queries: Ints, bounds: Ints, found: Answers, miss: Ints, is_final: bool, letters: Ints, stops: Ints) -> None:
    spelled, paths, _, path_bounds, outcomes = found
    used = 0
    for query in range(len(outcomes)):
        first, stop = path_bounds[query], path_bounds[query + 1]
        for path in range(first, first if outcomes[query] else max(stop, first + is_final)):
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
