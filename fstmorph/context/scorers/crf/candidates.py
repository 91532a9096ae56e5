"""What the network is told of a candidate: a form that the transducers propose for a slot under one of its tags.

For `{a} apple`, the candidate `an` is in the lexicon at a cost, adds `n` to its lemma, and has stood before `apple`.
"""

import math
import struct
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fstmorph.context.scorers.crf.batch import neighbours_of
from fstmorph.context.scorers.crf.usage import (
    CODES,
    EDGE,
    ENDINGS,
    NO_CODE,
    SURROUNDINGS,
    TRAITS,
    WORD,
    Usage,
    packed_codes,
    pair_codes,
    surroundings_of,
    traits_of,
)
from fstmorph.context.scorers.crf.vocabulary import BAG_SIZE, SHAPE, UNKNOWN, Vocabulary, cues_of, key_of
from fstmorph.morphology import Candidate
from fstmorph.runtime.caching import Memo
from fstmorph.runtime.kernels import Bools, Floats, Ints

# How well a candidate's tag, or its ending, goes with each of its surroundings: `tag with stem-1`.
ASSOCIATIONS = tuple(f"{trait} with {surrounding}" for trait in TRAITS for surrounding in SURROUNDINGS)
FEATURES = (
    "log_probability",  # by the transducers, given the tag
    "is_listed",  # by the lexicon, a table or a grammar
    "is_only_in_a_grammar",
    "is_an_analogy",
    "is_the_lemma",
    "is_a_guessed_lemma",
    "is_seen",  # in the corpus, as a form of any lemma
    "count",
    "count_after_left",
    "count_before_right",
    "is_in_the_sentence",
    "ends_like_left",
    "ends_like_right",
    *ASSOCIATIONS,
)
SPELLING_CUES = BAG_SIZE - 1  # a word's cues but its shape, as letter case is put on later
CANDIDATE_CUES = SPELLING_CUES + 2  # and the edits at its start and its end
LEAST_PROBABILITY = 1e-6  # keeps a logarithm finite

GUESS, ANALOGY, GRAMMAR, LEXICON = range(4)
_SOURCES = {"analogy": ANALOGY, "grammar": GRAMMAR, "table": GRAMMAR, "lexicon": LEXICON}  # any other is a guess

# Candidates are described one by one and read as an array, so each is packed into the bytes of a record.
RECORD = np.dtype(
    [
        ("cues", np.int32, CANDIDATE_CUES),
        ("is_the_lemma", np.int32),
        ("codes", np.int32, CODES),
        ("source", np.int32),
        ("log_probability", np.float32),
    ]
)
_CUES_AND_LEMMA = struct.Struct(f"{CANDIDATE_CUES + 1}i")
_SOURCE_AND_PROBABILITY = struct.Struct("if")
Records = NDArray[Any]


class Edits(NamedTuple):
    """How a form differs from its lemma."""

    start: str  # its first two letters if they aren't the lemma's, with `*` for the lemma's first: `*h`
    end: str  # the end of what it drops from the lemma, and of what it adds: `y>ies`

    @property
    def cues(self) -> list[str]:
        return [f"<{self.start}", f">{self.end}"]


def edits_of(lemma: str, form: str) -> Edits:
    """Compare the keys of a lemma and its form."""
    start = ""
    shift = 0  # letters that the form has before the lemma's
    if lemma and not form.startswith(lemma[:2]):
        start = form[:2].replace(lemma[0], "*")
        shift = max(0, form.find(lemma[1:3], 1, 6) - 1) if len(lemma) > 2 else 0
    # A first letter that has changed is part of the start, if the next two are the lemma's.
    same = int(bool(start) and len(lemma) > 2 and form[shift + 1 : shift + 3] == lemma[1:3])
    while same < min(len(lemma), len(form) - shift) and lemma[same] == form[same + shift]:
        same += 1
    dropped = lemma[same:]
    added = form[same + shift :]
    return Edits(start, f"{dropped[-2:]}>{added[-4:]}")


class Describer:
    """Packs what can be said of a candidate without its sentence."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._cue_numbers = vocabulary.cue_numbers
        self._spellings = Memo(self._pack_spellings)

    def packed(self, candidates: Sequence[Candidate]) -> list[bytes]:
        """Return the bytes of each candidate's `RECORD`."""
        spellings = self._spellings.all([(candidate.lemma, candidate.form) for candidate in candidates])
        return [
            spelling
            + _SOURCE_AND_PROBABILITY.pack(
                _SOURCES.get(candidate.source, GUESS), math.log(max(candidate.probability, LEAST_PROBABILITY))
            )
            for candidate, spelling in zip(candidates, spellings, strict=True)
        ]

    def _pack_spellings(self, pairs: Sequence[tuple[str, str]]) -> Iterator[bytes]:
        for lemma, form in pairs:
            lemma_key = key_of(lemma)
            form_key = key_of(form)
            cues = cues_of(form) + edits_of(lemma_key, form_key).cues
            del cues[SHAPE]
            numbers = map(self._cue_numbers.get, cues, repeat(UNKNOWN))
            yield _CUES_AND_LEMMA.pack(*numbers, lemma_key == form_key) + packed_codes(form)


class Counted(NamedTuple):
    """The true words of sentences that are in the corpus. Each is left out of the counts for its own candidates."""

    tags: Ints  # [words]
    codes: Ints  # [words, CODES]


class Candidates(NamedTuple):
    """The candidates of several slots."""

    positions: Ints  # of each one's slot, among the words of all the sentences
    tags: Ints
    records: Records

    def where(self, is_kept: Bools) -> "Candidates":
        return Candidates(self.positions[is_kept], self.tags[is_kept], self.records[is_kept])

    def features(self, shown: Ints, lengths: Ints, usage: Usage, counted: Counted | None = None) -> Floats:
        """Return [candidates, FEATURES].

        Args:
            shown: The codes [words, CODES] of the sentences' forms, and of the lemmas of their slots.
            lengths: The lengths of the sentences.
            usage: The corpus's counts.
            counted: The true words, if the sentences are among those that `usage` counts.
        """
        codes = self.records["codes"]
        form = codes[:, WORD]
        around, is_outside = neighbours_of(self.positions, lengths, reach=1)
        left, right = np.where(is_outside[:, :, None], EDGE, shown[around]).transpose(1, 0, 2)
        traits = traits_of(self.tags, codes)
        surroundings = surroundings_of(self.positions, shown, lengths)

        # What the corpus has at these very places is left out of its counts.
        if counted is None:
            is_counted = np.zeros(form.shape, np.bool_)
            is_pair_counted = np.zeros(around.shape, np.bool_)
            has_trait = np.zeros(traits.shape, np.bool_)
            has_surrounding = np.zeros(surroundings.shape, np.bool_)
        else:
            is_counted = form == counted.codes[self.positions, WORD]
            is_neighbour_true = is_outside | (shown[around, WORD] == counted.codes[around, WORD])
            is_pair_counted = is_counted[:, None] & is_neighbour_true
            has_trait = traits == traits_of(*counted)[self.positions]
            has_surrounding = surroundings == surroundings_of(self.positions, counted.codes, lengths)
        associations = usage.associations(traits, surroundings, has_trait, has_surrounding)

        def shared_endings(neighbour: Ints) -> Floats:
            return np.asarray(((codes == neighbour) & (codes != NO_CODE))[:, ENDINGS].mean(1))

        count = usage.of(form, is_counted)
        source = self.records["source"]
        is_the_lemma = self.records["is_the_lemma"] > 0
        features = {
            "log_probability": self.records["log_probability"] / 2,
            "is_listed": source >= GRAMMAR,
            "is_only_in_a_grammar": source == GRAMMAR,
            "is_an_analogy": source == ANALOGY,
            "is_the_lemma": is_the_lemma,
            "is_a_guessed_lemma": is_the_lemma & (source < GRAMMAR),
            "is_seen": count > 0,
            "count": np.log1p(count) / 2,
            "count_after_left": np.log1p(usage.of(pair_codes(left[:, WORD], form), is_pair_counted[:, 0])),
            "count_before_right": np.log1p(usage.of(pair_codes(form, right[:, WORD]), is_pair_counted[:, 1])),
            "is_in_the_sentence": self._times_in_sentence(shown[:, WORD], lengths) > 0,
            "ends_like_left": shared_endings(left),
            "ends_like_right": shared_endings(right),
            **dict(zip(ASSOCIATIONS, associations.reshape(len(form), -1).T / 2, strict=True)),
        }
        return np.stack([features[name] for name in FEATURES], axis=1, dtype=np.float32)

    def _times_in_sentence(self, shown: Ints, lengths: Ints) -> Ints:
        """Return how many other words of its sentence show each candidate's form."""
        sentence_keys = np.arange(len(lengths)).repeat(lengths) << 32
        present = np.sort(sentence_keys + shown)
        form = self.records["codes"][:, WORD]
        wanted = sentence_keys[self.positions] + form
        times = np.searchsorted(present, wanted, "right") - np.searchsorted(present, wanted, "left")
        return np.asarray(times - (shown[self.positions] == form))
