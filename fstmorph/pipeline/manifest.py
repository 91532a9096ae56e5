"""A model folder's manifest: what the model is, and the name and checksum of each of its files.

Each file has a role, such as `scorer.json`, and a name with the start of its checksum, such as
`scorer.3fa91c07.json`.
"""

import hashlib
import json
import mmap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fstmorph.runtime.errors import ModelError, Place, shorten
from fstmorph.runtime.files import checksum_of_file
from fstmorph.runtime.patterns import lazy_pattern
from fstmorph.runtime.version import __version__

MANIFEST = "manifest.json"
FORMAT = "fstmorph-model"
# Version 1 has no grammars, 2 no ensembles or trees, and up to 3 the CRF is another network. All are read as they are.
FORMAT_VERSION = 4
CHECKED_SECTIONS = ("about", "files")  # each has a checksum, which a manifest of an earlier release may lack
NAMED_CHECKSUM_DIGITS = 8  # how many of its checksum's first digits a file has in its name
FILE_NAME = lazy_pattern(rf"[a-z]+\.(?P<checksum>[0-9a-f]{{{NAMED_CHECKSUM_DIGITS}}})\.(json|safetensors)")
Content = bytes | mmap.mmap


def new_manifest(about: Mapping[str, Any], contents: Mapping[str, Content]) -> dict[str, Any]:
    """Return the manifest of a model with these files, by role."""
    files = {}
    for role, content in contents.items():
        digest = hashlib.sha256(content).hexdigest()
        files[role] = {"name": file_name(role, digest), "sha256": digest}
    manifest = {"format": FORMAT, "format_version": FORMAT_VERSION, "about": about, "files": files}
    return manifest | {f"{section}_sha256": checksum_of(manifest[section]) for section in CHECKED_SECTIONS}


def file_name(role: str, digest: str) -> str:
    return role.replace(".", f".{digest[:NAMED_CHECKSUM_DIGITS]}.", 1)


def listed_names(manifest: Mapping[str, Any]) -> set[str]:
    return {entry["name"] for entry in manifest["files"].values()}


def is_model_file(path: Path) -> bool:
    """Return whether a file is named after its own checksum, as only a save names one."""
    named = FILE_NAME.fullmatch(path.name)
    return named is not None and checksum_of_file(path).startswith(named["checksum"])


def damaged(folder: Path, reason: str) -> ModelError:
    """Return the error to raise for a model that can't be used."""
    return ModelError(f"the model is damaged ({reason}). Copy it again, or train it anew.", Place(str(folder)))


def checksum_of(data: Any) -> str:
    """Return a checksum that is the same however the JSON is laid out."""
    as_read_back = json.loads(json.dumps(data))
    return hashlib.sha256(json.dumps(as_read_back, sort_keys=True).encode()).hexdigest()


def read_manifest(folder: Path) -> dict[str, Any]:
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
    for section in CHECKED_SECTIONS:
        stated = manifest.get(f"{section}_sha256")
        if stated is not None and stated != checksum_of(manifest[section]):
            raise damaged(folder, f"{MANIFEST} doesn't match its checksum")
    for role, entry in manifest["files"].items():
        if entry["name"] != file_name(role, entry["sha256"]):
            raise damaged(folder, f"{MANIFEST} lists {shorten(entry['name'])} as {shorten(role)}")
    return manifest


def _read_json(folder: Path) -> Any:
    """Return the folder's manifest, unchecked, or raise a `ModelError` that says why it can't be read."""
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
    return (
        isinstance(name, str)
        and name.isprintable()
        and Path(name).name == name
        and isinstance(entry.get("sha256"), str)
    )
