"""Analyzing any number of texts and sentences, in chunks, so that memory doesn't grow with the input."""

from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto

from fstmorph.context.agreement.parser import DependencyParser
from fstmorph.context.analysis import Analyzer
from fstmorph.context.batching import check_sentence, chunks
from fstmorph.runtime.errors import InputError
from fstmorph.text.sentence import Sentence


class _Role(Enum):
    """What a sentence in a chunk is to the item that the user gave."""

    WHOLE = auto()  # the item was this sentence
    PART = auto()  # a sentence of a text
    END = auto()  # an empty one, which follows the parts of a text


_END_OF_TEXT = _Role.END, Sentence(())


def analyze_all(
    analyzer: Analyzer,
    parser: DependencyParser | None,
    tokenize: Callable[[str], list[Sentence]],
    items: Iterable[str | Sentence],
) -> Iterator[Sentence | list[Sentence]]:
    """Yield each sentence analyzed, and for each text the list of its analyzed sentences.

    Only a text's sentences are parsed. The tree of a sentence that was given, or its lack of one, is the user's.
    """
    sentences_of_text: list[Sentence] = []
    for chunk in chunks(_tokenized(tokenize, items)):
        given = analyzer.analyzed([sentence for role, sentence in chunk if role is _Role.WHOLE])
        of_texts = analyzer.analyzed_text([sentence for role, sentence in chunk if role is _Role.PART], parser)
        for role, _ in chunk:
            if role is _Role.WHOLE:
                yield next(given)
            elif role is _Role.PART:
                sentences_of_text.append(next(of_texts))
            else:
                yield sentences_of_text
                sentences_of_text = []


def _tokenized(
    tokenize: Callable[[str], list[Sentence]], items: Iterable[str | Sentence]
) -> Iterator[tuple[_Role, Sentence]]:
    """Yield a sentence as it is, and a text as its sentences followed by `_END_OF_TEXT`."""
    for item in items:
        if isinstance(item, Sentence):
            check_analyzable(item)
            yield _Role.WHOLE, item
        else:
            for sentence in tokenize(item):
                yield _Role.PART, sentence
            yield _END_OF_TEXT


def check_analyzable(sentence: Sentence) -> None:
    """Raise an `InputError` if the sentence has slots, or is past a limit."""
    if sentence.slots:
        raise InputError("a word has no form, so it can't be analyzed. Inflect it first.", sentence.place)
    check_sentence(sentence)
