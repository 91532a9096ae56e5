"""How a compiled grammar proposes and tags. It has no scorer, so context plays no part.

A slot takes the forms that meet its constraint, and a word its analyses, each weighed by the grammar's own costs.

A *node* is one tag that a word may have, as in `lattice/`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from fstmorph.context.interfaces import Analyses, Proposal, Proposer, SlotProposal, Tagger
from fstmorph.context.scorers import Scores
from fstmorph.context.scorers.flat import RANK_COST, variant_penalties
from fstmorph.lattice import Trellis
from fstmorph.lattice.forms import COPIED, Option
from fstmorph.morphology import Candidate, GrammarMorphology
from fstmorph.runtime.errors import ConstraintError, shorten
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import sizes_of
from fstmorph.runtime.limits import MAX_WORD_CHARACTERS
from fstmorph.runtime.unicode import apostrophe_spellings, compose_accents, without_invisibles
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tags import NO_TAG, Tag

MOST_TAGS = 64  # of one word in a lattice, the cheapest; it bounds the lattice's size
TAGS_IN_MESSAGE = 5  # of a lemma's tags, that an error lists


@frozen(eq=False)
class GrammarProposer(Proposer):
    """Proposes the forms that meet each slot's constraint."""

    morphology: GrammarMorphology

    def propose(self, sentences: Sequence[Sentence]) -> Iterator[Proposal]:
        return map(self._proposal, sentences)

    def fit(self, sentence: Sentence, positions: Sequence[int]) -> float:
        return 0.0

    def _proposal(self, sentence: Sentence) -> Proposal:
        """Give each slot a node for each tag that it may take, scored by its cost and rank. Other words have one."""
        sizes = np.ones(len(sentence.words), np.int64)
        tags: list[Tag] = []
        node_scores: list[float] = []
        slots = {}
        for position, word in enumerate(sentence.words):
            if not word.is_slot:
                tags.append(word.tag)
                node_scores.append(0.0)
                continue
            slot = slots[position] = self._slot(sentence, word)
            sizes[position] = len(slot.forms)
            penalties = variant_penalties(slot.forms)
            for rank, (best, *_) in enumerate(slot.forms):
                tags.append(word.tag if slot.is_nearest else best.tag)
                node_scores.append(-best.cost - rank * RANK_COST + penalties[rank])
        # A grammar's tags may be endless, so they have no numbers but their places in `tags`.
        scores = Scores.uncased(Trellis.independent(sizes, node_scores), np.arange(len(tags)))
        return Proposal(scores, tags, slots)

    def _slot(self, sentence: Sentence, word: Word) -> SlotProposal:
        """Find a slot's forms. In a corpus, unknown features are set aside, and a lemma with no form is copied."""
        tagset = self.morphology.tagset
        unspelled = tuple(sorted(part for part in word.tag.parts if not tagset.known(part)))
        unknown = tuple(part for part in unspelled if not tagset.is_unmarked(part))
        forms = self._forms(word, set_aside=unknown)
        if not (forms or sentence.typed) and unknown != unspelled:  # as `Gender=Masc`, where only adjectives mark one
            unknown = unspelled
            forms = self._forms(word, set_aside=unknown)
        if forms:
            is_open = not word.tag and len({best.form for best, *_ in forms}) > 1
            return SlotProposal(forms, is_nearest=bool(unknown), unknown=unknown, is_open=is_open)
        if sentence.typed:
            raise ConstraintError(self._why_no_form(word), sentence.place)
        return SlotProposal([[_copy_of(word.lemma, word.tag)]], is_nearest=True)

    def _forms(self, word: Word, set_aside: Sequence[str]) -> list[list[Candidate]]:
        """Return the forms of each tag that fits the slot. A table's row with just the asked tag stands alone."""
        constraint = Tag.parse(";".join(sorted(word.tag.parts.difference(set_aside)))) if set_aside else word.tag
        forms_by_tag = self.morphology.fitting(word.lemma, constraint)
        same_tag = forms_by_tag.get(constraint)
        if same_tag and same_tag[0].source == "table" and constraint.is_whole:
            forms_by_tag = {constraint: same_tag}
        # A grammar may write its accents apart, but a filled slot has them composed.
        return [
            [replace(candidate, form=compose_accents(candidate.form)) for candidate in forms]
            for forms in islice(forms_by_tag.values(), MOST_TAGS)
        ]

    def _why_no_form(self, word: Word) -> str:
        """Return the message for a slot that has no form: the lemma is unknown, or has only other tags."""
        if self.morphology.may_lack_forms(word.lemma, word.tag):
            wanted = f" with {word.tag}" if word.tag else ""
            problem = f"the search for a form of {shorten(word.lemma)}{wanted} was cut off before it found one."
            return f"{problem} Write the whole analysis in the grammar's symbols."
        tags = list(self.morphology.fitting(word.lemma, NO_TAG))
        if not tags:
            return f"the grammar has no lemma {shorten(word.lemma)}. Add it, or train a model, which guesses."
        listed = ", ".join(map(str, tags[:TAGS_IN_MESSAGE]))
        if len(tags) > TAGS_IN_MESSAGE:
            listed += ", ..."
        return f"the grammar has no form of {shorten(word.lemma)} with {word.tag}. It has {listed}"


@frozen(eq=False)
class GrammarTagger(Tagger):
    """Gives each word its analyses, by their costs alone."""

    morphology: GrammarMorphology

    def best(self, sentences: Sequence[Sequence[str]]) -> tuple[list[str], list[Tag]]:
        cheapest = [self._analyses_of(form)[0] for forms in sentences for form in forms]
        return [analysis.lemma for analysis in cheapest], [analysis.tag for analysis in cheapest]

    def analyses(self, sentences: Sequence[Sequence[str]]) -> Analyses:
        forms = [form for sentence in sentences for form in sentence]
        by_word = [self._analyses_of(form) for form in forms]
        node_scores = []
        tags = []
        lemmas = []
        for form, analyses in zip(forms, by_word, strict=True):
            for analysis in analyses:
                node_scores.append(-analysis.cost)
                tags.append(analysis.tag)
                lemmas.append([Option(analysis.lemma, form, 1.0, analysis.source)])
        return Analyses(Trellis.independent(sizes_of(by_word), node_scores), tags, lemmas)

    def _analyses_of(self, form: str) -> list[Candidate]:
        """Return the first of: listed analyses of any of its spellings, guesses, and the word itself."""
        visible = without_invisibles(form)
        if len(form) <= MAX_WORD_CHARACTERS:
            lowered = self.morphology.alphabet.lower(visible)
            listable = (form, *apostrophe_spellings(visible), *apostrophe_spellings(lowered))
            for guess, spellings in ((False, listable), (True, (visible, lowered))):
                for spelling in dict.fromkeys(spellings):
                    if analyses := self.morphology.look_up_form(spelling, guess):
                        return analyses[:MOST_TAGS]
        return [_copy_of(visible, NO_TAG)]


def _copy_of(word: str, tag: Tag) -> Candidate:
    return Candidate(word, tag, word, probability=1.0, cost=0.0, source=COPIED)
