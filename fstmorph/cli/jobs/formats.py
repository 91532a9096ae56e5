"""Which format a job reads and which it writes, given the files' names and the options."""

from dataclasses import dataclass

from fstmorph.runtime.errors import InputError, Place
from fstmorph.text.corpus import Format


@dataclass(frozen=True, slots=True)
class Formats:
    """The formats of a job's input and output.

    Attributes:
        reads: The input's format.
        writes: The output's format.
        assumed_text: Whether the input is read as text only because nothing says otherwise.
    """

    reads: Format = Format.TXT
    writes: Format = Format.TXT
    assumed_text: bool = False

    @staticmethod
    def choose(source: str, target: str, format: Format | None, input_format: Format | None) -> "Formats":
        """Choose the formats from the names of the input and the output, `--format` and `--input-format`.

        `format` is the output's, and also the input's unless its name ends in .conllu, .tsv or .csv.
        """
        named = Format.of_input(source)
        if (input_format or named) == Format.JSONL:
            raise InputError("JSON Lines is only for output. Give text, CoNLL-U or a sentence table.", Place(source))
        if input_format:
            declared = input_format
        elif named and named.has_columns:
            declared = named
        elif format and format.has_columns:
            declared = format
        else:
            declared = None
        reads = declared or Format.TXT
        return Formats(reads, writes=format or Format.of(target) or reads, assumed_text=declared is None)
