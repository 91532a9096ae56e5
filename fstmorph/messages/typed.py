"""From a line of typed text with slots to a sentence: tokens, spacing, constraints and sentence breaks.

`two {cat:Number=Plur} sit` becomes the words `two` and `sit` around a slot, which is a word with a lemma and a
constraint but no form. The spacing is kept, so that the text comes back as it was typed.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.limits import MAX_SENTENCE_WORDS
from fstmorph.runtime.texts import IS_SPACE
from fstmorph.runtime.unicode import LAYOUT_MARKS, without_invisibles
from fstmorph.text.corpus.text import TypedSlot, split_slots
from fstmorph.text.sentence import MultiwordToken, Sentence, Word
from fstmorph.text.spacing import has_space_after
from fstmorph.text.tagset import Tagset
from fstmorph.text.tokenizer import Tokenizer
from fstmorph.text.tokenizer.splitting import LINE_BREAK
from fstmorph.text.typed_case import CLOSERS, has_full_stop

# What may stand between a slot and a word: white space, and invisible characters.
SPACING = LAYOUT_MARKS + "".join(map(chr, IS_SPACE.nonzero()[0]))


def parse_text(
    text: str, place: Place, tokenizer: Tokenizer, tagset: Tagset, is_lemma: Callable[[str], bool]
) -> Sentence:
    """Tokenize the text between the slots, and read each slot's lemma and constraint."""
    words: list[Word] = []
    multiword_tokens: list[MultiwordToken] = []
    space_before = ""
    for piece in split_slots(text, place):
        if isinstance(piece, TypedSlot):
            words.append(slot_word(piece, tagset, is_lemma))
        else:
            # Invisible characters around a slot count as spacing, so that they don't part it from its context.
            inner = piece.strip(SPACING)
            leading_space = piece[: len(piece) - len(piece.lstrip(SPACING))]
            tokens = tokenizer.columns(inner, most=MAX_SENTENCE_WORDS + 1)
            if inner:
                tokens.spaces[-1] = piece[len(leading_space) + len(inner) :]
            plain = tokens.as_sentence()
            if words:
                words[-1] = replace(words[-1], space_after=leading_space)
            else:
                space_before = leading_space
            for token in plain.multiword_tokens:
                multiword_tokens.append(replace(token, start=token.start + len(words), stop=token.stop + len(words)))
            words += [Word(word.form, space_after=word.space_after) for word in plain.words]
        if len(words) > MAX_SENTENCE_WORDS:
            raise InputError(f"the line has over {MAX_SENTENCE_WORDS:,} words. Put each sentence on a line.", place)
    inside_tokens = {position for token in multiword_tokens for position in range(token.start + 1, token.stop)}
    breaks = [
        position
        for position in range(1, len(words))
        if position not in inside_tokens and _starts_sentence(words, position)
    ]
    return Sentence(tuple(words), space_before, tuple(multiword_tokens), typed=True, breaks=tuple(breaks), place=place)


def slot_word(slot: TypedSlot, tagset: Tagset, is_lemma: Callable[[str], bool]) -> Word:
    """Make the word for a slot. A slash parts alternative lemmas, unless the model lists a lemma with it."""
    lemmas = [slot.lemma] if "/" in slot.lemma and is_lemma(slot.lemma) else slot.lemmas
    lemmas = [without_invisibles(lemma) for lemma in lemmas]
    constraint = tagset.parse_constraint(slot.constraint, slot.place)
    return Word("", "/".join(lemmas), constraint, space_after="", alternatives=tuple(lemmas) if len(lemmas) > 1 else ())


def _starts_sentence(words: Sequence[Word], position: int) -> bool:
    """Return whether a word follows a line break, or follows a full stop and a space and isn't in lower case."""
    word = words[position]
    previous = words[position - 1]
    if LINE_BREAK.search(previous.space_after):
        return True
    if not has_space_after(previous) or without_invisibles(word.form)[:1].islower():
        return False
    # A slot after a closing quote mostly goes on with the sentence: "Why?" {ask} Kim.
    if word.is_slot and previous.form in CLOSERS and words[position - 2].form != ".":
        return False
    return has_full_stop(words, position)
