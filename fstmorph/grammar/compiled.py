"""What the process that compiles a grammar sends back, besides warnings and errors."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fstmorph.fst import Transducer
from fstmorph.grammar.row_sample import RowSample
from fstmorph.grammar.stems import Stem
from fstmorph.runtime.errors import Place


class Step(NamedTuple):
    """A part of the work that has just started. It is named in the error if it outgrows a limit."""

    description: str  # such as "the definition Vowel"
    place: Place


@dataclass(frozen=True, slots=True)
class Compiled:
    """A finished grammar."""

    transducer: Transducer  # from analyses to forms
    files: tuple[Path, ...]  # all that were read, included ones too
    is_table: bool  # every source was a UniMorph table
    reads_bytes: bool  # its characters stand for the bytes of UTF-8
    stems: tuple[Stem, ...]  # of its lexicons
    row_sample: RowSample | None = None  # if the project asks for `sampling`
