"""Raw text with predicted lemmas and tags, on disk in small shards, so that any amount of it fits in memory.

For inflection such text is nearly as good as a treebank: its forms are real, and only its lemmas and tags are guesses.
"""

import gzip
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from fstmorph.runtime.files import writing
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tags import Tag

SHARD_WORDS = 10_000  # small, so that the few shards in memory at once come from all over the text

Labeller = Callable[[Sequence[Sequence[str]]], tuple[list[str], list[Tag]]]  # as `Tagger.best`


@dataclass(frozen=True, slots=True)
class LabelledText:
    """Shards of sentences. Each is a gzipped JSON list of their lengths, forms, lemmas and tags."""

    shards: Sequence[Path]
    words: int

    @staticmethod
    def read(shard: Path) -> list[Sentence]:
        lengths, forms, lemmas, tags = json.loads(gzip.decompress(shard.read_bytes()))
        words = map(Word, forms, lemmas, map(Tag.parse, tags))
        return [Sentence(tuple(islice(words, length))) for length in lengths]


def label(
    sentences: Iterable[list[str]], labeller: Labeller, folder: Path, report: Callable[[int], None]
) -> LabelledText:
    """Label the sentences into a folder, skipping the shards that are there already. `report` gets the words so far."""
    folder.mkdir(exist_ok=True)
    shards = []
    words = 0
    for number, shard_sentences in enumerate(_in_shards(sentences)):
        shard = folder / f"{number}.json.gz"
        forms = [form for sentence in shard_sentences for form in sentence]
        if not shard.exists():
            lemmas, tags = labeller(shard_sentences)
            with writing(shard) as stream:
                stream.write(json.dumps([list(map(len, shard_sentences)), forms, lemmas, list(map(str, tags))]))
        shards.append(shard)
        words += len(forms)
        report(words)
    return LabelledText(shards, words)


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
