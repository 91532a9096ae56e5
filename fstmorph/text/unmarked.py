"""Values that tags say by saying nothing.

A table may have `cat  N` beside `cats  N;PL`. The first row is the singular, though no tag has `SG`. That is inferred
only for the values that languages leave unmarked, and only where other tags of the same kind mark another value.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from fstmorph.text.features import POS, Features, FeatureValue, meanings

# The values that the plainest form of a word may have, by feature. These are judgements.
UNMARKED_VALUES = {
    "number": {"sing"},
    "case": {"nom", "abs"},
    "gender": {"masc"},
    "definite": {"ind"},
    "degree": {"pos"},
    "polarity": {"pos"},
    "voice": {"act"},
    "mood": {"ind"},
    "tense": {"pres"},
    "person": {"1", "2", "3"},
}
# A verb form often has no tense or person at all, as an imperative. So only a minimal pair shows that one is unmarked.
NEEDING_PAIR = frozenset({"tense", "person"})
OF_EVERY_NOUN = frozenset({"number", "case"})  # so `rice`, which has no plural beside it, is still a singular
NOUNS = frozenset({"noun", "propn"})
FINITE = ("verbform", frozenset({"fin"}))  # UniMorph's tags get it along with a tense, so it is no difference

_Context = frozenset[tuple[str, frozenset[str]]]  # some features, with their values


class _MarkedValues(NamedTuple):
    """The values that tags give one feature."""

    by_other_features: dict[_Context, set[str]]
    by_word_class: dict[_Context, set[str]]


class Marking:
    """Which values some tags spell out, and so which ones they leave unmarked."""

    def __init__(self, tags: Iterable[Features]) -> None:
        self._tags = list(tags)
        self._marked_by_name: dict[str, _MarkedValues] = {}

    def implies(self, features: Features, meaning: FeatureValue) -> bool:
        """Tell whether a tag with these features has this value without saying so."""
        name, value = meaning
        if name in features or not may_be_unmarked(meaning):
            return False
        marked = self._marked_values(name)
        if in_minimal_pairs := marked.by_other_features.get(_other_features(features, name)):
            return value not in in_minimal_pairs
        if name in NEEDING_PAIR:
            return False
        if in_word_class := marked.by_word_class.get(_word_class(features)):
            return value not in in_word_class
        return name in OF_EVERY_NOUN and features.get(POS, NOUNS) <= NOUNS

    def _marked_values(self, name: str) -> _MarkedValues:
        """Return the values that the tags spell out for a feature, by their other features and by word class."""
        if name not in self._marked_by_name:
            marked = _MarkedValues(defaultdict(set), defaultdict(set))
            for features in self._tags:
                if name in features:
                    marked.by_other_features[_other_features(features, name)].update(features[name])
                    marked.by_word_class[_word_class(features)].update(features[name])
            self._marked_by_name[name] = marked
        return self._marked_by_name[name]


def is_never_marked(part: str, spelled: Collection[FeatureValue]) -> bool:
    """Tell whether a part is the unmarked value of a feature of which only other values are `spelled`."""
    missing = [meaning for meaning in meanings(part) if meaning not in spelled]
    if not (missing and all(map(may_be_unmarked, missing))):
        return False
    return {meaning.name for meaning in missing} <= {meaning.name for meaning in spelled}


def may_be_unmarked(meaning: FeatureValue) -> bool:
    """Tell whether this is a value that languages leave unmarked."""
    return meaning.value in UNMARKED_VALUES.get(meaning.name, ())


def _other_features(features: Features, name: str) -> _Context:
    return frozenset(feature for feature in features.items() if feature[0] != name and feature != FINITE)


def _word_class(features: Features) -> _Context:
    """Return the part of speech, with the kind of verb form unless that is finite."""
    return frozenset(feature for feature in features.items() if feature[0] in (POS, "verbform") and feature != FINITE)
