"""How a slot's forms are written where they stand: with what letter case, and whether they fit the spacing.

Transducers give `cats` for `cat`. In a corpus the scorer says how likely `Cats` and `CATS` are. In typed text the
case follows from what was typed, and a form such as `n't` is offered only where the slot touches its neighbour.

A *node* is one of the tags that a slot may have, as in `lattice/`, and each has its own forms. What typed text asks
for is worked out in `text/typed_case.py`. A lemma's own capitals are on its forms already, from `Candidate.in_case_of`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fstmorph.lattice.forms import OptionFields
from fstmorph.morphology import Candidate
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Floats
from fstmorph.text.casing import Alphabet, CaseHabits, Casing
from fstmorph.text.sentence import Sentence
from fstmorph.text.spacing import LACKS_NEIGHBOUR, NO_BOUND_FORMS, BoundForms

LEAST_CASING = 0.02  # a letter case less likely than this stays out of the lattice; a judgement


class WrittenSlot(NamedTuple):
    """A slot's options for each of its nodes, and the log odds that each node loses."""

    options: list[list[OptionFields]]
    penalties: list[float]


@frozen(slots=True)
class Orthography:
    """A language's habits of letter case and spacing."""

    habits: CaseHabits
    bound_forms: BoundForms = NO_BOUND_FORMS

    @staticmethod
    def without_habits(alphabet: Alphabet) -> "Orthography":
        """Return the orthography of a model that has seen no text."""
        return Orthography(CaseHabits(alphabet, frozenset(), frozenset(), frozenset(), {}))

    def in_corpus(
        self, sentence: Sentence, position: int, forms_by_node: Sequence[list[Candidate]], casing_shares: Floats
    ) -> list[list[OptionFields]]:
        """Write each form in every `Casing` that has a fair share of the probability."""
        if is_lone_word(sentence):
            casings = [(Casing.BASE, 1.0)]
        else:
            shares = enumerate(casing_shares.tolist())
            casings = [(Casing(number), share) for number, share in shares if share >= LEAST_CASING]
        apply = self.habits.alphabet.apply
        lemma = sentence.words[position].lemma
        return [
            [
                (lemma, apply(casing, candidate.form), candidate.probability * share, candidate.source)
                for candidate in forms
                for casing, share in casings
            ]
            for forms in forms_by_node
        ]

    def as_typed(
        self, sentence: Sentence, position: int, forms_by_node: Sequence[list[Candidate]], asked: Casing | None
    ) -> WrittenSlot:
        """Write each node's forms that fit the spacing best, in the case that the typed text asks for.

        A node with no form that fits is ruled out, unless no node has one.
        """
        lemma = sentence.words[position].lemma
        penalties = [0.0] * len(forms_by_node)
        if self.bound_forms.has_any(lemma):
            forms_by_node, penalties = self._fitting_spacing(sentence, position, forms_by_node)
        options = [
            [
                (lemma, self._typed_form(candidate, asked), candidate.probability, candidate.source)
                for candidate in forms
            ]
            for forms in forms_by_node
        ]
        return WrittenSlot(options, penalties)

    def _fitting_spacing(
        self, sentence: Sentence, position: int, forms_by_node: Sequence[list[Candidate]]
    ) -> tuple[list[list[Candidate]], list[float]]:
        """Return each node's forms that fit the spacing best, and the log odds that each node loses."""
        spellings = {(form.lemma, form.form) for forms in forms_by_node for form in forms}
        fit_by_spelling = {spelling: self.bound_forms.fit(sentence, position, *spelling) for spelling in spellings}
        fitting_by_node = []
        best_fits = []
        for forms in forms_by_node:
            fits = [fit_by_spelling[form.lemma, form.form] for form in forms]
            best_fit = max(fits)
            best_fits.append(best_fit)
            fitting_by_node.append([candidate for candidate, fit in zip(forms, fits, strict=True) if fit == best_fit])
        some_node_fits = max(best_fits) != LACKS_NEIGHBOUR
        return fitting_by_node, [-np.inf if fit == LACKS_NEIGHBOUR and some_node_fits else 0.0 for fit in best_fits]

    def _typed_form(self, candidate: Candidate, asked: Casing | None) -> str:
        """Return the form in the case that is asked for, or with a capital if its lemma usually takes one."""
        alphabet = self.habits.alphabet
        if asked == Casing.UPPER:
            return alphabet.apply(Casing.UPPER, candidate.form)
        takes_capital = asked == Casing.CAPITAL or self.habits.takes_capital(candidate.lemma, candidate.tag.pos)
        if takes_capital and candidate.form.islower():  # `iPhones` stays as it is
            return alphabet.apply(Casing.CAPITAL, candidate.form)
        return candidate.form


def is_lone_word(sentence: Sentence) -> bool:
    """Return whether this is one word with a tag and no context, which asks for a word and not for a sentence."""
    return len(sentence.words) == 1 and bool(sentence.words[0].tag)
