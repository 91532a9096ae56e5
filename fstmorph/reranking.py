"""Forms in context: the scorer's lattice, reweighed by what speaks for each form itself where it stands.

That is how `an` wins before `apple` although its tag is that of `a`, and how a tiny corpus falls back on the lemma.
"""

import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from fstmorph import loglinear
from fstmorph.kernels import Arrays, Bools, Floats, Ints
from fstmorph.lattice import Lattice
from fstmorph.lattice.results import LISTED
from fstmorph.scorers import Scores
from fstmorph.scorers.crf.marks import Marks
from fstmorph.scorers.crf.vocabulary import key_of
from fstmorph.sentence import Sentence

MOST_FORMS, FIRMNESS, NEARBY = 12, 40.0, 40
# Each feature's weight before a model's own dev data is seen, with 1,000 words of training and with 10,000.
# They come from the dev sets of six languages. The small corpus leaves its lemma only for a form that it is sure of.
PRIOR = {
    "log_probability": (0.8, 0.75),
    "probability": (2.0, 0.0),
    "is_the_lemma": (2.0, 0.4),
    "is_an_unseen_lemma": (0.6, 0.2),
    "is_listed": (0.05, 0.05),
    "is_seen": (0.2, 0.15),
    "count": (0.25, 0.05),
    "count_after_left": (0.7, 0.45),
    "count_before_right": (0.3, 0.25),
    "is_nearby": (1.4, 1.2),
    "ends_like_left": (0.25, 0.1),
    "ends_like_right": (0.0, 0.1),
    "start_edit": (0.1, 0.1),
    "end_edit": (-0.06, 0.1),
    "ending": (0.0, 0.0),
    "word": (0.05, 0.07),
    "start_edit_prior": (0.0, -0.05),
    "end_edit_prior": (-0.07, -0.08),
    "ending_prior": (-0.04, -0.04),
    "word_prior": (-0.1, -0.06),
    "within_its_tag": (0.7, 0.35),
}


@dataclass(frozen=True, eq=False)
class Counts:
    """Of the corpus's words and pairs of words, by their checksums."""

    codes: Ints
    counts: Ints

    @staticmethod
    def learn(sentences: Iterable[Sentence]) -> "Counts":
        keys = ([key_of(word.form) for word in sentence.words] for sentence in sentences)
        seen = Counter(_code(text) for own in keys for text in (*own, *map(" ".join, pairwise(["", *own, ""]))))
        codes = sorted(seen)
        return Counts(np.array(codes, np.int32), np.array([min(seen[code], 127) for code in codes], np.int8))

    def of(self, texts: Sequence[str]) -> Floats:
        codes = np.array(list(map(_code, texts)), np.int32)
        places = np.searchsorted(self.codes, codes).clip(max=len(self.codes) - 1)
        return np.where(self.codes[places] == codes, self.counts[places], 0).astype(float)


def _code(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace")) - 2**31


@dataclass(frozen=True, eq=False)
class Reranker:
    marks: Marks
    counts: Counts
    weights: Mapping[str, float]

    def to_data(self) -> tuple[dict[str, Any], Arrays]:
        return {"weights": self.weights}, {"codes": self.counts.codes, "counts": self.counts.counts}

    @staticmethod
    def from_data(settings: Mapping[str, Any], arrays: Arrays, marks: Marks) -> "Reranker":
        return Reranker(marks, Counts(arrays["codes"], arrays["counts"]), settings["weights"])

    def reranked(self, lattice: Lattice, scores: Scores) -> Lattice:
        weights, gains = np.array([self.weights[name] for name in PRIOR]), {}
        for position, slot in lattice.slots.items():
            keys, features = self._options(lattice, scores, position)
            if len(keys) > 1:
                gain = dict(zip(keys, (features @ weights - features[:, 0]).tolist(), strict=True))
                gains[position] = np.array([gain.get(key_of(form), min(gain.values())) for form in slot.forms])
        return lattice.favouring(gains)

    def weighed(self, held_out: Iterable[tuple[Lattice, Scores, Sentence]], learned: int) -> "Reranker":
        """With weights that fit these lattices, each given with the sentence as it was written."""
        choices = []
        for lattice, scores, gold in held_out:
            for position in lattice.slots:
                keys, features = self._options(lattice, scores, position)
                if len(keys) > 1 and (key := key_of(gold.words[position].form)) in keys:
                    choices.append(loglinear.Choice(features, keys.index(key)))
        prior = loglinear.prior_for(learned, (1_000, 10_000), *np.array(list(PRIOR.values())).T)
        fitted = loglinear.fit(choices, prior, FIRMNESS).round(3).tolist()
        return replace(self, weights=dict(zip(PRIOR, fitted, strict=True)))

    def _options(self, lattice: Lattice, scores: Scores, position: int) -> tuple[list[str], Floats]:
        """The slot's likeliest forms, letter case aside, and their features in the order of `PRIOR`."""
        slot, words = lattice.slots[position], lattice.sentence.words
        shares: defaultdict[str, float] = defaultdict(float)
        spelled = list(map(key_of, slot.forms))
        for key, share in zip(spelled, lattice.joint(position).sum(0).tolist(), strict=True):
            shares[key] += share
        lemma = key_of(words[position].lemma)
        keys = sorted(filter(shares.get, shares), key=lambda key: (key != lemma, -shares[key]))[:MOST_FORMS]
        if len(keys) < 2:
            return keys, np.zeros(0)
        listed = {spelled[column] for (_, column), source in slot.sources.items() if source in LISTED}
        left, right = (
            key_of(words[at].form or words[at].lemma) if 0 <= at < len(words) else ""
            for at in (position - 1, position + 1)
        )
        nearby = {key_of(word.form) for word in words[max(0, position - NEARBY) : position + NEARBY]}
        counts = self.counts.of([text for key in keys for text in (key, f"{left} {key}", f"{key} {right}")]).reshape(
            -1, 3
        )
        marks = self.marks.of((lemma, key) for key in keys)
        plain = [
            (math.log(shares[key]), shares[key], key == lemma, key == lemma and not listed, key in listed, count > 0)
            for key, count in zip(keys, counts[:, 0].tolist(), strict=True)
        ]
        echoes = [(key in nearby, _shared_end(key, left), _shared_end(key, right)) for key in keys]
        marked = scores.marks[position][marks].astype(float)
        joint = lattice.joint(position) @ np.equal.outer(np.array(spelled, object), np.array(keys, object))
        within = _within_tags(joint, np.array([key in listed for key in keys]), marked[:, :2].sum(1))
        return keys, np.hstack([plain, np.log1p(counts), echoes, marked, self.marks.log_priors[marks], within[:, None]])


def _within_tags(joint: Floats, is_listed: Bools, scores: Floats) -> Floats:
    """What each form gains if the listed forms of one tag, such as `a` and `an`, share its probability by these scores.

    Between tags the scores mostly repeat the lattice, but here they are all that sees the context.
    """
    shared = joint * is_listed
    odds = (shared > 0) * (np.exp(scores - scores.max()) + 1e-30)
    moved = shared.sum(1, keepdims=True) * odds / (odds.sum(1, keepdims=True) + 1e-300)
    return np.asarray(np.log((joint - shared + moved).sum(0) / joint.sum(0) + 1e-4))


def _shared_end(first: str, second: str) -> int:
    return sum(len(second) > length and first[-length:] == second[-length:] for length in (1, 2, 3))
