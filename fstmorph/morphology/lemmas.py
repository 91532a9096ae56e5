"""What the analyzers propose for a word in a sentence: its tags, and for each tag its lemmas."""

import math
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from fstmorph.casing import Casing
from fstmorph.kernels import Ints
from fstmorph.limits import MAX_WORD_CHARACTERS
from fstmorph.morphology.candidate import GUESSER, Candidate, ranked
from fstmorph.morphology.learned import CACHED_LEMMAS, LEAST_GUESS, Morphology
from fstmorph.sentence import normalize
from fstmorph.tags import Tag

LONGEST_ENDING, LONGEST_ACRONYM, LEAST_SHARE = 9, 4, 0.005
# The log odds that a lemma gains, by logistic regression on the dev sets of four languages.
LISTED_IN_POS, SEEN, SEEN_IN_POS, UNCHANGED, ACRONYM, CASE, LENGTH = 2.95, 3.05, 0.69, 0.61, 1.37, 0.35, 1.61
GUESSED_WITH_TAG, GUESSED_IN_POS, GUESSED = 0.41, 0.12, 0.65
CONTRADICTED, SEEN_LEMMA, BY_GRAMMAR, ROUND_TRIP, CLOSE = 2.5, 1.5, 5.0, 1.0, 3.0


class Proposals(NamedTuple):
    """Tag numbers."""

    listed: Ints
    allowed: Ints
    is_seen: bool  # in the corpus, and not only in a grammar


class Lemmatizer:
    def __init__(self, morphology: Morphology) -> None:
        self._morphology = morphology
        self._parts_of_speech = np.array([tag.pos for tag in morphology.tagset.tags])
        self._listed = lru_cache(8 * CACHED_LEMMAS)(self._look_up)
        self._guessed = lru_cache(CACHED_LEMMAS)(self._guess)
        self._of_parts = lru_cache(None)(lambda parts: np.flatnonzero(np.isin(self._parts_of_speech, list(parts))))
        self.proposals = lru_cache(8 * CACHED_LEMMAS)(self._proposals)
        self.support = lru_cache(8 * CACHED_LEMMAS)(self._support)
        self.lemmas = lru_cache(8 * CACHED_LEMMAS)(self._lemmas)

    def _spellings(self, form: str) -> list[str]:
        alphabet = self._morphology.alphabet
        lowered = alphabet.lower(form := normalize(form))
        return list(dict.fromkeys((form, lowered, alphabet.apply(Casing.CAPITAL, lowered))))

    def _look_up(self, form: str) -> list[list[Candidate]]:
        spellings = self._spellings(form) if len(form) <= MAX_WORD_CHARACTERS else []
        return [self._morphology.look_up_form(own, guess=False) for own in spellings]

    def _bases(self, form: str) -> list[str]:
        """A word in capitals may hide a small word or a name, and one with a capital only the first."""
        return self._spellings(form)[: 3 if form.isupper() else 1 + form[0].isupper()]

    def _guess(self, form: str) -> list[Candidate]:
        bases = self._bases(form) if len(form) <= MAX_WORD_CHARACTERS else []
        return [found for own in bases for found in self._morphology.learned_guesses(own)]

    def _proposals(self, form: str) -> Proposals:
        """Any word may take a new tag of its parts of speech, or of an open class."""
        morphology = self._morphology
        tags = {own.tag for found in self._listed(form) for own in found} & morphology.tagset.numbers.keys()
        parts = {
            tag.pos for tag in tags or (own.tag for own in self._guessed(form))
        } | morphology.paradigms.open_classes
        if not any(map(str.isalpha, form)):  # the guesser can't know what kind an unseen sign is
            parts = set(self._parts_of_speech.tolist())
        return Proposals(
            np.array(sorted(map(morphology.tagset.numbers.__getitem__, tags)), np.int64),
            self._of_parts(frozenset(parts)),
            any(own.source == "lexicon" for found in self._listed(form) for own in found),
        )

    def _support(self, form: str, tag: Tag) -> float:
        """The log odds that the transducers add to the scorer's for a tag that the corpus didn't show with the word.

        It gains if a grammar lists it, which the scorer can't know, or if an unseen word is then a form of a seen
        lemma. It loses if the word's lemmas all spell the tag otherwise, as `sing` does the present of `sang`.
        """
        attested, analyses = self._morphology.attested_tags, [own for found in self._listed(form) for own in found]
        if any(own.tag == tag for own in analyses):
            return BY_GRAMMAR * (not self.proposals(form).is_seen)
        lemmas = {
            own.lemma
            for own in analyses or self._guessed(form)
            if (analyses and own.tag.pos == tag.pos) or any(seen.pos == tag.pos for seen in attested(own.lemma))
        }
        is_spelled = any(self._spells(lemma, tag, form) for lemma in lemmas)
        return -CONTRADICTED * (bool(lemmas) and not is_spelled) if analyses else SEEN_LEMMA * is_spelled

    def _spells(self, lemma: str, tag: Tag, form: str) -> bool:
        lower, forms = self._morphology.alphabet.lower, self._morphology.generate(lemma, [tag])[0]
        return any(lower(found.form) == lower(normalize(form)) for found in forms)

    def _lemmas(self, form: str, tag: Tag, is_first: bool) -> list[Candidate]:
        """Those listed with this tag. Failing that, all that any analyzer gives, weighed by what speaks for each."""
        by_grammar = map(self._morphology.listed_analyses, self._bases(form) * (len(form) <= MAX_WORD_CHARACTERS))
        for found in chain(self._listed(form), by_grammar):
            if exact := [own for own in found if own.tag == tag]:
                return ranked(exact)
        bases, attested = self._bases(form), self._morphology.attested_tags
        listed = {
            own.lemma: own.tag.pos == tag.pos
            for found in self._listed(form)
            for own in sorted(found, key=lambda own: own.tag.pos == tag.pos)
        }
        shares: defaultdict[str, list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
        for own in self._guessed(form):
            for index, counts in enumerate((own.tag == tag, own.tag.pos == tag.pos, True)):
                shares[own.lemma][index] += own.probability * counts
        stems = (
            base[:-cut]
            for base in bases
            for cut in range(1, min(LONGEST_ENDING + 1, len(base)))
            if len(base) <= MAX_WORD_CHARACTERS
        )
        capital, candidates = self._morphology.habits.keeps_capital(tag.pos, is_first), []
        for lemma in dict.fromkeys([*bases, *listed, *shares, *filter(attested, stems)]):
            seen = {own.pos for own in attested(lemma)} if len(lemma) <= MAX_WORD_CHARACTERS else set()
            odds = LISTED_IN_POS * listed.get(lemma, False) + SEEN * bool(seen) + SEEN_IN_POS * (tag.pos in seen)
            odds += np.dot([GUESSED_WITH_TAG, GUESSED_IN_POS, GUESSED], np.log1p(np.array(shares[lemma]) / LEAST_SHARE))
            odds += UNCHANGED * (lemma in bases) + LENGTH * len(lemma) / len(form)
            odds += ACRONYM * (lemma.isupper() and form.isupper() and len(form) <= LONGEST_ACRONYM)
            odds += CASE * form[0].isupper() * math.log(capital if lemma[0].isupper() else 1 - capital)
            candidates.append(Candidate(lemma, tag, form, 1.0, -float(odds), "analogy" if seen else GUESSER))
        close = [own for own in candidates if own.cost < min(other.cost for other in candidates) + CLOSE]
        if len(close) > 1 and len(form) <= MAX_WORD_CHARACTERS:
            failing = [own for own in close if not self._spells(own.lemma, tag, form)]
            penalty = ROUND_TRIP * (len(failing) < len(close))
            candidates = [replace(own, cost=own.cost + penalty * (own in failing)) for own in candidates]
        best = ranked(candidates)
        return ranked(replace(own, form=form) for own in best if own.probability >= LEAST_GUESS * best[0].probability)
