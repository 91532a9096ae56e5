"""A table's first lines, and whether a row among them is one word or has running text.

`cats, cat, N;PL` is a word, and belongs to a sentence table. `7, two {cat} sit, A` has text. How many lines are looked
at depends on the lines alone, so a table is read the same from a slow pipe as from a file.
"""

from collections.abc import Iterator, Sequence

from fstmorph.runtime.patterns import lazy_pattern
from fstmorph.text.corpus.cells import OTHER_SEPARATORS, TAB, has_content, split_cells
from fstmorph.text.corpus.record import TABLE_COLUMNS, NumberedLine

OPENING_LINES = 50  # a table's layout is worked out from at most this many; a judgement
SENTENCE_WORDS = 4  # a cell with this many words is a sentence, and no form of several words; a judgement

NO_VALUE = ("", "_")
TAG_SHAPE = lazy_pattern(r"_?|[A-Z0-9.]+([|;].*)?|.*=.*")  # no tag, or one such as `N;PL` or `Number=Plur`
TAG_WITH_FEATURES = lazy_pattern(r"[A-Z][A-Z0-9.]*[|;].*|\w+=\S+")
SLOT = lazy_pattern(r"\{[^\s{}\"'][^{}\"]*\}")  # the quotes keep a cell of JSON from passing for one
UNSPACED_CLAUSE = lazy_pattern(r"\w[。！？，]")  # in a script with no spaces, only punctuation shows running text


def take_opening(lines: Iterator[NumberedLine]) -> list[NumberedLine]:
    """Take the lines that show the layout. A sentence table shows it by the end of its first sentence."""
    opening = []
    word_rows = dict.fromkeys((TAB, *OTHER_SEPARATORS), 0)
    for number, line in lines:
        opening.append((number, line))
        for separator in word_rows:
            cells = split_cells(line, separator)
            if any(cells[1:]) and is_word_row(cells):  # a form alone may be a title, padded with empty cells
                word_rows[separator] += 1
        # Without tabs, one row shows nothing: the title `My corpus 2024` looks like one.
        has_words = word_rows[TAB] > 0 or max(word_rows.values()) > 1
        if len(opening) == OPENING_LINES or (has_words and not has_content(line)):
            break
    return opening


def is_word_row(cells: Sequence[str]) -> bool:
    """Tell whether the cells look like a form, a lemma and a tag, unlike a title or three words of text."""
    if len(cells) < TABLE_COLUMNS or any(cells[TABLE_COLUMNS:]) or is_text_row(cells):
        return False
    form, lemma, tag = cells[:TABLE_COLUMNS]
    if not (form or lemma):
        return False
    return bool(TAG_SHAPE.fullmatch(tag)) or form == "_" or form.lower() == lemma.lower()


def is_text_row(cells: Sequence[str]) -> bool:
    """Tell whether a row has running text. A form or a lemma of several words, such as `more beautiful`, is none."""
    if any(map(SLOT.search, cells)):
        return True
    if len(cells) < TABLE_COLUMNS:
        return any(map(is_running_text, cells))
    form, lemma, tag = cells[:TABLE_COLUMNS]
    if TAG_WITH_FEATURES.fullmatch(tag):  # or a label that looks like one, if the lemma is a whole sentence
        return form not in NO_VALUE and _is_sentence(lemma) and not is_running_text(form)
    if form.isdecimal() and any(map(str.isalpha, lemma)) and tag != "_":  # the row's number, and its text
        return True
    if _is_sentence(form) or _is_sentence(lemma) or any(map(is_running_text, cells[2:])):
        return True
    if form in NO_VALUE or lemma in NO_VALUE:
        return False
    return (is_running_text(form) or is_running_text(lemma)) and not _may_be_one_word(form, lemma)


def is_running_text(cell: str) -> bool:
    """Tell whether a cell has several words, and so isn't just a number, a date or a label."""
    has_several_words = len(cell.split(maxsplit=1)) > 1 or bool(UNSPACED_CLAUSE.search(cell))
    return has_several_words and any(map(str.isalpha, cell))


def _is_sentence(cell: str) -> bool:
    return is_running_text(cell) and (len(cell.split()) >= SENTENCE_WORDS or cell[-1] in ".!?。！？")


def _may_be_one_word(form: str, lemma: str) -> bool:
    """Tell whether a form and a lemma start alike, as `ice creams` and `ice cream` do, or share a word."""
    form = form.lower()
    lemma = lemma.lower()
    return form[0] == lemma[0] or not set(form.split()).isdisjoint(lemma.split())
