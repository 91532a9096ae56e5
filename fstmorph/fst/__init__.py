"""Weighted transducers: compiled with Pynini, run from flat arrays."""

from fstmorph.errors import TruncatedLookup
from fstmorph.fst.builder import Builder
from fstmorph.fst.symbols import EPSILON, IDENTITY, UNKNOWN, Symbols
from fstmorph.fst.transducer import Path, Transducer

__all__ = ["EPSILON", "IDENTITY", "UNKNOWN", "Builder", "Path", "Symbols", "Transducer", "TruncatedLookup"]
