"""Which tags spell their words alike, so that one can stand in for another.

A corpus that has `swam` only as a third person should give it for the first too. The agreement of
two tags is the share of their common lemmas that have one form for both. Where they share few, it is
predicted from the features that they differ in: each changes the form with a probability of its own
(a noisy OR, fitted by EM).
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Floats
from fstmorph.text.tags import Tag
from fstmorph.text.tagset import Tagset

# All of these are judgements.
PRIOR_LEMMAS = 2.0  # the agreement that the features predict counts as this many common lemmas
PRIOR_CHANGE = 0.5  # the probability that a feature changes a form, before any is seen; it counts as one pair
EM_ROUNDS = 30  # of expectation maximization
MAX_NEIGHBOURS = 12  # of one tag
LEAST_AGREEMENT = 0.2  # of a neighbour
ANALOGY_AGREEMENT = 0.75  # a tag lends its forms only to one that agrees this much
ANALOGY_MARGIN = 0.1  # a lender is heard only if its agreement is within this of the best lender's


class Neighbour(NamedTuple):
    """A tag that often has the same form as another, and how often."""

    tag: Tag
    agreement: float


class _Loan(NamedTuple):
    """One tag's forms may serve for another."""

    lender: Tag
    borrower: Tag
    agreement: float


class _Offer(NamedTuple):
    """A form that a lender has for a lemma."""

    form: str
    frequency: float
    agreement: float


class _PairCounts(NamedTuple):
    """Counts of lemmas for each two tags, as [tags, tags]."""

    shared: Floats  # seen with both tags
    same: Floats  # seen with one form for both


@frozen(slots=True)
class Syncretism:
    """How alike the tags of a corpus are spelled."""

    neighbours: dict[Tag, list[Neighbour]]  # within each tag's part of speech, the closest first
    feature_weights: dict[str, float]  # -log p(the form stays the same) when that feature comes or goes

    @staticmethod
    def learn(counts: Mapping[Entry, int], tags: Sequence[Tag]) -> "Syncretism":
        """Compare the tags of each part of speech by the most frequent form that each lemma has for them."""
        paradigms: defaultdict[str, defaultdict[str, dict[Tag, str]]] = defaultdict(lambda: defaultdict(dict))
        for entry in _rarest_first(counts):
            paradigms[entry.tag.pos][entry.lemma][entry.tag] = entry.form

        neighbours: dict[Tag, list[Neighbour]] = {}
        # For each feature, an estimate from each part of speech that has it, and that estimate's weight.
        estimates: defaultdict[str, list[float]] = defaultdict(list)
        weights: defaultdict[str, list[float]] = defaultdict(list)
        for pos in dict.fromkeys(tag.pos for tag in tags):
            group = Tagset([tag for tag in tags if tag.pos == pos], {})
            pairs = _count_pairs(paradigms[pos].values(), group)
            change_probabilities, trials = _fit_changes(group.membership, pairs)
            agreements = _agreements(group.membership, pairs, change_probabilities)
            for tag, row in zip(group.tags, agreements, strict=True):
                neighbours[tag] = _closest(group.tags, row)
            for feature, probability, count in zip(group.parts, change_probabilities, trials, strict=True):
                estimates[feature].append(probability)
                weights[feature].append(count + 1)

        feature_weights = {}
        for feature in estimates:
            probability = np.average(estimates[feature], weights=weights[feature])
            feature_weights[feature] = round(-float(np.log1p(-probability)), 3)
        return Syncretism(neighbours, feature_weights)

    def analogies(self, counts: Mapping[Entry, int]) -> dict[Entry, float]:
        """Return forms, with counts, for the lemmas and tags that the corpus lacks, from that lemma's closest tags.

        A twin in another part of speech comes first, since it knows the lemma's irregular forms.
        """
        from_twins = _borrowed_forms(counts, _loans_between_twins(counts, self.neighbours))
        from_neighbours = _borrowed_forms({**counts, **from_twins}, self._loans_between_neighbours())
        return from_twins | from_neighbours

    def _loans_between_neighbours(self) -> Iterator[_Loan]:
        for tag, neighbours in self.neighbours.items():
            for neighbour in neighbours:
                if neighbour.agreement >= ANALOGY_AGREEMENT:
                    yield _Loan(neighbour.tag, tag, neighbour.agreement)


def _rarest_first(counts: Mapping[Entry, int]) -> list[Entry]:
    """Sort the entries so that, when they are stored in turn, the most frequent form of a lemma and tag stays."""
    return sorted(counts, key=lambda entry: counts[entry])


def _count_pairs(paradigms: Iterable[Mapping[Tag, str]], group: Tagset) -> _PairCounts:
    """Count the lemmas that each two tags share, given each lemma's form for each of its tags."""
    shared = np.zeros((len(group), len(group)), np.float32)
    same = np.zeros_like(shared)
    for paradigm in paradigms:
        if len(paradigm) > 1:
            numbers = [group.numbers[tag] for tag in paradigm]
            cells = np.ix_(numbers, numbers)
            forms = np.array(list(paradigm.values()), object)
            shared[cells] += 1
            same[cells] += forms[:, None] == forms
    return _PairCounts(shared, same)


def _fit_changes(membership: Floats, pairs: _PairCounts) -> tuple[Floats, Floats]:
    """Return each feature's probability of changing a form, and how many pairs of forms that rests on.

    `membership` is [tags, features], with 1 where the tag has the feature.
    """
    first, second = np.nonzero(np.triu(pairs.shared, 1))  # each two tags that share a lemma
    differs = np.abs(membership[first] - membership[second])  # [pairs of tags, features]
    trials = pairs.shared[first, second] @ differs
    changed = pairs.shared[first, second] - pairs.same[first, second]
    probabilities = np.full(membership.shape[1], PRIOR_CHANGE)
    for _ in range(EM_ROUNDS):
        any_change = -np.expm1(differs @ np.log1p(-probabilities))
        expected_changes = probabilities * ((changed / any_change) @ differs)
        probabilities = (expected_changes + PRIOR_CHANGE) / (trials + 1)
    return probabilities, trials


def _agreements(membership: Floats, pairs: _PairCounts, change_probabilities: Floats) -> Floats:
    """Return [tags, tags]: the observed agreement, smoothed toward what the features predict, and 0 on the diagonal."""
    log_unchanged = membership * np.log1p(-change_probabilities)
    lacks = 1 - membership
    # The form stays the same if no feature changes it that only the first tag has, nor any that only the second has.
    predicted = np.exp(log_unchanged @ lacks.T + lacks @ log_unchanged.T)
    agreements: Floats = (pairs.same + PRIOR_LEMMAS * predicted) / (pairs.shared + PRIOR_LEMMAS)
    np.fill_diagonal(agreements, 0)
    return agreements


def _closest(tags: Sequence[Tag], agreements: Floats) -> list[Neighbour]:
    """Return one tag's neighbours, given its agreement with each of `tags`."""
    best = np.argsort(-agreements, kind="stable")[:MAX_NEIGHBOURS]
    return [Neighbour(tags[index], float(agreements[index])) for index in best if agreements[index] >= LEAST_AGREEMENT]


def _borrowed_forms(counts: Mapping[Entry, float], loans: Iterable[_Loan]) -> dict[Entry, float]:
    """Give each lemma forms for the borrowers that it lacks, from its best lenders and with their counts."""
    loans_by_lender: defaultdict[Tag, list[_Loan]] = defaultdict(list)
    for loan in loans:
        loans_by_lender[loan.lender].append(loan)

    attested = {(entry.lemma, entry.tag) for entry in counts}
    offers_by_gap: defaultdict[tuple[str, Tag], list[_Offer]] = defaultdict(list)
    for entry, count in counts.items():
        for loan in loans_by_lender[entry.tag]:
            if (entry.lemma, loan.borrower) not in attested:
                offers_by_gap[entry.lemma, loan.borrower].append(_Offer(entry.form, count, loan.agreement))

    borrowed: defaultdict[Entry, float] = defaultdict(float)
    for (lemma, tag), offers in offers_by_gap.items():
        best_agreement = max(offer.agreement for offer in offers)
        for offer in offers:
            if offer.agreement >= best_agreement - ANALOGY_MARGIN:
                borrowed[Entry(lemma, tag, offer.form)] += offer.frequency
    return dict(borrowed)


def _loans_between_twins(counts: Mapping[Entry, int], tags: Iterable[Tag]) -> Iterator[_Loan]:
    """Yield a loan for each two tags that have the same features, in parts of speech that inflect alike."""
    alike = _pos_that_inflect_alike(counts)
    tags_by_features: defaultdict[frozenset[str], list[Tag]] = defaultdict(list)
    for tag in tags:
        tags_by_features[_without_pos(tag)].append(tag)
    for group in tags_by_features.values():
        for tag, twin in permutations(group, 2):
            if (tag.pos, twin.pos) in alike:
                yield _Loan(tag, twin, agreement=1.0)


def _pos_that_inflect_alike(counts: Mapping[Entry, int]) -> set[tuple[str, str]]:
    """Return the pairs of parts of speech that mostly give a lemma the same forms, as AUX and VERB do `be`."""
    cells: defaultdict[tuple[str, frozenset[str]], dict[str, str]] = defaultdict(dict)
    for entry in _rarest_first(counts):
        cells[entry.lemma, _without_pos(entry.tag)][entry.tag.pos] = entry.form

    shared: Counter[tuple[str, str]] = Counter()
    same: Counter[tuple[str, str]] = Counter()
    for (lemma, _), form_by_pos in cells.items():
        for first, second in permutations(form_by_pos, 2):
            if form_by_pos[first] == form_by_pos[second] == lemma:
                continue  # two uninflected words say nothing about inflection
            shared[first, second] += 1
            if form_by_pos[first] == form_by_pos[second]:
                same[first, second] += 1
    return {pair for pair, count in shared.items() if same[pair] >= ANALOGY_AGREEMENT * (count + 1)}


def _without_pos(tag: Tag) -> frozenset[str]:
    return tag.parts - {tag.pos}
