"""Morphology in context: transducers propose forms, and a neural CRF chooses among them.

>>> import fstmorph
>>> fstmorph.load().inflect("two {cat} are sitting")
'two cats are sitting'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fstmorph.errors import (
    ConstraintError,
    DependencyError,
    FstmorphError,
    GrammarError,
    GrammarWarning,
    InputError,
    ModelError,
    OutputError,
    TruncatedLookup,
)
from fstmorph.sentence import Sentence, Word
from fstmorph.tags import Tag
from fstmorph.version import __version__

if TYPE_CHECKING:
    from fstmorph.compiling import compile
    from fstmorph.corpus import read_sentences
    from fstmorph.exporting.folder import export
    from fstmorph.lattice import Hypothesis, Lattice
    from fstmorph.model import Model, load
    from fstmorph.tokenizer import Tokenizer
    from fstmorph.training.pipeline import train

# These bring numba with them, and wait until they are used.
_LAZY = {
    "Hypothesis": "lattice",
    "Lattice": "lattice",
    "Model": "model",
    "Tokenizer": "tokenizer",
    "compile": "compiling",
    "export": "exporting.folder",
    "load": "model",
    "read_sentences": "corpus",
    "train": "training.pipeline",
}

__all__ = [
    "ConstraintError",
    "DependencyError",
    "FstmorphError",
    "GrammarError",
    "GrammarWarning",
    "Hypothesis",
    "InputError",
    "Lattice",
    "Model",
    "ModelError",
    "OutputError",
    "Sentence",
    "Tag",
    "Tokenizer",
    "TruncatedLookup",
    "Word",
    "__version__",
    "compile",
    "export",
    "load",
    "read_sentences",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return __all__
