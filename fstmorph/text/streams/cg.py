"""The stream of CG-3: a line for each word, and under it an indented line for each reading.

    "<del>"
        "el" det def
            "de" pr

A line that is indented further is a part of the reading above. A reading that a rule has removed starts with `;`.
Any other line is text or a command, and passes unchanged.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from fstmorph.runtime.caching import CACHED_WORDS
from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import check_encoding, has_bad_bytes, lines_of
from fstmorph.runtime.limits import MAX_COHORT_CHARACTERS
from fstmorph.runtime.unicode import shared_start
from fstmorph.text.morphemes import Morpheme, Morphemes
from fstmorph.text.streams.cohort import UNKNOWN_MARK, Cohort, Notation, Words, own_tags

FLUSH = "<STREAMCMD:FLUSH>"
IGNORE = "<STREAMCMD:IGNORE>"
RESUME = "<STREAMCMD:RESUME>"
EXIT = "<STREAMCMD:EXIT>"
UNKNOWN_TAG = "?"  # as `hfst-tokenize` marks a word that it doesn't know

# A quotation mark ends a form or a lemma only before white space, so those inside need no escape.
HEADING = re.compile(r'"<(.*?)>"(?!\S)')
READING = re.compile(r'(?P<removed>;?)(?P<indent>[^\S\n]+)"(?P<lemma>(?:\\.|.)*?)"(?!\S)(?P<tags>.*)')
READING_START = re.compile(r';?[^\S\n]+"')
TAG = re.compile(r'"(?:\\.|.)*?"\S*(?!\S)|\S+')
ESCAPED = re.compile(r'\\(["\\])')
NEEDS_ESCAPE = re.compile(r'\\|"(?=\s)')
LINE_BREAKS = re.compile("[\n\r\v\f\x85\u2028\u2029\0]")


class ConstraintGrammar(Notation):
    EXAMPLE = '"<cats>" above an indented "cat" n pl'

    def read(self, texts: Iterable[str | None], source: str, encoding: str) -> Iterator[Words | None]:
        reader = _Reader(source, encoding)
        unfinished = ""  # a line whose end is still to come
        for text in texts:
            if text is None:
                yield None
                continue
            lines = lines_of(unfinished + text)
            # After a carriage return, a line feed may yet come.
            unfinished = lines.pop() if lines and not lines[-1].endswith("\n") else ""
            yield from reader.words(lines, len(unfinished))
            if reader.has_exited:
                return
        yield from reader.words([unfinished] if unfinished else [], 0)
        if not reader.has_exited:
            yield reader.flushed()

    def cohort(self, form: str, readings: Sequence[Morphemes]) -> Cohort:
        spellings = tuple(map(_spelled, readings or [(Morpheme(UNKNOWN_MARK + form, ()),)]))
        return Cohort(form, tuple(readings), heading=f'"<{_escaped(form)}>"\n', spellings=spellings)

    def written(self, cohort: Cohort, kept: Sequence[int], shows_form: bool) -> str:
        spellings = [cohort.spellings[index] for index in kept] if cohort.readings else cohort.spellings
        return "".join([cohort.heading, *spellings, cohort.trailer])

    def blank(self, space: str, ends_sentence: bool) -> str:
        return "\n" if ends_sentence else ""


class _Reader:
    """Takes the words out of a stream's lines. A word is whole only once the next one, or a command, has come."""

    def __init__(self, source: str, encoding: str) -> None:
        self._source = source
        self._encoding = encoding
        self._number = 0  # of the last line
        self._words = Words([], [])
        self._blank = ""  # before the open cohort
        self._open: list[str] = []  # the lines of that cohort
        self._after: list[str] = []  # the text since its last reading
        self._held = 0  # characters since the last whole word
        self._is_ignoring = False
        self.has_exited = False

    def words(self, lines: Sequence[str], more_characters: int) -> Iterator[Words]:
        """Yield the words that these lines complete. `more_characters` have come of the next line."""
        may_be_bad = has_bad_bytes("".join(lines))
        try:
            for line in lines:
                self._number += 1
                self._held += len(line)
                if may_be_bad:
                    check_encoding(line, Place(self._source, self._number), self._encoding)
                if self._take(line):
                    yield self.flushed()
                if self.has_exited:
                    return
            if self._held + more_characters > MAX_COHORT_CHARACTERS:
                problem = f"no new word comes in {MAX_COHORT_CHARACTERS:,} characters. Give a stream of CG-3."
                raise InputError(problem, Place(self._source, self._number))
        except InputError:
            yield self._taken()
            raise
        yield self._taken()

    def flushed(self) -> Words:
        """Return all that is held."""
        self._close()
        text = self._blank
        self._blank = ""
        return self._taken()._replace(flushed=text)

    def _take(self, line: str) -> bool:
        """Add a line, and return whether it asks for an answer at once."""
        if line.startswith("<STREAMCMD:") or self._is_ignoring:
            self._after.append(line)
            command = line.rstrip()
            self.has_exited = command == EXIT
            self._is_ignoring = command == IGNORE or (self._is_ignoring and command != RESUME)
            return self._is_ignoring or command in (FLUSH, EXIT)
        if line.startswith('"<'):
            if not HEADING.match(line):
                raise self._error('this word has no >" at its end. Write it as "<cats>".', line)
            self._close()
            self._open = [line]
        elif self._open and READING_START.match(line):
            if not READING.match(line):
                raise self._error("this reading's lemma has no closing quotation mark, with a space after it.", line)
            self._open += [*self._after, line]
            self._after = []
        elif line.startswith('"') and self._open and not self._after and READING.match(f" {line}"):
            raise self._error("this looks like a reading, but isn't indented. Start it with a tab.", line)
        else:
            self._after.append(line)
        return False

    def _close(self) -> None:
        if self._open:
            self._words.blanks.append(self._blank)
            self._words.cohorts.append(_cohort("".join(self._open)))
            self._blank = ""
        self._blank += "".join(self._after)
        self._open = []
        self._after = []
        self._held = 0

    def _taken(self) -> Words:
        words = self._words
        self._words = Words([], [])
        return words

    def _error(self, problem: str, line: str) -> InputError:
        return InputError(problem, Place(self._source, self._number, len(line) - len(line.lstrip()) + 1, line))


@lru_cache(CACHED_WORDS)
def _cohort(text: str) -> Cohort:
    """Read a word's lines, which have been checked."""
    heading, *lines = lines_of(text if text.endswith(("\n", "\r")) else f"{text}\n")
    form = _plain(HEADING.findall(heading)[0])
    kept: list[list[re.Match[str]]] = []  # the lines of each reading
    removed: list[list[re.Match[str]]] = []
    trailer = []
    for line in lines:
        match = READING.match(line)
        if not match or match["removed"]:
            trailer.append(line)
        if match:
            readings = removed if match["removed"] else kept
            if readings and len(match["indent"]) > len(readings[-1][0]["indent"]):
                readings[-1].append(match)
            else:
                readings.append([match])
    analyses = tuple(_morphemes(form, reading) for reading in kept)
    return Cohort(
        form,
        () if all(map(_is_unknown, analyses)) else analyses,
        tuple(_morphemes(form, reading) for reading in removed),
        heading,
        tuple("".join(match.string for match in reading) for reading in kept),
        "".join(trailer),
    )


def _morphemes(form: str, lines: Sequence[re.Match[str]]) -> Morphemes:
    """Return a reading's morphemes in the word's order.

    By default the first line is the last morpheme, but a grammar may have it the other way. The form shows which.
    """
    morphemes = [Morpheme(_plain(line["lemma"]), _tags(line["tags"])) for line in lines]
    if len(morphemes) > 1:
        of_top, of_last = (shared_start(form.casefold(), morphemes[end].lemma.casefold()) for end in (0, -1))
        if of_top <= of_last:
            morphemes.reverse()
    return tuple(morphemes)


@lru_cache(CACHED_WORDS)
def _tags(text: str) -> tuple[str, ...]:
    """Return a line's tags, without those in quotation marks, which repeat a part of the form."""
    return own_tags(tag for tag in TAG.findall(text) if not tag.startswith('"'))


def _is_unknown(morphemes: Morphemes) -> bool:
    lemma, tags = morphemes[0]
    return tags == (UNKNOWN_TAG,) or (not tags and lemma.startswith(UNKNOWN_MARK))


def _spelled(morphemes: Morphemes) -> str:
    lines = []
    for depth, (lemma, tags) in enumerate(reversed(morphemes), 1):
        fields = [f'"{_escaped(lemma)}"', *("_".join(tag.split()) for tag in tags)]
        lines.append("\t" * depth + " ".join(fields) + "\n")
    return "".join(lines)


def _plain(text: str) -> str:
    return ESCAPED.sub(r"\1", text) if "\\" in text else text


def _escaped(text: str) -> str:
    return NEEDS_ESCAPE.sub(r"\\\g<0>", LINE_BREAKS.sub(" ", text))
