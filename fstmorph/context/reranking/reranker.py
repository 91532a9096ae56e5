"""A log-linear model over a slot's likeliest forms."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from fstmorph.context.reranking.counts import Counts
from fstmorph.context.reranking.sounds import Sounds
from fstmorph.context.scorers import Scores
from fstmorph.context.scorers.crf.marks import Marks
from fstmorph.context.scorers.crf.vocabulary import key_of
from fstmorph.lattice import Lattice
from fstmorph.lattice.results import LISTED_SOURCES
from fstmorph.runtime import loglinear
from fstmorph.runtime.kernels import Arrays, Floats
from fstmorph.text.sentence import Sentence, Word

MOST_FORMS = 12  # of a slot, that are weighed
FIRMNESS = 40.0  # how strongly the fitted weights are held to PRIOR
NEARBY = 40  # words on each side that are searched for the same form
SURE = 20  # right changes for each wrong one; natural text comes nowhere near
LEAST_MARK = 0.02  # or an irregular form would pay for being one
# Each feature's weight before a model's own dev data is seen, with 1,000 words of training and with 10,000.
# They come from the dev sets of seven languages.
PRIOR = {
    "log_probability": (0.45, 0.75),
    "probability": (0.3, 0.0),
    "is_the_lemma": (0.95, 0.4),
    "is_an_unseen_lemma": (0.25, 0.2),
    "is_listed": (0.4, 0.05),
    "is_seen": (0.1, 0.15),
    "count": (0.05, 0.05),
    "count_after_left": (0.8, 0.45),
    "count_before_right": (0.55, 0.25),
    "is_nearby": (1.7, 1.2),
    "ends_like_left": (0.2, 0.1),
    "ends_like_right": (-0.05, 0.1),
    "start_edit": (0.15, 0.1),
    "end_edit": (-0.14, 0.1),
    "ending": (-0.02, 0.0),
    "word": (0.03, 0.07),
    "start_edit_prior": (-0.1, -0.05),
    "end_edit_prior": (-0.09, -0.08),
    "ending_prior": (-0.07, -0.04),
    "word_prior": (-0.04, -0.06),
    "variant_by_marks": (0.0, 0.2),
    "variant_by_sound": (1.0, 0.8),
}


@dataclass(frozen=True, eq=False)
class Reranker:
    """The features' weights, by their names in `PRIOR`, and the tables that the features are computed from."""

    marks: Marks
    counts: Counts
    sounds: Sounds
    weights: Mapping[str, float]

    def to_data(self) -> tuple[dict[str, Any], Arrays]:
        return {"weights": self.weights, "sounds": self.sounds.rules}, asdict(self.counts)

    @staticmethod
    def from_data(settings: Mapping[str, Any], arrays: Arrays, marks: Marks) -> "Reranker":
        return Reranker(marks, Counts(**arrays), Sounds(settings["sounds"]), settings["weights"])

    def reranked(self, lattice: Lattice, scores: Scores) -> Lattice:
        """Return the lattice with each slot's forms reweighed. A form beyond the likeliest gets the least gain."""
        weights, gains = np.array([self.weights[name] for name in PRIOR]), {}
        for position, slot in lattice.slots.items():
            keys, features = self._options(lattice, scores, position)
            if len(keys) > 1:
                gain = dict(zip(keys, (features @ weights - features[:, 0]).tolist(), strict=True))
                gains[position] = np.array([gain.get(key_of(form), min(gain.values())) for form in slot.forms])
        return lattice.reweighed(gains)

    def weighed(self, held_out: Iterable[tuple[Lattice, Scores, Sentence]], learned: Sequence[Sentence]) -> "Reranker":
        """With weights that fit these lattices, each given with the sentence as it was written."""
        choices = []
        for lattice, scores, gold in held_out:
            for position in lattice.slots:
                keys, features = self._options(lattice, scores, position)
                if len(keys) > 1 and (key := key_of(gold.words[position].form)) in keys:
                    choices.append(loglinear.Choice(features, keys.index(key)))
        words = [word for sentence in learned for word in sentence.words]
        prior = loglinear.prior_for(len(words), (1_000, 10_000), *np.array(list(PRIOR.values())).T)
        weights = dict(zip(PRIOR, loglinear.fit(choices, prior, FIRMNESS).tolist(), strict=True))
        weights["is_the_lemma"] += _caution(words)
        return replace(self, weights={name: round(weight, 3) for name, weight in weights.items()})

    def changes(self, held_out: Iterable[tuple[Lattice, Scores, Sentence]]) -> Iterator[tuple[float, int]]:
        """For each slot: its best other form's log odds against the lemma, and 1 if it is right, -1 if the lemma is."""
        weights = np.array([self.weights[name] for name in PRIOR])
        for lattice, scores, gold in held_out:
            for position in lattice.slots:
                keys, features = self._options(lattice, scores, position)
                form, lemma = key_of(gold.words[position].form), key_of(gold.words[position].lemma)
                if len(keys) > 1 and keys[0] == lemma:
                    odds = (features[1:] - features[0]) @ weights
                    yield float(odds.max()), (keys[1 + odds.argmax()] == form) - (lemma == form)

    def checked(self, changes: Iterable[tuple[float, int]], learned: Sequence[Sentence]) -> "Reranker":
        """More careful if held-out changes do harm beyond chance, and less if they are all but never wrong."""
        odds, gains = np.array(sorted(changes, reverse=True)).reshape(-1, 2).T
        extra, caution = 0.0, max(0, _caution([word for sentence in learned for word in sentence.words]))
        made, bold = gains[odds > 0], gains[odds > -caution]
        if made.sum() < -2 * np.sqrt(np.count_nonzero(made)):
            extra = float(odds[np.append(0, made.cumsum()).argmax()])
        elif (bold > 0).sum() > SURE * (1 + (bold < 0).sum()):
            extra = -caution
        return replace(self, weights={**self.weights, "is_the_lemma": round(self.weights["is_the_lemma"] + extra, 3)})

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
        marked = np.logaddexp(scores.marks[position][marks], np.log(LEAST_MARK))
        irregular = {spelled[column] for (_, column), source in slot.sources.items() if source in ("grammar", "table")}
        marked[[key in irregular for key in keys]] = marked.max(0)  # the network has never seen what a grammar lists
        joint = lattice.joint(position) @ np.equal.outer(np.array(spelled, object), np.array(keys, object))
        variants = joint * [key in listed for key in keys]
        by_marks = (variants > 0) * np.exp(marked[:, :2].sum(1))
        by_sound = self.sounds.odds(lemma, lattice.tags_at(position), keys, _rows_of_one(variants), left, right)
        within = np.stack([_moved(joint, variants, odds) for odds in (by_marks, by_sound)], axis=1)
        return keys, np.hstack([plain, np.log1p(counts), echoes, marked, self.marks.log_priors[marks], within])


def _caution(words: Sequence[Word]) -> float:
    """Log odds for the lemma in a tiny corpus, whose model will meet text unlike its own.

    Leaving the lemma risks the more, the more of the language's words are their own lemma, and the fewer have one.
    """
    examples = [word for word in words if word.lemma]
    pairs = {(key_of(word.lemma), key_of(word.form)) for word in examples if word.is_spelled}
    unchanged = sum(lemma == form for lemma, form in pairs) / max(1, len(pairs))
    odds = 3 * (unchanged - 0.5) + np.interp(len(examples), (550, 950), (1.7, 0))
    return float(odds * np.interp(len(words), (1_500, 6_000), (1, 0)))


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
