"""Errors that a user can mend. Each says where, what and how."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass

EXCERPT_MARGIN = 36


@dataclass(frozen=True, slots=True)
class Place:
    """A position in the user's input. Lines and columns count from 1, and 0 is unknown."""

    source: str = ""
    line: int = 0
    column: int = 0
    text: str = ""

    def __str__(self) -> str:
        parts = [self.source, self.line and f"line {self.line}", self.column and f"column {self.column}"]
        return ", ".join(part for part in parts if part)

    def locate(self, problem: str) -> str:
        where = str(self)
        return f"{where}{': ' if where else ''}{problem}{self.excerpt()}"

    def excerpt(self) -> str:
        """The text around the column, with a caret under it."""
        if not (self.text and self.column):
            return ""
        start = max(0, self.column - 1 - EXCERPT_MARGIN)
        window = self.text[start : self.column + EXCERPT_MARGIN]
        shown = "".join(character if character.isprintable() else " " for character in window).rstrip()
        return f"\n  {shown}\n  {' ' * (self.column - 1 - start)}^"


NOWHERE = Place()


class FstmorphError(Exception):
    """The base of every error that fstmorph raises on purpose."""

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
    """A grammar compiles, but likely not to what its author meant. A notice only says what was left out or assumed."""

    def __init__(self, problem: str, place: Place = NOWHERE, is_notice: bool = False) -> None:
        super().__init__(problem, place, is_notice)
        self.problem = problem
        self.place = place
        self.is_notice = is_notice

    def __str__(self) -> str:
        return self.place.locate(self.problem)


class TruncatedLookup(UserWarning):
    """A query has endless or very many answers, and only some are given."""


def shorten(text: str, width: int = 40) -> str:
    """Quote the user's text for a message."""
    return repr(text if len(text) <= width else text[:width] + "...")


def near_name(name: str, choices: Iterable[str], likeness: float = 0.6) -> str | None:
    by_folded = {choice.casefold(): choice for choice in choices}
    matches = difflib.get_close_matches(name[:100].casefold(), by_folded, 1, likeness)
    return by_folded[matches[0]] if matches else None


def did_you_mean(name: str, choices: Iterable[str], likeness: float = 0.6) -> str:
    """A sentence to end a message with, or nothing."""
    near = near_name(name, choices, likeness)
    return f" Did you mean {near}?" if near else ""
