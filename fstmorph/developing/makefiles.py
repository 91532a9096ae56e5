"""As much of a makefile as shows which files a target is made from. Nothing in it is run."""

import re
from collections.abc import Iterable
from pathlib import Path

from fstmorph.runtime.files import read_lines

ASSIGNMENT = re.compile(r"(?P<name>\w+)\s*(?P<sign>[:+?]?=)\s*(?P<value>.*)")
RULE = re.compile(r"(?P<targets>[^\s:][^:]*):(?P<prerequisites>[^;=]*)")
VARIABLE = re.compile(r"\$[({](\w+)[)}]")
MOST_CHARACTERS = 1_000_000  # of a variable's value; a safety bound


class Makefile:
    """The variables and rules of some files. Those that don't exist are passed over."""

    def __init__(self, *paths: Path) -> None:
        self._variables: dict[str, str] = {}
        self._prerequisites: dict[str, list[str]] = {}
        for path in filter(Path.is_file, paths):
            text = "".join(line.rstrip("\r\n") + "\n" for _, line in read_lines(path))
            for line in text.replace("\\\n", " ").split("\n"):
                self._read_line(line.partition("#")[0])

    def _read_line(self, line: str) -> None:
        if assignment := ASSIGNMENT.match(line):
            earlier = self._variables.get(assignment["name"], "") if assignment["sign"] == "+=" else ""
            self._variables[assignment["name"]] = f"{earlier} {self._expanded(assignment['value'])}".strip()
        elif rule := RULE.match(self._expanded(line)):
            for target in rule["targets"].split():
                self._prerequisites.setdefault(target, []).extend(rule["prerequisites"].split())

    def _expanded(self, text: str) -> str:
        self._variables.setdefault("srcdir", ".")
        return VARIABLE.sub(lambda name: self._variables.get(name[1], ""), text)[:MOST_CHARACTERS]

    def words_of(self, variable: str) -> list[str]:
        return self._variables.get(variable, "").split()

    def made_from(self, targets: Iterable[str]) -> set[str]:
        """Return the names of all that some targets are made from, at any remove."""
        reached: set[str] = set()
        pending = list(targets)
        while pending:
            new = set(self._prerequisites.get(pending.pop(), ())) - reached
            reached |= new
            pending += new
        return reached
