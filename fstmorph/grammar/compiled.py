"""What compiling gives."""

from dataclasses import dataclass

from fstmorph.fst import Transducer


@dataclass(frozen=True, slots=True)
class Compiled:
    transducer: Transducer  # from analyses to forms
    files: tuple[str, ...]
    is_table: bool
    reads_bytes: bool  # its characters stand for the bytes of UTF-8
