"""A treebank as running text, with the places where it cuts that into tokens, sentences and paragraphs.

A tokenizer is learned by running it on this text, and comparing its tokens with the treebank's.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby, pairwise

import regex

from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.unicode import without_invisibles
from fstmorph.text.sentence import Sentence
from fstmorph.text.tokenizer.tokens import Token

MAX_TOKENS = 300_000  # more would teach little; a judgement
LEANS_LEFT = regex.compile(r"[-.,;:!?)\]]+|\p{L}?['’]\p{L}{1,2}")  # usually has no space before it, as `,` and `n't`
LEANS_RIGHT = regex.compile(r"[-(\[]|\p{L}+['’]")  # usually has no space after it, as `(` and `l'`

Span = tuple[int, int]  # a start and a stop in the text


@frozen()
class Treebank:
    """The text of a treebank, and how the treebank cuts it.

    Attributes:
        text: The sentences, end to end, without the invisible characters that rules never see.
        spans: Each token's span, with its words if they are several.
        sentence_starts: The offset of each sentence.
        paragraph_starts: The offset of each sentence that is marked as starting a paragraph.
    """

    text: str
    spans: dict[Span, tuple[str, ...]]
    sentence_starts: list[int]
    paragraph_starts: list[int]

    @staticmethod
    def of(sentences: Sequence[Sentence]) -> "Treebank":
        """Write the sentences out as text. If they don't record their spacing, it is guessed."""
        has_spacing = any(not word.space_after for sentence in sentences for word in sentence.words)
        pieces = []
        spans: dict[Span, tuple[str, ...]] = {}
        sentence_starts = []
        paragraph_starts = []
        offset = 0
        for sentence in sentences:
            if len(spans) > MAX_TOKENS:
                break
            sentence_starts.append(offset)
            if sentence.starts_paragraph:
                paragraph_starts.append(offset)
            spaced = sentence if has_spacing else _with_usual_spacing(sentence)
            for form, space, words in spaced.tokens():
                written = without_invisibles(form) or "_"  # in a corpus, a slot is an underscore
                stop = offset + len(written)
                parts = tuple(without_invisibles(word.form) or "_" for word in words) if len(words) > 1 else ()
                spans[offset, stop] = parts
                pieces += [written, space]
                offset = stop + len(space)
        return Treebank("".join(pieces), spans, sentence_starts, paragraph_starts)

    @cached_property
    def cuts(self) -> set[int]:
        """The offsets at which a token starts or stops."""
        return {bound for span in self.spans for bound in span}

    def words(self, token: Token) -> tuple[str, ...]:
        """Return the treebank's words for a tokenizer's token, or none unless it is a multiword token there."""
        return self.spans.get(token.span, ())

    def pieces(self, token: Token) -> list[str]:
        """Cut a tokenizer's token wherever the treebank cuts the text."""
        inner_cuts = [index for index in range(1, len(token.form)) if token.start + index in self.cuts]
        return [token.form[start:stop] for start, stop in pairwise([0, *inner_cuts, len(token.form)])]

    def paragraphs(self, tokens: Sequence[Token]) -> Iterator[list[list[Token]]]:
        """Group a tokenizer's tokens as the treebank does, and yield each paragraph as a list of sentences."""
        for paragraph in _grouped(tokens, self.paragraph_starts):
            yield _grouped(paragraph, self.sentence_starts)


def _grouped(tokens: Iterable[Token], starts: list[int]) -> list[list[Token]]:
    """Split the tokens into runs, with a new one from each of these offsets on."""
    return [list(run) for _, run in groupby(tokens, lambda token: bisect_right(starts, token.start))]


def _with_usual_spacing(sentence: Sentence) -> Sentence:
    """Remove the spaces that text wouldn't have, from a sentence that has one after every word."""
    words = list(sentence.words)
    for index, (word, following) in enumerate(pairwise(sentence.words)):
        if LEANS_RIGHT.fullmatch(word.form) or LEANS_LEFT.fullmatch(following.form):
            words[index] = replace(word, space_after="")
    return replace(sentence, words=tuple(words))
