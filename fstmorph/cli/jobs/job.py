"""The base class of jobs: the options that all have, and what each must do with its input."""

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import Any

from fstmorph.cli.guarding import load_model
from fstmorph.cli.jobs.feed import Feed
from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.pieces import Bad, pieces_of
from fstmorph.cli.jobs.tally import Tally
from fstmorph.pipeline import storage
from fstmorph.pipeline.model import Model
from fstmorph.pipeline.shipped import model_folder
from fstmorph.runtime.errors import Place
from fstmorph.runtime.files import DEFAULT_ENCODING
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.version import __version__
from fstmorph.text.corpus import Format, table, treebank
from fstmorph.text.sentence import Sentence, Word


@frozen(kw_only=True)
class Job(ABC):
    """A command with its options, which cuts its input into `pieces` and can `run` on each.

    The fields are all that decides the output. Another process is sent just those, and loads the model itself.

    Attributes:
        folder: The model's folder or language, or None for the bundled model.
        device: Where the model's networks run.
        lm: The name or folder of a language model to rescore with.
        encoding: The input's encoding.
        keeps_going: Whether a bad sentence is passed through, where it would otherwise stop the job.
    """

    folder: Path | None = None
    device: str = "cpu"
    lm: str | None = None
    encoding: str = DEFAULT_ENCODING
    keeps_going: bool = False

    @cached_property
    def model(self) -> Model:
        return load_model(self.folder, self.device, self.lm)

    @property
    def language_notice(self) -> str | None:
        """What the model has noticed of the text's language. Some jobs load no model, and this doesn't either."""
        return self.model.parts.language_watch.notice if "model" in vars(self) else None

    def options(self) -> dict[str, Any]:
        """Return the value of each field, by its name."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __getstate__(self) -> dict[str, Any]:
        """Pickle only the fields, and nothing that has been loaded."""
        return self.options()

    def prepare(self) -> None:
        """Load what the job needs, so that a bad model fails early and workers that are forked later share it."""
        _ = self.model

    def identity(self) -> str:
        """Return a text that is equal for jobs that give the same output, wherever their model lies or runs."""
        options = self.options() | {"folder": storage.checksum(model_folder(self.folder)), "device": None}
        return json.dumps([__version__, type(self).__name__, options], default=str)

    def formats(self, source: str, target: str) -> Formats:
        """Return the formats to read and write, given the names of the input and the output."""
        return Formats()

    def pieces(self, feed: Feed, formats: Formats) -> Iterator[Any]:
        """Yield the input in pieces that can be sent to another process, and None where it pauses."""
        return pieces_of(feed, formats, self.keeps_going)

    @abstractmethod
    def run(self, piece: Any, tally: Tally) -> Iterator[str | bytes]:
        """Yield the output for one piece, as text or in UTF-8. A bad sentence raises its error after all before it."""

    def passed(self, bad: Bad, formats: Formats, tally: Tally) -> str:
        """Count a bad sentence and return its output, or raise its error if the job doesn't keep going.

        The output is the sentence as it came, unless the job writes another format than it reads.
        """
        if not self.keeps_going:
            raise bad.error
        tally.add(Tally(Counter(passed=1), problems=[str(bad.error)]))
        return bad.text if formats.reads == formats.writes else _in_format(bad, formats.writes)


def _in_format(bad: Bad, format: Format) -> str:
    """Write a bad sentence as one word, or in JSON Lines as an object with its text and its error."""
    from fstmorph.text.streams import NOTATIONS

    text = bad.text.encode(errors="surrogateescape").decode(errors="replace").rstrip("\r\n")
    if format == Format.JSONL:
        return json.dumps({"text": text, "error": bad.error.problem}, ensure_ascii=False) + "\n"
    sentence = Sentence((Word(" ".join(text.split()) or "_"),))
    if format.is_stream:
        notation = NOTATIONS[format]
        unknown = notation.cohort(sentence.words[0].form, [])
        return notation.written(unknown, [], shows_form=True) + notation.blank("\n", ends_sentence=True)
    if format == Format.TXT:
        return f"{sentence.text.rstrip()}\n"
    return treebank.serialize(sentence) if format == Format.CONLLU else table.serialize(sentence)


def placed(bad: Bad, place: Place) -> Bad:
    """Return a bad sentence whose error has this place, unless that error names a line already."""
    if bad.error.place.line:
        return bad
    return bad._replace(error=type(bad.error)(bad.error.problem, place))
