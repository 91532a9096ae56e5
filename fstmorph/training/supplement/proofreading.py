"""Checking a teacher's tags against what the grammars say of each word.

A teacher knows only the treebank's tags. It calls `podrás` a third person if the treebank had no second, and may take
a rare noun for a masculine that the dictionary lists as neuter. So a tag that the word can't have loses some odds, and
those that it can have become rivals, the nearest first.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fstmorph.morphology import LearnedMorphology
from fstmorph.morphology.grammar import Sense
from fstmorph.morphology.inherent import INHERENT
from fstmorph.morphology.lemma_evidence import LemmaEvidence
from fstmorph.runtime.kernels import Floats, Ints
from fstmorph.text.features import POS, features_of, has_value, without_features
from fstmorph.text.tags import Tag

# What it costs a tag, in nats. These are judgements, as dev sets have few such words.
CONTRADICTED = 6.0  # it fits none of the word's readings in its part of speech
CHANGED = 5.0  # it isn't the teacher's; one that differs in a single feature costs half of this
CACHED_WORDS = 400_000  # a bound on memory


class LikelyTags(NamedTuple):
    """A teacher's best few tags for each word, best first."""

    numbers: Ints  # [words, tags]
    log_probabilities: Floats  # [words, tags]


class Proofreader:
    """Chooses among a teacher's tags, which are numbered as in the morphology."""

    def __init__(self, morphology: LearnedMorphology) -> None:
        self._pairings = morphology.pairings
        self._open_classes = morphology.paradigms.open_classes
        self._evidence = LemmaEvidence(morphology)
        self._features = [features_of(tag) for tag in morphology.tagset.tags]
        self._costs = lru_cache(CACHED_WORDS)(self._find_costs)

    def best(self, forms: Sequence[str], likely: LikelyTags) -> Ints:
        """Return the number of each word's best tag."""
        chosen = likely.numbers[:, 0].astype(np.int64)
        if not self._pairings:
            return chosen
        for position, (form, first) in enumerate(zip(forms, chosen.tolist(), strict=True)):
            if self._costs(form, first)[first]:
                of_teacher = zip(
                    likely.numbers[position].tolist(), likely.log_probabilities[position].tolist(), strict=True
                )
                # Of two that cost alike, the one with the lower number is the commoner.
                _, chosen[position] = min(
                    (cost - log_probability, rival)
                    for number, log_probability in of_teacher
                    for rival, cost in self._costs(form, number).items()
                )
        return chosen

    def _find_costs(self, form: str, number: int) -> dict[int, float]:
        """Return what it costs to keep this tag, and to change it into each rival."""
        own = self._features[number]
        possible = self._possible_tags(form, own.get(POS)) if form[0].isalpha() else set()
        if not possible or number in possible or self._is_attested(form, number):
            return {number: 0.0}
        costs = {number: CONTRADICTED}
        pos_by_tag = self._evidence.pos_by_tag
        for rival in possible:
            changed = len({name for name, _ in own.items() ^ self._features[rival].items()})
            changed += pos_by_tag[rival] != pos_by_tag[number]
            costs[rival] = CHANGED * changed / (changed + 1)
        return costs

    def _possible_tags(self, form: str, pos: frozenset[str] | None) -> set[int]:
        """Return the tags that fit the word's readings in one part of speech."""
        senses = [sense for sense in self._evidence.senses(form) if sense.features.get(POS) == pos]
        fitting: set[int] = set().union(*map(self._pairings[0].tags_fitting, _certain_tags(senses)))
        # An auxiliary has a verb's features, and may be the only second person that the teacher has met.
        seen_pos = self._evidence.seen_pos(sense.lemma for sense in senses)
        classes = self._open_classes.union(*seen_pos.values())
        return {number for number in fitting if self._evidence.pos_by_tag[number] in classes}

    def _is_attested(self, form: str, number: int) -> bool:
        in_lexicon = self._evidence.from_lexicon(self._evidence.bases(form))
        return any(analysis.tag == number for analyses in in_lexicon.values() for analysis in analyses)


def _certain_tags(senses: Sequence[Sense]) -> set[Tag]:
    """Return the tags of a word's senses. Guesses count only where nothing is listed."""
    if listed := {sense.tag for sense in senses if not sense.is_guess}:
        return listed
    guessed = {sense.tag for sense in senses}
    # An ending only suggests a noun's gender.
    return {without_features(tag, INHERENT) if has_value(tag, POS, "noun", "propn") else tag for tag in guessed}
