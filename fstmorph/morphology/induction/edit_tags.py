"""Tags for a corpus that has lemmas and no tags: what a form adds to its lemma stands in for its tag.

`talossa`, from `talo`, gets `Edit=some|End1=a|End2=sa|End=ssa` if enough words add `ssa`. `End1` and `End2` are the
last letters of the ending, which endings that are alike share. The transducers learn the rest of the change, such as
t to d in `kadussa` from `katu`.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from fstmorph.fst.symbols import EPSILON_NAME
from fstmorph.morphology.induction.edits import Edit, edits_between
from fstmorph.runtime.unicode import normalize
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tags import NO_TAG, Tag

UNCHANGED = "Edit=none"
CHANGED = "Edit=some"

# These keep the tags few, and are judgements.
LONGEST_AFFIX = 5  # of a longer one, only the last letters are named
LEAST_COUNT = 3  # words that must have an affix for a tag to name it
START_RARITY = 200  # a start must also be on one in this many changed words
ENDING_RARITY = 1200  # and an ending on one in this many


class _Affixes(NamedTuple):
    """What a form adds at the start and at the end of its lemma. Either may be empty."""

    start: str
    end: str


def with_edit_tags(sentences: Sequence[Sentence], more: Sequence[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """Return `sentences` and `more` with a tag on each word. Only `sentences` decide which affixes the tags name."""
    affixes_of = cache(_affixes)
    starts: Counter[str] = Counter()
    endings: Counter[str] = Counter()
    for sentence in sentences:
        for word in sentence.words:
            if affixes := affixes_of(word.lemma, word.form):
                starts[affixes.start] += 1
                endings[affixes.end] += 1
    common_starts = _common_starts(starts)
    common_endings = _common_endings(endings)

    def tagged_word(word: Word) -> Word:
        if not (word.lemma and word.form):
            return replace(word, tag=NO_TAG)
        return replace(word, tag=_tag_for(affixes_of(word.lemma, word.form), common_starts, common_endings))

    def tagged(corpus: Sequence[Sentence]) -> list[Sentence]:
        return [replace(sentence, words=tuple(map(tagged_word, sentence.words))) for sentence in corpus]

    return tagged(sentences), tagged(more)


def _tag_for(affixes: _Affixes | None, common_starts: Collection[str], common_endings: Collection[str]) -> Tag:
    """Return the tag that names the start if it is common, and the longest common part of the ending."""
    if affixes is None:
        return Tag.parse(UNCHANGED)
    parts = [CHANGED]
    if affixes.start in common_starts:
        parts.append(f"Start={affixes.start}")
    ending = affixes.end
    while ending and ending not in common_endings:
        ending = ending[1:]
    if ending:
        parts += [f"End={ending}", f"End1={ending[-1:]}", f"End2={ending[-2:]}"]
    return Tag.parse("|".join(parts))


def _affixes(lemma: str, form: str) -> _Affixes | None:
    """Return what the form adds to the lemma, letter case aside, or None if they are the same or one is missing."""
    lemma = normalize(lemma).lower()
    form = normalize(form).lower()
    if not (lemma and form) or lemma == form:
        return None
    edits = edits_between(lemma, form)
    if edits is None:  # the whole form is the ending
        return _Affixes("", _as_feature_value(form))
    start = "".join(written for read, written in edits.start if written not in (read, EPSILON_NAME))
    end = form[len(form) - _ending_length(edits.end) :]
    return _Affixes(_as_feature_value(start), _as_feature_value(end))


def _ending_length(edit: Edit) -> int:
    """Return how many letters the edit writes, from the end of the word up to its innermost change."""
    letters = length = 0
    for read, written in edit:
        if written != EPSILON_NAME:
            letters += 1
        if read != written:
            length = letters
    return length


def _as_feature_value(affix: str) -> str:
    """Shorten the affix, and replace the characters that mean something in a tag or a slot."""
    return re.sub(r"[\s|;,=:{}]", "-", affix)[-LONGEST_AFFIX:]


def _common_starts(counts: Counter[str]) -> set[str]:
    least = max(LEAST_COUNT, counts.total() // START_RARITY)
    return {start for start, count in counts.items() if start and count >= least}


def _common_endings(counts: Counter[str]) -> set[str]:
    """Return the endings that enough words have. A rare ending counts toward the one that is a letter shorter."""
    least = max(LEAST_COUNT, counts.total() // ENDING_RARITY)
    merged = counts.copy()
    for length in range(LONGEST_AFFIX, 0, -1):
        rare = [ending for ending, count in merged.items() if len(ending) == length and count < least]
        for ending in rare:
            merged[ending[1:]] += merged.pop(ending)
    return set(merged) - {""}
