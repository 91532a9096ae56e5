"""The distribution over a sentence's tags and forms: p(forms, tags) = p(tags) · Π p(form | lemma, tag)."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from fstmorph.fst import dot
from fstmorph.fst.openfst import Fst
from fstmorph.lattice import decoding, picture, stages, tables
from fstmorph.lattice.automata import Agreement, Spelling, Weighing, Writing
from fstmorph.lattice.best import best_of
from fstmorph.lattice.paths import Paths
from fstmorph.lattice.results import Hypothesis
from fstmorph.runtime.errors import ConstraintError, InputError, shorten
from fstmorph.runtime.files import PathLike
from fstmorph.runtime.kernels import Bools
from fstmorph.runtime.limits import MAX_NBEST, MAX_SAMPLED_WORDS
from fstmorph.runtime.unicode import normalize
from fstmorph.text.features import features_of
from fstmorph.text.tags import Tag

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Lattice(Paths):
    """Immutable: what narrows it gives a new one, with probabilities that sum to 1 again.

    A position is a word's index in the sentence, from 0.
    """

    def __repr__(self) -> str:
        return f"<Lattice {self.sentence.text[:60]!r}: {len(self.trellis)} words, {len(self.tags)} tags>"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return dot.for_notebook(repr(self), self.to_dot)

    def best(self) -> Hypothesis:
        """The likeliest sentence, or the likeliest analysis."""
        return self.nbest(1)[0]

    def answer(self) -> Hypothesis:
        """`best`, unless nothing but the order of a grammar's tags would decide a slot."""
        for position, slot in self.slots.items():
            if slot.is_open:
                lemma = self.sentence.words[position].lemma
                raise ConstraintError(
                    f"a grammar alone can't choose a form of {shorten(lemma)} from its context. "
                    f"Give features, as in {{{lemma}:{self.tags_at(position)[0]}}}, a corpus, or --lm.",
                    self.sentence.place,
                )
        return self.best()

    def nbest(self, count: int, by: str | None = None) -> list[Hypothesis]:
        """Up to `count`, best first. They differ in their `text`, or in their slots' lemmas and `tags`.

        Each probability is summed over all the paths that share that.
        """
        if not 1 <= count <= MAX_NBEST:
            raise InputError(f"cannot list {count} sentences. Ask for 1 to {MAX_NBEST:,}.")
        if by not in (None, "text", "tags"):
            raise InputError(f"cannot list by {by!r}. Choose text or tags.")
        return (decoding.best_tags if by == "tags" or (not by and self.is_analysis) else decoding.best_texts)(
            self, count
        )

    def viterbi(self) -> Hypothesis:
        """The single best path, with that path's probability."""
        return decoding.viterbi(self)

    def sample(self, count: int = 1, seed: int | None = None) -> list[Hypothesis]:
        """Paths drawn independently, each with its own probability. The same seed gives the same ones."""
        if not 1 <= count * max(1, len(self.trellis)) <= MAX_SAMPLED_WORDS or (seed or 0) < 0:
            raise InputError(f"ask for at least 1 sample and at most {MAX_SAMPLED_WORDS:,} words, with a seed from 0.")
        return decoding.samples(self, count, np.random.default_rng(seed))

    def probability(self, text: str) -> float:
        """Of this very text, summed over tags. It is 0 if the lattice can't spell it."""
        return math.exp(self.log_probability(text))

    def log_probability(self, text: str) -> float:
        if not self.sentence.typed:  # a corpus sentence has a space after its last word too
            text = text.rstrip() + "".join(word.space_after for word in self.sentence.words[-1:])
        if not self.sentence.words:
            return 0.0 if text == self.sentence.text else -math.inf
        spelling = self.times(Writing(Spelling(normalize(text)), self.sentence, self.contractions), _form_of)
        return -math.inf if spelling is None else min(0.0, spelling.trellis.log_partition - self.trellis.log_partition)

    def entropy(self, position: int | None = None) -> float:
        """In bits: of whole paths, tags and all; or of one slot's form (in an analysis, its lemma and tag)."""
        if position is None:
            nats = self.trellis.entropy() + sum(_surprise(self.joint(at), self.weights_at(at)) for at in self.slots)
        else:
            choices = tables.choices_at(self, self._checked(position))
            shares = np.array(
                [own.probability for own in choices] if self.is_analysis else list(_by_form(choices).values())
            )
            nats = _surprise(shares, shares)
        return max(0.0, nats / math.log(2))

    def form_probabilities(self) -> dict[int, dict[str, float]]:
        """For each slot, its forms and their marginal probabilities, best first."""
        return {position: _by_form(tables.choices_at(self, position)) for position in self.slots}

    def marginals(self, by: str | None = None) -> "pd.DataFrame":
        """A row for each slot, form and tag; or summed `by` form, tag, lemma or a feature such as Tense."""
        return tables.frame(self) if by is None else tables.marginals(self, by)

    def explain(self, position: int | None = None) -> "pd.DataFrame":
        """Each candidate's source, the scorer's share in its probability, and the transducer's."""
        best = {(own.position, own.lemma, own.form, str(own.tag)) for own in self.viterbi().slots}
        frame = tables.explanation(self, best)
        return frame if position is None else frame[frame.position == self._checked(position)].reset_index(drop=True)

    def require(
        self, position: int, constraint: str = "", *, form: str | None = None, lemma: str | None = None
    ) -> "Lattice":
        """The paths where this word has these features, this form and this lemma."""
        meeting = self._meeting(position, constraint, form, lemma)
        return self.keeping({position: meeting}) or self._refuse(
            [position], f"has no {_described(constraint, form, lemma)}"
        )

    def forbid(
        self, position: int, constraint: str = "", *, form: str | None = None, lemma: str | None = None
    ) -> "Lattice":
        """The paths that `require` would drop."""
        meeting = self._meeting(position, constraint, form, lemma)
        return self.keeping({position: ~meeting}) or self._refuse(
            [position], f"has only the {_described(constraint, form, lemma)}"
        )

    def tie(self, feature: str, *positions: int) -> "Lattice":
        """The paths where these words all have the feature, with one value: `tie("Tense", 1, 4)`."""
        name, tied = tables.feature_name(self, feature), set(map(self._checked, positions))
        if len(tied) < 2:
            raise InputError(f"tie needs two words or more. The slots are at {list(self.slots)}.")
        agreeing = self.times(
            Agreement(tied), lambda at, tag, _: features_of(tag).get(name, frozenset()) if at in tied else None
        )
        return agreeing or self._refuse(sorted(tied), f"can't share a value of {feature}")

    def prune(self, least: float) -> "Lattice":
        """Without the choices whose marginal probability is under `least`. Those of the best path always stay."""
        if not 0 <= least <= 1:
            raise InputError(f"cannot prune at {least}. Give a probability, such as 0.01.")
        allowed, (_, rows, columns, _) = {}, best_of(self, is_summed=False)
        for position, (row, column) in enumerate(zip(rows, columns, strict=True)):
            tags, joint = self.tags_at(position), self.joint(position)
            same_tag = np.unique(list(map(str, tags)), return_inverse=True)[1]  # a node may have been split
            totals = np.zeros_like(joint)
            np.add.at(totals, same_tag, joint)
            totals[same_tag[row], column] = np.inf
            allowed[position] = totals[same_tag] >= least
        return self.keeping(allowed) or self

    def intersect(self, fst: Fst, scale: float = 1.0, token_type: str = "byte") -> "Lattice":
        """The paths that a `pynini.Fst` accepts, each times exp(-scale · its cost there).

        An FST with input symbols reads words. One without reads the text, as bytes or with `token_type="utf8"`.
        """
        weighing = Weighing(fst, scale, token_type)
        accepted = self.times(
            weighing if weighing.reads_words else Writing(weighing, self.sentence, self.contractions), _form_of
        )
        unit = "words" if weighing.reads_words else f"text, as {token_type} labels"
        return accepted or self._refuse(
            list(self.slots), f"can't give a sentence that the FST accepts (it reads {unit})"
        )

    def tag_fst(self) -> Fst:
        """The tag lattice, a `pynini.Fst` acceptor of `position:word+TAG` symbols. Costs are -log p(tags)."""
        return stages.tag_lattice(self)

    def inflection_fst(self) -> Fst:
        """The transducer from `tag_fst`'s symbols to forms, or to analyses. Costs are -log p(form | lemma, tag)."""
        return stages.inflection(self)

    def to_fst(self) -> Fst:
        """The surface lattice: `tag_fst` composed with `inflection_fst`."""
        return self.tag_fst() @ self.inflection_fst()

    def to_dot(self, least: float = picture.LEAST_SHOWN) -> str:
        """A Graphviz picture of the choices that have at least this probability."""
        return picture.as_dot(self, self.viterbi(), least)

    def draw(self, path: PathLike, least: float = picture.LEAST_SHOWN) -> None:
        """Write the picture as SVG, PNG, PDF or DOT, by the file's ending."""
        dot.write(self.to_dot(least), Path(path))

    def _checked(self, position: int) -> int:
        if not (isinstance(position, int | np.integer) and 0 <= position < len(self.trellis)):
            raise ConstraintError(
                f"there is no word {position!r}: the sentence has {len(self.trellis)}, counted from 0, "
                f"with slots at {list(self.slots)}."
            )
        return int(position)

    def _meeting(self, position: int, constraint: str, form: str | None, lemma: str | None) -> Bools:
        word, wanted = self.sentence.words[self._checked(position)], self.tagset.parse_constraint(constraint)
        lemmas = self.slots[position].lemmas if position in self.slots else [word.lemma]
        columns = [
            all(
                asked is None or normalize(asked) == normalize(own)
                for asked, own in zip((form, lemma), pair, strict=True)
            )
            for pair in zip(self.forms_at(position), lemmas, strict=True)
        ]
        return np.outer([self.tagset.satisfies(tag, wanted) for tag in self.tags_at(position)], columns)

    def _refuse(self, positions: list[int], problem: str) -> "Lattice":
        words = self.sentence.words
        names = " and ".join(f"word {at} ({words[at].form or words[at].lemma!r})" for at in positions[:5]) or "the text"
        likeliest = "; ".join(
            ", ".join(f"{own.form} {own.tag}" for own in tables.choices_at(self, at)[:4]) for at in positions[:5]
        )
        whose = "Its" if len(positions) == 1 else "Their"
        raise ConstraintError(
            f"{names} {problem} in this lattice. {whose} likeliest are {likeliest or 'as typed'}. "
            "A constraint typed in a slot reaches pruned tags too."
        )


def _form_of(_: int, __: Tag, form: str) -> str:
    return form


def _described(constraint: str, form: str | None, lemma: str | None) -> str:
    named = [f"{name} {shorten(value)}" for name, value in (("form", form), ("lemma", lemma)) if value is not None]
    return " and ".join([*[f"tag with {constraint}"] * bool(constraint), *named]) or "choices"


def _by_form(choices: Iterable[tables.Choice]) -> dict[str, float]:
    totals: defaultdict[str, float] = defaultdict(float)
    for choice in choices:
        totals[choice.form] += choice.probability
    return dict(sorted(totals.items(), key=lambda pair: -pair[1]))


def _surprise(shares: np.ndarray, probabilities: np.ndarray) -> float:
    return float(-(shares[shares > 0] * np.log(probabilities[shares > 0])).sum())
