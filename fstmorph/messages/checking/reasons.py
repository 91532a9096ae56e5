"""Saying why a word has to be otherwise."""

from typing import NamedTuple

from fstmorph.lattice import Hypothesis
from fstmorph.messages.government.finding import Government
from fstmorph.messages.government.requirement import controlling_features
from fstmorph.messages.government.tagged import TaggedSentence
from fstmorph.messages.message import Message
from fstmorph.runtime.errors import shorten
from fstmorph.text.features import Features, conflict

DETERMINER_REACH = 6  # words before a noun
IN_WORDS = {
    "1": "first person",
    "2": "second person",
    "masc": "masculine",
    "fem": "feminine",
    "neut": "neuter",
    "sing": "singular",
    "plur": "plural",
    "dual": "dual",
    "part": "a participle",
    "inf": "an infinitive",
}


class Reason(NamedTuple):
    text: str
    is_certain: bool  # it names a word that plainly asks for the correction


def agreement_reason(
    message: Message, corrected: Hypothesis, position: int, auxiliary: int | None, government: Government
) -> Reason:
    """Return a sentence that names what the corrected word has to agree with, as far as that can be told."""
    forms = [word.form for word in corrected.sentence]
    sentence = TaggedSentence(message, 0, forms, corrected.tags, government.knowledge)
    features = sentence.features(position)
    if auxiliary is not None and not sentence.is_finite(position) and sentence.is_a(position, "verb"):
        return Reason(f"After {shorten(forms[auxiliary])}, the verb is {_described(features, 'verbform')}.", False)
    kind = _described(features, "person", "gender", "number") or "in another form"
    controller = _controller(sentence, position, government)
    if controller is None:
        return Reason(f"The words around it ask for it to be {kind}.", False)
    if sentence.is_a(controller, "cconj"):
        is_one_idea = sentence.is_a(controller + 1, "noun")  # it may be, as `bed and breakfast` is
        return Reason(f"Subjects that are joined by {shorten(forms[controller])} are {kind}.", not is_one_idea)
    asked = controlling_features(sentence.features(controller))
    is_certain = "number" in asked and not conflict(asked, features)
    return Reason(f"It must be {kind}, to agree with {shorten(message.text_at(controller))}.", is_certain)


def _described(features: Features, *names: str) -> str:
    return " ".join(IN_WORDS[value] for name in names for value in sorted(features.get(name, ())) if value in IN_WORDS)


def _controller(sentence: TaggedSentence, position: int, government: Government) -> int | None:
    """Return a noun's numeral or determiner, a verb's subject, or a modifier's noun."""
    if sentence.is_a(position, "noun"):
        for before in range(position - 1, position - 1 - DETERMINER_REACH, -1):
            if sentence.is_a(before, "num", "det") or sentence.text(before) in government.rules.numbers:
                return before
        return None
    if not sentence.parsed:
        return None
    if (subject := sentence.controllers.subject_of(position)) is not None:
        conjunction = sentence.controllers.conjunction_of(subject)
        return conjunction if conjunction is not None and sentence.has_value(position, "number", "plur") else subject
    distance = sentence.controllers.distance_from(position)
    return position + distance if distance else None
