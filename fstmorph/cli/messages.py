"""Showing fstmorph's warnings as the command's messages, and not in Python's layout."""

import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from fstmorph.runtime.errors import GrammarWarning, LanguageWarning, TrainingWarning, TruncatedLookup

# Both are judgements.
MAX_SHOWN = 25  # of the warnings that have no kind; about a screenful
MAX_SHOWN_OF_A_KIND = 3  # of a grammar's warnings


def tell(message: str) -> None:
    """Write a message on standard error, after the command's name."""
    click.echo(f"fstmorph: {message}", err=True)


@contextmanager
def shown_warnings(shows_all: bool = False) -> Iterator[Counter[str]]:
    """Show the first few warnings of each kind in the block, or all. Count them as `warning` or `note`."""
    by_level: Counter[str] = Counter()
    by_kind: Counter[str] = Counter()
    show_as_usual = warnings.showwarning

    def show(message: Any, *details: Any, **named_details: Any) -> None:
        if not isinstance(message, GrammarWarning | TrainingWarning | TruncatedLookup):
            show_as_usual(message, *details, **named_details)
            return
        level, kind, text = "warning", "", str(message)
        if isinstance(message, GrammarWarning) and message.kind:
            level = "note" if message.is_notice else "warning"
            kind = message.kind
            text = message.place.locate(f"{message.problem} [{kind}]")
        by_level[level] += 1
        by_kind[kind] += 1
        if shows_all or by_kind[kind] <= (MAX_SHOWN_OF_A_KIND if kind else MAX_SHOWN):
            tell(f"{level}: {text}")

    with warnings.catch_warnings():
        for category in (GrammarWarning, TrainingWarning, TruncatedLookup):
            warnings.simplefilter("always", category)
        warnings.simplefilter("ignore", LanguageWarning)  # each worker would give it, so a job's tally does
        warnings.showwarning = show
        try:
            yield by_level
        finally:
            if not shows_all:
                _count_the_rest(by_kind)


def _count_the_rest(by_kind: Counter[str]) -> None:
    """Say how many warnings there were of each kind that wasn't shown whole."""
    if (count := by_kind.pop("", 0)) > MAX_SHOWN:
        tell(f"{count:,} warnings in all; the first {MAX_SHOWN} are shown.")
    if cut := {kind: count for kind, count in by_kind.items() if count > MAX_SHOWN_OF_A_KIND}:
        totals = ", ".join(f"{count:,} {kind}" for kind, count in cut.items())
        tell(f"in all, {totals}. Only the first {MAX_SHOWN_OF_A_KIND} of a kind are shown.")
        tell(f'--strict shows the rest, and silence = ["{next(iter(cut))}"] in grammar.toml hides a kind.')
