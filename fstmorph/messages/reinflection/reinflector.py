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
from fstmorph.messages.reinflection.changes import parse_change
from fstmorph.messages.reinflection.retagging import Retagger
from fstmorph.messages.reinflection.writing import written
from fstmorph.runtime.errors import ConstraintError, shorten
from fstmorph.text.contractions import Contractions
from fstmorph.text.features import features_of, meanings
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tags import Tag

ANALYSES, TREE_WEIGHT = 24, 2.5
REACH = 60  # words on each side that may agree
LEAST_SHIFT, LEAST_ODDS, TINY = 3.0, -1.0, 1e-9


@dataclass(frozen=True, eq=False)
class Reinflector:
    scorer: Scorer
    analyzer: Analyzer
    retagger: Retagger
    contractions: Contractions
    agreement: Agreement | None

    def changed(self, sentences: Sequence[Sentence], changes: Sequence[str]) -> str:
        """Each change names a word of the analyzed sentences as they came."""
        morphology = self.retagger.morphology
        parsed = [parse_change(change, sentences, morphology.tagset) for change in changes]
        texts = []
        for index, sentence in enumerate(sentences):
            own = [(at, wanted) for number, at, wanted in parsed if number == index]
            needed = [(at, wanted) for at, wanted in own if not sentence.words[at].tag.satisfies(wanted)]
            old = new = self._plausible(sentence) if needed else sentence
            for at, wanted in needed:
                new = self._with_change(new, at, wanted)
            texts.append(written(old, new, morphology, self.contractions))
        return "".join(texts)

    def _plausible(self, sentence: Sentence) -> Sentence:
        """Of the likeliest analyses, the one that also makes a usual tree."""
        if (agreement := self.agreement) is None or len(sentence.words) > 2 * REACH:
            return sentence
        analyses = self.analyzer.lattice(sentence).nbest(ANALYSES)
        return max(
            analyses, key=lambda own: own.log_probability - TREE_WEIGHT * agreement.oddness(own.sentence.words)
        ).sentence

    def _with_change(self, sentence: Sentence, at: int, wanted: Tag) -> Sentence:
        words, near = list(sentence.words), slice(max(0, at - REACH), at + REACH + 1)
        if not words[at].tag.satisfies(wanted):
            old, target = words[near], at - near.start
            new = [*old[:target], self._target(old, target, wanted), *old[target + 1 :]]
            parts = [part for part in sorted(wanted.parts - words[at].tag.parts) if _name(part) in AGREEING]
            words[near] = (self._by_tree if self.agreement else self._by_scorer)(old, new, target, parts)
        return replace(sentence, words=tuple(words))

    def _target(self, words: Sequence[Word], at: int, wanted: Tag) -> Word:
        """Where the change leaves other features open, the context picks them."""
        if not (tags := self.retagger.for_target(words[at], wanted)):
            word = words[at]
            raise ConstraintError(f"{shorten(word.form)} is {word.tag} here, which has no form with {wanted}.")
        shares = self._shares(words, at, tags)
        return self.retagger.respelled(words, at, max(shares, key=shares.__getitem__))

    def _by_tree(self, old: Sequence[Word], new: list[Word], target: int, parts: Sequence[str]) -> list[Word]:
        links = self.agreement.links(old) if self.agreement else {}
        reached, pending = {target: parts}, [target]
        for source in pending:
            for at in range(len(old)):
                carried = [part for part in reached[source] if _name(part) in links.get((source, at), ())]
                if carried and at not in reached:
                    new[at], reached[at] = self._following(old, at, carried) or old[at], carried
                    pending.append(at)
        return new

    def _by_scorer(self, old: Sequence[Word], new: list[Word], target: int, parts: Sequence[str]) -> list[Word]:
        for at in sorted(range(len(old)), key=lambda at: abs(at - target))[1:]:
            if follower := self._following(old, at, parts):
                tags = old[at].tag, follower.tag
                sides = (self._shares(side, at, tags, target) for side in (old, new))
                before, after = (math.log(own.get(tags[1], TINY) / own.get(tags[0], TINY)) for own in sides)
                if after - before >= LEAST_SHIFT and after >= LEAST_ODDS:
                    new[at] = follower
        return new

    def _following(self, words: Sequence[Word], at: int, parts: Sequence[str]) -> Word | None:
        """None if the word has nothing to change."""
        tag = words[at].tag
        wanted = Tag.parse("|".join(part for part in parts if _name(part) in features_of(tag)))
        other = None if tag.satisfies(wanted) else self.retagger.for_follower(tag, wanted)
        return None if other is None else self.retagger.respelled(words, at, other)

    def _shares(self, words: Sequence[Word], at: int, tags: Sequence[Tag], tagged: int = -1) -> dict[Tag, float]:
        """The probabilities of these tags for a word as a slot, among the others' forms and one's tag."""
        tagset = self.retagger.morphology.tagset
        context = [word if index == tagged else Word(word.form) for index, word in enumerate(words)]
        context[at] = Word("", words[at].lemma)
        scores = self.scorer.score([Query(context, {at: np.array([tagset.numbers[tag] for tag in tags])})])
        nodes = scores.trellis.at(at)
        shares = zip(scores.tags[nodes].tolist(), scores.trellis.marginals()[nodes].clip(TINY).tolist(), strict=True)
        return {tagset.tags[number]: share for number, share in shares}


def _name(part: str) -> str:
    return meanings(part)[0][0]
