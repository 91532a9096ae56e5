"""What the analyzers propose for a word in a sentence: its tags, and for each tag its lemmas.

Every step takes many words, so that each transducer is called once for all of them. Tags are numbers here.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from fstmorph.morphology.candidate import GUESSER, shares_of
from fstmorph.morphology.learned import LEAST_GUESS, Morphology
from fstmorph.morphology.tiers import Analysis
from fstmorph.runtime.caching import ROOM, Memo
from fstmorph.runtime.kernels import Ints
from fstmorph.runtime.limits import MAX_WORD_CHARACTERS
from fstmorph.runtime.unicode import normalize
from fstmorph.text.casing import Casing
from fstmorph.text.sentence import Word

LONGEST_ENDING, LONGEST_ACRONYM, LEAST_SHARE = 9, 4, 0.005
# The log odds that a lemma gains, by logistic regression on the dev sets of four languages.
LISTED_IN_POS, SEEN, SEEN_IN_POS, UNCHANGED, ACRONYM, CASE, LENGTH = 2.95, 3.05, 0.69, 0.61, 1.37, 0.35, 1.61
GUESSED_WITH_TAG, GUESSED_IN_POS, GUESSED = 0.41, 0.12, 0.65
CONTRADICTED, SEEN_LEMMA, BY_GRAMMAR, ROUND_TRIP, CLOSE = 2.5, 1.5, 5.0, 1.0, 3.0
Listed = tuple[str, int, str, float, str]  # lemma, tag number or -1, part of speech, cost, source
Lemma = tuple[str, float, str]  # with its probability and its source
Choice = tuple[str, int, bool]  # a form, a tag, and whether it has a capital as its sentence's first word


class Proposals(NamedTuple):
    word: Word
    listed: Ints
    allowed: Ints
    is_seen: bool  # in the corpus, and not only in a grammar
    most_support: float
    analyses: Sequence[Sequence[Listed]]  # of each spelling that has any


class Lemmatizer:
    def __init__(self, morphology: Morphology) -> None:
        self._morphology, self._tags = morphology, morphology.tagset.tags
        self._pos = [tag.pos for tag in self._tags]
        self._array = lru_cache(ROOM // 8)(lambda numbers: np.array(sorted(numbers), np.int64))
        self._of_parts = lru_cache(None)(self._tags_of_parts)
        self._guessed = Memo(self._guess, ROOM // 8)
        self.proposals, self.support, self.lemmas = Memo(self._proposals), Memo(self._support), Memo(self._lemmas)

    def _tags_of_parts(self, parts: frozenset[str]) -> Ints:
        return np.flatnonzero(np.isin(self._pos, list(parts | self._morphology.paradigms.open_classes)))

    def _spellings(self, form: str) -> list[str]:
        alphabet = self._morphology.alphabet
        lowered = alphabet.lower(form := normalize(form))
        return list(dict.fromkeys((form, lowered, alphabet.apply(Casing.CAPITAL, lowered))))

    def _bases(self, form: str) -> list[str]:
        """A word in capitals may hide a small word or a name, and one with a capital only the first."""
        count = 3 if form.isupper() else 1 + form[0].isupper()
        return self._spellings(form)[:count] if count > 1 else [normalize(form)]

    def _guess(self, forms: Sequence[str]) -> Iterator[list[Analysis]]:
        bases = [self._bases(form) if _is_word(form) else [] for form in forms]
        found = self._morphology.tiers["guesser-analyzer"].analyses([*chain.from_iterable(bases)])
        return ([*chain.from_iterable(islice(found, len(own)))] for own in bases)

    def _from_lexicon(self, spellings: Sequence[str]) -> dict[str, list[Listed]]:
        found = zip(spellings, self._morphology.tiers["lexicon-analyzer"].analyses(spellings), strict=True)
        return {
            spelling: [(lemma, tag, self._pos[tag], cost, "lexicon") for lemma, tag, _, cost in own]
            for spelling, own in found
            if own
        }

    def _from_grammars(self, spellings: Sequence[str]) -> dict[str, list[Listed]]:
        numbers, found = self._morphology.tagset.numbers, self._morphology.listed_analyses.all(spellings)
        return {
            spelling: [(own.lemma, numbers.get(own.tag, -1), own.tag.pos, own.cost, own.source) for own in analyses]
            for spelling, analyses in zip(spellings, found, strict=True)
            if analyses
        }

    def _proposals(self, forms: Sequence[str]) -> Iterator[Proposals]:
        """Any word may take a new tag of its parts of speech, or of an open class."""
        spellings = [self._spellings(form) if _is_word(form) else [] for form in forms]
        listed = self._from_lexicon(distinct := list(dict.fromkeys(chain.from_iterable(spellings))))
        if self._morphology.grammars:
            listed |= self._from_grammars([own for own in distinct if own not in listed])
        analyses = [[listed[spelling] for spelling in own if spelling in listed] for own in spellings]
        tags = [frozenset([own[1] for found in each for own in found if own[1] >= 0]) for each in analyses]
        guesses = iter(self._with_known_lemmas([form for form, own in zip(forms, tags, strict=True) if not own]))
        for form, found, own in zip(forms, analyses, tags, strict=True):
            guessed, has_known_lemma = ((), False) if own else next(guesses)
            parts = frozenset([self._pos[tag] for tag in own or [guess[1] for guess in guessed]])
            if not any(map(str.isalpha, form)):  # the guesser can't know what kind an unseen sign is
                parts = frozenset(self._pos)
            is_seen = "lexicon" in [each[0][4] for each in found]
            most = BY_GRAMMAR * (not is_seen) if found else SEEN_LEMMA * has_known_lemma
            yield Proposals(Word(form), self._array(own), self._of_parts(parts), is_seen, most, found)

    def _with_known_lemmas(self, forms: Sequence[str]) -> list[tuple[list[Analysis], bool]]:
        guessed = self._guessed.all(forms)
        known = self._kinds(own[0] for found in guessed for own in found)
        return [(found, any(own[0] in known for own in found)) for found in guessed]

    def _kinds(self, lemmas: Iterable[str]) -> dict[str, set[str]]:
        """The parts of speech of those that the corpus has."""
        distinct = list(dict.fromkeys(lemmas))
        found = self._morphology.tiers["lexicon-generator"].paradigms(list(map(normalize, distinct)))
        return {lemma: {self._pos[tag] for tag, _ in own} for lemma, own in zip(distinct, found, strict=True) if own}

    def _support(self, choices: Sequence[tuple[str, int]]) -> Iterator[float]:
        """The log odds that the transducers add to the scorer's for a tag that the corpus didn't show with the word.

        It gains if a grammar lists it, which the scorer can't know, or if an unseen word is then a form of a seen
        lemma. It loses if the word's lemmas all spell the tag otherwise, as `sing` does the present of `sang`.
        """
        proposals = self.proposals.all([form for form, _ in choices])
        unlisted = [own.word.form for own in proposals if not own.analyses]
        guessed = dict(zip(unlisted, self._guessed.all(unlisted), strict=True))
        kinds, lemmas = self._kinds(own[0] for found in guessed.values() for own in found), list[set[str] | None]()
        kinds |= self._kinds(own[0] for word in proposals for found in word.analyses for own in found)
        for (form, tag), word in zip(choices, proposals, strict=True):
            analyses, pos = [own for found in word.analyses for own in found], self._pos[tag]
            if tag in [own[1] for own in analyses]:
                lemmas.append(None)
            else:
                seen = {own[0] for own in analyses or guessed[form] if pos in kinds.get(own[0], ())}
                lemmas.append(seen | {own[0] for own in analyses if own[2] == pos})
        spelled = self._spelled(
            [(*choice, lemma) for choice, own in zip(choices, lemmas, strict=True) for lemma in own or ()]
        )
        for choice, word, own in zip(choices, proposals, lemmas, strict=True):
            is_spelled = any((*choice, lemma) in spelled for lemma in own or ())
            if own is None:
                yield BY_GRAMMAR * (not word.is_seen)
            else:
                yield -CONTRADICTED * (bool(own) and not is_spelled) if word.analyses else SEEN_LEMMA * is_spelled

    def _spelled(self, trials: Sequence[tuple[str, int, str]]) -> set[tuple[str, int, str]]:
        """Those forms, tags and lemmas where the generators give the form back."""
        lower = self._morphology.alphabet.lower
        generated = self._morphology.forms.all([(lemma, tag) for _, tag, lemma in trials])
        return {
            trial
            for trial, forms in zip(trials, generated, strict=True)
            if lower(normalize(trial[0])) in [lower(own.form) for own in forms]
        }

    def _lemmas(self, choices: Sequence[Choice]) -> list[list[Lemma]]:
        """Those listed with this tag. Failing that, all that any analyzer gives, weighed by what speaks for each."""
        proposals = self.proposals.all([form for form, _, _ in choices])
        found = {choice: _exact(word.analyses, choice[1]) for choice, word in zip(choices, proposals, strict=True)}
        if self._morphology.grammars:
            bases = {own: self._bases(own[0]) for own in choices if not found[own] and _is_word(own[0])}
            listed = self._from_grammars([*chain.from_iterable(bases.values())])
            found |= {key: _exact([listed.get(base, ()) for base in own], key[1]) for key, own in bases.items()}
        left = {choice: word for choice, word in zip(choices, proposals, strict=True) if not found[choice]}
        return list((found | dict(zip(left, self._weighed(list(left), list(left.values())), strict=True))).values())

    def _weighed(self, choices: Sequence[Choice], proposals: Sequence[Proposals]) -> Iterator[list[Lemma]]:
        guessed, bases = self._guessed.all([own[0] for own in choices]), [self._bases(own[0]) for own in choices]
        stems = [
            [base[:-cut] for base in own if _is_word(base) for cut in range(1, min(LONGEST_ENDING + 1, len(base)))]
            for own in bases
        ]
        listed = (own[0] for word in proposals for found in word.analyses for own in found)
        guesses = (own[0] for found in guessed for own in found)
        kinds = self._kinds(filter(_is_word, chain(*bases, listed, guesses, *stems)))
        costs = [
            self._costs(choice, word, own, found, filter(kinds.__contains__, cut), kinds)
            for choice, word, own, found, cut in zip(choices, proposals, bases, guessed, stems, strict=True)
        ]
        close = [
            [(form, tag, lemma) for lemma, cost in own.items() if cost < least + CLOSE and _is_word(form)]
            for (form, tag, _), own, least in zip(choices, costs, (min(own.values()) for own in costs), strict=True)
        ]
        spelled = self._spelled([trial for trials in close if len(trials) > 1 for trial in trials])
        for own, trials in zip(costs, close, strict=True):
            if len(trials) > 1 and not spelled.isdisjoint(trials):
                own.update({trial[2]: own[trial[2]] + ROUND_TRIP for trial in trials if trial not in spelled})
            limit = min(own.values()) - math.log(LEAST_GUESS)
            best = [lemma for lemma in sorted(own, key=own.__getitem__) if own[lemma] <= limit]
            shares = zip(best, shares_of([own[lemma] for lemma in best]), strict=True)
            yield [(lemma, share, "analogy" if lemma in kinds else GUESSER) for lemma, share in shares]

    def _costs(
        self,
        choice: Choice,
        word: Proposals,
        bases: Sequence[str],
        guessed: Sequence[Analysis],
        stems: Iterable[str],
        kinds: dict[str, set[str]],
    ) -> dict[str, float]:
        (form, tag, is_first), pos = choice, self._pos[choice[1]]
        listed = {
            own[0]: own[2] == pos for found in word.analyses for own in sorted(found, key=lambda own: own[2] == pos)
        }
        shares: dict[str, list[float]] = {}
        for lemma, other, probability, _ in guessed:
            sums = shares.setdefault(lemma, [0.0, 0.0, 0.0])
            sums[2] += probability
            if self._pos[other] == pos:
                sums[1] += probability
                sums[0] += probability * (other == tag)
        capital, costs = self._morphology.habits.keeps_capital(pos, is_first), {}
        for lemma in dict.fromkeys([*bases, *listed, *shares, *stems]):
            odds = (
                LISTED_IN_POS * listed.get(lemma, False)
                + UNCHANGED * (lemma in bases)
                + LENGTH * len(lemma) / len(form)
            )
            if lemma in kinds:
                odds += SEEN + SEEN_IN_POS * (pos in kinds[lemma])
            if lemma in shares:
                with_tag, in_pos, at_all = [math.log1p(share / LEAST_SHARE) for share in shares[lemma]]
                odds += GUESSED_WITH_TAG * with_tag + GUESSED_IN_POS * in_pos + GUESSED * at_all
            odds += ACRONYM * (lemma.isupper() and form.isupper() and len(form) <= LONGEST_ACRONYM)
            if form[0].isupper():
                odds += CASE * math.log(capital if lemma[0].isupper() else 1 - capital)
            costs[lemma] = -odds
        return costs


def _is_word(text: str) -> bool:
    return len(text) <= MAX_WORD_CHARACTERS


def _exact(analyses: Iterable[Sequence[Listed]], tag: int) -> list[Lemma]:
    """From the first spelling that has the tag."""
    for found in analyses:
        if exact := [own for own in found if own[1] == tag]:
            shares = zip(exact, shares_of([own[3] for own in exact]), strict=True)
            return [(own[0], share, own[4]) for own, share in shares]
    return []
