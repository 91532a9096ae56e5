"""The tags of a model, and how constraints select among them.

A constraint is part of a tag. `Number=Plur` selects every tag that has that part. If no tag has all of a constraint's
parts, it selects the nearest tags: those whose missing parts matter least to a word's form.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from fstmorph.runtime.errors import NOWHERE, ConstraintError, Place, near_name, shorten
from fstmorph.runtime.kernels import Floats, Ints
from fstmorph.text.tags import Tag, single_values

# The distance from a constraint to a tag. These values are judgements.
POS_DISTANCE = 10.0  # for a missing part of speech
FEATURE_DISTANCE = 1.0  # for a missing feature that has no weight of its own
UNASKED_SHARE = 0.25  # a feature that wasn't asked for counts less than one that is missing
NEAR_ENOUGH = 0.05  # tags this close to the least distance are all the nearest

CACHED_MATCHES = 4096  # a bound on memory
POS_CATEGORY = ""  # stands in for a feature's name, which parts of speech lack

# One feature of a typed constraint. A comma parts features, except between the values of one, as in Case=Acc,Nom.
CONSTRAINT_ITEM = re.compile(
    r"""[^|;,\s=]+                    # a name, or a bare value
    (?: \s* = \s* [^|;,\s=]*          # the name's first value
        (?: , [^|;,\s=]++ (?!\s*=) )* # more values, unless the word is the next feature's name
    )?
    | =                               # a stray sign, which is reported and not skipped""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Match:
    """The tags that a constraint selects.

    Attributes:
        numbers: Their numbers in the tagset.
        exact: Whether they satisfy the constraint. If not, they are the nearest.
        unknown: The constraint's parts that no tag has.
    """

    numbers: Ints
    exact: bool
    unknown: tuple[str, ...]


class Tagset:
    """A numbered set of tags.

    Attributes:
        tags: The tags, by number.
        numbers: The number of each tag.
        parts: Every part of speech and feature value that a tag has, sorted.
        weights: How much each feature matters to a word's form, which is the measure of nearness between tags.
        match: Returns the `Match` for a constraint, and caches it.
    """

    def __init__(self, tags: Sequence[Tag], weights: Mapping[str, float]) -> None:
        self.tags = tuple(tags)
        self.weights = dict(weights)
        self.numbers = {tag: number for number, tag in enumerate(self.tags)}
        self.parts = sorted({part for tag in self.tags for part in tag.parts})
        self._part_numbers = {part: number for number, part in enumerate(self.parts)}
        self._parts_by_casefold = {part.casefold(): part for part in self.parts}
        self.match = lru_cache(maxsize=CACHED_MATCHES)(self._match)

    def __len__(self) -> int:
        return len(self.tags)

    @cached_property
    def membership(self) -> Floats:
        """A matrix [tags, parts], with 1 where the tag has the part."""
        matrix = np.zeros((len(self.tags), len(self.parts)), np.float32)
        for number, tag in enumerate(self.tags):
            matrix[number, self.part_numbers(tag)] = 1
        return matrix

    @cached_property
    def feature_membership(self) -> Floats:
        """`membership`, with 0 for the parts of speech."""
        matrix = self.membership.copy()
        matrix[:, np.isin(self.parts, self.pos)] = 0
        return matrix

    @cached_property
    def pos(self) -> list[str]:
        """The parts of speech, sorted."""
        return sorted({tag.pos for tag in self.tags} - {""})

    @cached_property
    def values(self) -> dict[str, list[str]]:
        """The values of each feature that is written with its name, as in UD. UniMorph's tags have none."""
        values: dict[str, list[str]] = {}
        for part in self.parts:
            name, equals, value = part.partition("=")
            if equals:
                values.setdefault(name, []).append(value)
        return values

    def find(self, text: str) -> Tag | None:
        """Return the tag of this set that `text` spells, with its features in any order, or None."""
        number = self.numbers.get(Tag.parse(text)) if text else None
        return None if number is None else self.tags[number]

    def nearest(self, tag: Tag) -> Tag:
        """Return the tag of this set that equals `tag`, or else the first that it selects as a constraint."""
        if tag in self.numbers:
            return self.tags[self.numbers[tag]]
        return self.tags[int(self.match(tag).numbers[0])]

    def known(self, part: str) -> str | None:
        """Return a part in the letter case that this set has it in, or None if no tag has it."""
        return part if part in self._part_numbers else self._parts_by_casefold.get(part.casefold())

    def satisfies(self, tag: Tag, constraint: Tag) -> bool:
        """Tell whether a tag meets a constraint. A subclass may compare them by meaning instead of by spelling."""
        return tag.satisfies(constraint)

    def part_numbers(self, tag: Tag) -> list[int]:
        """Return the indices in `parts` of the tag's known parts, in whatever letter case they are written."""
        return [self._part_numbers[part] for part in map(self.known, tag.parts) if part]

    def _match(self, constraint: Tag) -> Match:
        asked = np.zeros(len(self.parts), np.float32)
        asked[self.part_numbers(constraint)] = 1
        unknown = tuple(sorted(part for part in constraint.parts if not self.known(part)))
        satisfying = np.flatnonzero(self.membership @ asked == asked.sum())
        if len(satisfying) and not unknown:
            return Match(satisfying, exact=True, unknown=())

        costs = np.array([self._cost_of_lacking(part) for part in self.parts])
        distances = (1 - self.membership) @ (asked * costs)
        if constraint.pos and constraint.features:  # a whole tag, as far as one can tell, so further parts count too
            distances += UNASKED_SHARE * self.membership @ ((1 - asked) * costs)
        nearest = np.flatnonzero(distances <= distances.min() + NEAR_ENOUGH)
        return Match(nearest, exact=False, unknown=unknown)

    def _cost_of_lacking(self, part: str) -> float:
        return POS_DISTANCE if part in self.pos else self.weights.get(part, FEATURE_DISTANCE)

    def parse_constraint(self, text: str, place: Place = NOWHERE) -> Tag:
        """Read a constraint that someone typed, such as `noun, number=plur`, and spell it as this set does.

        Args:
            text: Features in any order and letter case, parted by `|`, `;`, commas or spaces.
            place: Where the text starts, for messages.

        Raises:
            ConstraintError: A feature is unknown, or two exclude each other.
        """
        features_by_category: dict[str, str] = {}
        for item in CONSTRAINT_ITEM.finditer(text):
            item_place = replace(place, column=place.column + item.start()) if place.column else place
            category, feature = self._read_feature("".join(item[0].split()), item_place)
            earlier = features_by_category.setdefault(category, feature)
            if earlier != feature:
                raise ConstraintError(f"{earlier} and {feature} exclude each other. Keep one.", item_place)
        separator = "|" if self.values else ";"
        return Tag.parse(separator.join(features_by_category.values()))

    def _read_feature(self, typed: str, place: Place) -> tuple[str, str]:
        """Return a typed feature's category and its spelling in this set: `Case` and `Case=Acc,Nom` for `case=acc,nom`.

        Features of one category exclude each other.
        """
        parts = []
        for typed_part in single_values(typed):
            part = self.known(typed_part)
            if not part:
                raise ConstraintError(self._explain_unknown(typed_part), place)
            parts.append(part)
        more_values = [part.partition("=")[2] for part in parts[1:]]
        feature = ",".join([parts[0], *more_values])
        has_one_pos = bool(self.values)  # UD has one part of speech to a tag, but UniMorph has `V;V.PTCP`
        if has_one_pos and "=" not in typed and feature in self.pos:
            return POS_CATEGORY, feature
        return parts[0].partition("=")[0], feature

    def _explain_unknown(self, part: str) -> str:
        """Return a message that says what is wrong with a typed part, and what may have been meant."""
        name, equals, value = part.partition("=")
        for feature, values in self.values.items():
            if feature and feature.casefold() == name.casefold():
                problem = f"{feature} has no value {shorten(value)}." if value else f"{feature} needs a value."
                return f"{problem} Its values are {', '.join(values)}."
        return f"unknown feature {shorten(name)}. {self._advice(name, has_value=bool(equals))}"

    def _advice(self, name: str, has_value: bool) -> str:
        """Suggest what to type instead of an unknown name."""
        bare_parts = [part for part in self.parts if "=" not in part]
        all_names = [*bare_parts, *self.values]
        with_this_value = [part for part in self.parts if part.casefold().endswith(f"={name.casefold()}")]
        suggestion = " or ".join(with_this_value) or near_name(name, self.values if has_value else all_names)
        if suggestion:
            return f"Did you mean {suggestion}?"
        if not self.parts:
            return "This model has no tag symbols. Name its tags under [features] in grammar.toml."
        listing = f"This model has {', '.join(all_names)}."
        if has_value:
            return listing
        return listing + " If the colon is part of the lemma, end the slot with another, as in {12:30:}."

    def to_json(self) -> dict[str, Any]:
        """Return the tagset as a model's folder keeps it."""
        return {"tags": [str(tag) for tag in self.tags], "weights": self.weights}

    @staticmethod
    def from_json(data: dict[str, Any]) -> "Tagset":
        """Read what `to_json` wrote."""
        return Tagset([Tag.parse(text) for text in data["tags"]], data["weights"])
