"""Every run by name, such as `paper/eu` or `context/1/high/de`. A run trains with the defaults and scores on test."""

import time
from dataclasses import replace
from itertools import product
from unittest import mock

import published
import scoring

import fstmorph
from fstmorph.morphology.inflector.speller import Speller

LANGUAGE_MODEL = "FacebookAI/xlm-roberta-base"
SAMPLE = 4000
PARTS = ("decoding", "preset", "no-tags", "no-transitions")


def names():
    yield from (f"paper/{language}" for language in published.PAPER)
    yield from map("/".join, product(["context"], "12", published.SIZES, published.CONTEXT_LANGUAGES))
    yield from (f"lm/{language}" for language in published.CONTEXT_LANGUAGES)
    yield from map("/".join, product(["table"], published.SIZES, published.TABLE_LANGUAGES))
    yield from map("/".join, product(["part"], PARTS, ("eu", "ga")))


def run(name, data, models):
    kind, *settings = name.split("/")
    return {"paper": _paper, "context": _context, "lm": _lm, "table": _table, "part": _part}[kind](
        data, models, *settings
    )


def _file(folder, stem):
    if not (found := sorted(folder.glob(f"*{stem}.*"))):
        raise SystemExit(f"{folder} has no file named {stem}.")
    return found[0]


def _trained(folder, *corpus, **options):
    """The model, trained unless the folder has it, and the minutes that took."""
    timing = folder.with_name(f"{folder.name}.minutes")
    if not timing.exists():
        start = time.perf_counter()
        fstmorph.train(*corpus, progress=False, **options).save(folder)
        timing.write_text(f"{(time.perf_counter() - start) / 60:.1f}")
    return fstmorph.load(folder), {"minutes": float(timing.read_text())}


def _treebank(data, language):
    return [_file(data / "paper" / language, part) for part in ("train", "dev", "test")]


def _paper(data, models, language):
    train, dev, test = _treebank(data, language)
    model, timing = _trained(models / f"paper-{language}", train, dev=dev)
    return scoring.forms_and_features(model.decoder, scoring.hidden_in_turn(test)) | timing


def _context(data, models, track, size, language, lm=None):
    folder, saved = data / "sigmorphon-context" / language, models / f"context-{track}-{size}-{language}"
    _, timing = _trained(saved, _file(folder, f"track{track}-train-{size}"))
    files = _file(folder, f"track{track}-test-input"), _file(folder, "test-answers")
    return scoring.in_context(fstmorph.load(saved, lm=lm), *files) | timing


def _lm(data, models, language):
    return _context(data, models, "1", "high", language, LANGUAGE_MODEL)


def _table(data, models, size, language):
    folder = data / "sigmorphon-inflection" / language
    model, timing = _trained(models / f"table-{size}-{language}", table=_file(folder, f"train-{size}"))
    return scoring.in_table(model, _file(folder, "test")) | timing


def _part(data, models, part, language):
    from fstmorph.context.scorers.crf.network import Network

    train, dev, test = _treebank(data, language)
    jobs, folder = scoring.hidden_in_turn(test, SAMPLE), models / f"{part}-{language}"
    if part == "decoding":
        decoder = _trained(models / f"paper-{language}", train, dev=dev)[0].decoder
        return {
            "default": scoring.forms(decoder, jobs),
            "gold-tags": scoring.forms(decoder, jobs, with_tags=True),
            "ten-tags": scoring.among_ten_tags(decoder, jobs),
            "all-lemmas": scoring.forms(decoder, scoring.hidden_together(test)),
            "no-inflector": scoring.forms(replace(decoder, speller=Speller(decoder.morphology)), jobs),
            "no-reranker": scoring.forms(replace(decoder, reranker=None), jobs),
        }
    potentials = Network.potentials

    def changed(*arguments):
        nodes, edges = potentials(*arguments)
        return nodes, edges * (part != "no-transitions")

    if part == "no-tags":
        train, dev = scoring.without_tags(train), scoring.without_tags(dev)
    with mock.patch.object(Network, "potentials", changed):
        model, timing = _trained(folder, train, dev=dev, preset="paper" if part == "preset" else None)
        return {part: scoring.forms(model.decoder, jobs)} | timing
