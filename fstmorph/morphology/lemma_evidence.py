"""What the transducers know of a word's lemmas: the questions that `lemmas` and `lemma_ranking` ask them.

Each question is about many words, so that a transducer is called once for all of them. Tags are numbers here.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from fstmorph.morphology.grammar import Sense
from fstmorph.morphology.learned import LearnedMorphology
from fstmorph.morphology.tiers import Analysis
from fstmorph.runtime.caching import CACHED_WORDS, Memo
from fstmorph.runtime.limits import MAX_WORD_CHARACTERS
from fstmorph.runtime.unicode import apostrophe_spellings, normalize
from fstmorph.text.casing import Casing
from fstmorph.text.features import POS, conflict, features_of

NOT_IN_TAGSET = -1  # the number of a grammar's tag that the corpus lacks
CACHED_GUESSES = CACHED_WORDS // 8  # forms; a bound on memory, as each has many guesses


class Listed(NamedTuple):
    """An analysis that the lexicon, a table or a grammar lists."""

    lemma: str
    tag: int  # its number, or NOT_IN_TAGSET
    pos: str
    cost: float
    source: str


class Trial(NamedTuple):
    """The question whether a lemma and a tag give this form."""

    form: str
    tag: int
    lemma: str


class LemmaEvidence:
    """A morphology's analyzers and generators, asked about words as they stand in a text."""

    def __init__(self, morphology: LearnedMorphology) -> None:
        self._morphology = morphology
        self.pos_by_tag = [tag.pos for tag in morphology.tagset.tags]
        self.guesses = Memo(self._guess, CACHED_GUESSES)
        self.senses = Memo(self._senses_by_grammars, CACHED_GUESSES)

    def spellings(self, form: str) -> list[str]:
        """Return the form in each letter case, first with its own apostrophes and then with the other kinds."""
        in_each_case = self._in_each_case(form)
        if form.isascii() and form.isalnum():  # most words, for speed
            return in_each_case
        return list(dict.fromkeys(chain(in_each_case, *map(apostrophe_spellings, in_each_case))))

    def _in_each_case(self, form: str) -> list[str]:
        """Return the form as written, in small letters and with a capital, without repeats."""
        alphabet = self._morphology.alphabet
        written = normalize(form)
        lowered = alphabet.lower(written)
        return list(dict.fromkeys((written, lowered, alphabet.apply(Casing.CAPITAL, lowered))))

    def bases(self, form: str) -> list[str]:
        """Return the spellings that the word may have had before the text gave it capitals.

        `PARIS` may be `PARIS`, `paris` or `Paris`. `Cats` may be `Cats` or `cats`, and `cats` only itself.
        """
        form = normalize(form)
        if form.isupper():
            return self._in_each_case(form)
        if form[0].isupper():
            return self._in_each_case(form)[:2]
        return [form]

    def from_lexicon(self, spellings: Sequence[str]) -> dict[str, list[Listed]]:
        """Return the corpus's analyses of each spelling that has any, cheapest first."""
        listed = {}
        answers = self._morphology.tiers["lexicon-analyzer"].analyses(spellings)
        for spelling, analyses in zip(spellings, answers, strict=True):
            if analyses:
                listed[spelling] = [
                    Listed(lemma, tag, self.pos_by_tag[tag], cost, "lexicon") for lemma, tag, _, cost in analyses
                ]
        return listed

    def from_grammars(self, spellings: Sequence[str]) -> dict[str, list[Listed]]:
        """Return the analyses that the grammars list for each spelling that has any, cheapest first."""
        if not self._morphology.grammars:
            return {}
        numbers = self._morphology.tagset.numbers
        listed: dict[str, list[Listed]] = {}
        for spelling, candidates in zip(spellings, self._morphology.listed_analyses.all(spellings), strict=True):
            analyses = []
            for candidate in candidates:
                number = numbers.get(candidate.tag, NOT_IN_TAGSET)
                analyses.append(Listed(candidate.lemma, number, candidate.tag.pos, candidate.cost, candidate.source))
            if analyses:
                listed[spelling] = analyses
        return listed

    def seen_pos(self, lemmas: Iterable[str]) -> dict[str, set[str]]:
        """Return the parts of speech of each of these lemmas that the corpus has."""
        distinct = list(dict.fromkeys(lemmas))
        paradigms = self._morphology.tiers["lexicon-generator"].paradigms(list(map(normalize, distinct)))
        seen = {}
        for lemma, paradigm in zip(distinct, paradigms, strict=True):
            if paradigm:
                seen[lemma] = {self.pos_by_tag[tag] for tag, _ in paradigm}
        return seen

    def round_trips(self, trials: Sequence[Trial]) -> set[Trial]:
        """Return the trials for which the generators give the form back, letter case aside."""
        lower = self._morphology.alphabet.lower
        generated = self._morphology.forms.all([(trial.lemma, trial.tag) for trial in trials])
        passed = set()
        for trial, candidates in zip(trials, generated, strict=True):
            if lower(normalize(trial.form)) in [lower(candidate.form) for candidate in candidates]:
                passed.add(trial)
        return passed

    def lemmas_by_rules(self, forms: Sequence[str], tags: Sequence[int]) -> list[list[str]]:
        """Return for each form the lemmas from which a grammar makes it, in a way that agrees with its tag."""
        lemmas_by_form = []
        for senses, tag in zip(self.senses.all(forms), tags, strict=True):
            features = features_of(self._morphology.tagset.tags[tag])
            of_pos = [sense for sense in senses if sense.lemma and sense.features.get(POS) == features.get(POS)]
            lemmas_by_form.append([normalize(one.lemma) for one in of_pos if not conflict(one.features, features)])
        return lemmas_by_form

    def _senses_by_grammars(self, forms: Sequence[str]) -> Iterator[list[Sense]]:
        """Yield what the grammars list or guess for each form, for all of its bases together."""
        bases_by_form = [self.bases(form) if is_word(form) else [] for form in forms]
        all_bases = list(chain.from_iterable(bases_by_form))
        answers_by_grammar = [grammar.senses(all_bases) for grammar in self._morphology.listable_grammars]
        for bases in bases_by_form:
            yield [
                sense for answers in answers_by_grammar for senses in islice(answers, len(bases)) for sense in senses
            ]

    def _guess(self, forms: Sequence[str]) -> Iterator[list[Analysis]]:
        """Yield the guesser's analyses of each form, for all of its bases together."""
        bases_by_form = [self.bases(form) if is_word(form) else [] for form in forms]
        answers = self._morphology.tiers["guesser-analyzer"].analyses(list(chain.from_iterable(bases_by_form)))
        for bases in bases_by_form:
            yield list(chain.from_iterable(islice(answers, len(bases))))


def is_word(text: str) -> bool:
    """Return whether the text is short enough to be looked up."""
    return len(text) <= MAX_WORD_CHARACTERS


def guessed_lemmas(guesses: Iterable[Analysis]) -> list[str]:
    return [lemma for lemma, _, _, _ in guesses]
