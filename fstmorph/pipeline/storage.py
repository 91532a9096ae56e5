"""Reading and writing model folders: a manifest, and the checksummed files that it lists. No file holds code.

A file is named after its checksum, so a new model's files can be written beside the old one's. Replacing the
manifest then switches from one whole model to the other in a single step. Saves take turns, by a lock in the folder.
A load takes no lock, since it may have no right to write: if its files vanish under it, it starts again.
"""

import hashlib
import json
import mmap
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from fstmorph.pipeline.manifest import (
    MANIFEST,
    Content,
    checksum_of,
    damaged,
    is_model_file,
    listed_names,
    new_manifest,
    read_manifest,
)
from fstmorph.runtime.errors import ModelError, OutputError, Place
from fstmorph.runtime.files import cannot_write, draft_beside, replacing

LOCK = ".fstmorph-lock"  # an empty file, which stays: removing it could let two saves hold two locks
DRAFTS = ".fstmorph-saving"  # the folder in which a save writes each file before it gets its name


def read(folder: Path) -> tuple[dict[str, Any], dict[str, Content]]:
    """Return what the manifest says about the model, and the contents of each file by its role."""
    while True:
        identity = _manifest_identity(folder)
        manifest = read_manifest(folder)
        try:
            return manifest["about"], _contents(folder, manifest)
        except ModelError:
            # A save removes the old model's files once the new manifest stands. Then that one is read.
            if _manifest_identity(folder) == identity:
                raise


def _manifest_identity(folder: Path) -> tuple[int, int] | None:
    """Return what differs after any save, even one that puts an earlier model back."""
    with suppress(OSError):
        status = (folder / MANIFEST).stat()
        return status.st_ino, status.st_mtime_ns
    return None


def _contents(folder: Path, manifest: Mapping[str, Any]) -> dict[str, Content]:
    """Return the content of each file that the manifest lists, by its role, after verifying its checksum."""
    contents = {}
    for role, entry in manifest["files"].items():
        try:
            contents[role] = _content(folder / entry["name"])
        except OSError as error:
            raise damaged(folder, f"{entry['name']} cannot be read: {error.strerror}") from None
        if hashlib.sha256(contents[role]).hexdigest() != entry["sha256"]:
            raise damaged(folder, f"{entry['name']} doesn't match its checksum")
    return contents


def _content(path: Path) -> Content:
    """Read a file. Arrays are mapped, so that processes share them, but not on Windows, where that bars replacing."""
    with path.open("rb") as file:
        if os.name == "posix" and path.suffix == ".safetensors":
            with suppress(OSError, ValueError):  # an empty file, or a file system that can't
                return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        return file.read()


def checksum(folder: Path) -> str:
    """Return a checksum of the whole model."""
    return checksum_of(read_manifest(folder))


def format_version(folder: Path) -> int:
    """Return the version of the format that the model was saved in."""
    return int(read_manifest(folder)["format_version"])


def check_target(folder: Path) -> None:
    """Raise an `OutputError` unless a model may be saved here: in a new or empty folder, or in place of a model."""
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        if not nearest.is_dir():
            raise OutputError("this is a file, where a model needs a folder. Choose another name.", Place(str(nearest)))
        probe = draft_beside(nearest / MANIFEST)
        probe.touch()
        probe.unlink()
        if folder.exists() and not _is_replaceable(folder):
            problem = "the folder isn't empty, and isn't a model that this version can replace. Choose a new folder."
            raise OutputError(problem, Place(str(folder)))
    except OSError as error:
        raise cannot_write(folder, error) from None


def _is_replaceable(folder: Path) -> bool:
    """Return whether the folder holds a model, or nothing but hidden files and what an unfinished save has left."""
    with suppress(FileNotFoundError):  # another save removed a file, so a model stands
        if all(path.name.startswith(".") or is_model_file(path) for path in folder.iterdir()):
            return True
    try:
        read_manifest(folder)
    except ModelError:
        return False
    return True


def write(folder: Path, about: Mapping[str, Any], contents: Mapping[str, Content]) -> None:
    """Save a model. Of what the folder holds, only the files of earlier saves are removed."""
    from filelock import FileLock  # it is slow to import, and loading a model doesn't need it

    check_target(folder)
    manifest = new_manifest(about, contents)
    try:
        if not folder.exists():
            if _write_new_folder(folder, manifest, contents):
                return
            check_target(folder)
        with FileLock(folder / LOCK):
            _write_into(folder, manifest, contents)
    except OSError as error:
        raise cannot_write(folder, error) from None


def _write_new_folder(folder: Path, manifest: Mapping[str, Any], contents: Mapping[str, Content]) -> bool:
    """Make the folder appear whole. Return False if someone else has made one of that name meanwhile."""
    import shutil

    draft = draft_beside(folder)
    try:
        draft.mkdir(parents=True)
        _write_into(draft, manifest, contents)
        draft.rename(folder)
    except OSError:
        if not folder.exists():
            raise
        return False
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return True


def _write_into(folder: Path, manifest: Mapping[str, Any], contents: Mapping[str, Content]) -> None:
    """Write the files and then the manifest. Nobody else may be saving to the folder."""
    import shutil

    drafts = folder / DRAFTS
    drafts.mkdir(exist_ok=True)
    old_names = _standing_names(folder)
    try:
        for role, entry in manifest["files"].items():
            with replacing(folder / entry["name"], drafts) as stream:
                stream.write(contents[role])
        with replacing(folder / MANIFEST, drafts) as stream:
            stream.write(f"{json.dumps(manifest, indent=2)}\n".encode())
    finally:
        shutil.rmtree(drafts, ignore_errors=True)
        # Whichever manifest stands, the files that it doesn't list can go: the other model's, and a killed save's.
        kept = _standing_names(folder)
        for path in folder.iterdir():
            if path.name not in kept and (path.name in old_names or is_model_file(path)):
                with suppress(PermissionError):  # on Windows, a load has it open; the next save removes it
                    path.unlink()


def _standing_names(folder: Path) -> set[str]:
    """Return the names of the files of the folder's model, if it has one."""
    return listed_names(read_manifest(folder)) if (folder / MANIFEST).exists() else set()
