"""Reading several corpora as one, which follows the conventions of the first."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, cast

from fstmorph.runtime.errors import InputError, did_you_mean, shorten
from fstmorph.runtime.files import PathLike, read_lines
from fstmorph.text.corpus import Corpus
from fstmorph.text.sentence import Sentence
from fstmorph.training import corpora
from fstmorph.training.conventions import in_conventions_of


class Pool(NamedTuple):
    """The sentences of all the corpora. Those of the first corpus come first."""

    sentences: list[Sentence]
    first_size: int


def first_and_others(corpus: Corpus | Sequence[PathLike]) -> tuple[Corpus, list[PathLike]]:
    """Tell a list of paths from one corpus, which may be a list of sentences."""
    if isinstance(corpus, list | tuple) and corpus and all(isinstance(path, str | os.PathLike) for path in corpus):
        return corpus[0], list(corpus[1:])
    return cast(Corpus, corpus), []


def pooled(
    first: list[Sentence], others: Sequence[PathLike], split_by: str | None, format: str | None, encoding: str
) -> Pool:
    """Add further corpora to the first one's sentences. With `split_by`, that comment names each sentence's corpus."""
    parts = [first]
    parts += [corpora.usable(corpora.read_corpus(path, format, encoding), "the corpus", path) for path in others]
    if split_by:
        parts = _by_comment([sentence for part in parts for sentence in part], split_by, encoding)
    converted = [sentence for part in parts[1:] for sentence in in_conventions_of(parts[0], part)]
    return Pool([*parts[0], *converted], len(parts[0]))


def _by_comment(sentences: Sequence[Sentence], split_by: str, encoding: str) -> list[list[Sentence]]:
    """Group sentences by the value of a comment, in the order that the values come. `source=GSD` puts that first."""
    name, _, first_value = (text.strip() for text in split_by.partition("="))
    sources = dict.fromkeys(sentence.place.source for sentence in sentences)
    values = {source: _comment_values(source, name, encoding) for source in sources if source}
    groups = defaultdict(list)
    for sentence in sentences:
        value = values.get(sentence.place.source, {}).get(sentence.place.line)
        if value is None:
            problem = f"this sentence has no comment {shorten(f'# {name} = ...')}, which would name its corpus."
            raise InputError(f"{problem} Add one, or give each corpus as a file.", sentence.place)
        groups[value].append(sentence)
    if first_value and first_value not in groups:
        advice = did_you_mean(first_value, groups) or f" The first sentence has {shorten(next(iter(groups)))}."
        raise InputError(f"no sentence has {shorten(f'# {name} = {first_value}')}.{advice}")
    return [groups[value] for value in sorted(groups, key=lambda value: value != first_value)]


def _comment_values(path: str, name: str, encoding: str) -> dict[int, str]:
    """Return the value of a sentence's first comment of this name, by the numbers of its lines from there on."""
    comment = re.compile(rf"#\s*{re.escape(name)}\s*=(.*)")
    values = {}
    start = 1
    for number, line in read_lines(path, encoding):
        if not line.strip():
            start = number + 1
        elif start not in values and (match := comment.match(line)):
            values.update(dict.fromkeys(range(start, number + 1), match[1].strip()))
        elif start in values:
            values[number] = values[start]
    return values
