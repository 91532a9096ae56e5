"""The scorer of a model that has seen no sentences: each word follows its own constraint, and context plays no part."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from fstmorph.context.scorers import Query, Scorer, Scores
from fstmorph.lattice.trellis import Trellis
from fstmorph.morphology import Candidate, LearnedMorphology
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Arrays, Ints, sizes_of
from fstmorph.runtime.limits import MAX_WORD_CHARACTERS
from fstmorph.text.sentence import Word

MOST_TAGS = 32  # of one word in a lattice; it bounds the lattice's size
# With half the weight of the one before it, each tag outweighs all that follow. So a form that several later tags
# share can't overtake it.
RANK_COST = math.log(2)


def variant_penalties(forms_by_tag: Sequence[Sequence[Candidate]]) -> list[float]:
    """Return the log odds to add to each of some ranked tags, so that the first tag's best form stays the best.

    A tag with several forms shares its weight among them. The tags after it must give way by as much.
    """
    penalties = [0.0]
    for best, *_ in forms_by_tag[:-1]:
        penalties.append(penalties[-1] + math.log(best.probability))
    return penalties


@frozen(eq=False)
class FlatScorer(Scorer):
    """Ranks a slot's tags by how few features they have, and a written word's as its analyses are ranked."""

    morphology: LearnedMorphology
    sees_context = False

    def score(self, queries: Sequence[Query]) -> Scores:
        return Scores.joined([self._score_one(query) for query in queries])

    def _score_one(self, query: Query) -> Scores:
        """Score one sentence. Each of a word's tags costs `RANK_COST` more than the one before it."""
        tags_by_word = [
            self._tags_of_slot(word, query.allowed.get(position)) if word.is_slot else self._tags_of_form(word.form)
            for position, word in enumerate(query.words)
        ]
        sizes = sizes_of(tags_by_word)
        node_scores = np.concatenate([-RANK_COST * np.arange(size) for size in sizes])
        return Scores.uncased(Trellis.independent(sizes, node_scores), np.concatenate(tags_by_word))

    def _tags_of_form(self, form: str) -> list[int]:
        """Return the tag numbers of a form's analyses, or the commonest tag's if it has none."""
        numbers = self.morphology.tagset.numbers
        analyses = self.morphology.look_up_form(form[:MAX_WORD_CHARACTERS])
        distinct = dict.fromkeys(numbers[analysis.tag] for analysis in analyses if analysis.tag in numbers)
        return list(distinct)[:MOST_TAGS] or [0]

    def _tags_of_slot(self, word: Word, allowed: Ints | None) -> list[int]:
        """Return the numbers of the allowed tags that suit the slot's lemma, the least marked first."""
        tagset = self.morphology.tagset
        tags = tagset.tags if allowed is None else [tagset.tags[number] for number in allowed]
        suited = self.morphology.paradigms.select(tags, self.morphology.attested_tags(word.lemma))
        return [tagset.numbers[tag] for tag in sorted(suited, key=lambda tag: len(tag.parts))[:MOST_TAGS]]

    def fit(self, query: Query, positions: Sequence[int]) -> float:
        return 0.0

    def to_data(self) -> tuple[dict[str, Any], Arrays]:
        return {}, {}
