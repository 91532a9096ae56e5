"""The candidates that the network learns to choose among: what the transducers propose for each word's best tags.

The lexicon has every word of the treebank, and the guesser has learned from each, so either would give a rare word
away. So the words that occur once are dealt into folds, and each word is proposed by transducers that lack its fold.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from fstmorph.context.scorers.crf.candidates import RECORD, Candidates, Describer
from fstmorph.context.scorers.crf.usage import WORD, codes_of
from fstmorph.context.scorers.crf.vocabulary import Vocabulary
from fstmorph.morphology import Candidate, LearnedMorphology
from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.morphology.learning import generating_from
from fstmorph.runtime.caching import Memo
from fstmorph.runtime.kernels import Bools, Floats, Ints, are_first, sizes_of
from fstmorph.training.crf.examples import Lesson

# These are judgements. More of any would cost time.
FOLDS = 2
MOST_TAGS = 8  # of a word
LEAST_LOG_PROBABILITY = -6.0  # of a tag
MOST_FORMS = 4  # of a tag
CACHED_CELLS = 400_000  # a bound on memory

_Cell = tuple[str, int, int]  # a lemma, a tag's number, and a fold, or `FOLDS` for the whole lexicon


class Proposed(NamedTuple):
    """The candidates of some of a lesson's words. Those of one word stand together."""

    candidates: Candidates
    has_right_form: Bools
    has_right_tag: Bools


def has_a_choice(positions: Ints, is_right: Bools) -> Bools:
    """Return which options are of a word that has both a right one and a wrong one."""
    right_counts = np.bincount(positions, is_right)
    return np.asarray(((right_counts > 0) & (right_counts < np.bincount(positions)))[positions])


class Proposer:
    """Proposes candidates from the transducers of a treebank, whose words `base` counts."""

    def __init__(self, morphology: LearnedMorphology, base: Counter[Entry], vocabulary: Vocabulary) -> None:
        self._morphology = morphology
        self._base = base
        self._describer = Describer(vocabulary)
        self._cells = Memo(self._describe, CACHED_CELLS)

    def propose(self, lesson: Lesson, log_probabilities: Floats, is_asked: Bools, is_counted: bool) -> Proposed:
        """Return the candidates of the words that are asked for, given [words, tags] of each as a slot."""
        most = min(MOST_TAGS, log_probabilities.shape[1])
        positions, tags = np.nonzero((log_probabilities >= LEAST_LOG_PROBABILITY) & is_asked[:, None])
        order = np.lexsort((-log_probabilities[positions, tags], positions))
        kept = order[are_first(positions[order], most)]
        positions, tags = positions[kept], tags[kept]

        folds = _fold_of(lesson.codes[:, WORD], lesson.tags) if is_counted else np.full(len(is_asked), FOLDS)
        lemmas = map(lesson.lemmas.__getitem__, positions.tolist())
        packed = self._cells.all(list(zip(lemmas, tags.tolist(), folds[positions].tolist(), strict=True)))
        counts = sizes_of(packed) // RECORD.itemsize
        positions, tags = positions.repeat(counts), tags.repeat(counts)
        records = np.frombuffer(b"".join(packed), RECORD)
        has_right_form = records["codes"][:, WORD] == lesson.codes[positions, WORD]
        return Proposed(Candidates(positions, tags, records), has_right_form, tags == lesson.tags[positions])

    def _describe(self, cells: Sequence[_Cell]) -> Iterator[bytes]:
        """Yield the packed records of each cell's forms."""
        forms_by_cell: dict[_Cell, list[Candidate]] = {}
        for fold in {fold for _, _, fold in cells}:
            of_fold = [cell for cell in cells if cell[2] == fold]
            morphology = self._morphology if fold == FOLDS else self._fold_morphologies[fold]
            all_forms = morphology.forms.all([(lemma, tag) for lemma, tag, _ in of_fold])
            forms_by_cell |= {cell: forms[:MOST_FORMS] for cell, forms in zip(of_fold, all_forms, strict=True)}
        packed = iter(self._describer.packed(list(chain.from_iterable(forms_by_cell[cell] for cell in cells))))
        return (b"".join(islice(packed, len(forms_by_cell[cell]))) for cell in cells)

    @cached_property
    def _fold_morphologies(self) -> list[LearnedMorphology]:
        entries = list(self._base)
        tags = np.array([self._morphology.tagset.numbers[entry.tag] for entry in entries])
        folds = _fold_of(codes_of([entry.form for entry in entries])[:, WORD], tags).tolist()
        morphologies = []
        for fold in range(FOLDS):
            left_out = {
                entry: 1
                for entry, its_fold in zip(entries, folds, strict=True)
                if its_fold == fold and self._base[entry] == 1
            }
            kept = self._base - Counter(left_out)
            morphologies.append(generating_from(kept or self._base, self._morphology))
        return morphologies


def _fold_of(form_codes: Ints, tags: Ints) -> Ints:
    """Return the fold of each word. It follows from the word itself, so a copy of a word has the same."""
    return np.asarray((form_codes.astype(np.int64) + tags) % FOLDS)
