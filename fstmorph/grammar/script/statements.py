"""Where the statements of a script start and end. Those with a regular expression end where the regex scanner says."""

import re
from typing import NamedTuple

from fstmorph.grammar.script.commands import CommandMatch
from fstmorph.grammar.source import SourceText
from fstmorph.runtime.errors import Place

SEMICOLON = re.compile(r'(?<![%"]);')  # one that is neither escaped nor quoted
COMMENT = re.compile(r"(^|\s)[#!].*")
END_OF_APPLY = re.compile(r"^[ \t]*END;?[ \t]*$", re.MULTILINE)
# A weight, as in `a::1.5`, or `read lexc f;` with its semicolon.
ONLY_HFST = re.compile(r"^[^#!\n\"{]*(?:::[ \t]*[-+]?\d|\blexc[ \t][^#!\n]*;)", re.MULTILINE)
# A file's name after a command that reads it, or in a regex, as in `@"nouns.bin"`.
INCLUDED_NAME = re.compile(
    r'(?:^[ \t]*(?:source|read[ \t]+\S+|lexc|load(?:[ \t]+stack)?)[ \t<]+"?|@\w*")([^\s;"]+)', re.MULTILINE
)


class Statement(NamedTuple):
    """A command that takes no regular expression, such as `load stack nouns.bin`."""

    command: str  # a key of `commands.PHRASES`: "read binary"
    words: str  # the command as the script spells it: "load stack"
    argument: str  # what follows, without a comment: "nouns.bin"
    place: Place
    end: int  # the offset after it

    @property
    def quoted(self) -> str:
        """The command as a message shows it."""
        return f"`{self.words}`"


def read_statement(source: SourceText, start: int, match: CommandMatch) -> Statement:
    """Return the statement at `start`, whose command is `match`."""
    end = _statement_end(source, match)
    words = " ".join(source.text[start : match.end].split())
    argument = COMMENT.sub("", source.text[match.end : end]).strip()
    return Statement(match.command, words, argument, source.place(start), end)


def _statement_end(source: SourceText, match: CommandMatch) -> int:
    """Return where a statement ends, which for most is at a semicolon or else with the line."""
    if match.command == "list":  # it may take several lines
        semicolon_offset = source.text.find(";", match.end)
        return len(source.text) if semicolon_offset < 0 else semicolon_offset
    line_end = source.line_end(match.end)
    if match.command in ("passed over", "apply", "shell"):  # their text is free, and may hold a semicolon
        return line_end
    semicolon = SEMICOLON.search(source.text[match.end : line_end])
    return match.end + semicolon.start() if semicolon else line_end


def apply_block_end(source: SourceText, match: CommandMatch) -> int | None:
    """Return where the words end that an `apply` alone on its line takes, up to `END`. All else gives None."""
    line_end = source.line_end(match.end)
    if match.command != "apply" or source.text[match.end : line_end].strip():
        return None
    last_line = END_OF_APPLY.search(source.text, line_end)
    return last_line.end() if last_line else len(source.text)


def included_names(source: SourceText) -> list[str]:
    """Return the names of the files that a script plainly reads, without running it."""
    return INCLUDED_NAME.findall(source.text)


def looks_like_hfst(source: SourceText) -> bool:
    """Return whether a script has notation that hfst takes and foma doesn't."""
    return ONLY_HFST.search(source.text) is not None
