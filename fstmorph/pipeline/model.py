"""The `Model` that users hold. Its methods check what they are given, and hand it to the model's parts.

Each imports what only it needs, since importing is most of a short command's time.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from fstmorph.fst import Transducer
from fstmorph.morphology import Candidate, Grammar
from fstmorph.pipeline import packing, storage
from fstmorph.pipeline.assembly import assemble
from fstmorph.pipeline.batches import Item, each_text, in_kind, is_table, items_of, rows_of
from fstmorph.pipeline.parts import Origin
from fstmorph.pipeline.shipped import model_folder
from fstmorph.runtime.errors import NOWHERE, InputError, ModelError, Place, shorten
from fstmorph.runtime.files import DEFAULT_ENCODING, PathLike, check_line
from fstmorph.runtime.progress import progress_bar
from fstmorph.runtime.version import __version__
from fstmorph.text.corpus import Corpus, read_sentences
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tagset import Tagset
from fstmorph.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    import pandas as pd

    from fstmorph.context.scorers import Scorer
    from fstmorph.fst.openfst import Fst
    from fstmorph.grammar.stems import Stem
    from fstmorph.lattice import Lattice
    from fstmorph.messages.checking import Finding
    from fstmorph.messages.message import Message
    from fstmorph.messages.rules import Rules
    from fstmorph.messages.values import Values
    from fstmorph.pipeline.paradigms import Paradigm
    from fstmorph.pipeline.template import Template

# Bounds on the memory for the texts that `inflect` was given with values.
CACHED_TEMPLATES = 256
LONGEST_CACHED_TEMPLATE = 2000  # in characters
LEAST_VARIANT = 0.05  # a tag's other forms stay out of `paradigm` below this probability; a judgement


class Model:
    """A language's morphology, with what chooses among its forms. Get one from `load`, `train` or `compile`.

    A model may be shared between threads, and passed to other processes.

    Attributes:
        about: What `fstmorph info` shows: the model's name, its data, and how it was trained.
        folder: Where it was loaded from, or None.
        tokenizer: What splits its text into sentences and words.
    """

    def __init__(self, origin: Origin) -> None:
        self.about = dict(origin.about)
        self.folder = origin.folder
        self._origin = origin
        self.parts = assemble(origin)
        self.morphology = self.parts.morphology
        self.tokenizer = self.parts.tokenizer

    @staticmethod
    def of_grammars(
        about: Mapping[str, Any],
        grammars: Sequence[Grammar],
        tokenizer: Tokenizer,
        rules: Rules,
        stems: Sequence[Stem] = (),
    ) -> Model:
        """Make a model of compiled grammars with no corpus behind them."""
        about = {**about, "made_by": f"fstmorph {__version__}", **rules.facts}
        return Model(
            Origin(
                about,
                packing.pack_grammars(grammars, tokenizer) | packing.pack_rules(rules) | packing.pack_stems(stems),
            )
        )

    def __repr__(self) -> str:
        return f"<Model {self.about.get('name')!r}: {len(self.tagset)} tags>"

    def __reduce__(self) -> tuple[type[Model], tuple[Origin]]:
        """Pickle the files' contents, for `multiprocessing`. The caches stay behind."""
        return Model, (replace(self._origin.portable(), about=self.about),)

    @property
    def tagset(self) -> Tagset:
        """The tags and features that a constraint may name."""
        return self.morphology.tagset

    @property
    def scorer(self) -> Scorer:
        """What weighs tags in context. A grammar alone has none, and raises an `InputError`."""
        return self.parts.scorer

    @property
    def transducers(self) -> dict[str, Transducer]:
        """The model's transducers by name, as `fstmorph info` lists them."""
        from fstmorph.messages.rules import SOUNDS

        sounds = self.parts.rules.sounds
        transducers = self.morphology.transducers | packing.tokenizer_transducers(self.tokenizer)
        return transducers | ({SOUNDS: sounds} if sounds else {})

    @property
    def size(self) -> int:
        """The model's size in bytes, as saved."""
        return sum(map(len, self._origin.files.values()))

    def save(self, folder: PathLike) -> None:
        """Write the model to a new or empty folder, or replace the model in one.

        Raises:
            OutputError: The folder holds something else, or can't be written.
        """
        storage.write(Path(folder), self.about, self._origin.files)

    # From slots to forms.

    @overload
    def inflect(self, text: str, *, values: Values | None = None, strict: bool = False) -> str: ...
    @overload
    def inflect(self, text: Sentence, *, strict: bool = False) -> Sentence: ...
    @overload
    def inflect(self, text: Any, *, values: Any = None, strict: bool = False, keep_going: bool = False) -> Any: ...
    def inflect(self, text: Any, *, values: Any = None, strict: bool = False, keep_going: bool = False) -> Any:
        """Fill the slots of a text or a sentence: `two {cat} sit` becomes `two cats sit`.

        Args:
            text: A string, a `Sentence`, or many of either. Many at once are much faster than one by one.
            values: A mapping with what goes in for each `{$name}`. Or rows of such, as a list or a DataFrame: one
                for each of many texts, or many for one text.
            strict: Whether a guessed form, or a choice that context leaves open, is an error.
            keep_going: Whether a bad one of many items gives None and a `BadItemWarning`, in place of an error.

        Returns:
            A string for a string and a sentence for a sentence. A list gives a list, an iterator an iterator, and
                a Series a Series, with its gaps kept.

        Raises:
            InputError: A slot is malformed, or a value is missing.
            ConstraintError: A slot's constraint can't be met or, with `strict`, its form isn't certain.
        """
        from fstmorph.pipeline.filling import filled_texts

        if isinstance(text, str) and is_table(values):
            return self.template(text, strict=strict).render_all(values, keep_going=keep_going)
        if isinstance(text, str) and isinstance(values, Mapping) and len(text) <= LONGEST_CACHED_TEMPLATE:
            return self._cached_template(text, strict).render(values)
        is_alone = isinstance(text, str | Sentence)
        items = iter([Item("", text)]) if is_alone else items_of(text, "inflect")
        if is_table(values):
            paired = ((item, row.content) for item, row in _paired(items, rows_of(values)))
        else:
            paired = ((item, {} if values is None else values) for item in items)
        to_fill = (self._to_fill(item, row) for item, row in paired)
        results = filled_texts(self.parts, to_fill, strict, keep_going and not is_alone)
        return next(results) if is_alone else in_kind(text, results)

    @cached_property
    def _cached_template(self) -> Callable[[str, bool], Template]:
        from fstmorph.pipeline.template import Template

        return lru_cache(CACHED_TEMPLATES)(partial(Template, self.parts))

    def _to_fill(self, item: Item, values: Values) -> Item:
        """Return an item as `filled_texts` takes it."""
        from fstmorph.pipeline.filling import drafts_of

        text = item.content
        if text is None or isinstance(text, Sentence):
            return item
        if not isinstance(text, str):
            raise TypeError(f"inflect takes strings or sentences, but {item.name} is {type(text).__name__}")
        parts = self.parts
        return Item(
            item.name, lambda: [parts.binder.message(one, dict(values)) for one in drafts_of(parts, text, NOWHERE)]
        )

    def template(self, text: str, *, strict: bool = False) -> Template:
        """Parse and check a text with slots once, to render it with many values.

        Args:
            text: Such as `{$user} sent {$n} {file}.`
            strict: Whether a guessed form, or a choice that context leaves open, is an error when it is rendered.

        Raises:
            InputError: A slot is malformed, or its `with=` names no word.
            ConstraintError: A slot's constraint can't be met.
        """
        from fstmorph.pipeline.template import Template

        if not isinstance(text, str):
            raise TypeError(f"template takes one string, not {type(text).__name__}")
        return Template(self.parts, text, strict)

    def message(self, text: str, place: Place = NOWHERE, values: Values | None = None) -> Message:
        """Read text with slots, and put its values in. `place` says in an error where the text is from."""
        return self.parts.binder.message(self.parts.drafter.draft(text, place), {} if values is None else dict(values))

    def lattice(self, sentence: str | Sentence | Fst, *, values: Values | None = None) -> Lattice:
        """Return all the ways to fill a sentence's slots, weighed.

        Args:
            sentence: Text with slots, a `Sentence`, or a `pynini.Fst` in which each symbol is a word or a slot.
            values: What goes in for each `{$name}` of a text.

        Raises:
            InputError: A slot is malformed or names a feature that the model lacks, or the input is past a limit.
        """
        from fstmorph.lattice.alternatives import read_fst
        from fstmorph.messages.message import Message

        if hasattr(sentence, "arc_type"):  # an Fst, whose class may not be installed
            first, forks = read_fst(sentence, self._words_of_symbol)
            lattice = self.parts.decoder.choice(first, forks)
            return self.parts.composer.sounds.applied(lattice, Message.of(first))
        if not isinstance(sentence, str | Sentence):
            raise TypeError(f"lattice takes one string, sentence or FST, not {type(sentence).__name__}")
        message = self.message(sentence, values=values) if isinstance(sentence, str) else Message.of(sentence)
        return next(self.parts.composer.lattices([message]))

    def _words_of_symbol(self, symbol: str) -> Sequence[Word]:
        is_slot = symbol.startswith("{") and symbol.endswith("}")
        return self.message(symbol).read.words if is_slot else [Word(symbol)]

    # Finished text.

    def reinflect(self, text: Any, *changes: str | Iterable[str], keep_going: bool = False) -> Any:
        """Change features of words in finished text, and make the words that agree with them follow.

        Args:
            text: Text with no slots, such as `The cat sleeps.` Or many, as `inflect` takes them.
            *changes: Each names a word and its new features, as in `cat:Number=Plur`. A list of them will do too.
            keep_going: Whether a bad one of many texts gives None and a `BadItemWarning`, in place of an error.

        Raises:
            InputError: A change is malformed, or the text has no such word or several.
            ConstraintError: The word has no form with those features.
        """
        from fstmorph.pipeline import revising

        _ = self.parts.reinflector  # a model that has none says so at once
        all_changes = [change for given in changes for change in ([given] if isinstance(given, str) else given)]
        return each_text("reinflect", text, keep_going, partial(revising.changed, self.parts, all_changes))

    @overload
    def check(self, text: str) -> list[Finding]: ...
    @overload
    def check(self, text: Iterable[str], *, keep_going: bool = False) -> Any: ...
    def check(self, text: Any, *, keep_going: bool = False) -> Any:
        """Find the words of finished text that don't agree. Where it isn't sure, it says nothing.

        Args:
            text: A string, or many, as `inflect` takes them.
            keep_going: Whether a bad one of many texts gives None and a `BadItemWarning`, in place of an error.

        Returns:
            For a string, its findings in order. Each has offsets, a correction and a reason.
        """
        from fstmorph.pipeline import revising

        return each_text("check", text, keep_going, partial(revising.findings, self.parts))

    def fix(self, text: Any, *, keep_going: bool = False) -> Any:
        """Return a text, or many, with the corrections that `check` offers."""
        from fstmorph.pipeline import revising

        return each_text("fix", text, keep_going, partial(revising.fixed, self.parts))

    # From text to lemmas and tags.

    def tokenize(self, text: str, *, by_line: bool = False) -> list[Sentence]:
        """Split text into sentences, whose words have offsets and spacing. With `by_line`, each line break ends one."""
        if not isinstance(text, str):
            raise TypeError(f"tokenize takes one string, not {type(text).__name__}")
        return list(self.tokenizer.sentences(text, by_line=by_line))

    @overload
    def analyze(self, text: str, *, by_line: bool = False, parse: bool = True) -> list[Sentence]: ...
    @overload
    def analyze(self, text: Sentence) -> Sentence: ...
    @overload
    def analyze(self, text: Iterable[Any], *, by_line: bool = False, parse: bool = True) -> Any: ...
    def analyze(self, text: Any, *, by_line: bool = False, parse: bool = True) -> Any:
        """Give each word its lemma and tag and, in raw text, its place in a dependency tree.

        Args:
            text: Raw text, a `Sentence`, or many of either. Many at once are much faster than one by one.
            by_line: Whether every line break in raw text ends a sentence.
            parse: Whether the words of raw text get a `head` and a `relation`, if the model has a parser.

        Returns:
            A list of sentences for a text, and a sentence for a sentence. A list gives a list of those results,
            and an iterator an iterator.
        """
        from fstmorph.pipeline.analyzing import analyze_all

        parser = self.parts.parser if parse else None
        tokenize = partial(self.tokenize, by_line=by_line)
        if isinstance(text, str | Sentence):
            return next(analyze_all(self.parts.analyzer, parser, tokenize, [text]))
        results = analyze_all(self.parts.analyzer, parser, tokenize, text)
        return results if isinstance(text, Iterator) else list(results)

    def analysis_lattice(self, sentence: str | Sentence) -> Lattice:
        """Return all the lemmas and tags that the words could have, weighed. In text, a brace is just a brace."""
        from fstmorph.pipeline.analyzing import check_analyzable

        if isinstance(sentence, str):
            sentence = self.parts.drafter.finished_text(sentence, NOWHERE).written
        check_analyzable(sentence)
        return self.parts.analyzer.lattice(sentence)

    def disambiguate(
        self, stream: str, *, format: str = "apertium", threshold: float | None = None, forms: bool = False
    ) -> str:
        """Choose among the readings in a stream of Apertium or CG-3. All else in it stays as it is.

        Args:
            stream: Such as `^saw/see<vblex><past>/saw<n><sg>$`.
            format: `apertium` or `cg`.
            threshold: The probability from which on a reading is kept. Without it, only the likeliest is.
            forms: Whether Apertium's words keep their forms. With a threshold, they always do.

        Raises:
            InputError: The stream is malformed, or the model is a grammar alone.
        """
        from fstmorph.pipeline.disambiguating import Keeping, disambiguated
        from fstmorph.text.streams import in_blocks, stretches

        if not isinstance(stream, str):
            raise TypeError(f"disambiguate takes one string, not {type(stream).__name__}")
        keeping = Keeping(format, threshold, forms)
        weigher = self.parts.weigher
        parts = stretches(in_blocks([stream]), format, "", DEFAULT_ENCODING)
        return "".join(disambiguated(weigher, stretch, keeping) for stretch in parts if stretch)

    def log_probability(self, text: str | Sentence) -> float:
        """Return the log probability of the words under an HMM, summed over tags. An unseen word counts as its class.

        Raises:
            InputError: The model's scorer is no HMM.
        """
        sentences = [text] if isinstance(text, Sentence) else self.tokenize(text)
        return sum(self.scorer.log_probability([word.form or "_" for word in sentence]) for sentence in sentences)

    # Single words, out of context.

    def lookup(self, form: str, *, guess: bool = True) -> list[Candidate]:
        """Return the analyses of a word out of context, best first.

        Args:
            form: One word, as it is written.
            guess: Whether an unknown word gets guesses. Without them it has no analysis.
        """
        return list(self.morphology.look_up_form(self.checked(form), guess))

    def generate(self, lemma: str, constraint: str = "") -> list[Candidate]:
        """Return a lemma's forms, out of context. A form's `probability` is its share among those of its tag.

        Args:
            lemma: The dictionary form.
            constraint: Features that the tags must have, as in a slot: `Number=Plur`. Without any, all tags count.

        Raises:
            InputError: The lemma is empty, or the constraint names a feature that the model lacks.
        """
        lemma = lemma.strip()
        if not lemma:
            raise InputError("the lemma is empty. Give a word, such as cat.")
        return self.parts.inflections(self.checked(lemma), self.tagset.parse_constraint(constraint))

    def paradigm(self, lemma: str, constraint: str = "") -> Paradigm:
        """Return what `generate` gives for the same arguments as a table, without clitics and the rarest variants.

        Returns:
            A DataFrame with the columns `lemma`, `form`, `tag`, `probability` and `source`, in the order of the tags.
                A notebook shows it as a grid, and so does its `as_grid()`.
        """
        from fstmorph.pipeline.paradigms import Paradigm

        all_forms = self.generate(lemma, constraint)
        free_forms = [form for form in all_forms if not self.parts.bound_forms.is_bound(form.lemma, form.form)]
        rows = []
        seen_tags = set()
        for form in free_forms or all_forms:
            if form.tag not in seen_tags or form.probability >= LEAST_VARIANT:
                rows.append((form.lemma, form.form, str(form.tag), form.probability, form.source))
            seen_tags.add(form.tag)
        rows.sort(key=lambda row: row[2])
        return Paradigm(rows, columns=["lemma", "form", "tag", "probability", "source"])

    def pairs(self) -> list[tuple[str, str]]:
        """Return every analysis of a compiled grammar with each of its forms. Endless ones are cut, with a warning."""
        return [pair for grammar in self.morphology.grammars for pair in grammar.pairs()]

    def checked(self, query: str, place: Place = NOWHERE) -> str:
        """Return a word or an analysis as it is, or raise an `InputError` if it is too long to look up."""
        check_line(query, place)
        longest = self.morphology.longest_query
        if len(query) > longest:
            raise InputError(f"{shorten(query)} has over {longest:,} characters. Give one word.", place)
        return query

    def evaluate(
        self,
        gold: Corpus,
        *,
        hide: str = "each",
        sample: int | None = None,
        format: str | None = None,
        encoding: str = DEFAULT_ENCODING,
        progress: bool = False,
    ) -> pd.DataFrame:
        """Measure how often the model gives a corpus's forms back from their lemmas.

        Args:
            gold: A file, a treebank folder, whose test part is read, or sentences.
            hide: `each` hides one word at a time, and `all` every word of a sentence together.
            sample: How many words or sentences to score, if not all.
            format: The file's format, where its name doesn't say.
            encoding: The file's encoding.
            progress: Whether to show a progress bar.

        Returns:
            A row for all words, changed forms, unseen lemmas and each part of speech. The columns are `slots`, which
            counts them, and the percentages `form`, `tag`, `copy`, `most_frequent`, `gold_tag`, `top_10` and `recall`.
        """
        evaluator = self.parts.evaluator
        sentences = read_sentences(gold, part="test", format=format, encoding=encoding)
        with progress_bar("Scoring", progress) as bar:
            return evaluator.evaluate(sentences, hide, sample, bar.advance)


def _paired(items: Iterator[Item], rows: Iterator[Item]) -> Iterator[tuple[Item, Item]]:
    for item, row in zip_longest(items, rows):
        if item is None or row is None:
            raise InputError("there aren't as many rows of values as texts. Give one row for each.")
        yield item, row


def load(folder: PathLike | None = None, *, device: str = "cpu", lm: PathLike | None = None) -> Model:
    """Open a model.

    Args:
        folder: A model's folder, or the code of a shipped language. Without it, the bundled English model is opened.
        device: Where its networks run, as torch names it.
        lm: The name or folder of a masked language model that weighs the forms again.

    Raises:
        ModelError: The folder is no model, is damaged, or is from a newer release, or the language isn't installed.
    """
    path = model_folder(folder)
    about, files = storage.read(path)
    if tree_kind := about.get("kind"):
        raise ModelError(
            f"this is a {tree_kind}, and has no morphology. Use it with `fstmorph trees`.", Place(str(path))
        )
    return Model(Origin(about, files, path, device, None if lm is None else str(lm)))
