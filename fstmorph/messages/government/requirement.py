"""What a rule asks of one slot, and which of the slot's tags meet that."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from fstmorph.messages.counts import CASE
from fstmorph.messages.government.tagged import NOUNS
from fstmorph.text.features import AGREEING, POS, Features, conflict, features_of, has_value
from fstmorph.text.tags import Tag

# A noun that has only one number agrees as any other noun of that number does.
AS_AGREEING = {"ptan": "plur", "coll": "sing"}
THIRD_PERSON = frozenset({"3"})
MARKED_MOODS = frozenset({"sub", "cnd"})  # a verb isn't put into one of these just to agree


class Requirement(NamedTuple):
    """A slot's tag must agree with one of `options`.

    Attributes:
        is_stated: Whether the template states it, so that it is an error if no tag can meet it.
        moves_case: Whether it follows from the case that the slot asks for, and replaces that: `2 {файл:Case=Nom}`.
        may_lack: Whether a tag without the features meets it, as a plural with no gender does.
        forms: Returns the forms that the slot may have under a tag. Where it has none of them, any will do.
    """

    options: tuple[Features, ...]
    is_stated: bool = False
    moves_case: bool = False
    may_lack: bool = False
    forms: Callable[[Tag], Collection[str]] | None = None

    @property
    def names(self) -> set[str]:
        """The features that it is about, besides the part of speech."""
        return {name for option in self.options for name in option} - {POS}

    @property
    def leaves_choice(self) -> bool:
        """Whether it only rules out some values of its one feature."""
        return self.may_lack and all(len(values) > 1 for option in self.options for values in option.values())

    def without(self, names: set[str]) -> "Requirement":
        options = tuple(
            {name: values for name, values in option.items() if name not in names} for option in self.options
        )
        return self._replace(options=options)

    def agrees(self, tag: Tag) -> bool:
        features = features_of(tag)
        return any(not conflict(features, option) for option in self.options)

    def allowed(self, tags: Sequence[Tag], likeliest: Tag) -> list[bool]:
        """Return which of a slot's tags meet it.

        A tag mustn't get round it by lacking the features, as the infinitive `need` would after `1 file`, unless the
        word never has them. A participle may where nothing is stated, since `3 files deleted` is a sentence too.
        """
        if self.may_lack:
            return [self.agrees(tag) and not self._is_evasion(tag, likeliest) for tag in tags]
        names = self.names & {CASE} if self.moves_case and CASE in self.names else self.names
        are_marked = [not names.isdisjoint(features_of(tag)) for tag in tags]
        is_invariable = not any(
            marked and tag.pos == likeliest.pos for tag, marked in zip(tags, are_marked, strict=True)
        )
        moods = features_of(likeliest).get("mood", frozenset()).union(*(one.get("mood", ()) for one in self.options))
        unwanted_moods = MARKED_MOODS - moods
        allowed = []
        for tag, is_marked in zip(tags, are_marked, strict=True):
            may_lack = is_invariable or (not self.is_stated and has_value(tag, "verbform", "part", "ger"))
            is_other_mood = has_value(tag, "mood", *unwanted_moods)
            allowed.append(self.agrees(tag) and (is_marked or may_lack) and not is_other_mood)
        return allowed

    def _is_evasion(self, tag: Tag, likeliest: Tag) -> bool:
        """Tell whether a tag lacks the features only by being another part of speech, which wasn't asked for."""
        is_asked_for = any(POS in option for option in self.options)
        return tag.pos != likeliest.pos and not is_asked_for and self.names.isdisjoint(features_of(tag))


Found = Iterator[tuple[int, Requirement]]  # each with a position in one sentence


def controlling_features(features: Features) -> Features:
    """Return what a word with these features asks of those that agree with it. A noun is of the third person."""
    asked = {
        name: frozenset(AS_AGREEING.get(value, value) for value in values)
        for name, values in features.items()
        if name in AGREEING - {"definite"}
    }
    if not features.get(POS, frozenset()).isdisjoint(NOUNS):
        asked.setdefault("person", THIRD_PERSON)
    return asked


def unshared_features(slot_constraint: Tag, slot_tag: Tag) -> set[str]:
    """Return the features in which a slot doesn't follow another word: those that it states, and mostly its case."""
    names = set(features_of(slot_constraint))
    is_modifier = has_value(slot_tag, POS, "adj", "det", "num") or has_value(slot_tag, "verbform", "part")
    return names if is_modifier else names | {"case"}
