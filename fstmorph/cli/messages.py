"""Showing fstmorph's warnings as the command's messages, and not in Python's layout."""

import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import typer

from fstmorph.runtime.errors import GrammarWarning, LanguageWarning, TrainingWarning, TruncatedLookup

MAX_SHOWN = 25  # of each kind; a judgement, about a screenful


def tell(message: str) -> None:
    """Write a message on standard error, after the command's name."""
    typer.echo(f"fstmorph: {message}", err=True)


@contextmanager
def shown_warnings(most: float = MAX_SHOWN) -> Iterator[Counter[str]]:
    """Show the first `most` of each kind of warning in the block, and count all. The kinds are `warning` and `note`."""
    counts: Counter[str] = Counter()
    show_as_usual = warnings.showwarning

    def show(message: Any, *details: Any, **named_details: Any) -> None:
        if not isinstance(message, GrammarWarning | TrainingWarning | TruncatedLookup):
            show_as_usual(message, *details, **named_details)
            return
        kind = "note" if isinstance(message, GrammarWarning) and message.is_notice else "warning"
        counts[kind] += 1
        if counts[kind] <= most:
            tell(f"{kind}: {message}")

    with warnings.catch_warnings():
        for category in (GrammarWarning, TrainingWarning, TruncatedLookup):
            warnings.simplefilter("always", category)
        warnings.simplefilter("ignore", LanguageWarning)  # each worker would give it, so a job's tally does
        warnings.showwarning = show
        try:
            yield counts
        finally:
            for kind, count in counts.items():
                if count > most:
                    tell(f"{count:,} {kind}s in all; the first {most} are shown.")
