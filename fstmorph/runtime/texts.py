"""Many short texts as one array of code points. Making a string of each would take longer than looking it up.

`Texts.of(["ab", "", "c"])` has the points `[97, 98, 99]` and the bounds `[0, 2, 2, 3]`.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fstmorph.runtime.hashing import common_length, first_slot, hash_run, next_slot
from fstmorph.runtime.kernels import Bools, Ints, as_text, code_points, kernel, offsets, sizes_of
from fstmorph.runtime.unicode import normalize

LINE_FEED = ord("\n")
CARRIAGE_RETURN = ord("\r")
FIRST_NON_ASCII = 0x80
MOST_UTF8_BYTES = 4  # of one code point
# The ideographic space is the last character that `str.strip` removes.
LAST_SPACE = 0x3000
_SPACES = re.findall(r"\s", as_text(np.arange(LAST_SPACE + 1, dtype=np.int32)))
# By code point. The last entry is false, and stands for all that follow.
IS_SPACE = np.bincount(code_points("".join(_SPACES)), minlength=LAST_SPACE + 2) > 0

# A `LineCache` is full once its lines and its answers take this many bytes, or half of its table's slots are taken.
# Both are judgements, which trade the speed of `lookup` on long texts against its memory.
CACHED_BYTES = 24_000_000
TABLE_SLOTS = 1 << 18
KEPT_SHARE = 0.75  # of the room for answers, which a full cache may keep; a judgement
NO_ANSWER = -1  # in place of an answer's number


class Texts(NamedTuple):
    """Text number i is `points[bounds[i] : bounds[i + 1]]`."""

    points: Ints
    bounds: Ints

    @staticmethod
    def of(strings: Sequence[str]) -> "Texts":
        """Return these strings as arrays."""
        return Texts(code_points("".join(strings)), offsets(sizes_of(strings)))

    @staticmethod
    def joined(parts: Sequence["Texts"]) -> "Texts":
        """Return the texts of all the parts, in order."""
        if len(parts) == 1:
            return parts[0]
        points = np.concatenate([part.points for part in parts])
        sizes = np.concatenate([part.sizes for part in parts])
        return Texts(points, offsets(sizes))

    @property
    def sizes(self) -> Ints:
        """The length of each text."""
        return np.diff(self.bounds)

    def encoded(self) -> "Texts":
        """Return the texts with bytes of UTF-8 in place of code points."""
        encoded = Texts(np.empty(MOST_UTF8_BYTES * len(self.points), np.int8), np.zeros(len(self.bounds), np.int64))
        _encode(*self, *encoded)
        return encoded._replace(points=encoded.points[: encoded.bounds[-1]])

    def normalized(self) -> "Texts":
        """Return the texts in NFC."""
        whole = as_text(self.points)
        if normalize(whole) == whole:  # then each part of it is normalized too, so this one check mostly does for all
            return self
        return Texts.of(list(map(normalize, self.strings())))

    def take(self, rows: Ints) -> "Texts":
        """Return the texts that have these numbers, in this order."""
        bounds = offsets(self.bounds[rows + 1] - self.bounds[rows])
        points = np.empty(bounds[-1], self.points.dtype)
        _gather(self.points, self.bounds, rows, points)
        return Texts(points, bounds)

    def strings(self) -> list[str]:
        """Return each text as a string. They must be code points, not bytes."""
        whole = as_text(self.points)
        bounds = self.bounds.tolist()
        return [whole[start:stop] for start, stop in zip(bounds, bounds[1:], strict=False)]  # noqa: RUF007 (faster)


class LineCache:
    """Answers each line of a text, and remembers the answers, without making a string of any line.

    `answer` gets the lines that have no answer yet, stripped of white space, and returns one for each in UTF-8. When
    the answers take too much room, only those of the commonest lines stay. When the lines do, the cache starts again.
    Threads can't share one. `runtime.caching` says which cache is for what.
    """

    def __init__(self, answer: Callable[[Texts], Texts]) -> None:
        self._answer = answer
        # Pages are taken only as they are written, so room to spare costs nothing, where growing would copy.
        self._lines = Texts(np.zeros(2 * CACHED_BYTES, np.int32), np.zeros(TABLE_SLOTS, np.int64))
        self._answers = Texts(np.zeros(2 * CACHED_BYTES, np.int8), np.zeros(TABLE_SLOTS, np.int64))
        self._start_again(TABLE_SLOTS)

    def _start_again(self, slots: int) -> None:
        self._line_count = 0  # the first so many of `_lines` are the distinct lines so far
        self._answer_count = 0  # likewise, of `_answers`
        self._table = np.zeros(slots, np.int32)  # a hash table of the lines, which holds each one's number plus 1
        self._uses = np.zeros(slots // 2, np.int32)  # by line: how many of the texts have had it
        self._places = np.full(slots // 2, NO_ANSWER, np.int64)  # by line: the number of its answer

    def answers(self, text: str, longest: int) -> bytes | None:
        """Return the answers to all lines of the text, joined. If a new line is longer than `longest`, return None."""
        numbers = self._numbered_lines(text)
        self._uses[numbers] += 1
        room = CACHED_BYTES - self._line_bytes
        if self._answers.bounds[self._answer_count] > room:
            self._keep_commonest(KEPT_SHARE * room)

        is_unanswered = np.zeros(self._line_count, np.bool_)
        is_unanswered[numbers] = self._places[numbers] == NO_ANSWER
        unanswered = np.flatnonzero(is_unanswered)
        lines = self._lines.take(unanswered)
        if lines.sizes.max(initial=0) > longest:
            return None
        self._add_answers(unanswered, self._answer(lines))
        return self._answers.take(self._places[numbers]).points.tobytes()

    @property
    def _line_bytes(self) -> int:
        return int(self._lines.bounds[self._line_count]) * self._lines.points.itemsize

    def _numbered_lines(self, text: str) -> Ints:
        """Return the number of each line of the text. Those that are new get the next ones."""
        points = code_points(text)
        most_lines = int(np.count_nonzero(points <= CARRIAGE_RETURN)) + 1  # one comparison counts both line ends
        if 2 * (self._line_count + most_lines) > len(self._table) or 2 * self._line_bytes > CACHED_BYTES:
            self._start_again(max(TABLE_SLOTS, 2 << most_lines.bit_length()))
        self._lines = _with_room(self._lines, self._line_count, most_lines, len(text))
        numbers = np.empty(most_lines, np.int64)
        self._line_count, count = _number_lines(points, IS_SPACE, self._table, *self._lines, self._line_count, numbers)
        return numbers[:count]

    def _add_answers(self, lines: Ints, new: Texts) -> None:
        count = self._answer_count
        self._answers = _with_room(self._answers, count, len(lines), len(new.points))
        start = self._answers.bounds[count]
        self._answers.points[start : start + new.bounds[-1]] = new.points
        self._answers.bounds[count : count + len(lines) + 1] = start + new.bounds
        self._places[lines] = np.arange(count, count + len(lines))
        self._answer_count += len(lines)

    def _keep_commonest(self, most_bytes: float) -> None:
        """Forget all answers but those of the lines that have come most often, and more than once."""
        points, bounds = self._answers
        sizes = np.diff(bounds[: self._answer_count + 1])
        lines = np.flatnonzero((self._uses > 1) & (self._places != NO_ANSWER))
        lines = lines[np.argsort(-self._uses[lines], kind="stable")]
        lines = lines[np.cumsum(sizes[self._places[lines]]) <= most_bytes]
        lines = lines[np.argsort(self._places[lines])]  # in this order, the answers can move down in place

        kept = self._places[lines]
        _gather(points, bounds, kept, points)
        bounds[: len(kept) + 1] = offsets(sizes[kept])
        self._places[:] = NO_ANSWER
        self._places[lines] = np.arange(len(kept))
        self._answer_count = len(kept)


def _with_room(texts: Texts, count: int, more_texts: int, more_points: int) -> Texts:
    """Return arrays that have the first `count` texts, and room for so many more."""
    points = _at_least(texts.points, texts.bounds[count] + more_points)
    bounds = _at_least(texts.bounds, count + more_texts + 1)
    return Texts(points, bounds)


def _at_least(array: NDArray[Any], size: int) -> NDArray[Any]:
    """Return the array, padded if it is shorter than `size`. It at least doubles, so that it seldom has to grow."""
    return array if len(array) >= size else np.pad(array, (0, size))


@kernel
def _number_lines(
    text: Ints, is_space: Bools, table: Ints, points: Ints, bounds: Ints, distinct_count: int, numbers: Ints
) -> tuple[int, int]:
    """Split the text into stripped lines, and write to `numbers` which of the distinct lines each one is.

    `points` and `bounds` have the distinct lines so far, and `table` has their numbers plus 1. New lines are added to
    all three. Returns how many distinct lines there are then, and how many lines the text has.
    """
    line_count = 0
    line_start = 0
    while line_start < len(text):
        line_stop, next_start = _line_from(text, line_start)
        start, stop = _stripped(text, is_space, line_start, line_stop)

        # Copy the line to the end of the distinct ones. Unless it is new, the next line will overwrite it.
        size = stop - start
        copy_start = bounds[distinct_count]
        for offset in range(size):
            points[np.uint64(copy_start + offset)] = text[np.uint64(start + offset)]

        slot = first_slot(hash_run(text, start, stop), len(table))
        while table[slot]:
            known_start = bounds[table[slot] - 1]
            known_size = bounds[table[slot]] - known_start
            if known_size == size and common_length(points, known_start, copy_start, size) == size:
                break
            slot = next_slot(slot, len(table))
        if not table[slot]:
            distinct_count += 1
            table[slot] = distinct_count
            bounds[distinct_count] = copy_start + size
        numbers[line_count] = table[slot] - 1
        line_count += 1
        line_start = next_start
    return distinct_count, line_count


@kernel
def _line_from(text: Ints, start: int) -> tuple[int, int]:
    """Return where the line that starts here stops, and where the next one starts."""
    for stop in range(start, len(text)):
        letter = text[np.uint64(stop)]
        if letter == CARRIAGE_RETURN and stop + 1 < len(text) and text[stop + 1] == LINE_FEED:
            return stop, stop + 2
        if letter in (CARRIAGE_RETURN, LINE_FEED):
            return stop, stop + 1
    return len(text), len(text)


@kernel
def _stripped(text: Ints, is_space: Bools, start: int, stop: int) -> tuple[int, int]:
    """Return the bounds of `text[start:stop]` without the white space at its ends."""
    while start < stop and is_space[min(text[start], LAST_SPACE + 1)]:
        start += 1
    while start < stop and is_space[min(text[stop - 1], LAST_SPACE + 1)]:
        stop -= 1
    return start, stop


@kernel
def _gather(points: Ints, bounds: Ints, rows: Ints, gathered: Ints) -> None:
    """Copy the texts with the numbers in `rows` to `gathered`, end to end."""
    used = 0
    for row in rows:
        start = bounds[row]
        size = bounds[row + 1] - start
        for offset in range(size):
            gathered[np.uint64(used + offset)] = points[np.uint64(start + offset)]
        used += size


@kernel
def _encode(points: Ints, bounds: Ints, encoded: Ints, encoded_bounds: Ints) -> None:
    for row in range(len(bounds) - 1):
        encoded_bounds[row + 1] = append_utf8(points, bounds[row], bounds[row + 1], encoded, encoded_bounds[row])


@kernel
def append_utf8(points: Ints, start: int, stop: int, target: Ints, used: int) -> int:
    """Append the bytes of `points[start:stop]` to `target[:used]`, and return the new length."""
    for position in range(start, stop):
        point = points[np.uint64(position)]
        if point < FIRST_NON_ASCII:
            target[np.uint64(used)] = point
            used += 1
            continue
        # The first byte starts with a 1 bit for each byte, and each of the others has six bits of the code point.
        more_bytes = 1 + (point >= 0x800) + (point >= 0x10000)
        target[used] = (-0x80 >> more_bytes) | (point >> 6 * more_bytes)
        for byte in range(1, more_bytes + 1):
            target[used + byte] = -0x80 | (point >> 6 * (more_bytes - byte)) & 0x3F
        used += 1 + more_bytes
    return used
