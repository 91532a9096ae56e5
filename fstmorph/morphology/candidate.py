"""One answer about a word."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from fstmorph.morphology.induction.lexicon import tag_symbol
from fstmorph.text.casing import Alphabet, Casing, in_capitals
from fstmorph.text.tags import Tag

GUESSER = "guesser"


@dataclass(frozen=True, slots=True)
class Candidate:
    """A form of a lemma, or an analysis of a form.

    `cost` is the transducer's own, and `probability` is that normalized over the answers to the query.
    """

    lemma: str
    tag: Tag
    form: str
    probability: float
    cost: float
    source: str
    spelling: str | None = field(default=None, repr=False)  # a grammar's own way to write the analysis

    @property
    def analysis(self) -> str:
        """The transducer's symbols joined together: `cat+NOUN|Number=Plur`."""
        return self.lemma + tag_symbol(self.tag) if self.spelling is None else self.spelling

    def in_case_of(self, lemma: str, alphabet: Alphabet) -> "Candidate":
        """As a form of the same lemma with other capitals."""
        shouted = in_capitals(lemma) and self.form.islower()
        form = alphabet.apply(Casing.UPPER, self.form) if shouted else alphabet.in_case_of(lemma, self.form)
        return replace(self, lemma=lemma, form=form)


def ranked(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Cheapest first, with probabilities that sum to 1."""
    ordered = sorted(candidates, key=lambda found: found.cost)
    shares = zip(ordered, shares_of([found.cost for found in ordered]), strict=True)
    return [Candidate(own.lemma, own.tag, own.form, share, own.cost, own.source, own.spelling) for own, share in shares]


def shares_of(costs: Sequence[float]) -> list[float]:
    """The probabilities for these costs, of which the first is the least."""
    weights = [math.exp(costs[0] - cost) for cost in costs]
    total = sum(weights)
    return [weight / total for weight in weights]


def by_tag(candidates: Iterable[Candidate]) -> dict[Tag, list[Candidate]]:
    """Each tag's distinct forms, ranked."""
    forms: defaultdict[Tag, dict[str, Candidate]] = defaultdict(dict)
    for found in candidates:
        if found.form not in forms[found.tag] or found.cost < forms[found.tag][found.form].cost:
            forms[found.tag][found.form] = found
    return {tag: ranked(own.values()) for tag, own in forms.items()}


def listed_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Guesses only if there is nothing else."""
    found = list(candidates)
    return [own for own in found if own.source != GUESSER] or found
