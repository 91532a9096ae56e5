"""A template, which is parsed and checked once and rendered with any values."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

from fstmorph.context.batching import CHUNK_WORDS
from fstmorph.lattice import Lattice
from fstmorph.messages.message import Message
from fstmorph.messages.typed import Draft
from fstmorph.messages.values import Values
from fstmorph.pipeline.assembly import assemble
from fstmorph.pipeline.batches import Item, give_up, in_kind, rows_of
from fstmorph.pipeline.filling import drafts_of
from fstmorph.pipeline.parts import Origin, Parts
from fstmorph.pipeline.rendering import Renderer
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
        self._renderers = [Renderer(parts, draft, strict) for draft in self._drafts]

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
        given = named if values is None else {**values, **named}
        self._refuse_mistyped(given)
        return "".join([renderer.text(given) for renderer in self._renderers])

    def render_all(self, rows: "Iterable[Values] | pd.DataFrame", *, keep_going: bool = False) -> Any:
        """Return a message for each row of values.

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

    def _refuse_mistyped(self, values: Values) -> None:
        for draft in self._drafts:
            self._parts.binder.refuse_mistyped_values(draft, values)

    def _rendered(self, rows: Iterator[Item], keep_going: bool) -> Iterator[str | None]:
        words = sum(len(draft.message.read.words) for draft in self._drafts)
        while chunk := list(islice(rows, 1 + CHUNK_WORDS // (1 + words))):
            by_passage = [renderer.texts([row.content for row in chunk]) for renderer in self._renderers]
            for row, *texts in zip(chunk, *by_passage, strict=True):
                try:
                    self._refuse_mistyped(row.content)
                    for text in texts:
                        if isinstance(text, InputError):
                            raise text
                except InputError as error:
                    give_up(error, row.name, keep_going)
                    yield None
                else:
                    yield "".join(texts)


def _template_of(origin: Origin, text: str, strict: bool) -> Template:
    return Template(assemble(origin), text, strict)
