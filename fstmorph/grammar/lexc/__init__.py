"""lexc: lexicons of morphemes, each entry naming the lexicon that may follow it.

    Multichar_Symbols +Pl
    LEXICON Root
    cat Noun ;
    LEXICON Noun
    +Pl:s # ;

This maps `cat+Pl` to `cats`. A word starts in `Root` and ends at `#`. `reading` finds the sections among the `tokens`,
`entries` reads each entry, and `symbols` splits its text into symbols. `network` joins the entries, and `continuations`
reports those that end up in no word.
"""

from collections.abc import Sequence
from pathlib import Path

from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.lexc.network import build_network
from fstmorph.grammar.lexc.reading import LexcReader
from fstmorph.grammar.regex.evaluation import Environment
from fstmorph.runtime.errors import Place


def compile_lexc(environment: Environment, paths: Sequence[Path]) -> Net:
    """Return the network of some lexc files, which are read as if they were one."""
    compilation = environment.compilation
    reader = LexcReader(environment, [compilation.read(path) for path in paths])
    reader.read()
    place = Place(str(paths[0]))
    compilation.announce("the lexicon", place)
    return build_network(compilation, reader.lexicons, reader.declared_symbols, place)
