"""lexd: lexicons of morphemes, and patterns that say in what order they come.

    PATTERNS
    Noun Number
    LEXICON Noun
    cat
    LEXICON Number
    <pl>:s

This maps `cat<pl>` to `cats`. `reading` finds the sections, with `entries` and `patterns` for their lines and `tags`
for what stands in square brackets. `network` builds the patterns, as the `lexd` command does with no options.
"""

from collections.abc import Sequence
from pathlib import Path

from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.entry_marks import LexiconBuilder
from fstmorph.grammar.lexd.network import build_network
from fstmorph.grammar.lexd.reading import LexdReader
from fstmorph.runtime.errors import Place


def read_lexd(compilation: Compilation, paths: Sequence[Path]) -> LexiconBuilder:
    """Read some lexd files as if they were one, and return what builds their network."""
    reader = LexdReader(compilation)
    for path in paths:
        reader.read(compilation.read(path))
    return lambda marks: build_network(compilation, reader.lexicons, reader.patterns, Place(str(paths[0])), marks)
