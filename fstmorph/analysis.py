"""Lattices of analyses: the scorer weighs each word's tags, and the analyzers give its lemma for each."""

from collections.abc import Sequence
from dataclasses import replace

from fstmorph.lattice import Lattice, SlotForms
from fstmorph.lattice.forms import COPIED, Option
from fstmorph.morphology import Candidate, Morphology
from fstmorph.scorers import Scores
from fstmorph.sentence import Sentence
from fstmorph.tags import Tag


def analysis_lattice(sentence: Sentence, scores: Scores, morphology: Morphology) -> Lattice:
    tags = tuple(morphology.tagset.tags[number] for number in scores.tags.tolist())
    slots = {}
    for position, word in enumerate(sentence.words):
        spellings = dict.fromkeys((word.form, morphology.alphabet.lower(word.form)))
        tiers = [morphology.look_up_form(own, guess=False) for own in spellings] + [
            morphology.guess_analyses(word.form)
        ]
        slots[position] = SlotForms.collect(
            [_lemmas(word.form, tag, tiers) for tag in tags[scores.trellis.at(position)]]
        )
    return Lattice(sentence, scores.trellis, tags, slots, morphology.tagset, is_analysis=True)


def _lemmas(form: str, tag: Tag, tiers: Sequence[Sequence[Candidate]]) -> list[Option]:
    """Those listed with this tag; or else with its part of speech; or else the guesses, likewise."""
    *listed, guessed = tiers
    for group in (listed, [guessed]):
        for is_exact in (True, False):
            for analyses in group:
                if found := [own for own in analyses if (own.tag == tag if is_exact else own.tag.pos == tag.pos)]:
                    sources = (
                        own if is_exact or own.source == "guesser" else replace(own, source="analogy") for own in found
                    )
                    return [(own.lemma, form, own.probability, own.source) for own in sources]
    return [(form, form, 1.0, COPIED)]
