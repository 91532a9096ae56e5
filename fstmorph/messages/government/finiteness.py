"""Where a tense alone asks for a finite verb. `Tense=Pres` fits `having` too, but not in `Will {have} joined.`"""

from fstmorph.messages.government.tagged import TaggedSentence
from fstmorph.text.features import features_of

REACH = 30  # words that are looked at on each side, which keeps the time linear


def must_be_finite(sentence: TaggedSentence, position: int) -> bool:
    """Tell whether a slot has a tense and no verb form, and nothing in its sentence would let it be a participle."""
    asked = features_of(sentence.words[position].tag)
    if "tense" not in asked or "verbform" in asked:
        return False
    if position == 0 and sentence.is_question and sentence.may_be_auxiliary(0):
        return True
    before = position - 1
    while sentence.is_a(before, "adv", "part") and before > position - REACH:
        before -= 1
    if sentence.is_a(before, "adp", "sconj") or _takes_participle(sentence, before):
        return False
    others = [at for at in range(max(0, position - REACH), min(len(sentence), position + REACH)) if at != position]
    if sentence.is_a(before, "cconj"):  # it is like the verb that it is joined to
        return not any(at < position and sentence.has_value(at, "verbform", "part", "ger") for at in others)
    return not any(_may_be_main_verb(sentence, at, position) for at in others)


def _takes_participle(sentence: TaggedSentence, position: int) -> bool:
    """Tell whether a word is a verb, and no modal. In a treebank a modal has no tense."""
    is_modal = sentence.is_finite(position) and sentence.features(position).keys().isdisjoint(("tense", "mood"))
    return sentence.is_a(position, "verb") and not is_modal


def _may_be_main_verb(sentence: TaggedSentence, position: int, slot: int) -> bool:
    if not _takes_participle(sentence, position) or sentence.has_value(position, "verbform", "part", "ger"):
        return False
    if sentence.is_a(position - 1, "part", "adp") and not sentence.is_finite(position):  # as in `to go`
        return False
    is_its_participle = sentence.tags[slot].pos == "AUX" and sentence.after(slot + 1, "adv", "part") == position
    return not is_its_participle
