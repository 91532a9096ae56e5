"""Rendering one draft with many values, so that the model is asked once for all values that have the same features.

The model reads a stand-in for each value, so `Ann` and `Bo` give one lattice, and so do 3 and 40. Only the sound rules
read a value's own text, and in most places no text could make them change anything. The message is therefore kept with
a gap for each value, under the values' features and the text of those few that are heard, as in `a {$group}`.
"""

import sys
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from fstmorph.context.batching import check_sentence
from fstmorph.lattice import Lattice
from fstmorph.messages.binding import Shown, uses_in
from fstmorph.messages.government.numerals import may_join_a_numeral
from fstmorph.messages.message import Message
from fstmorph.messages.strictness import check_strictly
from fstmorph.messages.typed import Draft
from fstmorph.messages.values import Values
from fstmorph.pipeline.filling import each_or_error
from fstmorph.pipeline.parts import Parts
from fstmorph.runtime.errors import InputError

# Bounds on the memory of one template.
CACHED_DECODINGS = 128
CACHED_MESSAGES = 2048
PRIVATE_USE = 0xF0000  # from here on, a character marks the gap of a value

_Entry = TypeVar("_Entry")


@dataclass(slots=True, eq=False)
class _Decoding:
    """The lattice for values with some features, before the sound rules. A message with no choices has none."""

    lattice: Lattice | None
    # By use, whether a value's text can change the words around it. That takes a search, so a one-off goes without.
    is_heard: Sequence[bool] | None = None
    is_used: bool = False


class Renderer:
    """Gives the text of a draft for any values. Threads may share one."""

    def __init__(self, parts: Parts, draft: Draft, strict: bool) -> None:
        self.draft = draft
        self._parts = parts
        self._strict = strict
        self._uses = uses_in(draft)
        self._is_joined = [
            use.blank is not None and may_join_a_numeral(draft.message, use.position, draft.blanks, parts.rules)
            for use in self._uses
        ]
        self._decodings: dict[Hashable, _Decoding] = {}
        self._pieces: dict[Hashable, list[str | int]] = {}

    def text(self, values: Values) -> str:
        """Return the message for these values, or raise an `InputError`."""
        shown = self._parts.binder.shown(self._uses, values)
        features = self._features(shown)
        decoding = self._decodings.get(features) or self._decoded({features: shown})[features]
        if isinstance(decoding, InputError):
            raise decoding
        return self._written(decoding, shown)

    def texts(self, rows: Sequence[Values]) -> Iterator[str | InputError]:
        """Yield the message for each row, or its error. Those with new features are decoded together."""
        asked: list[tuple[Hashable, list[Shown]] | InputError] = []
        for values in rows:
            try:
                shown = self._parts.binder.shown(self._uses, values)
                asked.append((self._features(shown), shown))
            except InputError as error:
                asked.append(error)
        known = dict(self._decodings)
        new = dict(row for row in asked if not isinstance(row, InputError) and row[0] not in known)
        decodings = known | self._decoded(new)
        for row in asked:
            decoding = row if isinstance(row, InputError) else decodings[row[0]]
            try:
                yield decoding if isinstance(decoding, InputError) else self._written(decoding, row[1])  # type: ignore[index]
            except InputError as error:
                yield error

    def _features(self, shown: Sequence[Shown]) -> Hashable:
        """Return all that the scorer and the rules of agreement can tell of some values."""
        rules = self._parts.rules
        features: list[Any] = []
        for (text, given, is_slot), is_joined in zip(shown, self._is_joined, strict=True):
            identity: Hashable = None
            if is_slot:
                identity = text
            elif given.number is not None:
                identity = text if is_joined or not rules.language else rules.class_of(given.number)
            features += given.kind, tuple(given.features.items()), is_slot, identity
        return tuple(features)

    def _decoded(self, shown_by_features: dict[Hashable, list[Shown]]) -> dict[Hashable, _Decoding | InputError]:
        """Decode a message for each set of features, and remember those that have no error."""
        decodings: dict[Hashable, _Decoding | InputError] = {}
        messages = {}
        for features, shown in shown_by_features.items():
            try:
                message = self._parts.binder.with_shown(self.draft, shown)
                decodings[features] = _Decoding(None)
                if message.has_choices:
                    check_sentence(message.read)
                    messages[features] = message
            except InputError as error:
                decodings[features] = error
        if messages:
            lattices = each_or_error(self._parts.composer.governed_lattices, list(messages.values()))
            for features, lattice in zip(messages, lattices, strict=True):
                decodings[features] = lattice if isinstance(lattice, InputError) else _Decoding(lattice)
        for features, decoding in decodings.items():
            if isinstance(decoding, _Decoding):
                _remember(self._decodings, features, decoding, CACHED_DECODINGS)
        return decodings

    def _written(self, decoding: _Decoding, shown: Sequence[Shown]) -> str:
        if decoding.is_heard is None:
            if not decoding.is_used:
                decoding.is_used = True
                return self._answer(decoding, self._parts.binder.with_shown(self.draft, shown))
            decoding.is_heard = self._heard_uses(decoding, shown)
        key: list[Any] = [decoding]
        for (_, given, _), is_heard in zip(shown, decoding.is_heard, strict=True):
            # The sound rules skip what has no letter or digit.
            is_word = given.text[:1].isalnum() or any(map(str.isalnum, given.text))
            key.append(None if is_word and not is_heard else given.text)
        pieces = self._pieces.get(tuple(key))
        if pieces is None:
            pieces = _remember(self._pieces, tuple(key), self._with_gaps(decoding, shown), CACHED_MESSAGES)
        return "".join([piece if isinstance(piece, str) else shown[piece].text for piece in pieces])

    def _heard_uses(self, decoding: _Decoding, shown: Sequence[Shown]) -> list[bool]:
        if decoding.lattice is None:
            return [False] * len(shown)
        message = self._parts.binder.with_shown(self.draft, shown)
        heard = self._parts.composer.sounds.heard_values(decoding.lattice, message)
        # A phrase's slot may have become several words, so the values are found by their order.
        positions = iter(sorted(position for position, given in message.givens.items() if given.is_value))
        return [
            use.blank is not None and not value.is_slot and next(positions) in heard
            for use, value in zip(self._uses, shown, strict=True)
        ]

    def _with_gaps(self, decoding: _Decoding, shown: Sequence[Shown]) -> list[str | int]:
        """Return the message as pieces of text, with the number of a use for each value that is written as it is."""
        taken = set(self.draft.message.written.text).union(*(value.text for value in shown if value.is_slot))
        mark = next(mark for mark in map(chr, range(PRIVATE_USE, sys.maxunicode + 1)) if mark not in taken)
        marked = [
            value if value.is_slot else value._replace(text=f"{mark}{number}{mark}")
            for number, value in enumerate(shown)
        ]
        pieces = self._answer(decoding, self._parts.binder.with_shown(self.draft, marked)).split(mark)
        return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]

    def _answer(self, decoding: _Decoding, message: Message) -> str:
        if decoding.lattice is None:
            return message.written.text
        lattice = self._parts.composer.as_written(message, decoding.lattice)
        best = lattice.answer()
        if self._strict:
            check_strictly(message, lattice, best, self._parts.is_regular)
        return best.text


def _remember(cache: dict[Hashable, _Entry], key: Hashable, entry: _Entry, room: int) -> _Entry:
    """Store an entry and return it. A cache that is full starts again."""
    if len(cache) >= room:
        cache.clear()
    cache[key] = entry
    return entry
