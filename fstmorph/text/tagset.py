"""The tags of a model, and how constraints select among them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from fstmorph.runtime.errors import NOWHERE, ConstraintError, Place, near_name, shorten
from fstmorph.runtime.kernels import Floats, Ints
from fstmorph.text.tags import Tag

POS_DISTANCE = 10.0
UNASKED_SHARE = 0.25  # a feature that wasn't asked for counts less than one that is missing
NEAR_ENOUGH = 0.05
# A comma parts features, except between the values of one, as in Case=Acc,Nom.
CONSTRAINT_ITEM = re.compile(r"[^|;,\s=]+(?:\s*=\s*[^|;,\s=]*(?:,[^|;,\s=]++(?!\s*=))*)?|=")


@dataclass(frozen=True, slots=True)
class Match:
    """The tags that a constraint leaves. If none satisfies it, they are the nearest, and `exact` is false."""

    numbers: Ints
    exact: bool
    unknown: tuple[str, ...]


class Tagset:
    """`weights` says how much each feature matters to a word's form: the measure of nearness between tags."""

    def __init__(self, tags: Sequence[Tag], weights: Mapping[str, float]) -> None:
        self.tags = tuple(tags)
        self.weights = dict(weights)
        self.numbers = {tag: number for number, tag in enumerate(self.tags)}
        self.parts = sorted({part for tag in self.tags for part in tag.parts})
        self._part_numbers = {part: number for number, part in enumerate(self.parts)}
        self._by_folded = {part.casefold(): part for part in self.parts}
        self.match = lru_cache(maxsize=4096)(self._match)

    def __len__(self) -> int:
        return len(self.tags)

    @cached_property
    def membership(self) -> Floats:
        """[tags, parts], 1 where the tag has the part."""
        matrix = np.zeros((len(self.tags), len(self.parts)), np.float32)
        for number, tag in enumerate(self.tags):
            matrix[number, self.part_numbers(tag)] = 1
        return matrix

    @cached_property
    def feature_membership(self) -> Floats:
        """`membership`, with 0 for the parts of speech."""
        return self.membership * ~np.isin(self.parts, self.pos)

    @cached_property
    def pos(self) -> list[str]:
        return sorted({tag.pos for tag in self.tags} - {""})

    @cached_property
    def values(self) -> dict[str, list[str]]:
        """The values of each UD-style feature."""
        values: dict[str, list[str]] = {}
        for name, equals, value in (part.partition("=") for part in self.parts):
            if equals:
                values.setdefault(name, []).append(value)
        return values

    def find(self, text: str) -> Tag | None:
        """The tag of this set that `text` spells, with its features in any order."""
        number = self.numbers.get(Tag.parse(text)) if text else None
        return None if number is None else self.tags[number]

    def nearest(self, tag: Tag) -> Tag:
        return self.tags[self.numbers[tag] if tag in self.numbers else self.match(tag).numbers[0]]

    def known(self, part: str) -> str | None:
        """The part as this set spells it."""
        return part if part in self._part_numbers else self._by_folded.get(part.casefold())

    def satisfies(self, tag: Tag, constraint: Tag) -> bool:
        return tag.satisfies(constraint)

    def part_numbers(self, tag: Tag) -> list[int]:
        """The tag's known parts, in whatever letter case they are written."""
        return [self._part_numbers[known] for part in tag.parts if (known := self.known(part))]

    def _match(self, constraint: Tag) -> Match:
        asked = np.zeros(len(self.parts), np.float32)
        asked[self.part_numbers(constraint)] = 1
        unknown = tuple(sorted(part for part in constraint.parts if not self.known(part)))
        satisfying = np.flatnonzero(self.membership @ asked == asked.sum())
        if len(satisfying) and not unknown:
            return Match(satisfying, True, ())
        cost = np.array([POS_DISTANCE if part in self.pos else self.weights.get(part, 1.0) for part in self.parts])
        distance = (1 - self.membership) @ (asked * cost)
        if constraint.pos and constraint.features:  # a whole tag, as far as one can tell
            distance += UNASKED_SHARE * self.membership @ ((1 - asked) * cost)
        return Match(np.flatnonzero(distance <= distance.min() + NEAR_ENOUGH), False, unknown)

    def parse_constraint(self, text: str, place: Place = NOWHERE) -> Tag:
        """Read a constraint that someone typed. `place` is where it starts."""
        features: dict[str, str] = {}
        for item in CONSTRAINT_ITEM.finditer(text):
            here = replace(place, column=place.column and place.column + item.start())
            name, equals, values = "".join(item[0].split()).partition("=")
            parts = [f"{name}={value}" for value in values.split(",")] if equals else [name]
            known = [self.known(part) or self._reject(part, here) for part in parts]
            feature = ",".join([known[0], *(part.partition("=")[2] for part in known[1:])])
            category = known[0].partition("=")[0] if equals else "" if self._excludes_other_pos(feature) else feature
            if features.setdefault(category, feature) != feature:
                raise ConstraintError(f"{features[category]} and {feature} exclude each other. Keep one.", here)
        return Tag.parse(("|" if self.values else ";").join(features.values()))

    def _excludes_other_pos(self, part: str) -> bool:
        """UD has one part of speech to a tag, but UniMorph has `V;V.PTCP`."""
        return bool(self.values) and part in self.pos

    def _reject(self, part: str, place: Place) -> str:
        raise ConstraintError(" ".join(self._explain(part)), place)

    def _explain(self, part: str) -> Iterator[str]:
        name, equals, value = part.partition("=")
        feature = next((known for known in self.values if known.casefold() == name.casefold()), None)
        if feature:
            yield f"{feature} has no value {shorten(value)}." if value else f"{feature} needs a value."
            yield f"Its values are {', '.join(self.values[feature])}."
            return
        yield f"unknown feature {shorten(name)}."
        bare = [known for known in self.parts if "=" not in known]
        owners = [known for known in self.parts if known.casefold().endswith(f"={name.casefold()}")]
        suggestion = " or ".join(owners) or near_name(name, self.values if equals else [*bare, *self.values])
        if suggestion:
            yield f"Did you mean {suggestion}?"
        elif not self.parts:
            yield "This model has no tag symbols. Name its tags under [features] in grammar.toml."
        else:
            yield f"This model has {', '.join([*bare, *self.values])}."
            if not equals:
                yield "If the colon is part of the lemma, end the slot with another, as in {12:30:}."

    def to_json(self) -> dict[str, Any]:
        return {"tags": [str(tag) for tag in self.tags], "weights": self.weights}

    @staticmethod
    def from_json(data: dict[str, Any]) -> "Tagset":
        return Tagset([Tag.parse(text) for text in data["tags"]], data["weights"])
