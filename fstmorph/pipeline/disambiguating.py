"""Writing a stream with the readings that a model keeps, and writing text as a stream."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from fstmorph.context.choosing.chooser import Weigher
from fstmorph.context.choosing.words import likeliest
from fstmorph.morphology.cohorts import CohortFinder
from fstmorph.morphology.tag_symbols import items_of
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import offsets, sizes_of
from fstmorph.text.morphemes import Morpheme
from fstmorph.text.sentence import Sentence
from fstmorph.text.streams import NOTATIONS, Cohort, Notation, Stretch

MOST_JOINED_TOKENS = 5  # that a grammar may know as one word, as it may `in spite of`; a judgement


@frozen(slots=True)
class Keeping:
    """Which readings a stream keeps, and how it is written.

    Attributes:
        format: `apertium` or `cg`.
        threshold: The probability from which on a reading is kept, or None to keep only the likeliest.
        shows_forms: Whether Apertium's words keep their forms. They do anyway with a threshold.
    """

    format: str
    threshold: float | None = None
    shows_forms: bool = False

    def __post_init__(self) -> None:
        if self.format not in NOTATIONS:
            raise InputError(f"there is no stream format {self.format!r}. Choose {' or '.join(NOTATIONS)}.")
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise InputError("the threshold is a probability. Give a number from 0 to 1.")

    @property
    def notation(self) -> Notation:
        return NOTATIONS[self.format]


def disambiguated(weigher: Weigher | None, stretch: Stretch, keeping: Keeping) -> str:
    """Return a stretch with the readings that are kept, the likeliest first. With no weigher, all stay as they are."""
    cohorts = stretch.cohorts
    if not cohorts:
        return "".join(stretch.blanks)
    if weigher is None:
        kept = [tuple(range(len(cohort.readings))) for cohort in cohorts]
    else:
        kept = _kept(weigher, stretch, keeping.threshold)
    shows_forms = keeping.shows_forms or keeping.threshold is not None
    choices = list(zip(cohorts, kept, strict=True))
    written = {choice: keeping.notation.written(*choice, shows_forms) for choice in set(choices)}
    pairs = zip(stretch.blanks, map(written.__getitem__, choices), strict=False)
    return "".join(chain.from_iterable(pairs)) + stretch.blanks[-1]


def _kept(weigher: Weigher, stretch: Stretch, threshold: float | None) -> list[tuple[int, ...]]:
    """Return the indices of each word's kept readings."""
    probabilities = weigher.probabilities(stretch.sentences())
    sizes = sizes_of([cohort.readings for cohort in stretch.cohorts]).clip(min=1)
    starts = offsets(sizes)
    kept: list[tuple[int, ...]] = list(zip((likeliest(probabilities, sizes) - starts[:-1]).tolist(), strict=True))
    if threshold is not None:
        counts = np.add.reduceat(probabilities >= threshold, starts[:-1])
        for word in np.flatnonzero(counts > 1).tolist():
            order = np.argsort(-probabilities[starts[word] : starts[word + 1]], kind="stable")
            kept[word] = tuple(order[: counts[word]].tolist())
    return kept


def stretch_of_analyses(sentences: Sequence[Sentence], notation: Notation) -> Stretch:
    """Return analyzed sentences as a stream, with one reading a token. A multiword token's words are joined."""
    tokens = [
        [
            (notation.cohort(form, [tuple(Morpheme(word.lemma, items_of(word.tag)) for word in words)]), space)
            for form, space, words in sentence.tokens()
        ]
        for sentence in sentences
    ]
    return _stretch(sentences, tokens, notation)


def stretch_of_readings(sentences: Sequence[Sentence], finder: CohortFinder, notation: Notation) -> Stretch:
    """Return tokenized sentences as a stream, with all the readings that the grammars have."""
    spelled: dict[Cohort, Cohort] = {}
    tokens = []
    for sentence in sentences:
        words = list(_longest_matches([(form, space) for form, space, _ in sentence.tokens()], finder))
        for cohort, _ in words:
            if cohort not in spelled:
                spelled[cohort] = notation.cohort(cohort.form, cohort.readings)
        tokens.append([(spelled[cohort], space) for cohort, space in words])
    return _stretch(sentences, tokens, notation)


def _longest_matches(tokens: Sequence[tuple[str, str]], finder: CohortFinder) -> Iterator[tuple[Cohort, str]]:
    """Yield each word with the space after it. As in `lt-proc`, a word is the most tokens that a grammar knows."""
    runs_by_start = []
    for start, (form, space) in enumerate(tokens):
        runs = [form]
        for next_form, next_space in tokens[start + 1 : start + MOST_JOINED_TOKENS]:
            if space not in ("", " "):
                break
            runs.append(runs[-1] + space + next_form)
            space = next_space
        runs_by_start.append(runs)
    known = finder.known_among([run for runs in runs_by_start for run in runs[1:]])
    chosen = []
    start = 0
    while start < len(tokens):
        runs = runs_by_start[start]
        length = max((length for length, run in enumerate(runs, 1) if run in known), default=1)
        start += length
        chosen.append((runs[length - 1], tokens[start - 1][1]))
    found = finder.found.all([form for form, _ in chosen])
    return ((word.cohort, space) for word, (_, space) in zip(found, chosen, strict=True))


def _stretch(
    sentences: Sequence[Sentence], tokens: Sequence[Sequence[tuple[Cohort, str]]], notation: Notation
) -> Stretch:
    blanks = [""]
    cohorts = []
    stops = []
    for sentence, of_sentence in zip(sentences, tokens, strict=True):
        blanks[-1] += notation.blank(sentence.space_before, ends_sentence=False)
        for index, (cohort, space) in enumerate(of_sentence, 1):
            cohorts.append(cohort)
            blanks.append(notation.blank(space, ends_sentence=index == len(of_sentence)))
        if of_sentence:
            stops.append(len(cohorts))
    return Stretch(blanks, cohorts, stops)
