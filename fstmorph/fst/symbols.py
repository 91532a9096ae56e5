"""A transducer's own alphabet, and the one place where text becomes labels.

While a grammar compiles, its symbols have other labels, from `grammar/calculus/labels.py`.

Besides its characters and multi-character symbols, every alphabet has epsilon and two symbols for
what lies outside it, as in foma and HFST (Hulden 2009). IDENTITY:IDENTITY copies any such character.
UNKNOWN reads any such character, and as output stands for one, which is spelled `?`.

In `Symbols(["b", "+Pl", "a"])`, those three have the labels 0 to 2, and `+Pl`, `a` and `b` have 3, 4 and 5.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np

from fstmorph.fst.flags import FLAG, flag_table
from fstmorph.runtime.kernels import Bools, Ints, code_points, offsets, sizes_of

# The names of the special symbols.
EPSILON_NAME = ""
UNKNOWN = "@_UNKNOWN_SYMBOL_@"
IDENTITY = "@_IDENTITY_SYMBOL_@"
SPECIAL = (EPSILON_NAME, UNKNOWN, IDENTITY)

# Their labels, which are their places in `SPECIAL`.
EPSILON_LABEL = 0  # reads or writes nothing; OpenFst fixes this number
UNKNOWN_LABEL = 1  # any character outside the alphabet
IDENTITY_LABEL = 2  # the same, but copied from one side to the other


class Symbols:
    """An alphabet. Its labels number the special symbols, then the multi-character ones, then the characters.

    Attributes:
        names: The symbol of each label.
        labels: The label of each symbol.
        multicharacter: The symbols of several characters, such as tags and flag diacritics, sorted.
        characters: The symbols of one character, sorted.
        first_character: The label at which the characters start.
    """

    def __init__(self, names: Iterable[str]) -> None:
        ordinary = sorted(set(names) - set(SPECIAL))
        self.multicharacter = tuple(name for name in ordinary if len(name) > 1)
        self.characters = tuple(name for name in ordinary if len(name) == 1)
        self.names = (*SPECIAL, *self.multicharacter, *self.characters)
        self.first_character = len(SPECIAL) + len(self.multicharacter)
        self.labels = {name: label for label, name in enumerate(self.names)}

    def __len__(self) -> int:
        return len(self.names)

    def encode(self, symbols: Iterable[str]) -> Ints:
        """Return the labels of a string's characters, or of a list of symbols.

        A character outside the alphabet gets the negative label `~code_point`, so that it can still be copied.
        """
        return np.array([self.labels.get(symbol) or ~ord(symbol) for symbol in symbols], np.int32)

    def encode_all(self, texts: Sequence[str], lasts: Sequence[int] = ()) -> tuple[Ints, Ints]:
        """Return the labels of the texts' characters end to end, and each text's bounds among them.

        `lasts` may have one more label to put after each text, such as its tag.
        """
        if not lasts:
            return self.of_code_points(code_points("".join(texts))), offsets(sizes_of(texts))
        with_placeholders = "\0".join([*texts, ""])
        labels = self.of_code_points(code_points(with_placeholders))
        bounds = offsets(sizes_of(texts) + 1)
        labels[bounds[1:] - 1] = lasts
        return labels, bounds

    def of_code_points(self, points: Ints) -> Ints:
        """Return the labels of characters that are given as code points, as `encode` would."""
        labels = self._by_code_point.take(points, mode="clip")
        return np.where(labels, labels, ~points)

    @cached_property
    def _by_code_point(self) -> Ints:
        """The label of each code point, or 0 if it has none. The last entry is 0, and stands for all that follow."""
        points = code_points("".join(self.characters))
        table = np.zeros(points.max(initial=0) + 2, np.int32)
        table[points] = np.arange(self.first_character, len(self))
        return table

    def mask(self, names: Iterable[str]) -> Bools:
        """Return, for each label, whether its symbol is among these names."""
        mask = np.zeros(len(self), np.bool_)
        mask[[self.labels[name] for name in names if name in self.labels]] = True
        return mask

    @cached_property
    def flags(self) -> Ints:
        """The `flag_table` of the labels up to the last flag diacritic. It is empty if there is none."""
        flag_labels = [label for label in range(self.first_character) if FLAG.fullmatch(self.names[label])]
        stop = flag_labels[-1] + 1 if flag_labels else 0
        return flag_table(self.names[:stop])

    @cached_property
    def spellings(self) -> tuple[Ints, Ints]:
        """How each label is spelled in an answer: all the code points end to end, and each label's bounds."""
        texts = list(map(spelling_of, self.names))
        return code_points("".join(texts)), offsets(sizes_of(texts))


def spelling_of(name: str) -> str:
    """Return how a symbol is spelled in an answer."""
    if name in (UNKNOWN, IDENTITY):
        return "?"
    return "" if FLAG.fullmatch(name) else name


def splitter(multicharacter: Iterable[str]) -> Callable[[str], list[str]]:
    """Return a function that splits text into symbols: the longest of these that fits, or else one character."""
    # The names are grouped by their first letter, so that the pattern rules most of them out with one comparison.
    by_initial: defaultdict[str, list[str]] = defaultdict(list)
    for name in sorted(multicharacter, key=len, reverse=True):
        by_initial[name[0]].append(re.escape(name[1:]))
    branches = [f"{re.escape(initial)}(?:{'|'.join(rests)})" for initial, rests in by_initial.items()]
    return re.compile("|".join([*branches, "."]), re.DOTALL).findall
