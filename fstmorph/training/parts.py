"""The learned parts of a model, in the order that they need each other."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from fstmorph.context.decoding import Decoder, chunks
from fstmorph.context.reranking.counts import Counts
from fstmorph.context.reranking.reranker import Reranker
from fstmorph.context.reranking.sounds import Sounds
from fstmorph.context.scorers import Scores
from fstmorph.context.scorers.crf.scorer import CrfScorer
from fstmorph.context.scorers.hmm.scorer import HmmScorer
from fstmorph.lattice import Lattice
from fstmorph.morphology import Grammar, Morphology
from fstmorph.morphology.induction.entries import base_forms, entries_of, tags_of
from fstmorph.morphology.inflector.speller import Speller
from fstmorph.pipeline.evaluation import masked_copy
from fstmorph.runtime.files import PathLike
from fstmorph.runtime.kernels import Arrays
from fstmorph.runtime.progress import Bar
from fstmorph.runtime.unicode import normalize
from fstmorph.text.contractions import Contractions
from fstmorph.text.sentence import Sentence
from fstmorph.text.spacing import BoundForms
from fstmorph.training.crf.vectors import Vectors

HELD_OUT_SLOTS, HELD_OUT_WORDS = 3000, 2000
LEAST_CARVED_ROWS, CARVED_ROWS = 4000, 0.04  # a smaller table loses more by carving than fitted weights gain
LEAST_HALVED_SENTENCES = 20
INFLECTOR_SHARE = 0.3  # of the progress bar


@dataclass(frozen=True, slots=True)
class Options:
    seed: int
    device: str
    epochs: int | None
    vectors: PathLike | None
    encoding: str
    is_paper: bool


@dataclass(frozen=True, slots=True)
class Parts:
    morphology: Morphology
    facts: dict[str, Any]
    data: dict[str, tuple[dict[str, Any], Arrays]]  # the other parts' settings and arrays, by name


def with_hmm(sentences: Sequence[Sentence], grammars: Sequence[Grammar]) -> Parts:
    morphology = Morphology.learn(sentences, grammars)
    return Parts(morphology, {"scorer": "hmm"}, {"scorer": HmmScorer.learn(sentences, morphology.tagset).to_data()})


def without_context(
    rows: Sequence[Sentence], dev: Sequence[Sentence], grammars: Sequence[Grammar], options: Options, bar: Bar
) -> Parts:
    """From a table's rows, each a sentence of one word."""
    carved = round(CARVED_ROWS * len(rows)) * (not dev and len(rows) >= LEAST_CARVED_ROWS)
    shuffled = random.Random(options.seed).sample(rows, len(rows))
    learning, dev = (shuffled[carved:], shuffled[:carved]) if carved else (rows, dev)
    partial = Morphology.learn(learning, grammars)
    speller = _speller(partial, learning, dev, options, bar, share=1.0)
    morphology = Morphology.learn(rows, grammars) if carved else partial
    return Parts(morphology, {"scorer": "none", "seed": options.seed}, _inflector_data(speller))


def with_crf(
    sentences: Sequence[Sentence],
    learning: Sequence[Sentence],
    dev: Sequence[Sentence],
    grammars: Sequence[Grammar],
    options: Options,
    bar: Bar,
) -> Parts:
    """`learning` is the sentences, less a `dev` set carved from them, which joins the counts at the end."""
    from fstmorph.runtime.networks import find_device
    from fstmorph.training import paper
    from fstmorph.training.crf import fitting

    def report(state: fitting.Progress) -> None:
        best = f", dev tags {state.best_accuracy:.1%}" if state.best_accuracy else ""
        bar.update(INFLECTOR_SHARE + (1 - INFLECTOR_SHARE) * state.done, f"epoch {state.epoch}/{state.epochs}{best}")

    find_device(options.device)
    vectors = None
    if options.vectors:
        texts = {normalize(text) for own in sentences for word in own.words for text in (word.form, word.lemma)}
        vectors = Vectors.read(options.vectors, texts | {text.lower() for text in texts}, options.encoding)
    bar.update(0, "compiling transducers")
    partial = Morphology.learn(learning, grammars, tags_of(sentences))
    speller = _speller(partial, learning, dev, options, bar, INFLECTOR_SHARE)
    schedule: dict[str, Any] = {
        "vectors": vectors,
        "seed": options.seed,
        "device": options.device,
        "epochs": options.epochs,
    }
    data, networks = _inflector_data(speller), 1
    if options.is_paper:
        reference, outcome = paper.fit(learning, dev, partial.tagset, **schedule, report=report)
        data["scorer"] = reference.to_data()
    else:
        scorer, outcome = fitting.fit(learning, dev, partial.tagset, partial.alphabet, **schedule, report=report)
        bar.update(1, "weighing forms in context")
        reranker = _reranker(scorer, speller, learning, dev)
        if not dev and len(scorer.networks) > 1:
            brief = schedule | {"epochs": outcome.epoch * 3 // 4}  # a short schedule trains one network
            reranker = reranker.checked(_changes_by_halves(sentences, grammars, reranker.weights, brief), sentences)
        if learning is not sentences:
            scorer = fitting.recounted(scorer, sentences, partial.alphabet)
            reranker = replace(reranker, counts=Counts.learn(sentences), sounds=Sounds.learn(sentences))
        data |= {"scorer": scorer.to_data(), "reranker": reranker.to_data()}
        networks = len(scorer.networks)
    facts = {
        "scorer": "paper" if options.is_paper else "crf",
        "seed": options.seed,
        "epochs": outcome.epoch,
        "best_epoch": outcome.best_epoch,
        **({"dev_tag_accuracy": round(100 * outcome.best_accuracy, 2)} if dev else {}),
        **({"networks": networks} if networks > 1 else {}),
        **({"vectors": len(vectors.words)} if vectors else {}),
    }
    return Parts(partial if learning is sentences else Morphology.learn(sentences, grammars), facts, data)


def _speller(
    morphology: Morphology,
    learning: Sequence[Sentence],
    dev: Sequence[Sentence],
    options: Options,
    bar: Bar,
    share: float,
) -> Speller:
    from fstmorph.training.inflector.fitting import fit

    entries, held_out = (base_forms(entries_of(own), morphology.alphabet) for own in (learning, dev))
    inflector = fit(
        # The paper's has no lexicon beside it, so it must learn the common words by meeting them often.
        list(entries.elements() if options.is_paper else entries),
        in_full=share == 1 or options.is_paper,
        with_relatives=not options.is_paper,
        seed=options.seed,
        device=options.device,
        epochs=options.epochs,
        report=lambda done: bar.update(share * done, "learning to inflect"),
    )
    new = sorted(set(held_out).difference(entries), key=str)
    sample = random.Random(0).sample(new, min(len(new), HELD_OUT_WORDS))
    return Speller(morphology, inflector, Speller(morphology, inflector).weighed(sample, len(entries)))


def _inflector_data(speller: Speller) -> dict[str, tuple[dict[str, Any], Arrays]]:
    if not speller.inflector:
        return {}
    settings, arrays = speller.inflector.to_data()
    return {"inflector": ({**settings, "weights": speller.weights}, arrays)}


def _reranker(scorer: CrfScorer, speller: Speller, learning: Sequence[Sentence], dev: Sequence[Sentence]) -> Reranker:
    reranker = Reranker(scorer.marks, Counts.learn(learning), Sounds.learn(learning), {})
    return reranker.weighed(_hidden_in_turn(scorer, speller, dev), learning)


def _changes_by_halves(
    sentences: Sequence[Sentence], grammars: Sequence[Grammar], weights: Mapping[str, float], schedule: dict[str, Any]
) -> Iterator[tuple[float, int]]:
    """What a model of each half of the corpus does to the other half. It stands in for a dev set."""
    from fstmorph.training.crf.fitting import fit

    annotated = [own for own in sentences if any(word.lemma and word.is_spelled for word in own.words)]
    halves = annotated[: len(annotated) // 2], annotated[len(annotated) // 2 :]
    for learning, held_out in (halves, halves[::-1]) if len(annotated) >= LEAST_HALVED_SENTENCES else ():
        morphology = Morphology.learn(learning, grammars, tags_of(sentences))
        scorer, _ = fit(learning, [], morphology.tagset, morphology.alphabet, **schedule, report=lambda _: None)
        reranker = Reranker(scorer.marks, Counts.learn(learning), Sounds.learn(learning), weights)
        yield from reranker.changes(_hidden_in_turn(scorer, Speller(morphology), held_out))


def _hidden_in_turn(
    scorer: CrfScorer, speller: Speller, sentences: Sequence[Sentence]
) -> Iterator[tuple[Lattice, Scores, Sentence]]:
    decoder = Decoder(scorer, speller, None, BoundForms(frozenset(), frozenset()), Contractions())
    places = [(own, at) for own in sentences for at, word in enumerate(own.words) if word.lemma and word.is_spelled]
    jobs = random.Random(0).sample(places, min(len(places), HELD_OUT_SLOTS))
    for chunk in chunks((gold, masked_copy(gold, [at])) for gold, at in jobs):
        made = decoder.scored_lattices([masked for _, masked in chunk])
        yield from ((*own, gold) for own, (gold, _) in zip(made, chunk, strict=True))
