"""The lemma of a word that nothing lists with the tag that it was given.

The candidates are the word itself, the lemmas that it has with other tags, the guesser's and the grammars' lemmas,
and each seen lemma that is left when an ending is cut off. Each gains log odds for what speaks for it. Where several
are close, those that the generators inflect back to the word gain more.
"""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from fstmorph.morphology.candidate import GUESSER, shares_of
from fstmorph.morphology.learned import LEAST_GUESS, LearnedMorphology
from fstmorph.morphology.lemma_evidence import LemmaEvidence, Listed, Trial, guessed_lemmas, is_word
from fstmorph.morphology.tiers import Analysis
from fstmorph.runtime.unicode import normalize
from fstmorph.text.tags import Tag

# The log odds that a lemma gains, by logistic regression on held-out treebank text in eleven languages.
LISTED_IN_POS = 1.9  # it is listed for this word, in the tag's part of speech
SEEN = 4.04  # the corpus has it
SEEN_IN_POS = 0.72  # and in the tag's part of speech
IN_TEXT = 2.4  # it isn't the word itself, and only raw text has it
ENDING = 0.16  # times the evidence of the corpus's lemmas that end alike
UNCHANGED = 1.1  # it is the word itself
ACRONYM = 3.16  # it keeps the capitals of a short word in capitals
CODE = 2.68  # it keeps the capital of a word with digits, such as `R2D2`
ONLY_A_STEM = -2.6  # no analyzer suggests it, and it is just what a cut leaves
UNCHANGED_BY_RULE = 1.31  # a grammar makes the word from itself, with this tag
ONE_OF_SEVERAL = -0.89  # but from another lemma too
ADDED_CAPITAL = -1.97  # it has a capital that the word lacks
GUESSED_WITH_TAG = 0.57  # times the guesser's evidence for it with this tag
GUESSED_IN_POS = 0.12  # with any tag of this part of speech
GUESSED = 0.3  # with any tag
ROUND_TRIP = 1.85  # it inflects back to the word

# An address, a hashtag or a file's name, none of which has an ending to lose.
ADDRESS = re.compile(r"\A[#@]\w|\w@\w|://|[a-z]{2}\.[a-z]{2}")

# These are judgements.
# The case's weight is above the fitted 0.84, so that a German noun isn't given an adjective's lemma: `Englisch`.
CASE = 1.1  # times the log probability of its first letter's case, if the word has a capital
CONFIRMED_RULE = 3.0  # a grammar inflects it to the word, and the corpus or raw text has it: `growl`, not `grow`
LONGEST_ENDING = 9  # letters that may be cut off a word to leave a seen lemma
LONGEST_ACRONYM = 4  # a word in capitals with at most so many letters may be an acronym
GUESS_FLOOR = 0.005  # a guess with probability p is evidence of log(1 + p / GUESS_FLOOR)


class Lemma(NamedTuple):
    """A lemma for a word with a given tag."""

    text: str
    probability: float
    source: str
    tag: Tag | None = None  # the word's whole tag, where its reading has more than any tag of the corpus


class TaggedWord(NamedTuple):
    """A word in need of a lemma."""

    form: str
    tag: int
    is_first: bool  # whether it has a capital as its sentence's first word
    analyses: Sequence[Sequence[Listed]]  # with other tags, for each of its spellings that has any


class _Candidates(NamedTuple):
    """Where a word's possible lemmas come from, besides its listed analyses."""

    bases: list[str]
    guesses: list[Analysis]
    by_rules: list[str]
    stems: list[str]  # the bases, less each ending; only those that the corpus has as lemmas count


@dataclass(slots=True)
class _GuessedShares:
    """The probability that the guesser gives one lemma."""

    with_tag: float = 0.0
    in_pos: float = 0.0
    at_all: float = 0.0

    def log_odds(self) -> float:
        """Return the evidence for the lemma, as a weighted sum over its three probabilities."""
        return (
            GUESSED_WITH_TAG * math.log1p(self.with_tag / GUESS_FLOOR)
            + GUESSED_IN_POS * math.log1p(self.in_pos / GUESS_FLOOR)
            + GUESSED * math.log1p(self.at_all / GUESS_FLOOR)
        )


class LemmaRanker:
    """Weighs all the lemmas that any analyzer suggests for a word."""

    def __init__(self, morphology: LearnedMorphology, evidence: LemmaEvidence) -> None:
        self._habits = morphology.habits
        self._prior = morphology.lemma_prior
        self._evidence = evidence

    def rank(self, words: Sequence[TaggedWord]) -> list[list[Lemma]]:
        """Return each word's likely lemmas, best first. There is always one."""
        candidates_by_word = self._candidates(words)
        seen_pos = self._seen_pos(words, candidates_by_word)
        costs_by_word = [
            self._costs(word, candidates, seen_pos) for word, candidates in zip(words, candidates_by_word, strict=True)
        ]
        self._reward_round_trips(words, costs_by_word)
        return [_likely_lemmas(costs, seen_pos) for costs in costs_by_word]

    def _candidates(self, words: Sequence[TaggedWord]) -> list[_Candidates]:
        """Return for each word what its lemmas may come from: the word in each case, the guesses, and its stems."""
        candidates = []
        forms = [word.form for word in words]
        lemmas_by_rules = self._evidence.lemmas_by_rules(forms, [word.tag for word in words])
        for form, guesses, by_rules in zip(forms, self._evidence.guesses.all(forms), lemmas_by_rules, strict=True):
            bases = self._evidence.bases(form)
            if ADDRESS.search(form):
                candidates.append(_Candidates(bases, [], [], []))
            else:
                candidates.append(_Candidates(bases, guesses, by_rules, _stems(bases)))
        return candidates

    def _seen_pos(self, words: Sequence[TaggedWord], candidates_by_word: Sequence[_Candidates]) -> dict[str, set[str]]:
        """Return the parts of speech of all the possible lemmas that the corpus has."""
        lemmas = []
        for word, candidates in zip(words, candidates_by_word, strict=True):
            lemmas += candidates.bases
            lemmas += [analysis.lemma for analysis in chain.from_iterable(word.analyses)]
            lemmas += guessed_lemmas(candidates.guesses)
            lemmas += candidates.by_rules
            lemmas += candidates.stems
        return self._evidence.seen_pos(filter(is_word, lemmas))

    def _costs(self, word: TaggedWord, candidates: _Candidates, seen_pos: Mapping[str, set[str]]) -> dict[str, float]:
        """Return the negated log odds of each of a word's possible lemmas."""
        form = normalize(word.form)
        pos = self._evidence.pos_by_tag[word.tag]
        is_listed_in_pos = _listed_lemmas(word.analyses, pos)
        guessed = self._guessed_shares(candidates.guesses, word.tag)
        seen_stems = [stem for stem in candidates.stems if stem in seen_pos]
        may_be_acronym = form.isupper() and len(form) <= LONGEST_ACRONYM
        is_code = form[0].isupper() and any(map(str.isdigit, form))
        capital_probability = self._habits.keeps_capital(pos, word.is_first)

        rules_offer_several = len({lemma.lower() for lemma in candidates.by_rules}) > 1
        for_rule = (UNCHANGED_BY_RULE + ONE_OF_SEVERAL) if rules_offer_several else UNCHANGED_BY_RULE
        confirmed = self._confirmed_by_rules(candidates, seen_pos)
        suggested = [*candidates.bases, *is_listed_in_pos, *guessed, *candidates.by_rules]
        costs = {}
        for lemma in dict.fromkeys(suggested + seen_stems):
            odds = ENDING * self._prior.ending_evidence(lemma, pos)
            if is_listed_in_pos.get(lemma):
                odds += LISTED_IN_POS
            if lemma in candidates.bases:
                odds += (UNCHANGED + for_rule) if lemma in candidates.by_rules else UNCHANGED
            if lemma in seen_pos:
                odds += (SEEN + SEEN_IN_POS) if pos in seen_pos[lemma] else SEEN
            elif lemma not in candidates.bases and self._prior.is_in_text(lemma):
                odds += IN_TEXT
            if lemma in confirmed:
                odds += CONFIRMED_RULE
            if lemma in guessed:
                odds += guessed[lemma].log_odds()
            if lemma not in suggested:
                odds += ONLY_A_STEM
            if may_be_acronym and lemma.isupper():
                odds += ACRONYM
            if is_code and lemma[0].isupper():
                odds += CODE
            if form[0].isupper():
                odds += CASE * math.log(capital_probability if lemma[0].isupper() else 1 - capital_probability)
            elif lemma[0].isupper():
                odds += ADDED_CAPITAL
            costs[lemma] = -odds
        return costs

    def _confirmed_by_rules(self, candidates: _Candidates, seen_pos: Mapping[str, set[str]]) -> list[str]:
        """Return the grammars' lemmas that the corpus or raw text has, or none if the word may be its own lemma."""
        if any(lemma in candidates.bases for lemma in candidates.by_rules):
            return []
        return [lemma for lemma in candidates.by_rules if lemma in seen_pos or self._prior.is_in_text(lemma)]

    def _guessed_shares(self, guesses: Sequence[Analysis], tag: int) -> dict[str, _GuessedShares]:
        """Sum the probabilities of each guessed lemma."""
        pos_by_tag = self._evidence.pos_by_tag
        shares_by_lemma: defaultdict[str, _GuessedShares] = defaultdict(_GuessedShares)
        for lemma, guessed_tag, probability, _ in guesses:
            shares = shares_by_lemma[lemma]
            shares.at_all += probability
            if pos_by_tag[guessed_tag] == pos_by_tag[tag]:
                shares.in_pos += probability
                if guessed_tag == tag:
                    shares.with_tag += probability
        return shares_by_lemma

    def _reward_round_trips(self, words: Sequence[TaggedWord], costs_by_word: list[dict[str, float]]) -> None:
        """Lower the cost of each lemma that inflects back to its word. Only those that could then win are tried."""
        trials_by_word = [_close_rivals(word, costs) for word, costs in zip(words, costs_by_word, strict=True)]
        passed = self._evidence.round_trips(list(chain.from_iterable(trials_by_word)))
        for costs, trials in zip(costs_by_word, trials_by_word, strict=True):
            for trial in passed.intersection(trials):
                costs[trial.lemma] -= ROUND_TRIP


def _stems(bases: Sequence[str]) -> list[str]:
    """Return what is left of each base when one letter or more is cut off its end."""
    stems = []
    for base in filter(is_word, bases):
        longest_cut = min(LONGEST_ENDING, len(base) - 1)
        stems += [base[:-cut] for cut in range(1, longest_cut + 1)]
    return stems


def _listed_lemmas(analyses_by_spelling: Sequence[Sequence[Listed]], pos: str) -> dict[str, bool]:
    """Return each listed lemma, and whether it has this part of speech with the last spelling that lists it."""
    is_in_pos = {}
    for analyses in analyses_by_spelling:
        for analysis in sorted(analyses, key=lambda analysis: analysis.pos == pos):  # a match is stored last
            is_in_pos[analysis.lemma] = analysis.pos == pos
    return is_in_pos


def _close_rivals(word: TaggedWord, costs: Mapping[str, float]) -> list[Trial]:
    """Return a trial for the best lemma and each that is close to it, or none if the best has no rival."""
    limit = min(costs.values()) + ROUND_TRIP
    close = [lemma for lemma, cost in costs.items() if cost < limit]
    if len(close) < 2 or not is_word(word.form):
        return []
    return [Trial(word.form, word.tag, lemma) for lemma in close]


def _likely_lemmas(costs: Mapping[str, float], seen_pos: Mapping[str, set[str]]) -> list[Lemma]:
    """Return the lemmas that aren't far behind the best, best first, with probabilities that sum to 1."""
    limit = min(costs.values()) - math.log(LEAST_GUESS)
    likely = [lemma for lemma, cost in costs.items() if cost <= limit]
    likely.sort(key=lambda lemma: costs[lemma])
    shares = shares_of([costs[lemma] for lemma in likely])
    return [
        Lemma(lemma, share, "analogy" if lemma in seen_pos else GUESSER)
        for lemma, share in zip(likely, shares, strict=True)
    ]
