"""The distribution over a sentence's tags and forms: p(forms, tags) = p(tags) · Π p(form | lemma, tag)."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from fstmorph.fst.openfst import Fst
from fstmorph.lattice import decoding, picture, product, stages, tables
from fstmorph.lattice.automata import DeterminizedFst, ExactText, SharedValue, TextWriter
from fstmorph.lattice.best import best_path
from fstmorph.lattice.paths import Paths
from fstmorph.lattice.results import Hypothesis
from fstmorph.runtime.errors import ConstraintError, InputError, shorten
from fstmorph.runtime.files import PathLike
from fstmorph.runtime.kernels import Bools, Floats
from fstmorph.runtime.limits import MAX_NBEST, MAX_SAMPLED_WORDS
from fstmorph.runtime.unicode import normalize
from fstmorph.text.features import features_of
from fstmorph.text.tags import Tag

if TYPE_CHECKING:
    import pandas as pd

# These are judgements of what fits on a line or two.
REPR_CHARACTERS = 60  # of the sentence
WORDS_IN_ERROR = 5  # the words that an error names
CHOICES_IN_ERROR = 4  # the choices that it lists for each


@dataclass(frozen=True, eq=False, repr=False)
class Lattice(Paths):
    """The whole distribution over a sentence's tags and forms, from `Model.lattice` or `Model.analysis_lattice`.

    It is immutable: what narrows it gives a new one, with probabilities that sum to 1 again.
    A position is a word's index in the sentence, from 0. A path gives every word a tag and every slot a form.
    """

    def __repr__(self) -> str:
        return f"<Lattice {self.sentence.text[:REPR_CHARACTERS]!r}: {len(self.trellis)} words, {len(self.tags)} tags>"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        from fstmorph.fst import dot

        return dot.for_notebook(repr(self), self.to_dot)

    def best(self) -> Hypothesis:
        """Return the likeliest sentence, or the likeliest analysis: the first of `nbest`."""
        return self.nbest(1)[0]

    def answer(self) -> Hypothesis:
        """Return `best`, unless a slot's form would be an arbitrary pick.

        Raises:
            ConstraintError: If nothing but the order of a grammar's tags would decide a slot.
        """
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
        """Return the likeliest distinct answers, best first, each with the probability of all paths that give it.

        Args:
            count: The most answers to return.
            by: What they must differ in: `text`, or `tags` for their slots' lemmas and tags. The default is `tags`
                for a lattice of analyses, and otherwise `text`.

        Raises:
            InputError: If `count` is not from 1 to 1,000, or `by` is something else.
        """
        if not 1 <= count <= MAX_NBEST:
            raise InputError(f"cannot list {count} sentences. Ask for 1 to {MAX_NBEST:,}.")
        if by not in (None, "text", "tags"):
            raise InputError(f"cannot list by {by!r}. Choose text or tags.")
        if by == "tags" or (by is None and self.is_analysis):
            return decoding.best_tags(self, count)
        return decoding.best_texts(self, count)

    def viterbi(self) -> Hypothesis:
        """Return the single best path, with that path's probability. Unlike `best`, it sums over nothing."""
        return decoding.viterbi(self)

    def sample(self, count: int = 1, seed: int | None = None) -> list[Hypothesis]:
        """Draw paths independently, and return each with that path's probability.

        Args:
            count: How many to draw.
            seed: A number from 0. The same seed gives the same paths.

        Raises:
            InputError: If `count` is under 1, the samples would have too many words, or the seed is negative.
        """
        word_count = count * max(1, len(self.trellis))
        if not 1 <= word_count <= MAX_SAMPLED_WORDS or (seed or 0) < 0:
            raise InputError(f"ask for at least 1 sample and at most {MAX_SAMPLED_WORDS:,} words, with a seed from 0.")
        return decoding.samples(self, count, np.random.default_rng(seed))

    def probability(self, text: str) -> float:
        """Return the probability of this very text, summed over tags. It is 0 if the lattice can't spell it."""
        return math.exp(self.log_probability(text))

    def log_probability(self, text: str) -> float:
        """Return the natural logarithm of `probability`, or minus infinity if the lattice can't spell the text."""
        if not self.sentence.typed:
            text = text.rstrip()
            if self.sentence.words:  # a corpus sentence has a space after its last word too
                text += self.sentence.words[-1].space_after
        if not self.sentence.words:
            return 0.0 if text == self.sentence.text else -math.inf
        automaton = TextWriter(ExactText(normalize(text)), self.sentence, self.joints)
        spelling_text = product.times(self, automaton, _form_as_token)
        if spelling_text is None:
            return -math.inf
        return min(0.0, spelling_text.trellis.log_partition - self.trellis.log_partition)

    def entropy(self, position: int | None = None) -> float:
        """Return how uncertain the lattice is, in bits.

        Args:
            position: A word, for the entropy of its form, or in a lattice of analyses of its lemma and tag.
                Without it, the entropy is that of whole paths, tags and all.
        """
        if position is None:
            form_nats = sum(_mean_surprise(self.joint(slot), self.weights_at(slot)) for slot in self.slots)
            nats = self.trellis.entropy() + form_nats
        else:
            position = self._checked(position)
            if self.is_analysis:
                probabilities = np.array([choice.probability for choice in tables.choices_at(self, position)])
            else:
                probabilities = np.array(list(tables.form_probabilities_at(self, position).values()))
            nats = _mean_surprise(probabilities, probabilities)
        return max(0.0, nats / math.log(2))

    def form_probabilities(self) -> dict[int, dict[str, float]]:
        """Return, by each slot's position, its forms and their marginal probabilities, best first."""
        return {position: tables.form_probabilities_at(self, position) for position in self.slots}

    def marginals(self, by: str | None = None) -> "pd.DataFrame":
        """Return the probability of each choice at each slot.

        Args:
            by: What to sum by: `form`, `tag`, `lemma`, or a feature such as `Tense`.

        Returns:
            A DataFrame with the columns position, lemma, form, tag, probability and source. With `by`, it has
                position, that column and probability.

        Raises:
            ConstraintError: If no tag has the feature.
        """
        return tables.choice_frame(self) if by is None else tables.marginals(self, by)

    def explain(self, position: int | None = None) -> "pd.DataFrame":
        """Return where each choice came from, and how it got its probability.

        Args:
            position: The one slot to explain. The default is all of them.

        Returns:
            The columns of `marginals`, and three more. `p_tag` is the scorer's factor in the probability,
                `p_given_tag` is the transducer's, and `viterbi` tells whether the best path takes the choice.
        """
        frame = tables.explanation(self, self.viterbi().slots)
        if position is None:
            return frame
        return frame[frame.position == self._checked(position)].reset_index(drop=True)

    def require(
        self, position: int, constraint: str = "", *, form: str | None = None, lemma: str | None = None
    ) -> "Lattice":
        """Return the lattice of the paths where a word has all that is given here.

        Args:
            position: The word's index.
            constraint: A part of speech or features, written as in a slot: `Tense=Past`.
            form: The form that the word must have.
            lemma: The lemma that it must have.

        Raises:
            ConstraintError: If there is no such word, or no path is left.
        """
        narrowed = self.keeping({position: self._matching_cells(position, constraint, form, lemma)})
        if narrowed is None:
            raise self._no_path_error([position], f"has no {_described(constraint, form, lemma)}")
        return narrowed

    def forbid(
        self, position: int, constraint: str = "", *, form: str | None = None, lemma: str | None = None
    ) -> "Lattice":
        """Return the lattice of the paths that `require` would drop, given the same arguments.

        Raises:
            ConstraintError: If there is no such word, or no path is left.
        """
        narrowed = self.keeping({position: ~self._matching_cells(position, constraint, form, lemma)})
        if narrowed is None:
            raise self._no_path_error([position], f"has only the {_described(constraint, form, lemma)}")
        return narrowed

    def tie(self, feature: str, *positions: int) -> "Lattice":
        """Return the lattice of the paths where these words all have a feature, with one value: `tie("Tense", 1, 4)`.

        Raises:
            InputError: If there are fewer than two positions.
            ConstraintError: If the feature or a word doesn't exist, or no path is left.
        """
        name = tables.feature_name(self, feature)
        tied = {self._checked(position) for position in positions}
        if len(tied) < 2:
            raise InputError(f"tie needs two words or more. The slots are at {list(self.slots)}.")

        def values_as_token(position: int, tag: Tag, form: str) -> Hashable:
            return features_of(tag).get(name, frozenset()) if position in tied else None

        narrowed = product.times(self, SharedValue(tied), values_as_token)
        if narrowed is None:
            raise self._no_path_error(sorted(tied), f"can't share a value of {feature}")
        return narrowed

    def prune(self, least: float) -> "Lattice":
        """Return the lattice without the choices whose marginal probability is under `least`.

        Those of the best path always stay.

        Raises:
            InputError: If `least` is not from 0 to 1.
        """
        if not 0 <= least <= 1:
            raise InputError(f"cannot prune at {least}. Give a probability, such as 0.01.")
        best = best_path(self)
        allowed = {}
        for position in range(len(self.trellis)):
            # A node may have been split, so the rows that have one tag are summed.
            _, tag_numbers = np.unique([str(tag) for tag in self.tags_at(position)], return_inverse=True)
            joint = self.joint(position)
            totals = np.zeros_like(joint)  # [tags, columns]
            np.add.at(totals, tag_numbers, joint)
            totals[tag_numbers[best.rows[position]], best.columns[position]] = np.inf
            allowed[position] = totals[tag_numbers] >= least
        return self.keeping(allowed) or self

    def intersect(self, fst: Fst, scale: float = 1.0, token_type: str = "byte") -> "Lattice":
        """Return the lattice of the paths that an FST accepts, each times exp(-scale · its cost there).

        Args:
            fst: A `pynini.Fst`. One with input symbols reads words, and one without reads the text.
            scale: How much its costs count.
            token_type: Whether it reads the text by `byte` or by `utf8` character.

        Raises:
            InputError: If `fst` is no FST or has an epsilon cycle that doesn't converge, or the result is too large.
            ConstraintError: If no path is left.
        """
        reader = DeterminizedFst(fst, scale, token_type)
        if reader.reads_words:
            unit = "words"
            narrowed = product.times(self, reader, _form_as_token)
        else:
            unit = f"text, as {token_type} labels"
            narrowed = product.times(self, TextWriter(reader, self.sentence, self.joints), _form_as_token)
        if narrowed is None:
            raise self._no_path_error(list(self.slots), f"can't give a sentence that the FST accepts (it reads {unit})")
        return narrowed

    def tag_fst(self) -> Fst:
        """Return the tag lattice, a `pynini.Fst` acceptor of `position:word+TAG` symbols. Costs are -log p(tags)."""
        return stages.tag_lattice(self)

    def inflection_fst(self) -> Fst:
        """Return the transducer from `tag_fst`'s symbols to forms, or analyses. Costs are -log p(form | lemma, tag)."""
        return stages.inflection(self)

    def to_fst(self) -> Fst:
        """Return the surface lattice: `tag_fst` composed with `inflection_fst`. Its shortest path is `viterbi`."""
        return self.tag_fst() @ self.inflection_fst()

    def to_dot(self, least: float = picture.LEAST_SHOWN) -> str:
        """Return Graphviz source for a picture of the choices that have at least this probability.

        Raises:
            InputError: If the sentence is too long to draw.
        """
        return picture.as_dot(self, self.viterbi(), least)

    def draw(self, path: PathLike, least: float = picture.LEAST_SHOWN) -> None:
        """Write the picture of `to_dot` as SVG, PNG, PDF or DOT, by the file's ending.

        Raises:
            DependencyError: If Graphviz isn't installed. DOT doesn't need it.
        """
        from fstmorph.fst import dot

        dot.write(self.to_dot(least), Path(path))

    def _checked(self, position: int) -> int:
        """Return a user's position as a plain int, or raise a ConstraintError if it is no word's."""
        if not (isinstance(position, int | np.integer) and 0 <= position < len(self.trellis)):
            raise ConstraintError(
                f"there is no word {position!r}: the sentence has {len(self.trellis)}, counted from 0, "
                f"with slots at {list(self.slots)}."
            )
        return int(position)

    def _matching_cells(self, position: int, constraint: str, form: str | None, lemma: str | None) -> Bools:
        """Return whether each row and column of a word has these features, this form and this lemma."""
        position = self._checked(position)
        wanted = self.tagset.parse_constraint(constraint)
        rows = [self.tagset.satisfies(tag, wanted) for tag in self.tags_at(position)]
        columns = [
            _matches(form, column_form) and _matches(lemma, column_lemma)
            for column_form, column_lemma in zip(self.forms_at(position), self.lemmas_at(position), strict=True)
        ]
        return np.outer(rows, columns)

    def _no_path_error(self, positions: list[int], problem: str) -> ConstraintError:
        """Return an error that names the words which have this problem, and lists their likeliest choices."""
        names = []
        listings = []
        for position in positions[:WORDS_IN_ERROR]:
            word = self.sentence.words[position]
            names.append(f"word {position} ({word.form or word.lemma!r})")
            choices = tables.choices_at(self, position)[:CHOICES_IN_ERROR]
            listings.append(", ".join(f"{choice.form} {choice.tag}" for choice in choices))
        subject = " and ".join(names) or "the text"
        whose = "Its" if len(positions) == 1 else "Their"
        likeliest = "; ".join(listings) or "as typed"
        return ConstraintError(
            f"{subject} {problem} in this lattice. {whose} likeliest are {likeliest}. "
            "A constraint typed in a slot reaches pruned tags too."
        )


def _form_as_token(position: int, tag: Tag, form: str) -> str:
    return form


def _matches(asked: str | None, text: str) -> bool:
    return asked is None or normalize(asked) == normalize(text)


def _described(constraint: str, form: str | None, lemma: str | None) -> str:
    """Return what was asked of a word, for an error: `tag with Tense=Past and form 'sat'`."""
    phrases = []
    if constraint:
        phrases.append(f"tag with {constraint}")
    if form is not None:
        phrases.append(f"form {shorten(form)}")
    if lemma is not None:
        phrases.append(f"lemma {shorten(lemma)}")
    return " and ".join(phrases) or "choices"


def _mean_surprise(shares: Floats, probabilities: Floats) -> float:
    """Return the mean of -log(probability), where each outcome occurs with its share."""
    occurs = shares > 0
    return float(-(shares[occurs] * np.log(probabilities[occurs])).sum())
