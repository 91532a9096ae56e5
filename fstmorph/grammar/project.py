"""What to compile, and how: some files, or a folder with its manifest, `grammar.toml`."""

# ruff: noqa: PTH110, PTH112, PTH113, PTH207 (os.path and glob take any name, where pathlib may raise)

import glob
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from fstmorph.grammar.row_sample import Sampling
from fstmorph.grammar.table_layout import has_table_rows
from fstmorph.grammar.toml_files import check_keys, place_in_toml, read_toml
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.runtime.errors import GrammarError, Place, did_you_mean
from fstmorph.runtime.files import DEFAULT_ENCODING, PathLike, format_suffix
from fstmorph.runtime.limits import COMPILE_GIGABYTES, STEP_SECONDS

MANIFEST = "grammar.toml"
MAX_LISTED_FILES = 8  # in a message; a judgement
KINDS_BY_ENDING = {
    "lexc": "lexc",
    "lexd": "lexd",
    "dix": "dix",
    "grm": "thrax",
    **dict.fromkeys(("xfst", "foma", "script", "xfscript"), "script"),
    **dict.fromkeys(("regex", "xre", "spellrelax"), "regex"),
    **dict.fromkeys(("twol", "twolc", "twoc"), "twolc"),
    "py": "module",
    **dict.fromkeys(("tsv", "csv"), "table"),
    "att": "att",
    **dict.fromkeys(("prolog", "pl"), "prolog"),
    **dict.fromkeys(("fst", "far", "bin", "hfst", "hfstol", "ol", "fomabin"), "binary"),
}
LEXICON_KINDS = ("lexc", "lexd", "dix")

# Beside a language's table, UniMorph may publish the same rows in other ways, and lists that aren't inflection.
UNIMORPH_COMPANIONS = ("args", "segmentations", "derivations", "gloss")


class Dialect(StrEnum):
    """Whose reading to take where one text means different things to foma and hfst."""

    FOMA = "foma"
    HFST = "hfst"


class LabelType(StrEnum):
    """What the numbers on an OpenFst machine with no symbol table are: bytes of UTF-8, or code points."""

    BYTES = "bytes"
    UTF8 = "utf8"


@dataclass(frozen=True, slots=True)
class Project:
    """A grammar's source files, in the order that they apply, and its settings."""

    # The keys of grammar.toml, which docs/grammars.md describes.
    sources: tuple[Path, ...]
    examples: tuple[Path, ...] = ()
    tokens: Path | None = None
    language: str = ""
    messages: Path | None = None
    sounds: tuple[Path, ...] = ()
    features: Mapping[str, str] = field(default_factory=dict)
    name: str = ""
    credit: str = ""
    license: str = ""
    dialect: Dialect | None = None
    encoding: str = DEFAULT_ENCODING
    entry: str = ""
    invert: bool | None = None  # by default, only an analyzer in the optimized-lookup format is inverted
    labels: LabelType | None = None
    omit: tuple[str, ...] = ()
    variant: str = ""
    alt: str = ""
    flag_is_epsilon: bool = False
    silence: tuple[str, ...] = ()
    resolve_conflicts: bool = False
    optional_accents: str = ""
    guess_cost: float | None = None
    guess_symbols: tuple[str, ...] = ()
    time_limit: float = STEP_SECONDS
    memory_limit: float = COMPILE_GIGABYTES

    # These are no keys, and MANIFEST_KEYS leaves them out.
    formats: Mapping[Path, str] = field(default_factory=dict)  # the kinds of the sources that are given one
    uses_cache: bool = True
    tables_only: bool = False  # every source is a table, whatever its ending
    sampling: Sampling | None = None  # if given, rows of the tables are picked for training
    manifest: Path | None = None
    manifest_lines: tuple[str, ...] = ()

    @staticmethod
    def open(grammar: PathLike | Sequence[PathLike], **settings: Any) -> "Project":
        """Return the project of a file, several files, a folder or a manifest.

        Args:
            grammar: The path or paths.
            **settings: Values for fields. One that isn't None takes the place of the manifest's.

        Raises:
            GrammarError: A file is missing, a setting is malformed, or the order of a folder's sources is unclear.
        """
        paths = _existing_paths(grammar)
        first = paths[0]
        is_folder_or_manifest = len(paths) == 1 and (first.is_dir() or format_suffix(first.name) == "toml")
        if settings.get("tables_only") and len(paths) == 1 and first.is_dir():
            project = Project(_table_in(first), name=first.resolve().name)
        elif settings.get("tables_only") or not is_folder_or_manifest:
            project = Project(tuple(paths), name=first.name.partition(".")[0])
        elif not first.is_dir():
            project = _from_manifest(first)
        elif (first / MANIFEST).exists():
            project = _from_manifest(first / MANIFEST)
        else:
            project = Project(_sources_in(first), name=first.resolve().name)
        overrides = {key: _parse_setting(key, value, Place()) for key, value in settings.items() if value is not None}
        return replace(project, **overrides)

    def kind_of(self, path: Path) -> str | None:
        """Return the kind of a source, such as "lexc", or None if it is unknown.

        The manifest or the file's ending shows it. A table is also told by its rows, as UniMorph's have no ending.
        """
        if path in self.formats:
            return self.formats[path]
        if self.tables_only:
            return "table"
        return _kind_by_ending(path) or ("table" if has_table_rows(path, self.encoding) else None)

    def place_of(self, key: str) -> Place:
        """Return where the manifest first has this key, heading or quoted value, or else just the manifest's name."""
        return place_in_toml(key, self.manifest, self.manifest_lines)


NO_KEYS = ("formats", "uses_cache", "tables_only", "sampling", "manifest", "manifest_lines")
MANIFEST_KEYS = [key.name for key in fields(Project) if key.name not in NO_KEYS]


def is_analysis_side_rules(path: Path) -> bool:
    """Return whether a file has Apertium's ending for two-level rules that apply to analyses, and not to forms."""
    return format_suffix(path.name) == "twoc"


def suggest_file(missing: Path) -> str:
    """Return a sentence that offers the file in the same folder whose name is most alike, or "" if none is near."""
    if not os.path.isdir(missing.parent):
        return ""
    return did_you_mean(missing.name, (neighbour.name for neighbour in missing.parent.glob("*")))


def _kind_by_ending(path: Path) -> str | None:
    return KINDS_BY_ENDING.get(format_suffix(path.name))


def _existing_paths(grammar: PathLike | Sequence[PathLike]) -> list[Path]:
    """Return one path or several as a list, or raise `GrammarError` if there is none or one doesn't exist."""
    paths = [Path(grammar)] if isinstance(grammar, str | os.PathLike) else [Path(name) for name in grammar]
    if not paths:
        raise GrammarError("there is no grammar. Name a file or a folder.")
    for path in paths:
        if not os.path.exists(path):
            advice = suggest_file(path) or " Check the path."
            raise GrammarError(f"no such file or folder.{advice}", Place(str(path)))
    return paths


def _sources_in(folder: Path) -> tuple[Path, ...]:
    """Return the sources of a folder that has no manifest, if their order is plain.

    That is a lexicon with its two-level rules and its script; or the one script, which reads what it needs; or the
    one source of any kind.
    """
    files = sorted(path for path in folder.iterdir() if path.is_file() and _kind_by_ending(path))
    scripts = [path for path in files if _kind_by_ending(path) == "script"]
    lexicons = [path for path in files if _kind_by_ending(path) in LEXICON_KINDS]
    rules = [path for path in files if _kind_by_ending(path) == "twolc"]
    analysis_rules = [path for path in rules if is_analysis_side_rules(path)]
    form_rules = [path for path in rules if not is_analysis_side_rules(path)]
    if len(lexicons) == 1 and max(len(analysis_rules), len(form_rules), len(scripts)) <= 1:
        return (*lexicons, *analysis_rules, *form_rules, *scripts)
    if len(scripts) == 1 and not rules:
        return tuple(scripts)
    if all(_kind_by_ending(path) == "table" for path in files):
        files = _tables_in(folder)
    if len(files) == 1:
        return tuple(files)
    problem = f"its sources' order is unclear ({_listed(files)})" if files else "no grammar file"
    raise GrammarError(
        f"the folder has no {MANIFEST}, and {problem}. Name the files, or list them in one.", Place(str(folder))
    )


def _tables_in(folder: Path) -> list[Path]:
    """Return a folder's tables. Of `spa`, `spa.args` and `spa.derivations.tsv`, that is only the first."""
    files = sorted(path for path in folder.iterdir() if path.is_file())
    unimorph_tables = [path for path in files if not format_suffix(path.name) and has_table_rows(path)]
    companions = tuple(f"{path.name}.{ending}" for path in unimorph_tables for ending in UNIMORPH_COMPANIONS)
    others = [path for path in files if _kind_by_ending(path) == "table" and not path.name.startswith(companions)]
    return sorted(unimorph_tables + others)


def _table_in(folder: Path) -> tuple[Path]:
    """Return the one table of a folder."""
    tables = _tables_in(folder)
    if len(tables) != 1:
        problem = f"several tables ({_listed(tables)})" if tables else "no table"
        raise GrammarError(f"the folder has {problem}. Name the files.", Place(str(folder)))
    return (tables[0],)


def _listed(paths: Sequence[Path]) -> str:
    return ", ".join(path.name for path in paths[:MAX_LISTED_FILES])


def _from_manifest(path: Path) -> Project:
    """Read and check a `grammar.toml`. The files that it names are looked for from its folder."""
    table, lines = read_toml(path)
    project = Project(sources=(), name=path.resolve().parent.name, manifest=path, manifest_lines=lines)
    settings: dict[str, Any] = {}
    for written_key, value in table.items():
        key = written_key.replace("-", "_")
        place = project.place_of(written_key)
        if key not in MANIFEST_KEYS:
            advice = did_you_mean(key, MANIFEST_KEYS) or f" The keys are {', '.join(MANIFEST_KEYS)}."
            raise GrammarError(f"unknown key {written_key!r}.{advice}", place)
        if key in settings:
            raise GrammarError(f"{written_key} is given twice, in two spellings. Remove one.", place)
        if key == "sources" and isinstance(value, list):
            value, settings["formats"] = _without_formats(value, path.parent, project)
        settings[key] = _parse_setting(key, value, place)

    settings["sources"] = _find_files(settings.get("sources", ()), path.parent, project)
    settings["examples"] = _find_files(settings.get("examples", ()), path.parent, project)
    settings["sounds"] = _find_files(settings.get("sounds", ()), path.parent, project)
    for key in settings.keys() & {"tokens", "messages"}:
        settings[key] = _find_files([settings[key]], path.parent, project)[0]
    if not settings["sources"]:
        problem = 'no source is named. Add a line such as sources = ["nouns.lexc", "rules.xfst"].'
        raise GrammarError(problem, Place(str(path)))
    return replace(project, **settings)


def _without_formats(sources: list[Any], folder: Path, project: Project) -> tuple[list[Any], dict[Path, str]]:
    """Return the names in `sources`, and the kind of each file that is given as `{ file = "x", format = "lexc" }`."""
    names = []
    kinds: dict[Path, str] = {}
    for source in sources:
        if isinstance(source, dict):
            check_keys(source, ("file", "format"), "a source", project.place_of)
            name, written = source.get("file"), source.get("format")
            if not (isinstance(name, str) and name and name.isprintable() and isinstance(written, str)):
                problem = 'a source with a format looks like { file = "rules.txt", format = "twolc" }.'
                raise GrammarError(problem, project.place_of("sources"))
            format_name = written.lower().removeprefix(".")
            kind = KINDS_BY_ENDING.get(format_name, format_name)
            if kind not in KINDS_BY_ENDING.values():
                formats = ", ".join(dict.fromkeys(KINDS_BY_ENDING.values()))
                raise GrammarError(f"unknown format {written!r}. The formats are {formats}.", project.place_of(written))
            kinds |= dict.fromkeys(_find_files([name], folder, project), kind)
            source = name
        names.append(source)
    return names, kinds


def _find_files(names: Sequence[str], folder: Path, project: Project) -> tuple[Path, ...]:
    """Return the files in `folder` that a manifest's names and glob patterns stand for, in order and each once."""
    paths: list[Path] = []
    for name in names:
        if os.path.isfile(folder / name):
            paths.append(folder / name)
        elif matches := glob.glob(name, root_dir=folder):
            paths += sorted(folder / match for match in matches)
        else:
            raise GrammarError(f"there is no file {name!r}.{suggest_file(folder / name)}", project.place_of(name))
    return tuple(dict.fromkeys(paths))


def _parse_setting(key: str, value: Any, place: Place) -> Any:
    """Return a setting's value as its field holds it, or raise an error that says what it must be."""
    if key == "omit" and isinstance(value, str):
        return (value,) if value else ()
    if key in ("sources", "examples", "sounds", "guess_symbols", "omit", "silence"):
        names = [value] if isinstance(value, str) else value
        if isinstance(names, list) and all(isinstance(name, str) and name and name.isprintable() for name in names):
            if key == "silence" and (unknown := set(names).difference(Kind)):
                advice = did_you_mean(min(unknown), Kind) or f" The kinds are {', '.join(Kind)}."
                raise GrammarError(f"there is no kind of warning {min(unknown)!r}.{advice}", place)
            return tuple(names)
        expected = "a list of names in quotes"
    elif key == "features":
        if isinstance(value, dict) and all(symbol and isinstance(meaning, str) for symbol, meaning in value.items()):
            return value
        expected = 'a table of lines such as "+Pl" = "Number=Plur"'
    elif key in ("dialect", "labels"):
        choices = {str(choice): choice for choice in (Dialect if key == "dialect" else LabelType)}
        if choice := choices.get(str(value).lower()):
            return choice
        expected = " or ".join(choices)
    elif key in ("guess_cost", "time_limit", "memory_limit"):
        if type(value) in (int, float) and value > 0:  # isinstance would let True pass
            return value
        expected = "a number above 0"
    elif key in ("invert", "resolve_conflicts", "flag_is_epsilon", "uses_cache", "tables_only"):
        if isinstance(value, bool):
            return value
        expected = "true or false"
    else:
        if isinstance(value, str):
            return value
        expected = "text in quotes"
    raise GrammarError(f"{key} must be {expected}.", place)
