"""Finding the words that follow a change.

A model whose treebank had trees parses the sentence. Otherwise a word agrees with the changed one if the scorer,
asked for that word's tag before the change and after it, clearly changes its mind toward the new value.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fstmorph.context.agreement import AGREEING, Agreement
from fstmorph.context.analysis import Analyzer
from fstmorph.context.scorers import Query, Scorer
from fstmorph.lattice import Hypothesis
from fstmorph.messages.reinflection.changes import parse_change
from fstmorph.messages.reinflection.retagging import Retagger
from fstmorph.messages.reinflection.writing import written
from fstmorph.runtime.errors import ConstraintError, shorten
from fstmorph.text.contractions import Contractions
from fstmorph.text.features import feature_name, features_of
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tags import Tag

ANALYSES = 24  # how many of a sentence's likeliest analyses are parsed, to find one with a usual tree
TREE_WEIGHT = 2.5  # of a tree's oddness, against the log probability of its tags
REACH = 60  # words on each side that may agree; it bounds the time for a long sentence
# Without trees, a word follows if the change raises the log odds of its new tag by this much, and to this level.
LEAST_SHIFT = 3.0  # the rise
LEAST_ODDS = -1.0  # the level
TINY = 1e-9  # the probability of a tag that the scorer pruned


@dataclass(frozen=True, eq=False)
class Reinflector:
    """Applies changes to analyzed sentences."""

    scorer: Scorer
    analyzer: Analyzer
    retagger: Retagger
    contractions: Contractions
    agreement: Agreement | None

    def changed(self, sentences: Sequence[Sentence], typed_changes: Sequence[str]) -> str:
        """Return the text of the sentences after the changes, each of which names a word as it was before any."""
        morphology = self.retagger.morphology
        changes = [parse_change(change, sentences, morphology.tagset) for change in typed_changes]
        texts = []
        for number, sentence in enumerate(sentences):
            needed = [
                change
                for change in changes
                if change.sentence == number and not sentence.words[change.position].tag.satisfies(change.wanted)
            ]
            old = new = self._plausible(sentence) if needed else sentence
            for change in needed:
                new = self._with_change(new, change.position, change.wanted)
            texts.append(written(old, new, morphology, self.contractions))
        return "".join(texts)

    def _plausible(self, sentence: Sentence) -> Sentence:
        """Return the one of the sentence's likeliest analyses that also makes a usual tree."""
        agreement = self.agreement
        if agreement is None or len(sentence.words) > 2 * REACH:
            return sentence

        def score(analysis: Hypothesis) -> float:
            return analysis.log_probability - TREE_WEIGHT * agreement.oddness(analysis.sentence.words)

        return max(self.analyzer.lattice(sentence).nbest(ANALYSES), key=score).sentence

    def _with_change(self, sentence: Sentence, position: int, wanted: Tag) -> Sentence:
        """Change one word, and the words within reach that agree with it."""
        words = list(sentence.words)
        if words[position].tag.satisfies(wanted):
            return sentence
        window = slice(max(0, position - REACH), position + REACH + 1)
        old = words[window]
        target = position - window.start
        new = list(old)
        new[target] = self._changed_target(old, target, wanted)
        new_parts = sorted(wanted.parts - old[target].tag.parts)
        spreading = [part for part in new_parts if feature_name(part) in AGREEING]
        if self.agreement:
            self._spread_by_tree(self.agreement, old, new, target, spreading)
        else:
            self._spread_by_scorer(old, new, target, spreading)
        words[window] = new
        return replace(sentence, words=tuple(words))

    def _changed_target(self, words: Sequence[Word], position: int, wanted: Tag) -> Word:
        """Return the word with the wanted features. Where those leave others open, the context picks them."""
        word = words[position]
        tags = self.retagger.for_target(word, wanted)
        if not tags:
            raise ConstraintError(f"{shorten(word.form)} is {word.tag} here, which has no form with {wanted}.")
        probabilities = self._tag_probabilities(words, position, tags)
        return self.retagger.respelled(words, position, max(probabilities, key=lambda tag: probabilities[tag]))

    def _spread_by_tree(
        self, agreement: Agreement, old: Sequence[Word], new: list[Word], target: int, parts: Sequence[str]
    ) -> None:
        """Carry the features from the target along the links of agreement, breadth first, changing `new`."""
        links = agreement.links(old)
        parts_by_position = {target: parts}
        queue = [target]
        for source in queue:
            for position in range(len(old)):
                linked_features = links.get((source, position), ())
                carried = [part for part in parts_by_position[source] if feature_name(part) in linked_features]
                if carried and position not in parts_by_position:
                    new[position] = self._follower(old, position, carried) or old[position]
                    parts_by_position[position] = carried
                    queue.append(position)

    def _spread_by_scorer(self, old: Sequence[Word], new: list[Word], target: int, parts: Sequence[str]) -> None:
        """Change in `new`, nearest first, each word about whose tag the scorer clearly changes its mind."""
        others = [position for position in range(len(old)) if position != target]
        for position in sorted(others, key=lambda position: abs(position - target)):
            if follower := self._follower(old, position, parts):
                before = self._log_odds(old, position, follower.tag, old[position].tag, target)
                after = self._log_odds(new, position, follower.tag, old[position].tag, target)
                if after - before >= LEAST_SHIFT and after >= LEAST_ODDS:
                    new[position] = follower

    def _follower(self, words: Sequence[Word], position: int, parts: Sequence[str]) -> Word | None:
        """Return the word with those of the features that it marks, or None if it has nothing to change."""
        tag = words[position].tag
        wanted = Tag.parse("|".join(part for part in parts if feature_name(part) in features_of(tag)))
        if tag.satisfies(wanted):
            return None
        new_tag = self.retagger.for_follower(tag, wanted)
        return None if new_tag is None else self.retagger.respelled(words, position, new_tag)

    def _log_odds(self, words: Sequence[Word], position: int, new_tag: Tag, old_tag: Tag, target: int) -> float:
        """Return the log odds of a word's new tag against its old one, given the target's tag."""
        probabilities = self._tag_probabilities(words, position, (old_tag, new_tag), target)
        return math.log(probabilities.get(new_tag, TINY) / probabilities.get(old_tag, TINY))

    def _tag_probabilities(
        self, words: Sequence[Word], position: int, tags: Sequence[Tag], shown_tag_at: int | None = None
    ) -> dict[Tag, float]:
        """Weigh these tags for a word as a slot. The scorer sees the other words' forms, and at most one's tag."""
        tagset = self.retagger.morphology.tagset
        context = [word if index == shown_tag_at else Word(word.form) for index, word in enumerate(words)]
        context[position] = Word("", words[position].lemma)
        scores = self.scorer.score([Query(context, {position: np.array([tagset.numbers[tag] for tag in tags])})])
        nodes = scores.trellis.nodes_at(position)
        marginals = scores.trellis.marginals()[nodes].clip(min=TINY).tolist()
        return {
            tagset.tags[number]: share for number, share in zip(scores.tags[nodes].tolist(), marginals, strict=True)
        }
