"""The job of `disambiguate`: a stream in, and the same stream out with fewer readings."""

from collections.abc import Iterator
from typing import NamedTuple

from fstmorph.cli.jobs.feed import Feed
from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.job import Job
from fstmorph.cli.jobs.tally import Tally
from fstmorph.pipeline.disambiguating import Keeping, disambiguated
from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import format_suffix
from fstmorph.runtime.frozen import frozen
from fstmorph.text.corpus import Format
from fstmorph.text.streams import NOTATIONS, Stretch, stretches


class StreamPiece(NamedTuple):
    stretch: Stretch
    format: str


@frozen(kw_only=True)
class Disambiguating(Job):
    """Keeps the likely readings. `format` is the stream's, if an option gives it; the rest is as in `Keeping`."""

    format: str | None
    threshold: float | None
    shows_forms: bool

    def prepare(self) -> None:
        _ = self.model.parts.weigher

    def formats(self, source: str, target: str) -> Formats:
        format = self.format or format_suffix(source)
        if format not in NOTATIONS:
            raise InputError("the stream's format isn't given. Add --format apertium or --format cg.", Place(source))
        Keeping(format, self.threshold)  # which checks it
        return Formats(Format(format), Format(format))

    def pieces(self, feed: Feed, formats: Formats) -> Iterator[StreamPiece | None]:
        for stretch in stretches(feed.as_it_comes(), formats.reads, feed.name, self.encoding):
            yield stretch and StreamPiece(stretch, formats.reads)

    def run(self, piece: StreamPiece, tally: Tally) -> Iterator[str]:
        keeping = Keeping(piece.format, self.threshold, self.shows_forms)
        yield disambiguated(self.model.parts.weigher, piece.stretch, keeping)
