"""Pretrained word vectors in fastText's text format: an optional line of sizes, then a word and its numbers on each."""

from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import Source, name_of, read_lines
from fstmorph.runtime.kernels import Floats
from fstmorph.runtime.unicode import normalize

COMMONEST = 100_000  # the file's first words, which are kept whether the corpus has them or not
WIDTH = 100  # longer vectors are reduced to this


@dataclass(frozen=True, slots=True)
class Vectors:
    words: list[str]
    values: Floats  # [words, width]

    @staticmethod
    def read(source: Source, wanted: Container[str], encoding: str) -> "Vectors":
        """The file's first words, which are its commonest, and the wanted ones; along their main axes."""
        name, rows, width, promised, count = name_of(source), dict[str, Floats](), 0, 0, 0
        if name.lower().removesuffix(".gz").endswith(".bin"):
            raise InputError("this is fastText's binary model. Give its text file, which ends in .vec.", Place(name))
        for number, line in read_lines(source, encoding):
            word, _, rest = line.strip(" \t\r\n").replace("\t", " ").partition(" ")
            if not (count or width) and word.isdecimal() and rest.strip().isdecimal():
                promised, width = int(word), int(rest)
            elif word:
                count += 1
                if len(rows) < COMMONEST or normalize(word) in wanted:
                    row = _numbers(rest, width, Place(name, number))
                    width = len(rows.setdefault(normalize(word), row))
        if count < max(promised, 1):
            problem = (
                f"the file has {count:,} vectors, but its first line says {promised:,}"
                if promised
                else "the file has no vectors"
            )
            raise InputError(f"{problem}. Fetch it again, or mend that line.", Place(name))
        if not any(word in wanted for word in rows):
            raise InputError("no word of the corpus has a vector here. Check the file's language.", Place(name))
        return Vectors(list(rows), _reduced(np.stack(list(rows.values()))))


def _numbers(text: str, width: int, place: Place) -> Floats:
    try:
        with np.errstate(over="ignore"):
            row = np.array(text.split(), np.float32)
    except ValueError:
        row = np.zeros(0, np.float32)
    if not len(row) or len(row) != (width or len(row)) or not np.isfinite(row).all():
        raise InputError(
            f"expected a word and then {width or 'its'} numbers, parted by spaces, as in a .vec file.", place
        )
    return row


def _reduced(values: Floats) -> Floats:
    values = values / (np.abs(values).max() + 1e-30)
    values /= np.linalg.norm(values, axis=1, keepdims=True) + 1e-9
    values -= values.mean(0)
    projected = values @ np.linalg.eigh(values.T @ values)[1][:, ::-1][:, :WIDTH]
    return np.asarray(projected / (projected.std() + 1e-9))
