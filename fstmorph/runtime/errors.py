"""Errors that a user can mend. Each says where the problem is, what it is, and how to mend it.

`InputError("the brace isn't closed. Add a }.", Place("notes.txt", 3, 5, "two {cat"))` prints as:

    notes.txt, line 3, column 5: the brace isn't closed. Add a }.
      two {cat
          ^
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

# Characters shown on each side of the caret, so that an excerpt fits a terminal of 80 columns.
EXCERPT_MARGIN = 36
# Only this much of a name is compared with the known ones. A safety bound, as difflib can take quadratic time.
MAX_COMPARED_CHARACTERS = 100
# How alike two names must be for one to be suggested, from 0 to 1. It is difflib's default.
USUAL_LIKENESS = 0.6

_Value = TypeVar("_Value")


@dataclass(frozen=True, slots=True)
class Place:
    """A position in the user's input.

    Attributes:
        source: The name of the file or stream, or an empty string.
        line: The line, counted from 1. It is 0 if unknown.
        column: The column, counted from 1. It is 0 if unknown.
        text: The text of the line, from which a message quotes.
    """

    source: str = ""
    line: int = 0
    column: int = 0
    text: str = ""

    def __str__(self) -> str:
        parts = []
        if self.source:
            parts.append(self.source)
        if self.line:
            parts.append(f"line {self.line}")
        if self.column:
            parts.append(f"column {self.column}")
        return ", ".join(parts)

    def locate(self, problem: str) -> str:
        """Return a whole message: this place, the problem and the excerpt."""
        where = str(self)
        message = f"{where}: {problem}" if where else problem
        return message + self.excerpt()

    def excerpt(self) -> str:
        """Return the text around the column with a caret under it, or an empty string if either is unknown."""
        if not (self.text and self.column):
            return ""
        start = max(0, self.column - 1 - EXCERPT_MARGIN)
        window = self.text[start : self.column + EXCERPT_MARGIN]
        shown = "".join(character if character.isprintable() else " " for character in window).rstrip()
        indent = " " * (self.column - 1 - start)
        return f"\n  {shown}\n  {indent}^"


NOWHERE = Place()


class FstmorphError(Exception):
    """The base of every error that fstmorph raises on purpose.

    Attributes:
        problem: What is wrong, and how to mend it.
        place: Where in the input it is wrong.
    """

    def __init__(self, problem: str, place: Place = NOWHERE) -> None:
        super().__init__(problem, place)
        self.problem = problem
        self.place = place

    def __str__(self) -> str:
        return self.place.locate(self.problem)


class InputError(FstmorphError, ValueError):
    """A text, corpus or option is malformed, or past a limit."""


class ConstraintError(InputError):
    """A constraint names an unknown feature, or cannot be met."""


class GrammarError(InputError):
    """A grammar is malformed, uses something unsupported, or outgrows a limit."""


class OutputError(FstmorphError):
    """A file or folder cannot be written."""


class ModelError(FstmorphError):
    """A model is missing, damaged or too new."""


class WorkerError(FstmorphError):
    """A worker process died, or a cluster is out of reach."""


class DependencyError(FstmorphError, ImportError):
    """The job needs a library that isn't installed."""


class GrammarWarning(UserWarning):
    """A grammar compiles, but likely not to what its author meant.

    Attributes:
        problem: What looks wrong, and how to mend it.
        place: Where in the grammar it is.
        is_notice: Whether it only says what was left out or assumed.
        kind: The name by which `silence` in grammar.toml hides it, such as `undeclared-tag`.
    """

    def __init__(self, problem: str, place: Place = NOWHERE, is_notice: bool = False, kind: str = "") -> None:
        super().__init__(problem, place, is_notice, kind)
        self.problem = problem
        self.place = place
        self.is_notice = is_notice
        self.kind = kind

    def __str__(self) -> str:
        return self.place.locate(self.problem)


class TruncatedLookup(UserWarning):
    """A query has endless or very many answers, and only some are given."""


class LanguageWarning(UserWarning):
    """The text seems to be in another language than the model's. A model gives this warning at most once."""


class BadItemWarning(UserWarning):
    """One item of a batch was bad, and the rest went on.

    Attributes:
        error: What would have been raised. Its place names the item.
    """

    def __init__(self, error: InputError) -> None:
        super().__init__(error)
        self.error = error


class TrainingWarning(UserWarning):
    """Training went on without something that it was given, which was of no use."""


def value_or_error(function: Callable[..., _Value], *arguments: object) -> _Value | InputError:
    """Call a function, and return its `InputError` in place of raising it, so that a batch can go on."""
    try:
        return function(*arguments)
    except InputError as error:
        return error


def shorten(text: str, width: int = 40) -> str:
    """Quote the user's text for a message, cut off after `width` characters."""
    return repr(text if len(text) <= width else text[:width] + "...")


def near_name(name: str, choices: Iterable[str], likeness: float = USUAL_LIKENESS) -> str | None:
    """Return the choice that is most like the name, ignoring case, or None if none is like enough."""
    import difflib

    by_folded = {choice.casefold(): choice for choice in choices}
    matches = difflib.get_close_matches(name[:MAX_COMPARED_CHARACTERS].casefold(), by_folded, n=1, cutoff=likeness)
    return by_folded[matches[0]] if matches else None


def did_you_mean(name: str, choices: Iterable[str], likeness: float = USUAL_LIKENESS) -> str:
    """Return " Did you mean X?" to end a message with, or an empty string if no choice is like the name."""
    near = near_name(name, choices, likeness)
    return f" Did you mean {near}?" if near else ""
