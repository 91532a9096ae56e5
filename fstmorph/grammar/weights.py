"""Weights as grammar files write them."""

from contextlib import suppress

from fstmorph.runtime.errors import GrammarError, Place, shorten

MAX_WEIGHT = 1e30  # a safety bound: sums of weights must stay finite in OpenFst's 32 bits


def parse_weight(text: str, place: Place) -> float:
    """Return the finite number in `text`, with a decimal point or comma. Anything else is an error at `place`."""
    with suppress(ValueError):
        weight = float(text.replace(",", "."))
        if abs(weight) <= MAX_WEIGHT:
            return weight
    raise GrammarError(f"{shorten(text.strip())} is no weight. Give a finite number, such as 1.5.", place)
