"""Model folders: a manifest, and the checksummed files that it lists. No file holds code.

A file's name has the start of its checksum, so a new model's files can be written beside the old
one's. Replacing the manifest then switches from one whole model to the other in a single step.
"""

import hashlib
import json
import mmap
import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from fstmorph.runtime.errors import ModelError, OutputError, Place
from fstmorph.runtime.files import cannot_write, draft_beside, replacing
from fstmorph.runtime.version import __version__

MANIFEST = "manifest.json"
FORMAT = "fstmorph-model"
FORMAT_VERSION = 3  # version 1 has no grammars and 2 no ensembles or trees; both are read as they are
Content = bytes | mmap.mmap


def read(folder: Path) -> tuple[dict[str, Any], dict[str, Content]]:
    """What the manifest says about the model, and the contents of each file by its role."""
    manifest = _manifest(folder)
    contents = {}
    for role, entry in manifest["files"].items():
        try:
            contents[role] = _content(folder / entry["name"])
        except OSError as error:
            raise damaged(folder, f"{entry['name']} cannot be read: {error.strerror}") from None
        if hashlib.sha256(contents[role]).hexdigest() != entry["sha256"]:
            raise damaged(folder, f"{entry['name']} doesn't match its checksum")
    return manifest["about"], contents


def _content(path: Path) -> Content:
    """Arrays are mapped, so that processes share them. Not on Windows, where a mapped file can't be replaced."""
    with path.open("rb") as file:
        if os.name == "posix" and path.suffix == ".safetensors":
            with suppress(OSError, ValueError):  # an empty file, or a file system that can't
                return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        return file.read()


def checksum(folder: Path) -> str:
    return _checksum_of(_manifest(folder))


def _checksum_of(data: Any) -> str:
    """The same however the JSON is laid out."""
    return hashlib.sha256(json.dumps(json.loads(json.dumps(data)), sort_keys=True).encode()).hexdigest()


def format_version(about: Mapping[str, Any]) -> int:
    """The one that a model is saved in. It is 2 if that can hold it, so that earlier releases open it too."""
    return FORMAT_VERSION if "kind" in about or about.get("training", {}).get("networks", 1) > 1 else 2


def damaged(folder: Path, reason: str) -> ModelError:
    return ModelError(f"the model is damaged ({reason}). Copy it again, or train it anew.", Place(str(folder)))


def _manifest(folder: Path) -> dict[str, Any]:
    place = Place(str(folder))
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        problem = f"this isn't a model folder: it has no {MANIFEST}" if folder.exists() else "no such model folder"
        raise ModelError(
            f"{problem}. Check the path, or make a model with `fstmorph train` or `compile`.", place
        ) from None
    except OSError as error:
        raise ModelError(f"the model cannot be read: {error.strerror}. Check its permissions.", place) from None
    except (ValueError, RecursionError):
        raise damaged(folder, f"{MANIFEST} isn't JSON") from None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise ModelError(f"its {MANIFEST} isn't that of an fstmorph model. Check the path.", place)
    version = manifest.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ModelError(
            f"the model has format version {version}, newer than the {FORMAT_VERSION} that fstmorph {__version__} "
            "reads. Upgrade fstmorph.",
            place,
        )
    files = manifest.get("files")
    listed = isinstance(files, dict) and all(map(_is_file_entry, files.values()))
    if not (version in range(1, FORMAT_VERSION + 1) and listed and isinstance(manifest.get("about"), dict)):
        raise damaged(folder, f"{MANIFEST} is malformed")
    if "about_sha256" in manifest and manifest["about_sha256"] != _checksum_of(manifest["about"]):
        raise damaged(folder, f"{MANIFEST} doesn't match its checksum")
    return manifest


def _is_file_entry(entry: Any) -> bool:
    name = entry.get("name") if isinstance(entry, dict) else None
    return isinstance(name, str) and name.isprintable() and Path(name).name == name and "sha256" in entry


def check_target(folder: Path) -> list[str]:
    """Refuse a place that a model must not be written to. Return the files of the model that is there."""
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        probe = draft_beside(nearest / MANIFEST) if nearest.is_dir() else None
        if probe is None:
            raise OutputError("this is a file, where a model needs a folder. Choose another name.", Place(str(nearest)))
        probe.touch()
        probe.unlink()
        if not folder.exists() or not any(folder.iterdir()):
            return []
        return [entry["name"] for entry in _manifest(folder)["files"].values()]
    except OSError as error:
        raise cannot_write(folder, error) from None
    except ModelError:
        problem = "the folder isn't empty, and isn't a model that this version can replace. Choose a new folder."
        raise OutputError(problem, Place(str(folder))) from None


def write(folder: Path, about: Mapping[str, Any], contents: Mapping[str, Content]) -> None:
    """Of what the folder holds, only the old model's own files are removed."""
    old_names = check_target(folder)
    try:
        if folder.exists():
            _write_into(folder, about, contents, old_names)
            return
        draft = draft_beside(folder)
        try:
            draft.mkdir(parents=True)
            _write_into(draft, about, contents, [])
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise cannot_write(folder, error) from None


def _write_into(folder: Path, about: Mapping[str, Any], contents: Mapping[str, Content], old: Iterable[str]) -> None:
    files = {}
    for role, content in contents.items():
        checksum = hashlib.sha256(content).hexdigest()
        files[role] = {"name": role.replace(".", f".{checksum[:8]}.", 1), "sha256": checksum}
    manifest = {"format": FORMAT, "format_version": format_version(about), "about": about, "files": files}
    manifest["about_sha256"] = _checksum_of(about)
    named = {entry["name"]: contents[role] for role, entry in files.items()}
    try:
        for name, content in {**named, MANIFEST: f"{json.dumps(manifest, indent=2)}\n".encode()}.items():
            with replacing(folder / name) as stream:
                stream.write(content)
    finally:
        # Whichever manifest stands now, the files that it doesn't list can go.
        current = _manifest(folder)["files"].values() if (folder / MANIFEST).exists() else []
        for name in {*old, *named} - {entry["name"] for entry in current}:
            (folder / name).unlink(missing_ok=True)
