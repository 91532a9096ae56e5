"""Answers in flookup's layout, for many queries at once.

Each answer is a line with the query, a tab and the answer, and a blank line ends the query. A query with no answer
gets `+?`. The morphology says which sources are asked, and in what order. Where a source's answers are just one
transducer's paths, a kernel writes them down without making a string of any.
"""

import numpy as np

from fstmorph.fst.request import OUTPUT_STOP, START, Answers
from fstmorph.morphology.candidate import Candidate
from fstmorph.morphology.interface import AnswerSource, Morphology, RawAnswers
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Bools, Ints, as_plain_tuple, code_points, kernel
from fstmorph.runtime.texts import MOST_UTF8_BYTES, Texts, append_utf8

TAB = ord("\t")
LINE_FEED = ord("\n")
MISS = "\t+?\n\n"  # follows a query that has no answer


@frozen(slots=True)
class Listing:
    """Lays out the analyses of forms or, if it `generates`, the forms of analyses."""

    morphology: Morphology
    generates: bool
    guesses: bool
    with_weights: bool

    def of(self, queries: Texts) -> Texts:
        """Return the lines for each query, in UTF-8."""
        if self.generates:
            sources = self.morphology.form_sources(self.guesses)
        else:
            sources = self.morphology.analysis_sources(self.guesses)
        sheet = _Sheet(queries)
        for source in sources:
            self._ask(source, sheet, is_last=source is sources[-1])
        return sheet.in_order()

    def _ask(self, source: AnswerSource, sheet: "_Sheet", is_last: bool) -> None:
        """Give the source the queries that have no lines yet. The last source writes the misses too."""
        rows = sheet.unanswered()
        if len(rows) and not self.with_weights:
            queries = sheet.queries_at(rows)
            if raw := source.raw_answers(queries):
                lines, is_settled = _written(queries, raw, writes_misses=is_last)
                sheet.add(rows, lines)
                rows = rows[~is_settled]
        if len(rows):
            strings = sheet.queries_at(rows).strings()
            laid_out = [
                self._laid_out(query, candidates) if candidates or is_last else ""
                for query, candidates in zip(strings, source.candidates(strings), strict=True)
            ]
            sheet.add(rows, Texts.of(laid_out).encoded())

    def _laid_out(self, query: str, candidates: list[Candidate]) -> str:
        """Return one query's lines, with the blank line that ends them."""
        if not candidates:
            return query + MISS
        lines = []
        for candidate in candidates:
            answer = candidate.form if self.generates else candidate.analysis
            weight = f"\t{candidate.cost:.6g}\t{candidate.source}" if self.with_weights else ""
            lines.append(f"{query}\t{answer}{weight}\n")
        return "".join(lines) + "\n"


class _Sheet:
    """Collects the lines of some queries, which come in batches and out of order. Empty lines are no answer."""

    def __init__(self, queries: Texts) -> None:
        self._queries = queries
        self._batches: list[Texts] = []
        self._collected = 0  # texts in all the batches
        self._places = np.zeros(len(queries.sizes), np.int64)  # of each query's lines among those texts
        self._is_answered = np.zeros(len(self._places), np.bool_)

    def unanswered(self) -> Ints:
        return np.flatnonzero(~self._is_answered)

    def queries_at(self, rows: Ints) -> Texts:
        return self._queries if len(rows) == len(self._places) else self._queries.take(rows)

    def add(self, rows: Ints, lines: Texts) -> None:
        self._batches.append(lines)
        self._places[rows] = self._collected + np.arange(len(rows))
        self._collected += len(rows)
        self._is_answered[rows] = lines.sizes > 0

    def in_order(self) -> Texts:
        if len(self._batches) == 1:
            return self._batches[0]
        return _joined(self._batches).take(self._places)


def _joined(batches: list[Texts]) -> Texts:
    return Texts.joined(batches) if batches else Texts.of([]).encoded()


def _written(queries: Texts, raw: RawAnswers, writes_misses: bool) -> tuple[Texts, Bools]:
    """Return each query's lines, and whether its paths settled it. One that they don't settle gets no lines."""
    batches = []
    is_settled = np.zeros(len(raw.trusts_hit), np.bool_)
    start = 0
    for block in raw.blocks:
        stop = start + len(block.outcomes)
        path_counts = np.diff(block.bounds)
        is_hit = path_counts > 0
        is_trusted = np.where(is_hit, raw.trusts_hit[start:stop], raw.trusts_miss[start:stop])
        is_settled[start:stop] = is_trusted & (block.outcomes == 0)
        is_written = is_settled[start:stop] & (is_hit | writes_misses)

        query_bounds = queries.bounds[start : stop + 1]
        room = (np.diff(query_bounds) + len(MISS)) @ path_counts.clip(min=1) + len(block.letters)
        letters = np.empty(MOST_UTF8_BYTES * room, np.int8)
        bounds = np.zeros(len(query_bounds), np.int64)
        _write(queries.points, query_bounds, as_plain_tuple(block), is_written, code_points(MISS), letters, bounds)
        batches.append(Texts(letters[: bounds[-1]], bounds))
        start = stop
    return _joined(batches), is_settled


@kernel
def _write(
    queries: Ints, query_bounds: Ints, block: Answers, is_written: Bools, miss: Ints, letters: Ints, bounds: Ints
) -> None:
    """Fill `letters` with the UTF-8 of the lines that are to be written, and `bounds` with where each query's end."""
    path_letters, paths, _, path_bounds, _ = block
    used = 0
    for query in range(len(is_written)):
        if is_written[query]:
            first_path = path_bounds[query]
            stop_path = path_bounds[query + 1]
            for path in range(first_path, stop_path):
                used = append_utf8(queries, query_bounds[query], query_bounds[query + 1], letters, used)
                letters[used] = TAB
                used = append_utf8(path_letters, paths[path, START], paths[path, OUTPUT_STOP], letters, used + 1)
                letters[used] = LINE_FEED
                used += 1
            if first_path < stop_path:
                letters[used] = LINE_FEED
                used += 1
            else:
                used = append_utf8(queries, query_bounds[query], query_bounds[query + 1], letters, used)
                used = append_utf8(miss, 0, len(miss), letters, used)
        bounds[query + 1] = used
