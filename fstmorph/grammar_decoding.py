"""Lattices from a grammar alone. With no scorer, context plays no part: each slot follows its own constraint."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from fstmorph.casing import Casing
from fstmorph.decoding import check_sentence
from fstmorph.errors import ConstraintError, shorten
from fstmorph.lattice import Lattice, SlotForms, Trellis
from fstmorph.lattice.forms import COPIED
from fstmorph.morphology import Candidate, GrammarMorphology
from fstmorph.sentence import Sentence, Word
from fstmorph.tags import Tag
from fstmorph.typed import typed_casings

SLOT_TAGS = 64


@dataclass(frozen=True, eq=False)
class GrammarDecoder:
    morphology: GrammarMorphology

    def lattices(self, sentences: Sequence[Sentence]) -> Iterator[Lattice]:
        return map(self._lattice, sentences)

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
        trellis = Trellis(sizes, np.array(scores, float), np.zeros(int(sizes[:-1] @ sizes[1:])))
        return Lattice(sentence, trellis, tags, slots, self.morphology.tagset)

    def _choices(self, sentence: Sentence, word: Word) -> tuple[list[list[Candidate]], tuple[str, ...]]:
        """Also the features that had to be left aside, which typed text never has."""
        unknown = tuple(sorted(part for part in word.tag.parts if not self.morphology.tagset.known(part)))
        constraint = Tag.parse(";".join(sorted(word.tag.parts.difference(unknown)))) if unknown else word.tag
        if choices := list(islice(self.morphology.fitting(word.lemma, constraint).values(), SLOT_TAGS)):
            return choices, unknown
        if not sentence.typed:
            return [[Candidate(word.lemma, word.tag, word.lemma, 1.0, 0.0, COPIED)]], ()
        if not (known := list(self.morphology.fitting(word.lemma, Tag.parse("")))):
            raise ConstraintError(
                f"the grammar has no lemma {shorten(word.lemma)}. Add it, or train a model, which guesses.",
                sentence.place,
            )
        listed = ", ".join(map(str, known[:5])) + ", ..." * (len(known) > 5)
        raise ConstraintError(
            f"the grammar has no form of {shorten(word.lemma)} with {word.tag}. It has {listed}", sentence.place
        )
