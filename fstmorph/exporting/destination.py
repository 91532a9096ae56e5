"""Putting an export's files into the folder that the user named."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fstmorph.exporting.readme import README, TITLE
from fstmorph.runtime.errors import OutputError, Place
from fstmorph.runtime.files import cannot_write, draft_beside


@contextmanager
def drafted(folder: Path) -> Iterator[Path]:
    """A hidden folder whose files become `folder`'s once all are written. Only an earlier export's are replaced."""
    draft = draft_beside(folder / README if folder.is_dir() else folder.absolute())
    try:
        old = _exported_files(folder)
        draft.mkdir(parents=True)
        yield draft
        if not folder.exists():
            draft.rename(folder)
            return
        new = [path.name for path in draft.iterdir()]
        if foreign := [name for name in new if name not in old and (folder / name).exists()]:
            raise OutputError(
                "this file is in the export's way. Move it, or choose a new folder.", Place(str(folder / foreign[0]))
            )
        for name in new:
            (draft / name).replace(folder / name)
        for name in old.difference(new):
            (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(folder, error) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _exported_files(folder: Path) -> set[str]:
    if not folder.exists() or not any(folder.iterdir()):
        return set()
    readme = (folder / README).read_text("utf-8", "replace") if (folder / README).is_file() else ""
    if not (
        readme.startswith(TITLE) and (listed := re.search(r"^## Files\n\n((?:    \w[\w.-]*\n)+)", readme, re.MULTILINE))
    ):
        raise OutputError(
            "the folder isn't empty, and isn't an earlier export. Choose a new folder.", Place(str(folder))
        )
    return {README, *listed[1].split()}
