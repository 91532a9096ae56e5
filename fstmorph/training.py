"""From a corpus to a model."""

import os
import random
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, cast

from fstmorph import packing
from fstmorph.agreement import Agreement
from fstmorph.compiling import compile, model_of
from fstmorph.corpus import Corpus, read_sentences, refuse_slots, treebank_files
from fstmorph.decoding import check_sentence
from fstmorph.errors import GrammarWarning, InputError, Place
from fstmorph.files import DEFAULT_ENCODING, PathLike, Source, ending, name_of, read_lines
from fstmorph.grammar.project import Project
from fstmorph.limits import MAX_TAGS
from fstmorph.model import Model, load
from fstmorph.morphology import Grammar, Morphology
from fstmorph.morphology.pairing import Pairing
from fstmorph.progress import Bar, progress_bar
from fstmorph.scorers import Scorer
from fstmorph.scorers.hmm.scorer import HmmScorer
from fstmorph.sentence import Sentence, Word
from fstmorph.spacing import BoundForms
from fstmorph.storage import MANIFEST
from fstmorph.tags import Tag
from fstmorph.tokenizer import Tokenizer
from fstmorph.tokenizer.learning import learn_tokenizer
from fstmorph.tokenizer.rules import Rule, parse_rules, read_rules
from fstmorph.untagged import learn_untagged
from fstmorph.version import __version__

CARVED_SHARE, MAX_CARVED_SENTENCES = 0.1, 1000
TYPO = "Typo=Yes"


def train(
    corpus: Corpus | None = None,
    *,
    dev: Corpus | None = None,
    grammar: Model | PathLike | Sequence[PathLike] | None = None,
    table: PathLike | Sequence[PathLike] | None = None,
    tokens: PathLike | None = None,
    scorer: str = "crf",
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
    The forms of a `grammar`, compiled or not, and of a UniMorph `table` go ahead of guesses.
    The tokenizer starts from the rule file `tokens`, or else from the grammar's or the default rules.
    With `scorer="hmm"` and a grammar or table, the corpus may be plain text.
    """
    if not 0 <= seed < 2**63 or (epochs is not None and epochs < 1):
        raise InputError("the seed must be from 0 to 2**63 - 1, and the number of epochs at least 1.")
    if scorer not in ("crf", "hmm"):
        raise InputError(f"there is no scorer {scorer!r}. Choose crf or hmm.")
    compiled = _compiled(grammar, table, encoding)
    grammars = [own for model in compiled for own in model.morphology.grammars]
    sources = {own.source: model.about[own.source] for model in compiled for own in model.morphology.grammars}
    rules = _token_rules(tokens, compiled, encoding)
    if corpus is None:
        if dev is not None or not compiled:
            raise InputError("there is no corpus to learn from. Give one, or only a grammar or a table.")
        about = {"name": name or compiled[0].about["name"], "credit": credit, "license": license, **sources}
        return Model.of_grammars(about, grammars, Tokenizer.of_rules(rules))
    if dev is None and isinstance(corpus, str | os.PathLike) and Path(corpus).is_dir():
        dev = corpus if treebank_files(Path(corpus), "dev") else None
    tokenizer, is_text = Tokenizer.of_rules(rules), _is_text(corpus, format)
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
            "to learn from plain text, give some, with --scorer hmm and a --grammar or --table.", _place(corpus)
        )
    sentences = sentences if is_untagged else _usable(sentences, "the corpus", corpus)
    held_out = []
    if dev is not None:
        own_format = None if is_text else format
        held_out = _usable(read_sentences(dev, part="dev", format=own_format, encoding=encoding), "the dev corpus", dev)

    facts = {
        "name": name or _title(corpus),
        "made_by": f"fstmorph {__version__}",
        "credit": credit,
        "license": license,
        "corpus": _describe(sentences),
    }
    with progress_bar("Training", progress) as bar:
        if is_untagged:
            learned = learn_untagged(sentences, grammars, epochs, lambda done: bar.update(done, "EM"))
            sentences, morphology, weigher = learned.sentences, learned.morphology, cast(Scorer, learned.scorer)
            likelihoods = [round(own, 1) for own in learned.log_likelihoods]
            training = {"words_in_grammar": round(100 * learned.coverage, 1), "log_likelihoods": likelihoods}
        elif scorer == "hmm":
            _check_tags(sentences, held_out)
            morphology = Morphology.learn(sentences, grammars)
            weigher, training = HmmScorer.learn(sentences, morphology.tagset), {}
        else:
            learning, held_out = _carve(sentences, seed) if dev is None else (sentences, held_out)
            _check_tags(sentences, held_out)
            facts["dev"] = {**_describe(held_out), "carved": dev is None}
            morphology, weigher, training = _with_crf(
                sentences, learning, held_out, grammars, bar, seed=seed, device=device, epochs=epochs
            )
        if not is_text:
            bar.update(1, "learning the tokenizer")
            tokenizer = learn_tokenizer(sentences, rules)
        bar.update(1, "learning what agrees")
        agreement = None if is_untagged else Agreement.learn(sentences)
    for pairing in morphology.pairings if not is_untagged else ():
        sources[pairing.grammar.source] = sources[pairing.grammar.source] | _coverage(pairing)
    # A new model is made from its own files too, so that it answers as it will once loaded.
    files = packing.pack(morphology, tokenizer, BoundForms.learn(sentences))
    files |= packing.pack_part("scorer", *weigher.to_data())
    files |= packing.pack_part("agreement", *agreement.to_data()) if agreement else {}
    return Model({**facts, **sources, "training": {"scorer": scorer, **training}}, files, None, device)


def _with_crf(
    sentences: Sequence[Sentence],
    learning: Sequence[Sentence],
    held_out: Sequence[Sentence],
    grammars: Sequence[Grammar],
    bar: Bar,
    **options: Any,
) -> tuple[Morphology, Scorer, dict[str, Any]]:
    from fstmorph.scorers.crf.fitting import Progress, fit
    from fstmorph.scorers.crf.scorer import find_device

    def report(state: Progress) -> None:
        best = f", dev tags {state.best_accuracy:.1%}" if state.best_epoch else ""
        bar.update(state.done, f"epoch {state.epoch}/{state.epochs}{best}")

    find_device(options["device"])
    bar.update(0, "compiling transducers")
    morphology, is_carved = Morphology.learn(sentences, grammars), learning is not sentences
    scorer, outcome = fit(
        learning, held_out, morphology.tagset, morphology.alphabet, count_dev=is_carved, report=report, **options
    )
    epochs = {"epochs": outcome.epoch, "best_epoch": outcome.best_epoch}
    return (
        morphology,
        scorer,
        {"seed": options["seed"], **epochs, "dev_tag_accuracy": round(100 * outcome.best_accuracy, 2)},
    )


def _is_text(corpus: Corpus, format: str | None) -> bool:
    """A treebank may be named .txt too, and then its first lines show it."""
    if format or not isinstance(corpus, str | os.PathLike) or ending(os.fspath(corpus)) != "txt":
        return format == "txt"
    first = islice(read_lines(corpus, "latin-1", in_pieces=True), 100)
    return not any(line.count("\t") >= 9 for _, line in first)


def _place(corpus: Corpus) -> Place:
    return Place(os.fspath(corpus) if isinstance(corpus, str | os.PathLike) else "")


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


def _usable(corpus: Iterable[Sentence], role: str, source: Corpus) -> list[Sentence]:
    sentences = []
    for sentence in corpus:
        check_sentence(sentence)
        sentences.append(replace(sentence, words=tuple(map(_without_typo, sentence.words))))
    words = [word for sentence in sentences for word in sentence.words]
    place = _place(source)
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
