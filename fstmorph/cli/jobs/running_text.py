"""Cutting running text into pieces for `tokenize` and `analyze`.

A sentence may be wrapped over lines, so only the tokenizer knows where one ends. The pieces are therefore tokens, not
lines, and the text is tokenized before it goes to a worker.

For the same reason a pause in the input ends no sentence, unless every line break does. When the text comes must never
change the output.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from fstmorph.cli.jobs.feed import Feed, line_ends
from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.tally import Tally
from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import check_encoding, has_bad_bytes, lines_of
from fstmorph.text.corpus.text import refuse_columns
from fstmorph.text.sentence import Sentence
from fstmorph.text.tokenizer import Tokenizer
from fstmorph.text.tokenizer.spans import Passage


class TextPiece(NamedTuple):
    """Some whole sentences of running text, tokenized.

    Attributes:
        passage: Their tokens.
        number: The number of the first sentence, counted from 1.
        formats: What the job reads and writes.
        tally: The bad lines that were let through since the piece before.
        by_line: Whether every line break ends a sentence.
    """

    passage: Passage
    number: int
    formats: Formats
    tally: Tally
    by_line: bool

    def sentences(self) -> list[Sentence]:
        """Return the sentences, with their words.

        A line that is answered at once can't know of white space in later lines. So with `by_line`, that always
        belongs to the next sentence, whether the input paused or not.
        """
        sentences = list(self.passage.sentences())
        if not self.by_line:
            return sentences
        later_lines = ""
        for index, sentence in enumerate(sentences):
            if later_lines:
                sentence = replace(sentence, space_before=later_lines)
            last_word = sentence.words[-1]
            same_line, later_lines = _split_after_line_end(last_word.space_after)
            if later_lines:
                sentence = replace(sentence, words=(*sentence.words[:-1], replace(last_word, space_after=same_line)))
            sentences[index] = sentence
        return sentences


def _split_after_line_end(space: str) -> tuple[str, str]:
    """Split white space into what is on its first line, with the line end, and the rest."""
    same_line, line_end, later_lines = space.partition("\n")
    return same_line + line_end, later_lines


def text_pieces(
    feed: Feed, formats: Formats, tokenizer: Tokenizer, by_line: bool, is_lenient: bool
) -> Iterator[TextPiece | None]:
    """Yield the text in tokenized pieces, and None to have them answered. With `is_lenient`, bad lines are counted."""
    text = _CheckedText(feed, formats, by_line, is_lenient)
    number = 1
    later_lines = ""  # the white space that the piece before leaves to this one
    for passage in tokenizer.passages(text, by_line):
        if passage is None:
            yield None
            continue
        if by_line:
            passage = passage._replace(space_before=later_lines + passage.space_before)
            _, later_lines = _split_after_line_end(passage.tokens.space_after(passage.ends[-1] - 1))
        yield TextPiece(passage, number, formats, text.take_tally(), by_line)
        number += len(passage.ends)


class _CheckedText:
    """The input's text, checked for bad bytes and for rows of a corpus. It comes in stretches that may end mid-line."""

    def __init__(self, feed: Feed, formats: Formats, by_line: bool, is_lenient: bool) -> None:
        self._feed = feed
        self._by_line = by_line
        self._refuses_columns = formats.assumed_text
        self._is_lenient = is_lenient
        self._tally = Tally()
        self._line_number = 1  # of the line that the next stretch starts in
        self._last_character = "\n"
        self._last_bad_line = 0  # a line that spans stretches is counted once

    def __iter__(self) -> Iterator[str | None]:
        """Yield the stretches and, if a line break ends a sentence, None for a pause after one."""
        try:
            for text in self._feed.texts():
                if text:
                    yield from self._checked(text)
                elif text is None and self._by_line and self._last_character == "\n":
                    yield None
        except InputError:
            yield None  # so that the sentences before the error are finished
            raise

    def take_tally(self) -> Tally:
        """Return the tally of the bad lines since the last call."""
        tally = self._tally
        self._tally = Tally()
        return tally

    def _checked(self, text: str) -> Iterator[str]:
        """Yield a stretch whole or, if it may have a bad line, line by line up to that."""
        if self._last_character == "\r" and text[0] == "\n":
            self._line_number -= 1  # the two halves of one line end
        if "\t" in text or has_bad_bytes(text):
            for index, line in enumerate(lines_of(text)):
                self._check_line(line, self._line_number + index, has_start=index > 0 or self._last_character in "\r\n")
                yield line
        else:
            yield text
        self._line_number += line_ends(text)
        self._last_character = text[-1]

    def _check_line(self, line: str, number: int, has_start: bool) -> None:
        """Refuse or count a bad line. Without `has_start`, this is the rest of a line from the stretch before."""
        place = Place(self._feed.name, number)
        try:
            check_encoding(line, place, self._feed.encoding)
            if self._refuses_columns and has_start:
                refuse_columns(line, place)
        except InputError as error:
            if not self._is_lenient:
                raise
            if number != self._last_bad_line:
                self._tally.add(Tally(Counter(passed=1), problems=[str(error)]))
            self._last_bad_line = number
