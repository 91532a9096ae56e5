"""What `fstmorph info` says of a model."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from fstmorph.pipeline import storage
from fstmorph.pipeline.model import BUNDLED, Model


def describe(folder: Path | None) -> dict[str, Any]:
    about, files = storage.read(folder or BUNDLED)
    if "kind" in about:  # a parser or a translator
        return {**about, "format_version": storage.format_version(about), "bytes": sum(map(len, files.values()))}
    model = Model(about, files, folder or BUNDLED, "cpu")
    tagset = model.tagset
    transducers = model.transducers
    bare = [part for part in tagset.parts if "=" not in part and part not in tagset.pos]
    return {
        **model.about,
        "format_version": storage.format_version(model.about),
        "bytes": model.size,
        "transducers": {
            name: {"states": len(fst.arcs.finals), "arcs": len(fst.arcs.inputs)} for name, fst in transducers.items()
        },
        "tags": len(tagset),
        "parts_of_speech": tagset.pos,
        "features": tagset.values | ({"other": bare} if bare else {}) if tagset.values else bare,
    }


def as_text(facts: Mapping[str, Any]) -> str:
    rows = list(_rows(facts, ""))
    width = max(len(name) for name, _ in rows) + 2
    return "".join(f"{name:{width}}{value}".rstrip() + "\n" for name, value in rows)


def _rows(facts: Mapping[str, Any], indent: str) -> Iterator[tuple[str, str]]:
    for key, value in facts.items():
        name = indent + key.replace("_", " ")
        if isinstance(value, Mapping) and not indent:
            yield name, ""
            yield from _rows(value, "  ")
        else:
            yield name, _shown(value)


def _shown(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{_shown(count)} {unit}" for unit, count in value.items())
    if isinstance(value, list):
        return " ".join(map(str, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:,}" if isinstance(value, int) else str(value) or "not stated"
