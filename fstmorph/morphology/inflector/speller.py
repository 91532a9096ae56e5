"""Where the transducers only guess, the inflector's forms join theirs, and all are weighed together."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fstmorph.morphology import Candidate, LearnedMorphology
from fstmorph.morphology.candidate import GUESSER, ranked
from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.morphology.inflector.search import Forms, Inflector
from fstmorph.morphology.inflector.sources import LONGEST_WORD, Task, tasks_of
from fstmorph.morphology.learned import LEAST_GUESS
from fstmorph.runtime import loglinear
from fstmorph.runtime.caching import Memo
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Floats
from fstmorph.runtime.unicode import normalize
from fstmorph.text.tags import Tag

NEURAL = "neural"
FLOOR = 0.003  # what a form counts as where it isn't proposed
CACHED_REQUESTS = 8_000  # a bound on memory
FIRMNESS = 30.0  # how strongly the fitted weights are held to PRIOR
# Each feature's weight before a model's own dev data is seen, with 100 distinct words and with 10,000.
PRIOR = {
    "from_lemma": (0.5, 0.25),
    "from_all_sources": (0.45, 0.95),
    "guesser": (0.15, 0.15),
    "analogy": (0.3, 0.3),
    "nearest_tag": (-0.1, 0.0),
    "is_a_known_word": (0.0, 0.3),
    "is_another_form": (0.0, -0.2),
    "is_the_lemma": (-0.2, -0.1),
}


class SpellingRequest(NamedTuple):
    """A lemma to inflect.

    `tag` is one of the tag set, or that of a table's row. `asked` is the same, or a new combination of features that
    `tag` is nearest to.
    """

    lemma: str
    tag: Tag
    asked: Tag


@frozen(eq=False)
class Speller:
    """Gives the forms of lemmas: the transducers', joined by the inflector's if there is one."""

    morphology: LearnedMorphology
    inflector: Inflector | None = None
    weights: Mapping[str, float] = field(default_factory=dict)

    def spell(self, requests: Sequence[SpellingRequest]) -> list[list[Candidate]]:
        """Return the forms for each request, best first. Many at once are much faster."""
        distinct = dict.fromkeys(requests)
        numbers = self.morphology.tagset.numbers
        self.morphology.forms.all([(lemma, numbers[tag]) for lemma, tag, _ in distinct if tag in numbers])  # in one go
        guessed = [request for request in distinct if self.inflector and self._is_open(request)]
        forms = dict(zip(guessed, self._joint_forms.all(guessed), strict=True))
        forms |= {request: self._proposed(request) for request in distinct if request not in forms}
        return [forms[request] for request in requests]

    @cached_property
    def _joint_forms(self) -> Memo[SpellingRequest, list[Candidate]]:
        return Memo(self._rank_jointly, CACHED_REQUESTS)

    def _rank_jointly(self, requests: Sequence[SpellingRequest]) -> Iterator[list[Candidate]]:
        """Yield each request's likely forms from the transducers and the inflector together, best first."""
        assert self.inflector is not None
        weights = np.array([self.weights.get(name, 0.0) for name in PRIOR])
        for candidates, features in self._options(self.inflector, requests):
            costs = (-np.log(loglinear.softmax(features @ weights) + 1e-30)).tolist()
            best = ranked(replace(candidate, cost=cost) for candidate, cost in zip(candidates, costs, strict=True))
            yield ranked(candidate for candidate in best if candidate.probability >= LEAST_GUESS * best[0].probability)

    def weighed(self, held_out: Sequence[Entry], learned: int) -> dict[str, float]:
        """Return weights that fit these words, which neither the transducers nor the inflector have learned from.

        `learned` is the number of distinct words that they did learn from.
        """
        tagset, choices = self.morphology.tagset, []
        requests = [
            (SpellingRequest(entry.lemma, tagset.nearest(entry.tag), entry.tag), entry.form) for entry in held_out
        ]
        guessed = [(request, form) for request, form in requests if self._is_open(request)]
        options = self._options(self.inflector, [request for request, _ in guessed]) if self.inflector else ()
        for (_, form), (candidates, features) in zip(guessed, options, strict=False):
            if form in (forms := [candidate.form for candidate in candidates]):
                choices.append(loglinear.Choice(features, forms.index(form)))
        prior = loglinear.prior_for(learned, (100, 10_000), *np.array(list(PRIOR.values())).T)
        return dict(zip(PRIOR, loglinear.fit(choices, prior, FIRMNESS).round(3).tolist(), strict=True))

    def _proposed(self, request: SpellingRequest) -> list[Candidate]:
        return self.morphology.generate(request.lemma, [request.tag])[0]

    def _is_open(self, request: SpellingRequest) -> bool:
        """Tell whether the inflector has a say, which is where the transducers have only an analogy or a guess.

        A grammar's rules, even for a guess, know better than anything learned.
        """
        lemma, tag, asked = request
        if len(lemma) > LONGEST_WORD:
            return False
        is_guess = asked != tag or self._proposed(request)[0].source in (GUESSER, "analogy")
        return is_guess and any(map(str.isalpha, lemma)) and not self.morphology.has_rule(lemma, tag)

    def _options(
        self, inflector: Inflector, requests: Sequence[SpellingRequest]
    ) -> Iterator[tuple[list[Candidate], Floats]]:
        """Yield each request's forms from the inflector and the transducers, with a row of features for each form."""
        morphology = self.morphology
        spellings = [morphology.spelling(normalize(lemma), tag.pos) for lemma, tag, _ in requests]
        known = {spelling: morphology.entries(spelling) for spelling in set(spellings)}
        tasks = [
            tasks_of(spelling, request.asked, known[spelling])
            for spelling, request in zip(spellings, requests, strict=True)
        ]
        answers = iter(inflector.inflect([task for group in tasks for task in group]))
        for request, spelling, group in zip(requests, spellings, tasks, strict=True):
            neural = [self._in_case(next(answers), request, spelling) for _ in group]
            proposed = self._proposed(request)
            candidates = {
                form: Candidate(proposed[0].lemma, request.tag, form, 0.0, 0.0, NEURAL)
                for forms in neural
                for form in forms
            }
            candidates |= {candidate.form: candidate for candidate in proposed}
            relatives = {entry.form for entry in known[spelling]} - {spelling}
            rows = [self._features(request, candidate, neural, relatives) for candidate in candidates.values()]
            yield list(candidates.values()), np.array(rows)

    def _in_case(self, forms: Forms, request: SpellingRequest, spelling: str) -> Forms:
        """Return the inflector's forms of `spelling` with the capitals of the lemma as it was asked for."""
        if spelling == (lemma := normalize(request.lemma)):
            return forms
        candidates = (Candidate(spelling, request.tag, form, share, 0.0, NEURAL) for form, share in forms.items())
        return {
            candidate.in_case_of(lemma, self.morphology.alphabet).form: candidate.probability
            for candidate in candidates
        }

    def _features(
        self, request: SpellingRequest, candidate: Candidate, neural: Sequence[Forms], relatives: set[str]
    ) -> list[float]:
        """Return a form's features, in the order of `PRIOR`.

        `neural` has the inflector's forms from each starting point, the lemma first. `relatives` are the lemma's
        other forms in the corpus.
        """
        form = candidate.form
        shares = [forms.get(form, 0.0) for forms in neural]
        by_transducer = math.log1p(candidate.probability / FLOOR)
        is_exact = request.asked == request.tag
        features = {
            "from_lemma": math.log1p(shares[0] / FLOOR),
            "from_all_sources": math.log1p(sum(shares) / len(shares) / FLOOR),
            "guesser": by_transducer if is_exact and candidate.source == GUESSER else 0.0,
            "analogy": by_transducer if is_exact and candidate.source != GUESSER else 0.0,
            "nearest_tag": 0.0 if is_exact else by_transducer,
            "is_a_known_word": self.morphology.has_form(form) and form not in relatives and form != candidate.lemma,
            "is_another_form": form in relatives,
            "is_the_lemma": form == candidate.lemma,
        }
        return [features[name] for name in PRIOR]


class GreedySpeller(Speller):
    """As in the paper: the inflector's greedy form, and no transducer."""

    def spell(self, requests: Sequence[SpellingRequest]) -> list[list[Candidate]]:
        """Return one form for each request. A lemma that is too long, or has no letter, stays as it is."""
        words = [
            request
            for request in requests
            if len(request.lemma) <= LONGEST_WORD and any(map(str.isalpha, request.lemma))
        ]
        tasks = [Task(normalize(request.lemma), request.asked) for request in words]
        answers = self.inflector.inflect(tasks, beam=1) if self.inflector else ()
        forms = {request: next(iter(answer)) for request, answer in zip(words, answers, strict=False)}
        return [
            [Candidate(request.lemma, request.tag, forms.get(request, request.lemma), 1.0, 0.0, NEURAL)]
            for request in requests
        ]
