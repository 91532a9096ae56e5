"""Finding the files that `--input` names, when that is a folder, a pattern or several paths."""

# ruff: noqa: PTH100, PTH207 (`Path.resolve` would follow links, and `Path.glob` would find hidden files)

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePath

from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.patterns import lazy_pattern

WILDCARDS = "*?["
DRIVE_NAME = lazy_pattern(r"[\w$][^\\/:]*")  # the letter of `D:`, or the server and the share of a network drive
# What `files.replacing` keeps of a stopped job, and what Windows and Office hide by other means than a dot.
LEFTOVER_NAME = lazy_pattern(r".*\.partial\d*|thumbs\.db|desktop\.ini|~\$.*", re.IGNORECASE)


def is_many(inputs: Sequence[Path], target: Path | None) -> bool:
    """Return whether `--input` and `--output` ask for a folder with an output for each file."""
    if len(inputs) != 1:
        return len(inputs) > 1
    [given] = inputs
    return given.is_dir() or _is_pattern(given) or bool(target and target.is_dir())


def find_sources(inputs: Sequence[Path], output_folder: Path) -> dict[Path, Path]:
    """Return the absolute path of each input file, with its path below the folder that all inputs have in common.

    Hidden files and leftovers are left out, and so is the resolved `output_folder` if it lies among the inputs.
    """
    sources = [source for given in inputs for source in _files_of(given, output_folder)]
    folders = [source.parent for source in sources] + [_absolute(given) for given in inputs if given.is_dir()]
    names = names_below_common_folder(sources, folders)
    return {source: Path(name) for source, name in zip(sources, names, strict=True)}


def names_below_common_folder(files: Sequence[PurePath], folders: Sequence[PurePath]) -> list[PurePath]:
    """Return the path of each file below the deepest folder that holds all the `folders`.

    On Windows there may be none. Then each drive counts as a folder, and `D:/texts/a.txt` gives `D/texts/a.txt`.
    """
    distinct_folders = set(folders)
    for candidate in (folders[0], *folders[0].parents):
        if all(folder.is_relative_to(candidate) for folder in distinct_folders):
            return [file.relative_to(candidate) for file in files]
    return [PurePath(*DRIVE_NAME.findall(file.drive), *file.parts[1:]) for file in files]


def _files_of(given: Path, output_folder: Path) -> list[Path]:
    """Return the files of one folder, pattern or path, in order."""
    path = _absolute(given)
    if path.is_dir():
        matches = [path / name for name in glob.glob("**", root_dir=path, recursive=True)]
        matches = _without_outputs(_without_leftovers(matches), output_folder, searched_folder=path)
    elif _is_pattern(given):
        matches = [_absolute(name) for name in glob.glob(str(given), recursive=True)]
        if not LEFTOVER_NAME.fullmatch(given.name):  # `*.partial` asks for them
            matches = _without_leftovers(matches)
        fixed_part = next((folder for folder in given.parents if not _is_pattern(folder)), Path())
        matches = _without_outputs(matches, output_folder, searched_folder=fixed_part)
    else:
        matches = [path]
    files = sorted(match for match in matches if match.is_file())
    if not files:
        raise InputError("there is no file to read here. Check the path.", Place(str(given)))
    return files


def _without_leftovers(matches: list[Path]) -> list[Path]:
    return [match for match in matches if not LEFTOVER_NAME.fullmatch(match.name)]


def _without_outputs(matches: list[Path], output_folder: Path, searched_folder: Path) -> list[Path]:
    """Leave out what lies in the output folder, unless the search itself started there."""
    if searched_folder.resolve().is_relative_to(output_folder):
        return matches
    return [match for match in matches if not match.resolve().is_relative_to(output_folder)]


def _is_pattern(path: Path) -> bool:
    return any(wildcard in str(path) for wildcard in WILDCARDS) and not path.exists()


def _absolute(path: Path | str) -> Path:
    """Return an absolute path in which a link keeps its name, since the output is named after that."""
    return Path(os.path.abspath(path))
