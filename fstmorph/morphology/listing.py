"""Answers in flookup's layout, for many queries at once.

Where one transducer's paths are the whole answer, a kernel writes them down. The other queries go one by one through
the morphology, which is the definition.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise
from operator import not_

import numpy as np

from fstmorph.fst.request import OUTPUT_STOP, START, Answers, Request
from fstmorph.kernels import Ints, as_text, code_points, kernel, offsets, sizes_of
from fstmorph.morphology.grammar import Grammar
from fstmorph.morphology.learned import Morphology
from fstmorph.morphology.standalone import GrammarMorphology
from fstmorph.sentence import normalize

TAB, LINE_FEED = map(ord, "\t\n")
MISS = "\t+?\n\n"


@dataclass(frozen=True, slots=True)
class Listing:
    morphology: Morphology | GrammarMorphology
    generates: bool
    guesses: bool
    with_weights: bool

    def of(self, queries: Sequence[str]) -> list[str]:
        morphology, texts = self.morphology, [""] * len(queries)
        if isinstance(morphology, Morphology):
            if not (self.generates or self.with_weights):
                texts = self._of_tiers(morphology, queries)
        elif len(morphology.grammars) == 1 and not self.with_weights:
            texts = self._of_grammar(morphology.grammars[0], queries)
        return [text or self._one(query) for query, text in zip(queries, texts, strict=True)] if "" in texts else texts

    def _one(self, query: str) -> str:
        look_up = self.morphology.look_up_analysis if self.generates else self.morphology.look_up_form
        lines = [
            f"{query}\t{own.form if self.generates else own.analysis}"
            + (f"\t{own.cost:.6g}\t{own.source}\n" if self.with_weights else "\n")
            for own in look_up(query, self.guesses)
        ]
        return "".join(lines) + "\n" if lines else query + MISS

    def _of_grammar(self, grammar: Grammar, queries: Sequence[str]) -> list[str]:
        """An empty text leaves its query open."""
        meaning, transducer = grammar.meaning, grammar.transducer if self.generates else grammar.transducer.inverse
        if meaning.reads_bytes or (meaning.guess_symbols and not self.guesses):
            return [""] * len(queries)
        labels, bounds = transducer.encoded(queries)
        answers = transducer.answers(Request(labels, visits=2), bounds)
        if meaning.guess_cost is not None and not self.guesses:
            answers = (found.only(found.costs < meaning.guess_cost) for found in answers)
        is_exact = not (meaning.is_table and self.generates)  # a table's tags may come in any order
        texts = _written(queries, answers, is_exact)
        if grammar.has_one_spelling("\n".join(queries)):
            return texts
        return [
            text if grammar.has_one_spelling(query) or (grammar.letters >= set(query) and text != query + MISS) else ""
            for query, text in zip(queries, texts, strict=True)
        ]

    def _of_tiers(self, morphology: Morphology, queries: Sequence[str]) -> list[str]:
        forms = list(map(normalize, queries))
        texts = _written(queries, morphology.tiers["lexicon-analyzer"].answers(forms), is_final=False)
        left = list(compress(range(len(texts)), map(not_, texts)))
        for grammar in morphology.grammars:
            doubtful = set(grammar.maybe_listed([forms[at] for at in left]))
            if self.guesses:
                lemmas = list(grammar.lemmas_of([forms[at] for at in left]))
                distinct = list({normalize(lemma) for own in lemmas for lemma in own})
                known = set(compress(distinct, morphology.tiers["lexicon-generator"].paradigms(distinct)))
                doubtful.update(forms[at] for at, own in zip(left, lemmas, strict=True) if not known.isdisjoint(own))
            left = [at for at in left if forms[at] not in doubtful]
        if self.guesses:
            answers = morphology.tiers["guesser-analyzer"].answers([forms[at] for at in left])
            found = _written([queries[at] for at in left], answers, is_final=True)
        else:
            found = [queries[at] + MISS for at in left]
        for at, text in zip(left, found, strict=True):
            texts[at] = text
        return texts


def _written(queries: Sequence[str], blocks: Iterable[Answers], is_final: bool) -> list[str]:
    """Empty for a query whose answers are cut short, and for a miss unless that `is_final`."""
    points, bounds, texts = code_points("".join(queries)), offsets(sizes_of(queries)), list[str]()
    for found in blocks:
        own, counts = bounds[len(texts) : len(texts) + len(found.bounds)], np.diff(found.bounds)
        size = (np.diff(own) + len(MISS)) @ counts.clip(1) + len(found.letters)
        letters, stops = np.empty(size, np.int32), np.zeros(len(found.bounds), np.int64)
        _write(points, own, tuple(found), code_points(MISS), is_final, letters, stops)
        text = as_text(letters[: stops[-1]])
        texts += [text[start:stop] for start, stop in pairwise(stops.tolist())]
    return texts


@kernel
def _write(queries: Ints, bounds: Ints, found: Answers, miss: Ints, is_final: bool, letters: Ints, stops: Ints) -> None:
    spelled, paths, _, path_bounds, outcomes = found
    used = 0
    for query in range(len(outcomes)):
        first, stop = path_bounds[query], path_bounds[query + 1]
        for path in range(first, first if outcomes[query] else max(stop, first + is_final)):
            for at in range(bounds[query], bounds[query + 1]):
                letters[used], used = queries[at], used + 1
            if first == stop:
                for letter in miss:
                    letters[used], used = letter, used + 1
                break
            letters[used], used = TAB, used + 1
            for at in range(paths[path, START], paths[path, OUTPUT_STOP]):
                letters[used], used = spelled[at], used + 1
            for _ in range(1 + (path == stop - 1)):
                letters[used], used = LINE_FEED, used + 1
        stops[query + 1] = used
