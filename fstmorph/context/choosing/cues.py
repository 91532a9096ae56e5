"""What the chooser sees of a word and of its readings, as records of numbers.

`ev<n><loc>+i<cop>` has the *pattern* `n loc+i cop`, which is all of it but the first lemma. Its *parts* are the
pattern itself, each tag, each two neighbouring tags, and the joined word `i`.

A *cue* is a name that has a vector in the network. A *code* is a checksum, by which the linear model knows a name.
"""

import struct
import zlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fstmorph.context.scorers.crf.vocabulary import BAG_SIZE, SHAPE, UNKNOWN, cues_of, key_of
from fstmorph.runtime.caching import CACHED_WORDS
from fstmorph.runtime.kernels import Ints, offsets, ranges
from fstmorph.text.morphemes import Morpheme, Morphemes
from fstmorph.text.streams import Cohort

MOST_PARTS = 32  # of a reading; a longer one keeps its first and its last
SYMBOL_COST = 0.3  # of each tag and morpheme, where nothing else tells readings apart; chosen on dev sets
UNKNOWN_READING = (Morpheme("", ("*",)),)  # stands for the readings of a word that has none

WORD_CODES = ("form", "shape", "ending1", "ending2", "ending3", "ending4", "patterns", "classes")
READING_CODES = ("pattern", "class", "subclass", "last", "lexeme")
OWN_CODES = 6  # of what a reading says together with its word's form
WORD = np.dtype([("cues", "i4", BAG_SIZE), *((name, "u4") for name in WORD_CODES)])
READING = np.dtype(
    [
        ("parts", "i4", MOST_PARTS),
        ("symbols", "i4"),
        *((name, "u4") for name in READING_CODES),
        ("own", "u4", OWN_CODES),
        ("lemma_cues", "i4", 2),
        ("log_prior", "f4"),
    ]
)
_WORD = struct.Struct(f"{BAG_SIZE}i{len(WORD_CODES)}I")
_OF_PATTERN = struct.Struct(f"{MOST_PARTS + 1}i{len(READING_CODES) - 1}I")
_OF_LEMMA = struct.Struct(f"{1 + OWN_CODES}I2if")


def pattern_of(reading: Morphemes) -> Morphemes:
    """Return a reading without its first lemma."""
    first, *others = reading
    return Morpheme("", first.tags), *(Morpheme(lemma.lower(), tags) for lemma, tags in others)


def class_of(reading: Morphemes) -> str:
    """Return a reading's first tag, which in most analyzers is its part of speech."""
    return "".join(reading[0].tags[:1])


def lexeme_of(form: str, reading: Morphemes) -> str:
    """Return a reading's lemma with its class: `cat n`."""
    return f"{key_of(reading[0].lemma or form)} {class_of(reading)}"


def lemma_cues(form: str, reading: Morphemes) -> tuple[str, str]:
    return f"L{key_of(reading[0].lemma or form)}", f"X{lexeme_of(form, reading)}"


def symbol_count(reading: Morphemes) -> int:
    return sum(1 + len(morpheme.tags) for morpheme in reading)


def parts_of(pattern: Morphemes) -> list[str]:
    """Return the names of a pattern's parts. Those of a joined word differ from the first word's."""
    parts = [f"={_name(pattern)}", f"#{len(pattern)}"]
    for index, (lemma, tags) in enumerate(pattern):
        place = "+" if index else "."
        if index:
            parts.append(f"&{lemma}")
        for before, tag in pairwise(("^", *tags)):
            parts += [place + tag, f"{place}{before} {tag}"]
        parts.append(f"{place}{' '.join(tags[-1:])} $")
    parts = list(dict.fromkeys(parts))
    return parts if len(parts) <= MOST_PARTS else parts[: MOST_PARTS // 4] + parts[-3 * MOST_PARTS // 4 :]


def _name(pattern: Morphemes) -> str:
    return "+".join(" ".join((lemma, *tags)) for lemma, tags in pattern)


def _code(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


class Encoded(NamedTuple):
    """Some distinct words. Word i has the readings from `starts[i]` up to `starts[i + 1]`, and at least one."""

    words: NDArray[Any]  # of `WORD`
    readings: NDArray[Any]  # of `READING`
    starts: Ints

    def of_rows(self, rows: Ints) -> "Encoded":
        sizes = self.starts[rows + 1] - self.starts[rows]
        return Encoded(self.words[rows], self.readings[ranges(self.starts[rows], sizes)], offsets(sizes))


class _Pattern(NamedTuple):
    name: str
    packed: bytes
    symbols: int


class Encoder:
    """Turns cohorts into records.

    Attributes:
        cues: The cues of forms and lemmas, by number. The first is for the unknown ones.
        parts: The same for the parts of patterns.
        lexemes: The log probability of each known lexeme within its class.
        classes: That of an unknown lexeme, for each class.
    """

    def __init__(
        self, cues: Sequence[str], parts: Sequence[str], lexemes: Mapping[str, float], classes: Mapping[str, float]
    ) -> None:
        self.cues = cues
        self.parts = parts
        self.lexemes = lexemes
        self.classes = classes
        self._cue_numbers = {cue: number for number, cue in enumerate(cues)}
        self._part_numbers = {part: number for number, part in enumerate(parts)}
        self._packed = lru_cache(CACHED_WORDS)(self._pack)
        self._pattern = lru_cache(CACHED_WORDS)(self._find_pattern)

    def encode(self, cohorts: Sequence[Cohort]) -> Encoded:
        packed = list(map(self._packed, cohorts))
        words = np.frombuffer(b"".join([word for word, _ in packed]), WORD)
        readings = np.frombuffer(b"".join([of_word for _, of_word in packed]), READING)
        return Encoded(words, readings, offsets(np.array([len(of_word) for _, of_word in packed]) // READING.itemsize))

    def _pack(self, cohort: Cohort) -> tuple[bytes, bytes]:
        """Return the record of a word, and those of its readings."""
        form = cohort.form or "_"
        key = key_of(form)
        cues = cues_of(form)
        readings = cohort.readings or (UNKNOWN_READING,)
        patterns = [self._pattern(pattern_of(reading)) for reading in readings]
        names = (
            key,
            cues[SHAPE],
            *(key[-length:] for length in (1, 2, 3, 4)),
            "/".join(sorted({pattern.name for pattern in patterns})),
            "/".join(sorted(set(map(class_of, readings)))),
        )
        word = _WORD.pack(*[self._cue_numbers.get(cue, UNKNOWN) for cue in cues], *map(_code, names))
        of_readings = [self._pack_reading(form, *pair) for pair in zip(readings, patterns, strict=True)]
        return word, b"".join(of_readings)

    def _pack_reading(self, form: str, reading: Morphemes, pattern: _Pattern) -> bytes:
        lemma = key_of(reading[0].lemma or form)
        lexeme = lexeme_of(form, reading)
        own = (
            lemma,
            f"{lemma} {pattern.name}",
            f"{lemma} {reading[0].tags[:2]}",
            f"{key_of(form)} {lemma}",
            f"{len(form) - len(lemma)}",
            f"{form[0].isupper()} {reading[0].lemma[:1].isupper()}",
        )
        cues = [self._cue_numbers.get(cue, UNKNOWN) for cue in lemma_cues(form, reading)]
        log_prior = self.lexemes.get(lexeme, self.classes.get(class_of(reading), 0.0)) - SYMBOL_COST * pattern.symbols
        return pattern.packed + _OF_LEMMA.pack(_code(lexeme), *map(_code, own), *cues, log_prior)

    def _find_pattern(self, pattern: Morphemes) -> _Pattern:
        name = _name(pattern)
        parts = [self._part_numbers.get(part, UNKNOWN) for part in parts_of(pattern)]
        parts += [UNKNOWN] * (MOST_PARTS - len(parts))
        names = name, class_of(pattern), " ".join(pattern[0].tags[:2]), f"{pattern[-1].tags[-1:]} {len(pattern)}"
        symbols = symbol_count(pattern)
        return _Pattern(name, _OF_PATTERN.pack(*parts, symbols, *map(_code, names)), symbols)
