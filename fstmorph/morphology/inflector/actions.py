"""The numbers that stand for the inflector's actions and for letters. Saved weights depend on them."""

import unicodedata
from collections.abc import Iterable
from functools import cached_property

from fstmorph.runtime.frozen import frozen

# Actions.
END = 0  # end the word; it also stands for the action before the first
COPY = 1  # write the letter under the pointer, and move on
STEP = 2  # move on, and write nothing
WRITE = 3  # writing letter n, without moving, is WRITE + n

# Letters.
UNKNOWN = 0  # any character that training didn't have
EDGE = 1  # what the pointer stands on after the last letter
FIRST_LETTER = 2  # the letters that training had are numbered from here


def decomposed(text: str) -> str:
    """Return the text with its accents apart from their letters, so that an umlaut is one edit whatever the vowel."""
    return unicodedata.normalize("NFD", text)


@frozen(eq=False)
class Letters:
    """The characters that an inflector knows, numbered from `FIRST_LETTER`. Its length counts the numbers below too."""

    characters: str

    @staticmethod
    def of(words: Iterable[str]) -> "Letters":
        """Collect the characters of these words, as written and in small letters."""
        characters: set[str] = set()
        for word in words:
            characters.update(word, word.lower())
        return Letters("".join(sorted(characters)))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {letter: number for number, letter in enumerate(self.characters, FIRST_LETTER)}

    def __len__(self) -> int:
        return FIRST_LETTER + len(self.characters)

    def __getitem__(self, number: int) -> str:
        return self.characters[number - FIRST_LETTER]

    def encode(self, word: str) -> list[int]:
        """Return the number of each character as it is written. All must be known."""
        return [self._numbers[letter] for letter in word]

    def encode_source(self, word: str) -> list[int]:
        """Return the numbers that the network reads for a word: in small letters, and with an edge after it."""
        # `İ` is two characters in small letters, and the pointer needs one number for each of the word's.
        numbers = [self._numbers.get(letter.lower()[0], UNKNOWN) for letter in word]
        return [*numbers, EDGE]
