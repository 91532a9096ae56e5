"""A pretrained encoder as a second opinion on untagged text.

It is fine-tuned to give each tagged word its pattern, by that pattern's parts. The chooser's own probabilities are
multiplied by the teacher's, and the text keeps the readings that are then likely.
"""

import math
from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np

from fstmorph.context.choosing.chooser import Chooser
from fstmorph.context.choosing.cues import UNKNOWN_READING, parts_of, pattern_of
from fstmorph.context.masked_models import MaskedModel
from fstmorph.runtime.kernels import Floats, offsets, sizes_of
from fstmorph.text.morphemes import Morphemes
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.streams import Cohort
from fstmorph.text.tags import Tag
from fstmorph.text.tagset import Tagset
from fstmorph.training.choosing.streams import Stream
from fstmorph.training.supplement.teacher import Teacher

SENTENCES_AT_ONCE = 200
TEACHER_WEIGHT = 0.7  # beside the chooser's log probabilities; chosen on dev sets
LEAST_KEPT = 0.25  # a reading's probability, as a share of the best one's
MOST_TAUGHT_WORDS = 500_000  # which bounds the time


class ReadingTeacher:
    """Weighs readings together with a first chooser."""

    def __init__(self, pretrained: MaskedModel, tagged: Sequence[Stream], chooser: Chooser) -> None:
        self._chooser = chooser
        self._part_numbers = {part: number for number, part in enumerate(chooser.encoder.parts)}
        self._sentences = [
            Sentence(tuple(Word(word.form or "_", tag=self._tag(*word.readings[:1])) for word in sentence))
            for stream in tagged
            for sentence in stream.sentences
        ]
        tags = dict.fromkeys(word.tag for sentence in self._sentences for word in sentence)
        self._teacher = Teacher(pretrained, Tagset(list(tags), {}), chooser.device)
        self._columns: dict[Morphemes, list[int]] = {}

    def fine_tune(self, seed: int, report: Callable[[float], None]) -> None:
        self._teacher.fine_tune(self._sentences, len(self._sentences), seed, report)

    def labelled(self, stream: Stream, report: Callable[[float], None]) -> list[Stream]:
        """Return the start of a stream with only its likely readings, as tagged, and the rest as it is."""
        count = int(np.searchsorted(offsets(sizes_of(stream.sentences))[:-1], MOST_TAUGHT_WORDS))
        labelled = []
        for start in range(0, count, SENTENCES_AT_ONCE):
            sentences = stream.sentences[start : min(count, start + SENTENCES_AT_ONCE)]
            scores = iter(self.scores(sentences))
            labelled += [[_likely(word, next(scores)) for word in sentence] for sentence in sentences]
            report(len(labelled) / count)
        return [
            Stream(stream.name, Stream.of("", labelled).sentences, is_tagged=True),
            Stream(stream.name, stream.sentences[count:], is_tagged=False),
        ]

    def scores(self, sentences: Sequence[Sequence[Cohort]]) -> list[Floats]:
        """Return the log odds of each word's readings."""
        words = [word for sentence in sentences for word in sentence]
        of_teacher = self._teacher.head_scores([[word.form or "_" for word in sentence] for sentence in sentences])
        of_chooser = iter(np.log(self._chooser.probabilities(sentences) + np.finfo(float).tiny).tolist())
        scores = []
        for word, row in zip(words, of_teacher, strict=True):
            own = np.array(list(islice(of_chooser, max(1, len(word.readings)))))
            if len(own) > 1:
                own += TEACHER_WEIGHT * np.array([row[self._columns_of(one)].sum() for one in word.readings])
            scores.append(own)
        return scores

    def _tag(self, reading: Morphemes = UNKNOWN_READING) -> Tag:
        """Return a tag that has the numbers of a reading's parts. Its first is the whole pattern."""
        numbers = (self._part_numbers.get(part, 0) for part in parts_of(pattern_of(reading)))
        return Tag.parse("|".join(map(str, numbers)))

    def _columns_of(self, reading: Morphemes) -> list[int]:
        """Return the columns of the teacher's head that add up to a reading's score."""
        pattern = pattern_of(reading)
        if pattern not in self._columns:
            tagset, tag = self._teacher.tagset, self._tag(pattern)
            of_whole = [len(tagset.parts) + tagset.numbers[tag]] if tag in tagset.numbers else []
            self._columns[pattern] = tagset.part_numbers(tag) + of_whole
        return self._columns[pattern]


def _likely(word: Cohort, scores: Floats) -> Cohort:
    """Return a word with its unlikely readings removed."""
    if len(word.readings) < 2:
        return word
    is_kept = scores >= scores.max() + math.log(LEAST_KEPT)
    kept, removed = (tuple(word.readings[index] for index in np.flatnonzero(mask)) for mask in (is_kept, ~is_kept))
    return Cohort(word.form, kept, removed + word.removed)
