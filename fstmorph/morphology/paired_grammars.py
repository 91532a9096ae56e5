"""The grammars of a trained model, asked in the corpus's tags.

A `Pairing` knows that a grammar's `+N+Pl` is the corpus's `NOUN|Number=Plur`. That gives forms directly. Analyses are
found backwards: the grammar names the lemmas that a form may have, and the tags that give the form back are kept.
A *cell* is a lemma with one tag.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache

from fstmorph.morphology.candidate import GUESSER, Candidate, ranked
from fstmorph.morphology.grammar import Reading
from fstmorph.morphology.grammar_source import candidates_of
from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.morphology.induction.paradigms import Paradigms
from fstmorph.morphology.pairing import Pairing
from fstmorph.morphology.tiers import Cell
from fstmorph.runtime.unicode import normalize
from fstmorph.text.features import features_of
from fstmorph.text.tags import Tag
from fstmorph.text.tagset import Tagset

CACHED_LEMMAS = 4096  # bounds the memory of the cache of listed tags; a judgement


class PairedGrammars:
    """A table and a grammar, either, or neither. The first that lists a form is believed."""

    def __init__(self, pairings: Sequence[Pairing], tagset: Tagset, paradigms: Paradigms) -> None:
        self._pairings = pairings
        self._grammars = [pairing.grammar for pairing in pairings]
        self._tagset = tagset
        self._paradigms = paradigms
        self._tags_by_cells: dict[Hashable, tuple[Tag, ...]] = {}
        self.listed_tags = lru_cache(CACHED_LEMMAS)(self._listed_tags)

    @cached_property
    def usual_tags(self) -> tuple[Tag, ...]:
        """The tags that many lemmas of an open class take."""
        productive = self._paradigms.productive
        return tuple(tag for tag in self._tagset.tags if tag in productive and tag.pos in self._paradigms.open_classes)

    def forms(self, lemma: str, tag: Tag) -> list[Candidate]:
        """Return the forms of the first grammar that lists any, or else the guesses of the first that has some."""
        guesses: list[Candidate] = []
        for pairing in self._pairings:
            forms = pairing.forms(lemma, tag)
            if forms and forms[0].source != GUESSER:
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
        paradigms = [grammar.paradigm(lemma) for grammar in self._grammars]
        if all(reading.candidate.source == GUESSER for paradigm in paradigms for reading in paradigm.readings):
            return ()
        if any(paradigm.overflowed for paradigm in paradigms):
            return self._try_each_tag(lemma)
        # A dictionary has many lemmas and a corpus many tags, but lemmas with the same cells have the same tags.
        cells = tuple(
            frozenset((one.symbols, one.candidate.source, bool(one.candidate.form)) for one in paradigm.readings)
            for paradigm in paradigms
        )
        if (tags := self._tags_by_cells.get(cells)) is None:
            tags = self._try_each_tag(lemma)
            if len(self._tags_by_cells) < CACHED_LEMMAS:
                self._tags_by_cells[cells] = tags
        return tags

    def _try_each_tag(self, lemma: str) -> tuple[Tag, ...]:
        forms_by_tag = [self.forms(lemma, tag) for tag in self._tagset.tags]
        listed = [forms[0].tag for forms in forms_by_tag if forms and forms[0].source != GUESSER]
        return tuple([tag for tag in listed if tag in self.usual_tags] or listed)

    def listed_analyses(self, forms: Sequence[str]) -> Iterator[list[Candidate]]:
        """Yield the analyses that the grammars list for each form. Where no corpus's tag fits, they keep their own."""
        promising = {form for grammar in self._grammars for form in grammar.maybe_listed(forms)}
        for form in forms:
            if form not in promising:
                yield []
                continue
            listed = candidates_of(self._readings(form), guess=False)
            lemmas = dict.fromkeys(normalize(candidate.lemma) for candidate in listed)
            cells = [(lemma, tag) for lemma in lemmas for tag in self.listed_tags(lemma)]
            yield self._analyses_giving(form, cells) or listed

    def analyses_by_rules(
        self, forms: Sequence[str], entries_of: Callable[[Sequence[str]], list[list[Entry]]]
    ) -> Iterator[list[Candidate]]:
        """Yield each form's analyses by the grammars' rules, from lemmas that the corpus has in that part of speech.

        `entries_of` gives the lexicon's entries for each of some lemmas.
        """
        lemmas_by_form = [dict.fromkeys(reading.candidate.lemma for reading in self._readings(form)) for form in forms]
        all_lemmas = list({lemma: None for lemmas in lemmas_by_form for lemma in lemmas})
        pos_by_lemma = {
            lemma: {entry.tag.pos for entry in entries}
            for lemma, entries in zip(all_lemmas, entries_of([normalize(lemma) for lemma in all_lemmas]), strict=True)
        }
        for form, lemmas in zip(forms, lemmas_by_form, strict=True):
            attested = [lemma for lemma in lemmas if pos_by_lemma[lemma]]
            cells = [(lemma, tag) for lemma in attested for tag in self.usual_tags if tag.pos in pos_by_lemma[lemma]]
            yield self._analyses_giving(form, cells)

    def _readings(self, form: str) -> list[Reading]:
        return [reading for grammar in self._grammars for reading in grammar.analyses(form)]

    def _analyses_giving(self, form: str, cells: Iterable[tuple[str, Tag]]) -> list[Candidate]:
        """Keep the cells for which the grammars generate this very form, and return them as its analyses, ranked."""
        generated = [candidate for lemma, tag in cells for candidate in self.forms(lemma, tag)]
        return ranked(candidate for candidate in generated if candidate.form == form)
