"""Weighted transducers: compiled with Pynini, run from flat arrays.

A `Transducer` is an alphabet (`symbols`) with states and arcs (`arcs`). `builder` makes one from paths, and `openfst`
converts one to and from Pynini. A lookup is a `request`, which `walk` answers with the help of `lookahead` and `flags`.
Of a query with too many answers for that, `best_paths` gives the best. Compiling a large grammar uses
`composing`, `determinizing` and `merging`.
"""

from fstmorph.fst.builder import Builder
from fstmorph.fst.symbols import EPSILON_NAME, IDENTITY, UNKNOWN, Symbols
from fstmorph.fst.transducer import Path, Transducer
from fstmorph.runtime.errors import TruncatedLookup

__all__ = ["EPSILON_NAME", "IDENTITY", "UNKNOWN", "Builder", "Path", "Symbols", "Transducer", "TruncatedLookup"]
