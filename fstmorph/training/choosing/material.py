"""Streams as the arrays that training reads, with the vocabulary and the lemmas' frequencies that they give."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from fstmorph.context.choosing import cues
from fstmorph.context.choosing.cues import UNKNOWN_READING, Encoded, Encoder
from fstmorph.context.choosing.graph import Graph
from fstmorph.context.scorers.crf.vocabulary import MAX_CUES, cues_of
from fstmorph.runtime.kernels import Bools, Ints, numbered, offsets, ranges, sizes_of
from fstmorph.text.morphemes import Morphemes
from fstmorph.training.choosing.rivals import Question, Rivals
from fstmorph.training.choosing.streams import Stream

LEAST_CUE_COUNT = 2  # a rarer cue gets no vector
MOST_PARTS = 30_000  # that get a vector, the commonest; it bounds the model's size
MOST_LEXEMES = 200_000
SMOOTHING = 0.3  # is added to each lexeme's count


@dataclass(frozen=True, eq=False)
class Material:
    """Sentences, end to end.

    Attributes:
        encoded: Their distinct words.
        is_right: For each reading of those, whether it may be the right one.
        rows: Each word's row in `encoded`.
        lengths: The number of words in each sentence.
        is_tagged: For each sentence, whether it is from a tagged stream.
    """

    encoded: Encoded
    is_right: Bools
    rows: Ints
    lengths: Ints
    is_tagged: Bools

    def graph(self, sentences: Ints) -> tuple[Graph, Bools]:
        """Return the graph of some of the sentences, and which of its nodes may be right."""
        lengths = self.lengths[sentences]
        rows = self.rows[ranges(offsets(self.lengths)[sentences], lengths)]
        graph = Graph.of(self.encoded, rows, lengths)
        return graph, self.is_right[ranges(self.encoded.starts[rows], graph.sizes)]


def material_of(streams: Sequence[Stream], rivals: Rivals) -> tuple[Material, Encoder]:
    """Make an encoder of the streams, and encode them."""
    words, rows = numbered([word for stream in streams for word in stream.words()])
    questions = list(map(rivals.question, words))
    encoder = _encoder(dict(zip(questions, np.bincount(rows).tolist(), strict=True)))
    material = Material(
        encoder.encode([question.cohort for question in questions]),
        np.fromiter(chain.from_iterable(question.is_right for question in questions), np.bool_),
        rows,
        sizes_of([sentence for stream in streams for sentence in stream.sentences]),
        np.array([stream.is_tagged for stream in streams]).repeat([len(stream.sentences) for stream in streams]),
    )
    return material, encoder


def _encoder(counts: Mapping[Question, int]) -> Encoder:
    cue_counts: Counter[str] = Counter()
    pattern_counts: Counter[Morphemes] = Counter()
    lexemes_by_class: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    for (cohort, is_right), count in counts.items():
        form = cohort.form or "_"
        readings = cohort.readings or (UNKNOWN_READING,)
        for cue in chain(cues_of(form), *(cues.lemma_cues(form, reading) for reading in readings)):
            cue_counts[cue] += count
        # A word's count is shared among the readings that may be right, and the simpler get more of it.
        odds = [math.exp(-cues.SYMBOL_COST * min(cues.symbol_count(one), cues.MOST_PARTS)) for one in readings]
        total = np.dot(odds, is_right)
        for reading, own_odds, may_be_right in zip(readings, odds, is_right, strict=True):
            pattern_counts[cues.pattern_of(reading)] += count
            if may_be_right:
                lexemes_by_class[cues.class_of(reading)][cues.lexeme_of(form, reading)] += count * own_odds / total
    part_counts: Counter[str] = Counter()
    for pattern, count in pattern_counts.items():
        part_counts.update(dict.fromkeys(cues.parts_of(pattern), count))
    del cue_counts[""]
    common_cues = [cue for cue, count in cue_counts.most_common(MAX_CUES) if count >= LEAST_CUE_COUNT]
    parts = [part for part, _ in part_counts.most_common(MOST_PARTS)]
    return Encoder(["", *common_cues], ["", *parts], *_log_probabilities(lexemes_by_class))


def _log_probabilities(counts: Mapping[str, Mapping[str, float]]) -> tuple[dict[str, float], dict[str, float]]:
    """Return the log probability of each lexeme within its class, and of an unknown one for each class."""
    totals = {name: sum(of_class.values()) + SMOOTHING * len(of_class) + 1 for name, of_class in counts.items()}
    by_count = sorted((-count, lexeme, name) for name in counts for lexeme, count in counts[name].items())
    lexemes = {
        lexeme: round(math.log((SMOOTHING - minus_count) / totals[name]), 2)
        for minus_count, lexeme, name in by_count[:MOST_LEXEMES]
    }
    return lexemes, {name: round(math.log(SMOOTHING / total), 2) for name, total in totals.items()}
