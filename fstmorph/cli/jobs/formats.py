"""Which format each side of a job has."""

from dataclasses import dataclass

from fstmorph.runtime.errors import InputError, Place
from fstmorph.text.corpus import Format


@dataclass(frozen=True, slots=True)
class Formats:
    reads: Format = Format.TXT
    writes: Format = Format.TXT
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
