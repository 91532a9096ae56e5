"""The text of a grammar file, and places in it. Readers keep offsets, and make a `Place` of one for a message."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fstmorph.runtime.errors import Place

GAP = re.compile(r"(?:[\s;]|[#!].*)*+")  # spaces, semicolons, and comments from a # or ! to the line's end
ESCAPE = re.compile(r"%(.)", re.DOTALL)


@dataclass(frozen=True, eq=False)
class SourceText:
    """A file's whole text, in which every line ends with a line feed."""

    path: Path
    text: str

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def place(self, offset: int) -> Place:
        """Return the line and column of an offset, with the line's text."""
        line_number = bisect_right(self._line_starts, offset)
        line_start = self._line_starts[line_number - 1]
        line = self.text[line_start : self.line_end(line_start)]
        return Place(str(self.path), line_number, offset - line_start + 1, line)

    def line_end(self, offset: int) -> int:
        """Return the offset of the next line feed, or of the text's end."""
        end = self.text.find("\n", offset)
        return len(self.text) if end < 0 else end

    def skip(self, offset: int) -> int:
        """Return the next offset that is past a script's spaces, comments and spare semicolons."""
        gap = GAP.match(self.text, offset)
        return gap.end() if gap else offset

    def starts_line(self, offset: int) -> bool:
        """Return whether only spaces and tabs come before this offset on its line."""
        while offset > 0 and self.text[offset - 1] in " \t":
            offset -= 1
        return offset == 0 or self.text[offset - 1] == "\n"


def unescaped(text: str) -> str:
    """Return the text without its `%` escapes: `%+Pl` gives `+Pl`. A Lark token becomes a plain string."""
    return ESCAPE.sub(r"\1", text) if "%" in text else str(text)
