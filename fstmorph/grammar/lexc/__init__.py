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

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.entry_marks import LexiconBuilder
from fstmorph.grammar.lexc.network import build_network
from fstmorph.grammar.lexc.reading import LexcReader, Lexicon
from fstmorph.grammar.regex.evaluation import Environment
from fstmorph.grammar.reuse import lexicon_of
from fstmorph.grammar.source import unescaped
from fstmorph.grammar.stems import Stem, is_lemma
from fstmorph.runtime.errors import Place
from fstmorph.runtime.files import opened

# A < that starts a word, or a section of definitions. Each choice starts with a known character, for speed.
MAY_HAVE_REGEX = re.compile(r"<(?<![^\s;\ufeff]<)|[Dd](?i:efinitions|eclarations)")
LEMMA = re.compile(r"[^+%@<\[{^]++(?!%[ -])")  # up to the first tag, unless more words follow


def compile_lexc(environment: Environment, paths: Sequence[Path]) -> Net:
    """Return the network of some lexc files, which are read as if they were one."""
    return lexicon_of(environment, paths, partial(_read, paths), _usable(environment, paths))


def _usable(environment: Environment, paths: Sequence[Path]) -> object:
    """Return all that a script has made which the files' regular expressions may use."""
    if not (environment.definitions or environment.functions or environment.saved):
        return ()
    compilation = environment.compilation
    if not any(_may_have_regex(path, compilation.project.encoding) for path in paths):
        return ()
    text = "".join(compilation.read(path).text for path in paths)
    functions = [(name, function.parameters, function.body) for name, function in environment.functions.items()]
    text = unescaped(text) + repr(functions)
    definitions = [(name, net) for name, net in environment.definitions.items() if name in text]
    return functions, definitions, list(environment.saved.items()) if '@"' in text or "@bin" in text else ()


def _may_have_regex(path: Path, encoding: str) -> bool:
    """Search a file as a whole, which is far quicker than reading it with the checks of each line."""
    with opened(path, encoding) as stream:
        return MAY_HAVE_REGEX.search(stream.read().decode(encoding, errors="replace")) is not None


def _read(paths: Sequence[Path], environment: Environment) -> LexiconBuilder:
    compilation = environment.compilation
    reader = LexcReader(environment, [compilation.read(path) for path in paths])
    reader.read()
    place = Place(str(paths[0]))
    compilation.announce("the lexicon", place)
    compilation.stems += _stems(reader.lexicons)
    return partial(build_network, compilation, reader.lexicons, reader.declared_symbols, place)


def _stems(lexicons: Mapping[str, Lexicon]) -> Iterator[Stem]:
    for lexicon in lexicons.values():
        for entry in lexicon.entries:
            if (lemma := LEMMA.match(entry.upper)) and is_lemma(lemma[0]):
                written = entry.upper if entry.lower == entry.upper else f"{entry.upper}:{entry.lower}"
                yield Stem(lemma[0], written, entry.continuation)
