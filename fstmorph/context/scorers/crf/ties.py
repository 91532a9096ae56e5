"""The features in which two slots may agree, and the pairs of slots that are asked about."""

import numpy as np

from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Floats, Ints, offsets, ranges
from fstmorph.text.features import AGREEING, features_of
from fstmorph.text.tagset import Tagset

NO_VALUE = 0  # the number of a feature's value in a tag that lacks the feature
FURTHEST_TOLD = 24  # in words; the network takes any greater distance as this one
EARLIER_SLOTS = 16  # a slot may be tied to so many before it, which keeps the time linear


@frozen(eq=False)
class AgreeingFeatures:
    """The agreeing features of which a tag set has several values. Shapes: T tags, F features, V values."""

    names: list[str]
    values: Ints  # [T, F], the number of each tag's value
    conflicts: Floats  # [F, V, V], 1 where two values exclude each other. `Acc,Nom` doesn't exclude `Nom`.

    @staticmethod
    def of(tagset: Tagset) -> "AgreeingFeatures":
        all_features = [features_of(tag) for tag in tagset.tags]
        nothing: frozenset[str] = frozenset()
        values_by_name = {}
        for name in sorted(AGREEING):
            values = {features[name] for features in all_features if name in features}
            if len(values) > 1:
                values_by_name[name] = [nothing, *sorted(values, key=sorted)]

        most_values = max(map(len, values_by_name.values()), default=0)
        numbers = np.zeros((len(tagset), len(values_by_name)), np.int64)
        conflicts = np.zeros((len(values_by_name), most_values, most_values), np.float32)
        for feature, (name, listed) in enumerate(values_by_name.items()):
            numbers[:, feature] = [listed.index(features.get(name, nothing)) for features in all_features]
            given = listed[1:]
            conflicts[feature, 1 : len(listed), 1 : len(listed)] = [
                [first.isdisjoint(second) for second in given] for first in given
            ]
        return AgreeingFeatures(list(values_by_name), numbers, conflicts)

    def costs(self, first_tags: Ints, second_tags: Ints, strengths: Floats) -> Floats:
        """Return [first tags, second tags]: the summed strengths [F] of the features in which two tags conflict."""
        features = np.arange(len(self.names))
        conflicts = self.conflicts[features, self.values[first_tags, None], self.values[None, second_tags]]
        return np.asarray((conflicts * strengths).sum(2))


def pairs_of(positions: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """Pair each of these ascending positions with some before it in its sentence. Return indices into `positions`."""
    starts = offsets(lengths)
    first_of_sentence = np.searchsorted(positions, starts[np.searchsorted(starts, positions, "right") - 1])
    indices = np.arange(len(positions))
    counts = np.minimum(indices - first_of_sentence, EARLIER_SLOTS)
    return ranges(indices - counts, counts), indices.repeat(counts)
