"""The folder in which the long stages of training are kept, so that a run that was interrupted goes on.

A stage's file is named after a checksum of all that it was made from. So a run with other data or options never
takes up a stale one, and a run that changes only the text still finds its first model and its teacher.
"""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import PathLike, cannot_write, read_lines
from fstmorph.text.sentence import Sentence

PREFIX = "fstmorph-"  # of every stage's name; nothing else in the folder is touched
NAMED_DIGITS = 16


class Stages:
    """Gives each stage its place."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, name: str, *made_from: object) -> Path:
        """Return where a stage is kept. `made_from` is whatever it depends on, as JSON or as other stages' paths."""
        described = json.dumps([part.name if isinstance(part, Path) else part for part in made_from])
        return self._folder / f"{PREFIX}{name}-{hashlib.sha256(described.encode()).hexdigest()[:NAMED_DIGITS]}"


@contextmanager
def kept_stages(folder: PathLike | None) -> Iterator[Stages]:
    """Keep the stages in this folder until the block has ended well. With no folder, they are kept only meanwhile."""
    if folder is None:
        with tempfile.TemporaryDirectory(prefix=PREFIX) as temporary:
            yield Stages(Path(temporary))
        return
    folder = Path(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_write(folder, error) from None
    try:
        yield Stages(folder)
        remove_stages(folder)
    finally:
        with suppress(OSError):  # it isn't empty
            folder.rmdir()


def remove_stages(folder: Path) -> None:
    for path in folder.glob(f"{PREFIX}*-{'[0-9a-f]' * NAMED_DIGITS}"):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


def checksum_of_sentences(sentences: Iterable[Sentence]) -> str:
    digest = hashlib.sha256()
    for sentence in sentences:
        words = [
            (word.form, word.lemma, str(word.tag), word.space_after, word.head, word.relation) for word in sentence
        ]
        digest.update(json.dumps([words, repr(sentence.multiword_tokens)]).encode())
    return digest.hexdigest()


class TextSurvey(NamedTuple):
    checksum: str
    characters: int


def survey_of_text(path: Path, encoding: str) -> TextSurvey:
    """Read a file's text once through. This also shows early if the file can't be read."""
    if path.exists() and not path.is_file():  # it is read again later
        raise InputError("this isn't a file. Name each text file, and save piped text first.", Place(str(path)))
    digest = hashlib.sha256()
    characters = 0
    for _, line in read_lines(path, encoding, in_pieces=True):
        digest.update(line.encode())
        characters += len(line)
    return TextSurvey(digest.hexdigest(), characters)
