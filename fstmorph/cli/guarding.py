"""Telling `runtime.guard` of the files that it doesn't see by itself: those of models and of grammars."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from fstmorph.runtime.errors import ModelError
from fstmorph.runtime.guard import note_input, note_output

if TYPE_CHECKING:
    from fstmorph.pipeline.model import Model


def load_model(folder: Path | None, device: str = "cpu", lm: str | None = None) -> "Model":
    """Load a model as `fstmorph.load` does, and note its files and those of a language model's folder as inputs."""
    from fstmorph.pipeline.model import load

    model = load(folder, device=device, lm=lm)
    note_model(model.folder)
    if lm and Path(lm).is_dir():
        for path in Path(lm).iterdir():
            note_input(path)
    return model


def note_model(folder: Path | None) -> None:
    """Note the files of a model, a parser or a translator as inputs. Other files in its folder may be written."""
    from fstmorph.pipeline.manifest import MANIFEST, listed_names, read_manifest

    if folder is None:
        return
    with suppress(ModelError):  # whoever opens the folder says what is wrong with it
        for name in (MANIFEST, *listed_names(read_manifest(folder))):
            note_input(folder / name)


def check_model_target(folder: Path) -> None:
    """Refuse a folder that a model can't be saved to, or whose model the command reads, before any work is done."""
    from fstmorph.pipeline import storage
    from fstmorph.pipeline.manifest import MANIFEST

    storage.check_target(folder)
    note_output(folder / MANIFEST)
