"""Checking a training corpus, and setting a part of it aside."""

import os
import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from fstmorph.context.decoding import check_sentence
from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import ending, read_lines
from fstmorph.runtime.limits import MAX_TAGS
from fstmorph.text.corpus import Corpus, refuse_slots
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tags import Tag

CARVED_SHARE, MAX_CARVED_SENTENCES, LEAST_CARVED_WORDS = 0.1, 1000, 2500
TYPO = "Typo=Yes"


def is_plain_text(corpus: Corpus, format: str | None) -> bool:
    """A treebank may be named .txt too, and then its first lines show it."""
    if format or not isinstance(corpus, str | os.PathLike) or ending(os.fspath(corpus)) != "txt":
        return format == "txt"
    first = islice(read_lines(corpus, "latin-1", in_pieces=True), 100)
    return not any(line.count("\t") >= 9 for _, line in first)


def place_of(corpus: Corpus) -> Place:
    return Place(os.fspath(corpus) if isinstance(corpus, str | os.PathLike) else "")


def usable(corpus: Iterable[Sentence], role: str, source: Corpus) -> list[Sentence]:
    sentences = []
    for sentence in corpus:
        check_sentence(sentence)
        sentences.append(replace(sentence, words=tuple(map(_without_typo, sentence.words))))
    words = [word for sentence in sentences for word in sentence.words]
    place = place_of(source)
    if not any(map(_is_example, words)):
        raise InputError(f"{role} has no word with both a form and a lemma. Give an annotated corpus.", place)
    refuse_slots(sentences, role)
    forms, lemmas = {word.form.lower() for word in words}, {word.lemma.lower() for word in words}
    if len(lemmas) > 1.05 * len(forms) + 10:
        problem = "has more lemmas than forms, as if it were a UniMorph table."
        raise InputError(f"{role} {problem} Give sentences of form, lemma and tag, or name it with --table.", place)
    return sentences


def _is_example(word: Word) -> bool:
    return bool(word.form and word.lemma)


def _without_typo(word: Word) -> Word:
    """A misspelling is good as context, but must never be offered as a form of its lemma."""
    if TYPO not in word.tag.parts:
        return word
    tag = Tag.parse("|".join(part for part in (word.tag.pos, *word.tag.features) if part != TYPO))
    return replace(word, lemma="", tag=tag) if word.form else replace(word, tag=tag)


def carve(sentences: Sequence[Sentence], seed: int) -> tuple[Sequence[Sentence], list[Sentence]]:
    """A tiny corpus stays whole. It is one kind of text, so a part of it would flatter the model."""
    annotated = [index for index, sentence in enumerate(sentences) if any(map(_is_example, sentence.words))]
    if len(annotated) < 2:
        problem = "the corpus has one annotated sentence. Put a blank line after each sentence, or add more."
        raise InputError(f"{problem} Name a UniMorph table with --table.", sentences[0].place)
    if sum(len(sentence.words) for sentence in sentences) < LEAST_CARVED_WORDS:
        return sentences, []
    count = min(MAX_CARVED_SENTENCES, max(1, round(CARVED_SHARE * len(annotated))))
    carved = set(random.Random(seed).sample(annotated, count))
    return [s for index, s in enumerate(sentences) if index not in carved], [sentences[i] for i in sorted(carved)]


def check_tags(sentences: Sequence[Sentence], dev: Sequence[Sentence]) -> None:
    tags = {word.tag for sentence in sentences for word in sentence.words}
    if len(tags) > MAX_TAGS:
        problem = f"the corpus has {len(tags):,} different tags, over {MAX_TAGS:,}. Check the order of its columns."
        raise InputError(problem, Place(sentences[0].place.source))
    known = [word.tag in tags for sentence in dev for word in sentence.words if word.lemma]
    if len(known) > 200 and sum(known) < 0.3 * len(known):
        problem = "few of the dev corpus's tags are in the training corpus. Give one that is annotated alike."
        raise InputError(problem, Place(dev[0].place.source))


def title(corpus: Corpus) -> str:
    return Path(corpus).resolve().name.partition(".")[0] if isinstance(corpus, str | os.PathLike) else "model"


def describe(sentences: Sequence[Sentence]) -> dict[str, Any]:
    """Files go by name alone: their paths are nobody else's business."""
    return {
        "files": sorted({Path(sentence.place.source).name for sentence in sentences} - {""}),
        "sentences": len(sentences),
        "words": sum(len(sentence.words) for sentence in sentences),
    }
