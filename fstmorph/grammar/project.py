"""What to compile, and how: some files, or a folder with its `grammar.toml`."""

# ruff: noqa: PTH110, PTH112, PTH113, PTH207 (os.path and glob take any name, where pathlib may raise)

import glob
import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from fstmorph.runtime.errors import GrammarError, Place, did_you_mean
from fstmorph.runtime.files import DEFAULT_ENCODING, PathLike, ending, read_lines
from fstmorph.runtime.limits import COMPILE_GIGABYTES, STEP_SECONDS

MANIFEST = "grammar.toml"
ENDINGS = {
    "lexc": "lexc",
    "script": "xfst foma script xfscript",
    "regex": "regex xre",
    "twolc": "twol twolc twoc",
    "module": "py",
    "table": "tsv csv",
    "att": "att",
    "prolog": "prolog pl",
    "binary": "fst far bin hfst fomabin",
}
KINDS = {own: kind for kind, endings in ENDINGS.items() for own in endings.split()}


class Dialect(StrEnum):
    FOMA = "foma"
    HFST = "hfst"


class LabelType(StrEnum):
    BYTES = "bytes"
    UTF8 = "utf8"


@dataclass(frozen=True, slots=True)
class Project:
    """Each field up to `tables_only` is a key of grammar.toml. docs/grammars.md describes them."""

    sources: tuple[Path, ...]
    examples: tuple[Path, ...] = ()
    tokens: Path | None = None
    features: Mapping[str, str] = field(default_factory=dict)
    name: str = ""
    credit: str = ""
    license: str = ""
    dialect: Dialect | None = None
    encoding: str = DEFAULT_ENCODING
    entry: str = ""
    invert: bool = False
    labels: LabelType | None = None
    omit: str = ""
    resolve_conflicts: bool = False
    guess_cost: float | None = None
    guess_symbols: tuple[str, ...] = ()
    time_limit: float = STEP_SECONDS
    memory_limit: float = COMPILE_GIGABYTES
    tables_only: bool = False
    manifest: Path | None = None
    manifest_lines: tuple[str, ...] = ()

    @staticmethod
    def open(grammar: PathLike | Sequence[PathLike], **settings: Any) -> "Project":
        """Settings that aren't None take the place of the folder's own."""
        paths = [Path(grammar)] if isinstance(grammar, str | os.PathLike) else list(map(Path, grammar))
        if not paths:
            raise GrammarError("there is no grammar. Name a file or a folder.")
        for path in paths:
            if not os.path.exists(path):
                raise GrammarError(f"no such file or folder.{near_file(path) or ' Check the path.'}", Place(str(path)))
        first = paths[0]
        if len(paths) == 1 and not settings.get("tables_only") and (first.is_dir() or ending(first.name) == "toml"):
            manifest = first / MANIFEST if first.is_dir() else first
            project = (
                _from_manifest(manifest)
                if manifest.exists()
                else Project(_sources_in(first), name=first.resolve().name)
            )
        else:
            project = Project(tuple(paths), name=first.name.partition(".")[0])
        return replace(
            project, **{key: _checked(key, value, Place()) for key, value in settings.items() if value is not None}
        )

    def kind_of(self, path: Path) -> str | None:
        return "table" if self.tables_only else KINDS.get(ending(path.name))

    def place_of(self, key: str) -> Place:
        """Where grammar.toml has this key or value."""
        for number, line in enumerate(self.manifest_lines, 1):
            if match := re.match(rf"""([^#]*?)(["']{re.escape(key)}["']|\b{re.escape(key)}\s*[=\]])""", line):
                return Place(str(self.manifest), number, match.end(1) + 1, line)
        return Place(str(self.manifest or ""))


def near_file(path: Path) -> str:
    return (
        did_you_mean(path.name, (other.name for other in path.parent.glob("*"))) if os.path.isdir(path.parent) else ""
    )


def _sources_in(folder: Path) -> tuple[Path, ...]:
    """Without a grammar.toml: the one script; or a lexicon with its two-level rules; or the one other source."""
    files = sorted(path for path in folder.iterdir() if path.is_file() and ending(path.name) in KINDS)
    by_kind = {kind: [path for path in files if KINDS[ending(path.name)] == kind] for kind in ENDINGS}
    scripts, lexicons, rules = by_kind["script"], by_kind["lexc"], by_kind["twolc"]
    if len(scripts) <= 1 and len(lexicons) == 1 and len({ending(path.name) == "twoc" for path in rules}) == len(rules):
        return (*lexicons, *sorted(rules, key=lambda path: ending(path.name) != "twoc"), *scripts)
    if (len(scripts) == 1 and not rules) or len(files) == 1:
        return tuple(scripts or files)
    listed = (
        f"its sources' order is unclear ({', '.join(path.name for path in files[:8])})" if files else "no grammar file"
    )
    raise GrammarError(
        f"the folder has no {MANIFEST}, and {listed}. Name the files, or list them in one.", Place(str(folder))
    )


def _from_manifest(path: Path) -> Project:
    lines = tuple(line.rstrip("\r\n") for _, line in read_lines(path))
    try:
        table = tomllib.loads("\n".join(lines) + "\n")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise _toml_error(str(error), path, lines) from None
    project = Project((), name=path.resolve().parent.name, manifest=path, manifest_lines=lines)
    keys = [own.name for own in fields(Project)][:-3]
    for key in table:
        if key not in keys:
            advice = did_you_mean(key, keys) or f" The keys are {', '.join(keys)}."
            raise GrammarError(f"unknown key {key!r}.{advice}", project.place_of(key))
    settings = {key: _checked(key, value, project.place_of(key)) for key, value in table.items()}
    for key in ("sources", "examples"):
        settings[key] = tuple(dict.fromkeys(found for name in settings.get(key, ()) for found in _files(project, name)))
    if "tokens" in settings:
        settings["tokens"] = _files(project, settings["tokens"])[0]
    if not settings["sources"]:
        raise GrammarError(
            'no source is named. Add a line such as sources = ["nouns.lexc", "rules.xfst"].', Place(str(path))
        )
    return replace(project, **settings)


def _toml_error(message: str, path: Path, lines: Sequence[str]) -> GrammarError:
    match = re.fullmatch(r"(.*) \(at line (\d+), column (\d+)\)", message)
    if not match or int(match[2]) > len(lines):
        return GrammarError(f"this isn't TOML: {message}.", Place(str(path)))
    place = Place(str(path), int(match[2]), int(match[3]), lines[int(match[2]) - 1])
    return GrammarError(
        f'this isn\'t TOML: {match[1]}. Symbols and text need quotes, as in "+Pl" = "Number=Plur".', place
    )


def _files(project: Project, name: str) -> list[Path]:
    folder = (project.manifest or Path()).parent
    path = folder / name
    found = [path] if os.path.isfile(path) else sorted(folder / match for match in glob.glob(name, root_dir=folder))
    if not found:
        raise GrammarError(f"there is no file {name!r}.{near_file(path)}", project.place_of(name))
    return found


def _checked(key: str, value: Any, place: Place) -> Any:
    """The value as its field holds it."""
    if key in ("sources", "examples", "guess_symbols"):
        names = [value] if isinstance(value, str) else value
        is_right, wanted = (
            isinstance(names, list) and all(isinstance(name, str) and name.isprintable() and name for name in names),
            "a list of names in quotes",
        )
        value = tuple(names) if is_right else value
    elif key == "features":
        is_right = isinstance(value, dict) and all(symbol and isinstance(own, str) for symbol, own in value.items())
        wanted = 'a table of lines such as "+Pl" = "Number=Plur"'
    elif key in ("dialect", "labels"):
        choices = {str(choice): choice for choice in (Dialect if key == "dialect" else LabelType)}
        value, wanted = choices.get(str(value).lower()), " or ".join(choices)
        is_right = value is not None
    elif key in ("guess_cost", "time_limit", "memory_limit"):
        is_right, wanted = type(value) in (int, float) and value > 0, "a number above 0"
    elif key in ("invert", "resolve_conflicts", "tables_only"):
        is_right, wanted = isinstance(value, bool), "true or false"
    else:
        is_right, wanted = isinstance(value, str), "text in quotes"
    if not is_right:
        raise GrammarError(f"{key} must be {wanted}.", place)
    return value
