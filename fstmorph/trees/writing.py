"""From a tree's words to text: spacing, a first capital, and the inflector's forms for the slots.

A tree keeps no spaces, so they are put back by the look of the words: `it`, `'s`, `(`, `$`, `5`, `)` and `.` become
`It's ($5).`
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from fstmorph.text.casing import Alphabet, Casing, first_word
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tokenizer.treebank import LEANS_LEFT, LEANS_RIGHT

if TYPE_CHECKING:
    from fstmorph.pipeline.model import Model

# Signs that touch their neighbour, beyond the punctuation and clitics of LEANS_RIGHT and LEANS_LEFT.
NO_SPACE_AFTER = frozenset("“‘„«$€£/")
NO_SPACE_BEFORE = frozenset("”’'»%/")
# It both opens and closes, so its side is told by counting.
STRAIGHT_QUOTE = '"'


class SlotWord(str):
    """A word such as `{do:Tense=Past}` that a rule made, for the inflector to fill.

    It is a string, so that it can be a word of a tree. The same letters in the input are a plain `str`, and only text.
    """

    lemma: str
    constraint: str

    @staticmethod
    def of(lemma: str, constraint: str) -> "SlotWord":
        """Return the slot for a lemma and a constraint on its tag, which may be empty."""
        # A colon follows a lemma that has one, so that the lemma's end is not read as a constraint.
        inside_braces = f"{lemma}:{constraint}" if constraint or ":" in lemma else lemma
        word = SlotWord("{" + inside_braces + "}")
        word.lemma = lemma
        word.constraint = constraint
        return word


def written(sentences: Sequence[Sequence[str]], capitals: Sequence[bool], model: "Model | None") -> Iterator[str]:
    """Yield each sentence's words as running text.

    `capitals` says for each sentence whether it starts with a capital. The model inflects the slots. With no model, a
    slot stays as it is written.
    """
    spaced = [_spaced_sentence(words, model) for words in sentences]
    inflected = model.inflect(spaced) if model else spaced
    for sentence, has_capital in zip(inflected, capitals, strict=True):
        yield _capitalized(sentence).text if has_capital else sentence.text


def _spaced_sentence(words: Sequence[str], model: "Model | None") -> Sentence:
    """Return the words as a sentence with spaces. If there is a model, each `SlotWord` becomes a slot of it."""
    spaced_words = []
    is_in_quotes = False
    for word, next_word in pairwise([*words, ""]):
        if word == STRAIGHT_QUOTE:
            is_in_quotes = not is_in_quotes
        space = " " if _has_space_between(word, next_word, is_in_quotes) else ""
        if model and isinstance(word, SlotWord):
            spaced_words.append(Word("", word.lemma, model.tagset.parse_constraint(word.constraint), space))
        else:
            spaced_words.append(Word(word, space_after=space))
    return Sentence(tuple(spaced_words), typed=True)


def _has_space_between(word: str, next_word: str, is_in_quotes: bool) -> bool:
    """Return whether a space follows `word`. After a sentence's last word, `next_word` is empty."""
    if not next_word:
        return False
    if is_in_quotes and STRAIGHT_QUOTE in (word, next_word):
        return False
    if word in NO_SPACE_AFTER or next_word in NO_SPACE_BEFORE:
        return False
    return not (LEANS_RIGHT.fullmatch(word) or LEANS_LEFT.fullmatch(next_word))


def _capitalized(sentence: Sentence) -> Sentence:
    """Return the sentence with a capital on its first word, if that word is all in small letters."""
    words = list(sentence.words)
    first = first_word(sentence)
    if words and words[first].form.islower():
        words[first] = replace(words[first], form=Alphabet().apply(Casing.CAPITAL, words[first].form))
    return replace(sentence, words=tuple(words))
