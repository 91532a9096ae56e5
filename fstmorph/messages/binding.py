"""Putting values into a draft.

A value is never parsed or tokenized. It becomes one word, and the model reads a stand-in for it that shows only its
features: an unknown name, or a small number of the same plural category. So what a value holds changes no grammar.
"""

import numbers
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from fstmorph.messages.message import Given, InflectedValue, Kind, Message, Stated
from fstmorph.messages.rules import Rules
from fstmorph.messages.typed import BEFORE_FIRST, Blank, Draft
from fstmorph.messages.values import Typed, Value, Values, is_missing
from fstmorph.runtime.errors import ConstraintError, InputError, Place, did_you_mean, shorten
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.limits import MAX_LINE_CHARACTERS, MAX_WORD_CHARACTERS
from fstmorph.text.corpus.text import TypedSlot, value_name
from fstmorph.text.features import POS, Features, conflict, features_of, has_value, only_features
from fstmorph.text.markup import MAY_HAVE_MARKUP, unmarked
from fstmorph.text.sentence import Word
from fstmorph.text.tags import NO_TAG, Tag
from fstmorph.text.tagset import Tagset

ONE_THING: Features = {"number": frozenset({"sing"}), "person": frozenset({"3"})}
SEVERAL_THINGS: Features = {"number": frozenset({"plur"}), "person": frozenset({"3"})}
PLAIN_NUMBERS = 10**18  # well within the limit on digits
SOUNDED_CHARACTERS = 400  # at each end of a value, from which markup is taken to find its first and last sounds


class Use(NamedTuple):
    """A place where a draft needs a value: in a slot's `with=`, as a word, or in the markup after a word."""

    name: str
    place: Place
    position: int
    blank: Blank | None = None  # if the value is a word


class Shown(NamedTuple):
    """A value as a message has it."""

    text: str
    given: Given
    is_slot: bool  # its text is a lemma to inflect


def uses_in(draft: Draft) -> list[Use]:
    """Return every place where a draft needs a value."""
    uses = list(_agreeing_uses(draft))
    uses += [Use(blank.slot.lemma[1:], blank.slot.brace, position, blank) for position, blank in draft.blanks.items()]
    for position, pieces in draft.hidden.items():
        uses += [Use(piece.lemma[1:], piece.brace, position) for piece in pieces if isinstance(piece, TypedSlot)]
    return uses


def _agreeing_uses(draft: Draft) -> Iterator[Use]:
    for position, slot in draft.slots.items():
        if slot.agrees_with and (name := value_name(slot.agrees_with.text)):
            yield Use(name, slot.agrees_with.place, position)


@frozen(eq=False)
class Binder:
    """Makes messages of drafts for one model.

    Attributes:
        tagset: The model's tags, by which declared features are read.
        rules: Its language's rules.
        refusal: Says why a lemma can't meet a constraint, or returns None.
        inflected: Returns the form of a lemma under a constraint, with no context.
        reworded: Returns a message with the slots that its lemmas stand for, which may be other or more words.
    """

    tagset: Tagset
    rules: Rules
    refusal: Callable[[str, Tag], str | None]
    inflected: Callable[[str, Tag], str]
    reworded: Callable[[Message], Message]

    def refuse_mistyped_values(self, draft: Draft, values: Values) -> None:
        """Raise an `InputError` for `{name}` where a value has that name, since `{$name}` is likely meant."""
        for slot in draft.slots.values() if values else ():
            if slot.constraint is None and slot.lemma in values:
                remedy = f"For the value, write {{${slot.lemma}}}. For the word, write {{{slot.lemma}:}}."
                raise InputError(
                    f"{{{slot.lemma}}} is a word to inflect, but a value has that name. {remedy}", slot.brace
                )

    def message(self, draft: Draft, values: Values) -> Message:
        """Return the message with values that the user gave for it."""
        self.refuse_mistyped_values(draft, values)
        return self.bound(draft, values)

    def bound(self, draft: Draft, values: Values) -> Message:
        """Return the message with these values, or raise an `InputError` if one is missing or can't be shown."""
        return self.with_shown(draft, self.shown(uses_in(draft), values))

    def shown(self, uses: Sequence[Use], values: Values) -> list[Shown]:
        """Return the value for each use, or raise an `InputError` if one is missing or can't be shown."""
        all_shown = []
        for name, place, _, blank in uses:
            value = _value_of(name, values, place)
            text, given = self._given(value, place, blank)
            all_shown.append(Shown(text, given, bool(blank and blank.slot.is_inflected and _is_one_word(value, given))))
        return all_shown

    def with_shown(self, draft: Draft, shown: Sequence[Shown]) -> Message:
        """Return the message with a value for each of the draft's uses, in the order of `uses_in`."""
        return self.reworded(self._with_values(draft, shown))

    def _with_values(self, draft: Draft, shown: Sequence[Shown]) -> Message:
        message = draft.message
        remaining = iter(shown)
        stated = dict(message.stated)
        for use in _agreeing_uses(draft):
            stated[use.position] = Stated(next(remaining).given, use.place)
        if not (draft.blanks or draft.hidden or stated):
            return message

        written = list(message.written.words)
        read = list(message.read.words)
        givens = dict(message.givens)
        inflected = {}
        for position, blank in draft.blanks.items():
            text, given, is_slot = next(remaining)
            if is_slot:
                word = self._slot_word(text, blank)
                inflected[position] = InflectedValue(blank.slot.lemma, given.features)
                written[position] = replace(word, space_after=written[position].space_after)
                read[position] = replace(word, space_after=read[position].space_after)
            else:
                givens[position] = given
                stated.pop(position, None)
                written[position] = Word(text, space_after=written[position].space_after)
                read[position] = self._stand_in(given, read[position])

        space_before = message.written.space_before
        for position, pieces in draft.hidden.items():
            spacing = "".join(piece if isinstance(piece, str) else next(remaining).text for piece in pieces)
            if position == BEFORE_FIRST:
                space_before = spacing
            else:
                written[position] = replace(written[position], space_after=spacing)
        return replace(
            message,
            written=replace(message.written, words=tuple(written), space_before=space_before),
            read=replace(message.read, words=tuple(read)),
            givens=givens,
            stated=stated,
            inflected=inflected,
        )

    def _given(self, value: Any, place: Place, blank: Blank | None = None) -> tuple[str, Given]:
        """Return a value's text, and what the rules need to know of it."""
        language = self.rules.language
        if type(value) is int and 0 <= value < PLAIN_NUMBERS:  # the usual count, which needs none of `_number`'s care
            return str(value), Given(Kind.NUMBER, str(value), ONE_THING, Decimal(value))
        if isinstance(value, Value):
            text, given = self._given(value.text, place, blank)
            return text, given._replace(features={**given.features, **self._declared(value, place)})
        if isinstance(value, str | Typed):
            text = value if isinstance(value, str) else value.text
            if len(text) > MAX_LINE_CHARACTERS:
                raise InputError(f"the value has over {MAX_LINE_CHARACTERS:,} characters. Shorten it.", place)
            number = language.number_in(text.strip()) if language else None
            if number is None:
                return text, Given(Kind.TEXT, _sounded(text), ONE_THING)
            is_code = text.startswith("0") and text[1:2].isdecimal()
            kind = Kind.NUMBER if isinstance(value, Typed) and not is_code else Kind.DIGITS
            return text, Given(kind, text, ONE_THING, number)
        if is_missing(value) or isinstance(value, bool | bytes | Mapping):
            raise InputError(
                f"{shorten(str(value))} can't be shown in a message. Give text, a number or a list.", place
            )
        if isinstance(value, numbers.Real | Decimal) and not isinstance(value, Fraction):
            return self._number(value, place)
        if isinstance(value, Collection):
            return self._list(value, place, blank)
        return self._given(str(value), place)

    def _number(self, value: Any, place: Place) -> tuple[str, Given]:
        number = Decimal(int(value)) if isinstance(value, numbers.Integral) else Decimal(str(value))
        if not number.is_finite() or abs(number.adjusted()) > MAX_WORD_CHARACTERS:
            raise InputError(f"the number must be finite, with at most {MAX_WORD_CHARACTERS:,} digits.", place)
        number = Decimal(format(number, "f"))  # without an exponent, which would change its category
        text = self.rules.language.written(number) if self.rules.language else format(number, "f")
        return text, Given(Kind.NUMBER, text, ONE_THING, number)

    def _list(self, value: Collection[Any], place: Place, blank: Blank | None) -> tuple[str, Given]:
        """Join a list. Several items are plural, and have any other feature that they all declare."""
        items = [self._given(item, place) for item in value]
        if not items:
            raise InputError("the list is empty, so the sentence has nothing to name. Use another message.", place)
        texts = [text for text, _ in items]
        if isinstance(value, set | frozenset):
            texts.sort()  # or the message would differ from run to run
        if blank and blank.constraint:
            texts = [self.inflected(self._slot_word(text, blank).lemma, blank.constraint) for text in texts]
        text = self.rules.language.joined(texts) if self.rules.language else ", ".join(texts)
        first, *others = (given.features for _, given in items)
        shared = {name: values for name, values in first.items() if all(other.get(name) == values for other in others)}
        return text, Given(Kind.TEXT, _sounded(text), {**shared, **SEVERAL_THINGS} if others else first)

    def _declared(self, value: Value, place: Place) -> Features:
        try:
            return features_of(self.tagset.parse_constraint(value.features))
        except ConstraintError as error:
            raise ConstraintError(f"in the features of this value, {error.problem}", place) from None

    def _slot_word(self, text: str, blank: Blank) -> Word:
        """Return the slot for a value that is inflected. Its text is the lemma, whatever marks it holds."""
        if len(text) > MAX_WORD_CHARACTERS:
            problem = f"a value to inflect has over {MAX_WORD_CHARACTERS:,} characters. Shorten it."
            raise InputError(problem, blank.slot.brace)
        if refusal := self.refusal(text.strip(), blank.constraint):
            raise ConstraintError(refusal, blank.slot.place)
        return Word("", text.strip(), blank.constraint)

    def _stand_in(self, given: Given, name: Word) -> Word:
        """Return what the model reads for a value, given the stand-in for a plain name."""
        if given.number is not None:
            form = self.rules.language.sample_like(given.number) if self.rules.language else given.text
            return Word(form, space_after=name.space_after)
        features = {**self._usual_gender, **given.features}
        fitting = (tag for tag in self._name_tags if not conflict(features_of(tag), features))
        shown = only_features(next(fitting, NO_TAG), {POS, *features})
        return Word(name.form, "", shown, name.space_after)

    @cached_property
    def _usual_gender(self) -> Features:
        """The gender of the commonest tag of names, if it has one. Without it, the stand-in's letters would decide."""
        commonest = next((tag for tag in self.tagset.tags if has_value(tag, POS, "propn")), NO_TAG)
        return features_of(only_features(commonest, {"gender"}))

    @cached_property
    def _name_tags(self) -> list[Tag]:
        """The tags of names, and then those of nouns, each from the commonest down."""
        return [
            tag for pos in ("propn", "noun") for tag in self.tagset.tags if has_value(tag, POS, pos) and tag.features
        ]


def _is_one_word(value: Any, given: Given) -> bool:
    """Tell whether a value has a lemma to inflect, unlike a number, a list or an empty string."""
    inner = value.text if isinstance(value, Value) else value
    return given.number is None and isinstance(inner, str | Typed) and bool(given.text.strip())


def _sounded(text: str) -> str:
    """Return the ends of a value as a reader sees them, for the sound rules."""
    if len(text) > 2 * SOUNDED_CHARACTERS:
        text = f"{text[:SOUNDED_CHARACTERS]} {text[-SOUNDED_CHARACTERS:]}"
    if not MAY_HAVE_MARKUP.search(text):
        return text
    plain = unmarked(text)
    return text if plain.units else plain.text


def _value_of(name: str, values: Values, place: Place) -> Any:
    value = values.get(name)
    if not is_missing(value.text if isinstance(value, Value) else value):
        return value
    if name in values:
        raise InputError(f"the value of ${name} is empty. Give it one.", place)
    advice = did_you_mean(name, map(str, values))
    remedy = f"Give it one, as in --set {name}=... or values={{{name!r}: ...}}."
    raise InputError(f"${name} has no value.{advice} {remedy}", place)
