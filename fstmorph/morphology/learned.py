"""The morphology of a trained model: transducers in tiers, of which the first that has an answer gives them all.

1. `lexicon` holds what the corpus showed: `mice` for `mouse`. Where a grammar lists one more form for the same lemma
   and tag, the `blend` tier answers in its place with both: `dreamed`, and `dreamt` as a rarer variant. `blend` is
   never a form's source: each form keeps that of the lexicon or the grammar.
2. A table or a grammar lists forms that the corpus lacked: `geese`.
3. `analogy` lends a lemma's form to tags that are spelled alike: the participle `jogged`, from the past tense.
4. `guesser` is a grammar's rules for any stem, or else edit rules learned from the corpus: `wugs`.

A *cell* is a lemma with one tag's number. The tiers are asked for the lemma as they know it, `city` for `City`, and
`_likely_forms` then puts the lemma's capitals on the forms, with `Candidate.in_case_of`.
"""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from fstmorph.fst import Transducer
from fstmorph.fst.request import Request
from fstmorph.morphology.candidate import GUESSER, Candidate, ranked, shares_of
from fstmorph.morphology.grammar_source import candidates_of
from fstmorph.morphology.induction.lexicon import Entry, tag_symbol
from fstmorph.morphology.induction.paradigms import Paradigms
from fstmorph.morphology.interface import AnswerSource, Morphology, RawAnswers
from fstmorph.morphology.lemma_prior import LemmaPrior
from fstmorph.morphology.paired_grammars import PairedGrammars
from fstmorph.morphology.pairing import Pairing
from fstmorph.morphology.tiers import Cell, Tier
from fstmorph.runtime.caching import Memo
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.limits import MAX_WORD_CHARACTERS
from fstmorph.runtime.texts import Texts
from fstmorph.runtime.unicode import apostrophe_spellings, normalize
from fstmorph.text.casing import CaseHabits
from fstmorph.text.features import Features
from fstmorph.text.tags import Tag, lemma_ends
from fstmorph.text.tagset import Tagset

if TYPE_CHECKING:
    from fstmorph.morphology.analyzers.correspondence import Analyzed

LEAST_GUESS = 0.01  # guesses under this share of the best one stay out of lattices and paradigms
CACHED_LEMMAS = 4096  # bounds the memory of each cache; a judgement
CACHED_ANALYZED = 1 << 14
LEAST_LISTED_SHARE = 0.02  # of a tag, for it to count as an analysis that a large grammar lists; a judgement
COMPOUND_BREAK = re.compile("[ -]")


@frozen(slots=True)
class _TierSource(AnswerSource):
    """The analyses from one learned analyzer."""

    name: str
    tier: Tier
    tags: Sequence[Tag]

    def candidates(self, queries: Sequence[str]) -> Iterator[list[Candidate]]:
        forms = [normalize(query) for query in queries]
        for form, analyses in zip(forms, self.tier.analyses(forms), strict=True):
            yield [
                Candidate(lemma, self.tags[number], form, probability, cost, self.name)
                for lemma, number, probability, cost in analyses
            ]

    def raw_answers(self, queries: Texts) -> RawAnswers:
        always = np.ones(len(queries.sizes), np.bool_)
        return RawAnswers(self.tier.answers(queries.normalized().strings()), trusts_hit=always, trusts_miss=always)


@frozen(slots=True)
class _FunctionSource(AnswerSource):
    """Answers that take several transducers to find."""

    look_up_all: Callable[[Sequence[str]], Sequence[list[Candidate]]]

    def candidates(self, queries: Sequence[str]) -> Sequence[list[Candidate]]:
        return self.look_up_all(queries)


class LearnedMorphology(Morphology):
    """Gives a form for any lemma and tag, and analyses for any form. `learning.py` makes one from a corpus."""

    longest_query = MAX_WORD_CHARACTERS
    has_learned_guesser = True

    def __init__(
        self,
        transducers: Mapping[str, Transducer],
        tagset: Tagset,
        paradigms: Paradigms,
        habits: CaseHabits,
        pairings: Sequence[Pairing],
        lemma_prior: LemmaPrior,
    ) -> None:
        self._tagset = tagset
        self.paradigms = paradigms
        self.habits = habits
        self.lemma_prior = lemma_prior
        self.alphabet = habits.alphabet
        self.pairings = tuple(pairings)
        self.grammars = tuple(pairing.grammar for pairing in pairings)
        self.listable_grammars = tuple(pairing.grammar for pairing in pairings if not pairing.generator)
        self.correspondence = next((pairing.correspondence for pairing in pairings if pairing.correspondence), None)
        self.has_large_grammar = len(self.listable_grammars) < len(self.grammars)
        self.tiers = {name: Tier(transducer, tagset) for name, transducer in transducers.items()}
        self._paired = PairedGrammars(self.pairings, tagset, paradigms)
        # A cell's likely forms, a lemma's entries in the lexicon, and the analyses that the grammars list for a form.
        self.forms = Memo(self._likely_forms)
        self.entries = Memo(self._lexicon_entries, CACHED_LEMMAS)
        self.listed_analyses = Memo(self._listed_analyses, CACHED_LEMMAS)
        self.analyzed = Memo(self._analyzed, CACHED_ANALYZED)  # what a form's readings are, if there is an analyzer
        self.attested_tags = lru_cache(CACHED_LEMMAS)(self._attested_tags)
        self.commonest_form = lru_cache(CACHED_LEMMAS)(self._commonest_form)
        self._suited_to = lru_cache(CACHED_LEMMAS)(self._select_suited)  # many lemmas have the same tags

    def with_lemma_prior(self, prior: LemmaPrior) -> LearnedMorphology:
        transducers = {name: tier.transducer for name, tier in self.tiers.items()}
        return LearnedMorphology(transducers, self.tagset, self.paradigms, self.habits, self.pairings, prior)

    @property
    def tagset(self) -> Tagset:
        return self._tagset

    @property
    def transducers(self) -> dict[str, Transducer]:
        return super().transducers | {name: tier.transducer for name, tier in self.tiers.items()}

    @property
    def usual_tags(self) -> tuple[Tag, ...]:
        """The tags that many lemmas of an open class take."""
        return self._paired.usual_tags

    # From lemmas to forms.

    def generate(self, lemma: str, tags: Collection[Tag]) -> list[list[Candidate]]:
        """Return the lemma's forms for each tag, best first. A tag of the tag set always has one.

        Any other tag has only the forms that a table lists under it.
        """
        numbers = self.tagset.numbers
        in_tagset = iter(self.forms.all([(lemma, numbers[tag]) for tag in tags if tag in numbers]))
        return [next(in_tagset) if tag in numbers else self.forms_beyond_tagset(lemma, tag) for tag in tags]

    def forms_with(self, lemma: str, features: Features, tag: Tag) -> set[str]:
        spelling = self.spelling(normalize(lemma), tag.pos)
        return {form for pairing in self.pairings for form in pairing.forms_with(spelling, features, tag)}

    def form_sources(self, guess: bool) -> Sequence[AnswerSource]:
        return [_FunctionSource(lambda analyses: [self._forms_of_analysis(text, guess) for text in analyses])]

    def _likely_forms(self, cells: Sequence[Cell]) -> Iterator[list[Candidate]]:
        """Yield each cell's forms, less the unlikely guesses, in the letter case of the lemma as it was given."""
        tags = self.tagset.tags
        known_cells = [(self.spelling(normalize(lemma), tags[number].pos), number) for lemma, number in cells]
        forms_by_cell = self._forms_by_tiers(known_cells)
        for (lemma, _), (known_lemma, number) in zip(cells, known_cells, strict=True):
            forms = _without_unlikely_guesses(forms_by_cell[known_lemma, number])
            lemma = normalize(lemma)
            yield forms if known_lemma == lemma else [form.in_case_of(lemma, self.alphabet) for form in forms]

    def _forms_by_tiers(self, cells: Sequence[Cell], guess: bool = True) -> dict[Cell, list[Candidate]]:
        """Return each cell's forms from the first tier that has any. This is the order of the tiers for generating."""
        forms = self._from_tier("lexicon", cells)
        forms |= self._blended_with_grammars(forms)

        def unanswered() -> list[Cell]:
            return [cell for cell in cells if cell not in forms]

        by_grammars = self._paired.forms_of_cells(unanswered()) if self.pairings else {}
        forms |= {cell: listed for cell, listed in by_grammars.items() if listed[0].source != GUESSER}
        if guess:
            forms |= self._from_tier("analogy", unanswered())
            forms |= {cell: guessed for cell, guessed in by_grammars.items() if cell not in forms}
            forms |= self._from_tier(GUESSER, unanswered())
        return forms

    def _blended_with_grammars(self, attested: Mapping[Cell, list[Candidate]]) -> dict[Cell, list[Candidate]]:
        """Return all the forms of those cells where a grammar lists one more than the corpus showed."""
        if "blend-generator" not in self.tiers:
            return {}
        blended = {}
        for (lemma, number), forms in self._from_tier("blend", list(attested)).items():
            listed = self._paired.forms(lemma, self.tagset.tags[number])
            sources = {candidate.form: candidate.source for candidate in (*listed, *attested[lemma, number])}
            blended[lemma, number] = [replace(form, source=sources.get(form.form, "grammar")) for form in forms]
        return blended

    def _from_tier(self, source: str, cells: Sequence[Cell]) -> dict[Cell, list[Candidate]]:
        """Return the forms that one learned generator has, best first, for the cells that it has any for."""
        forms_by_cell = {}
        for (lemma, number), paths in self.tiers[f"{source}-generator"].forms(cells).items():
            paths = [(form, cost) for form, cost in paths if form]
            if paths:
                tag = self.tagset.tags[number]
                shares = shares_of([cost for _, cost in paths])
                forms_by_cell[lemma, number] = [
                    Candidate(lemma, tag, form, share, cost, source)
                    for (form, cost), share in zip(paths, shares, strict=True)
                ]
        return forms_by_cell

    def _forms_of_analysis(self, analysis: str, guess: bool) -> list[Candidate]:
        """Read the analysis with a tag of the corpus, or else in a grammar's own symbols. Guess only if both fail."""
        cell = self._cell_of(normalize(analysis))
        if cell and (listed := self._forms_by_tiers([cell], guess=False)):
            return listed[cell]
        readings = [reading for grammar in self.grammars for reading in grammar.forms(analysis)]
        if by_grammars := candidates_of(readings, guess):
            return by_grammars
        if cell and guess:
            return self._forms_by_tiers([cell]).get(cell, [])
        return []

    def _cell_of(self, analysis: str) -> Cell | None:
        """Split `cat+NOUN|Number=Plur` at the first plus sign that a known tag follows."""
        for index in lemma_ends(analysis):
            if (tag := self.tagset.find(analysis[index + 1 :])) is not None:
                return analysis[:index], self.tagset.numbers[tag]
        return None

    # From forms to analyses.

    def analysis_sources(self, guess: bool) -> Sequence[AnswerSource]:
        """Return the lexicon, the grammars, the lexicon again with other apostrophes, and then the guesser."""
        sources: list[AnswerSource] = [_TierSource("lexicon", self.tiers["lexicon-analyzer"], self.tagset.tags)]
        if self.grammars:
            sources.append(_FunctionSource(partial(self._analyses_by_grammars, guess=guess)))
        sources.append(_FunctionSource(partial(_analyses_with_other_apostrophes, sources[0])))
        if guess:
            sources.append(_TierSource(GUESSER, self.tiers["guesser-analyzer"], self.tagset.tags))
        return sources

    def guesses(self, form: str) -> list[Candidate]:
        """Return what the learned guesser makes of a form, whatever the other tiers know."""
        [candidates] = self.analysis_sources(guess=True)[-1].candidates([form])
        return candidates

    def _analyses_by_grammars(self, queries: Sequence[str], guess: bool) -> list[list[Candidate]]:
        """Return the analyses that the grammars list or, as a guess, that their rules make from a corpus's lemma."""
        forms = [normalize(query) for query in queries]
        are_attested = self.tiers["lexicon-generator"].has_lemmas if guess else None
        sieved = (form for grammar in self.grammars for form in grammar.maybe_listed(forms, are_attested))
        promising = list(dict.fromkeys([*sieved, *self._paired.accented_spellings(forms).values()]))
        analyses = dict(zip(promising, self.listed_analyses.all(promising), strict=True))
        if guess:
            unlisted = [form for form in promising if not analyses[form]]
            analyses.update(zip(unlisted, self._paired.analyses_by_rules(unlisted, self.entries.all), strict=True))
        return [analyses.get(form, []) for form in forms]

    def _listed_analyses(self, forms: Sequence[str]) -> Iterator[list[Candidate]]:
        listed_by_form = self._paired.listed_analyses(forms)
        if not self.has_large_grammar:
            return listed_by_form
        return (
            listed or (self._likely_analyses(form, analyzed) if analyzed else [])
            for form, listed, analyzed in zip(forms, listed_by_form, self.analyzed.all(forms), strict=True)
        )

    def _likely_analyses(self, form: str, analyzed: Analyzed) -> list[Candidate]:
        """Return an analyzer's readings of a form in the corpus's tags, each with its likeliest lemma."""
        candidates: list[Candidate] = []
        for number, log_share in zip(analyzed.tags.tolist(), analyzed.of_tags.tolist(), strict=True):
            if not candidates or log_share >= math.log(LEAST_LISTED_SHARE):
                option = analyzed.best_option(number)
                source = GUESSER if option.sense.is_guess else "grammar"
                candidates.append(Candidate(option.lemma, self.tagset.tags[number], form, 1.0, -log_share, source))
        return ranked(candidates)

    def _analyzed(self, forms: Sequence[str]) -> Iterable[Analyzed | None]:
        if not self.correspondence:
            return [None] * len(forms)

        def known_among(lemmas: list[str]) -> set[str]:
            return set(compress(lemmas, self.tiers["lexicon-generator"].has_lemmas(Texts.of(lemmas))))

        return self.correspondence.analyzed(forms, self.alphabet, known_among)

    # What is known of a lemma or a form.

    def lists(self, lemma: str) -> bool:
        return bool(self.attested_tags(lemma) or self._paired.listed_tags(lemma))

    def has_form(self, form: str) -> bool:
        """Return whether the corpus showed this form."""
        return bool(self.tiers["lexicon-analyzer"].transducer.apply(list(form)))

    def has_rule(self, lemma: str, tag: Tag) -> bool:
        """Return whether a grammar has a form for this lemma and tag, if only by a guess."""
        return bool(self.pairings and self._paired.forms(self.spelling(normalize(lemma), tag.pos), tag))

    def suited_tags(self, lemma: str, constraint: Tag) -> list[Tag]:
        """Return the tags that meet the constraint and suit the lemma: the constraint itself, and then in order."""
        match = self.tagset.match(constraint)
        suited = list(self._suited_to(constraint, self.known_tags(lemma)))
        if self.forms_beyond_tagset(lemma, constraint):
            return [constraint, *suited] if match.exact else [constraint]
        is_unimorph = not self.tagset.values
        if self.has_row(lemma, constraint) or (is_unimorph and self.may_be_whole_tag(lemma, constraint)):
            tags = [self.tagset.tags[number] for number in match.numbers]
            return [tag for tag in tags if tag == constraint] + [tag for tag in suited if tag != constraint]
        return suited

    def _select_suited(self, constraint: Tag, known_tags: tuple[Tag, ...]) -> list[Tag]:
        tags = [self.tagset.tags[number] for number in self.tagset.match(constraint).numbers]
        return self.paradigms.select(tags, known_tags)

    def known_tags(self, lemma: str) -> tuple[Tag, ...]:
        """Return the tags that the corpus shows for the lemma or its lower case, or else those that grammars list."""
        return next((tags for _, tags in self._known_spellings(lemma) if tags), ())

    def tags_in_grammars(self, lemma: str) -> tuple[Tag, ...]:
        """Return the corpus's tags for which a grammar lists a form of the lemma."""
        return self._paired.listed_tags(self.alphabet.lower(normalize(lemma)))

    def has_row(self, lemma: str, tag: Tag) -> bool:
        """Return whether a table lists the lemma with just this tag, in whichever spelling."""
        if not (self.grammars and tag.is_whole):
            return False
        return bool(self._paired.rows_meaning(self.spelling(normalize(lemma), tag.pos), tag))

    def may_be_whole_tag(self, lemma: str, constraint: Tag) -> bool:
        """Return whether it may be a whole tag of the lemma. `N;PL` isn't, for a noun known only with `N;FEM;PL`."""
        if not constraint.is_whole:
            return False
        known_tags = self.known_tags(lemma)
        return constraint in known_tags or not any(tag.satisfies(constraint) for tag in known_tags)

    def forms_beyond_tagset(self, lemma: str, tag: Tag) -> list[Candidate]:
        """Return the forms that a table has under this very tag, if it is one that the tag set lacks."""
        if not (self.grammars and tag.is_whole) or tag in self.tagset.numbers:
            return []
        lemma = normalize(lemma)
        if forms := [row for row in self._paired.rows_meaning(lemma, tag) if row.tag == tag]:
            return ranked(forms)
        lowered_rows = self._paired.rows_meaning(self.alphabet.lower(lemma), tag)
        return ranked(row.in_case_of(lemma, self.alphabet) for row in lowered_rows if row.tag == tag)

    def spelling(self, lemma: str, pos: str) -> str:
        """Return the lemma as the transducers know it: `city` for `City`, if only that has this part of speech."""
        lowered = self.alphabet.lower(lemma)
        if lowered == lemma or (lemma.isupper() and lowered in self.habits.acronyms):
            return lemma
        for spelling, known_tags in self._known_spellings(lemma):
            if any(tag.pos == pos for tag in known_tags):
                return spelling
        return lemma

    def _known_spellings(self, lemma: str) -> Iterator[tuple[str, tuple[Tag, ...]]]:
        """Yield the lemma and its lower case, each with its tags: first those of the corpus, then the grammars'."""
        for tags_of in (self.attested_tags, self._paired.listed_tags):
            for spelling in (lemma, self.alphabet.lower(lemma)):
                yield spelling, tags_of(spelling)

    def paradigm_forms(self, lemma: str) -> list[Candidate]:
        """Return the forms that the listable grammars have for the lemma in just this spelling, guesses included."""
        return [reading.candidate for grammar in self.listable_grammars for reading in grammar.paradigm(lemma).readings]

    def head_of(self, lemma: str) -> str:
        """Return the first part of a compound that a grammar inflects, as `sister` in `sister-in-law`, or the lemma."""
        parts = COMPOUND_BREAK.split(lemma)
        if len(parts) == 1:
            return lemma
        split_forms = [COMPOUND_BREAK.split(candidate.form) for candidate in self.paradigm_forms(lemma)]
        split_forms = [form for form in split_forms if len(form) == len(parts)]
        for index, part in enumerate(parts):
            if part and any(form[index] != part for form in split_forms):
                return part
        return lemma

    def lemmas_with(self, tags: Collection[Tag]) -> dict[Tag, list[str]]:
        """Return the corpus's lemmas with each of these tags, the best attested first. It reads the whole lexicon."""
        lexicon = self.tiers["lexicon-generator"].transducer
        tags_by_symbol = {tag_symbol(tag): tag for tag in tags}
        letters_and_tags = lexicon.symbols.mask([*lexicon.symbols.characters, *tags_by_symbol])
        form_counts: defaultdict[Tag, Counter[str]] = defaultdict(Counter)
        for path in lexicon.search(Request(lexicon.symbols.encode(""), free=letters_and_tags)).paths:
            end = next(index for index in lemma_ends(path.free) if path.free[index:] in tags_by_symbol)
            form_counts[tags_by_symbol[path.free[end:]]][path.free[:end]] += 1
        return {
            tag: sorted(counts, key=lambda lemma: (-len(self.attested_tags(lemma)), -counts[lemma]))
            for tag, counts in form_counts.items()
        }

    def _commonest_form(self, lemma: str) -> str:
        """Return the form that the lemma most often had in the corpus, or the lemma if it had none."""
        paths = self.tiers["commonest-form"].transducer.apply(list(normalize(lemma)))
        return paths[0].output if paths else lemma

    def _attested_tags(self, lemma: str) -> tuple[Tag, ...]:
        return tuple(dict.fromkeys(entry.tag for entry in self.entries(normalize(lemma))))

    def _lexicon_entries(self, lemmas: Sequence[str]) -> Iterator[list[Entry]]:
        for lemma, paradigm in zip(lemmas, self.tiers["lexicon-generator"].paradigms(lemmas), strict=True):
            yield [Entry(lemma, self.tagset.tags[number], form) for number, form in paradigm]


def _analyses_with_other_apostrophes(source: AnswerSource, queries: Sequence[str]) -> list[list[Candidate]]:
    """Return each query's analyses under the first other kind of apostrophe that has any: `'re` for `’re`."""
    answers = []
    for query in queries:
        respellings = [] if query.isascii() and query.isalnum() else apostrophe_spellings(normalize(query))[1:]
        answers.append(next(filter(None, source.candidates(respellings)), []) if respellings else [])
    return answers


def _without_unlikely_guesses(forms: list[Candidate]) -> list[Candidate]:
    least = LEAST_GUESS * forms[0].probability
    if forms[-1].probability >= least:
        return forms
    return ranked(form for form in forms if form.probability >= least or form.source != GUESSER)
