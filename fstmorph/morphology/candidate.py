"""One answer about a word, and the ways to rank several."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from fstmorph.morphology.induction.lexicon import tag_symbol
from fstmorph.text.casing import Alphabet, Casing, in_capitals
from fstmorph.text.tags import Tag

GUESSER = "guesser"  # the source of an answer that no lexicon or grammar lists


@dataclass(frozen=True, slots=True)
class Candidate:
    """A form of a lemma, or an analysis of a form.

    Attributes:
        lemma: The dictionary form.
        tag: The part of speech and features.
        form: The word as it is written.
        probability: Its share among the answers to the same query.
        cost: The transducer's own weight for it. Lower is likelier.
        source: What gave it: `lexicon`, `table`, `grammar`, `analogy`, `guesser` or `neural`.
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

    def with_probability(self, probability: float) -> "Candidate":
        """Return the same answer with this probability."""
        if probability == self.probability:  # as for most, which have no rival
            return self
        # This is a hot path, and `replace` is several times slower than the constructor.
        return Candidate(self.lemma, self.tag, self.form, probability, self.cost, self.source, self.spelling)

    def in_case_of(self, lemma: str, alphabet: Alphabet) -> "Candidate":
        """Return this form for the same lemma with other capitals: `cities` becomes `Cities` for `City`."""
        if in_capitals(lemma) and self.form.islower():
            form = alphabet.apply(Casing.UPPER, self.form)
        else:
            form = alphabet.in_case_of(lemma, self.form)
        return replace(self, lemma=lemma, form=form)


def ranked(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Sort the candidates, cheapest first, and give them probabilities that sum to 1."""
    ordered = sorted(candidates, key=lambda candidate: candidate.cost)
    shares = shares_of([candidate.cost for candidate in ordered])
    return list(map(Candidate.with_probability, ordered, shares))


def shares_of(costs: Sequence[float]) -> list[float]:
    """Turn costs into probabilities that sum to 1. The first cost must be the least."""
    if len(costs) == 1:
        return [1.0]
    weights = [math.exp(costs[0] - cost) for cost in costs]
    total = sum(weights)
    return [weight / total for weight in weights]


def by_tag(candidates: Iterable[Candidate]) -> dict[Tag, list[Candidate]]:
    """Group the candidates by tag, and rank each tag's distinct forms. A repeated form keeps its lowest cost."""
    forms_by_tag: defaultdict[Tag, dict[str, Candidate]] = defaultdict(dict)
    for candidate in candidates:
        forms = forms_by_tag[candidate.tag]
        if candidate.form not in forms or candidate.cost < forms[candidate.form].cost:
            forms[candidate.form] = candidate
    return {tag: ranked(forms.values()) for tag, forms in forms_by_tag.items()}


def listed_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Drop the guesses, unless there is nothing else."""
    candidates = list(candidates)
    return [candidate for candidate in candidates if candidate.source != GUESSER] or candidates
