"""One word with other features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fstmorph.context.agreement import AGREEING
from fstmorph.morphology import Morphology
from fstmorph.text.features import POS, features_of, has_value
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.spacing import BoundForms
from fstmorph.text.tags import Tag


@dataclass(frozen=True, eq=False)
class Retagger:
    morphology: Morphology
    bound_forms: BoundForms

    def for_target(self, word: Word, wanted: Tag) -> list[Tag]:
        """If its own tag has no such neighbour, the tagger may have taken a verb for a noun."""
        others = (own.tag for own in self.morphology.look_up_form(word.form) if own.lemma == word.lemma)
        return next(filter(None, (self._nearest(tag, wanted) for tag in (word.tag, *others))), [])

    def for_follower(self, tag: Tag, wanted: Tag) -> Tag | None:
        """It may lose or gain an agreeing feature, as `themselves` has no gender, but changes no other."""
        own = features_of(tag)
        for other in self._nearest(tag, wanted):
            differing = _differing(tag, other, wanted)
            if differing <= AGREEING - (own.keys() & features_of(other).keys()):
                return other
        return None

    def _nearest(self, tag: Tag, wanted: Tag) -> list[Tag]:
        """The tags of its part of speech that have the wanted features, and differ least in the others."""
        tagset, distances = self.morphology.tagset, {}
        for other in (tagset.tags[number] for number in tagset.match(wanted).numbers):
            if other.satisfies(wanted) and (other.pos == tag.pos or POS in features_of(wanted)):
                both, names = features_of(tag).keys() & features_of(other).keys(), _differing(tag, other, wanted)
                distances[other] = len(names) + len(names & both) + len(names - AGREEING)
        return [other for other, distance in distances.items() if distance == min(distances.values())]

    def respelled(self, words: Sequence[Word], at: int, tag: Tag) -> Word:
        """A pronoun may take another lemma, as `she` does `they`. A clitic stays one if it can."""
        word, morphology = replace(words[at], tag=tag), self.morphology
        if has_value(tag, POS, "pron") and tag not in morphology.attested_tags(word.lemma):
            word = replace(word, lemma=next(iter(morphology.lemmas_with(tag)), word.lemma))
        before = self.bound_forms.fit(Sentence(tuple(words)), at, word.form)
        sentence = Sentence((*words[:at], word, *words[at + 1 :]))
        forms = morphology.generate(word.lemma, [tag])[0]
        fits = {own.form: self.bound_forms.fit(sentence, at, own.form) for own in forms}
        return replace(word, form=max(fits, key=lambda form: (fits[form] >= 0, fits[form] == before)))


def _differing(tag: Tag, other: Tag, wanted: Tag) -> set[str]:
    own, has = features_of(tag), features_of(other)
    return {name for name in (own.keys() | has.keys()) - features_of(wanted).keys() if own.get(name) != has.get(name)}
