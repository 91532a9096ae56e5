"""Weights as grammar files write them."""

from fstmorph.runtime.errors import GrammarError, Place, shorten

MAX_WEIGHT = 1e30  # sums of them must stay finite in OpenFst's 32 bits


def parse_weight(text: str, place: Place) -> float:
    try:
        if abs(weight := float(text.replace(",", "."))) <= MAX_WEIGHT:
            return weight
    except ValueError:
        pass
    raise GrammarError(f"{shorten(text.strip())} is no weight. Give a finite number, such as 1.5.", place)
