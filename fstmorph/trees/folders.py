"""Parsers and translators as model folders."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fstmorph.pipeline import storage
from fstmorph.pipeline.manifest import Content, damaged
from fstmorph.runtime.errors import InputError, ModelError, Place
from fstmorph.runtime.files import PathLike
from fstmorph.runtime.version import __version__

MAKERS = {"parser": "fstmorph trees train", "translator": "fstmorph trees extract"}  # the command for each kind


class Saved:
    """A parser or a translator. A new one is made from its files too, so that it answers as it will once loaded."""

    def __init__(self, about: Mapping[str, Any], files: Mapping[str, Content]) -> None:
        self.about = dict(about)
        self._files = files

    def save(self, folder: PathLike) -> None:
        """Write a new folder, or replace the model in an existing one."""
        storage.write(Path(folder), self.about, self._files)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.about, {role: content[:] for role, content in self._files.items()})


def about_of(kind: str, credit: str, license: str) -> dict[str, Any]:
    """Return the facts that the manifest of every parser or translator starts with."""
    return {"kind": kind, "made_by": f"fstmorph {__version__}", "credit": credit, "license": license}


@contextmanager
def opened(folder: PathLike, kind: str) -> Iterator[tuple[dict[str, Any], dict[str, Content]]]:
    """Read a folder of this kind, and report what goes wrong in making objects of its files as damage."""
    about, files = storage.read(Path(folder))
    if about.get("kind") != kind:
        raise ModelError(f"this model is no {kind}. Make one with `{MAKERS[kind]}`.", Place(str(folder)))
    try:
        yield about, files
    except InputError:
        raise
    except (LookupError, TypeError, ValueError) as error:
        raise damaged(Path(folder), f"its files don't fit together: {error!r}") from error
