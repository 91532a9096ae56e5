"""Many short texts as one array of code points. Making a string of each would take longer than looking it up."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fstmorph.kernels import Bools, Ints, as_text, code_points, kernel, offsets, sizes_of

LINE_FEED, CARRIAGE_RETURN, LAST_SPACE = 10, 13, 0x3000
IS_SPACE = np.array([*map(str.isspace, map(chr, range(LAST_SPACE + 2)))])


class Texts(NamedTuple):
    points: Ints
    bounds: Ints

    @staticmethod
    def of(strings: Sequence[str]) -> "Texts":
        return Texts(code_points("".join(strings)), offsets(sizes_of(strings)))

    @staticmethod
    def of_lines(text: str) -> tuple["Texts", Ints]:
        """The distinct lines, stripped; and each line's number among them."""
        most = text.count("\n") + text.count("\r") + 1
        points, bounds, rows = np.empty(len(text), np.int32), np.zeros(most + 1, np.int64), np.empty(most, np.int64)
        table = np.zeros(2 << most.bit_length(), np.int32)
        distinct, lines = _fill_lines(code_points(text), IS_SPACE, table, points, bounds, rows)
        return Texts(points[: bounds[distinct]], bounds[: distinct + 1]), rows[:lines]

    @property
    def sizes(self) -> Ints:
        return np.diff(self.bounds)

    def plus(self, other: "Texts") -> "Texts":
        return Texts(np.append(self.points, other.points), np.append(self.bounds, other.bounds[1:] + self.bounds[-1]))

    def take(self, rows: Ints) -> "Texts":
        bounds = offsets(self.sizes[rows])
        _gather(self.points, self.bounds, rows, points := np.empty(bounds[-1], np.int32))
        return Texts(points, bounds)

    def strings(self) -> list[str]:
        text, bounds = as_text(self.points), self.bounds.tolist()
        return [text[start:stop] for start, stop in zip(bounds, bounds[1:], strict=False)]  # noqa: RUF007 (faster)


@kernel
def _fill_lines(text: Ints, is_space: Bools, table: Ints, points: Ints, bounds: Ints, rows: Ints) -> tuple[int, int]:
    """`table` hashes the lines by open addressing, and holds each one's number plus 1."""
    start = distinct = lines = 0
    while start < len(text):
        stop = start
        while stop < len(text) and text[stop] != LINE_FEED and text[stop] != CARRIAGE_RETURN:
            stop += 1
        following = stop + 1 + (stop + 1 < len(text) and text[stop] == CARRIAGE_RETURN and text[stop + 1] == LINE_FEED)
        while start < stop and is_space[min(text[start], LAST_SPACE + 1)]:
            start += 1
        while start < stop and is_space[min(text[stop - 1], LAST_SPACE + 1)]:
            stop -= 1
        key, size, free = 0, stop - start, bounds[distinct]
        for at in range(size):
            points[free + at] = text[start + at]
            key = (key + text[start + at] + 1) * 0x2545F4914F6CDD1D
        place = key >> 32 & len(table) - 1
        while table[place]:
            other, same = bounds[table[place] - 1], 0
            while same < size and points[other + same] == points[free + same]:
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
