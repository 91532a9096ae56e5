"""Warnings, as the command shows them."""

import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import typer

from fstmorph.runtime.errors import GrammarWarning, TruncatedLookup

MAX_SHOWN = 25


@contextmanager
def shown_warnings(most: float = MAX_SHOWN) -> Iterator[Counter[str]]:
    """Also counts them, as `warning` and `note`."""
    counts: Counter[str] = Counter()

    def show(message: Any, *others: Any, **named: Any) -> None:
        if not isinstance(message, GrammarWarning | TruncatedLookup):
            return usual(message, *others, **named)
        kind = "note" if getattr(message, "is_notice", False) else "warning"
        counts[kind] += 1
        if counts[kind] <= most:
            typer.echo(f"fstmorph: {kind}: {message}", err=True)
        return None

    with warnings.catch_warnings():
        for category in (GrammarWarning, TruncatedLookup):
            warnings.simplefilter("always", category)
        usual, warnings.showwarning = warnings.showwarning, show
        try:
            yield counts
        finally:
            for kind, count in counts.items():
                if count > most:
                    typer.echo(f"fstmorph: {count:,} {kind}s in all; the first {most} are shown.", err=True)
