"""Binary files, told apart by their first bytes: foma's, OpenFst's, FAR archives and hfst's."""

import re
from collections.abc import Collection
from pathlib import Path

import pywrapfst

from fstmorph.fst.openfst import MAGIC
from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.machines import foma
from fstmorph.grammar.machines.numbered import from_openfst, names_in
from fstmorph.grammar.machines.optimized_lookup import read_optimized_lookup
from fstmorph.grammar.machines.rows import NamedNet
from fstmorph.runtime.errors import GrammarError, Place, did_you_mean

GZIP_SIGNATURE = b"\x1f\x8b"
FOMA_SIGNATURES = (GZIP_SIGNATURE, foma.HEADER)
HFST_SIGNATURE = b"HFST\0"
LTTOOLBOX_SIGNATURE = b"LTTB"
OPENFST_SIGNATURE = MAGIC.to_bytes(4, "little")
# OpenFst's magic numbers for its two kinds of archive.
FAR_TABLE_SIGNATURE = (2125656924).to_bytes(4, "little")
FAR_LIST_SIGNATURE = (5656924).to_bytes(4, "little")
FAR_SIGNATURES = (FAR_TABLE_SIGNATURE, FAR_LIST_SIGNATURE)
SIGNATURE_BYTES = 64  # more than the longest signature, with the type in hfst's header

# hfst's header is its signature, a length in two bytes, a NUL, and then that many bytes of names and values.
HFST_HEADER = re.compile(rb"HFST\0..\0version\0", re.DOTALL)
HFST_LENGTH = slice(5, 7)  # where the length is
HFST_FIXED_BYTES = 8  # before the names and values

THRAX_SYMBOLS = "*StringFstSymbolTable"  # the archive's key for an FST whose table names the bracketed symbols
USUAL_NAMES = ("generator", "grammar", "morphology", "fst", "main", "inflector")  # in order of preference
MAX_LISTED_NAMES = 20  # in a message; a judgement


def is_binary(start: bytes) -> bool:
    """Return whether a file's first bytes are those of a compiled machine."""
    return start.startswith((*FOMA_SIGNATURES, HFST_SIGNATURE, OPENFST_SIGNATURE, *FAR_SIGNATURES))


def read_binary(compilation: Compilation, path: Path) -> list[NamedNet]:
    """Return all the networks of a foma file, the chosen one of an archive, or the only one of another file."""
    place = Place(str(path))
    content = compilation.bytes_of(path)
    try:
        if content.startswith(FOMA_SIGNATURES):
            return list(foma.read_foma(compilation, path, content))
        if content.startswith(FAR_SIGNATURES):
            return [_read_archive(compilation, path)]
        if content.startswith(HFST_SIGNATURE):
            return [NamedNet("", _read_hfst(compilation, path, content))]
        if content.startswith(OPENFST_SIGNATURE):
            return [NamedNet("", from_openfst(compilation, pywrapfst.Fst.read_from_string(content), {}, place))]
    except (pywrapfst.FstError, UnicodeError):
        problem = "OpenFst cannot read this file. It may be cut short or damaged; write it again."
        raise GrammarError(problem, place) from None
    if content.startswith(LTTOOLBOX_SIGNATURE):
        problem = "this is a file of lttoolbox. Convert it with lt-print, name that .att, and give --invert."
        raise GrammarError(problem, place)
    problem = "this isn't a file of foma, OpenFst or hfst. Write the machine as AT&T text, and name that .att."
    raise GrammarError(problem, place)


def choose_entry(compilation: Compilation, names: Collection[str], place: Place) -> str | None:
    """Return which of several FSTs to take: the one that the user named, the only one, or one with a usual name."""
    if entry := compilation.project.entry:
        if entry not in names:
            advice = did_you_mean(entry, names) or f" It has {_listed(names) or 'none'}."
            raise GrammarError(f"there is no FST named {entry}.{advice}", place)
        return entry
    if len(names) == 1:
        return next(iter(names))
    for usual_name in USUAL_NAMES:
        for name in names:
            if name.lower() == usual_name:
                return name
    return None


def _listed(names: Collection[str]) -> str:
    return ", ".join(list(names)[:MAX_LISTED_NAMES])


def _read_archive(compilation: Compilation, path: Path) -> NamedNet:
    """Return the chosen machine of a FAR archive, with Thrax's generated symbols if the archive has them."""
    place = Place(str(path))
    fsts = dict(iter(pywrapfst.FarReader.open(str(path))))
    symbol_holder = fsts.pop(THRAX_SYMBOLS, None)
    name = choose_entry(compilation, fsts, place)
    if name is None:
        raise GrammarError(f"the archive holds {_listed(fsts) or 'nothing'}. Name the one to use with --entry.", place)
    generated = None if symbol_holder is None else names_in(symbol_holder.input_symbols())
    return NamedNet(name, from_openfst(compilation, fsts[name], generated or {}, place))


def _read_hfst(compilation: Compilation, path: Path, content: bytes) -> Net:
    """Return the network of an hfst file, which is a header and then a machine in another library's format."""
    place = Place(str(path))
    if len(HFST_HEADER.findall(content)) > 1:
        raise GrammarError("this holds several transducers. For two-level rules, give the .twolc file itself.", place)
    body = content[HFST_FIXED_BYTES + int.from_bytes(content[HFST_LENGTH], "little") :]
    if body.startswith(OPENFST_SIGNATURE):
        fst = pywrapfst.VectorFst.read_from_string(body).copy()
        fst.set_output_symbols(fst.input_symbols())  # one table serves both sides
        return from_openfst(compilation, fst, {}, place)
    if body.startswith(FOMA_SIGNATURES):
        return next(foma.read_foma(compilation, path, body)).net
    if is_optimized_lookup(content):
        return read_optimized_lookup(compilation, body, place)
    raise GrammarError("hfst's SFST format isn't supported. Convert it with hfst-fst2txt.", place)


def is_optimized_lookup(content: bytes) -> bool:
    """Return whether a file's first bytes are those of hfst's optimized-lookup format."""
    return content.startswith(HFST_SIGNATURE) and b"\0type\0HFST_OL" in content[:SIGNATURE_BYTES]
