"""A template, which is parsed and checked once and rendered with any values."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from fstmorph.lattice import Lattice
from fstmorph.messages.message import Message
from fstmorph.messages.typed import Draft
from fstmorph.messages.values import Values
from fstmorph.pipeline.assembly import assemble
from fstmorph.pipeline.batches import Item, in_kind, rows_of
from fstmorph.pipeline.filling import drafts_of, filled_texts
from fstmorph.pipeline.parts import Origin, Parts
from fstmorph.runtime.errors import NOWHERE, InputError

if TYPE_CHECKING:
    import pandas as pd


class Template:
    """Text with slots and values, from `Model.template`. It may be shared between threads.

    Attributes:
        text: The template as it was given.
        strict: Whether a guess or an open choice is an error.
    """

    def __init__(self, parts: Parts, text: str, strict: bool = False) -> None:
        self.text = text
        self.strict = strict
        self._parts = parts
        self._drafts: Sequence[Draft] = drafts_of(parts, text, NOWHERE)

    def __repr__(self) -> str:
        return f"<Template {self.text!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the model's files and the text, for `multiprocessing`."""
        return _template_of, (self._parts.origin.portable(), self.text, self.strict)

    @property
    def names(self) -> list[str]:
        """The names of the values that it needs, in order."""
        return list(dict.fromkeys(name for draft in self._drafts for name in draft.names))

    def render(self, values: Values | None = None, /, **named: Any) -> str:
        """Return the message for these values: `render(user="Ann", n=3)`, or `render(row)` with a mapping.

        Raises:
            InputError: A value is missing, or can't be shown.
            ConstraintError: A slot can't agree as it states or, if the template is strict, isn't certain.
        """
        [message] = self._rendered([Item("", {**({} if values is None else values), **named})], keep_going=False)
        assert isinstance(message, str)
        return message

    def render_all(self, rows: "Iterable[Values] | pd.DataFrame", *, keep_going: bool = False) -> Any:
        """Return a message for each row of values. That is much faster than one by one.

        Args:
            rows: Mappings, or a DataFrame with a column for each value.
            keep_going: Whether a bad row gives None and a `BadItemWarning`, in place of an error.

        Returns:
            A list, an iterator for an iterator, or a Series with the index of a DataFrame.
        """
        return in_kind(rows, self._rendered(rows_of(rows), keep_going))

    def lattice(self, values: Values | None = None, /, **named: Any) -> Lattice:
        """Return all the messages that these values could give, weighed."""
        messages = self._messages({**({} if values is None else values), **named})
        if len(messages) > 1:
            raise InputError("the template is too long for one lattice. Split it.")
        return next(self._parts.composer.lattices(messages))

    def _messages(self, values: Values) -> list[Message]:
        return [self._parts.binder.message(draft, values) for draft in self._drafts]

    def _rendered(self, rows: Iterable[Item], keep_going: bool) -> Iterator[Any]:
        items = (Item(row.name, partial(self._messages, row.content)) for row in rows)
        return filled_texts(self._parts, items, self.strict, keep_going)


def _template_of(origin: Origin, text: str, strict: bool) -> Template:
    return Template(assemble(origin), text, strict)
