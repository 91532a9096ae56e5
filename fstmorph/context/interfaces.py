"""What the decoder and the analyzer need from a model: weighed tags for each word, and what each tag spells.

A *node* is one tag that a word may have, as in `lattice/`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from fstmorph.context.scorers import Scores
from fstmorph.lattice import Lattice, Trellis
from fstmorph.lattice.forms import Option
from fstmorph.lattice.tying import Tie
from fstmorph.morphology import Candidate
from fstmorph.text.sentence import Sentence
from fstmorph.text.tags import Tag


@dataclass(slots=True)
class SlotProposal:
    """The forms that one slot could take, before letter case is put on them."""

    forms: Sequence[list[Candidate]]  # for each of the slot's nodes
    bonuses: Sequence[float] = ()  # log odds to add to each node's score, if any
    is_nearest: bool = False  # no tag met the slot's constraint, so these are the nearest
    unknown: tuple[str, ...] = ()  # the constraint's features that the model lacks
    is_open: bool = False  # neither a constraint nor context chooses among the forms
    is_weighed: bool = False  # its nodes' bonuses are final, and its forms aren't scored again


@dataclass(slots=True)
class Proposal:
    """A sentence's weighed tags, and the forms of its slots."""

    scores: Scores
    tags: list[Tag]  # of each node of `scores.trellis`
    slots: dict[int, SlotProposal]  # by position
    ties: list[Tie] = field(default_factory=list)


class Proposer(ABC):
    """Weighs the tags of a sentence with slots, and proposes forms for each."""

    @abstractmethod
    def propose(self, sentences: Sequence[Sentence]) -> Iterator[Proposal]:
        """Yield a proposal for each sentence. Many at once are much faster than one by one."""

    def refusal(self, lemma: str, constraint: Tag) -> str | None:
        """Return why a slot of typed text can't meet its constraint, if that shows without its sentence."""
        return None

    @abstractmethod
    def fit(self, sentence: Sentence, positions: Sequence[int]) -> float:
        """Return a log score by which sentences compare that differ only in the words at these positions."""


class Reranker(ABC):
    """Weighs a lattice's forms once more. Only the CRF of an older model has one."""

    @abstractmethod
    def reranked(self, lattice: Lattice, scores: Scores) -> Lattice: ...


class Analyses(NamedTuple):
    """All that the words of a sentence could be."""

    trellis: Trellis
    tags: list[Tag]  # of each node
    lemmas: list[list[Option]]  # of each node, each with its word's form


class Tagger(ABC):
    """Weighs the tags of written words, and finds the lemmas for each."""

    @abstractmethod
    def best(self, sentences: Sequence[Sequence[str]]) -> tuple[list[str], list[Tag]]:
        """Return the best lemma and the best tag of each form of these sentences, end to end."""

    @abstractmethod
    def analyses(self, sentences: Sequence[Sequence[str]]) -> Analyses:
        """Return every analysis of these sentences' forms, end to end. There must be at least one form."""
