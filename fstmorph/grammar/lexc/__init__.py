"""lexc: lexicons of morphemes, each entry naming the lexicon that may follow it."""

from collections.abc import Sequence
from pathlib import Path

from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.lexc.network import build
from fstmorph.grammar.lexc.reading import Reader
from fstmorph.grammar.regex.evaluation import Environment
from fstmorph.runtime.errors import Place


def compile_lexc(environment: Environment, paths: Sequence[Path]) -> Net:
    """Several files are read as if they were one."""
    compilation, reader = environment.compilation, Reader(environment)
    for path in paths:
        reader.read(compilation.read(path))
    place = Place(str(paths[0]))
    compilation.announce("the lexicon", place)
    return build(compilation, reader.lexicons, reader.symbols, place)
