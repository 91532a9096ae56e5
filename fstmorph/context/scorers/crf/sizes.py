"""The sizes of the CRF's network, which running it needs as well as training it."""

from collections.abc import Sequence
from dataclasses import dataclass

COUNT_FEATURES = 4  # numbers that describe how often a word had a tag, from `Evidence.features`
KEY = 16  # the length of a neighbour's key in the attention
HEADS = 2  # of the attention


@dataclass(frozen=True, slots=True)
class Sizes:
    """The number of cues, the widths of the network's layers, and the sizes of its optional parts."""

    cues: int
    embedding: int
    word: int
    lstm: int
    layers: int  # always 1
    hidden: int
    transition: int
    # Format version 1 has none of these.
    marks: Sequence[int] = ()
    reach: int = 0
    pairs: int = 0
    vectors: Sequence[int] = ()
