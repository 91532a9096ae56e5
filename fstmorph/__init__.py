"""Morphology in context: transducers propose forms, and a neural CRF chooses among them.

>>> import fstmorph
>>> fstmorph.load().inflect("two {cat} are sitting")
'two cats are sitting'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fstmorph.messages.values import Value
from fstmorph.runtime.errors import (
    BadItemWarning,
    ConstraintError,
    DependencyError,
    FstmorphError,
    GrammarError,
    GrammarWarning,
    InputError,
    LanguageWarning,
    ModelError,
    OutputError,
    TrainingWarning,
    TruncatedLookup,
)
from fstmorph.runtime.version import __version__
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tags import Tag

if TYPE_CHECKING:
    from fstmorph.developing.coverage import Coverage, coverage
    from fstmorph.developing.differences import Comparison, diff
    from fstmorph.developing.tracing import trace
    from fstmorph.exporting.folder import export
    from fstmorph.grammar.tracing.report import Trace
    from fstmorph.lattice import Hypothesis, Lattice
    from fstmorph.messages.checking import Finding
    from fstmorph.pipeline.model import Model, load
    from fstmorph.pipeline.template import Template
    from fstmorph.text.corpus import read_sentences
    from fstmorph.text.corpus.text import escape
    from fstmorph.text.tokenizer import Tokenizer
    from fstmorph.training.compiling import compile
    from fstmorph.training.features_table import draft_features
    from fstmorph.training.train import train

# These bring numpy with them, and wait until they are used.
_LAZY = {
    "Comparison": "developing.differences",
    "Coverage": "developing.coverage",
    "Finding": "messages.checking",
    "Hypothesis": "lattice",
    "Lattice": "lattice",
    "Model": "pipeline.model",
    "Template": "pipeline.template",
    "Tokenizer": "text.tokenizer",
    "Trace": "grammar.tracing.report",
    "compile": "training.compiling",
    "coverage": "developing.coverage",
    "diff": "developing.differences",
    "draft_features": "training.features_table",
    "escape": "text.corpus.text",
    "export": "exporting.folder",
    "load": "pipeline.model",
    "read_sentences": "text.corpus",
    "trace": "developing.tracing",
    "train": "training.train",
}

__all__ = [
    "BadItemWarning",
    "Comparison",
    "ConstraintError",
    "Coverage",
    "DependencyError",
    "Finding",
    "FstmorphError",
    "GrammarError",
    "GrammarWarning",
    "Hypothesis",
    "InputError",
    "LanguageWarning",
    "Lattice",
    "Model",
    "ModelError",
    "OutputError",
    "Sentence",
    "Tag",
    "Template",
    "Tokenizer",
    "Trace",
    "TrainingWarning",
    "TruncatedLookup",
    "Value",
    "Word",
    "__version__",
    "compile",
    "coverage",
    "diff",
    "draft_features",
    "escape",
    "export",
    "load",
    "read_sentences",
    "trace",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return __all__
