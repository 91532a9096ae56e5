"""Putting an export's files into the folder that the user named, at the cost of none of theirs.

The files are written to a hidden draft, and moved once all are whole. The folder keeps a hidden list of their
checksums. By that, a later export tells which files it may replace: a file that isn't listed, or has changed, is the
user's. The list is written before any file is moved, so it also covers whatever a killed export has left.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from fstmorph.exporting.readme import README, TITLE
from fstmorph.runtime.errors import OutputError, Place
from fstmorph.runtime.files import cannot_write, checksum_of_file, replacing
from fstmorph.runtime.guard import note_output

CHECKSUMS = ".fstmorph-checksums.txt"  # in the format of sha256sum
CHECKSUM_LINE = re.compile(r"^([0-9a-f]{64})  (\w[\w.-]*)$", re.MULTILINE)
SCRATCH = ".fstmorph-export"  # holds the draft, and the lock that tells a running export from a killed one
NAME_DIGITS = 12  # of the hash that tells one new folder's scratch folder from another's beside it


class _File(NamedTuple):
    name: str
    checksum: str  # empty for what has no contents, such as a folder or a broken link


@contextmanager
def drafted(folder: Path, overwrite: bool) -> Iterator[Path]:
    """Yield an empty folder whose files become those of `folder`, unless the block raises an error.

    Raises:
        OutputError: The folder holds something else, is being written to, or can't be. Or, without `overwrite`, a file
            of the user's would be lost.
    """
    try:
        _check_folder(folder, overwrite)
        with _empty_draft(folder) as draft:
            yield draft
            _install(draft, folder, overwrite)
    except OSError as error:
        raise cannot_write(folder, error) from None


def _check_folder(folder: Path, overwrite: bool) -> None:
    """Raise the errors that can be foreseen, so that they don't come after minutes of work."""
    if not folder.exists():
        return
    is_empty = all(path.name.startswith(".") for path in folder.iterdir())
    if not (is_empty or _is_export(folder)):
        problem = "the folder isn't empty, and isn't an earlier export. Choose a new folder."
        raise OutputError(problem, Place(str(folder)))
    if not overwrite:
        listed = _listed_files(folder)
        _refuse_to_lose(folder, _files_named_like(listed, folder) - listed, "has been changed since it was exported")


def _is_export(folder: Path) -> bool:
    """Return whether an export has written to the folder. A copy of one may lack the hidden checksums."""
    if (folder / CHECKSUMS).is_file():
        return True
    return (folder / README).is_file() and (folder / README).read_text("utf-8", "replace").startswith(TITLE)


@contextmanager
def _empty_draft(folder: Path) -> Iterator[Path]:
    """Yield a draft that no other process has, and remove it afterwards. A killed export's draft is removed first."""
    scratch = _scratch_folder(folder)
    draft = scratch / "files"
    lock_path = scratch / "lock"
    scratch.mkdir(parents=True, exist_ok=True)
    lock = FileLock(lock_path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        problem = "another export is writing to this folder. Wait for it, or choose a new folder."
        raise OutputError(problem, Place(str(folder))) from None
    try:
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        lock.release()
        with suppress(OSError):  # another export has just started
            lock_path.unlink(missing_ok=True)
            scratch.rmdir()


def _scratch_folder(folder: Path) -> Path:
    """Return where the draft goes: inside the folder, or beside a new one, which then appears whole or not at all."""
    name_hash = hashlib.sha256(os.fsencode(folder.name)).hexdigest()[:NAME_DIGITS]
    beside = folder.parent / f"{SCRATCH}-{name_hash}"
    if folder.is_dir() and not beside.exists():  # if it does exist, the export that made the folder hasn't cleaned up
        return folder / SCRATCH
    return beside


def _install(draft: Path, folder: Path, overwrite: bool) -> None:
    """Move the draft's files into the folder, and remove those of the earlier export that are left over."""
    new = {_File(path.name, checksum_of_file(path)) for path in draft.iterdir()}
    if not folder.exists():
        _write_list(new, draft, draft)
        draft.rename(folder)
        return

    new_names = {file.name for file in new}
    exported = _listed_files(folder) | new
    present = _files_named_like(exported, folder)
    for name in new_names.union(file.name for file in present & exported):  # all that is replaced or removed
        note_output(folder / name)
    for name in sorted(new_names):
        if (folder / name).is_dir():
            problem = "this folder is in the export's way. Move it, or choose a new folder."
            raise OutputError(problem, Place(str(folder / name)))
    if not overwrite:
        in_the_way = {file for file in present - exported if file.name in new_names}
        _refuse_to_lose(folder, in_the_way, "is in the export's way, and may be your work")

    _write_list(exported, folder, draft)
    for file in present & exported:
        if file.name not in new_names:
            (folder / file.name).unlink()
    for name in sorted(new_names, key=lambda name: name == README):  # it describes the others, so it goes last
        (draft / name).replace(folder / name)
    _write_list(new, folder, draft)


def _refuse_to_lose(folder: Path, files: set[_File], reason: str) -> None:
    """Raise an `OutputError` that names all these files, if there are any."""
    if not files:
        return
    first, *others = sorted(file.name for file in files)
    problem = f"this file {reason}. Move it, choose a new folder, or let --overwrite replace it."
    if others:
        problem += f" The same goes for {', '.join(others)}."
    raise OutputError(problem, Place(str(folder / first)))


def _files_named_like(files: Iterable[_File], folder: Path) -> set[_File]:
    """Return whatever the folder holds under the names of these files."""
    names = {file.name for file in files}
    return {_File(name, checksum_of_file(folder / name)) for name in names if os.path.lexists(folder / name)}


def _listed_files(folder: Path) -> set[_File]:
    """Return the files that exports have put into the folder. After a killed one, a name may have two checksums."""
    if not (folder / CHECKSUMS).is_file():
        return set()
    text = (folder / CHECKSUMS).read_text("utf-8", "replace")
    return {_File(name, checksum) for checksum, name in CHECKSUM_LINE.findall(text)}


def _write_list(files: set[_File], folder: Path, draft: Path) -> None:
    with replacing(folder / CHECKSUMS, drafts=draft) as stream:
        stream.write("".join(f"{file.checksum}  {file.name}\n" for file in sorted(files)).encode())
