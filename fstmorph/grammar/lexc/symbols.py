"""Splitting the text of lexc entries into symbols.

The `Multichar_Symbols` section, which declares them, is read in `reading.py`.

The longest declared symbol is taken wherever there is one, and else a character. `0` stands for nothing, and `%0` is
the digit. With `+Pl` declared, `cat0+Pl` is `c`, `a`, `t`, epsilon and `+Pl`.
"""

import re
from collections import Counter
from collections.abc import Collection

from fstmorph.fst.symbols import EPSILON_NAME, IDENTITY, UNKNOWN, splitter
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.lexc.entries import LexcEntry
from fstmorph.grammar.source import ESCAPE, unescaped
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.runtime.errors import GrammarError, Place, shorten
from fstmorph.runtime.limits import MAX_WORD_CHARACTERS

DIGIT_ZERO = "\0"  # stands for %0 once the escapes are gone; no source holds a NUL
EPSILON_SPELLINGS = ("0", "@0@", "@_EPSILON_SYMBOL_@")
# +Pl, <pl>, {A}, [Pl], ^Weak or @U.Case.Gen@
TAG_LIKE = re.compile(r"\+\w[\w/]*|<[^<>\s]+>|\{[^{}\s]+\}|\[[^\[\]\s]+\]|\^[A-Z]\w+|@[A-Z]\.[^@\s]+@")
ZERO_IN_NUMBER = re.compile(r"[1-9\0]0|0[1-9\0]")  # an unescaped 0 beside a digit
SHORTEST_STEM = 3  # fewer letters after a declared `+P` are taken for the rest of an undeclared `+Pl`; a judgement


class EntrySplitter:
    """Turns entries into labels, and notes the symbols that look as if they were meant otherwise."""

    def __init__(self, compilation: Compilation, declared_symbols: Collection[str]) -> None:
        self._compilation = compilation
        self._symbols_by_piece: dict[str, str] = {}  # a piece of text that isn't here is a symbol as it stands
        for symbol in declared_symbols:
            if len(symbol) > 1 and symbol not in (IDENTITY, UNKNOWN):
                self._symbols_by_piece[symbol] = symbol
                self._symbols_by_piece[symbol.replace("0", DIGIT_ZERO)] = symbol
        self._symbols_by_piece |= dict.fromkeys(EPSILON_SPELLINGS, EPSILON_NAME)
        self._symbols_by_piece[DIGIT_ZERO] = "0"
        self._split = splitter(piece for piece in self._symbols_by_piece if len(piece) > 1)
        self._label_of = compilation.labels.__getitem__
        self._has_no_digraph = not any(map(str.isalpha, self._symbols_by_piece))
        self._settled_tags = set(self._symbols_by_piece)  # declared, or already noted as undeclared
        # Where tags stand in angle brackets, as in Apertium, a + joins two words and starts no tag.
        initials = Counter(symbol[0] for symbol in declared_symbols if TAG_LIKE.fullmatch(symbol))
        self._plus_is_joiner = initials["<"] > initials["+"]

    def sides(self, entry: LexcEntry) -> tuple[list[int], list[int]]:
        """Return the labels of an entry's upper and lower text."""
        upper = self._labels(entry.upper, entry)
        return upper, upper if entry.lower == entry.upper else self._labels(entry.lower, entry)

    def _labels(self, written: str, entry: LexcEntry) -> list[int]:
        # This runs for every character of the lexicon, and `map` keeps that loop out of Python.
        if written.isalpha() and self._has_no_digraph and len(written) <= MAX_WORD_CHARACTERS:
            return list(map(self._label_of, written))
        pieces = self._pieces(written, entry)
        return list(map(self._label_of, map(self._symbols_by_piece.get, pieces, pieces)))

    def _pieces(self, written: str, entry: LexcEntry) -> list[str]:
        """Split one side of an entry into a piece of text for each symbol."""
        text = written
        if "%" in written:
            text = ESCAPE.sub(lambda escape: DIGIT_ZERO if escape[1] == "0" else escape[1], written)
        pieces = self._split(text)
        if len(pieces) > MAX_WORD_CHARACTERS:
            problem = f"the entry has over {MAX_WORD_CHARACTERS:,} symbols. Shorten it."
            raise GrammarError(problem, entry.source.place(entry.offset))
        if not text.isalpha():
            self._note_undeclared_tags(text, pieces, entry, is_upper=written == entry.upper)
            if "0" in pieces:
                self._warn_of_zero_in_number(written, pieces, entry)
        return pieces

    def _note_undeclared_tags(self, text: str, pieces: list[str], entry: LexcEntry, is_upper: bool) -> None:
        """Note where each tag-like text first stands that isn't declared, for `SymbolCheck` to judge at the end."""
        for tag in TAG_LIKE.findall(text):
            is_suffix = not is_upper and tag.islower()  # after a morpheme boundary
            if tag.startswith("+") and (self._plus_is_joiner or is_suffix):
                continue
            if tag in self._settled_tags or self._is_explained_by_declarations(tag, pieces):
                continue
            self._settled_tags.add(tag)
            with_any_escapes = "".join(f"%?{re.escape(character)}" for character in tag)
            place = _place_in(entry, with_any_escapes)
            self._compilation.symbols.spelled_out.setdefault(tag.replace(DIGIT_ZERO, "0"), place)

    def _is_explained_by_declarations(self, tag: str, pieces: list[str]) -> bool:
        """Return whether a seeming tag is inside a declared symbol, or is one and what follows: `+Sg0`, `+Negcat`."""
        if any(tag in piece for piece in pieces):
            return True
        tag_pieces = self._split(tag.rstrip("0"))
        if len(tag_pieces[0]) == 1:
            return False
        letters = [piece for piece in tag_pieces if len(piece) == 1]
        is_longer_tag = tag.startswith("+") and 0 < len(letters) < SHORTEST_STEM
        return not is_longer_tag

    def _warn_of_zero_in_number(self, written: str, pieces: list[str], entry: LexcEntry) -> None:
        """Warn of an entry such as `2010`, which is read as `21`."""
        characters = "".join(piece if len(piece) == 1 else " " for piece in pieces)
        if not ZERO_IN_NUMBER.search(characters):
            return
        as_read = "".join(self._symbols_by_piece.get(piece, piece) for piece in pieces)
        corrected = re.sub("%.|0", lambda match: "%0" if match[0] == "0" else match[0], written)
        problem = f"a 0 stands for nothing, so {shorten(unescaped(written))} is read as {shorten(as_read)}."
        self._compilation.warn(
            Kind.ZERO_DIGIT, f"{problem} For the digit, write {corrected}.", _place_in(entry, r"(?<!%)0")
        )


def _place_in(entry: LexcEntry, pattern: str) -> Place:
    """Return where an entry's form first matches a pattern, or else where the entry starts."""
    match = re.compile(pattern).search(entry.source.text, entry.offset, entry.continuation_offset)
    return entry.source.place(match.start() if match else entry.offset)
