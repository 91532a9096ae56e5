"""Lattices from a grammar alone. With no scorer, context plays no part: each slot follows its own constraint."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from fstmorph.context.decoding import check_sentence
from fstmorph.context.language_model import LanguageModel
from fstmorph.lattice import Lattice, SlotForms, Trellis
from fstmorph.lattice.alternatives import differing, variants
from fstmorph.lattice.forms import COPIED
from fstmorph.lattice.mixture import mixture
from fstmorph.morphology import Candidate, GrammarMorphology
from fstmorph.runtime.errors import ConstraintError, shorten
from fstmorph.runtime.limits import MAX_WORD_CHARACTERS
from fstmorph.text.casing import Casing
from fstmorph.text.contractions import Contractions
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tags import NO_TAG, Tag
from fstmorph.text.typed_case import typed_casings

SLOT_TAGS = 64


@dataclass(frozen=True, eq=False)
class GrammarDecoder:
    morphology: GrammarMorphology
    contractions: Contractions
    language_model: LanguageModel | None = None

    def lattices(self, sentences: Sequence[Sentence]) -> Iterator[Lattice]:
        for sentence in sentences:
            has_choice = any(word.alternatives for word in sentence.words)
            yield self.choice(sentence, variants(sentence)) if has_choice else self._rescored(self._lattice(sentence))

    def choice(self, sentence: Sentence, options: list[Sentence], costs: Sequence[float] = ()) -> Lattice:
        differing(options)
        scores = [-cost for cost in costs] or [0.0] * len(options)
        return self._rescored(mixture(sentence, list(map(self._lattice, options)), scores))

    def _rescored(self, lattice: Lattice) -> Lattice:
        return self.language_model.rescored(lattice) if self.language_model else lattice

    def tagged(self, sentences: Sequence[Sequence[str]]) -> tuple[list[str], list[Tag]]:
        best = [self._analyses(form)[0] for forms in sentences for form in forms]
        return [own.lemma for own in best], [own.tag for own in best]

    def analyzed(self, sentences: Sequence[Sentence]) -> Iterator[Sentence]:
        return (self.lattice(sentence).viterbi().sentence for sentence in sentences)

    def lattice(self, sentence: Sentence) -> Lattice:
        """Each word's analyses, by their costs alone."""
        found = [self._analyses(word.form) for word in sentence.words]
        slots = {
            position: SlotForms.collect([[(own.lemma, word.form, 1.0, own.source)] for own in analyses])
            for position, (word, analyses) in enumerate(zip(sentence.words, found, strict=True))
        }
        nodes = [own for analyses in found for own in analyses]
        trellis = Trellis.independent(np.array(list(map(len, found)), np.int64), [-own.cost for own in nodes])
        return Lattice(
            sentence, trellis, tuple(own.tag for own in nodes), slots, self.morphology.tagset, is_analysis=True
        )

    def _analyses(self, form: str) -> list[Candidate]:
        spellings = (form, self.morphology.alphabet.lower(form)) if len(form) <= MAX_WORD_CHARACTERS else ()
        answers = (self.morphology.look_up_form(own, guess) for guess in (False, True) for own in spellings)
        found = next(filter(None, answers), [])
        return found[:SLOT_TAGS] or [Candidate(form, NO_TAG, form, 1.0, 0.0, COPIED)]

    def _lattice(self, sentence: Sentence) -> Lattice:
        check_sentence(sentence)
        casings, apply = typed_casings(sentence), self.morphology.alphabet.apply
        tags: list[Tag] = []
        scores: list[float] = []
        sizes, slots = np.ones(len(sentence.words), np.int64), {}
        for index, word in enumerate(sentence.words):
            if not word.is_slot:
                tags.append(word.tag)
                scores.append(0.0)
                continue
            choices, unknown = self._choices(sentence, word)
            casing = casings.get(index, Casing.BASE)
            options = [
                [
                    (
                        word.lemma,
                        apply(casing, own.form) if casing == Casing.UPPER or own.form.islower() else own.form,
                        own.probability,
                        own.source,
                    )
                    for own in forms
                ]
                for forms in choices
            ]
            is_open = not word.tag and len({forms[0].form for forms in choices}) > 1
            nearest = bool(unknown) or choices[0][0].source == COPIED
            slots[index] = replace(SlotForms.collect(options, nearest, unknown), is_open=is_open)
            sizes[index] = len(choices)
            tags += [word.tag if nearest else forms[0].tag for forms in choices]
            # Each tag outweighs all that come after it, so that forms shared by several can't overtake it.
            scores += [-forms[0].cost - rank * math.log(2) for rank, forms in enumerate(choices)]
        return Lattice(
            sentence,
            Trellis.independent(sizes, scores),
            tuple(tags),
            slots,
            self.morphology.tagset,
            contractions=self.contractions,
        )

    def _choices(self, sentence: Sentence, word: Word) -> tuple[list[list[Candidate]], tuple[str, ...]]:
        """Also the features that had to be left aside, which typed text never has."""
        unknown = tuple(sorted(part for part in word.tag.parts if not self.morphology.tagset.known(part)))
        constraint = Tag.parse(";".join(sorted(word.tag.parts.difference(unknown)))) if unknown else word.tag
        if choices := list(islice(self.morphology.fitting(word.lemma, constraint).values(), SLOT_TAGS)):
            return choices, unknown
        if not sentence.typed:
            return [[Candidate(word.lemma, word.tag, word.lemma, 1.0, 0.0, COPIED)]], ()
        if not (known := list(self.morphology.fitting(word.lemma, NO_TAG))):
            raise ConstraintError(
                f"the grammar has no lemma {shorten(word.lemma)}. Add it, or train a model, which guesses.",
                sentence.place,
            )
        listed = ", ".join(map(str, known[:5])) + ", ..." * (len(known) > 5)
        raise ConstraintError(
            f"the grammar has no form of {shorten(word.lemma)} with {word.tag}. It has {listed}", sentence.place
        )
