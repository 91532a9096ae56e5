"""Raw text with predicted lemmas, tags and trees, on disk in small shards, so that any amount of it fits in memory.

For inflection such text is nearly as good as a treebank: its forms are real, and only the rest is guessed.
"""

import gzip
import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from fstmorph.context.agreement.parser import DependencyParser
from fstmorph.runtime.files import writing
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tags import Tag

SHARD_WORDS = 10_000  # small, so that the few shards in memory at once come from all over the text

Labeller = Callable[[Sequence[Sequence[str]]], tuple[list[str], list[Tag]]]  # as `Tagger.best`


class Teaching(NamedTuple):
    """A better labeller than the model, which is too slow to label more than a share of a long text."""

    labeller: Labeller
    share: float

    def takes(self, shard_number: int) -> bool:
        """Return whether a shard is the teacher's. Its shards are spread evenly, and the first is one of them."""
        return math.ceil((shard_number + 1) * self.share) > math.ceil(shard_number * self.share)


class Shard(NamedTuple):
    """Some sentences, as a gzipped JSON list of their lengths, forms, lemmas, tags, heads and relations."""

    path: Path
    words: int
    is_taught: bool  # a teacher labelled it, and not the model

    def read(self) -> list[Sentence]:
        lengths, *columns = json.loads(gzip.decompress(self.path.read_bytes()))
        words = (
            Word(form, lemma, Tag.parse(tag), head=head, relation=relation)
            for form, lemma, tag, head, relation in zip(*columns, strict=True)
        )
        return [Sentence(tuple(islice(words, length))) for length in lengths]


def label(
    sentences: Iterable[list[str]],
    labeller: Labeller,
    teaching: Teaching | None,
    parser: DependencyParser | None,
    folder: Path,
    report: Callable[[], None],
) -> list[Shard]:
    """Label the sentences into a folder, skipping the shards that are there already. `report` is called after each."""
    folder.mkdir(exist_ok=True)
    shards = []
    for number, shard_sentences in enumerate(_in_shards(sentences)):
        path = folder / f"{number}.json.gz"
        by_teacher = teaching.labeller if teaching and teaching.takes(number) else None
        forms = [form for sentence in shard_sentences for form in sentence]
        if not path.exists():
            lemmas, tags = (by_teacher or labeller)(shard_sentences)
            lengths = list(map(len, shard_sentences))
            trees = parser.parse_all(forms, tags, lengths) if parser else ([None] * len(forms), [""] * len(forms))
            with writing(path) as stream:
                stream.write(json.dumps([lengths, forms, lemmas, list(map(str, tags)), *trees]))
        shards.append(Shard(path, len(forms), is_taught=by_teacher is not None))
        report()
    return shards


def _in_shards(sentences: Iterable[list[str]]) -> Iterator[list[list[str]]]:
    shard = []
    words = 0
    for sentence in sentences:
        shard.append(sentence)
        words += len(sentence)
        if words >= SHARD_WORDS:
            yield shard
            shard = []
            words = 0
    if shard:
        yield shard
