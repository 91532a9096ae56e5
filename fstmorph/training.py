"""From a corpus to a model."""

import os
import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fstmorph.corpus import Corpus, read_sentences, refuse_slots, treebank_files
from fstmorph.decoding import check_sentence
from fstmorph.errors import InputError, Place
from fstmorph.files import DEFAULT_ENCODING
from fstmorph.limits import MAX_TAGS
from fstmorph.model import Model
from fstmorph.morphology import Morphology
from fstmorph.progress import progress_bar
from fstmorph.sentence import Sentence, Word
from fstmorph.spacing import BoundForms
from fstmorph.tags import Tag
from fstmorph.tokenizer import learn_tokenizer
from fstmorph.version import __version__

CARVED_SHARE, MAX_CARVED_SENTENCES = 0.1, 1000
TYPO = "Typo=Yes"


def train(
    corpus: Corpus,
    *,
    dev: Corpus | None = None,
    seed: int = 0,
    device: str = "cpu",
    epochs: int | None = None,
    format: str | None = None,
    encoding: str = DEFAULT_ENCODING,
    name: str = "",
    credit: str = "",
    license: str = "",
    progress: bool = True,
) -> Model:
    """Learn transducers and a scorer from a corpus with lemmas and tags.

    `dev` decides when to stop. Without it, a treebank folder's own dev file does, or else a tenth of
    the corpus. `name`, and the data's `credit` and `license`, are kept for `fstmorph info`.
    """
    if not 0 <= seed < 2**63 or (epochs is not None and epochs < 1):
        raise InputError("the seed must be from 0 to 2**63 - 1, and the number of epochs at least 1.")
    if dev is None and isinstance(corpus, str | os.PathLike) and Path(corpus).is_dir():
        dev = corpus if treebank_files(Path(corpus), "dev") else None
    sentences = _usable(read_sentences(corpus, format=format, encoding=encoding), "the corpus", corpus)
    if dev is None:
        learned, held_out = _carve(sentences, seed)
    else:
        learned = sentences
        held_out = _usable(read_sentences(dev, part="dev", format=format, encoding=encoding), "the dev corpus", dev)
    _check_tags(sentences, held_out)

    from fstmorph.scorers.crf.fitting import Progress, fit
    from fstmorph.scorers.crf.scorer import find_device

    find_device(device)
    with progress_bar("Training", progress) as bar:

        def report(state: Progress) -> None:
            best = f", dev tags {state.best_accuracy:.1%}" if state.best_epoch else ""
            bar.update(state.done, f"epoch {state.epoch}/{state.epochs}{best}")

        bar.update(0, "compiling transducers")
        morphology, tokenizer = Morphology.learn(sentences), learn_tokenizer(sentences)
        scorer, outcome = fit(
            learned,
            held_out,
            morphology.tagset,
            morphology.alphabet,
            count_dev=dev is None,
            seed=seed,
            device=device,
            epochs=epochs,
            report=report,
        )
    about = {
        "name": name or _title(corpus),
        "made_by": f"fstmorph {__version__}",
        "credit": credit,
        "license": license,
        "corpus": _describe(sentences),
        "dev": {**_describe(held_out), "carved": dev is None},
        "training": {
            "scorer": "crf",
            "seed": seed,
            "epochs": outcome.epoch,
            "best_epoch": outcome.best_epoch,
            "dev_tag_accuracy": round(100 * outcome.best_accuracy, 2),
        },
    }
    return Model.assemble(about, morphology, tokenizer, BoundForms.learn(sentences), scorer, device)


def _usable(corpus: Iterable[Sentence], role: str, source: Corpus) -> list[Sentence]:
    sentences = []
    for sentence in corpus:
        check_sentence(sentence)
        sentences.append(replace(sentence, words=tuple(map(_without_typo, sentence.words))))
    words = [word for sentence in sentences for word in sentence.words]
    place = Place(os.fspath(source) if isinstance(source, str | os.PathLike) else "")
    if not any(map(_is_example, words)):
        raise InputError(f"{role} has no word with a form, a lemma and a tag. Give an annotated corpus.", place)
    refuse_slots(sentences, role)
    forms, lemmas = {word.form.lower() for word in words}, {word.lemma.lower() for word in words}
    if len(lemmas) > 1.05 * len(forms) + 10:
        problem = "has more lemmas than forms, as if it were a UniMorph table. Give sentences of form, lemma and tag."
        raise InputError(f"{role} {problem}", place)
    return sentences


def _is_example(word: Word) -> bool:
    return bool(word.form and word.lemma and word.tag)


def _without_typo(word: Word) -> Word:
    """A misspelling is good as context, but must never be offered as a form of its lemma."""
    if TYPO not in word.tag.parts:
        return word
    tag = Tag.parse("|".join(part for part in (word.tag.pos, *word.tag.features) if part != TYPO))
    return replace(word, lemma="", tag=tag) if word.form else replace(word, tag=tag)


def _carve(sentences: Sequence[Sentence], seed: int) -> tuple[list[Sentence], list[Sentence]]:
    annotated = [index for index, sentence in enumerate(sentences) if any(map(_is_example, sentence.words))]
    if len(annotated) < 2:
        problem = "the corpus has one annotated sentence. Put a blank line after each sentence, or add more."
        raise InputError(f"{problem} A UniMorph table, which has no sentences, won't do.", sentences[0].place)
    count = min(MAX_CARVED_SENTENCES, max(1, round(CARVED_SHARE * len(annotated))))
    carved = set(random.Random(seed).sample(annotated, count))
    return [s for index, s in enumerate(sentences) if index not in carved], [sentences[i] for i in sorted(carved)]


def _check_tags(sentences: Sequence[Sentence], dev: Sequence[Sentence]) -> None:
    tags = {word.tag for sentence in sentences for word in sentence.words}
    if len(tags) > MAX_TAGS:
        problem = f"the corpus has {len(tags):,} different tags, over {MAX_TAGS:,}. Check the order of its columns."
        raise InputError(problem, Place(sentences[0].place.source))
    known = [word.tag in tags for sentence in dev for word in sentence.words if word.lemma]
    if len(known) > 200 and sum(known) < 0.3 * len(known):
        problem = "few of the dev corpus's tags are in the training corpus. Give one that is annotated alike."
        raise InputError(problem, Place(dev[0].place.source))


def _title(corpus: Corpus) -> str:
    return Path(corpus).resolve().name.partition(".")[0] if isinstance(corpus, str | os.PathLike) else "model"


def _describe(sentences: Sequence[Sentence]) -> dict[str, Any]:
    """Files go by name alone: their paths are nobody else's business."""
    return {
        "files": sorted({Path(sentence.place.source).name for sentence in sentences} - {""}),
        "sentences": len(sentences),
        "words": sum(len(sentence.words) for sentence in sentences),
    }
