"""A word's readings in some grammars' own tags, as a stream has them."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from fstmorph.morphology.analyzers.options import spellings_of
from fstmorph.morphology.candidate import GUESSER, Candidate
from fstmorph.morphology.grammar import Grammar
from fstmorph.runtime.caching import Memo
from fstmorph.text.casing import Alphabet
from fstmorph.text.morphemes import Morpheme, Morphemes
from fstmorph.text.streams import Cohort

MOST_READINGS = 200  # of one spelling in one grammar, the simplest; a judgement


class Found(NamedTuple):
    """A word's cohort, and the same readings as candidates."""

    cohort: Cohort
    candidates: list[Candidate]


class CohortFinder:
    """Looks words up in each letter case that they may have had. `found` remembers the answers."""

    def __init__(self, grammars: Sequence[Grammar], alphabet: Alphabet) -> None:
        self._grammars = grammars
        self._alphabet = alphabet
        self.found = Memo(self._find)

    def morphemes(self, candidate: Candidate) -> Morphemes:
        """Return the reading behind one of the grammars' candidates."""
        if candidate.spelling is None:
            return (Morpheme(candidate.lemma, ()),)
        grammar = next((one for one in self._grammars if one.source == candidate.source), self._grammars[0])
        return grammar.symbols.morphemes(candidate.spelling)

    def known_among(self, texts: Sequence[str]) -> set[str]:
        """Return those of some texts that a grammar lists, as they are or in small letters."""
        lowered = list(map(self._alphabet.lower, texts))
        distinct = list({*texts, *lowered})
        promising = [text for grammar in self._grammars for text in grammar.maybe_listed(distinct)]
        listed = {
            text
            for text, (_, candidates) in zip(promising, self.found.all(promising), strict=True)
            if candidates and candidates[0].source != GUESSER
        }
        return {text for text, small in zip(texts, lowered, strict=True) if text in listed or small in listed}

    def _find(self, forms: Sequence[str]) -> Iterator[Found]:
        spellings_by_form = [spellings_of(form, self._alphabet) for form in forms]
        all_spellings = list(chain.from_iterable(spellings_by_form))
        answers = [grammar.senses(all_spellings, MOST_READINGS) for grammar in self._grammars]
        for form, spellings in zip(forms, spellings_by_form, strict=True):
            candidates: dict[Morphemes, Candidate] = {}
            for grammar, of_grammar in zip(self._grammars, answers, strict=True):
                for sense in chain.from_iterable(islice(of_grammar, len(spellings))):
                    source = GUESSER if sense.is_guess else grammar.source
                    candidate = Candidate(sense.lemma, sense.tag, form, 1.0, sense.cost, source, sense.analysis)
                    candidates.setdefault(grammar.symbols.morphemes(sense.analysis), candidate)
            candidates = {key: one for key, one in candidates.items() if one.source != GUESSER} or candidates
            yield Found(Cohort(form, tuple(candidates)), list(candidates.values()))
