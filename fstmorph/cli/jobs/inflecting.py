"""The job of `inflect`: filling the slots of each sentence, and writing the result in each format."""

import json
from collections import deque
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
    """Fills the slots of text or of a corpus.

    Attributes:
        format: The format that `--format` gives, if any.
        input_format: The input's format, if an option gives it.
        nbest: How many answers to list for each sentence, with their probabilities. None gives just the best.
    """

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
        items = [_checked(item) for item in _records(piece, self.model, self.encoding)]
        waiting = deque(item.sentence for item in items if isinstance(item, Record) and self._decodes(item, formats))
        lattices = self.model.parts.decoder.lattices(list(waiting))
        for item in items:
            if isinstance(item, Bad):
                yield self.passed(item, formats, tally)
                continue
            if not self._decodes(item, formats):
                yield item.sentence.text if item.sentence.typed else "".join(item.lines)
                continue
            waiting.popleft()
            lattice = None
            try:
                lattice = next(lattices)
                hypotheses = lattice.nbest(self.nbest) if self.nbest else [lattice.answer()]
            except InputError as error:
                yield self.passed(placed(Bad("".join(item.lines), error), item.sentence.place), formats, tally)
                if lattice is None:  # the error ended the generator, so the rest need a new one
                    lattices = self.model.parts.decoder.lattices(list(waiting))
                continue
            for slot in lattice.slots.values():
                tally.add_slot(slot)
            yield _render(item, hypotheses, formats, is_ranked=bool(self.nbest))

    def _decodes(self, record: Record, formats: Formats) -> bool:
        """Tell whether a sentence needs a lattice. One that is only copied to the output doesn't."""
        return bool(record.sentence.slots or self.nbest) or formats.reads != formats.writes


def read_input(model: Model, path: Path, encoding: str) -> Iterator[Sentence]:
    """Yield the sentences of a file in any format that `inflect` reads."""
    formats = Formats.choose(str(path), "", None, None)
    for piece in filter(None, pieces_of(Feed(path, encoding), formats, is_lenient=False)):
        for item in _records(piece, model, encoding):
            if isinstance(item, Bad):
                raise item.error
            if item.sentence.words:
                yield item.sentence


def _records(piece: Piece, model: Model, encoding: str) -> Iterator[Record | Bad]:
    """Return the sentences of a corpus, or the lines of text with their slots read."""

    def read_line(lines: list[str], place: Place) -> Record:
        [line] = lines
        if piece.formats.assumed_text:
            refuse_columns(line, place)
        return Record(model.parse(line, place), (line,))

    return piece.records(encoding) if piece.formats.reads.has_columns else piece.sentences(encoding, read_line)


def _checked(item: Record | Bad) -> Record | Bad:
    """Turn a sentence that is past a limit into a `Bad`. Scored with the others, it would stop them too."""
    if isinstance(item, Record):
        try:
            check_sentence(item.sentence)
            if item.sentence.typed and any(word.alternatives for word in item.sentence.words):
                variants(item.sentence)
        except InputError as error:
            return Bad("".join(item.lines), error)
    return item


def _render(record: Record, hypotheses: Sequence[Hypothesis], formats: Formats, is_ranked: bool) -> str:
    """Write the best hypothesis in the output's format or, if `is_ranked`, all of them with their probabilities."""
    if formats.reads.has_columns and not record.sentence.words:
        return "".join(record.lines) if formats.reads == formats.writes else ""
    best = hypotheses[0]
    if formats.writes == Format.JSONL:
        fields = _as_json(best)
        if is_ranked:
            fields["nbest"] = [_as_json(hypothesis) for hypothesis in hypotheses]
        return json.dumps(fields, ensure_ascii=False) + "\n"
    if formats.writes == Format.TSV:
        return table.patch(record, best.sentence) if formats.reads == Format.TSV else table.serialize(best.sentence)
    if formats.writes == Format.CONLLU:
        return _as_ranked_conllu(record, hypotheses, formats) if is_ranked else _as_conllu(record, best, formats)
    if is_ranked:
        return "".join(f"{hypothesis.probability:.4g}\t{_line(hypothesis)}\n" for hypothesis in hypotheses) + "\n"
    return best.text if formats.reads == Format.TXT else _line(best) + "\n"


def _line(hypothesis: Hypothesis) -> str:
    """Return the text without its line end, or without the space after a corpus's last word."""
    return hypothesis.text.rstrip("\r\n" if hypothesis.sentence.typed else " ")


def _as_ranked_conllu(record: Record, hypotheses: Sequence[Hypothesis], formats: Formats) -> str:
    if not record.sentence.words:
        return ""
    sentences = []
    for rank, hypothesis in enumerate(hypotheses, 1):
        comments = f"# rank = {rank}\n# probability = {hypothesis.probability:.6g}\n"
        sentences.append(comments + _as_conllu(record, hypothesis, formats).rstrip() + "\n\n")
    return "".join(sentences)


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
