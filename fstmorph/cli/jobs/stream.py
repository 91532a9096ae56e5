"""A job from one input to one output, in order."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from fstmorph.cli.jobs.feed import Feed
from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.job import Job
from fstmorph.cli.jobs.tally import Tally
from fstmorph.cli.jobs.workers import Workers
from fstmorph.runtime.errors import FstmorphError, InputError, WorkerError
from fstmorph.runtime.files import Unfinished, writing

AHEAD = 2  # pieces for each worker, so that none waits
Outcome = tuple[str, Tally, FstmorphError | None]


def run_stream(
    job: Job,
    feed: Feed,
    target: Path | None,
    formats: Formats,
    workers: Workers | None = None,
    report: Callable[[float | None], None] = lambda _: None,
    drafts: Path | None = None,
) -> Tally:
    """A file is replaced only by the whole output. If the job stops, what is finished is kept beside it."""
    tally, is_started, pieces = Tally(), False, job.pieces(feed, formats)
    try:
        with writing(target, drafts) as output:
            try:
                for text, own, error in _in_workers(pieces, workers) if workers else _here(job, pieces):
                    is_started |= bool(output.write(text))
                    tally.add(own)
                    if error:
                        raise error
                    report(feed.done)
            except (InputError, WorkerError) as stop:
                if is_started and target:
                    raise Unfinished from stop
                raise
    except Unfinished as unfinished:
        cause: Any = unfinished.__cause__
        kept = f" The output up to there is in {unfinished.kept}." if unfinished.kept else ""
        raise type(cause)(cause.problem + kept, cause.place) from None
    return tally


def _answer(job: Job, piece: Any) -> Outcome:
    texts, tally = list[str](), Tally()
    try:
        texts.extend(job.run(piece, tally))
    except FstmorphError as error:
        return "".join(texts), tally, error
    return "".join(texts), tally, None


def _here(job: Job, pieces: Iterator[Any]) -> Iterator[Outcome]:
    return (_answer(job, piece) for piece in pieces if piece is not None)


def _in_workers(pieces: Iterator[Any], workers: Workers) -> Iterator[Outcome]:
    pending: deque[Future[Outcome]] = deque()
    try:
        for piece in pieces:
            if piece is not None:
                pending.append(workers.submit(_answer, piece))
            while len(pending) > (0 if piece is None else AHEAD * workers.count):
                yield pending.popleft().result()
    except InputError:  # in reading, so all that is pending came before it
        yield from map(Future.result, pending)
        raise
    yield from map(Future.result, pending)
