"""A changed sentence as text, with the letter case and spacing that it came with."""

from dataclasses import replace

from fstmorph.morphology import Morphology
from fstmorph.runtime.unicode import normalize
from fstmorph.text.casing import Casing, first_word, in_capitals
from fstmorph.text.contractions import Contractions
from fstmorph.text.features import POS, has_value
from fstmorph.text.sentence import Sentence, Word


def written(old: Sentence, new: Sentence, morphology: Morphology, contractions: Contractions) -> str:
    alphabet, first, words, touched = morphology.alphabet, first_word(old), list(old.words), set()
    for at, (before, after) in enumerate(zip(old, new, strict=True)):
        if alphabet.lower(normalize(before.form)) != alphabet.lower(normalize(after.form)):
            words[at] = replace(after, form=alphabet.apply(_casing(before, after, at == first), after.form))
            touched.add(at)
    for at in _lost_articles(old, new, morphology):
        if at == first and words[at].form[0].isupper() and words[at + 1].form.islower():
            words[at + 1] = replace(words[at + 1], form=alphabet.apply(Casing.CAPITAL, words[at + 1].form))
        words[at] = replace(words[at], form="")
    whole = tuple(own for own in old.multiword_tokens if touched.isdisjoint(range(own.start, own.stop)))
    slots = tuple(replace(word, form="") if at in touched else word for at, word in enumerate(words))
    places = contractions.places(replace(old, words=slots, multiword_tokens=whole))
    sentence = contractions.applied(replace(old, words=tuple(words), multiword_tokens=whole), places)
    return old.space_before + "".join(form + space for form, space, _ in sentence.tokens() if form)


def _casing(before: Word, after: Word, is_first: bool) -> Casing:
    if in_capitals(before.form) and not in_capitals(before.lemma):
        return Casing.UPPER
    has_capital = before.form[0].isupper() and (is_first or len(before.form) > 1)  # that of `I` is its own
    return Casing.CAPITAL if has_capital and after.form.islower() else Casing.BASE


def _lost_articles(old: Sentence, new: Sentence, morphology: Morphology) -> list[int]:
    """An indefinite article that has no plural goes, as in `a cat` and `cats`."""
    lost, is_plural = [], False
    for at in reversed(range(len(new.words))):
        tag = new.words[at].tag
        if has_value(tag, POS, "det") and has_value(tag, "definite", "ind"):
            has_plural = any(has_value(own, "number", "plur") for own in morphology.attested_tags(new.words[at].lemma))
            lost += [at] * (is_plural and not has_plural)
        if has_value(tag, POS, "noun") and has_value(tag, "number", "plur"):
            is_plural |= not has_value(old.words[at].tag, "number", "plur")
        elif not (has_value(tag, POS, "adj", "adv", "noun") or has_value(tag, "verbform", "part")):
            is_plural = False
    return lost
