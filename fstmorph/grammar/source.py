"""The text of a grammar file, and places in it."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fstmorph.runtime.errors import Place

GAP = re.compile(r"(?:[\s;]|[#!].*)*+")
ESCAPE = re.compile(r"%(.)", re.DOTALL)


@dataclass(frozen=True, eq=False)
class Source:
    path: Path
    text: str

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def place(self, offset: int) -> Place:
        line = bisect_right(self._line_starts, offset)
        start = self._line_starts[line - 1]
        return Place(str(self.path), line, offset - start + 1, self.text[start : self.line_end(start)])

    def line_end(self, offset: int) -> int:
        end = self.text.find("\n", offset)
        return len(self.text) if end < 0 else end

    def skip(self, offset: int) -> int:
        """Past a script's spaces, comments and spare semicolons."""
        gap = GAP.match(self.text, offset)
        return gap.end() if gap else offset

    def starts_line(self, offset: int) -> bool:
        while offset and self.text[offset - 1] in " \t":
            offset -= 1
        return not offset or self.text[offset - 1] == "\n"


def unescaped(text: str) -> str:
    return ESCAPE.sub(r"\1", text) if "%" in text else str(text)
