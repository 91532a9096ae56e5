"""Spelling a query as a grammar spells its letters.

Unicode writes `é` as one character, or as `e` and a combining accent. A grammar knows whichever its author typed,
and one that was imported from another tool may read the bytes of UTF-8. Users may type either way.
"""

import re
import unicodedata
from functools import cached_property

from fstmorph.fst import Transducer
from fstmorph.runtime.unicode import normalize

NOT_ASCII = re.compile("[^\0-\x7f]")


class Accents:
    """The ways to write a text for one transducer. With `reads_bytes`, each of its characters stands for a byte."""

    def __init__(self, transducer: Transducer, reads_bytes: bool) -> None:
        self._transducer = transducer
        self._reads_bytes = reads_bytes

    @cached_property
    def letters(self) -> frozenset[str]:
        """The characters of all the transducer's symbols."""
        return frozenset("".join(self._transducer.symbols.names))

    def spellings(self, text: str) -> list[str]:
        """Return the text as it is, composed and decomposed: first the one with the fewest unknown characters."""
        if text.isascii():
            return [text]
        composed = normalize(text)
        for usual, unusual in self._unusual_letters:
            composed = composed.replace(usual, unusual)
        spellings = list(dict.fromkeys((text, composed, unicodedata.normalize("NFD", text))))
        if self._reads_bytes:
            return [spelling.encode().decode("latin-1") for spelling in spellings]
        return sorted(spellings, key=lambda spelling: sum(letter not in self.letters for letter in spelling))

    def has_one_spelling(self, text: str) -> bool:
        """Return whether no other way to write the accents in this text could have answers."""
        if text.isascii():
            return True
        if self._reads_bytes or self._unusual_letters or normalize(text) != text:
            return False
        for letter in set(NOT_ASCII.findall(text)):
            decomposed = unicodedata.normalize("NFD", letter)
            if decomposed != letter and (self._transducer.is_open or self.letters.issuperset(decomposed)):
                return False
        return True

    def decode(self, spelled: str) -> str:
        """Return the text that a string of the transducer's characters stands for."""
        if self._reads_bytes:
            return spelled.encode("latin-1", "replace").decode(errors="replace")
        return spelled

    @cached_property
    def _unusual_letters(self) -> list[tuple[str, str]]:
        """The characters that normalizing turns into something the transducer lacks, each after its normal form."""
        characters = self._transducer.symbols.characters
        return [(normalize(letter), letter) for letter in characters if normalize(letter) not in self.letters]
