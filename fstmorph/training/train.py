"""From a corpus to a model."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from fstmorph.context.agreement import Agreement
from fstmorph.grammar.project import Project
from fstmorph.morphology.induction.edit_tags import with_edit_tags
from fstmorph.morphology.pairing import Pairing
from fstmorph.pipeline import packing
from fstmorph.pipeline.model import Model, load
from fstmorph.pipeline.storage import MANIFEST
from fstmorph.runtime.errors import GrammarWarning, InputError, Place
from fstmorph.runtime.files import DEFAULT_ENCODING, PathLike, Source, name_of, read_lines
from fstmorph.runtime.progress import progress_bar
from fstmorph.runtime.version import __version__
from fstmorph.text.corpus import Corpus, read_sentences, treebank_files
from fstmorph.text.sentence import Sentence
from fstmorph.text.spacing import BoundForms
from fstmorph.text.tokenizer import Tokenizer
from fstmorph.text.tokenizer.learning import learn_tokenizer
from fstmorph.text.tokenizer.rules import Rule, parse_rules, read_rules
from fstmorph.training import corpora
from fstmorph.training.compiling import compile, model_of
from fstmorph.training.parts import Options, Parts, with_crf, with_hmm, without_context
from fstmorph.training.tables import table_sentences
from fstmorph.training.untagged import learn_untagged


def train(
    corpus: Corpus | None = None,
    *,
    dev: Corpus | None = None,
    grammar: Model | PathLike | Sequence[PathLike] | None = None,
    table: PathLike | Sequence[PathLike] | None = None,
    tokens: PathLike | None = None,
    vectors: PathLike | None = None,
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

    `dev` sets how the parts are weighed. Without it, a treebank folder's own dev file does, or else a tenth of
    the corpus. `name`, and the data's `credit` and `license`, are kept for `fstmorph info`.
    The forms of a `grammar`, compiled or not, and of a UniMorph `table` go ahead of guesses.
    A table with no corpus is learned from. `vectors` is a file in fastText's text format.
    The tokenizer starts from the rule file `tokens`, or else from the grammar's or the default rules.
    With `scorer="hmm"` and a grammar or table, the corpus may be plain text.
    """
    if not 0 <= seed < 2**63 or (epochs is not None and epochs < 1):
        raise InputError("the seed must be from 0 to 2**63 - 1, and the number of epochs at least 1.")
    if scorer not in ("crf", "hmm"):
        raise InputError(f"there is no scorer {scorer!r}. Choose crf or hmm.")
    if preset not in (None, "paper"):
        raise InputError(f"there is no preset {preset!r}. The only one is paper.")
    if (preset or vectors) and (scorer != "crf" or corpus is None):
        raise InputError("a preset and word vectors are for the CRF. Give a corpus, and no other scorer.")
    compiled = _compiled(grammar, table, encoding)
    grammars = [own for model in compiled for own in model.morphology.grammars]
    sources = {own.source: model.about[own.source] for model in compiled for own in model.morphology.grammars}
    rules = _token_rules(tokens, compiled, encoding)
    options = Options(seed, device, epochs, vectors, encoding, preset == "paper")
    about = {"name": name, "made_by": f"fstmorph {__version__}", "credit": credit, "license": license}
    if corpus is None:
        if not compiled or (dev is not None and not table):
            raise InputError("there is no corpus to learn from. Give one, or only a grammar or a table.")
        about["name"] = name or compiled[0].about["name"]
        if not table:
            return Model.of_grammars({**about, **sources}, grammars, Tokenizer.of_rules(rules))
        sentences, is_whole = table_sentences(table, encoding, seed)
        held_out = table_sentences(cast(PathLike, dev), encoding, seed)[0] if dev else []
        corpora.check_tags(sentences, held_out)
        with progress_bar("Training", progress) as bar:
            parts = without_context(sentences, held_out, grammars[is_whole:], options, bar)
        sources["table"] = {**sources["table"], "rows_learned": len(sentences)}
        return _model({**about, **sources}, parts, Tokenizer.of_rules(rules), sentences, None, device)
    if dev is None and isinstance(corpus, str | os.PathLike) and Path(corpus).is_dir():
        dev = corpus if treebank_files(Path(corpus), "dev") else None
    tokenizer, is_text = Tokenizer.of_rules(rules), corpora.is_plain_text(corpus, format)
    if is_text:
        lines = (line for _, line in read_lines(cast(Source, corpus), encoding, in_pieces=True))
        sentences = [replace(own, place=Place(name_of(cast(Source, corpus)))) for own in tokenizer.sentences(lines)]
    else:
        sentences = list(read_sentences(corpus, format=format, encoding=encoding))
    is_untagged = is_text or (
        scorer == "hmm" and bool(grammars) and not any(word.tag for own in sentences for word in own)
    )
    if is_untagged and not (scorer == "hmm" and grammars and sentences):
        raise InputError(
            "to learn from plain text, give some, with --scorer hmm and a --grammar or --table.",
            corpora.place_of(corpus),
        )
    sentences = sentences if is_untagged else corpora.usable(sentences, "the corpus", corpus)
    held_out = []
    if dev is not None:
        own_format = None if is_text else format
        held_out = corpora.usable(
            read_sentences(dev, part="dev", format=own_format, encoding=encoding), "the dev corpus", dev
        )

    about |= {"name": name or corpora.title(corpus)}
    facts = {"corpus": corpora.describe(sentences)}
    if not is_untagged and not any(word.tag for own in sentences for word in own if word.lemma):
        sentences, held_out = with_edit_tags(sentences, held_out)
        facts["corpus"]["tags"] = "made from edits"
    with progress_bar("Training", progress) as bar:
        if is_untagged:
            learned = learn_untagged(sentences, grammars, epochs, lambda done: bar.update(done, "EM"))
            likelihoods = [round(own, 1) for own in learned.log_likelihoods]
            training = {"words_in_grammar": round(100 * learned.coverage, 1), "log_likelihoods": likelihoods}
            sentences = learned.sentences
            parts = Parts(learned.morphology, {"scorer": "hmm", **training}, {"scorer": learned.scorer.to_data()})
        elif scorer == "hmm":
            corpora.check_tags(sentences, held_out)
            parts = with_hmm(sentences, grammars)
        else:
            learning, held_out = corpora.carve(sentences, seed) if dev is None else (sentences, held_out)
            corpora.check_tags(sentences, held_out)
            facts |= {"dev": {**corpora.describe(held_out), "carved": dev is None}} if held_out else {}
            parts = with_crf(sentences, learning, held_out, grammars, options, bar)
        if not is_text:
            bar.update(1, "learning the tokenizer")
            tokenizer = learn_tokenizer(sentences, rules)
        bar.update(1, "learning what agrees")
        agreement = None if is_untagged else Agreement.learn(sentences)
    for pairing in parts.morphology.pairings if not is_untagged else ():
        sources[pairing.grammar.source] = sources[pairing.grammar.source] | _coverage(pairing)
    return _model({**about, **facts, **sources}, parts, tokenizer, sentences, agreement, device)


def _model(
    about: dict[str, Any],
    parts: Parts,
    tokenizer: Tokenizer,
    sentences: Sequence[Sentence],
    agreement: Agreement | None,
    device: str,
) -> Model:
    """A new model is made from its own files too, so that it answers as it will once loaded."""
    files = packing.pack(parts.morphology, tokenizer, BoundForms.learn(sentences))
    for name, data in (parts.data | ({"agreement": agreement.to_data()} if agreement else {})).items():
        files |= packing.pack_part(name, *data)
    return Model({**about, "training": parts.facts}, files, None, device)


def _compiled(grammar: Any, table: Any, encoding: str) -> list[Model]:
    """The table first, since it is the usual place for corrections."""
    stated = None if encoding == DEFAULT_ENCODING else encoding
    models = [model_of(Project.open(table, tables_only=True, encoding=stated))] if table else []
    if isinstance(grammar, list | tuple) and len(grammar) == 1:
        grammar = grammar[0]
    if isinstance(grammar, str | os.PathLike) and Path(grammar, MANIFEST).is_file():
        grammar = load(grammar)
    if isinstance(grammar, Model) and not grammar.morphology.grammars:
        raise InputError("that model holds no grammar. Give a grammar's files, or what `compile` made of them.")
    if grammar:
        models.append(grammar if isinstance(grammar, Model) else compile(grammar, encoding=stated))
    kinds = [own.source for model in models for own in model.morphology.grammars]
    if len(set(kinds)) < len(kinds):
        raise InputError("the grammar is a table too. Give all tables with --table.")
    return models


def _token_rules(path: PathLike | None, compiled: Sequence[Model], encoding: str) -> list[Rule]:
    if path:
        return read_rules(Path(path), encoding)
    return parse_rules(compiled[-1].tokenizer.rules) if compiled else read_rules()


def _coverage(pairing: Pairing) -> dict[str, Any]:
    """Warn of a grammar that the corpus's tags can't reach."""
    covered, right = pairing.words
    if not pairing.reaches_corpus:
        problem = f"no tag of the {pairing.grammar.source} fits a tag of the corpus, so none of its forms will be used."
        warnings.warn(
            GrammarWarning(f"{problem} Map its symbols to the corpus's features, in grammar.toml."), stacklevel=3
        )
    return {"corpus_words_covered": covered, "corpus_words_right": right}
