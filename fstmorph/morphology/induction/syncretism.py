"""Which tags spell their words alike, so that one can stand in for another.

A corpus that has `swam` only as a third person should give it for the first too. The agreement of
two tags is the share of their common lemmas that have one form for both. Where they share few, it is
predicted from the features that they differ in: each changes the form with a probability of its own
(a noisy OR, fitted by EM).
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.runtime.kernels import Floats
from fstmorph.text.tags import Tag
from fstmorph.text.tagset import Tagset

PRIOR_LEMMAS = 2.0
EM_ROUNDS = 30
MAX_NEIGHBOURS = 12
LEAST_AGREEMENT = 0.2
ANALOGY_AGREEMENT = 0.75
ANALOGY_MARGIN = 0.1


@dataclass(frozen=True, slots=True)
class Syncretism:
    """Each tag's likest others with their agreement, and -log p(form unchanged) for each feature."""

    neighbours: dict[Tag, list[tuple[Tag, float]]]
    feature_weights: dict[str, float]

    @staticmethod
    def learn(counts: Mapping[Entry, int], tags: Sequence[Tag]) -> "Syncretism":
        paradigms: defaultdict[str, defaultdict[str, dict[Tag, str]]] = defaultdict(lambda: defaultdict(dict))
        for entry in sorted(counts, key=counts.__getitem__):  # the most frequent form is written last
            paradigms[entry.tag.pos][entry.lemma][entry.tag] = entry.form
        neighbours: dict[Tag, list[tuple[Tag, float]]] = {}
        changes: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
        for pos in dict.fromkeys(tag.pos for tag in tags):
            group = Tagset([tag for tag in tags if tag.pos == pos], {})
            shared, same = _count_pairs(list(paradigms[pos].values()), group)
            change, trials = _fit_changes(group.membership, shared, same)
            kept = group.membership * np.log1p(-change)
            expected = np.exp(kept @ (1 - group.membership).T + (1 - group.membership) @ kept.T)
            agreement = (same + PRIOR_LEMMAS * expected) / (shared + PRIOR_LEMMAS)
            np.fill_diagonal(agreement, 0)
            for tag, row in zip(group.tags, agreement, strict=True):
                likest = np.argsort(-row, kind="stable")[:MAX_NEIGHBOURS]
                neighbours[tag] = [(group.tags[i], float(row[i])) for i in likest if row[i] >= LEAST_AGREEMENT]
            for part, probability, count in zip(group.parts, change, trials, strict=True):
                changes[part].append((probability, count + 1))
        mean = {part: np.average([p for p, _ in seen], weights=[n for _, n in seen]) for part, seen in changes.items()}
        return Syncretism(neighbours, {part: round(-float(np.log1p(-value)), 3) for part, value in mean.items()})

    def analogies(self, counts: Mapping[Entry, int]) -> dict[Entry, float]:
        """Forms for lemma-tag pairs that the corpus lacks, from the same lemma's likest tags.

        A twin in another part of speech comes first, since it knows the lemma's irregular forms.
        """
        with_twins = {**counts, **_borrow(counts, ((*pair, 1.0) for pair in _twins(counts, self.neighbours)))}
        alike = ((other, tag, agreement) for tag, others in self.neighbours.items() for other, agreement in others)
        return {entry: n for entry, n in (with_twins | _borrow(with_twins, alike)).items() if entry not in counts}


def _borrow(counts: Mapping[Entry, float], loans: Iterable[tuple[Tag, Tag, float]]) -> dict[Entry, float]:
    """`loans` are (lender, borrower, agreement)."""
    lends_to: defaultdict[Tag, list[tuple[Tag, float]]] = defaultdict(list)
    for lender, borrower, agreement in loans:
        if agreement >= ANALOGY_AGREEMENT:
            lends_to[lender].append((borrower, agreement))
    attested = {(entry.lemma, entry.tag) for entry in counts}
    offers: defaultdict[tuple[str, Tag], list[tuple[float, str, float]]] = defaultdict(list)
    for entry, count in counts.items():
        for tag, agreement in lends_to[entry.tag]:
            if (entry.lemma, tag) not in attested:
                offers[entry.lemma, tag].append((agreement, entry.form, count))
    borrowed: defaultdict[Entry, float] = defaultdict(float)
    for (lemma, tag), offered in offers.items():
        best = max(offered)[0]
        for agreement, form, count in offered:
            if agreement >= best - ANALOGY_MARGIN:
                borrowed[Entry(lemma, tag, form)] += count
    return borrowed


def _twins(counts: Mapping[Entry, int], tags: Iterable[Tag]) -> Iterator[tuple[Tag, Tag]]:
    """Tags with the same features, in parts of speech that inflect a lemma alike, as AUX and VERB do `be`."""
    forms: defaultdict[tuple[str, frozenset[str]], dict[str, str]] = defaultdict(dict)
    for entry in sorted(counts, key=counts.__getitem__):
        forms[entry.lemma, entry.tag.parts - {entry.tag.pos}][entry.tag.pos] = entry.form
    shared: Counter[tuple[str, str]] = Counter()
    same: Counter[tuple[str, str]] = Counter()
    for (lemma, _), by_pos in forms.items():
        for first, second in permutations(by_pos, 2):
            if not by_pos[first] == by_pos[second] == lemma:
                shared[first, second] += 1
                same[first, second] += by_pos[first] == by_pos[second]
    alike = {pair for pair, count in shared.items() if same[pair] >= ANALOGY_AGREEMENT * (count + 1)}
    by_features: defaultdict[frozenset[str], list[Tag]] = defaultdict(list)
    for tag in tags:
        by_features[tag.parts - {tag.pos}].append(tag)
    for group in by_features.values():
        yield from ((tag, twin) for tag, twin in permutations(group, 2) if (tag.pos, twin.pos) in alike)


def _count_pairs(paradigms: Sequence[Mapping[Tag, str]], group: Tagset) -> tuple[Floats, Floats]:
    """For each two tags, the lemmas seen with both, and those of them that have one form for both."""
    shared, same = np.zeros((2, len(group), len(group)), np.float32)
    for paradigm in paradigms:
        if len(paradigm) > 1:
            numbers = [group.numbers[tag] for tag in paradigm]
            forms = np.array(list(paradigm.values()), object)
            shared[np.ix_(numbers, numbers)] += 1
            same[np.ix_(numbers, numbers)] += forms[:, None] == forms
    return shared, same


def _fit_changes(membership: Floats, shared: Floats, same: Floats) -> tuple[Floats, Floats]:
    """For each feature, the probability that it changes a form, and how many pairs of forms that rests on."""
    first, second = np.nonzero(np.triu(shared, 1))
    differs = np.abs(membership[first] - membership[second])
    trials = shared[first, second] @ differs
    changed = shared[first, second] - same[first, second]
    change = np.full(membership.shape[1], 0.5)
    for _ in range(EM_ROUNDS):
        any_change = -np.expm1(differs @ np.log1p(-change))
        change = (change * ((changed / any_change) @ differs) + 0.5) / (trials + 1)
    return change, trials
