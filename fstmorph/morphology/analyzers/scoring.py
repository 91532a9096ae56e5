"""The log-linear model by which an analyzer's options and a corpus's tags go together.

An option's score with a tag is the sum of four things: the weights of its cues with the tag's parts, its cues' own
weights, the tag's own, and how far the two agree in the features that their names show.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from fstmorph.runtime.cpu_backend import sum_rows
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Floats, Ints, sizes_of
from fstmorph.runtime.matrices import Matrix
from fstmorph.text.features import Features, features_of
from fstmorph.text.tagset import Tagset

# What a feature adds that both have, that they differ in, and that only the tag has, before any corpus is seen.
USUAL_AGREEMENT = (1.5, -3.0, -0.5)
DIGITS = 2  # of a saved weight


class Described(NamedTuple):
    """Some options. Entry i says that option `owners[i]` has the cue number `cues[i]`."""

    owners: Ints
    cues: Ints
    agreement: Floats  # [3, options, tags]: the counts that `USUAL_AGREEMENT` weighs


@frozen(eq=False)
class Weights:
    """`of_cues` is [cues, parts + 1]. Its last column is each cue's own weight."""

    tagset: Tagset
    cues: Mapping[str, int]
    of_cues: Floats
    of_tags: Floats
    of_agreement: Floats

    @staticmethod
    def untrained(tagset: Tagset, cues: Mapping[str, int]) -> "Weights":
        """Return weights that go by the names of features alone."""
        of_cues = np.zeros((len(cues), len(tagset.parts) + 1), np.float32)
        return Weights(tagset, cues, of_cues, np.zeros(len(tagset), np.float32), np.array(USUAL_AGREEMENT, np.float32))

    @cached_property
    def parts_of_tags(self) -> Floats:
        """[tags, parts + 1], with ones in the last column."""
        return np.pad(self.tagset.membership, ((0, 0), (0, 1)), constant_values=1)

    @cached_property
    def _sum_parts(self) -> Matrix:
        return Matrix(self.parts_of_tags)

    def described(self, cues: Sequence[Sequence[str]], features: Sequence[Features]) -> Described:
        """Describe some options, given the cues and the features of each. Unknown cues are left out."""
        numbers = np.array([self.cues.get(cue, -1) for cue in chain.from_iterable(cues)], np.int64)
        owners = np.arange(len(cues)).repeat(sizes_of(cues))
        values, names = self._has(features)
        tags_values, tags_names = self._of_tags
        shared, named = values @ tags_values.T, names @ tags_names.T
        agreement = np.stack([shared, (named - shared).clip(min=0), tags_names.sum(1) - named])
        return Described(owners[numbers >= 0], numbers[numbers >= 0], agreement)

    def scores(self, options: Described) -> Floats:
        """Return [options, tags]."""
        count = options.agreement.shape[1]
        by_parts = sum_rows(count, options.owners, self.of_cues, options.cues, np.ones(len(options.cues)))
        by_agreement = sum(weight * counts for weight, counts in zip(self.of_agreement, options.agreement, strict=True))
        return np.asarray(self._sum_parts(by_parts) + self.of_tags + by_agreement)

    def of_bag(self, cues: Sequence[str]) -> Floats:
        """Return what some more cues add to the score of each tag."""
        rows = [self.cues[cue] for cue in cues if cue in self.cues]
        return np.asarray(self.parts_of_tags @ self.of_cues[rows].sum(0))

    def _has(self, all_features: Sequence[Features]) -> tuple[Floats, Floats]:
        """Return which of the corpus's values, and which of its features, each has."""
        value_numbers, name_numbers = self._numbers
        values = np.zeros((len(all_features), len(value_numbers)), np.float32)
        names = np.zeros((len(all_features), len(name_numbers)), np.float32)
        for row, features in enumerate(all_features):
            for name in features.keys() & name_numbers.keys():
                names[row, name_numbers[name]] = 1
                for value in features[name]:
                    if (name, value) in value_numbers:
                        values[row, value_numbers[name, value]] = 1
        return values, names

    @cached_property
    def _of_tags(self) -> tuple[Floats, Floats]:
        return self._has(list(map(features_of, self.tagset.tags)))

    @cached_property
    def _numbers(self) -> tuple[dict[tuple[str, str], int], dict[str, int]]:
        all_features = map(features_of, self.tagset.tags)
        values = sorted({(name, value) for features in all_features for name in features for value in features[name]})
        names = dict.fromkeys(name for name, _ in values)
        return {value: row for row, value in enumerate(values)}, {name: row for row, name in enumerate(names)}

    def to_json(self) -> dict[str, Any]:
        """Return the weights. Each cue has its columns that aren't 0, and their values."""
        rounded = self.of_cues.astype(float).round(DIGITS)
        of_cues = {}
        for cue, row in self.cues.items():
            if len(columns := np.flatnonzero(rounded[row])):
                of_cues[cue] = columns.tolist(), rounded[row, columns].tolist()
        of_tags, of_agreement = (one.astype(float).round(DIGITS).tolist() for one in (self.of_tags, self.of_agreement))
        return {"cues": of_cues, "tags": of_tags, "agreement": of_agreement}

    @staticmethod
    def from_json(tagset: Tagset, data: Mapping[str, Any]) -> "Weights":
        of_cues = np.zeros((len(data["cues"]), len(tagset.parts) + 1), np.float32)
        for row, (columns, values) in enumerate(data["cues"].values()):
            of_cues[row, columns] = values
        numbers = {cue: row for row, cue in enumerate(data["cues"])}
        return Weights(tagset, numbers, of_cues, *(np.array(data[key], np.float32) for key in ("tags", "agreement")))
