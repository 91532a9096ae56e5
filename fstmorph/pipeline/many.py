"""Inflecting or analyzing any number of texts and sentences, in chunks, so that memory doesn't grow with the input."""

import io
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto

from fstmorph.context.agreement.parser import DependencyParser
from fstmorph.context.analysis import Analyzer
from fstmorph.context.batching import check_sentence, chunks
from fstmorph.pipeline.assembly import Parts
from fstmorph.runtime.errors import InputError, Place
from fstmorph.text.sentence import Sentence


class _Role(Enum):
    """What a sentence in a chunk is to the item that the user gave."""

    WHOLE = auto()  # the item was this sentence
    PART = auto()  # a line or a sentence of a text
    END = auto()  # an empty one, which follows the parts of a text


_END_OF_TEXT = _Role.END, Sentence(())


def inflect_all(
    parts: Parts, parse: Callable[[str, Place], Sentence], named_items: Iterable[tuple[str, str | Sentence]]
) -> Iterator[str | Sentence]:
    """Yield each item with its slots filled. An item's name says in an error which one is meant."""
    lines: list[str] = []
    for chunk in chunks(_parsed_lines(parse, named_items)):
        with_slots = [sentence for _, sentence in chunk if sentence.slots]
        lattices = parts.decoder.lattices(with_slots) if with_slots else iter(())
        for role, sentence in chunk:
            filled = next(lattices).answer().sentence if sentence.slots else sentence
            if role is _Role.WHOLE:
                yield filled
            elif role is _Role.PART:
                lines.append(filled.text)
            else:
                yield "".join(lines)
                lines = []


def _parsed_lines(
    parse: Callable[[str, Place], Sentence], named_items: Iterable[tuple[str, str | Sentence]]
) -> Iterator[tuple[_Role, Sentence]]:
    """Yield a sentence as it is, and a text as its parsed lines followed by `_END_OF_TEXT`."""
    for name, item in named_items:
        if isinstance(item, Sentence):
            yield _Role.WHOLE, item
        elif isinstance(item, str):
            lines = io.StringIO(item, newline="").readlines()
            for number, line in enumerate(lines, 1):
                yield _Role.PART, parse(line, Place(name, number if len(lines) > 1 else 0))
            yield _END_OF_TEXT
        else:
            raise TypeError(f"inflect takes strings or sentences, not {type(item).__name__}")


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
        of_texts = analyzer.analyzed([sentence for role, sentence in chunk if role is _Role.PART], parser)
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
