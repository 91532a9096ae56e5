"""What `fstmorph info` says of a model."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from fstmorph.pipeline import storage
from fstmorph.pipeline.model import Model
from fstmorph.pipeline.parts import Origin
from fstmorph.pipeline.shipped import installed_models
from fstmorph.text.tagset import Tagset


def describe(folder: Path) -> dict[str, Any]:
    """Return the facts about a model folder, and the shipped languages that are installed."""
    about, files = storage.read(folder)
    facts = {**about, "format_version": storage.format_version(folder), "bytes": sum(map(len, files.values()))}
    if "kind" in about:  # a parser or a translator, which has no tags or transducers
        return facts
    model = Model(Origin(about, files, folder))
    return {
        **facts,
        "transducers": {
            name: {"states": len(transducer.arcs.finals), "arcs": len(transducer.arcs.inputs)}
            for name, transducer in model.transducers.items()
        },
        "tags": len(model.tagset),
        "parts_of_speech": model.tagset.pos,
        "features": _features(model.tagset),
        "installed_languages": list(installed_models()),
    }


def _features(tagset: Tagset) -> Mapping[str, Any] | list[str]:
    """Return each feature's values, or a plain list where features have no names, as in UniMorph."""
    unnamed = [part for part in tagset.parts if "=" not in part and part not in tagset.pos]
    if not tagset.values:
        return unnamed
    return {**tagset.values, "other": unnamed} if unnamed else tagset.values


def as_text(facts: Mapping[str, Any]) -> str:
    """Lay the facts out in two columns."""
    rows = list(_rows(facts))
    width = max(len(name) for name, _ in rows) + 2
    return "".join(f"{name:{width}}{value}".rstrip() + "\n" for name, value in rows)


def _rows(facts: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield a name and a value for each line. The facts within a fact are indented under its name."""
    for key, value in facts.items():
        name = key.replace("_", " ")
        if isinstance(value, Mapping):
            yield name, ""
            for inner_key, inner_value in value.items():
                yield "  " + inner_key.replace("_", " "), _shown(inner_value)
        else:
            yield name, _shown(value)


def _shown(value: Any) -> str:
    """Return a value of a model's `about` as text: `1,200 words` for a table of counts, `yes` for True."""
    if isinstance(value, Mapping):
        return ", ".join(f"{_shown(count)} {unit}" for unit, count in value.items())
    if isinstance(value, list):
        return " ".join(map(str, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    return str(value) or "not stated"
