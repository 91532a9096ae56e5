"""A treebank as running text, with the places where it cuts that."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise

import regex

from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tokenizer.tokens import Token

MAX_WORDS = 300_000  # more would teach little
LEANS_LEFT = regex.compile(r"[-.,;:!?)\]]+|\p{L}?['’]\p{L}{1,2}")
LEANS_RIGHT = regex.compile(r"[-(\[]|\p{L}+['’]")


@dataclass(frozen=True)
class Treebank:
    """`spans` has each token's start and stop, and its words if they are several."""

    text: str
    spans: dict[tuple[int, int], tuple[str, ...]]
    sentence_starts: list[int]
    paragraph_starts: list[int]

    @staticmethod
    def of(sentences: Sequence[Sentence]) -> "Treebank":
        has_spacing = any(not word.space_after for sentence in sentences for word in sentence.words)
        spans: dict[tuple[int, int], tuple[str, ...]] = {}
        pieces, sentence_starts, paragraph_starts, offset = [], [], [], 0
        for sentence in sentences:
            if len(spans) > MAX_WORDS:
                break
            sentence_starts.append(offset)
            paragraph_starts += [offset] * sentence.starts_paragraph
            for form, space, words in (sentence if has_spacing else _with_usual_spacing(sentence)).tokens():
                pieces += [form or "_", space]
                spans[offset, offset + len(pieces[-2])] = tuple(word.form or "_" for word in words) * (len(words) > 1)
                offset += len(pieces[-2]) + len(space)
        return Treebank("".join(pieces), spans, sentence_starts, paragraph_starts)

    @cached_property
    def cuts(self) -> set[int]:
        return {bound for span in self.spans for bound in span}

    def words(self, token: Token) -> tuple[str, ...]:
        return self.spans.get((token.start, token.start + len(token.form)), ())

    def pieces(self, token: Token) -> list[str]:
        """One of our tokens, as the treebank cuts it."""
        inner = (at for at in range(1, len(token.form)) if token.start + at in self.cuts)
        return [token.form[start:stop] for start, stop in pairwise([0, *inner, len(token.form)])]

    def paragraphs(self, tokens: Sequence[Token]) -> Iterator[list[list[Token]]]:
        for _, own in groupby(tokens, lambda token: bisect_left(self.paragraph_starts, token.start + 1)):
            yield [
                list(run) for _, run in groupby(own, lambda token: bisect_left(self.sentence_starts, token.start + 1))
            ]


def _with_usual_spacing(sentence: Sentence) -> Sentence:
    """For a corpus that puts a space after every word."""

    def spaced(word: Word, following: Word) -> Word:
        return (
            replace(word, space_after="")
            if LEANS_RIGHT.fullmatch(word.form) or LEANS_LEFT.fullmatch(following.form)
            else word
        )

    return replace(sentence, words=(*(spaced(*pair) for pair in pairwise(sentence.words)), sentence.words[-1]))
