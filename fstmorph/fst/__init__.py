"""Weighted transducers: compiled with Pynini, run from flat arrays."""

from fstmorph.fst.builder import Builder
from fstmorph.fst.symbols import EPSILON, IDENTITY, UNKNOWN, Symbols
from fstmorph.fst.transducer import Path, Transducer
from fstmorph.runtime.errors import TruncatedLookup

__all__ = ["EPSILON", "IDENTITY", "UNKNOWN", "Builder", "Path", "Symbols", "Transducer", "TruncatedLookup"]
