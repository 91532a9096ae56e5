"""Sentences on their way to a scorer: checked against the limits, and grouped so that they batch well."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from fstmorph.runtime.errors import InputError, shorten
from fstmorph.runtime.limits import MAX_ALTERNATIVES, MAX_SENTENCE_WORDS, MAX_WORD_CHARACTERS
from fstmorph.text.sentence import Sentence

CHUNK_WORDS = 20_000  # enough to batch well, and few enough to bound the memory; a judgement
_Item = TypeVar("_Item")


def check_sentence(sentence: Sentence) -> None:
    """Raise an `InputError` if the sentence or a word of it is too long, or a word is blank or offers too much."""
    if len(sentence.words) > MAX_SENTENCE_WORDS:
        raise InputError(f"the sentence has over {MAX_SENTENCE_WORDS:,} words. Split it.", sentence.place)
    for word in sentence.words:
        if not (word.form or word.lemma):
            raise InputError("a word has neither form nor lemma. Give it one.", sentence.place)
        if len(word.alternatives) > MAX_ALTERNATIVES:
            raise InputError(f"a slot has over {MAX_ALTERNATIVES} alternatives. Offer fewer.", sentence.place)
        if word.lemma and (len(word.lemma) > MAX_WORD_CHARACTERS or len(word.form) > MAX_WORD_CHARACTERS):
            problem = f"the word {shorten(word.lemma)} has over {MAX_WORD_CHARACTERS:,} characters. Shorten it."
            raise InputError(problem, sentence.place)


def chunks(items: Iterable[tuple[_Item, Sentence]], words: int = CHUNK_WORDS) -> Iterator[list[tuple[_Item, Sentence]]]:
    """Group sentences, each paired with whatever the caller needs to keep, into lists of about this many words."""
    chunk = []
    size = 0
    for item, sentence in items:
        chunk.append((item, sentence))
        size += len(sentence.words) + 1  # empty sentences must fill a chunk too
        if size >= words:
            yield chunk
            chunk = []
            size = 0
    if chunk:
        yield chunk
