"""Finding the sentence ends among many tokens at once. It scores a gap as `endings` does, by hashes of the features.

A line break ends a sentence, unless the line is plainly wrapped.
"""

import re
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fstmorph.runtime.caching import ROOM
from fstmorph.runtime.kernels import Floats, Ints, kernel
from fstmorph.runtime.limits import MAX_RAW_SENTENCE_TOKENS
from fstmorph.text.tokenizer.endings import CONTEXT, FIELDS, RULE_WEIGHT, STOP_REACH, TEMPLATES, kinds_name, seen
from fstmorph.text.tokenizer.scanner import Kind
from fstmorph.text.tokenizer.tokens import Columns

LINE_BREAK = re.compile(r"\r\n|[\n\v\f\r\x1c-\x1e\x85\u2028\u2029]")
LONG_LINE, WRAPPED_ODDS = 50, -6.0
PLAIN, SHAPE, TRAITS = range(3)
ALPHA, LOWER, STARTS_LOWER, STARTS_UPPER, ASCII, COMMA = (1 << bit for bit in range(6))
NO_SPACE, SPACE, ONE_BREAK, PARAGRAPH = range(4)
KIND_NUMBERS = {kind: number for number, kind in enumerate(Kind)}
TOKEN, STOP, CLOSER = (KIND_NUMBERS[kind] for kind in (Kind.TOKEN, Kind.STOP, Kind.CLOSER))
LENGTH, FIRST, CASE, KINDS = (FIELDS.index(name) for name in ("length", "first", "case", "kinds"))
LONGEST_CACHED = 200
MIXER = 0x2545F4914F6CDD1D


@dataclass(slots=True)
class Progress:
    """How many tokens of the open sentence are known not to end it, and where the current line starts."""

    passed: int = 0
    line_start: int = 0
    # Of the open sentence's tokens, so that long ones and long spaces aren't read again with each piece.
    traits: bytes = b""
    gaps: bytes = b""


class Splitter:
    def __init__(self, weights: Mapping[str, float]) -> None:
        parts = [name.split(" ") for name in weights]
        hashes = np.array([hash(part) for own in parts for part in own], np.int64)
        keys, values = np.zeros(4 << len(parts).bit_length(), np.int64), np.zeros(4 << len(parts).bit_length())
        _fill_table(
            hashes, np.array(list(map(len, parts)), np.int64), np.array([*weights.values()], float), keys, values
        )
        widest = max(map(len, TEMPLATES))
        templates = [[*map(FIELDS.index, own), *[-1] * (widest - len(own))] for own in TEMPLATES]
        truths = False, True
        self._model = (
            keys,
            values,
            np.array(templates),
            np.array([hash(str(number)) for number in range(64)]),
            np.array([hash(str(own)) for own in truths]),
            np.array([[[[hash(kinds_name(a, b, c, d)) for d in truths] for c in truths] for b in Kind] for a in Kind]),
        )

    def ends(self, tokens: Columns, progress: Progress, is_last: bool, by_line: bool) -> list[int]:
        """Unless these are the last tokens, the last few stay undecided, and `progress` notes how far it got."""
        count, known = len(tokens.forms), len(progress.gaps)
        forms, spaces = tokens.forms[known:], tokens.spaces[known:]
        is_short = max(map(len, forms)) <= LONGEST_CACHED
        rows = progress.traits + b"".join(map(_cached_traits if is_short else _cached_if_short, forms))
        spacing = progress.gaps + bytes([SPACE if own == " " else gap_of(own) if own else NO_SPACE for own in spaces])
        traits, gaps = np.frombuffer(rows, np.int64).reshape(count, 3), np.frombuffer(spacing, np.int8)
        kinds = np.frombuffer(bytes(map(KIND_NUMBERS.__getitem__, tokens.kinds)), np.int8)
        columns, ends = (traits, kinds, gaps, np.fromiter(tokens.starts, np.int64, count)), np.empty(count, np.int64)
        found, progress.passed, progress.line_start = _split(
            columns, self._model, progress.passed, progress.line_start, is_last, by_line, ends
        )
        listed: list[int] = ends[:found].tolist()
        still_open = slice(listed[-1] if listed else 0, -1)  # the space after the last token may yet grow
        progress.traits, progress.gaps = traits[still_open].tobytes(), spacing[still_open]
        return listed


def gap_of(space: str) -> int:
    return min(PARAGRAPH, bool(space) + len(LINE_BREAK.findall(space)) + ("\u2029" in space))


def _traits(form: str) -> bytes:
    facts = form.isalpha(), form.islower(), form[0].islower(), form[0].isupper(), form.isascii(), form == ","
    return struct.pack("3q", *map(hash, seen(form)), sum(fact << bit for bit, fact in enumerate(facts)))


_cached_traits = lru_cache(ROOM)(_traits)


def _cached_if_short(form: str) -> bytes:
    return _cached_traits(form) if len(form) <= LONGEST_CACHED else _traits(form)


@kernel
def _mixed(key: int, part: int) -> int:
    return (key ^ (key >> 29) ^ part) * MIXER + 1


@kernel
def _fill_table(hashes: Ints, sizes: Ints, weights: Floats, keys: Ints, values: Floats) -> None:
    """Open addressing, with 0 for a free place."""
    start = 0
    for feature in range(len(sizes)):
        key = 0
        for part in range(start, start + sizes[feature]):
            key = _mixed(key, hashes[part])
        place, start = key >> 32 & len(keys) - 1, start + sizes[feature]
        while keys[place]:
            place = place + 1 & len(keys) - 1
        keys[place], values[place] = key, weights[feature]


@kernel
def _split(
    columns: tuple[Ints, Ints, Ints, Ints],
    model: tuple[Ints, Floats, Ints, Ints, Ints, Ints],
    passed: int,
    line_start: int,
    is_last: bool,
    by_line: bool,
    ends: Ints,
) -> tuple[int, int, int]:
    (traits, kinds, gaps, starts), (keys, values, templates, numbers, truths, kind_names) = columns, model
    fields, count, first, found = np.zeros(len(FIELDS), np.int64), len(kinds), 0, 0
    for at in range(passed, count):
        length, gap = at + 1 - first, gaps[at]
        is_over = gap == PARAGRAPH or (gap == ONE_BREAK and by_line) or length == MAX_RAW_SENTENCE_TOKENS
        if not is_last and at + (1 if is_over else CONTEXT) >= count:
            return found, at - first, line_start
        is_over |= at + 1 == count
        if not is_over:
            last, following, closed = traits[at, TRAITS], traits[at + 1, TRAITS], at
            while closed > max(first, at + 1 - STOP_REACH) and kinds[closed] == CLOSER:
                closed -= 1
            has_stop, odds = kinds[closed] == STOP, -np.inf
            if gap == NO_SPACE:
                is_candidate = has_stop and kinds[at + 1] not in (STOP, CLOSER) and not last & following & ASCII
            else:
                is_candidate = not (last & ALPHA and following & LOWER)
            if is_candidate:
                by_rule = has_stop and not following & STARTS_LOWER
                for place in range(2 * CONTEXT):
                    token = at + 1 - CONTEXT + place
                    for column in (PLAIN, SHAPE):
                        fields[2 * place + column] = traits[token, column] if first <= token < count else 0
                bits = 0
                while length >> bits:
                    bits += 1
                fields[LENGTH], fields[FIRST] = numbers[bits], traits[first, PLAIN]
                fields[CASE] = truths[int(following & STARTS_UPPER > 0)]
                before = kinds[at - 1] if at > first else TOKEN
                fields[KINDS], odds = kind_names[before, kinds[at], int(gap != NO_SPACE), int(by_rule)], 0.0
                for template in range(len(templates)):
                    key = _mixed(0, numbers[template])
                    for part in range(templates.shape[1]):
                        if templates[template, part] >= 0:
                            key = _mixed(key, fields[templates[template, part]])
                    place = key >> 32 & len(keys) - 1
                    while keys[place] and keys[place] != key:
                        place = place + 1 & len(keys) - 1
                    odds += values[place]
                odds += RULE_WEIGHT if by_rule else -RULE_WEIGHT
            is_over = odds > 0
            if gap == ONE_BREAK and not is_over:
                goes_on = following & ~traits[first, TRAITS] & STARTS_LOWER and not has_stop
                is_unfinished = last & COMMA or -np.inf < odds < WRAPPED_ODDS
                is_over = not (goes_on or (starts[at] - line_start >= LONG_LINE and is_unfinished))
        if is_over:
            ends[found], found, first = at + 1, found + 1, at + 1
        if gap >= ONE_BREAK and at + 1 < count:
            line_start = starts[at + 1]
    return found, 0, line_start
