"""One recipe for each kind of model: what is learned, from what, and in which order."""

import random
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from fstmorph.context.agreement import Agreement
from fstmorph.context.scorers.hmm.scorer import HmmScorer
from fstmorph.morphology import LearnedMorphology
from fstmorph.morphology.induction.edit_tags import with_edit_tags
from fstmorph.morphology.induction.entries import tags_of
from fstmorph.morphology.inflector.speller import Speller
from fstmorph.morphology.learning import WordCounts, learn_morphology
from fstmorph.morphology.missing_persons import missing_persons
from fstmorph.pipeline import packing
from fstmorph.pipeline.model import Model
from fstmorph.pipeline.parts import Origin
from fstmorph.runtime.errors import GrammarWarning
from fstmorph.runtime.kernels import Ints
from fstmorph.runtime.progress import Bar, progress_bar
from fstmorph.text.sentence import Sentence
from fstmorph.text.spacing import BoundForms
from fstmorph.text.tokenizer import Tokenizer
from fstmorph.text.tokenizer.learning import learn_tokenizer
from fstmorph.training import corpora, networks
from fstmorph.training.corpora import Split
from fstmorph.training.counts import with_learned_counts
from fstmorph.training.crf.diet import Text
from fstmorph.training.networks import PartData
from fstmorph.training.request import TrainingRequest
from fstmorph.training.supplement.stages import kept_stages
from fstmorph.training.text_learning import FirstModel, TextStages, better_on_dev
from fstmorph.training.untagged import learn_untagged

LEAST_CARVED_ROWS = 4000  # a smaller table loses more by setting rows aside than it gains by weights fitted to them
CARVED_SHARE = 0.04  # of a table's rows, set aside where no dev table is given


@dataclass(slots=True)
class _Draft:
    """A model as it is being put together."""

    morphology: LearnedMorphology
    tokenizer: Tokenizer
    training_facts: dict[str, Any]
    parts: dict[str, PartData]
    data_facts: dict[str, Any] = field(default_factory=dict)  # of the corpus, the dev set and the grammars

    def finished(self, request: TrainingRequest, sentences: Sequence[Sentence]) -> Model:
        """Make the model from its own files, so that it answers as it will once it is saved and loaded."""
        files = packing.pack_learned(self.morphology, self.tokenizer, BoundForms.learn(sentences))
        for name, (settings, arrays) in self.parts.items():
            files |= packing.pack_part(name, settings, arrays)
        rules = with_learned_counts(request.message_rules, sentences)
        about = {**request.about, **rules.facts, **self.data_facts, "training": self.training_facts}
        return Model(Origin(about, files | packing.pack_rules(rules), device=request.device))


def from_grammars(request: TrainingRequest) -> Model:
    """Return the grammars as they are: there is nothing to learn."""
    about = {**request.about, **request.grammar_facts}
    return Model.of_grammars(about, request.grammars, Tokenizer.of_rules(request.token_rules), request.message_rules)


def from_table(request: TrainingRequest, rows: list[Sentence], dev: list[Sentence], has_all_rows: bool) -> Model:
    """Learn transducers and an inflector from a table's rows, each a sentence of one word. There is no scorer."""
    corpora.check_tags(rows, dev)
    # Where all its rows go into the lexicon, the compiled table would only say the same again.
    grammars = [grammar for grammar in request.grammars if not (has_all_rows and grammar.meaning.is_table)]
    learning = rows
    if not dev and len(rows) >= LEAST_CARVED_ROWS:
        shuffled = random.Random(request.seed).sample(rows, len(rows))
        carved = round(CARVED_SHARE * len(rows))
        dev, learning = shuffled[:carved], shuffled[carved:]
    with progress_bar("Training", request.shows_progress) as bar:
        counts = WordCounts.of(learning)
        morphology = learn_morphology(counts, grammars)
        speller = networks.train_speller(request, morphology, counts, dev, bar, is_only_network=True)
        if learning is not rows:
            morphology = learn_morphology(WordCounts.of(rows), grammars)
    draft = _Draft(
        morphology,
        Tokenizer.of_rules(request.token_rules),
        {"scorer": "none", "seed": request.seed},
        networks.inflector_part(speller),
        {**request.grammar_facts, "table": {**request.grammar_facts["table"], "rows_learned": len(rows)}},
    )
    return draft.finished(request, rows)


def hmm_from_untagged(request: TrainingRequest, sentences: list[Sentence], tokenizer: Tokenizer | None) -> Model:
    """Learn an HMM by EM over the grammars' analyses. `tokenizer` is the one that split the text, if it was raw."""
    with progress_bar("Training", request.shows_progress) as bar:
        learned = learn_untagged(sentences, request.grammars, request.epochs, lambda done: bar.update(done, "EM"))
        tokenizer = tokenizer or _learned_tokenizer(request, learned.sentences, bar)
    training_facts = {
        "scorer": "hmm",
        "words_in_grammar": round(100 * learned.coverage, 1),
        "log_likelihoods": [round(likelihood, 1) for likelihood in learned.log_likelihoods],
    }
    data_facts = {"corpus": corpora.describe(sentences), **request.grammar_facts}
    draft = _Draft(learned.morphology, tokenizer, training_facts, {"scorer": learned.scorer.to_data()}, data_facts)
    return draft.finished(request, learned.sentences)


def hmm_from_corpus(request: TrainingRequest, sentences: list[Sentence], dev: list[Sentence] | None) -> Model:
    """Count an HMM from a corpus. It has nothing to tune, so a dev set is only checked."""
    sentences, dev, facts = _with_tags(sentences, dev)
    with progress_bar("Training", request.shows_progress) as bar:
        morphology = learn_morphology(WordCounts.of(sentences), request.grammars)
        parts = {"scorer": HmmScorer.learn(sentences, morphology.tagset).to_data()}
        tokenizer = _learned_tokenizer(request, sentences, bar)
        parts |= _agreement_part(sentences, bar)
    facts |= _paired_grammar_facts(request, morphology)
    return _Draft(morphology, tokenizer, {"scorer": "hmm"}, parts, facts).finished(request, sentences)


def crf_from_corpus(request: TrainingRequest, sentences: list[Sentence], dev: list[Sentence] | None) -> Model:
    """Train the inflector and the scorer. With no dev set given, one is carved out, and counted in again at the end."""
    split, facts = _split(request, sentences, dev)
    with progress_bar("Training", request.shows_progress) as bar:
        vectors = networks.prepare(request, split.whole)
        speller = _speller(request, split, bar)
        if request.is_paper:
            scorer = networks.train_paper_scorer(request, split, speller, vectors, bar)
        else:
            crf = networks.train_crf(request, split, speller.morphology, vectors, Text(), bar)
            scorer = crf.finished(split, speller.morphology)
        return _whole_model(request, split, speller, scorer, facts, bar)


def crf_from_corpus_and_text(request: TrainingRequest, sentences: list[Sentence], dev: list[Sentence] | None) -> Model:
    """Train a first model, label the text with it, and train the scorer again. The better one on dev is kept."""
    split, facts = _split(request, sentences, dev)
    with kept_stages(request.stages) as stages, progress_bar("Training", request.shows_progress) as bar:
        vectors = networks.prepare(request, split.whole)
        text_stages = TextStages(request, split, vectors, stages)

        def train_first() -> Model:
            speller = _speller(request, split, bar)
            crf = networks.train_crf(request, split, speller.morphology, vectors, Text(), bar)
            parts = networks.inflector_part(speller) | {"scorer": crf.scorer.to_data()}
            parts |= _agreement_part(split.learning, bar)
            tokenizer = _learned_tokenizer(request, split.whole, bar)
            grammar_facts = _paired_grammar_facts(request, speller.morphology)
            draft = _Draft(speller.morphology, tokenizer, crf.facts, parts, grammar_facts)
            return draft.finished(request, split.learning)

        first = text_stages.first_model(train_first)
        labelled = text_stages.labelled(first, bar)
        second = None
        if labelled.text.words:
            second = networks.train_crf(request, split, first.speller.morphology, vectors, labelled.text, bar)
        crf, facts["text"] = better_on_dev(first.crf, second, labelled.facts)
        scorer = crf.finished(split, first.speller.morphology)
        text_words = labelled.words if crf is second else None
        return _whole_model(request, split, first.speller, scorer, facts, bar, first, text_words)


def _split(
    request: TrainingRequest, sentences: list[Sentence], dev: list[Sentence] | None
) -> tuple[Split, dict[str, Any]]:
    """Return the corpus with its dev set, which is carved out if none is given, and the facts about both."""
    sentences, dev, facts = _with_tags(sentences, dev)
    split = (
        corpora.carve(sentences, request.seed, request.first_size) if dev is None else Split(sentences, sentences, dev)
    )
    if split.dev:
        facts["dev"] = {**corpora.describe(split.dev), "carved": dev is None}
    return split, facts


def _speller(request: TrainingRequest, split: Split, bar: Bar) -> Speller:
    """Learn the transducers and the inflector from the corpus without its dev set."""
    bar.update(0, "compiling transducers")
    counts = WordCounts.of(split.learning, tags_of(split.whole))
    counts = replace(counts, tags=[*counts.tags, *missing_persons(counts.base, counts.tags, request.grammars)])
    morphology = learn_morphology(counts, request.grammars)
    return networks.train_speller(request, morphology, counts, split.dev, bar, is_only_network=False)


def _whole_model(
    request: TrainingRequest,
    split: Split,
    speller: Speller,
    scorer: networks.TrainedScorer,
    facts: dict[str, Any],
    bar: Bar,
    first: FirstModel | None = None,
    text_words: Ints | None = None,
) -> Model:
    """Add to the networks what is learned from the whole corpus: its transducers, tokenizer and agreement.

    What a `first` model has learned of that already is taken from it.
    """
    morphology = speller.morphology
    if split.is_carved:
        morphology = learn_morphology(WordCounts.of(split.whole, morphology.tagset.tags), request.grammars)
    if text_words is not None:
        morphology = morphology.with_lemma_prior(replace(morphology.lemma_prior, text_words=text_words))
    tokenizer = first.tokenizer if first else _learned_tokenizer(request, split.whole, bar)
    parts = networks.inflector_part(speller) | scorer.parts
    if first and first.agreement and not split.is_carved:
        parts["agreement"] = first.agreement.to_data()
    else:
        parts |= _agreement_part(split.whole, bar)
    facts |= first.grammar_facts if first and not split.is_carved else _paired_grammar_facts(request, morphology)
    return _Draft(morphology, tokenizer, scorer.facts, parts, facts).finished(request, split.whole)


def _with_tags(
    sentences: list[Sentence], dev: list[Sentence] | None
) -> tuple[list[Sentence], list[Sentence] | None, dict[str, Any]]:
    """Return the corpus, its dev set and the facts about it. A corpus with no tags gets some, made from its edits."""
    corpus_facts = corpora.describe(sentences)
    if not any(word.tag for sentence in sentences for word in sentence if word.lemma):
        sentences, tagged_dev = with_edit_tags(sentences, dev or [])
        dev = None if dev is None else tagged_dev
        corpus_facts["tags"] = "made from edits"
    corpora.check_tags(sentences, dev or [])
    return sentences, dev, {"corpus": corpus_facts}


def _learned_tokenizer(request: TrainingRequest, sentences: Sequence[Sentence], bar: Bar) -> Tokenizer:
    bar.update(1, "learning the tokenizer")
    return learn_tokenizer(sentences, request.token_rules)


def _agreement_part(sentences: Sequence[Sentence], bar: Bar) -> dict[str, PartData]:
    """Learn which words agree, if the corpus has trees."""
    bar.update(1, "learning what agrees")
    agreement = Agreement.learn(sentences)
    return {"agreement": agreement.to_data()} if agreement else {}


def _paired_grammar_facts(request: TrainingRequest, morphology: LearnedMorphology) -> dict[str, Any]:
    """Add to each grammar's facts how much of the corpus it covers. Warn of one that the corpus's tags can't reach."""
    facts = dict(request.grammar_facts)
    for pairing in morphology.pairings:
        source = pairing.grammar.source
        if not pairing.reaches_corpus:
            problem = f"no tag of the {source} fits a tag of the corpus, so none of its forms will be used."
            advice = "Map its symbols to the corpus's features, in grammar.toml."
            warnings.warn(GrammarWarning(f"{problem} {advice}"), stacklevel=5)  # the caller of `train`
        covered, right = pairing.words
        facts[source] = {**facts[source], "corpus_words_covered": covered, "corpus_words_right": right}
    return facts
