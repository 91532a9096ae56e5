"""One way to finish, or to analyze, a sentence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from fstmorph.lattice.forms import GIVEN
from fstmorph.text.joints import Joints, with_joints
from fstmorph.text.sentence import Sentence
from fstmorph.text.tags import Tag

LISTED_SOURCES = ("lexicon", "grammar", "table", GIVEN)  # the sources of forms that are no guesses


@dataclass(frozen=True, slots=True)
class Filling:
    """What went into a slot.

    Attributes:
        position: The word's index in the sentence, from 0.
        lemma: The word's lemma.
        form: The word as it is written.
        tag: Its part of speech and features.
        source: What proposed the form, such as `lexicon`, `grammar`, `guesser` or `neural`.
        nearest: Whether the form is that of another tag than the one asked for.
    """

    position: int
    lemma: str
    form: str
    tag: Tag
    source: str
    nearest: bool

    @property
    def is_guess(self) -> bool:
        """True unless the corpus, a grammar or a table lists this form for this tag, or the user gave it."""
        return self.source not in LISTED_SOURCES


# A `Filling` as a plain tuple, which is much quicker to make. Most callers want only the text.
FillingFields = tuple[int, str, str, Tag, str, bool]


class Hypothesis:
    """One way to finish, or to analyze, a sentence. A `Lattice` gives these, and `str` gives the text of one.

    `slots` and `sentence` are made when they are asked for, since that takes longer than the search.
    """

    def __init__(
        self,
        asked: Sentence,
        fillings: Sequence[FillingFields],
        path_tags: Sequence[Tag],
        log_probability: float,
        joints: Joints,
    ) -> None:
        self._asked = asked
        self._fillings = fillings
        self._path_tags = path_tags
        self._log_probability = min(log_probability, 0.0)  # rounding can put it just above 0
        self._joints = joints

    @property
    def log_probability(self) -> float:
        """The natural logarithm of `probability`, which doesn't underflow on a long text."""
        return self._log_probability

    @property
    def probability(self) -> float:
        """How likely this answer is, from 0 to 1.

        From `best` and `nbest`, it is summed over all the paths that give the answer. From `viterbi` and `sample`,
        it is that of the one path.
        """
        return math.exp(self._log_probability)

    @property
    def text(self) -> str:
        """The sentence as written, with its slots filled."""
        asked = self._asked
        if asked.multiword_tokens or self._joints:
            return self.sentence.text
        pieces = [word.form + word.space_after for word in asked.words]
        for position, _, form, _, _, _ in self._fillings:
            pieces[position] = form + asked.words[position].space_after
        return asked.space_before + "".join(pieces)

    @cached_property
    def tags(self) -> tuple[Tag, ...]:
        """Every word's tag, from the best path that gives this answer. A word that is no slot keeps a tag it had."""
        tags = [word.tag or path_tag for word, path_tag in zip(self._asked.words, self._path_tags, strict=True)]
        for position, _, _, tag, _, _ in self._fillings:
            tags[position] = tag
        return tuple(tags)

    @cached_property
    def slots(self) -> tuple[Filling, ...]:
        """What went into each slot, from left to right."""
        return tuple(Filling(*fields) for fields in self._fillings)

    @cached_property
    def sentence(self) -> Sentence:
        """The sentence with each slot's form, lemma and tag, and with words contracted where they must be."""
        words = list(self._asked.words)
        for position, lemma, form, tag, _, _ in self._fillings:
            words[position] = words[position].analyzed(lemma, tag, form)
        return with_joints(replace(self._asked, words=tuple(words)), self._joints)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hypothesis) and self._compared_values() == other._compared_values()

    def __hash__(self) -> int:
        return hash(self._compared_values())

    def _compared_values(self) -> tuple[object, ...]:
        return self.tags, self._log_probability, self.slots, self.sentence

    def __repr__(self) -> str:
        return (
            f"Hypothesis(text={self.text!r}, tags={self.tags}, "
            f"log_probability={self._log_probability}, slots={self.slots})"
        )

    def __str__(self) -> str:
        return self.text
