"""Binary files, told apart by their first bytes: foma's, OpenFst's, FAR archives and hfst's."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

import pywrapfst

from fstmorph.fst.openfst import MAGIC
from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.machines import foma
from fstmorph.grammar.machines.numbered import from_openfst
from fstmorph.runtime.errors import GrammarError, Place, did_you_mean

GZIP, HFST, OPENFST = b"\x1f\x8b", b"HFST\0", MAGIC.to_bytes(4, "little")
FARS = tuple(magic.to_bytes(4, "little") for magic in (2125656924, 5656924))  # a table, and a list
THRAX_SYMBOLS = "*StringFstSymbolTable"
USUAL_NAMES = ("generator", "grammar", "morphology", "fst", "main", "inflector")


def is_binary(start: bytes) -> bool:
    return start.startswith((GZIP, HFST, OPENFST, foma.HEADER, *FARS))


def read_binary(compilation: Compilation, path: Path) -> Iterator[tuple[str, Net]]:
    """Each network, with its name if it has one."""
    place, content = Place(str(path)), compilation.bytes_of(path)
    try:
        if content.startswith((GZIP, foma.HEADER)):
            yield from foma.read_foma(compilation, path, content)
        elif content.startswith(FARS):
            yield _from_archive(compilation, path, place)
        elif content.startswith(HFST):
            yield "", _from_hfst(compilation, path, content)
        elif content.startswith(OPENFST):
            yield "", from_openfst(compilation, pywrapfst.Fst.read_from_string(content), {}, place)
        else:
            problem = "this isn't a file of foma, OpenFst or hfst. Write the machine as AT&T text, and name that .att."
            raise GrammarError(problem, place)
    except (pywrapfst.FstError, UnicodeError):
        raise GrammarError(
            "OpenFst cannot read this file. It may be cut short or damaged; write it again.", place
        ) from None


def _from_archive(compilation: Compilation, path: Path, place: Place) -> tuple[str, Net]:
    fsts = dict(iter(pywrapfst.FarReader.open(str(path))))
    holder = fsts.pop(THRAX_SYMBOLS, None)
    table = None if holder is None else holder.input_symbols()
    name = choose_entry(compilation, fsts, place)
    if name is None:
        listed = ", ".join(list(fsts)[:20]) or "nothing"
        raise GrammarError(f"the archive holds {listed}. Name the one to use with --entry.", place)
    return name, from_openfst(compilation, fsts[name], {} if table is None else dict(iter(table)), place)


def choose_entry(compilation: Compilation, names: Collection[str], place: Place) -> str | None:
    """The one that the user named, the only one, or one with a usual name."""
    if entry := compilation.project.entry:
        if entry not in names:
            advice = did_you_mean(entry, names) or f" It has {', '.join(list(names)[:20]) or 'none'}."
            raise GrammarError(f"there is no FST named {entry}.{advice}", place)
        return entry
    usual = [name for wanted in USUAL_NAMES for name in names if name.lower() == wanted]
    return next(iter(names)) if len(names) == 1 else next(iter(usual), None)


def _from_hfst(compilation: Compilation, path: Path, content: bytes) -> Net:
    """Its header is a length and then names and values; another library's own format follows."""
    place, start = Place(str(path)), 8 + int.from_bytes(content[5:7], "little")
    if len(re.findall(rb"HFST\0..\0version\0", content, re.DOTALL)) > 1:
        raise GrammarError("this holds several transducers. For two-level rules, give the .twolc file itself.", place)
    if content.startswith(OPENFST, start):
        fst = pywrapfst.VectorFst.read_from_string(content[start:]).copy()
        return from_openfst(
            compilation, fst.set_output_symbols(fst.input_symbols()), {}, place
        )  # one table serves both
    if content.startswith((GZIP, foma.HEADER), start):
        return next(foma.read_foma(compilation, path, content[start:]))[1]
    raise GrammarError(
        "hfst's optimized-lookup and SFST formats aren't supported. Convert it with hfst-fst2txt.", place
    )
