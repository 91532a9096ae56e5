"""Giving one word other features: the nearest tag that has them."""

from fstmorph.morphology import LearnedMorphology
from fstmorph.morphology.tag_kinds import NONSTANDARD, is_nonstandard
from fstmorph.runtime.frozen import frozen
from fstmorph.text.features import AGREEING, POS, features_of, without_features
from fstmorph.text.sentence import Word
from fstmorph.text.tags import Tag


@frozen(eq=False)
class Retagger:
    """Finds a word's new tag."""

    morphology: LearnedMorphology

    def for_target(self, word: Word, wanted: Tag) -> list[Tag]:
        """Return the nearest tags with the wanted features, for the word that a change names.

        If its tag has no such neighbour, its other analyses are tried: the tagger may have taken a verb for a noun.
        """
        analyses = self.morphology.look_up_form(word.form)
        for tag in (word.tag, *(analysis.tag for analysis in analyses if analysis.lemma == word.lemma)):
            if nearest := self._nearest(tag, wanted):
                return nearest
        return []

    def for_follower(self, tag: Tag, wanted: Tag) -> Tag | None:
        """Return the new tag of a word that agrees, or None if it has none.

        Besides the wanted change, it may lose or gain an agreeing feature, as `themselves` has no gender.
        """
        for neighbour in self._nearest(tag, wanted):
            in_both = features_of(tag).keys() & features_of(neighbour).keys()
            if _differing(tag, neighbour, wanted) <= (AGREEING - in_both) | NONSTANDARD:
                return neighbour
        return None

    def _nearest(self, tag: Tag, wanted: Tag) -> list[Tag]:
        """Return the tags of its part of speech that have the wanted features, and differ least in the others."""
        tagset = self.morphology.tagset
        tag = without_features(tag, NONSTANDARD)
        distances = {}
        for number in tagset.match(wanted).numbers:
            neighbour = tagset.tags[number]
            is_of_its_kind = neighbour.pos == tag.pos or POS in features_of(wanted)
            if neighbour.satisfies(wanted) and is_of_its_kind and not is_nonstandard(neighbour, wanted):
                differing = _differing(tag, neighbour, wanted)
                in_both = features_of(tag).keys() & features_of(neighbour).keys()
                # A feature counts once more if it changes its value, and once more if it isn't one that agrees.
                distances[neighbour] = len(differing) + len(differing & in_both) + len(differing - AGREEING)
        least = min(distances.values(), default=0)
        return [neighbour for neighbour, distance in distances.items() if distance == least]


def _differing(first: Tag, second: Tag, wanted: Tag) -> set[str]:
    """Return the names of the features in which two tags differ, other than the wanted ones."""
    first_features = features_of(first)
    second_features = features_of(second)
    names = (first_features.keys() | second_features.keys()) - features_of(wanted).keys()
    return {name for name in names if first_features.get(name) != second_features.get(name)}
