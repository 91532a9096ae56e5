"""What all jobs share."""

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from fstmorph.cli.jobs.feed import Feed
from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.pieces import Bad, pieces_of
from fstmorph.cli.jobs.tally import Tally
from fstmorph.pipeline import storage
from fstmorph.pipeline.model import BUNDLED, Model, load
from fstmorph.runtime.errors import Place
from fstmorph.runtime.files import DEFAULT_ENCODING
from fstmorph.runtime.version import __version__
from fstmorph.text.corpus import Format, table, treebank
from fstmorph.text.sentence import Sentence, Word


@dataclass(frozen=True, kw_only=True)
class Job(ABC):
    """Its fields are all that decides its output. Another process is sent just those, and loads the model itself."""

    folder: Path | None = None
    device: str = "cpu"
    lm: str | None = None
    encoding: str = DEFAULT_ENCODING
    keeps_going: bool = False

    @cached_property
    def model(self) -> Model:
        return load(self.folder, device=self.device, lm=self.lm)

    def __getstate__(self) -> dict[str, Any]:
        return {own.name: getattr(self, own.name) for own in fields(self)}

    def prepare(self) -> None:
        """Fail now if the model is bad. Workers that are forked afterwards share what is loaded."""
        _ = self.model

    def identity(self) -> str:
        """Equal for jobs that give the same output."""
        options = self.__getstate__() | {"folder": storage.checksum(self.folder or BUNDLED), "device": None}
        return json.dumps([__version__, type(self).__name__, options], default=str)

    def formats(self, source: str, target: str) -> Formats:
        return Formats()

    def pieces(self, feed: Feed, formats: Formats) -> Iterator[Any]:
        """Each can be sent to another process. None says that the input pauses."""
        return pieces_of(feed, formats, self.keeps_going)

    @abstractmethod
    def run(self, piece: Any, tally: Tally) -> Iterator[str]:
        """The output, of which all before a bad sentence comes before the error."""

    def passed(self, bad: Bad, formats: Formats, tally: Tally) -> str:
        """A bad sentence as it came, or in another format as one word."""
        if not self.keeps_going:
            raise bad.error
        tally.add(Tally(Counter(passed=1), problems=[str(bad.error)]))
        if formats.reads == (writes := formats.writes):
            return bad.text
        text = bad.text.encode(errors="surrogateescape").decode(errors="replace").rstrip("\r\n")
        if writes == Format.JSONL:
            return json.dumps({"text": text, "error": bad.error.problem}, ensure_ascii=False) + "\n"
        sentence = Sentence((Word(" ".join(text.split()) or "_"),))
        if writes == Format.TXT:
            return f"{sentence.text.rstrip()}\n"
        return treebank.serialize(sentence) if writes == Format.CONLLU else table.serialize(sentence)


def placed(bad: Bad, place: Place) -> Bad:
    """With the sentence's place, if the error names no line."""
    return bad if bad.error.place.line else bad._replace(error=type(bad.error)(bad.error.problem, place))
