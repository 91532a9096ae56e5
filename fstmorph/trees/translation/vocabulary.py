"""The words of each side as a translator holds them.

Source words are in lower case, and an unknown one is split into known parts. Target words are in their usual case,
or are slots that a model inflects once the whole sentence is there.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from fstmorph.morphology import LearnedMorphology
from fstmorph.pipeline.model import Model
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.unicode import normalize
from fstmorph.text.casing import Alphabet
from fstmorph.text.features import AGREEING, POS, feature_name, features_of
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tags import Tag

# Bounds on how an unknown word is split, in letters.
SHORTEST_PART = 4
LONGEST_LINK = 2  # what may be dropped after a part, as the `s` of `arbeitszeit`
LONGEST_SPLIT = 60  # a longer word stays whole
# The cost of a split. A rare part costs a little more, which breaks ties.
PART_COST = 2  # for each part
DROPPED_LETTER_COST = 0.5  # for each letter that is dropped after a part
INSIDE_WEIGHT = 100  # a spelling inside a sentence counts this many times as much as one at its start
NOMINALS = ("noun", "propn", "pron")  # whose agreeing features the source must tell

Target = str | tuple[str, str]  # a word, or a slot's lemma and constraint


class _Split(NamedTuple):
    cost: float
    parts: list[str]


def source_word(word: str) -> str:
    """Return a word as the rules hold it on the source side."""
    return Alphabet().lower(normalize(word))


def known_parts(word: str, counts: Mapping[str, int]) -> list[str]:
    """Split an unknown word into the fewest known ones, as `hausboote` into `haus boot` (Koehn and Knight 2003).

    A known word, and one that can't be split, stays as it is.
    """
    if word in counts or len(word) > LONGEST_SPLIT:
        return [word]
    best_up_to = {0: _Split(0.0, [])}  # by the number of letters that it covers
    for start in range(len(word)):
        if start not in best_up_to:
            continue
        before = best_up_to[start]
        for stop in range(start + SHORTEST_PART, len(word) + 1):
            part = word[start:stop]
            if part not in counts:
                continue
            for dropped in range(min(LONGEST_LINK, len(word) - stop) + 1):
                cost = before.cost + PART_COST + dropped * DROPPED_LETTER_COST + 1 / counts[part]
                split = _Split(cost, [*before.parts, part])
                best_up_to[stop + dropped] = min(split, best_up_to.get(stop + dropped, split))
    return best_up_to[len(word)].parts if len(word) in best_up_to else [word]


def in_usual_case(sentences: Sequence[Sequence[str]]) -> list[list[str]]:
    """Respell each word as it is mostly written inside a sentence."""
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for words in sentences:
        for position, word in enumerate(words):
            lowered = source_word(word)
            if position == 0:
                spellings[lowered][lowered] += 1
            else:
                spellings[lowered][normalize(word)] += INSIDE_WEIGHT
    usual = {lowered: max(counts, key=lambda spelling: counts[spelling]) for lowered, counts in spellings.items()}
    return [[usual[source_word(word)] for word in words] for words in sentences]


def as_slots(sentences: Sequence[Sequence[str]], model: Model) -> Iterator[list[Target]]:
    """Turn each word into a slot if its lemma has other forms, and the model can make this one again.

    The slot keeps what the source must tell, such as tense or a noun's number, and leaves agreement to the inflector.
    """
    morphology = model.parts.learned
    if morphology is None:
        raise InputError("slots need a model that was trained on a corpus, and this one is a grammar alone.")

    @cache
    def target(form: str, lemma: str, tag: Tag) -> Target:
        """Return a slot's lemma and constraint, or just the form if the word isn't worth a slot."""
        if not _is_worth_a_slot(morphology, form, lemma, tag):
            return form
        parts = [part for part in (tag.pos, *tag.features) if part]
        if features_of(tag).get(POS, frozenset()).isdisjoint(NOMINALS):
            parts = [part for part in parts if feature_name(part) not in AGREEING]
        separator = "|" if model.tagset.values else ";"  # UD's, or UniMorph's
        return lemma, separator.join(parts)

    analyzed = model.analyze(Sentence(tuple(map(Word, words))) for words in sentences)
    return ([target(word.form, word.lemma, word.tag) for word in sentence] for sentence in analyzed)


def _is_worth_a_slot(morphology: LearnedMorphology, form: str, lemma: str, tag: Tag) -> bool:
    """Tell whether this is an inflected word whose lemma has other forms, and which the model can generate."""
    if not (form.isalpha() and tag.features):
        return False
    [generated] = morphology.generate(lemma, [tag])
    known_forms = {entry.form for entry in morphology.entries(lemma)} | {form, lemma}
    return len(known_forms) > 1 and any(candidate.form == form for candidate in generated)
