"""From a tree's words to text: spacing, a first capital, and the inflector's forms for the slots."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from fstmorph.text.casing import Alphabet, Casing, first_word
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tokenizer.treebank import LEANS_LEFT, LEANS_RIGHT

if TYPE_CHECKING:
    from fstmorph.pipeline.model import Model

OPENERS, CLOSERS = frozenset("“‘„«$€£/"), frozenset("”’'»%/")


class SlotWord(str):
    """A word such as `{do:Tense=Past}` that a rule made. The same letters in the input are only text."""

    lemma: str
    constraint: str

    @staticmethod
    def of(lemma: str, constraint: str) -> "SlotWord":
        word = SlotWord(f"{{{lemma}{':' * bool(constraint or ':' in lemma)}{constraint}}}")
        word.lemma, word.constraint = lemma, constraint
        return word


def written(sentences: Sequence[Sequence[str]], capitals: Sequence[bool], model: "Model | None") -> Iterator[str]:
    """With no model, a slot stays as it is written."""
    spaced = [_sentence(words, model) for words in sentences]
    for sentence, has_capital in zip(model.inflect(spaced) if model else spaced, capitals, strict=True):
        words, first = list(sentence.words), first_word(sentence)
        if has_capital and words and words[first].form.islower():
            words[first] = replace(words[first], form=Alphabet().apply(Casing.CAPITAL, words[first].form))
        yield replace(sentence, words=tuple(words)).text


def _sentence(words: Sequence[str], model: "Model | None") -> Sentence:
    made, quotes = [], 0
    for word, following in pairwise([*words, ""]):
        quotes += word == '"'
        is_quoted = quotes % 2 and '"' in (word, following)
        leans = (
            word in OPENERS or following in CLOSERS or LEANS_RIGHT.fullmatch(word) or LEANS_LEFT.fullmatch(following)
        )
        space = "" if is_quoted or leans or not following else " "
        if model and isinstance(word, SlotWord):
            made.append(Word("", word.lemma, model.tagset.parse_constraint(word.constraint), space))
        else:
            made.append(Word(word, space_after=space))
    return Sentence(tuple(made), typed=True)
