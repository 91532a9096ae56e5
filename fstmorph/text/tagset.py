"""The tags of a model, and how constraints select among them.

A constraint is part of a tag. `Number=Plur` selects every tag that has that part. If no tag has all of a constraint's
parts, it selects the nearest tags: those whose missing parts matter least to a word's form.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from fstmorph.runtime.errors import NOWHERE, ConstraintError, Place, near_name, shorten
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Bools, Floats, Ints
from fstmorph.runtime.patterns import lazy_pattern
from fstmorph.text.features import FeatureValue, features_of, meanings
from fstmorph.text.nesting import masked, paths_in
from fstmorph.text.tags import Tag, single_values
from fstmorph.text.unmarked import Marking, is_never_marked, may_be_unmarked

# The distance from a constraint to a tag. These values are judgements.
POS_DISTANCE = 10.0  # for a missing part of speech
FEATURE_DISTANCE = 1.0  # for a missing feature that has no weight of its own
UNASKED_SHARE = 0.25  # a feature that wasn't asked for counts less than one that is missing
NEAR_ENOUGH = 0.05  # tags this close to the least distance are all the nearest

CACHED_MATCHES = 4096  # a bound on memory
POS_CATEGORY = ""  # stands in for a feature's name, which parts of speech lack

# One feature of a typed constraint. A comma parts features, except between the values of one, as in Case=Acc,Nom.
CONSTRAINT_ITEM = lazy_pattern(
    r"""[^|;,\s=]+                    # a name, or a bare value
    (?: \s* = \s* [^|;,\s=]*          # the name's first value
        (?: , [^|;,\s=]++ (?!\s*=) )* # more values, unless the word is the next feature's name
    )?
    | =                               # a stray sign, which is reported and not skipped""",
    re.VERBOSE,
)


@frozen(slots=True)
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

    def __init__(self, tags: Sequence[Tag], weights: Mapping[str, float], *, keeps_nesting: bool = True) -> None:
        # The networks of a model that was saved without `keeps_nesting` have inputs such as `NOM(3` and `SG)`.
        self._keeps_nesting = keeps_nesting
        self.tags = tuple(tags if keeps_nesting else map(Tag.ignoring_brackets, tags))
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

    @cached_property
    def marking(self) -> Marking:
        """Which values these tags leave unmarked."""
        return Marking(map(features_of, self.tags))

    @cached_property
    def spelled_meanings(self) -> frozenset[FeatureValue]:
        """All that the parts of these tags say."""
        return frozenset(meaning for part in self.parts for meaning in meanings(part))

    def as_learned(self, tag: Tag) -> Tag:
        """Return a tag with its parts as the model's networks know them."""
        if self._keeps_nesting or "(" not in tag.text:
            return tag
        return self.tags[self.numbers[tag]] if tag in self.numbers else tag.ignoring_brackets()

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

    def is_unmarked(self, part: str) -> bool:
        """Tell whether the tags say this part only by silence, as `N` says `SG` beside `N;PL`.

        The part must be written as the tags are: with its feature's name, or without.
        """
        return ("=" in part) == bool(self.values) and is_never_marked(part, self.spelled_meanings)

    def satisfies(self, tag: Tag, constraint: Tag) -> bool:
        """Tell whether a tag meets a constraint. A subclass may compare them by meaning instead of by spelling."""
        tag = self.as_learned(tag)
        return all(self._implies(tag, part) for part in self.as_learned(constraint).parts - tag.parts)

    def part_numbers(self, tag: Tag) -> list[int]:
        """Return the indices in `parts` of the tag's known parts, in whatever letter case they are written."""
        return [self._part_numbers[part] for part in map(self.known, self.as_learned(tag).parts) if part]

    def _match(self, constraint: Tag) -> Match:
        """Return the tags that satisfy the constraint or, if none does, the nearest ones by the features' weights."""
        constraint = self.as_learned(constraint)
        asked = np.zeros(len(self.parts), np.float32)
        asked[self.part_numbers(constraint)] = 1
        unknown = tuple(sorted(part for part in constraint.parts if not (self.known(part) or self.is_unmarked(part))))
        is_satisfying = np.full(len(self.tags), not unknown)
        for part in constraint.parts:
            self._keep_tags_with(part, is_satisfying)
        if is_satisfying.any():
            return Match(np.flatnonzero(is_satisfying), exact=True, unknown=())

        costs = np.array([self._cost_of_lacking(part) for part in self.parts])
        distances = (1 - self.membership) @ (asked * costs)
        if constraint.is_whole:  # so further parts count too
            distances += UNASKED_SHARE * self.membership @ ((1 - asked) * costs)
        nearest = np.flatnonzero(distances <= distances.min() + NEAR_ENOUGH)
        return Match(nearest, exact=False, unknown=unknown)

    def _keep_tags_with(self, part: str, is_kept: Bools) -> None:
        """Clear `is_kept` for the tags that neither have the part nor leave it unmarked."""
        lacks_part = is_kept.copy()
        if spelled := self.known(part):
            lacks_part &= self.membership[:, self._part_numbers[spelled]] == 0
        is_kept[lacks_part] = False
        if self._may_be_implied(part):
            is_kept[lacks_part] = [self._implies(self.tags[number], part) for number in np.flatnonzero(lacks_part)]

    def _implies(self, tag: Tag, part: str) -> bool:
        """Tell whether a tag leaves this part unmarked."""
        if not self._may_be_implied(part):
            return False
        return all(self.marking.implies(features_of(tag), meaning) for meaning in meanings(part))

    def _may_be_implied(self, part: str) -> bool:
        """Tell whether a tag may have this part without saying so.

        Where features have names, as in a treebank, a value that some tags spell out is just missing from the others.
        """
        return self.is_unmarked(part) if self.values else all(map(may_be_unmarked, meanings(part)))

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
        for item in CONSTRAINT_ITEM.finditer(masked(text)):
            item_place = replace(place, column=place.column + item.start()) if place.column else place
            typed = text[item.start() : item.end()]
            if paths_in(typed):
                category = feature = self._read_nested_feature(typed, item_place)
            else:
                category, feature = self._read_feature("".join(typed.split()), item_place)
            earlier = features_by_category.setdefault(category, feature)
            if earlier != feature:
                raise ConstraintError(f"{earlier} and {feature} exclude each other. Keep one.", item_place)
        separator = "|" if self.values else ";"
        return self.as_learned(Tag.parse(separator.join(features_by_category.values())))

    def _read_part(self, typed: str, place: Place) -> str:
        """Return a typed part as this set spells it, or raise a `ConstraintError` if no tag says it."""
        if part := self.known(typed):
            return part
        if self.is_unmarked(typed):
            return typed
        raise ConstraintError(self._explain_unknown(typed), place)

    def _read_nested_feature(self, typed: str, place: Place) -> str:
        """Check each value of a feature such as `nom(3,sg)`. Return it in capitals, unless this set has it as typed."""
        typed_parts = sorted(self.as_learned(Tag.parse(typed)).parts)
        parts = [self._read_part(part, place) for part in typed_parts]
        return typed if parts == typed_parts else typed.upper()

    def _read_feature(self, typed: str, place: Place) -> tuple[str, str]:
        """Return a typed feature's category and its spelling in this set: `Case` and `Case=Acc,Nom` for `case=acc,nom`.

        Features of one category exclude each other.
        """
        parts = [self._read_part(part, place) for part in single_values(typed)]
        more_values = [part.partition("=")[2] for part in parts[1:]]
        feature = ",".join([parts[0], *more_values])
        has_one_pos = bool(self.values)  # UD has one part of speech to a tag, but UniMorph has `V;V.PTCP`
        if has_one_pos and "=" not in typed and feature in self.pos:
            return POS_CATEGORY, feature
        return parts[0].partition("=")[0], feature

    def _explain_unknown(self, part: str) -> str:
        """Return a message that says what is wrong with a typed part, and what may have been meant."""
        name, equals, value = part.partition("=")
        if self._keeps_nesting and name.count("(") != name.count(")"):
            return f"the brackets of {shorten(name)} don't pair up. Write a nested feature as NOM(3,SG)."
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
        return {"tags": [str(tag) for tag in self.tags], "weights": self.weights, "keeps_nesting": self._keeps_nesting}

    @staticmethod
    def from_json(data: dict[str, Any]) -> "Tagset":
        """Read what `to_json` wrote."""
        tags = [Tag.parse(text) for text in data["tags"]]
        return Tagset(tags, data["weights"], keeps_nesting=data.get("keeps_nesting", False))
