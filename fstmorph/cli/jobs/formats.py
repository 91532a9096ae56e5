"""Which format a job reads and which it writes, given the files' names and the options."""

import os
from urllib.parse import quote

from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import format_suffix
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.patterns import lazy_pattern
from fstmorph.text.corpus import Format
from fstmorph.text.corpus.cells import COMMA, TAB

SEPARATORS_BY_ENDING = {"csv": COMMA, "tsv": TAB}
# A `sent_id` may have no white space and no slash. Surrogates stand for the bytes of a name that isn't UTF-8.
UNFIT_FOR_SENT_ID = lazy_pattern(r"[\s/%\ud800-\udfff]")


@frozen(slots=True)
class Formats:
    """The formats of a job's input and output. `Format.TSV` is any table, with words or with text in its rows.

    Attributes:
        reads: The input's format.
        writes: The output's format.
        assumed_text: Whether the input is read as text only because nothing says otherwise.
        column: The name or number of the table's column with the text, if the user gave one.
        needs_text: Whether the command takes only running text, so that a table can't be a sentence table.
        separator: What is to part the columns of a table in the output. If it is empty, the input's separator does.
        document: The input's name, if it is one of many. It keeps their `sent_id`s apart.
    """

    reads: Format = Format.TXT
    writes: Format = Format.TXT
    assumed_text: bool = False
    column: str | None = None
    needs_text: bool = False
    separator: str = ""
    document: str = ""

    @staticmethod
    def choose(
        source: str, target: str, format: Format | None, input_format: Format | None, column: str | None = None
    ) -> "Formats":
        """Choose the formats from the names of the input and the output, `--format`, `--input-format` and `--column`.

        `format` is the output's, and also the input's unless its name ends in .conllu, .tsv or .csv.
        """
        named = Format.of_input(source)
        if (input_format or named) == Format.JSONL:
            raise InputError("JSON Lines is only for output. Give text, CoNLL-U or a table.", Place(source))
        if (stated := input_format or named) and stated.is_stream:
            raise InputError("this is a stream with readings. Give it to `fstmorph disambiguate`.", Place(source))
        if column is not None:
            if input_format not in (None, Format.TSV) or (input_format or named) == Format.CONLLU:
                problem = "--column picks a column of a CSV or TSV file. Give one with --input, or leave it out."
                raise InputError(problem, Place(source))
            declared = Format.TSV
        elif input_format:
            declared = input_format
        elif named and named.has_columns:
            declared = named
        elif format and format.has_columns:
            declared = format
        else:
            declared = None
        reads = declared or Format.TXT
        return Formats(
            reads,
            writes=format or Format.of(target) or reads,
            assumed_text=declared is None,
            column=column,
            separator=_separator_by_ending(source, target),
        )

    @staticmethod
    def for_text(source: str, target: str, column: str | None) -> "Formats":
        """Choose the formats of a command that reads only text, which may be in a table, and writes it as it came."""
        separator = _separator_by_ending(source, target)
        if column is None and Format.of_input(source) != Format.TSV:
            return Formats(separator=separator)
        return Formats(Format.TSV, Format.TSV, column=column, needs_text=True, separator=separator)

    def without_streams(self) -> "Formats":
        """Return these formats, or raise an `InputError` if a stream is to be written."""
        if self.writes.is_stream:
            raise InputError(f"only `analyze` writes {self.writes}, from text or a corpus. Choose another format.")
        return self

    def separator_for(self, came_with: str = TAB) -> str:
        """Return what parts the columns of a table in the output, given what parted them in the input."""
        is_csv_already = self.separator == COMMA and came_with == ";"
        return came_with if is_csv_already or not self.separator else self.separator

    def sent_id(self, number: int) -> str:
        """Return the `sent_id` for a sentence's or a line's number: `7`, or `news.txt:7` among many files."""
        if not self.document:
            return str(number)
        name = UNFIT_FOR_SENT_ID.sub(lambda unfit: quote(os.fsencode(unfit[0]), safe=""), self.document)
        return f"{name}:{number}"


def _separator_by_ending(source: str, target: str) -> str:
    """Return the separator that the output's ending asks for, unless the input has that ending too."""
    ending = format_suffix(target)
    return "" if ending == format_suffix(source) else SEPARATORS_BY_ENDING.get(ending, "")
