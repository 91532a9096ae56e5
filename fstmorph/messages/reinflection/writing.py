"""A changed sentence as text, with the letter case and spacing that it came with."""

from dataclasses import replace

from fstmorph.morphology import LearnedMorphology
from fstmorph.runtime.unicode import LAYOUT_MARKS, normalize
from fstmorph.text.casing import Casing, first_word, in_capitals
from fstmorph.text.contractions import Contractions
from fstmorph.text.features import POS, has_value
from fstmorph.text.sentence import Sentence, Word


def written(old: Sentence, new: Sentence, morphology: LearnedMorphology, contractions: Contractions) -> str:
    """Return the text of the old sentence with the new one's changed forms in it."""
    alphabet = morphology.alphabet
    first = first_word(old)
    words = list(old.words)
    changed = set()
    for position, (before, after) in enumerate(zip(old, new, strict=True)):
        if alphabet.lower(normalize(before.form)) != alphabet.lower(normalize(after.form)):
            casing = _casing(before, after, is_first=position == first)
            words[position] = replace(after, form=_with_marks_of(before.form, alphabet.apply(casing, after.form)))
            changed.add(position)
    for position in _lost_articles(old, new, morphology):
        article, following = words[position : position + 2]
        if position == first and normalize(article.form)[0].isupper() and following.form.islower():
            capitalized = alphabet.apply(Casing.CAPITAL, following.form.strip(LAYOUT_MARKS))
            following = replace(following, form=_with_marks_of(following.form, capitalized))
        words[position + 1] = replace(following, form=_with_marks_of(article.form, "") + following.form)
        words[position] = replace(article, form="")

    # A changed word leaves its contraction, and may enter another just as a slot may.
    kept_tokens = tuple(token for token in old.multiword_tokens if changed.isdisjoint(range(token.start, token.stop)))
    as_slots = tuple(replace(word, form="") if position in changed else word for position, word in enumerate(words))
    places = contractions.places(replace(old, words=as_slots, multiword_tokens=kept_tokens))
    sentence = contractions.contracted(replace(old, words=tuple(words), multiword_tokens=kept_tokens), places)
    return old.space_before + "".join(form + space for form, space, _ in sentence.tokens() if form)


def _with_marks_of(old_form: str, new_form: str) -> str:
    """Return the new form between the invisible characters that stood at the old one's edges."""
    start = len(old_form) - len(old_form.lstrip(LAYOUT_MARKS))
    stop = len(old_form.rstrip(LAYOUT_MARKS))
    return old_form[:start] + new_form + old_form[max(start, stop) :]


def _casing(before: Word, after: Word, is_first: bool) -> Casing:
    """Return the letter case that a new form takes over from the word that it replaces."""
    form = normalize(before.form)
    if in_capitals(form) and not in_capitals(before.lemma):
        return Casing.UPPER
    has_capital = form[0].isupper() and (is_first or len(form) > 1)  # that of `I` stays with `I`
    return Casing.CAPITAL if has_capital and after.form.islower() else Casing.BASE


def _lost_articles(old: Sentence, new: Sentence, morphology: LearnedMorphology) -> list[int]:
    """Return the positions of the indefinite articles that go, as `a` does when `a cat` becomes `cats`."""
    lost = []
    precedes_new_plural = False
    for position in reversed(range(len(new.words))):
        word = new.words[position]
        if precedes_new_plural and has_value(word.tag, POS, "det") and has_value(word.tag, "definite", "ind"):
            has_plural = any(has_value(tag, "number", "plur") for tag in morphology.attested_tags(word.lemma))
            if not has_plural:
                lost.append(position)
        if has_value(word.tag, POS, "noun") and has_value(word.tag, "number", "plur"):
            if not has_value(old.words[position].tag, "number", "plur"):
                precedes_new_plural = True
        elif not (has_value(word.tag, POS, "adj", "adv", "noun") or has_value(word.tag, "verbform", "part")):
            precedes_new_plural = False  # the noun phrase starts after this word
    return lost
