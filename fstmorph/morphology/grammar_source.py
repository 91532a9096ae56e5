"""Compiled grammars as a source of answers, in their own symbols."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from fstmorph.fst.request import Request
from fstmorph.morphology.accents import Accents
from fstmorph.morphology.candidate import GUESSER, Candidate, ranked
from fstmorph.morphology.grammar import Grammar, Reading
from fstmorph.morphology.interface import AnswerSource, RawAnswers
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Bools, as_text
from fstmorph.runtime.texts import Texts


@frozen(slots=True)
class GrammarSource(AnswerSource):
    """The analyses that some grammars have for a form or, if it `generates`, their forms for an analysis."""

    grammars: Sequence[Grammar]
    generates: bool
    guesses: bool

    def candidates(self, queries: Sequence[str]) -> Iterator[list[Candidate]]:
        for query in queries:
            readings = []
            for grammar in self.grammars:
                readings += grammar.forms(query) if self.generates else grammar.analyses(query)
            yield candidates_of(readings, self.guesses)

    def raw_answers(self, queries: Texts) -> RawAnswers | None:
        """Return one grammar's paths, or None if there are several grammars or the paths need decoding or sifting.

        The paths are trusted only for a query that the grammar can spell in just one way.
        """
        if len(self.grammars) > 1:
            return None
        [grammar] = self.grammars
        meaning = grammar.meaning
        if meaning.reads_bytes or (meaning.guess_symbols and not self.guesses):
            return None
        transducer = grammar.transducer if self.generates else grammar.transducer.inverse
        accents = grammar.analysis_accents if self.generates else grammar.form_accents
        queries, has_one_spelling = _respelled(queries, accents)
        text = as_text(queries.points)
        if any(symbol in text for symbol in transducer.readable):
            labels, bounds = transducer.encoded(queries.strings())
        else:  # every character is a symbol, so no query has to be split
            labels, bounds = transducer.symbols.of_code_points(queries.points), queries.bounds
        blocks = transducer.answers(Request(labels, visits=2), bounds)
        if meaning.guess_cost is not None and not self.guesses:
            blocks = (block.only(block.costs < meaning.guess_cost) for block in blocks)
        trusts_miss = has_one_spelling.copy()
        if meaning.is_table and self.generates:  # a query may give a table's features in another order
            trusts_miss[:] = False
        return RawAnswers(blocks, trusts_hit=has_one_spelling, trusts_miss=trusts_miss)


def _respelled(queries: Texts, accents: Accents) -> tuple[Texts, Bools]:
    """Return each query as the grammar spells it, and whether that is its only spelling."""
    has_one_spelling = np.ones(len(queries.sizes), np.bool_)
    rows = np.flatnonzero(accents.may_respell(queries))
    if not len(rows):
        return queries, has_one_spelling
    strings = queries.strings()
    for row in rows.tolist():
        strings[row], *others = accents.spellings(strings[row])
        has_one_spelling[row] = not others
    return Texts.of(strings), has_one_spelling


def candidates_of(readings: Iterable[Reading], guess: bool) -> list[Candidate]:
    """Rank the readings' candidates. Guesses are left out unless `guess` is true."""
    return ranked(reading.candidate for reading in readings if guess or reading.candidate.source != GUESSER)
