"""Showing the token rules a text as a reader sees it, so that no rule need list the other ways to type it.

The rules see no invisible characters, and they see `'` for a look-alike that serves as an apostrophe. The tokens are
still cut from the text as written: `dogʼs` and a zero-width space are scanned as `dog's`, and give one token of six
characters. This is done as the text is scanned, so that it holds for the compiled rules of any saved model.
"""

from typing import NamedTuple

import numpy as np

from fstmorph.fst import Transducer
from fstmorph.runtime.kernels import Ints, as_text, code_points
from fstmorph.runtime.patterns import lazy_pattern
from fstmorph.runtime.unicode import (
    IGNORABLE,
    INVISIBLES,
    LETTER,
    LOOK_ALIKES,
    LOOK_ALIKES_ANYWHERE,
)
from fstmorph.text.tokenizer.scanner import ACTION, START, STOP, Scanner

# Invisible characters with only white space around them belong to no other token, and so are left to be one.
LONE_INVISIBLES = lazy_pattern(rf"(?<!\S)[{INVISIBLES}]++(?!\S)")
# In a script with no spaces, a zero-width space is how a writer shows where a word ends.
MARKED_WORD_END = lazy_pattern(f"(?<=[^{INVISIBLES}])\u200b[{INVISIBLES}]*")
# A look-alike that may be an apostrophe. A text may start in mid-word, as what follows a slot does.
# It starts with one class of characters, which `re` finds several times faster than either of two.
POSSIBLE_APOSTROPHE = lazy_pattern(rf"[{LOOK_ALIKES}](?:(?<=[{LOOK_ALIKES_ANYWHERE}])|(?<!\W.)(?={LETTER}))")
# A letter with the same Unicode properties as the look-alikes that are letters. Only naming one tells them apart.
OTHER_MODIFIER_LETTER = "\u02c0"


class VisibleText(NamedTuple):
    """A text less its invisible characters, each of which goes with the character before it, or else the next.

    Attributes:
        text: What is left.
        written_offsets: For each offset in `text`, its end included, the offset in the text as written.
    """

    text: str
    written_offsets: Ints

    @staticmethod
    def of(written: str) -> "VisibleText":
        """Take the invisible characters out of a text, and note where they were."""
        is_kept = np.ones(len(written), np.bool_)
        word_starts = {}  # by the offset of a word's first visible character, that of the invisible ones before it
        for run in IGNORABLE.finditer(written):
            start, stop = run.span()
            if not LONE_INVISIBLES.match(written, start):
                is_kept[start:stop] = False
                if start == 0 or written[start - 1].isspace():
                    word_starts[stop] = start
        offsets = np.append(np.flatnonzero(is_kept), len(written))
        offsets[np.searchsorted(offsets, list(word_starts))] = list(word_starts.values())
        return VisibleText(as_text(code_points(written)[is_kept]), offsets)


def scan_as_read(scanner: Scanner, text: str) -> Ints:
    """Return the rows of `Scanner.scan` for the text as a reader sees it, with offsets in the text as written."""
    if text.isascii() or not _has_any(text, INVISIBLES):
        return _scan_with_apostrophes(scanner, text)
    visible = VisibleText.of(text)
    rows = _scan_with_apostrophes(scanner, visible.text)
    rows[:, [START, STOP]] = visible.written_offsets[rows[:, [START, STOP]]]
    return rows


def segment_as_read(segmenter: Transducer, run: str) -> list[int]:
    """Return the `word_bounds` of a run with no spaces as a reader sees it, as offsets in the run as written."""
    from fstmorph.text.tokenizer.segmenter import word_bounds  # most languages have no segmenter

    if run.isprintable():
        return word_bounds(segmenter, run)
    visible = VisibleText.of(run)
    bounds = visible.written_offsets[word_bounds(segmenter, visible.text)].tolist()
    return sorted({*bounds, *(mark.end() for mark in MARKED_WORD_END.finditer(run))})


def _has_any(text: str, characters: str) -> bool:
    """Tell whether a text has any of the characters. On a long text, this is many times faster than a pattern."""
    return any(map(text.__contains__, characters))


def _scan_with_apostrophes(scanner: Scanner, text: str) -> Ints:
    """Scan the text with an apostrophe for each look-alike where the rules have a use for one.

    They have none where they would make it a token by itself. So `ʼ` stays a letter at the start of `ʼyaʼya`.
    """
    if not _has_any(text, LOOK_ALIKES):
        return scanner.scan(text)
    named = _named_letters(scanner)
    places = [match.start() for match in POSSIBLE_APOSTROPHE.finditer(text) if match[0] not in named]
    straightened = _with_apostrophes_at(places, text)
    rows = scanner.scan(straightened)

    single_characters = np.flatnonzero(rows[:, STOP] - rows[:, START] == 1)
    lone_rows = single_characters[np.isin(rows[single_characters, START], places)]
    unused = {int(rows[row, START]) for row in lone_rows if not _is_final_clitic(scanner, straightened, rows, row)}
    if not unused:
        return rows
    return scanner.scan(_with_apostrophes_at([place for place in places if place not in unused], text))


def _named_letters(scanner: Scanner) -> set[str]:
    """Return the look-alikes that are letters and that some rule names. Those rules see them as they are."""
    letters = "".join(filter(str.isalpha, LOOK_ALIKES))
    unnamed_label, *labels = scanner.labels(OTHER_MODIFIER_LETTER + letters).tolist()
    return {letter for letter, label in zip(letters, labels, strict=True) if label != unnamed_label}


def _with_apostrophes_at(places: list[int], text: str) -> str:
    points = code_points(text).copy()
    points[places] = ord("'")
    return as_text(points)


def _is_final_clitic(scanner: Scanner, text: str, rows: Ints, row: int) -> bool:
    """Tell whether the apostrophe in this row would be a clitic of the token before it, if a word came next.

    That of `the cats' toys` is one, so the `ʼ` in `the catsʼ.` is no letter either.
    """
    if row == 0 or rows[row - 1, STOP] != rows[row, START]:
        return False
    host_and_apostrophe = text[rows[row - 1, START] : rows[row, STOP]]
    first_token = scanner.scan(host_and_apostrophe + " a")[0]
    return bool(first_token[STOP] == len(host_and_apostrophe) and scanner.actions[first_token[ACTION]].clitic)
