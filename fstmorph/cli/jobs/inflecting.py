"""`inflect`: filling the slots of each sentence, and writing the result in each format."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from fstmorph.cli.jobs.feed import Feed
from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.job import Job, placed
from fstmorph.cli.jobs.pieces import Bad, Piece, pieces_of
from fstmorph.cli.jobs.tally import Tally
from fstmorph.context.batching import check_sentence
from fstmorph.lattice import Hypothesis
from fstmorph.lattice.alternatives import variants
from fstmorph.pipeline.model import Model
from fstmorph.runtime.errors import InputError, Place
from fstmorph.text.corpus import Format, Record, table, treebank
from fstmorph.text.corpus.text import refuse_columns
from fstmorph.text.sentence import Sentence


@dataclass(frozen=True, kw_only=True)
class Inflecting(Job):
    format: Format | None = None
    input_format: Format | None = None
    nbest: int | None = None

    def prepare(self) -> None:
        _ = self.model.parts.decoder

    def formats(self, source: str, target: str) -> Formats:
        formats = Formats.choose(source, target, self.format, self.input_format)
        if self.nbest and formats.writes == Format.TSV:
            raise InputError(
                "a sentence table has no place for alternatives. With --nbest, write txt, conllu or jsonl."
            )
        return formats

    def run(self, piece: Piece, tally: Tally) -> Iterator[str]:
        formats = piece.formats
        items = list(map(_checked, _records(piece, self.model, self.encoding)))
        is_copied = formats.reads == formats.writes and not self.nbest
        is_open = [isinstance(item, Record) and bool(item.sentence.slots or not is_copied) for item in items]
        sentences = [
            item.sentence for item, own in zip(items, is_open, strict=True) if own and isinstance(item, Record)
        ]
        lattices, done = self.model.parts.decoder.lattices(sentences), 0
        for item, needs_lattice in zip(items, is_open, strict=True):
            if isinstance(item, Bad):
                yield self.passed(item, piece.formats, tally)
                continue
            if not needs_lattice:
                yield item.sentence.text if item.sentence.typed else "".join(item.lines)
                continue
            lattice, done = None, done + 1
            try:
                lattice = next(lattices)
                found = lattice.nbest(self.nbest) if self.nbest else [lattice.answer()]
            except InputError as error:
                yield self.passed(placed(Bad("".join(item.lines), error), item.sentence.place), formats, tally)
                lattices = lattices if lattice else self.model.parts.decoder.lattices(sentences[done:])
                continue
            for slot in lattice.slots.values():
                tally.add_slot(slot)
            yield _render(item, found, formats, ranked=bool(self.nbest))


def read_input(model: Model, path: Path, encoding: str) -> Iterator[Sentence]:
    """The sentences of a file that `inflect` would take."""
    formats = Formats.choose(str(path), "", None, None)
    for piece in filter(None, pieces_of(Feed(path, encoding), formats, is_lenient=False)):
        for item in _records(piece, model, encoding):
            if isinstance(item, Bad):
                raise item.error
            yield from [item.sentence] * bool(item.sentence.words)


def _records(piece: Piece, model: Model, encoding: str) -> Iterator[Record | Bad]:
    def read(lines: list[str], place: Place) -> Record:
        if piece.formats.assumed_text:
            refuse_columns(lines[0], place)
        return Record(model.parse(lines[0], place), tuple(lines))

    return piece.records(encoding) if piece.formats.reads.has_columns else piece.sentences(encoding, read)


def _checked(item: Record | Bad) -> Record | Bad:
    """Before the sentences are scored together, so that one can't stop the others."""
    if isinstance(item, Record):
        try:
            check_sentence(item.sentence)
            if item.sentence.typed and any(word.alternatives for word in item.sentence.words):
                variants(item.sentence)
        except InputError as error:
            return Bad("".join(item.lines), error)
    return item


def _render(record: Record, hypotheses: Sequence[Hypothesis], formats: Formats, ranked: bool) -> str:
    if formats.reads.has_columns and not record.sentence.words:
        return "".join(record.lines) if formats.reads == formats.writes else ""
    best = hypotheses[0]
    if formats.writes == Format.JSONL:
        alternatives = {"nbest": [_as_json(hypothesis) for hypothesis in hypotheses]} if ranked else {}
        return json.dumps(_as_json(best) | alternatives, ensure_ascii=False) + "\n"
    if formats.writes == Format.TSV:
        return table.patch(record, best.sentence) if formats.reads == Format.TSV else table.serialize(best.sentence)
    if formats.writes == Format.CONLLU and ranked:
        return "".join(
            f"# rank = {rank}\n# probability = {found.probability:.6g}\n"
            f"{_as_conllu(record, found, formats).rstrip()}\n\n"
            for rank, found in enumerate(hypotheses, 1)
            if record.sentence.words
        )
    if formats.writes == Format.CONLLU:
        return _as_conllu(record, best, formats)
    if ranked:
        return "".join(f"{found.probability:.4g}\t{_line(found)}\n" for found in hypotheses) + "\n"
    return best.text if formats.reads == Format.TXT else _line(best) + "\n"


def _line(hypothesis: Hypothesis) -> str:
    return hypothesis.text.rstrip("\r\n" if hypothesis.sentence.typed else " ")


def _as_conllu(record: Record, hypothesis: Hypothesis, formats: Formats) -> str:
    marked = {filling.position for filling in hypothesis.slots if filling.nearest}
    if formats.reads == Format.CONLLU:
        return treebank.patch(record, hypothesis.sentence, marked)
    return treebank.serialize(hypothesis.sentence, marked)


def _as_json(hypothesis: Hypothesis) -> dict[str, object]:
    slots = [
        {
            "position": filling.position,
            "lemma": filling.lemma,
            "form": filling.form,
            "tag": str(filling.tag),
            "source": filling.source,
            "nearest": filling.nearest,
        }
        for filling in hypothesis.slots
    ]
    return {"text": _line(hypothesis), "probability": float(f"{hypothesis.probability:.9g}"), "slots": slots}
