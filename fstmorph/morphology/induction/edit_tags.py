"""Tags for a corpus that has lemmas and no tags: what a form adds to its lemma stands in for its tag.

`talossa` and `kadussa` both get `End=ssa|End1=a|End2=sa`. The transducers learn the rest of the change, such as t to d.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from fstmorph.fst.symbols import EPSILON
from fstmorph.morphology.induction.edits import edits_between
from fstmorph.runtime.unicode import normalize
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tags import NO_TAG, Tag

LONGEST, LEAST_COUNT, MOST_ENDINGS = 5, 3, 300
SAME, CHANGED = "Edit=none", "Edit=some"


def with_edit_tags(sentences: Sequence[Sentence], more: Sequence[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """`more` get tags of the kinds that `sentences` have."""
    added = cache(_added)
    changes = [own for sentence in sentences for word in sentence.words if (own := added(word.lemma, word.form))]
    starts = Counter(start for start, _ in changes)
    endings = _common_endings(Counter(end for _, end in changes))
    least_starts = max(LEAST_COUNT, len(changes) // 200)

    def tag_of(word: Word) -> Tag:
        if not (change := added(word.lemma, word.form)):
            return Tag.parse(SAME) if word.lemma and word.form else NO_TAG
        start, end = change
        ending = next((end[at:] for at in range(len(end)) if end[at:] in endings), "")
        parts = {
            "Start": start * (starts[start] >= least_starts),
            "End": ending,
            "End1": ending[-1:],
            "End2": ending[-2:],
        }
        return Tag.parse("|".join([CHANGED, *(f"{name}={value}" for name, value in parts.items() if value)]))

    def tagged(corpus: Sequence[Sentence]) -> list[Sentence]:
        return [replace(own, words=tuple(replace(word, tag=tag_of(word)) for word in own.words)) for own in corpus]

    return tagged(sentences), tagged(more)


def _added(lemma: str, form: str) -> tuple[str, str] | None:
    """At the start and at the end. None if nothing changes."""
    lemma, form = normalize(lemma).lower(), normalize(form).lower()
    if not (lemma and form) or lemma == form:
        return None
    if (edits := edits_between(lemma, form)) is None:
        return "", _plain(form)
    start = "".join(written for read, written in edits[0] if read != written and written != EPSILON)
    last = max((at for at, pair in enumerate(edits[1]) if pair[0] != pair[1]), default=-1)
    length = sum(written != EPSILON for _, written in edits[1][: last + 1])
    return _plain(start), _plain(form[len(form) - length :])


def _plain(text: str) -> str:
    return re.sub(r"[\s|;,=:{}]", "-", text)[-LONGEST:]


def _common_endings(counts: Counter[str]) -> set[str]:
    """A rare ending counts toward the one that is a letter shorter."""
    least = max(LEAST_COUNT, counts.total() // (4 * MOST_ENDINGS))
    for length in range(LONGEST, 0, -1):
        for ending in [own for own in counts if len(own) == length and counts[own] < least]:
            counts[ending[1:]] += counts.pop(ending)
    return set(counts) - {""}
