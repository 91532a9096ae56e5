"""`fstmorph.train`: check what is asked, compile the grammars, and follow the recipe for that kind of data."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

from fstmorph.messages.language import checked_code, code_of_treebank
from fstmorph.messages.rules import Rules
from fstmorph.pipeline.model import Model
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.extras import require
from fstmorph.runtime.files import DEFAULT_ENCODING, PathLike, Source
from fstmorph.runtime.progress import progress_bar
from fstmorph.runtime.version import __version__
from fstmorph.text.corpus import Corpus
from fstmorph.text.sentence import Sentence
from fstmorph.text.tokenizer import Tokenizer
from fstmorph.text.tokenizer.rules import Rule, parse_rules, read_rules
from fstmorph.training import corpora, recipes, tables
from fstmorph.training.choosing.streams import Stream, read_corpus, stream_format
from fstmorph.training.compiling import model_of_grammar
from fstmorph.training.coverage import checked_coverage
from fstmorph.training.pooling import first_and_others, pooled
from fstmorph.training.request import TrainingRequest

MAX_SEED = 2**63 - 1  # torch takes no larger one


def train(
    corpus: Corpus | Sequence[PathLike] | None = None,
    *,
    dev: Corpus | None = None,
    split_by: str | None = None,
    grammar: Model | PathLike | Sequence[PathLike] | None = None,
    table: PathLike | Sequence[PathLike] | None = None,
    language: str | None = None,
    tokens: PathLike | None = None,
    vectors: PathLike | None = None,
    text: PathLike | Sequence[PathLike] | None = None,
    teacher: PathLike | None = None,
    stages: PathLike | None = None,
    scorer: str = "crf",
    preset: str | None = None,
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
    """Learn transducers, an inflector and a scorer from a corpus with lemmas, and with tags if it has them.

    Args:
        corpus: A file, a treebank folder, or sentences. With `scorer="hmm"` and a grammar or table, it may be
            plain text. Without it, a `table` is learned from. Of several paths, the later corpora are rewritten in
            the conventions of the first. Streams of Apertium or CG-3, tagged or not, give a model that chooses among
            an analyzer's readings.
        dev: Held-out data that sets how the parts are weighed. Without it, a treebank folder's own dev file does,
            or else a tenth of the corpus. Of several corpora, only the first gives it.
        split_by: The name of a comment, such as `source`, that says which corpus each sentence of a pool is from.
            The first sentence's is followed, or the one that is named, as in `source=GSD`.
        grammar: A grammar, compiled or not, whose forms go ahead of guesses.
        table: A UniMorph table, or several, whose forms go ahead of the grammar's.
        language: The language's code, such as `de` or `pt-PT`, for its plural categories and its lists. Without it,
            the grammar's or else the treebank's name gives it.
        tokens: The rule file that the tokenizer starts from, in place of the grammar's or the default rules.
        vectors: Word vectors in fastText's text format.
        text: One or more files of raw text, which a first model labels for the scorer to learn from.
        teacher: The name or folder of a masked language model, which is fine-tuned to label the `text`.
        stages: A folder to keep the long stages of learning from text in, so that an interrupted run goes on.
        scorer: `crf` or `hmm`.
        preset: `paper` trains the model of Vylomova et al. 2019.
        seed: The same seed gives the same model on the same machine.
        device: Where the networks train, as torch names it.
        epochs: How often training goes over the data. By default it follows from the corpus's size.
        format: The corpus's format, where its name doesn't say.
        encoding: The encoding of the files.
        name: The model's name, for `fstmorph info`.
        credit: Who made the data, for `fstmorph info`.
        license: The data's licence, for `fstmorph info`.
        progress: Whether to show a progress bar on a terminal.

    Raises:
        InputError: The data or the options can't be trained on.
        DependencyError: The extra `train` isn't installed.
    """
    require("compile" if scorer == "hmm" else "train")  # an HMM is counted, and needs no torch
    corpus, further = (None, []) if corpus is None else first_and_others(corpus)
    _check_options(corpus, scorer, preset, vectors, seed, epochs)
    text_files = [Path(text)] if isinstance(text, str | os.PathLike) else [Path(path) for path in text or ()]
    if teacher and not text_files:
        raise InputError("a teacher labels raw text, and there is none. Give some with --text.")
    if text_files and (corpus is None or scorer != "crf" or preset):
        raise InputError("raw text is for the usual scorer, beside a corpus. Give a corpus, and no scorer or preset.")
    if corpus is None and not table and (not grammar or dev is not None):
        raise InputError("there is no corpus to learn from. Give one, or only a grammar or a table.")
    code = checked_code(language) if language else None
    compiled_table = tables.compile_table(table, encoding, seed, with_rows=corpus is None) if table else None
    compiled = [compiled_table.model] if compiled_table else []
    if grammar:
        compiled.append(model_of_grammar(grammar, encoding))
    default_name = compiled[0].about["name"] if corpus is None else corpora.title(corpus)
    request = TrainingRequest(
        about={
            "name": name or default_name,
            "made_by": f"fstmorph {__version__}",
            "credit": credit,
            "license": license,
        },
        grammars=[part for model in compiled for part in model.morphology.grammars],
        grammar_facts=_grammar_facts(compiled),
        token_rules=_token_rules(tokens, compiled, encoding),
        message_rules=_message_rules(code, corpus, compiled),
        seed=seed,
        device=device,
        epochs=epochs,
        vectors=vectors,
        text=text_files,
        teacher=os.fspath(teacher) if teacher else None,
        stages=stages,
        encoding=encoding,
        is_paper=preset == "paper",
        shows_progress=progress,
    )
    if corpus is not None and stream_format(corpus, format):
        if scorer != "crf" or preset or vectors or split_by:
            raise InputError("a stream has one kind of scorer. Leave out --scorer, --preset, --vectors and --split-by.")
        return _from_streams(request, [corpus, *further], dev, format)
    if corpus is not None:
        return _from_corpus(request, corpus, further, split_by, dev, scorer, format)
    if compiled_table:
        dev_rows = tables.read_rows(dev, encoding, seed) if dev else []
        return recipes.from_table(request, compiled_table.rows, dev_rows, compiled_table.has_all_rows)
    return recipes.from_grammars(request)


def _from_streams(request: TrainingRequest, sources: Sequence[Corpus], dev: Corpus | None, format: str | None) -> Model:
    from fstmorph.training.choosing.recipe import from_streams  # it brings torch

    def read(source: Corpus) -> Stream:
        if not (own_format := stream_format(source, format)):
            problem = "the first corpus is a stream, and this isn't. Name it .apertium or .cg, or give --format."
            raise InputError(problem, corpora.place_of(source))
        return read_corpus(cast(Source, source), own_format, request.encoding)

    return from_streams(request, list(map(read, sources)), None if dev is None else read(dev))


def _say_coverage(request: TrainingRequest, sentences: Sequence[Sentence], corpus: Corpus) -> None:
    """Say how much of the corpus the grammar knows, and stop if nothing. A table may be all new words."""
    for grammar in request.grammars:
        if not grammar.meaning.is_table:
            forms = (word.form for sentence in sentences for word in sentence)
            coverage = checked_coverage(grammar, forms, corpora.place_of(corpus))
            with progress_bar("Training", request.shows_progress) as bar:
                bar.say(str(coverage))


def _from_corpus(
    request: TrainingRequest,
    corpus: Corpus,
    further: Sequence[PathLike],
    split_by: str | None,
    dev: Corpus | None,
    scorer: str,
    format: str | None,
) -> Model:
    """Read the corpus, and follow the recipe for what it holds."""
    tokenizer = Tokenizer.of_rules(request.token_rules)
    text = corpora.read_plain_text(corpus, format, request.encoding, tokenizer)
    sentences = corpora.read_corpus(corpus, format, request.encoding) if text is None else text
    can_learn_tags = scorer == "hmm" and bool(request.grammars)
    if text is not None or (can_learn_tags and not _has_tags(sentences)):
        if not (can_learn_tags and sentences):
            problem = "to learn from plain text, give some, with --scorer hmm and a --grammar or --table."
            raise InputError(problem, corpora.place_of(corpus))
        if further or split_by:
            raise InputError("text with no tags has no conventions to follow. Join it into one file.")
        _say_coverage(request, sentences, corpus)
        return recipes.hmm_from_untagged(request, sentences, tokenizer if text is not None else None)
    first = corpora.usable(sentences, "the corpus", corpus)
    sentences, first_size = pooled(first, further, split_by, format, request.encoding)
    request = replace(request, first_size=first_size)
    dev_sentences = corpora.read_dev(dev, corpus, format, request.encoding)
    _say_coverage(request, sentences, corpus)
    if scorer == "hmm":
        return recipes.hmm_from_corpus(request, sentences, dev_sentences)
    if request.text:
        return recipes.crf_from_corpus_and_text(request, sentences, dev_sentences)
    return recipes.crf_from_corpus(request, sentences, dev_sentences)


def _has_tags(sentences: Sequence[Sentence]) -> bool:
    return any(word.tag for sentence in sentences for word in sentence)


def _check_options(
    corpus: Corpus | None, scorer: str, preset: str | None, vectors: PathLike | None, seed: int, epochs: int | None
) -> None:
    if not 0 <= seed <= MAX_SEED or (epochs is not None and epochs < 1):
        raise InputError("the seed must be from 0 to 2**63 - 1, and the number of epochs at least 1.")
    if scorer not in ("crf", "hmm"):
        raise InputError(f"there is no scorer {scorer!r}. Choose crf or hmm.")
    if preset not in (None, "paper"):
        raise InputError(f"there is no preset {preset!r}. The only one is paper.")
    if (preset or vectors) and (scorer != "crf" or corpus is None):
        raise InputError("a preset and word vectors are for the CRF. Give a corpus, and no other scorer.")


def _grammar_facts(compiled: Sequence[Model]) -> dict[str, dict[str, object]]:
    facts = {}
    for model in compiled:
        for grammar in model.morphology.grammars:
            if grammar.source in facts:
                raise InputError("the grammar is a table too. Give all tables with --table.")
            facts[grammar.source] = model.about[grammar.source]
    return facts


def _message_rules(code: str | None, corpus: Corpus | None, compiled: Sequence[Model]) -> Rules:
    """Return the grammar's rules, for the language that the user named, else the grammar's, else the treebank's."""
    rules = compiled[-1].parts.rules if compiled else Rules()
    if code and rules.code and code.partition("_")[0] != rules.code.partition("_")[0]:
        raise InputError(f"the language is {code}, but the grammar is for {rules.code}. Leave out --language.")
    if not (code or rules.code) and corpus is not None:
        code = code_of_treebank(corpora.names_of(corpus))
    return replace(rules, code=code) if code else rules


def _token_rules(path: PathLike | None, compiled: Sequence[Model], encoding: str) -> list[Rule]:
    """Return the rules of the file that the user named, or else the grammar's, or else the default ones."""
    if path:
        return read_rules(Path(path), encoding)
    return parse_rules(compiled[-1].tokenizer.rules) if compiled else read_rules()
