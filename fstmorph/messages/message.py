"""A message: a sentence as it is written, beside the plain one that the model reads."""

from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from decimal import Decimal
from enum import Enum, auto
from typing import NamedTuple

from fstmorph.runtime.errors import Place
from fstmorph.runtime.frozen import frozen
from fstmorph.text.features import Features
from fstmorph.text.sentence import Sentence, Word


class Kind(Enum):
    """What a word with a stand-in is."""

    NUMERAL = auto()  # digits in the template itself
    NUMBER = auto()  # a value that is a number
    DIGITS = auto()  # a string that spells a number: it counts a noun after it, and is otherwise a name
    TEXT = auto()  # any other value
    PLACEHOLDER = auto()  # text that another program will put in, as for `%s`
    UNKNOWN_NUMBER = auto()  # and a number, as for `%d`


class Given(NamedTuple):
    """What a word really is, where the model reads a stand-in."""

    kind: Kind
    text: str  # without markup
    features: Features = {}  # noqa: RUF012 (never changed); what it asks of the words that agree with it
    number: Decimal | None = None

    @property
    def is_value(self) -> bool:
        return self.kind in (Kind.NUMBER, Kind.DIGITS, Kind.TEXT)


class InflectedValue(NamedTuple):
    """A value whose text is the lemma of a slot."""

    name: str  # with its `$`
    features: Features  # those that it declares


class Stated(NamedTuple):
    """A slot's `with=`: the position of the word that it agrees with, or a value, which needn't be in the sentence."""

    target: int | Given
    place: Place


class Possessive(NamedTuple):
    """A slot for one of a language's possessives, and the features of the owners that it is for."""

    word: Word
    owner: Features


@frozen(slots=True)
class Message:
    """One line or passage with its values in place. The two sentences have the same words at the same positions.

    Attributes:
        written: With markup in its spacing, and with the values' own text.
        read: Without markup, and with stand-ins for values and numerals.
        givens: By position, what each stand-in stands for.
        stated: By position, the agreement that a slot states.
        inflected: By position, the values that are slots.
        known: By position, the guessed forms that a slot vouches for.
        braces: By position, where each slot opens in the template.
        possessives: By position, what a possessive with a `with=` may turn into. The typed one is first.
    """

    written: Sentence
    read: Sentence
    givens: Mapping[int, Given] = field(default_factory=dict)
    stated: Mapping[int, Stated] = field(default_factory=dict)
    inflected: Mapping[int, InflectedValue] = field(default_factory=dict)
    known: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    braces: Mapping[int, Place] = field(default_factory=dict)
    possessives: Mapping[int, Sequence[Possessive]] = field(default_factory=dict)

    @staticmethod
    def of(sentence: Sentence) -> "Message":
        """Return a sentence that has no markup and no values as a message."""
        return Message(sentence, sentence)

    @property
    def has_choices(self) -> bool:
        """Whether anything in it may be written otherwise. A value alone may turn `a` into `an`."""
        return bool(self.read.slots) or any(given.is_value for given in self.givens.values())

    def is_value(self, position: int) -> bool:
        """Tell whether a word came from a value, inflected or not."""
        return position in self.inflected or (position in self.givens and self.givens[position].is_value)

    def text_at(self, position: int) -> str:
        """Return a word as a reader will see it."""
        given = self.givens.get(position)
        return given.text if given else self.read.words[position].form

    def as_words(self, answer: Sentence) -> Sentence:
        """Return an answer for a format that has a word on each line: without markup, and each value on one line."""
        if self.written is self.read:
            return answer
        words = []
        for position, (word, written, read) in enumerate(zip(answer, self.written, self.read, strict=True)):
            form = " ".join(self.text_at(position).split()) if word.form == written.form else word.form
            is_as_typed = word.space_after == written.space_after
            words.append(
                replace(word, form=form or "_", space_after=read.space_after if is_as_typed else word.space_after)
            )
        typed_tokens = dict(zip(self.written.multiword_tokens, self.read.multiword_tokens, strict=True))
        tokens = tuple(typed_tokens.get(token, token) for token in answer.multiword_tokens)
        return replace(answer, words=tuple(words), space_before=self.read.space_before, multiword_tokens=tokens)

    def place_of(self, position: int) -> Place:
        return self.braces.get(position, self.read.place)
