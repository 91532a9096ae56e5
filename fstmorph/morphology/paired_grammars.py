"""The grammars of a trained model, asked in the corpus's tags.

A `Pairing` knows that a grammar's `+N+Pl` is the corpus's `NOUN|Number=Plur`. That gives forms directly. Analyses are
found backwards: the grammar names the lemmas that a form may have, and the tags that give the form back are kept.
A *cell* is a lemma with one tag.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from fstmorph.morphology.candidate import GUESSER, Candidate, ranked
from fstmorph.morphology.grammar import Reading
from fstmorph.morphology.grammar_source import candidates_of
from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.morphology.induction.paradigms import Paradigms
from fstmorph.morphology.pairing import Pairing
from fstmorph.morphology.tiers import Cell
from fstmorph.runtime.unicode import normalize, with_one_accent, without_accent
from fstmorph.text.features import features_of
from fstmorph.text.tags import Tag
from fstmorph.text.tagset import Tagset

CACHED_LEMMAS = 4096  # bounds the memory of the cache of listed tags; a judgement
UNLISTED_VARIANT = 0.05  # the share of a table's variant that a grammar lacks; a judgement


class PairedGrammars:
    """A table and a grammar, either, or neither. The first that lists a form is believed.

    A grammar with large paradigms only generates here. Its analyses come through its `Correspondence`.
    """

    def __init__(self, pairings: Sequence[Pairing], tagset: Tagset, paradigms: Paradigms) -> None:
        self._pairings = pairings
        self._listable = [pairing for pairing in pairings if not pairing.generator]
        self._grammars = [pairing.grammar for pairing in self._listable]
        self.have_guesser = any(pairing.grammar.meaning.has_guesser for pairing in pairings)
        self._optional_accents = "".join(grammar.meaning.optional_accents for grammar in self._grammars)
        self._plain_letters = {ord(letter): without_accent(letter) for letter in self._optional_accents}
        self._tagset = tagset
        self.tags = tagset.tags
        self._paradigms = paradigms
        self._tags_by_cells: dict[Hashable, tuple[Tag, ...]] = {}
        self.listed_tags = lru_cache(CACHED_LEMMAS)(self._listed_tags)

    @cached_property
    def usual_tags(self) -> tuple[Tag, ...]:
        """The tags that many lemmas of an open class take."""
        productive = self._paradigms.productive
        return tuple(tag for tag in self._tagset.tags if tag in productive and tag.pos in self._paradigms.open_classes)

    @cached_property
    def _usual(self) -> frozenset[Tag]:
        return frozenset(self.usual_tags)

    def forms(self, lemma: str, tag: Tag) -> list[Candidate]:
        """Return the forms of the first grammar that lists any, or else the guesses of the first that has some.

        A table doesn't say which of its variants is usual, so a grammar that lists some of them does.
        """
        guesses: list[Candidate] = []
        for number, pairing in enumerate(self._pairings, 1):
            forms = pairing.forms(lemma, tag)
            if forms and forms[0].source != GUESSER:
                for later in self._pairings[number:] if len(forms) > 1 else ():
                    forms = _weighed_by(later.forms(lemma, tag), forms)
                return forms
            guesses = guesses or forms
        return guesses

    def forms_of_cells(self, cells: Iterable[Cell]) -> dict[Cell, list[Candidate]]:
        """Return `forms` for the cells that have any."""
        forms_by_cell = {(lemma, number): self.forms(lemma, self._tagset.tags[number]) for lemma, number in cells}
        return {cell: forms for cell, forms in forms_by_cell.items() if forms}

    def rows_meaning(self, lemma: str, tag: Tag) -> list[Candidate]:
        """Return the rows of a table that have this lemma and just this tag's features, in the table's own tags."""
        features = features_of(tag)
        tables = [grammar for grammar in self._grammars if grammar.meaning.is_table]
        return [
            row.candidate for table in tables for row in table.readings(lemma, features) if row.features == features
        ]

    def _listed_tags(self, lemma: str) -> tuple[Tag, ...]:
        """Return the tags for which a grammar lists a form of the lemma: the usual ones, if there are any."""
        return self._tags_in_paradigms(lemma) or self._tags_by_word_class(lemma)

    def _tags_by_word_class(self, lemma: str) -> tuple[Tag, ...]:
        """Return the usual tags of the parts of speech that a large grammar has for the lemma."""
        generators = [pairing.generator for pairing in self._pairings if pairing.generator]
        classes = {pos for generator in generators for pos in generator.parts_of_speech(lemma)}
        return tuple(tag for tag in self.usual_tags if tag.pos in classes) if classes else ()

    def _tags_in_paradigms(self, lemma: str) -> tuple[Tag, ...]:
        paradigms = [grammar.paradigm(lemma) for grammar in self._grammars]
        if all(reading.candidate.source == GUESSER for paradigm in paradigms for reading in paradigm.readings):
            return ()
        if any(paradigm.overflowed for paradigm in paradigms):
            return self._listed_among(self._tagset.tags, lemma)
        # A dictionary has many lemmas and a corpus many tags, but lemmas with the same cells have the same tags.
        cells = tuple(
            frozenset((one.symbols, one.candidate.source, bool(one.candidate.form)) for one in paradigm.readings)
            for paradigm in paradigms
        )
        if (tags := self._tags_by_cells.get(cells)) is None:
            possible = self._possible_tags([_listed(paradigm.readings) for paradigm in paradigms])
            tags = self._listed_among(possible, lemma)
            if len(self._tags_by_cells) < CACHED_LEMMAS:
                self._tags_by_cells[cells] = tags
        return tags

    def _listed_among(self, tags: Sequence[Tag], lemma: str) -> tuple[Tag, ...]:
        forms_by_tag = [self.forms(lemma, tag) for tag in tags]
        listed = [forms[0].tag for forms in forms_by_tag if forms and forms[0].source != GUESSER]
        return tuple([tag for tag in listed if tag in self._usual] or listed)

    def _possible_tags(self, readings_by_grammar: Sequence[Iterable[Reading]]) -> list[Tag]:
        """Return the tags that any of each grammar's readings may spell, in the order of the tag set."""
        numbers: set[int] = set().union(*map(Pairing.possible_tags, self._listable, readings_by_grammar))
        return [self._tagset.tags[number] for number in sorted(numbers)]

    def listed_analyses(self, forms: Sequence[str]) -> Iterator[list[Candidate]]:
        """Yield the analyses that the grammars list for each form, under the usual tags if any fits.

        Where no tag of the corpus fits, they keep their own. A form that isn't listed may lack an optional accent.
        """
        listed_by_form = dict(zip(forms, self._listed_as_spelled(forms), strict=True))
        accented = self.accented_spellings(form for form, listed in listed_by_form.items() if not listed)
        for form, listed in zip(accented.values(), self._listed_as_spelled(list(accented)), strict=True):
            # A writer who leaves the accent out of a form leaves it out of the lemma too.
            plain = [replace(one, form=form, lemma=one.lemma.translate(self._plain_letters)) for one in listed]
            listed_by_form[form] = ranked([*listed_by_form[form], *plain])
        return map(listed_by_form.__getitem__, forms)

    def accented_spellings(self, forms: Iterable[str]) -> dict[str, str]:
        """Return the spellings with one more optional accent that a grammar may list, each with its plain form."""
        if not self._optional_accents:
            return {}
        plain = {spelling: form for form in forms for spelling in with_one_accent(form, self._optional_accents)}
        return {one: plain[one] for grammar in self._grammars if plain for one in grammar.maybe_listed(list(plain))}

    def _listed_as_spelled(self, forms: Sequence[str]) -> Iterator[list[Candidate]]:
        if not forms:
            return
        promising = [set(grammar.maybe_listed(forms)) for grammar in self._grammars]
        for form in forms:
            readings_by_grammar = [
                grammar.listed_analyses(form) if form in sieved else []
                for grammar, sieved in zip(self._grammars, promising, strict=True)
            ]
            listed = candidates_of([reading for readings in readings_by_grammar for reading in readings], guess=False)
            lemmas = dict.fromkeys(normalize(candidate.lemma) for candidate in listed)
            analyses = [analysis for lemma in lemmas for analysis in self._giving(form, lemma, readings_by_grammar)]
            yield ranked([analysis for analysis in analyses if analysis.tag in self._usual] or analyses) or listed

    def analyses_by_rules(
        self, forms: Sequence[str], entries_of: Callable[[Sequence[str]], list[list[Entry]]]
    ) -> Iterator[list[Candidate]]:
        """Yield each form's analyses by the grammars' rules, from lemmas that the corpus has in that part of speech.

        `entries_of` gives the lexicon's entries for each of some lemmas.
        """
        readings_by_form = [[grammar.analyses(form) for grammar in self._grammars] for form in forms]
        lemmas_by_form = [
            dict.fromkeys(normalize(reading.candidate.lemma) for readings in by_grammar for reading in readings)
            for by_grammar in readings_by_form
        ]
        all_lemmas = list({lemma: None for lemmas in lemmas_by_form for lemma in lemmas})
        pos_by_lemma = {
            lemma: {entry.tag.pos for entry in entries}
            for lemma, entries in zip(all_lemmas, entries_of(all_lemmas), strict=True)
        }
        for form, lemmas, readings_by_grammar in zip(forms, lemmas_by_form, readings_by_form, strict=True):
            yield ranked(
                analysis
                for lemma in lemmas
                if pos_by_lemma[lemma]
                for analysis in self._giving(form, lemma, readings_by_grammar)
                if analysis.tag in self._usual and analysis.tag.pos in pos_by_lemma[lemma]
            )

    def _giving(self, form: str, lemma: str, readings_by_grammar: Sequence[Sequence[Reading]]) -> list[Candidate]:
        """Return the lemma's cells for which the grammars generate this very form, given the form's readings."""
        of_lemma = [
            [reading for reading in readings if normalize(reading.candidate.lemma) == lemma]
            for readings in readings_by_grammar
        ]
        generated = [candidate for tag in self._possible_tags(of_lemma) for candidate in self.forms(lemma, tag)]
        return [candidate for candidate in generated if candidate.form == form]


def _weighed_by(preferred: Sequence[Candidate], variants: list[Candidate]) -> list[Candidate]:
    """Return the variants with more weight on those that are listed among the preferred forms."""
    shares = {form.form: form.probability for form in preferred if form.source != GUESSER}
    if shares.keys().isdisjoint(variant.form for variant in variants):
        return variants
    return ranked(
        replace(variant, cost=variant.cost - math.log(max(UNLISTED_VARIANT, shares.get(variant.form, 0.0))))
        for variant in variants
    )


def _listed(readings: Iterable[Reading]) -> list[Reading]:
    return [reading for reading in readings if reading.candidate.source != GUESSER]
