"""Running a job from one input to one output. The output keeps the input's order, however many workers there are."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO, cast

from fstmorph.cli.jobs.feed import Feed
from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.job import Job
from fstmorph.cli.jobs.tally import Tally
from fstmorph.runtime.errors import FstmorphError, InputError, WorkerError
from fstmorph.runtime.files import Unfinished

if TYPE_CHECKING:
    from concurrent.futures import Future

    from fstmorph.cli.jobs.workers import Workers

PIECES_PER_WORKER = 2  # under way at once: one at work and one ready, so that no worker waits

ProgressReport = Callable[[float | None], None]  # takes the share that is done, or None if that is unknown


class _Outcome(NamedTuple):
    """What came of one piece. If there is an error, the text is the output up to it."""

    text: bytes  # in UTF-8
    tally: Tally
    error: FstmorphError | None


def run_stream(
    job: Job,
    feed: Feed,
    formats: Formats,
    output: AbstractContextManager[TextIO],
    workers: Workers | None,
    report: ProgressReport | None,
    tally: Tally,
) -> None:
    """Answer all of the feed, and add what the job counts to `tally`.

    `output` is what `files.writing` gives. So a file is replaced only by the whole output, and if bad input or a dead
    worker stops the job, what is finished is kept beside that file.
    """
    pieces = job.pieces(feed, formats)
    outcomes = _outcomes_in_workers(pieces, workers) if workers else _outcomes_here(job, pieces)
    has_written = False
    try:
        with output as stream:
            try:
                for outcome in outcomes:
                    if outcome.text and not has_written:
                        stream.buffer.write(feed.output_prefix.encode())
                        has_written = True
                    stream.buffer.write(outcome.text)
                    if stream.line_buffering:  # someone may be waiting, for an answer that ends no line
                        stream.flush()
                    tally.add(outcome.tally)
                    if outcome.error:
                        raise outcome.error
                    if report:
                        report(feed.done)
            except (InputError, WorkerError) as error:
                if has_written:
                    raise Unfinished from error
                raise
    except Unfinished as unfinished:
        cause = cast(FstmorphError, unfinished.__cause__)
        where_kept = f" The output up to there is in {unfinished.kept}." if unfinished.kept else ""
        raise type(cause)(cause.problem + where_kept, cause.place) from None


def _outcome_of(job: Job, piece: Any) -> _Outcome:
    texts: list[bytes] = []
    tally = Tally()
    try:
        texts.extend(map(_encoded, job.run(piece, tally)))  # keeps what came before an error
    except FstmorphError as error:
        return _Outcome(b"".join(texts), tally, error)
    tally.language_notice = job.language_notice
    return _Outcome(b"".join(texts), tally, None)


def _encoded(text: str | bytes) -> bytes:
    return text.encode(errors="surrogateescape") if isinstance(text, str) else text


def _outcomes_here(job: Job, pieces: Iterator[Any]) -> Iterator[_Outcome]:
    return (_outcome_of(job, piece) for piece in pieces if piece is not None)


def _outcomes_in_workers(pieces: Iterator[Any], workers: Workers) -> Iterator[_Outcome]:
    """Keep the workers busy, and yield their outcomes in order. At a pause, wait for all that is pending."""
    pending: deque[Future[_Outcome]] = deque()

    def finish_all_but(count: int) -> Iterator[_Outcome]:
        while len(pending) > count:
            yield pending.popleft().result()

    try:
        for piece in pieces:
            if piece is None:
                yield from finish_all_but(0)
            else:
                pending.append(workers.submit(_outcome_of, piece))
                yield from finish_all_but(PIECES_PER_WORKER * workers.count)
    except InputError:  # in reading, so all that is pending came before it
        yield from finish_all_but(0)
        raise
    yield from finish_all_but(0)
