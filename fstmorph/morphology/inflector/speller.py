"""Where the transducers only guess, the inflector's forms join theirs, and all are weighed together."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from fstmorph.morphology import Candidate, Morphology
from fstmorph.morphology.candidate import GUESSER, ranked
from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.morphology.inflector.search import Forms, Inflector
from fstmorph.morphology.inflector.sources import LONGEST, Task, tasks_of
from fstmorph.morphology.learned import LEAST_GUESS
from fstmorph.runtime import loglinear
from fstmorph.runtime.kernels import Floats
from fstmorph.runtime.unicode import normalize
from fstmorph.text.tags import Tag

NEURAL = "neural"
FLOOR = 0.003  # what a form counts as where it isn't proposed
CACHED, FIRMNESS = 8_000, 30.0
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


class Request(NamedTuple):
    """`tag` is one of the tag set. `asked` is the same, or a new combination of features that `tag` is nearest to."""

    lemma: str
    tag: Tag
    asked: Tag


@dataclass(frozen=True, eq=False)
class Speller:
    morphology: Morphology
    inflector: Inflector | None = None
    weights: Mapping[str, float] = field(default_factory=dict)
    _cache: dict[Request, list[Candidate]] = field(default_factory=dict, init=False)

    def spell(self, requests: Sequence[Request]) -> list[list[Candidate]]:
        """The forms for each, best first. Many at once are much faster."""
        cached = {request: self._cache.get(request) for request in requests}
        found = {request: forms or self._proposed(request) for request, forms in cached.items()}
        if self.inflector and (new := [own for own, forms in cached.items() if not forms and self._is_open(own)]):
            weights = np.array([self.weights.get(name, 0.0) for name in PRIOR])
            for request, (candidates, features) in zip(new, self._options(self.inflector, new), strict=True):
                costs = -np.log(loglinear.softmax(features @ weights) + 1e-30)
                best = ranked(replace(own, cost=cost) for own, cost in zip(candidates, costs.tolist(), strict=True))
                found[request] = ranked(own for own in best if own.probability >= LEAST_GUESS * best[0].probability)
            if len(self._cache) > CACHED:
                self._cache.clear()
            self._cache.update((request, found[request]) for request in new)
        return [found[request] for request in requests]

    def weighed(self, held_out: Sequence[Entry], learned: int) -> dict[str, float]:
        """Weights that fit these words, which neither the transducers nor the inflector have learned from."""
        tagset, choices = self.morphology.tagset, []
        requests = [(Request(own.lemma, tagset.nearest(own.tag), own.tag), own.form) for own in held_out]
        guessed = [(request, form) for request, form in requests if self._is_open(request)]
        options = self._options(self.inflector, [request for request, _ in guessed]) if self.inflector else ()
        for (_, form), (candidates, features) in zip(guessed, options, strict=False):
            if form in (forms := [own.form for own in candidates]):
                choices.append(loglinear.Choice(features, forms.index(form)))
        prior = loglinear.prior_for(learned, (100, 10_000), *np.array(list(PRIOR.values())).T)
        return dict(zip(PRIOR, loglinear.fit(choices, prior, FIRMNESS).round(3).tolist(), strict=True))

    def _proposed(self, request: Request) -> list[Candidate]:
        return self.morphology.generate(request.lemma, [request.tag])[0]

    def _is_open(self, request: Request) -> bool:
        """A grammar's rules, even for a guess, know better than anything learned."""
        lemma, tag, asked = request
        if len(lemma) > LONGEST:
            return False
        is_guess = asked != tag or self._proposed(request)[0].source in (GUESSER, "analogy")
        return is_guess and any(map(str.isalpha, lemma)) and not self.morphology.has_rule(lemma, tag)

    def _options(self, inflector: Inflector, requests: Sequence[Request]) -> Iterator[tuple[list[Candidate], Floats]]:
        morphology = self.morphology
        spellings = [morphology.spelling(normalize(lemma), tag.pos) for lemma, tag, _ in requests]
        known = {spelling: morphology.entries(spelling) for spelling in set(spellings)}
        tasks = [tasks_of(own, request.asked, known[own]) for own, request in zip(spellings, requests, strict=True)]
        answers = iter(inflector.inflect([task for own in tasks for task in own]))
        for request, spelling, own in zip(requests, spellings, tasks, strict=True):
            neural = [self._in_case(next(answers), request, spelling) for _ in own]
            proposed = self._proposed(request)
            candidates = {
                form: Candidate(proposed[0].lemma, request.tag, form, 0.0, 0.0, NEURAL)
                for forms in neural
                for form in forms
            }
            candidates |= {found.form: found for found in proposed}
            relatives = {entry.form for entry in known[spelling]} - {spelling}
            rows = [self._features(request, found, neural, relatives) for found in candidates.values()]
            yield list(candidates.values()), np.array(rows)

    def _in_case(self, forms: Forms, request: Request, spelling: str) -> Forms:
        if spelling == (lemma := normalize(request.lemma)):
            return forms
        found = (Candidate(spelling, request.tag, form, share, 0.0, NEURAL) for form, share in forms.items())
        return {own.in_case_of(lemma, self.morphology.alphabet).form: own.probability for own in found}

    def _features(
        self, request: Request, found: Candidate, neural: Sequence[Forms], relatives: set[str]
    ) -> tuple[float, ...]:
        shares = [forms.get(found.form, 0.0) for forms in neural]
        by_transducer, is_exact = math.log1p(found.probability / FLOOR), request.asked == request.tag
        return (
            math.log1p(shares[0] / FLOOR),
            math.log1p(sum(shares) / len(shares) / FLOOR),
            by_transducer * (is_exact and found.source == GUESSER),
            by_transducer * (is_exact and found.source != GUESSER),
            by_transducer * (not is_exact),
            self.morphology.has_form(found.form) and found.form not in relatives and found.form != found.lemma,
            found.form in relatives,
            found.form == found.lemma,
        )


class GreedySpeller(Speller):
    """As in the paper: the inflector's greedy form, and no transducer."""

    def spell(self, requests: Sequence[Request]) -> list[list[Candidate]]:
        words = [own for own in requests if len(own.lemma) <= LONGEST and any(map(str.isalpha, own.lemma))]
        tasks = [Task(normalize(own.lemma), own.asked) for own in words]
        answers = self.inflector.inflect(tasks, beam=1) if self.inflector else ()
        forms = {own: next(iter(found)) for own, found in zip(words, answers, strict=False)}
        return [[Candidate(own.lemma, own.tag, forms.get(own, own.lemma), 1.0, 0.0, NEURAL)] for own in requests]
