"""The `Model` that users hold. Its methods check what they are given, and hand it to the model's parts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from fstmorph.context.scorers import Scorer
from fstmorph.fst import Transducer
from fstmorph.fst.openfst import Fst
from fstmorph.lattice import Lattice
from fstmorph.lattice.alternatives import read_fst
from fstmorph.messages.typed import parse_text
from fstmorph.morphology import Candidate, Grammar
from fstmorph.pipeline import packing, storage
from fstmorph.pipeline.assembly import Origin, assemble
from fstmorph.pipeline.many import analyze_all, check_analyzable, inflect_all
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

BUNDLED = Path(__file__).parents[1] / "models" / "en"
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
    def of_grammars(about: Mapping[str, Any], grammars: Sequence[Grammar], tokenizer: Tokenizer) -> "Model":
        """Make a model of compiled grammars with no corpus behind them."""
        about = {**about, "made_by": f"fstmorph {__version__}"}
        return Model(Origin(about, packing.pack_grammars(grammars, tokenizer)))

    def __repr__(self) -> str:
        return f"<Model {self.about.get('name')!r}: {len(self.tagset)} tags>"

    def __reduce__(self) -> tuple[type["Model"], tuple[Origin]]:
        """Pickle the files' contents, for `multiprocessing`. The caches stay behind."""
        files = {role: content[:] for role, content in self._origin.files.items()}
        return Model, (replace(self._origin, about=self.about, files=files),)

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
        return self.morphology.transducers | packing.tokenizer_transducers(self.tokenizer)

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
    def inflect(self, text: str) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def inflect(self, text: Sentence) -> Sentence: ...
    @overload
    def inflect(self, text: Iterator[str]) -> Iterator[str]: ...  # type: ignore[overload-overlap]
    @overload
    def inflect(self, text: Iterator[Sentence]) -> Iterator[Sentence]: ...  # type: ignore[overload-overlap]
    @overload
    def inflect(self, text: Iterable[str]) -> list[str]: ...
    @overload
    def inflect(self, text: Iterable[Sentence]) -> list[Sentence]: ...
    def inflect(self, text: Any) -> Any:
        """Fill the slots of a text or a sentence: `two {cat} sit` becomes `two cats sit`.

        Args:
            text: A string, a `Sentence`, or many of either. Many at once are much faster than one by one.

        Returns:
            A string for a string and a sentence for a sentence. A list gives a list, and an iterator an iterator.

        Raises:
            InputError: A slot is malformed, or names a feature that the model lacks.
        """
        if isinstance(text, str | Sentence):
            return next(inflect_all(self.parts, self.parse, [("", text)]))
        named_items = ((f"item {index}", item) for index, item in enumerate(text))
        results = inflect_all(self.parts, self.parse, named_items)
        return results if isinstance(text, Iterator) else list(results)

    def parse(self, text: str, place: Place = NOWHERE) -> Sentence:
        """Tokenize text with slots, and check their constraints. `place` says in an error where the text is from."""
        check_line(text, place)
        return parse_text(text, place, self.tokenizer, self.tagset, self.morphology.lists)

    def lattice(self, sentence: str | Sentence | Fst) -> Lattice:
        """Return all the ways to fill a sentence's slots, weighed.

        Args:
            sentence: Text with slots, a `Sentence`, or a `pynini.Fst` in which each symbol is a word or a slot.

        Raises:
            InputError: A slot is malformed or names a feature that the model lacks, or the input is past a limit.
        """
        if hasattr(sentence, "arc_type"):  # an Fst, whose class may not be installed
            return self.parts.decoder.choice(*read_fst(sentence, self._words_of_symbol))
        if isinstance(sentence, str):
            sentence = self.parse(sentence)
        if not isinstance(sentence, Sentence):
            raise TypeError(f"lattice takes one string, sentence or FST, not {type(sentence).__name__}")
        return next(self.parts.decoder.lattices([sentence]))

    def _words_of_symbol(self, symbol: str) -> Sequence[Word]:
        is_slot = symbol.startswith("{") and symbol.endswith("}")
        return self.parse(symbol).words if is_slot else [Word(symbol)]

    def reinflect(self, text: str, *changes: str) -> str:
        """Change features of words in finished text, and make the words that agree with them follow.

        Args:
            text: Text with no slots, such as `The cat sleeps.`
            *changes: Each names a word and its new features, as in `cat:Number=Plur`.

        Raises:
            InputError: A change is malformed, or the text has no such word or several.
            ConstraintError: The word has no form with those features.
        """
        check_line(text, NOWHERE)
        return self.parts.reinflector.changed(self.analyze(text, parse=False), changes) or text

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
        parser = self.parts.parser if parse else None
        tokenize = partial(self.tokenize, by_line=by_line)
        if isinstance(text, str | Sentence):
            return next(analyze_all(self.parts.analyzer, parser, tokenize, [text]))
        results = analyze_all(self.parts.analyzer, parser, tokenize, text)
        return results if isinstance(text, Iterator) else list(results)

    def analysis_lattice(self, sentence: str | Sentence) -> Lattice:
        """Return all the lemmas and tags that the words could have, weighed. In text, a brace is just a brace."""
        if isinstance(sentence, str):
            sentence = self.parse(sentence.replace("{", "{{").replace("}", "}}"))
        check_analyzable(sentence)
        return self.parts.analyzer.lattice(sentence)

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

    def paradigm(self, lemma: str, constraint: str = "") -> "pd.DataFrame":
        """Return what `generate` gives for the same arguments as a table, without the rarest variants.

        Returns:
            The columns `lemma`, `form`, `tag`, `probability` and `source`, in the order of the tags.
        """
        import pandas as pd

        rows = []
        seen_tags = set()
        for form in self.generate(lemma, constraint):
            if form.tag not in seen_tags or form.probability >= LEAST_VARIANT:
                rows.append((form.lemma, form.form, str(form.tag), form.probability, form.source))
            seen_tags.add(form.tag)
        table = pd.DataFrame(rows, columns=["lemma", "form", "tag", "probability", "source"])
        return table.sort_values("tag", kind="stable", ignore_index=True)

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
    ) -> "pd.DataFrame":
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


def load(folder: PathLike | None = None, *, device: str = "cpu", lm: PathLike | None = None) -> Model:
    """Open a model.

    Args:
        folder: A model's folder. Without it, the bundled English model is opened.
        device: Where its networks run, as torch names it.
        lm: The name or folder of a masked language model that weighs the forms again.

    Raises:
        ModelError: The folder is no model, is damaged, or is from a newer release.
    """
    path = BUNDLED if folder is None else Path(folder)
    about, files = storage.read(path)
    if tree_kind := about.get("kind"):
        raise ModelError(
            f"this is a {tree_kind}, and has no morphology. Use it with `fstmorph trees`.", Place(str(path))
        )
    return Model(Origin(about, files, path, device, None if lm is None else str(lm)))
