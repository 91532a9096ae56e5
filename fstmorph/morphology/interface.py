"""What every morphology answers, whether it was learned from a corpus or compiled from a grammar."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fstmorph.fst import Transducer
from fstmorph.fst.request import Answers
from fstmorph.morphology.candidate import GUESSER, Candidate
from fstmorph.morphology.grammar import Grammar
from fstmorph.runtime.kernels import Bools
from fstmorph.runtime.texts import Texts
from fstmorph.text.casing import Alphabet
from fstmorph.text.features import Features, features_of
from fstmorph.text.tags import Tag
from fstmorph.text.tagset import Tagset


class RawAnswers(NamedTuple):
    """The paths of one transducer for some queries, and for each query whether they are all that its source has."""

    blocks: Iterable[Answers]
    trusts_hit: Bools  # if the query has paths, they are the source's answer
    trusts_miss: Bools  # if it has none, the source has no answer


class AnswerSource(ABC):
    """One place to look a word up, such as the lexicon or the guesser."""

    @abstractmethod
    def candidates(self, queries: Sequence[str]) -> Iterable[list[Candidate]]:
        """Return each query's answers, best first."""

    def raw_answers(self, queries: Texts) -> RawAnswers | None:
        """Return the same answers as a transducer's paths, or None if no single transducer gives them.

        Paths can be written out without making a Python object of each, which is what makes `lookup` fast.
        """
        return None


class Morphology(ABC):
    """Maps forms to analyses and back. Its sources are asked in order, and the first with an answer gives them all."""

    alphabet: Alphabet
    grammars: tuple[Grammar, ...]
    longest_query: int  # in characters
    has_learned_guesser: bool  # which gives dozens of analyses for any unknown word

    @property
    @abstractmethod
    def tagset(self) -> Tagset:
        """The tags and features that a constraint may name."""

    @property
    def transducers(self) -> dict[str, Transducer]:
        """All the transducers behind the answers, by name."""
        return {f"{grammar.source}-generator": grammar.transducer for grammar in self.grammars}

    @abstractmethod
    def analysis_sources(self, guess: bool) -> Sequence[AnswerSource]:
        """Return the sources of a form's analyses, in the order that they are asked."""

    @abstractmethod
    def form_sources(self, guess: bool) -> Sequence[AnswerSource]:
        """Return the sources of an analysis's forms, in the order that they are asked."""

    @abstractmethod
    def lists(self, lemma: str) -> bool:
        """Return whether the lemma is known, so that its forms aren't guesses."""

    def listed_tags(self, lemma: str) -> list[Tag]:
        """Return the tags that the first table or grammar to know the lemma lists for it, in its own features."""
        for grammar in self.grammars:
            candidates = (reading.candidate for reading in grammar.paradigm(lemma).readings)
            if tags := [candidate.tag for candidate in candidates if candidate.source != GUESSER]:
                return tags
        return []

    def may_lack_forms(self, lemma: str, constraint: Tag) -> bool:
        """Return whether a grammar's search for the lemma's forms was cut off, so that finding none proves nothing."""
        return any(grammar.may_lack_forms(lemma, features_of(constraint)) for grammar in self.grammars)

    def forms_with(self, lemma: str, features: Features, tag: Tag) -> set[str]:
        """Return a grammar's forms for a lemma and a corpus's tag that agree with further features.

        With no corpus there are none, since the tags then have all the grammar's features.
        """
        return set()

    def look_up_form(self, form: str, guess: bool = True) -> list[Candidate]:
        """Return the analyses of a form, best first."""
        return _first_answer(self.analysis_sources(guess), form)

    def all_analyses(self, form: str) -> list[Candidate]:
        """Return a form's analyses from every source that lists it, since a corpus has only some. Else guess them."""
        listed = [one for source in self.analysis_sources(guess=False) for one in next(iter(source.candidates([form])))]
        return listed or self.look_up_form(form)

    def look_up_analysis(self, analysis: str, guess: bool = True) -> list[Candidate]:
        """Return the forms of `cat+NOUN|Number=Plur`, or of an analysis in a grammar's own symbols, best first."""
        return _first_answer(self.form_sources(guess), analysis)


def _first_answer(sources: Sequence[AnswerSource], query: str) -> list[Candidate]:
    """Return the answers of the first source that has any."""
    for source in sources:
        [candidates] = source.candidates([query])
        if candidates:
            return candidates
    return []
