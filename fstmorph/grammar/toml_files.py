"""Reading the TOML files of a grammar's folder, with errors that show their place."""

import re
import tomllib
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from fstmorph.runtime.errors import GrammarError, Place, did_you_mean
from fstmorph.runtime.files import read_lines


def read_toml(path: Path) -> tuple[dict[str, Any], tuple[str, ...]]:
    """Return a file's table and its lines, or raise a `GrammarError` if it isn't TOML."""
    lines = tuple(line.rstrip("\r\n") for _, line in read_lines(path))
    try:
        return tomllib.loads("\n".join(lines) + "\n"), lines
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise _toml_error(str(error), path, lines) from None


def place_in_toml(key: str, path: Path | None, lines: Sequence[str]) -> Place:
    """Return where a file first has this key, heading or quoted value, or else just the file's name."""
    quoted = rf"""["']{re.escape(key)}["']"""
    bare = rf"\b{re.escape(key)}\s*[=\]]"
    for number, line in enumerate(lines, 1):
        if match := re.match(rf"(?P<before>[^#]*?)(?:{quoted}|{bare})", line):
            return Place(str(path), number, match.end("before") + 1, line)
    return Place(str(path or ""))


def check_keys(table: Any, known: Collection[str], name: str, place_of: Callable[[str], Place]) -> None:
    """Raise a `GrammarError` unless this is a table with only known keys. `name` is what the message calls it."""
    if not isinstance(table, Mapping):
        raise GrammarError(f"{name} must be a table, with the keys {', '.join(known)}.", place_of(name))
    for key in table:
        if key not in known:
            advice = did_you_mean(key, known) or f" Its keys are {', '.join(known)}."
            raise GrammarError(f"{name} has no key {key!r}.{advice}", place_of(key))


def _toml_error(message: str, path: Path, lines: Sequence[str]) -> GrammarError:
    """Turn tomllib's message, which gives the place only in its text, into an error that shows the line."""
    match = re.fullmatch(r"(?P<problem>.*) \(at line (?P<line>\d+), column (?P<column>\d+)\)", message)
    if not match or int(match["line"]) > len(lines):
        return GrammarError(f"this isn't TOML: {message}.", Place(str(path)))
    number = int(match["line"])
    place = Place(str(path), number, int(match["column"]), lines[number - 1])
    advice = 'Symbols and text need quotes, as in "+Pl" = "Number=Plur".'
    return GrammarError(f"this isn't TOML: {match['problem']}. {advice}", place)
