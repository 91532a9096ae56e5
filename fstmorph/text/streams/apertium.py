r"""Apertium's stream: `^cats/cat<n><pl>$ [<b>]^del/de<pr>+el<det>$ ^wug/*wug$`.

Whatever stands between the words is a blank, and passes unchanged. Inside square brackets, a blank may hold anything.
A backslash makes the next character plain, and a null character asks for an answer at once.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from fstmorph.runtime.caching import CACHED_WORDS
from fstmorph.runtime.errors import InputError, Place, shorten
from fstmorph.runtime.files import check_encoding, has_bad_bytes
from fstmorph.runtime.limits import MAX_COHORT_CHARACTERS
from fstmorph.text.morphemes import JOINER, Morpheme, Morphemes
from fstmorph.text.streams.cohort import UNKNOWN_MARK, Cohort, Notation, Words, own_tags

FLUSH = "\0"
REMOVED_MARK = "¬"  # before a reading, in the output of `cg-proc --trace`
QUEUE_MARK = "#"  # before the invariable end of a multiword, which follows the tags: `take<vblex># out`

_BLANK = r"(?:[^\\^\[\0]++|\\[^\0]|\[(?:[^\\\]\0]++|\\[^\0])*+\])*+"
_INSIDE = r"(?:[^\\^$\0]++|\\[^\0])*+"
BLANK = re.compile(_BLANK)
INSIDE = re.compile(_INSIDE)
# A blank and a word, or else all the rest, so that no search starts in the middle of a blank.
WORD_OR_REST = re.compile(rf"({_BLANK})\^({_INSIDE})\$|(.+)", re.DOTALL)
FORM = re.compile(r"(?:[^\\/]|\\.)*+", re.DOTALL)
READING = re.compile(r"/((?:[^\\/<]++|\\.|<[^<>]*+>|<)*+)", re.DOTALL)
LETTERS_AND_TAGS = re.compile(r"((?:[^\\<]++|\\.)*+)((?:<(?:[^\\<>]++|\\.)++>)*+)", re.DOTALL)
TAG = re.compile(r"<((?:[^\\>]|\\.)+)>", re.DOTALL)
ESCAPED = re.compile(r"\\(.)", re.DOTALL)
RESERVED = re.compile(r"[\\^$/<>\[\]{}@*]")
RESERVED_IN_TAG = re.compile(r"[\\^$<>]")


class _Malformed(Exception):
    """What is wrong with one word. Whoever reads the stream knows its place."""


class Apertium(Notation):
    EXAMPLE = "^cats/cat<n><pl>$"

    def read(self, texts: Iterable[str | None], source: str, encoding: str) -> Iterator[Words | None]:
        reader = _Reader(source, encoding)
        for text in texts:
            if text is None:
                yield None
                continue
            *flushed, rest = text.split(FLUSH)
            for part in flushed:
                yield from reader.words(part, ending=FLUSH)
            yield from reader.words(rest)
        yield from reader.words("", ending="")

    def cohort(self, form: str, readings: Sequence[Morphemes]) -> Cohort:
        heading = _escaped(form)
        spellings = tuple(map(_spelled, readings)) or (UNKNOWN_MARK + heading,)
        return Cohort(form, tuple(readings), heading=heading, spellings=spellings)

    def written(self, cohort: Cohort, kept: Sequence[int], shows_form: bool) -> str:
        spellings = [cohort.spellings[index] for index in kept] if cohort.readings else cohort.spellings
        if not shows_form:
            return f"^{'/'.join(spellings)}$"
        return f"^{'/'.join([cohort.heading, *spellings])}{cohort.trailer}$"

    def blank(self, space: str, ends_sentence: bool) -> str:
        return space


class _Reader:
    """Takes the words out of a stream's text as it comes, and keeps what isn't whole yet."""

    def __init__(self, source: str, encoding: str) -> None:
        self._source = source
        self._encoding = encoding
        self._pending = ""
        self._line = 1  # where the pending text starts
        self._column = 1

    def words(self, more: str, ending: str | None = None) -> Iterator[Words]:
        """Yield the words that this text completes. With an `ending`, nothing may be left unfinished."""
        text = self._pending + more
        if has_bad_bytes(more):
            self._refuse_bad_bytes(text)
        matches = WORD_OR_REST.findall(text)
        rest = matches.pop()[2] if matches and matches[-1][2] else ""
        blanks = [blank for blank, _, _ in matches]
        cohorts: list[Cohort] = []
        try:
            cohorts.extend(_cohort(inside) for _, inside, _ in matches)
        except _Malformed as malformed:
            yield Words(blanks[: len(cohorts)], cohorts)
            offset = sum(len(blank) + len(f"^{inside}$") for blank, inside, _ in matches[: len(cohorts)])
            raise InputError(str(malformed), self._place(text, offset + len(blanks[len(cohorts)]))) from None
        if cohorts:
            yield Words(blanks, cohorts)
        used = len(text) - len(rest)
        self._check_rest(text, used, is_last=ending is not None)
        if ending is not None:
            yield Words([], [], rest + ending)
            used = len(text)
        place = self._place(text, used)
        self._pending = text[used:]
        self._line = place.line
        self._column = place.column

    def _check_rest(self, text: str, start: int, is_last: bool) -> None:
        """Raise an `InputError` unless the text from `start` on is a blank, or may yet become a blank and a word."""
        stop = _end_of(BLANK, text, start)
        is_too_long = len(text) - start > MAX_COHORT_CHARACTERS
        if text.startswith("^", stop):
            if is_last or is_too_long or text.startswith("^", _end_of(INSIDE, text, stop + 1)):
                problem = r"this word has no $ at its end. Add it, or write \^ for the character."
                raise InputError(problem, self._place(text, stop))
        elif text.startswith("[", stop) and (is_last or is_too_long):
            raise InputError(r"this blank has no ] at its end. Add it, or write \[.", self._place(text, stop))
        elif is_too_long:
            problem = f"no word comes in {MAX_COHORT_CHARACTERS:,} characters. Give the output of lt-proc or hfst-proc."
            raise InputError(problem, self._place(text, start))

    def _refuse_bad_bytes(self, text: str) -> None:
        for number, line in enumerate(text.split("\n"), self._line):
            check_encoding(line, Place(self._source, number), self._encoding)

    def _place(self, text: str, offset: int) -> Place:
        """Return the place of an offset into a text that starts with the pending one."""
        line_start = text.rfind("\n", 0, offset) + 1
        before = "" if line_start else " " * min(self._column - 1, MAX_COHORT_CHARACTERS)
        column = offset - line_start + (1 if line_start else self._column)
        line = text[line_start:].partition("\n")[0]
        return Place(self._source, self._line + text.count("\n", 0, offset), column, before + line)


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    """Return where the match of a pattern ends that may match nothing."""
    match = pattern.match(text, start)
    return match.end() if match else start


@lru_cache(CACHED_WORDS)
def _cohort(inside: str) -> Cohort:
    """Read what stands between `^` and `$`."""
    heading = inside[: _end_of(FORM, inside, 0)]
    spellings = READING.findall(inside, len(heading))
    if not spellings:
        raise _Malformed(
            f"{shorten(inside)} isn't a form with its readings, as in {Apertium.EXAMPLE}. "
            "A tagger keeps the forms if it is given -p."
        )
    if not (heading and all(spellings)):
        raise _Malformed(rf"{shorten(inside)} has an empty form or reading. Write \/ for a slash.")
    form = _plain(heading)
    if spellings[0].startswith(UNKNOWN_MARK) and not spellings[0].startswith(f"{UNKNOWN_MARK}<"):
        return Cohort(form, (), heading=heading, spellings=(inside[len(heading) + 1 :],))
    removed = [one for one in spellings[1:] if one.startswith(REMOVED_MARK) and not form.startswith(REMOVED_MARK)]
    if removed:
        are_removed = set(removed)
        spellings = [spelling for spelling in spellings if spelling not in are_removed]
    return Cohort(
        form,
        tuple(map(_morphemes, spellings)),
        tuple(_morphemes(spelling[1:]) for spelling in removed),
        heading,
        tuple(spellings),
        "".join(f"/{spelling}" for spelling in removed),
    )


def _morphemes(reading: str) -> Morphemes:
    morphemes: list[Morpheme] = []
    length = 0
    for letters, tags in LETTERS_AND_TAGS.findall(reading):
        length += len(letters) + len(tags)
        if tags or (letters and not morphemes):
            lemma = letters.removeprefix(JOINER) if morphemes else letters
            morphemes.append(Morpheme(_plain(lemma), _tags(tags)))
        elif letters:
            morphemes[0] = morphemes[0]._replace(lemma=morphemes[0].lemma + _plain(letters))
    if length < len(reading):
        raise _Malformed(rf"a tag in {shorten(reading)} is empty or has no >. Mend it, or write \< for the character.")
    return tuple(morphemes)


@lru_cache(CACHED_WORDS)
def _tags(run: str) -> tuple[str, ...]:
    return own_tags(map(_plain, TAG.findall(run)))


def _spelled(morphemes: Morphemes) -> str:
    first, *others = morphemes
    head, mark, queue = first.lemma.partition(f"{QUEUE_MARK} ")
    pieces = [
        _escaped(lemma).replace(JOINER, f"\\{JOINER}") + "".join(f"<{_escaped(tag, RESERVED_IN_TAG)}>" for tag in tags)
        for lemma, tags in (first._replace(lemma=head), *others)
    ]
    return JOINER.join(pieces) + mark + _escaped(queue)


def _plain(text: str) -> str:
    return ESCAPED.sub(r"\1", text) if "\\" in text else text


def _escaped(text: str, reserved: re.Pattern[str] = RESERVED) -> str:
    return reserved.sub(r"\\\g<0>", text.replace(FLUSH, "\ufffd"))
