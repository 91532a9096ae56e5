"""Inflecting a whole file: which format each side has, and how results are written in each."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TextIO

from fstmorph.corpus import Format, Record, read_records, table, treebank
from fstmorph.corpus.text import refuse_columns
from fstmorph.decoding import CHUNK_WORDS, chunks
from fstmorph.errors import InputError, Place
from fstmorph.files import Source, name_of, read_lines
from fstmorph.lattice import Hypothesis
from fstmorph.lattice.forms import COPIED
from fstmorph.model import Model


@dataclass(frozen=True, slots=True)
class Formats:
    reads: Format
    writes: Format
    assumed_text: bool = False

    @staticmethod
    def choose(source: str, target: str, format: Format | None, input_format: Format | None) -> "Formats":
        """`format` is the output's, and also the input's unless its name ends in .conllu or .tsv."""
        named = Format.of_input(source)
        if (input_format or named) == Format.JSONL:
            raise InputError("JSON Lines is only for output. Give text, CoNLL-U or a sentence table.", Place(source))
        declared = input_format or next((given for given in (named, format) if given and given.has_columns), None)
        reads = declared or Format.TXT
        return Formats(reads, format or Format.of(target) or reads, declared is None)


@dataclass(slots=True)
class Tally:
    """The slots that didn't get the form that they asked for."""

    new_combinations: int = 0
    with_unknown_features: int = 0
    unknown_features: set[str] = field(default_factory=set)
    copied: int = 0
    slots: int = 0

    def notices(self) -> Iterator[str]:
        if count := self.with_unknown_features:
            names = ", ".join(sorted(self.unknown_features)[:5]) + ", ..." * (len(self.unknown_features) > 5)
            yield f"{count} of {self.slots} slots had an unknown feature ({names}) and got the nearest tag's form"
        if count := self.new_combinations:
            yield f"{count} of {self.slots} slots had a new combination of features, so their forms are guesses"
        if count := self.copied:
            yield f"{count} of {self.slots} slots had no form in the grammar and kept their lemma"


def inflect_stream(
    model: Model, source: Source, output: TextIO, formats: Formats, encoding: str, nbest: int | None, at_once: bool
) -> Tally:
    """With `at_once`, each sentence is answered before the next is read."""
    if nbest and formats.writes == Format.TSV:
        raise InputError("a sentence table has no place for alternatives. With --nbest, write txt, conllu or jsonl.")
    tally = Tally()
    records = ((record, record.sentence) for record in read_input(model, source, formats, encoding))
    for chunk in chunks(records, 1 if at_once else CHUNK_WORDS):
        for (record, _), lattice in zip(
            chunk, model.decoder.lattices([sentence for _, sentence in chunk]), strict=True
        ):
            for slot in lattice.slots.values():
                tally.slots += 1
                tally.with_unknown_features += bool(slot.unknown)
                is_copy = COPIED in slot.sources.values()
                tally.copied += is_copy
                tally.new_combinations += slot.nearest and not slot.unknown and not is_copy
                tally.unknown_features.update(slot.unknown)
            found = lattice.nbest(nbest) if nbest else [lattice.answer()]
            output.write(_render(record, found, formats, ranked=nbest is not None))
    return tally


def read_input(model: Model, source: Source, formats: Formats, encoding: str) -> Iterator[Record]:
    if formats.reads.has_columns:
        yield from read_records(source, formats.reads, encoding)
        return
    for number, line in read_lines(source, encoding):
        place = Place(name_of(source), number)
        if formats.assumed_text:
            refuse_columns(line, place)
        yield Record(model.parse(line, place))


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
