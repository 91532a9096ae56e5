"""Many short texts as one array of code points. Making a string of each would take longer than looking it up."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fstmorph.runtime.kernels import SCATTER, Bools, Ints, as_text, code_points, kernel, offsets, sizes_of
from fstmorph.runtime.unicode import normalize

LINE_FEED, CARRIAGE_RETURN, LAST_SPACE = 10, 13, 0x3000
TABLE_SIZE, CACHED_BYTES = 1 << 18, 6_000_000
MORE_BYTES = (0x80, 0x800, 0x10000)  # from each of these code points on, UTF-8 takes one more
IS_SPACE = np.array([*map(str.isspace, map(chr, range(LAST_SPACE + 2)))])


class Texts(NamedTuple):
    points: Ints
    bounds: Ints

    @staticmethod
    def of(strings: Sequence[str]) -> "Texts":
        return Texts(code_points("".join(strings)), offsets(sizes_of(strings)))

    @staticmethod
    def joined(parts: Sequence["Texts"]) -> "Texts":
        return Texts(
            np.concatenate([own.points for own in parts]), offsets(np.concatenate([own.sizes for own in parts]))
        )

    @property
    def sizes(self) -> Ints:
        return np.diff(self.bounds)

    def encoded(self) -> "Texts":
        """With bytes of UTF-8 in place of code points."""
        points, bounds = self
        if points.max(initial=0) < MORE_BYTES[0]:
            return Texts(points.astype(np.int8), bounds)
        wide = np.flatnonzero(points >= MORE_BYTES[0])
        more = offsets(np.searchsorted(MORE_BYTES, points[wide], "right"))[np.searchsorted(wide, bounds)]
        return Texts(np.frombuffer(bytearray(as_text(points), "utf-8"), np.int8), bounds + more)

    def normalized(self) -> "Texts":
        """Each part of a normalized text is normalized too, so one check mostly does for all."""
        text = as_text(self.points)
        return self if normalize(text) == text else Texts.of(list(map(normalize, self.strings())))

    def take(self, rows: Ints) -> "Texts":
        bounds = offsets(self.bounds[rows + 1] - self.bounds[rows])
        _gather(self.points, self.bounds, rows, points := np.empty(bounds[-1], self.points.dtype))
        return Texts(points, bounds)

    def strings(self) -> list[str]:
        text, bounds = as_text(self.points), self.bounds.tolist()
        return [text[start:stop] for start, stop in zip(bounds, bounds[1:], strict=False)]  # noqa: RUF007 (faster)


class LineCache:
    """Answers by stripped line, which `answer` gives encoded. Once it is full, it starts again."""

    def __init__(self, answer: Callable[[Texts], Texts]) -> None:
        self._answer, self._count = answer, 0
        self._table = np.zeros(0, np.int32)
        # Pages are taken only as they are written, so room to spare costs nothing, where growing would copy.
        self._lines, self._answers = (
            Texts(np.zeros(2 * CACHED_BYTES, kind), np.zeros(TABLE_SIZE, np.int64)) for kind in (np.int32, np.int8)
        )

    def answers(self, text: str, longest: int) -> str | None:
        """To each of its lines in turn. None if one is longer than that."""
        given = code_points(text)
        most, known = int(np.count_nonzero(given <= CARRIAGE_RETURN)) + 1, self._count
        is_full = max(4 * self._lines.bounds[known], self._answers.bounds[known]) > CACHED_BYTES
        if is_full or 2 * (known + most) > len(self._table):
            self._table, known = np.zeros(max(TABLE_SIZE, 2 << most.bit_length()), np.int32), 0
        lines, rows = _with_room(self._lines, known, most, len(text)), np.empty(most, np.int64)
        count, taken = _fill_lines(given, IS_SPACE, self._table, *lines, known, rows)
        new, self._lines = lines.take(np.arange(known, count)), lines
        table, self._table = self._table, self._table[:0]  # it is wrong until the new lines have their answers
        if new.sizes.max(initial=0) > longest:
            return None
        encoded, bounds = self._answer(new)
        self._answers = answers = _with_room(self._answers, known, most, len(encoded))
        answers.bounds[known : count + 1] = answers.bounds[known] + bounds
        answers.points[answers.bounds[known] : answers.bounds[count]] = encoded
        self._table, self._count = table, count
        return str(answers.take(rows[:taken]).points.data, "utf-8")


def _with_room(texts: Texts, count: int, more: int, letters: int) -> Texts:
    sizes = texts.bounds[count] + letters, count + more + 1
    return Texts._make(
        own if len(own) >= size else np.pad(own, (0, size)) for own, size in zip(texts, sizes, strict=True)
    )


@kernel
def _fill_lines(
    text: Ints, is_space: Bools, table: Ints, points: Ints, bounds: Ints, distinct: int, rows: Ints
) -> tuple[int, int]:
    """Add the new lines to the `distinct` known ones. `table` hashes them, and holds each one's number plus 1."""
    start = lines = 0
    while start < len(text):
        stop = start
        while stop < len(text) and text[np.uint64(stop)] != LINE_FEED and text[np.uint64(stop)] != CARRIAGE_RETURN:
            stop += 1
        following = stop + 1 + (stop + 1 < len(text) and text[stop] == CARRIAGE_RETURN and text[stop + 1] == LINE_FEED)
        while start < stop and is_space[min(text[start], LAST_SPACE + 1)]:
            start += 1
        while start < stop and is_space[min(text[stop - 1], LAST_SPACE + 1)]:
            stop -= 1
        key, size, free = 0, stop - start, bounds[distinct]
        for at in range(size):
            points[np.uint64(free + at)] = text[np.uint64(start + at)]
            key = key * 1_000_003 + text[np.uint64(start + at)] + 1
        place = key * SCATTER >> 32 & len(table) - 1
        while table[place]:
            other, same = bounds[table[place] - 1], 0
            while same < size and points[np.uint64(other + same)] == text[np.uint64(start + same)]:
                same += 1
            if same == size == bounds[table[place]] - other:
                break
            place = place + 1 & len(table) - 1
        if not table[place]:
            distinct += 1
            table[place], bounds[distinct] = distinct, free + size
        rows[lines], lines, start = table[place] - 1, lines + 1, following
    return distinct, lines


@kernel
def _gather(points: Ints, bounds: Ints, rows: Ints, gathered: Ints) -> None:
    used = 0
    for row in rows:
        for at in range(bounds[row + 1] - bounds[row]):
            gathered[np.uint64(used + at)] = points[np.uint64(bounds[row] + at)]
        used += bounds[row + 1] - bounds[row]
