"""Where the results of earlier compilations are kept: a folder for each project, in the user's cache folder."""

import hashlib
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

import platformdirs
import pywrapfst

from fstmorph.grammar.project import Project

CACHE_VARIABLE = "FSTMORPH_CACHE"  # names another cache folder
MOST_BYTES = 2_000_000_000  # for all projects together; a judgement
NAME_DIGITS = 32
FOLDER_NAME = re.compile(rf"[0-9a-f]{{{NAME_DIGITS}}}")


def folder_of(project: Project) -> Path | None:
    """Return a project's folder, or None if it uses no cache. Any change to the compiler gives another folder."""
    if not project.uses_cache:
        return None
    package = Path(__file__).parents[1]
    code = [path for name in ("grammar", "fst") for path in (package / name).rglob("*.*") if path.suffix != ".pyc"]
    stamps = [(str(path), path.stat().st_mtime_ns) for path in sorted([*code, Path(pywrapfst.__file__)])]
    identity = project.manifest.resolve() if project.manifest else project.sources[0].resolve()
    name = hashlib.sha256(repr((str(identity), project.entry, stamps)).encode()).hexdigest()[:NAME_DIGITS]
    return Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("fstmorph"), "grammars", name)


def make_room(folder: Path) -> None:
    """Remove the folders of other projects, those used longest ago first, until the cache is within its size."""
    with suppress(OSError):  # another process may be doing the same
        folders = [path for path in folder.parent.iterdir() if FOLDER_NAME.fullmatch(path.name)]
        total = 0
        for other in sorted(folders, key=lambda path: path.stat().st_mtime, reverse=True):
            total += sum(path.stat().st_size for path in other.iterdir())
            if total > MOST_BYTES and other != folder:
                shutil.rmtree(other)
