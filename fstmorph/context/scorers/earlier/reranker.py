"""A log-linear model over a slot's likeliest forms."""

import math
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from fstmorph.context.interfaces import Reranker
from fstmorph.context.scorers import Scores
from fstmorph.context.scorers.crf.views import log_mean
from fstmorph.context.scorers.crf.vocabulary import key_of
from fstmorph.context.scorers.earlier.counts import Counts
from fstmorph.context.scorers.earlier.marks import Marks
from fstmorph.context.scorers.earlier.sounds import Sounds
from fstmorph.lattice import Lattice
from fstmorph.lattice.results import LISTED_SOURCES
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Floats

MOST_FORMS = 12  # of a slot, that are weighed
NEARBY = 40  # words on each side that are searched for the same form
LEAST_MARK = 0.02  # or an irregular form would pay for being one
FEATURES = (
    "log_probability",
    "probability",
    "is_the_lemma",
    "is_an_unseen_lemma",
    "is_listed",
    "is_seen",
    "count",
    "count_after_left",
    "count_before_right",
    "is_nearby",
    "ends_like_left",
    "ends_like_right",
    "start_edit",
    "end_edit",
    "ending",
    "word",
    "start_edit_prior",
    "end_edit_prior",
    "ending_prior",
    "word_prior",
    "variant_by_marks",
    "variant_by_sound",
)


@frozen(eq=False)
class EarlierReranker(Reranker):
    """The features' weights, by their names in `FEATURES`, and the tables that the features are computed from."""

    marks: Marks
    counts: Counts
    sounds: Sounds
    weights: Mapping[str, float]

    def reranked(self, lattice: Lattice, scores: Scores) -> Lattice:
        """Return the lattice with each slot's forms reweighed. A form beyond the likeliest gets the least gain."""
        weights, gains = np.array([self.weights[name] for name in FEATURES]), {}
        for position, slot in lattice.slots.items():
            keys, features = self._options(lattice, scores, position)
            if len(keys) > 1:
                gain = dict(zip(keys, (features @ weights - features[:, 0]).tolist(), strict=True))
                gains[position] = np.array([gain.get(key_of(form), min(gain.values())) for form in slot.forms])
        return lattice.reweighed(gains)

    def _options(self, lattice: Lattice, scores: Scores, position: int) -> tuple[list[str], Floats]:
        """The slot's likeliest forms, letter case aside, and their features in the order of `FEATURES`."""
        slot, words = lattice.slots[position], lattice.sentence.words
        shares: defaultdict[str, float] = defaultdict(float)
        spelled = list(map(key_of, slot.forms))
        for key, share in zip(spelled, lattice.joint(position).sum(0).tolist(), strict=True):
            shares[key] += share
        lemma = key_of(words[position].lemma)
        keys = sorted(filter(shares.get, shares), key=lambda key: (key != lemma, -shares[key]))[:MOST_FORMS]
        if len(keys) < 2:
            return keys, np.zeros(0)
        listed = {spelled[column] for (_, column), source in slot.sources.items() if source in LISTED_SOURCES}
        left, right = (
            key_of(words[at].form or words[at].lemma) if 0 <= at < len(words) else ""
            for at in (position - 1, position + 1)
        )
        nearby = {key_of(word.form) for word in words[max(0, position - NEARBY) : position + NEARBY]}
        # A neighbouring slot's lemma tells how it starts, but its form is still open.
        is_fixed = [at not in lattice.slots for at in (position - 1, position + 1)]
        counts = self.counts.beside(left, keys, right) * [True, *is_fixed]
        marks = self.marks.of((lemma, key) for key in keys)
        free_lemma = "" if words[position].tag.features else lemma  # one who asks for a plural wants no fallback
        plain = [
            (
                math.log(shares[key]),
                shares[key],
                key == free_lemma,
                key == free_lemma and not listed,
                key in listed,
                count > 0,
            )
            for key, count in zip(keys, counts[:, 0].tolist(), strict=True)
        ]
        echoes = [
            (key in nearby, _shared_end(key, left * is_fixed[0]), _shared_end(key, right * is_fixed[1])) for key in keys
        ]
        by_members = list(scores.states[position].reshape(-1, sum(self.marks.sizes))[:, marks])
        marked = np.logaddexp(log_mean(by_members), np.log(LEAST_MARK))
        irregular = {spelled[column] for (_, column), source in slot.sources.items() if source in ("grammar", "table")}
        marked[[key in irregular for key in keys]] = marked.max(0)  # the network has never seen what a grammar lists
        joint = lattice.joint(position) @ np.equal.outer(np.array(spelled, object), np.array(keys, object))
        variants = joint * [key in listed for key in keys]
        by_marks = (variants > 0) * np.exp(marked[:, :2].sum(1))
        by_sound = self.sounds.odds(lemma, lattice.tags_at(position), keys, _rows_of_one(variants), left, right)
        within = np.stack([_moved(joint, variants, odds) for odds in (by_marks, by_sound)], axis=1)
        return keys, np.hstack([plain, np.log1p(counts), echoes, marked, self.marks.log_priors[marks], within])


def _moved(joint: Floats, variants: Floats, odds: Floats) -> Floats:
    """What each form gains if the listed forms of one tag, such as `a` and `an`, share its probability by these odds.

    Between tags such evidence mostly repeats the lattice, but within one it is all that sees the context.
    """
    moved = variants.sum(1, keepdims=True) * _rows_of_one(odds)
    return np.asarray(np.log((joint - variants + moved).sum(0) / joint.sum(0) + 1e-4))


def _rows_of_one(weights: Floats) -> Floats:
    return np.asarray(weights / (weights.sum(1, keepdims=True) + 1e-300))


def _shared_end(first: str, second: str) -> int:
    return sum(len(second) > length and first[-length:] == second[-length:] for length in (1, 2, 3))
