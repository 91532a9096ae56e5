"""Model folders: a manifest, and the checksummed files that it lists. No file holds code.

Each file has a role, such as `scorer.json`, and a name with the start of its checksum, such as
`scorer.3fa91c07.json`. So a new model's files can be written beside the old one's, and replacing the manifest then
switches from one whole model to the other in a single step.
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
NAMED_CHECKSUM_DIGITS = 8
Content = bytes | mmap.mmap


def read(folder: Path) -> tuple[dict[str, Any], dict[str, Content]]:
    """Return what the manifest says about the model, and the contents of each file by its role."""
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
    """Read a file. Arrays are mapped, so that processes share them, but not on Windows, where that bars replacing."""
    with path.open("rb") as file:
        if os.name == "posix" and path.suffix == ".safetensors":
            with suppress(OSError, ValueError):  # an empty file, or a file system that can't
                return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        return file.read()


def checksum(folder: Path) -> str:
    """Return a checksum of the whole model."""
    return _checksum_of(_manifest(folder))


def format_version(folder: Path) -> int:
    """Return the version of the format that the model was saved in."""
    return int(_manifest(folder)["format_version"])


def damaged(folder: Path, reason: str) -> ModelError:
    """Return the error to raise for a model that can't be used."""
    return ModelError(f"the model is damaged ({reason}). Copy it again, or train it anew.", Place(str(folder)))


def _checksum_of(data: Any) -> str:
    """Return a checksum that is the same however the JSON is laid out."""
    as_read_back = json.loads(json.dumps(data))
    return hashlib.sha256(json.dumps(as_read_back, sort_keys=True).encode()).hexdigest()


def _manifest(folder: Path) -> dict[str, Any]:
    """Read and check a folder's manifest."""
    manifest = _read_json(folder)
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise ModelError(f"its {MANIFEST} isn't that of an fstmorph model. Check the path.", Place(str(folder)))
    version = manifest.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        problem = f"the model has format version {version}, newer than the {FORMAT_VERSION} that fstmorph {__version__}"
        raise ModelError(f"{problem} reads. Upgrade fstmorph.", Place(str(folder)))
    files = manifest.get("files")
    lists_files = isinstance(files, dict) and all(map(_is_file_entry, files.values()))
    if not (version in range(1, FORMAT_VERSION + 1) and lists_files and isinstance(manifest.get("about"), dict)):
        raise damaged(folder, f"{MANIFEST} is malformed")
    if "about_sha256" in manifest and manifest["about_sha256"] != _checksum_of(manifest["about"]):
        raise damaged(folder, f"{MANIFEST} doesn't match its checksum")
    return manifest


def _read_json(folder: Path) -> Any:
    place = Place(str(folder))
    try:
        return json.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        problem = f"this isn't a model folder: it has no {MANIFEST}" if folder.exists() else "no such model folder"
        advice = "Check the path, or make a model with `fstmorph train` or `compile`."
        raise ModelError(f"{problem}. {advice}", place) from None
    except OSError as error:
        raise ModelError(f"the model cannot be read: {error.strerror}. Check its permissions.", place) from None
    except (ValueError, RecursionError):
        raise damaged(folder, f"{MANIFEST} isn't JSON") from None


def _is_file_entry(entry: Any) -> bool:
    """Return whether an entry has a checksum, and a name that stays inside the folder."""
    name = entry.get("name") if isinstance(entry, dict) else None
    return isinstance(name, str) and name.isprintable() and Path(name).name == name and "sha256" in entry


def check_target(folder: Path) -> list[str]:
    """Refuse a place that a model must not be written to. Return the files of the model that is there."""
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        if not nearest.is_dir():
            raise OutputError("this is a file, where a model needs a folder. Choose another name.", Place(str(nearest)))
        probe = draft_beside(nearest / MANIFEST)
        probe.touch()
        probe.unlink()
        if not folder.exists() or not any(folder.iterdir()):
            return []
        return _listed_names(_manifest(folder))
    except OSError as error:
        raise cannot_write(folder, error) from None
    except ModelError:
        problem = "the folder isn't empty, and isn't a model that this version can replace. Choose a new folder."
        raise OutputError(problem, Place(str(folder))) from None


def write(folder: Path, about: Mapping[str, Any], contents: Mapping[str, Content]) -> None:
    """Save a model. Of what the folder holds, only the old model's files are removed."""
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


def _write_into(
    folder: Path, about: Mapping[str, Any], contents: Mapping[str, Content], old_names: Iterable[str]
) -> None:
    manifest = _new_manifest(about, contents)
    try:
        for role, entry in manifest["files"].items():
            with replacing(folder / entry["name"]) as stream:
                stream.write(contents[role])
        with replacing(folder / MANIFEST) as stream:
            stream.write(f"{json.dumps(manifest, indent=2)}\n".encode())
    finally:
        # Whichever manifest stands, the files that it doesn't list can go.
        kept = _listed_names(_manifest(folder)) if (folder / MANIFEST).exists() else []
        for name in {*old_names, *_listed_names(manifest)}.difference(kept):
            (folder / name).unlink(missing_ok=True)


def _new_manifest(about: Mapping[str, Any], contents: Mapping[str, Content]) -> dict[str, Any]:
    files = {}
    for role, content in contents.items():
        digest = hashlib.sha256(content).hexdigest()
        files[role] = {"name": role.replace(".", f".{digest[:NAMED_CHECKSUM_DIGITS]}.", 1), "sha256": digest}
    return {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "about": about,
        "files": files,
        "about_sha256": _checksum_of(about),
    }


def _listed_names(manifest: Mapping[str, Any]) -> list[str]:
    return [entry["name"] for entry in manifest["files"].values()]
