"""The tree commands that answer line by line. As jobs, they stream, and run in workers or on a cluster."""

import json
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import cast

from fstmorph.cli.jobs.feed import Feed
from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.job import Job
from fstmorph.cli.jobs.pieces import Bad, Piece
from fstmorph.cli.jobs.tally import Tally
from fstmorph.pipeline import storage
from fstmorph.pipeline.model import load
from fstmorph.runtime.errors import Place
from fstmorph.text.corpus import Format
from fstmorph.trees.parser import Parser, load_parser
from fstmorph.trees.translator import Translator, load_translator

PIECE_LINES = 50  # each takes long, so a few are enough for a worker


@dataclass(frozen=True, kw_only=True)
class _ByLine(Job):
    is_tokenized: bool = False
    marks: bool = True
    as_json: bool = False

    def formats(self, source: str, target: str) -> Formats:
        return Formats(Format.TXT, Format.JSONL if self.as_json or Format.of(target) == Format.JSONL else Format.TXT)

    def pieces(self, feed: Feed, formats: Formats) -> Iterator[Piece | None]:
        for piece in super().pieces(feed, formats):
            for at in range(0, len(piece.lines), PIECE_LINES) if piece else ():
                yield piece._replace(number=piece.number + at, lines=piece.lines[at : at + PIECE_LINES])
            yield from [None] * (piece is None)

    def run(self, piece: Piece, tally: Tally) -> Iterator[str]:
        def answer(lines: list[str], place: Place) -> str:
            if lines[0].isspace():
                return "{}\n" if piece.formats.writes == Format.JSONL else "\n"
            text, facts = self._answer(lines[0].split() if self.is_tokenized else lines[0], place, tally)
            tally.counts["sentences"] += 1
            return (json.dumps(facts, ensure_ascii=False) if piece.formats.writes == Format.JSONL else text) + "\n"

        answers = piece.sentences(self.encoding, answer)
        return (self.passed(own, piece.formats, tally) if isinstance(own, Bad) else own for own in answers)

    @abstractmethod
    def _answer(self, sentence: str | list[str], place: Place, tally: Tally) -> tuple[str, dict[str, object]]: ...


@dataclass(frozen=True, kw_only=True)
class Parsing(_ByLine):
    @cached_property
    def _parser(self) -> Parser:
        return load_parser(cast(Path, self.folder))

    def prepare(self) -> None:
        _ = self._parser

    def _answer(self, sentence: str | list[str], place: Place, tally: Tally) -> tuple[str, dict[str, object]]:
        found = self._parser.parse(self._parser.words(sentence, place))
        tally.counts.update(guessed=len(found.unknown), unparsed=int(found.is_fallback))
        score = None if found.is_fallback else round(found.log_probability, 6)
        facts: dict[str, object] = {"tree": str(found.tree), "log_probability": score, "unknown": found.unknown}
        return str(found.marked() if self.marks else found.tree), facts


@dataclass(frozen=True, kw_only=True)
class Translating(_ByLine):
    inflector: Path | None = None
    inflects: bool = True

    @cached_property
    def _translator(self) -> Translator:
        return load_translator(cast(Path, self.folder), inflector=load(self.inflector) if self.inflector else None)

    def prepare(self) -> None:
        _ = self._translator

    def identity(self) -> str:
        return super().identity() + (storage.checksum(self.inflector) if self.inflector else "")

    def _answer(self, sentence: str | list[str], place: Place, tally: Tally) -> tuple[str, dict[str, object]]:
        words = self._translator.words(sentence, place)
        found = self._translator.translate(words, marks=self.marks, inflect=self.inflects)
        tally.counts["untranslated"] += len(found.unknown)
        return found.text, found._asdict() | {"tree": str(found.tree), "score": round(found.score, 6)}
