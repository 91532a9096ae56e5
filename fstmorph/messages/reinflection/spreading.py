"""Giving new tags to a changed word and to those that follow it.

A model whose treebank had trees parses the sentence. Otherwise a word agrees with the changed one if the scorer,
asked for that word's tag before the change and after it, clearly changes its mind toward the new value.
"""

import math
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from fstmorph.context.agreement import Agreement
from fstmorph.context.scorers import Query, Scorer
from fstmorph.messages.reinflection.following import ParsedSentence
from fstmorph.messages.reinflection.retagging import Retagger
from fstmorph.messages.rules import Rules
from fstmorph.runtime.errors import ConstraintError, shorten
from fstmorph.runtime.frozen import frozen
from fstmorph.text.features import AGREEING, POS, features_of, has_value, joined_tag, only_features, without_features
from fstmorph.text.sentence import Word
from fstmorph.text.tags import Tag

# Without trees, a word follows if the change raises the log odds of its new tag by this much, and to this level.
LEAST_SHIFT = 3.0  # the rise
LEAST_ODDS = -1.0  # the level
TINY = 1e-9  # the probability of a tag that the scorer pruned
OF_A_REFERENT = frozenset({"number", "person", "gender"})  # the features that a pronoun shares with what it means


@frozen(eq=False)
class Spreader:
    """Retags the words of one sentence.

    Attributes:
        inflected: Returns a lemma's form under a constraint, or raises a `ConstraintError` if it has none.
        needs_article: Whether the language puts an article before a singular noun, and none before its plural.
    """

    scorer: Scorer
    retagger: Retagger
    agreement: Agreement | None
    rules: Rules
    inflected: Callable[[str, Tag], str]
    needs_article: bool

    def changed(self, old: Sequence[Word], target: int, wanted: Tag) -> list[Word]:
        """Return the words after one change. Those that follow have new tags, and forms that ignore their context."""
        new = list(old)
        parsed = None
        if self.agreement:
            tree = self.agreement.parser.parse(old)
            words = [word.parsed(word.lemma, word.tag, *place) for word, place in zip(old, tree, strict=True)]
            parsed = ParsedSentence(words, self.rules)
        tense = only_features(wanted, {"tense"})
        if parsed and tense == wanted and (finite := parsed.finite_verb(target)) is not None:
            target = finite  # the past of `is running` is `was running`
        if old[target].tag.satisfies(wanted):
            return new

        new[target] = self.changed_target(old, target, wanted)
        changed = Tag.parse("|".join(sorted(new[target].tag.parts - old[target].tag.parts)))
        spreading = only_features(changed, AGREEING & features_of(wanted).keys())
        if not (self.agreement and parsed):
            self._spread_by_scorer(old, new, target, spreading)
            return new
        if tense and has_value(new[target].tag, "verbform", "fin"):
            for verb in parsed.verbs_of_same_tense(target, is_to_be_past=has_value(tense, "tense", "past")):
                with suppress(ConstraintError):  # `must` has no past
                    new[verb] = self.changed_target(old, verb, tense)
        if spreading:
            self._spread_by_tree(self.agreement, parsed, old, new, target, spreading)
        return new

    def changed_target(self, words: Sequence[Word], position: int, wanted: Tag) -> Word:
        """Return the word with the wanted features. Where those leave others open, the context picks them."""
        word = words[position]
        tags = self.retagger.for_target(word, wanted)
        if len(tags) > 1:
            probabilities = self._tag_probabilities(words, position, tags)
            tags = sorted(probabilities, key=lambda tag: -probabilities[tag])
        # The last is for a form that only a grammar has, such as `could`.
        for tag in (*tags, joined_tag([word.tag, wanted])):
            if retagged := self._retagged(word, tag):
                return retagged
        raise ConstraintError(f"{shorten(word.form)} is {word.tag} here, which has no form with {wanted}.")

    def _retagged(self, word: Word, tag: Tag | None) -> Word | None:
        try:
            return replace(word, tag=tag, form=self.inflected(word.lemma, tag)) if tag else None
        except ConstraintError:
            return None

    def _spread_by_tree(
        self,
        agreement: Agreement,
        parsed: ParsedSentence,
        old: Sequence[Word],
        new: list[Word],
        target: int,
        spreading: Tag,
    ) -> None:
        """Carry the features from the target to the words that depend on it, breadth first, changing `new`."""
        links = agreement.links(old)
        queue = deque([(target, spreading)])
        reached = {target}
        while queue:
            source, features = queue.popleft()
            followers = {}
            for position in range(len(old)):
                carried = only_features(features, links.get((source, position), ()))
                if carried and not _is_possessive_pronoun(old[position]):
                    followers[position] = carried, self._follower(old[position], carried)
            for position in parsed.predicate_nouns(source, self.needs_article):
                followers[position] = features, self._predicate_noun(old[position], features)
            for position in parsed.pronouns_for(source) if source == target else ():
                pronoun = self._pronoun(old[position], new[target], parsed.is_a_person(target))
                if pronoun:
                    followers[position] = only_features(pronoun.tag, OF_A_REFERENT), pronoun
                else:
                    reached.add(position)
            for position, (carried, follower) in followers.items():
                if position not in reached:
                    reached.add(position)
                    new[position] = follower or new[position]
                    queue.append((position, carried))

    def _spread_by_scorer(self, old: Sequence[Word], new: list[Word], target: int, spreading: Tag) -> None:
        """Change in `new`, nearest first, each word about whose tag the scorer clearly changes its mind."""
        others = [position for position in range(len(old)) if position != target]
        for position in sorted(others, key=lambda position: abs(position - target)):
            if follower := self._follower(old[position], spreading):
                before = self._log_odds(old, position, follower.tag, old[position].tag, target)
                after = self._log_odds(new, position, follower.tag, old[position].tag, target)
                if after - before >= LEAST_SHIFT and after >= LEAST_ODDS:
                    new[position] = follower

    def _follower(self, word: Word, features: Tag) -> Word | None:
        """Return the word with those of the features that it marks, or None if it has nothing to change."""
        wanted = only_features(features, features_of(word.tag).keys())
        return (
            None if word.tag.satisfies(wanted) else self._retagged(word, self.retagger.for_follower(word.tag, wanted))
        )

    def _predicate_noun(self, noun: Word, features: Tag) -> Word | None:
        """Return a predicate noun with the subject's number, and its gender if the corpus shows the noun in that."""
        gender = only_features(features, {"gender"})
        has_gender = any(tag.satisfies(gender) for tag in self.retagger.morphology.attested_tags(noun.lemma))
        return self._follower(noun, only_features(features, {"number", "gender"} if has_gender else {"number"}))

    def _pronoun(self, pronoun: Word, referent: Word, is_a_person: bool) -> Word | None:
        """Return a pronoun for a referent that has changed, or None if it stays, as `their` does for one `user`."""
        wanted = only_features(referent.tag, OF_A_REFERENT)
        lacks_gender = "gender" not in features_of(wanted) and has_value(referent.tag, POS, "noun", "propn")
        if lacks_gender and has_value(wanted, "number", "sing"):
            if is_a_person or has_value(referent.tag, POS, "propn"):
                return None
            neuters = (tag for tag in self.retagger.morphology.tagset.tags if has_value(tag, "gender", "neut"))
            wanted = joined_tag([wanted, only_features(next(neuters, wanted), {"gender"})])
        for features in (wanted, without_features(wanted, {"gender"}), only_features(wanted, {"person"})):
            if features and (tag := self.retagger.for_follower(pronoun.tag, features)):
                return self._retagged(pronoun, tag)
        return None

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


def _is_possessive_pronoun(word: Word) -> bool:
    """Tell whether a word takes its features from what it refers to, wherever it stands in the tree."""
    return "poss" in features_of(word.tag) and has_value(word.tag, POS, "pron")
