"""What the cells of a table look like: a tag, a form of the lemma, or a heading.

Nothing here knows a language. A tag is told by its features or its capitals, and a form by the stem that it shares
with its lemma.
"""

import re
import string
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from fstmorph.runtime.limits import MAX_WORD_CHARACTERS
from fstmorph.text.features import is_understood

ROW_WIDTH = 3  # a lemma, a form and a tag
SHORTEST_STEM = 2  # letters; any two words may share one
LONGEST_ENDING = 3  # letters; `dogs` may be a form of `dog`, but `Wortform` is none of `Wort`

LEMMA_HEADING = re.compile(r"lemma(s|ta)?|lexeme|headword|(base|citation).?(form)?")
FORM_HEADING = re.compile(r"(word|surface|inflected)?.?forms?|word|surface|inflect(ed|ion)|target")
TAG_HEADING = re.compile(r".*(tags?|tagset|feat(ure)?s?|bundle)|msd|morph\w*|analysis|unimorph")
POS_HEADING = "pos"  # which is also UniMorph's positive polarity, but never a whole tag
WORD = re.compile(r"\w+")
EMPTY_TAG = "_"  # as in CoNLL-U
# Terms that people spell out as tags. They tell a tag from a form, though `text/features.py` gives them no meaning.
GRAMMAR_TERM = re.compile(
    r"""adjective | adverb | pronoun | determiner | preposition | conjunction | interjection
    | masculine | feminine | neuter | (in)?definite | positive | comparative | superlative | diminutive
    | (nomin|accus|d|abl|voc|loc|erg|el|ill|all|transl)ative | (gen|part)itive | (in|ad|ab)?essive | instrumental
    | present | preterite? | future | (im|plu)?perfect | aorist | progressive | active | passive | negative
    | indicative | subjunctive | imperative | conditional | infinitive | participle | gerund""",
    re.VERBOSE | re.IGNORECASE,
)


class Cells(NamedTuple):
    """The three cells that make a row."""

    lemma: str
    form: str
    tag: str

    @property
    def is_inflected(self) -> bool:
        """Whether the form is plainly one of the lemma."""
        return shares_stem(self.lemma, self.form)

    @property
    def has_short_ending(self) -> bool:
        """Whether the form is the lemma, or differs from it as little as a regular form does."""
        ends_alike = shares_stem(self.lemma.rpartition(" ")[2], self.form)  # unlike `forme de base` and `forme fléchie`
        return self.is_inflected and ends_alike and len(self.form) - len(self.lemma) <= LONGEST_ENDING

    @property
    def are_numbered(self) -> bool:
        """Whether they differ in a final number alone, as the headings `V1`, `V2` and `V3` that programs make up."""
        names = {cell.rstrip(string.digits) for cell in self}
        return len(names) == 1 and len(set(self)) == ROW_WIDTH


class Likeness(IntEnum):
    """How much a cell looks like a tag."""

    WORD = 0  # `mice` or `Merkmale`, but also a tag of the user's own, such as `Mehrzahl`
    CODE = 1  # capitals that we don't know, as `NNS`
    FEATURES = 2  # `N;PL`, `Number=Plur` or `plural`


def tag_likeness(row: Cells) -> Likeness:
    """Judge a row's tag cell. Capitals show nothing where the lemma and the form are in capitals too."""
    cell = row.tag[:MAX_WORD_CHARACTERS]
    if not any(map(str.isalpha, cell)):
        return Likeness.WORD
    words = WORD.findall(cell)
    understood = list(filter(_is_feature, words)) if cell.lower() != POS_HEADING else []
    capitals_stand_out = not (row.lemma.isupper() and row.form.isupper())
    if "=" in cell or 2 * len(understood) > len(words):
        return Likeness.FEATURES
    if understood and understood[0] == words[0] and (words[0].isupper() or ";" in cell):  # as `V;ARGABS3;ARGIO1`
        return Likeness.FEATURES
    if cell.isupper() and capitals_stand_out:
        return Likeness.FEATURES if understood else Likeness.CODE
    return Likeness.WORD


def _is_feature(word: str) -> bool:
    return is_understood(word) or bool(GRAMMAR_TERM.fullmatch(word))


def is_plain_word(cell: str) -> bool:
    """Tell whether a cell is written as a word of a title or a header may be: `plural`, but not `PL` or `n;pl`."""
    return cell.isalpha() and not cell.isupper()


def has_features(cell: str) -> bool:
    """Tell whether a cell holds features. An affix such as `-in` doesn't, whatever it spells."""
    return cell == cell.strip("-") and tag_likeness(Cells(lemma="", form="", tag=cell)) == Likeness.FEATURES


def shares_stem(lemma: str, word: str) -> bool:
    """Tell whether a word has the first half of the lemma in it."""
    lemma = lemma[:MAX_WORD_CHARACTERS]
    return lemma[: max(SHORTEST_STEM, len(lemma) // 2)].casefold() in word.casefold()


def looks_like_row(cells: Sequence[str]) -> bool:
    """Tell whether the first three cells are two words and what is plainly a tag."""
    if len(cells) < ROW_WIDTH:
        return False
    row = Cells(*cells[:ROW_WIDTH])
    return bool(row.lemma and row.form) and tag_likeness(row) >= Likeness.CODE


def is_hashtag(word: str, other_word: str) -> bool:
    """Tell whether the `#` that starts a line belongs to its first word. Then the line's other word has it too."""
    return not word.startswith("# ") and word.count("#") <= other_word.count("#")


def first_heading(heading: re.Pattern[str], cells: Sequence[str]) -> int | None:
    """Return the index of the first cell that is this heading, in any letter case, or None."""
    return next((index for index, cell in enumerate(cells) if heading.fullmatch(cell.lower().lstrip("# "))), None)
