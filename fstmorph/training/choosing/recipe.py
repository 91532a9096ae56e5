"""From streams to a model: what is learned, from what, and in which order."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fstmorph.context.choosing.chooser import Chooser, Trust
from fstmorph.context.choosing.network import Design
from fstmorph.context.choosing.words import likeliest
from fstmorph.context.masked_models import MaskedModel, load_masked_model
from fstmorph.morphology import Grammar, GrammarMorphology
from fstmorph.morphology.cohorts import CohortFinder
from fstmorph.pipeline import packing
from fstmorph.pipeline.model import Model
from fstmorph.pipeline.parts import Origin
from fstmorph.runtime.errors import InputError, Place, TrainingWarning
from fstmorph.runtime.kernels import Floats
from fstmorph.runtime.networks import find_device
from fstmorph.runtime.progress import Bar, progress_bar
from fstmorph.runtime.unicode import normalize
from fstmorph.text.morphemes import Morphemes
from fstmorph.text.streams import NOTATIONS
from fstmorph.text.tokenizer import Tokenizer
from fstmorph.training.choosing.gradient import crf_gradient, minimized
from fstmorph.training.choosing.lexicon import lexicon_of
from fstmorph.training.choosing.linear import fit_table
from fstmorph.training.choosing.material import material_of
from fstmorph.training.choosing.network import EMBEDDING, HIDDEN, train_network
from fstmorph.training.choosing.rivals import Gaps, Rivals, caseless
from fstmorph.training.choosing.streams import Stream, read_text
from fstmorph.training.choosing.teacher import ReadingTeacher
from fstmorph.training.coverage import checked_coverage
from fstmorph.training.request import TrainingRequest

# How far each score is believed, by what there was to learn from. These were chosen on dev sets.
WITH_RIVALS = Trust(judged=0.3, linear=0.45, expected=0.05)
WITH_MUCH_TEXT = Trust(judged=0.3, linear=0.45, expected=0.3)  # most words are untagged
WITH_GUESSED_RIVALS = Trust(judged=0.35, linear=0.15, expected=0.4)
WITH_NO_TAGS = Trust(judged=0.0, linear=0.0, expected=1.0)
TRUST_FIRMNESS = 100.0  # how strongly a dev set's weights are held to those, as one over a variance
TRUST_STEPS = 20
NAMED_GAPS = 3  # in a message


def from_streams(request: TrainingRequest, corpora: Sequence[Stream], dev: Stream | None) -> Model:
    """Train a chooser, and put it behind the grammar and a lexicon of the streams' words."""
    find_device(request.device)
    if any(grammar.meaning.is_table for grammar in request.grammars):
        raise InputError("a table's tags aren't a stream's. Give the analyzer with --grammar, or leave it out.")
    if request.teacher and not any(stream.is_tagged for stream in corpora):
        raise InputError("a teacher learns from tagged words, and no stream has one reading a word. Leave it out.")
    analyzer = next(iter(request.grammars), None)
    finder = CohortFinder([analyzer], GrammarMorphology([analyzer]).alphabet) if analyzer else None
    tokenizer = Tokenizer.of_rules(request.token_rules)
    facts: dict[str, Any] = {"corpus": _described(corpora), **request.grammar_facts}
    with progress_bar("Training", request.shows_progress) as bar:
        if analyzer:
            forms = (word.form for stream in corpora for word in stream.words())
            bar.say(str(checked_coverage(analyzer, forms, Place(corpora[0].name))))
        pretrained = load_masked_model(request.teacher) if request.teacher else None
        texts = [read_text(path, request.encoding, tokenizer, finder) for path in request.text]
        rivals = Rivals([*corpora, *texts], finder)
        facts["corpus"] |= _reported(rivals, corpora, bar)
        dev_rivals = _checked_dev(dev, [*corpora, *texts], finder) if dev else None
        streams = _without_repeats([*corpora, *texts])
        if pretrained:
            streams = _taught(request, streams, rivals, pretrained, bar)
        chooser = _trained(request, streams, rivals, lambda done: bar.update(done, "learning to choose"))
        training_facts: dict[str, Any] = {"scorer": "chooser", "seed": request.seed}
        if texts:
            facts["text"] = _described(texts) | ({"teacher": request.teacher.split("/")[-1]} if request.teacher else {})
        if dev and dev_rivals:
            chooser, training_facts["dev_accuracy"] = _weighed_on(dev, dev_rivals, chooser)

    lexicon = lexicon_of(_attested(corpora, rivals, analyzer), analyzer)
    files = packing.pack_grammars([*request.grammars, lexicon], tokenizer)
    files |= packing.pack_part("chooser", *chooser.to_data()) | packing.pack_rules(request.message_rules)
    about = {**request.about, **request.message_rules.facts, **facts, "training": training_facts}
    return Model(Origin(about, files, device=request.device))


def _described(streams: Sequence[Stream]) -> dict[str, Any]:
    return {
        "files": sorted({stream.name for stream in streams} - {""}),
        "sentences": sum(len(stream.sentences) for stream in streams),
        "words": sum(stream.size for stream in streams),
        "tagged_words": sum(stream.size for stream in streams if stream.is_tagged),
    }


def _reported(rivals: Rivals, corpora: Sequence[Stream], bar: Bar) -> dict[str, Any]:
    """Tell what the analyzer lacks of the tagged readings, or that it wasn't given. Return the same as facts."""
    if not any(stream.is_tagged for stream in corpora):
        bar.say("Many words have several readings, so the model learns from what each word may be.")
        return {}
    if not rivals.are_known:
        bar.say(
            "The words' other readings are guessed. The model does better if it gets the analyzer with --grammar, "
            "or the analyzer's output for the same text as a second corpus."
        )
    if rivals.gaps.counts:
        warnings.warn(TrainingWarning(_gaps_message(rivals.gaps)), stacklevel=5)  # the caller of `train`
    return {"readings_that_the_analyzer_lacks": rivals.gaps.counts.total()} if rivals.gaps.among else {}


def _gaps_message(gaps: Gaps) -> str:
    notation = NOTATIONS["apertium"]
    examples = [notation.cohort(word.form, word.readings[:1]) for word, _ in gaps.counts.most_common(NAMED_GAPS)]
    return (
        f"the analyzer lacks the tagged reading of {gaps.counts.total():,} of {gaps.among:,} words, most often "
        f"{' '.join(notation.written(word, [0], shows_form=True) for word in examples)}. "
        "They are learned from, but only a reading that is in the stream can be chosen."
    )


def _without_repeats(streams: Sequence[Stream]) -> list[Stream]:
    """Drop the untagged sentences that came before. They may be the same text again, given for its readings."""
    seen: set[int] = set()
    distinct = []
    for stream in sorted(streams, key=lambda stream: not stream.is_tagged):
        sentences = []
        for sentence in stream.sentences:
            key = hash(tuple([word.form for word in sentence]))
            if stream.is_tagged or key not in seen:
                sentences.append(sentence)
            seen.add(key)
        distinct.append(replace(stream, sentences=sentences))
    return distinct


def _trained(
    request: TrainingRequest, streams: Sequence[Stream], rivals: Rivals, report: Callable[[float], None]
) -> Chooser:
    material, encoder = material_of(streams, rivals)
    design = Design(len(encoder.cues), len(encoder.parts), EMBEDDING, HIDDEN, sees_rivals=rivals.are_known)
    weights = train_network(material, design, request.seed, request.device, request.epochs, report)
    table = fit_table(material, design.sees_rivals).astype(np.float16)
    tagged_words = material.lengths[material.is_tagged].sum()
    if not tagged_words:
        trust = WITH_NO_TAGS
    elif not rivals.are_known:
        trust = WITH_GUESSED_RIVALS
    else:
        trust = WITH_RIVALS if 2 * tagged_words > len(material.rows) else WITH_MUCH_TEXT
    return Chooser(encoder, design, weights, table, trust, request.device)


def _taught(
    request: TrainingRequest, streams: Sequence[Stream], rivals: Rivals, pretrained: MaskedModel, bar: Bar
) -> list[Stream]:
    """Return the streams with the untagged ones labelled by a teacher and a first chooser."""
    tagged = [stream for stream in streams if stream.is_tagged]
    first = _trained(request, tagged, rivals, lambda done: bar.update(done, "training a first model"))
    teacher = ReadingTeacher(pretrained, tagged, first)
    teacher.fine_tune(request.seed, lambda done: bar.update(done, "training the teacher"))
    return tagged + [
        part
        for stream in streams
        if not stream.is_tagged
        for part in teacher.labelled(stream, lambda done: bar.update(done, "labelling the text"))
    ]


def _checked_dev(dev: Stream, others: Sequence[Stream], finder: CohortFinder | None) -> Rivals:
    """Return the rivals of a dev set's words, or raise an `InputError` if they aren't known."""
    rivals = Rivals([dev, *(stream for stream in others if not stream.is_tagged)], finder)
    if not (dev.is_tagged and rivals.are_known):
        problem = "a dev set needs one reading a word, and the others from --grammar or as removed readings."
        raise InputError(problem, Place(dev.name))
    return rivals


def _weighed_on(dev: Stream, rivals: Rivals, chooser: Chooser) -> tuple[Chooser, float]:
    """Fit the trust in each score to a dev set. Return the percentage of its ambiguous words that are then right."""
    questions = {word: rivals.question(word) for word in dict.fromkeys(dev.words())}
    weighed = chooser.weighed([[questions[word].cohort for word in sentence] for sentence in dev.sentences])
    is_right = np.array([one for word in dev.words() for one in questions[word].is_right])

    def loss(trust: Floats) -> tuple[float, Floats]:
        gradient = crf_gradient(weighed.graph, is_right, weighed.nodes @ trust, weighed.edges @ trust)
        return gradient.loss, gradient.nodes @ weighed.nodes + gradient.edges @ weighed.edges

    start = np.array(chooser.trust)
    trust = Trust(*(minimized(loss, start, TRUST_FIRMNESS, TRUST_STEPS) * (start > 0)).round(3).tolist())
    sizes = weighed.graph.sizes
    hits = is_right[likeliest(weighed.trellis(trust).marginals(), sizes)][sizes > 1]
    return replace(chooser, trust=trust), round(100 * float(hits.mean()), 2) if len(hits) else 100.0


def _attested(corpora: Sequence[Stream], rivals: Rivals, analyzer: Grammar | None) -> Iterator[tuple[str, Morphemes]]:
    """Yield the forms and readings for the lexicon: all of the corpora's, or with a grammar those that it lacks."""
    words = rivals.gaps.counts if analyzer else dict.fromkeys(word for stream in corpora for word in stream.words())
    for word in words:
        known = [] if analyzer else rivals.of_analyzer(word.form)
        for reading in {caseless(one): one for one in (*word.readings, *known)}.values():
            form = normalize(word.form)
            # A capital that the lemma lacks is the sentence's.
            yield form if reading[0].lemma[:1].isupper() else form[:1].lower() + form[1:], reading
