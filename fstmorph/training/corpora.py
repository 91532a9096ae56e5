"""Reading a training corpus, checking it, and setting a part of it aside."""

import os
import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, cast

from fstmorph.context.batching import check_sentence
from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import Source, format_suffix, name_of, read_lines
from fstmorph.runtime.limits import MAX_TAGS
from fstmorph.text.corpus import Corpus, read_sentences, refuse_slots, treebank_files
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tags import Tag
from fstmorph.text.tokenizer import Tokenizer

CARVED_SHARE = 0.1  # of the sentences become the dev set, where none is given
MAX_CARVED_SENTENCES = 1000  # more would tell little more
LEAST_CARVED_WORDS = 2500  # a smaller corpus is one kind of text, so a part of it would flatter the model
TYPO = "Typo=Yes"
CONLLU_TABS = 9  # on the line of a word
SNIFFED_LINES = 100
# A corpus has about as many lemmas as forms at most. These allow for lemmas that share a form.
MOST_LEMMAS_A_FORM = 1.05
SPARE_LEMMAS = 10
# A dev set of more than so many words is refused if under this share of its tags are in the training corpus.
LEAST_JUDGED_WORDS = 200
LEAST_KNOWN_TAGS = 0.3


class Split(NamedTuple):
    """A corpus, the part of it that the networks learn from, and the dev set."""

    whole: Sequence[Sentence]
    learning: Sequence[Sentence]
    dev: Sequence[Sentence]

    @property
    def is_carved(self) -> bool:
        """Whether the dev set was taken out of the corpus."""
        return len(self.learning) < len(self.whole)


def read_plain_text(corpus: Corpus, format: str | None, encoding: str, tokenizer: Tokenizer) -> list[Sentence] | None:
    """Return the sentences of a corpus that is plain text, and None for any other."""
    if not _is_plain_text(corpus, format):
        return None
    source = cast(Source, corpus)  # only a file has a format
    lines = (line for _, line in read_lines(source, encoding, in_pieces=True))
    return [replace(sentence, place=Place(name_of(source))) for sentence in tokenizer.sentences(lines)]


def _is_plain_text(corpus: Corpus, format: str | None) -> bool:
    """Tell by the format or the file's name. A treebank may be named .txt too, and then its first lines show it."""
    if format:
        return format == "txt"
    if format_suffix(path_of(corpus)) != "txt":
        return False
    first_lines = islice(read_lines(path_of(corpus), "latin-1", in_pieces=True), SNIFFED_LINES)
    return not any(line.count("\t") >= CONLLU_TABS for _, line in first_lines)


def read_corpus(corpus: Corpus, format: str | None, encoding: str) -> list[Sentence]:
    """Return the sentences of an annotated corpus. Of a treebank's folder, its training part is read."""
    return list(read_sentences(corpus, format=format, encoding=encoding))


def read_dev(dev: Corpus | None, corpus: Corpus, format: str | None, encoding: str) -> list[Sentence] | None:
    """Return the dev set that was given, or else the one in the corpus's folder, or else None."""
    if dev is None:
        folder = path_of(corpus)
        if not (folder and Path(folder).is_dir() and treebank_files(Path(folder), "dev")):
            return None
        dev = corpus
    return usable(read_sentences(dev, part="dev", format=format, encoding=encoding), "the dev corpus", dev)


def path_of(corpus: Corpus) -> str:
    """Return the path of a corpus that was given as one, and else an empty string."""
    return os.fspath(corpus) if isinstance(corpus, str | os.PathLike) else ""


def place_of(corpus: Corpus) -> Place:
    return Place(path_of(corpus))


def usable(corpus: Iterable[Sentence], role: str, source: Corpus) -> list[Sentence]:
    """Return the sentences ready to learn from, or raise an `InputError` that calls them by their `role`."""
    sentences = []
    for sentence in corpus:
        check_sentence(sentence)
        sentences.append(replace(sentence, words=tuple(map(_without_typo, sentence.words))))
    words = [word for sentence in sentences for word in sentence.words]
    place = place_of(source)
    if not any(map(_is_example, words)):
        raise InputError(f"{role} has no word with both a form and a lemma. Give an annotated corpus.", place)
    refuse_slots(sentences, role)
    forms = {word.form.lower() for word in words}
    lemmas = {word.lemma.lower() for word in words}
    if len(lemmas) > MOST_LEMMAS_A_FORM * len(forms) + SPARE_LEMMAS:
        problem = "has more lemmas than forms, as if it were a UniMorph table."
        raise InputError(f"{role} {problem} Give sentences of form, lemma and tag, or name it with --table.", place)
    return sentences


def _is_example(word: Word) -> bool:
    return bool(word.form and word.lemma)


def _without_typo(word: Word) -> Word:
    """Take the lemma from a misspelt word. It is good as context, but must never be offered as a form."""
    if TYPO not in word.tag.parts:
        return word
    tag = Tag.parse("|".join(part for part in (word.tag.pos, *word.tag.features) if part != TYPO))
    return replace(word, lemma="", tag=tag) if word.form else replace(word, tag=tag)


def carve(sentences: Sequence[Sentence], seed: int, among: int | None = None) -> Split:
    """Set some annotated sentences aside as a dev set, from `among` the first ones. A tiny corpus stays whole."""
    annotated = [index for index, sentence in enumerate(sentences) if any(map(_is_example, sentence.words))]
    if len(annotated) < 2:
        problem = "the corpus has one annotated sentence. Put a blank line after each sentence, or add more."
        raise InputError(f"{problem} Name a UniMorph table with --table.", sentences[0].place)
    if sum(len(sentence.words) for sentence in sentences) < LEAST_CARVED_WORDS:
        return Split(sentences, sentences, [])
    annotated = [index for index in annotated if among is None or index < among]
    count = min(MAX_CARVED_SENTENCES, max(1, round(CARVED_SHARE * len(annotated))))
    carved = set(random.Random(seed).sample(annotated, count))
    learning = [sentence for index, sentence in enumerate(sentences) if index not in carved]
    return Split(sentences, learning, [sentences[index] for index in sorted(carved)])


def check_tags(sentences: Sequence[Sentence], dev: Sequence[Sentence]) -> None:
    """Raise an `InputError` if the corpus has too many tags, or the dev set is annotated in another way."""
    tags = {word.tag for sentence in sentences for word in sentence.words}
    if len(tags) > MAX_TAGS:
        problem = f"the corpus has {len(tags):,} different tags, over {MAX_TAGS:,}. Check the order of its columns."
        raise InputError(problem, Place(sentences[0].place.source))
    are_known = [word.tag in tags for sentence in dev for word in sentence.words if word.lemma]
    if len(are_known) > LEAST_JUDGED_WORDS and sum(are_known) < LEAST_KNOWN_TAGS * len(are_known):
        problem = "few of the dev corpus's tags are in the training corpus. Give one that is annotated alike."
        raise InputError(problem, Place(dev[0].place.source))


def title(corpus: Corpus) -> str:
    """Return a name for the corpus's model: that of its file or folder, without endings."""
    path = path_of(corpus)
    return Path(path).resolve().name.partition(".")[0] if path else "model"


def names_of(corpus: Corpus) -> list[str]:
    """Return the names that may tell a corpus's language: its own, its files' or its folder's, without endings."""
    if not path_of(corpus):
        return []
    path = Path(path_of(corpus)).resolve()
    paths = [*sorted(path.glob("*-ud-*")), path] if path.is_dir() else [path, path.parent]
    # A name such as `my_data` would pass for Burmese, so a short one counts only on a folder with a treebank's parts.
    folder = path if path.is_dir() else path.parent
    has_parts = all(any(folder.glob(f"{part}.conllu*")) for part in ("dev", "test"))
    names = [one.name.partition(".")[0] for one in paths]
    return [name for name in names if "-ud-" in name or name.startswith("UD_") or (has_parts and name == folder.name)]


def describe(sentences: Sequence[Sentence]) -> dict[str, Any]:
    """Return what `info` shows of a corpus. Files go by name alone: their paths are nobody else's business."""
    return {
        "files": sorted({Path(sentence.place.source).name for sentence in sentences} - {""}),
        "sentences": len(sentences),
        "words": sum(len(sentence.words) for sentence in sentences),
    }
