"""From a line of text with slots to a sentence: tokens, spacing, constraints and sentence breaks."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.limits import MAX_SENTENCE_WORDS
from fstmorph.text.corpus.text import TypedSlot, split_slots
from fstmorph.text.sentence import MultiwordToken, Sentence, Word
from fstmorph.text.tagset import Tagset
from fstmorph.text.tokenizer import Tokenizer
from fstmorph.text.tokenizer.splitting import LINE_BREAK
from fstmorph.text.typed_case import CLOSERS, has_full_stop


def parse_text(
    text: str, place: Place, tokenizer: Tokenizer, tagset: Tagset, is_lemma: Callable[[str], bool]
) -> Sentence:
    words: list[Word] = []
    multiword: list[MultiwordToken] = []
    space_before = ""
    for piece in split_slots(text, place):
        if isinstance(piece, TypedSlot):
            words.append(slot_word(piece, tagset, is_lemma))
        else:
            plain = tokenizer.columns(piece, most=MAX_SENTENCE_WORDS + 1).as_sentence()
            space = piece[: len(piece) - len(piece.lstrip())]
            if words:
                words[-1] = replace(words[-1], space_after=space)
            else:
                space_before = space
            multiword += [
                replace(own, start=own.start + len(words), stop=own.stop + len(words)) for own in plain.multiword_tokens
            ]
            words += [Word(word.form, space_after=word.space_after) for word in plain.words]
        if len(words) > MAX_SENTENCE_WORDS:
            raise InputError(f"the line has over {MAX_SENTENCE_WORDS:,} words. Put each sentence on a line.", place)
    inside = {at for token in multiword for at in range(token.start + 1, token.stop)}
    breaks = tuple(index for index in range(1, len(words)) if index not in inside and _starts_sentence(words, index))
    return Sentence(tuple(words), space_before, tuple(multiword), typed=True, breaks=breaks, place=place)


def slot_word(slot: TypedSlot, tagset: Tagset, is_lemma: Callable[[str], bool]) -> Word:
    """A lemma that the model lists with its slash stays whole."""
    lemmas = [slot.lemma] if "/" in slot.lemma and is_lemma(slot.lemma) else slot.lemmas
    constraint = tagset.parse_constraint(slot.constraint, slot.place)
    return Word("", "/".join(lemmas), constraint, "", tuple(lemmas) if len(lemmas) > 1 else ())


def _starts_sentence(words: Sequence[Word], index: int) -> bool:
    space = words[index - 1].space_after
    if LINE_BREAK.search(space):
        return True
    # A slot after a closing quote mostly goes on with the sentence: "Why?" {ask} Kim.
    quoted = words[index].is_slot and words[index - 1].form in CLOSERS and words[index - 2].form != "."
    return bool(space) and not words[index].form[:1].islower() and not quoted and has_full_stop(words, index)
