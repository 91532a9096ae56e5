"""`with=` between two slots, both of which are still to be chosen."""

from collections import defaultdict
from collections.abc import Hashable

import numpy as np

from fstmorph.lattice import Hypothesis, Lattice, product
from fstmorph.lattice.automata import NoConflict
from fstmorph.messages.government.requirement import Requirement, controlling_features, unshared_features
from fstmorph.messages.government.tagged import NOUNS
from fstmorph.text.features import POS, features_of, has_value
from fstmorph.text.tags import Tag

LEAST_SHARE = 1e-3  # of a target's features, for the slot that agrees with it to be given a form for them
MOST_DEMANDS = 3  # each costs one more run of the scorer


def _shared(tag: Tag, unshared: set[str]) -> frozenset[tuple[str, frozenset[str]]]:
    return frozenset(item for item in controlling_features(features_of(tag)).items() if item[0] not in unshared)


def _kind(tag: Tag) -> frozenset[str] | None:
    """Return a tag's part of speech, with nouns and names as one."""
    return frozenset(NOUNS) if has_value(tag, POS, *NOUNS) else features_of(tag).get(POS)


def likely_demands(lattice: Lattice, position: int, target: int, likeliest: Tag) -> list[Requirement]:
    """Return what the target may ask of the slot at `position`, the likeliest first."""
    unshared = unshared_features(lattice.sentence.words[position].tag, likeliest)
    shares: defaultdict[frozenset[tuple[str, frozenset[str]]], float] = defaultdict(float)
    for tag, share in zip(lattice.tags_at(target), lattice.joint(target).sum(1).tolist(), strict=True):
        shares[_shared(tag, unshared)] += share
    likely = sorted(
        (items for items in shares if items and shares[items] >= LEAST_SHARE), key=lambda items: -shares[items]
    )
    return [Requirement((dict(items),), is_stated=True) for items in likely[:MOST_DEMANDS]]


def with_stated_tie(lattice: Lattice, position: int, target: int, best: Hypothesis) -> Lattice | None:
    """Return the paths on which the two slots agree, or None if there are none.

    Neither may get round it by another part of speech than its likeliest, or by a tag that lacks the features.
    """
    unshared = unshared_features(lattice.sentence.words[position].tag, best.tags[position])
    marked = {}
    for end in (position, target):
        tags = lattice.tags_at(end)
        is_of_its_kind = np.array([_kind(tag) == _kind(best.tags[end]) for tag in tags])
        is_marked = is_of_its_kind & [bool(_shared(tag, unshared)) for tag in tags]
        marked[end] = (is_marked if is_marked.any() else is_of_its_kind)[:, None]

    def shared_features(at: int, tag: Tag, form: str) -> Hashable:
        return _shared(tag, unshared) if at in (position, target) else None

    narrowed = lattice.keeping(marked)
    return narrowed and product.times(narrowed, NoConflict(*sorted((position, target))), shared_features)
