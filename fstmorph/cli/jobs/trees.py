"""The jobs of `trees parse` and `trees translate`, which write one line for each line that they read."""

import json
from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, cast

from fstmorph.cli.guarding import load_model, note_model
from fstmorph.cli.jobs.feed import Feed
from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.job import Job
from fstmorph.cli.jobs.pieces import Bad, Piece
from fstmorph.cli.jobs.tally import Tally
from fstmorph.pipeline import storage
from fstmorph.runtime.errors import Place
from fstmorph.runtime.frozen import frozen
from fstmorph.text.corpus import Format
from fstmorph.trees.parser import Parser, load_parser
from fstmorph.trees.translator import Translator, load_translator

PIECE_LINES = 50  # each line takes long, so a few are enough for a worker; a judgement
SCORE_DECIMALS = 6  # in JSON Lines


class _Answer(NamedTuple):
    """The answer to one sentence, as a line of text and as an object for JSON Lines."""

    text: str
    facts: dict[str, object]


@frozen(kw_only=True)
class _ByLine(Job):
    """Answers the sentence on each line. A blank line gets an empty answer, so that the files stay in step.

    Attributes:
        is_tokenized: Whether the words are parted by spaces already.
        marks: Whether unknown words are marked.
        as_json: Whether to write JSON Lines, whatever the output's name.
    """

    is_tokenized: bool = False
    marks: bool = True
    as_json: bool = False

    def formats(self, source: str, target: str) -> Formats:
        writes_json = self.as_json or Format.of(target) == Format.JSONL
        return Formats(Format.TXT, Format.JSONL if writes_json else Format.TXT)

    def pieces(self, feed: Feed, formats: Formats) -> Iterator[Piece | None]:
        for piece in super().pieces(feed, formats):
            if piece is None:
                yield None
                continue
            for start in range(0, len(piece.lines), PIECE_LINES):
                yield piece._replace(number=piece.number + start, lines=piece.lines[start : start + PIECE_LINES])

    def run(self, piece: Piece, tally: Tally) -> Iterator[str]:
        def output_line(lines: list[str], place: Place) -> str:
            [line] = lines
            if line.isspace():
                answer = _Answer("", {})
            else:
                answer = self._answer(line.split() if self.is_tokenized else line, place, tally)
                tally.counts["sentences"] += 1
            if piece.formats.writes == Format.JSONL:
                return json.dumps(answer.facts, ensure_ascii=False) + "\n"
            return answer.text + "\n"

        for output in piece.sentences(self.encoding, output_line):
            yield self.passed(output, piece.formats, tally) if isinstance(output, Bad) else output

    @abstractmethod
    def _answer(self, sentence: str | list[str], place: Place, tally: Tally) -> _Answer:
        """Return the answer to a sentence, which is a text or its words."""


@frozen(kw_only=True)
class Parsing(_ByLine):
    """Parses each line with the parser in `folder`."""

    @cached_property
    def _parser(self) -> Parser:
        note_model(self.folder)
        return load_parser(cast(Path, self.folder))

    def prepare(self) -> None:
        _ = self._parser

    def _answer(self, sentence: str | list[str], place: Place, tally: Tally) -> _Answer:
        parse = self._parser.parse(self._parser.words(sentence, place))
        tally.counts["guessed"] += len(parse.unknown)
        if parse.is_fallback:
            tally.counts["unparsed"] += 1
            log_probability = None
        else:
            log_probability = round(parse.log_probability, SCORE_DECIMALS)
        return _Answer(
            str(parse.marked() if self.marks else parse.tree),
            {"tree": str(parse.tree), "log_probability": log_probability, "unknown": parse.unknown},
        )


@frozen(kw_only=True)
class Translating(_ByLine):
    """Translates each line with the translator in `folder`.

    Attributes:
        inflector: The folder of the model that fills slots, or None for the bundled one.
        inflects: Whether slots are filled, or shown as they are.
    """

    inflector: Path | None = None
    inflects: bool = True

    @cached_property
    def _translator(self) -> Translator:
        note_model(self.folder)
        inflector = load_model(self.inflector) if self.inflector else None
        return load_translator(cast(Path, self.folder), inflector=inflector)

    def prepare(self) -> None:
        _ = self._translator

    def identity(self) -> str:
        return super().identity() + (storage.checksum(self.inflector) if self.inflector else "")

    def _answer(self, sentence: str | list[str], place: Place, tally: Tally) -> _Answer:
        words = self._translator.words(sentence, place)
        translation = self._translator.translate(words, marks=self.marks, inflect=self.inflects)
        tally.counts["untranslated"] += len(translation.unknown)
        in_json = {"tree": str(translation.tree), "score": round(translation.score, SCORE_DECIMALS)}
        return _Answer(translation.text, translation._asdict() | in_json)
