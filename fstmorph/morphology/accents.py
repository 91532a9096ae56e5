"""Spelling a query as a grammar spells its letters.

Unicode writes `é` as one character, or as `e` and a combining accent, and users may type either. A grammar means
whichever its author typed. So the spelling is chosen from the grammar alone, before any lookup. To try the other one
after a miss would be wrong: `~$[é]` rejects `café`, and would let `e` and an accent through as two unknown characters.

Most grammars have the symbols for just one spelling of a letter. Where one has them for several, its arcs decide:

- A lexicon means every spelling that its entries have. They may come from sources that were typed differently.
- A rule or a wildcard reads every spelling, mostly by accident. It means the one that it singles out.
  A lexicon beside it shows in the arcs that no wildcard leads to, and keeps the spellings of its entries.
"""

import math
import re
import unicodedata
import warnings
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from fstmorph.fst import Transducer
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.sequences import WILDCARD, Sequences
from fstmorph.fst.symbols import IDENTITY_LABEL, UNKNOWN_LABEL
from fstmorph.morphology.equivalents import (
    Equivalents,
    decompose,
    irregular_characters,
    is_part_of_letter,
    letter_pattern,
    letters_in,
)
from fstmorph.runtime.errors import TruncatedLookup, shorten
from fstmorph.runtime.kernels import Bools, as_text, offsets, ranges
from fstmorph.runtime.limits import MAX_SPELLINGS
from fstmorph.runtime.texts import Texts
from fstmorph.runtime.unicode import compose_accents

CACHED_LETTERS = 1 << 14  # a bound on memory, with room for all the syllables of Hangul
ENDLESS_RUN = 3  # no word has this many of one mark in a row, though a slip in a lexicon may have two
# Two bytes that may end a character of UTF-8. The letters and accents that end in them are rare.
ARBITRARY_BYTE = "\xbf"
OTHER_ARBITRARY_BYTE = "\xbe"


class _SpellingRank(NamedTuple):
    """A spelling's place among those of one letter. The least comes first."""

    hidden_accent_count: int  # accents that the grammar names, inside characters that it doesn't know
    has_unknown_characters: bool
    symbol_count: int


class Accents:
    """Spells queries for the input side of one transducer.

    If it `has_guesser`, it is taken to have a lexicon too, although it reads every spelling.
    """

    def __init__(self, transducer: Transducer, has_guesser: bool) -> None:
        self._transducer = transducer
        self._has_guesser = has_guesser
        self._spellings_of = lru_cache(CACHED_LETTERS)(self._choose_spellings)

    def spellings(self, text: str) -> list[str]:
        """Return the text as the grammar spells it, which is the same however its accents were typed.

        There are several spellings only if the grammar's lexicon has several for one of the letters.

        Warns:
            TruncatedLookup: There are too many to try. Those that spell all the letters alike are returned.
        """
        if text.isascii() and self._keeps_ascii:
            return [text]
        pieces = self._letter.split(compose_accents(text))  # every other one is a letter
        choices = [self._spellings_of(piece) if index % 2 else (piece,) for index, piece in enumerate(pieces)]
        if math.prod(map(len, choices)) <= MAX_SPELLINGS:
            return list(map("".join, product(*choices)))
        warnings.warn(f"{shorten(text)} has more spellings than are tried", TruncatedLookup, stacklevel=2)
        return ["".join(spellings[end] for spellings in choices) for end in (0, -1)]

    def may_respell(self, texts: Texts) -> Bools:
        """Return whether each text may have a spelling other than itself. This sieve is much faster than asking."""
        whole = as_text(texts.points)
        is_doubtful = np.zeros(len(texts.sizes), np.bool_)
        if whole.isascii() and self._keeps_ascii:
            return is_doubtful
        if not unicodedata.is_normalized("NFC", whole):
            is_doubtful[:] = [not unicodedata.is_normalized("NFC", text) for text in texts.strings()]
        letters = [*letters_in(texts), *self._whole_symbols]
        last_points = [ord(letter[-1]) for letter in letters if self._spellings_of(letter) != (letter,)]
        if last_points:
            places = np.flatnonzero(np.isin(texts.points, last_points))
            is_doubtful[np.searchsorted(texts.bounds, places, "right") - 1] = True
        return is_doubtful

    def decode(self, spelled: str) -> str:
        """Return the text that a string of the transducer's characters stands for."""
        return spelled

    @cached_property
    def _symbols(self) -> Sequence[str]:
        """The symbols that a query may hold, less those in ASCII."""
        names = (*self._transducer.symbols.characters, *sorted(self._transducer.readable))
        return [name for name in names if not name.isascii()]

    @cached_property
    def _whole_symbols(self) -> list[str]:
        """The symbols that are respelled as a whole, in NFC: those like `+Prés`, and those that NFC makes ASCII."""
        return [symbol for symbol in map(compose_accents, self._symbols) if len(symbol) > 1 or symbol.isascii()]

    @cached_property
    def _keeps_ascii(self) -> bool:
        """Whether no symbol is another way to write ASCII, as the Greek question mark is for the semicolon."""
        return not any(map(str.isascii, self._whole_symbols))

    @cached_property
    def _letter(self) -> re.Pattern[str]:
        return letter_pattern(self._whole_symbols)

    @cached_property
    def _equivalents(self) -> Equivalents:
        return Equivalents(self._symbols)

    @cached_property
    def _sequences(self) -> Sequences:
        return Sequences(self._transducer)

    @cached_property
    def _entries(self) -> Sequences:
        return Sequences(_before_wildcards(self._transducer))

    def _choose_spellings(self, letter: str) -> tuple[str, ...]:
        """Return the spellings of one letter that the grammar means."""
        spellings = sorted(self._equivalents.of(letter), key=self._rank)
        best = spellings[0]
        rivals = [spelling for spelling in spellings if self._unknown(spelling) == self._unknown(best)]
        if len(rivals) == 1:
            return (best,)
        if self._reads_by_accident(rivals):
            special = list(filter(self._is_special, rivals))
            in_entries = filter(self._is_in_entry, special[1:])
            return tuple(dict.fromkeys([*self._meant(special), *in_entries])) or (best,)
        return tuple(filter(self._is_listed, rivals)) or (best,)

    def _rank(self, spelling: str) -> _SpellingRank:
        """Return a sort key. A spelling should show the grammar the accents that it names, be known, and be short."""
        alphabet = self._transducer.symbols.labels
        unknown = self._unknown(spelling)
        hidden_accents = [part for part in decompose(unknown) if is_part_of_letter(part) and part in alphabet]
        return _SpellingRank(len(hidden_accents), bool(unknown), len(self._labels(spelling)))

    def _labels(self, spelling: str) -> list[int]:
        return [self._transducer.symbols.labels.get(symbol, WILDCARD) for symbol in self._transducer.segment(spelling)]

    def _unknown(self, spelling: str) -> str:
        """Return those of its characters that are outside the alphabet."""
        alphabet = self._transducer.symbols.labels
        return "".join(symbol for symbol in self._transducer.segment(spelling) if symbol not in alphabet)

    def _reads_by_accident(self, spellings: Sequence[str]) -> bool:
        """Return whether the letter's symbols come where anything may: beside a wildcard, or in an endless run."""
        longest = spellings[-1]
        signs = [self._labels(longest[-1] * ENDLESS_RUN), [WILDCARD, self._labels(longest)[-1]]]
        signs += [[self._labels(spelling)[0], WILDCARD] for spelling in spellings]
        return any(map(self._sequences.reads, signs))

    def _is_listed(self, spelling: str) -> bool:
        """Return whether some word has this spelling. Its base may be the end of a longer symbol, such as `aa`."""
        first, *rest = self._labels(spelling)
        symbols = self._transducer.symbols
        longer = [symbols.labels[name] for name in self._transducer.readable if name.endswith(symbols.names[first])]
        return any(self._sequences.reads([start, *rest]) for start in (first, *longer))

    def _is_in_entry(self, spelling: str) -> bool:
        """Return whether a lexicon beside a wildcard has this spelling: it matters before any wildcard is read."""
        *before, last = labels = self._labels(spelling)
        if not (self._sequences.reads([WILDCARD]) and self._entries.reads(labels)):
            return False
        return self._entries.tells_apart(before, last, WILDCARD)

    def _meant(self, special: Sequence[str]) -> tuple[str, ...]:
        """Return the first of the spellings that get special treatment, or all if they may be a lexicon's."""
        return tuple(special if self._has_guesser else special[:1])

    def _is_special(self, spelling: str) -> bool:
        """Return whether the grammar treats this spelling otherwise than arbitrary characters."""
        labels = self._labels(spelling)
        if len(labels) > 1:
            return any(self._sequences.singles_out_pair(first, second) for first, second in pairwise(labels))
        if self._sequences.reads(labels):
            return self._sequences.tells_apart([], labels[0], WILDCARD)
        # A letter that is on no arc is forbidden. One that is only written is how the other side spells.
        return not self._sequences.writes(labels[0])


class ByteAccents(Accents):
    """Spells queries for a transducer whose characters stand for the bytes of UTF-8. It has no letters to go by."""

    def spellings(self, text: str) -> list[str]:
        return list(map(_as_bytes, super().spellings(text)))

    def may_respell(self, texts: Texts) -> Bools:
        return np.array([not text.isascii() for text in texts.strings()], np.bool_)

    def decode(self, spelled: str) -> str:
        return spelled.encode("latin-1", "replace").decode(errors="replace")

    @cached_property
    def _symbols(self) -> Sequence[str]:
        return []

    @cached_property
    def _equivalents(self) -> Equivalents:
        return Equivalents(irregular_characters())

    def _choose_spellings(self, letter: str) -> tuple[str, ...]:
        """Return the spellings of a letter whose bytes the grammar treats specially, or else the letter as it is."""
        spellings = self._equivalents.of(letter)
        if len(spellings) == 1:
            return (letter,)
        counts = {spelling: self._count_special(spelling) for spelling in spellings}
        special = sorted(filter(counts.get, spellings), key=lambda spelling: (len(spelling), -counts[spelling]))
        return self._meant(special) or (letter,)

    def _count_special(self, spelling: str) -> int:
        """Return how many of its characters end in a byte that is told from an arbitrary one. A base doesn't count."""
        count = 0
        encode = self._transducer.symbols.encode
        for index, character in enumerate(spelling):
            is_base = index == 0 and len(spelling) > 1 and not is_part_of_letter(character)
            if is_base:
                continue
            spelled = _as_bytes(spelling[: index + 1])
            arbitrary = OTHER_ARBITRARY_BYTE if spelled.endswith(ARBITRARY_BYTE) else ARBITRARY_BYTE
            *before, last, other = encode(spelled + arbitrary).tolist()
            count += self._sequences.tells_apart(before, last, other)
        return count


def _before_wildcards(transducer: Transducer) -> Transducer:
    """Return the transducer without the arcs of the states that a path may reach after it has read a wildcard."""
    arcs = transducer.arcs
    follows_wildcard = np.zeros(len(arcs.finals), np.bool_)
    states = arcs.targets[np.isin(arcs.inputs, (IDENTITY_LABEL, UNKNOWN_LABEL))]
    while len(states := np.unique(states[~follows_wildcard[states]])):
        follows_wildcard[states] = True
        states = arcs.targets[ranges(arcs.starts[states], arcs.starts[states + 1] - arcs.starts[states])]
    starts = offsets(np.where(follows_wildcard, 0, np.diff(arcs.starts))).astype(np.int32)
    kept = ~follows_wildcard[arcs.sources()]
    part = Arcs(starts, arcs.inputs[kept], arcs.outputs[kept], arcs.targets[kept], arcs.weights[kept], arcs.finals)
    return Transducer(transducer.symbols, part)


def _as_bytes(text: str) -> str:
    """Return a character for each byte of the text in UTF-8."""
    return text.encode().decode("latin-1")
