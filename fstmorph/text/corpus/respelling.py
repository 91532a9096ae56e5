"""Spelling a corpus's multiword token again, once a slot among its words is filled.

With `did` for the slot, `don't` becomes `didn't`. With `la`, `del` has no spelling, and becomes the tokens `de la`.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from fstmorph.text.corpus.record import Record
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tokenizer import Tokenizer


def respelled(record: Record, sentence: Sentence, tokenizer: Tokenizer) -> Sentence:
    """Return the filled `sentence` with each of the record's open tokens spelled, or else with its words apart."""
    if not record.open_tokens:
        return sentence
    words = list(sentence.words)
    tokens = list(sentence.multiword_tokens)
    for token, _ in record.open_tokens:
        forms = [word.form for word in words[token.start : token.stop]]
        spelling = _spelling(token.form, record.sentence.words[token.start : token.stop], forms, tokenizer)
        if spelling:
            tokens.append(replace(token, form=spelling))
        else:
            for index in range(token.start, token.stop - 1):
                words[index] = replace(words[index], space_after=" ")
    tokens.sort(key=lambda token: token.start)
    return replace(sentence, words=tuple(words), multiword_tokens=tuple(tokens))


def _spelling(old_token: str, asked: Sequence[Word], forms: list[str], tokenizer: Tokenizer) -> str | None:
    """Return how the forms are written as one token, or None if nothing shows that they can be.

    Args:
        old_token: What the token's line had for its form, which may be right, out of date, or just `_`.
        asked: Its words as they were read, with the slots.
        forms: Their forms, with the slots filled.
        tokenizer: The model's, which knows the tokens of its language.
    """
    joined = "".join(forms)
    if any(map(str.isspace, joined)):
        return None
    old_words = tokenizer.words(old_token)
    if _are_same(old_words, forms) or _bare(old_token) == _bare(joined):
        return old_token
    if len(forms) == 2 and (contraction := tokenizer.contractions.token(*forms)):
        return contraction
    if _are_same(tokenizer.words(joined), forms):
        return joined
    # The old token may itself show that its words are simply joined: as `dar_` does, or as `darle` does before `le`.
    if old_token == "".join(word.form or "_" for word in asked):
        return joined
    clitics = asked[1:]
    if len(old_words) > 1 or any(clitic.is_slot for clitic in clitics):
        return None
    return joined if _bare(old_token).endswith(_bare("".join(forms[1:]))) else None


def _are_same(words: Sequence[str], forms: Sequence[str]) -> bool:
    return [word.lower() for word in words] == [form.lower() for form in forms]


def _bare(text: str) -> str:
    """Return the text without capitals and accents, since joining can add an accent: `da`, `me`, `lo` is `dámelo`."""
    decomposed = unicodedata.normalize("NFD", text.lower())
    return "".join(character for character in decomposed if not unicodedata.combining(character))
