"""Every run by name, such as `paper/eu` or `context/1/high/de`. A run trains with the defaults and scores on test.

A name's first part picks the function, and the other parts are its arguments. Each function also takes the data
folder and the folder that keeps the models, and returns its figures by key.
"""

import time
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

import published
import scoring

import fstmorph
from benchmarks.data_files import find_file
from fstmorph import Word

LANGUAGE_MODEL = "FacebookAI/xlm-roberta-base"
# The `part` runs score many variants, so they take a sample of so many slots.
PART_SAMPLE_SIZE = 4000
# `decoding` varies how the default model is used. Each of the others trains a model of its own.
PARTS = ("decoding", "preset", "no-tags")


class Treebank(NamedTuple):
    train: Path
    dev: Path
    test: Path


def names():
    settings = [
        *product(["paper"], published.PAPER),
        *product(["context"], published.TRACKS, published.SIZES, published.CONTEXT_LANGUAGES),
        *product(["lm"], published.CONTEXT_LANGUAGES),
        *product(["table"], published.SIZES, published.TABLE_LANGUAGES),
        *product(["part"], PARTS, published.PART_LANGUAGES),
        *product(["baseline"], published.BASELINES, published.PART_LANGUAGES),
    ]
    return ["/".join(setting) for setting in settings]


def run(name, data, models):
    """Do the run of this name, and return its figures."""
    functions = {
        "paper": _run_paper,
        "context": _run_context,
        "lm": _run_lm,
        "table": _run_table,
        "part": _run_part,
        "baseline": _run_baseline,
    }
    kind, *settings = name.split("/")
    return functions[kind](data, models, *settings)


def _run_paper(data, models, language):
    """Score the setting of Vylomova et al. 2019, where each word is hidden in turn."""
    model, minutes = _default_model(data, models, language)
    questions = scoring.hidden_in_turn(_treebank(data, language).test)
    return scoring.score_forms_and_features(model.parts.decoder, questions) | {"minutes": minutes}


def _run_context(data, models, track, size, language, lm=None):
    """Score SIGMORPHON 2018 task 2, forms in context."""
    folder = data / "sigmorphon-context" / language
    model_folder = models / f"context-{track}-{size}-{language}"
    minutes = _train_once(model_folder, find_file(folder, f"track{track}-train-{size}"))
    input_path = find_file(folder, f"track{track}-test-input")
    answers_path = find_file(folder, "test-answers")
    model = fstmorph.load(model_folder, lm=lm)
    return scoring.score_in_context(model, input_path, answers_path) | {"minutes": minutes}


def _run_lm(data, models, language):
    """Score task 2's largest setting with a pretrained language model."""
    return _run_context(data, models, "1", "high", language, LANGUAGE_MODEL)


def _run_table(data, models, size, language):
    """Score SIGMORPHON 2018 task 1, words alone."""
    folder = data / "sigmorphon-inflection" / language
    model_folder = models / f"table-{size}-{language}"
    minutes = _train_once(model_folder, table=find_file(folder, f"train-{size}"))
    return scoring.score_table(fstmorph.load(model_folder), find_file(folder, "test")) | {"minutes": minutes}


def _run_part(data, models, part, language):
    """Score the paper's setting with one part of the model changed."""
    train, dev, test = _treebank(data, language)
    questions = scoring.hidden_in_turn(test, PART_SAMPLE_SIZE)
    if part == "decoding":
        model, _ = _default_model(data, models, language)
        return _score_decodings(model.parts.decoder, questions, test)
    if part == "no-tags":
        train = _read_without_tags(train)
        dev = _read_without_tags(dev)
    model_folder = models / f"{part}-{language}"
    minutes = _train_once(model_folder, train, dev=dev, preset="paper" if part == "preset" else None)
    return {part: scoring.score_forms(fstmorph.load(model_folder).parts.decoder, questions), "minutes": minutes}


def _run_baseline(data, _models, system, language):
    """Train one of the paper's baselines, and score it on the slots of `_run_paper`."""
    import baselines  # it brings torch

    train, dev, test = (list(fstmorph.read_sentences(path)) for path in _treebank(data, language))
    return {"form": baselines.score(baselines.trained(system, train, dev), test)}


def _score_decodings(decoder, questions, test):
    """Score one trained model with more or less to go on."""
    return {
        "default": scoring.score_forms(decoder, questions),
        "gold-tags": scoring.score_forms(decoder, questions, with_tags=True),
        "ten-tags": scoring.score_among_likeliest_tags(decoder, questions, tag_count=10),
        "all-lemmas": scoring.score_forms(decoder, scoring.hidden_together(test)),
    }


def _read_without_tags(path):
    return [
        replace(sentence, words=tuple(Word(word.form, word.lemma) for word in sentence.words))
        for sentence in fstmorph.read_sentences(path)
    ]


def _treebank(data, language):
    return Treebank(*(find_file(data / "paper" / language, part) for part in Treebank._fields))


def _default_model(data, models, language):
    """Return the model trained with the defaults on a language's treebank, and the minutes that took."""
    treebank = _treebank(data, language)
    model_folder = models / f"paper-{language}"
    minutes = _train_once(model_folder, treebank.train, dev=treebank.dev)
    return fstmorph.load(model_folder), minutes


def _train_once(model_folder, *corpus, **options):
    """Train a model into the folder, unless that has been done, and return the minutes that the training took."""
    minutes_file = model_folder.with_name(f"{model_folder.name}.minutes")
    if not minutes_file.exists():
        start = time.perf_counter()
        fstmorph.train(*corpus, progress=False, **options).save(model_folder)
        minutes_file.write_text(f"{(time.perf_counter() - start) / 60:.1f}")
    return float(minutes_file.read_text())
