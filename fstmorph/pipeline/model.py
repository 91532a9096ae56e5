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
from fstmorph.lattice.alternatives import paths_of, variants
from fstmorph.messages.typed import parse_text
from fstmorph.morphology import Candidate, Grammar
from fstmorph.pipeline import packing, storage
from fstmorph.pipeline.assembly import Origin, assemble
from fstmorph.pipeline.many import analyze_all, check_analyzable, inflect_all
from fstmorph.runtime.errors import NOWHERE, InputError, ModelError, Place, shorten
from fstmorph.runtime.files import DEFAULT_ENCODING, PathLike, check_line
from fstmorph.runtime.limits import MAX_ALTERNATIVES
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
        """
        if hasattr(sentence, "arc_type"):  # an Fst, whose class may not be installed
            return self._lattice_of_fst(sentence)
        if isinstance(sentence, str):
            sentence = self.parse(sentence)
        if not isinstance(sentence, Sentence):
            raise TypeError(f"lattice takes one string, sentence or FST, not {type(sentence).__name__}")
        return next(self.parts.decoder.lattices([sentence]))

    def _lattice_of_fst(self, fst: Fst) -> Lattice:
        sentences = []
        costs = []
        for symbols, cost in paths_of(fst):
            for variant in variants(self._sentence_of_symbols(symbols)):
                sentences.append(variant)
                costs.append(cost)
        if len(sentences) > MAX_ALTERNATIVES or not sentences[0].words:
            raise InputError(f"a lattice needs from 1 to {MAX_ALTERNATIVES} sentences, with words in them.")
        return self.parts.decoder.choice(sentences[0], sentences, costs)

    def _sentence_of_symbols(self, symbols: Sequence[str]) -> Sentence:
        words: list[Word] = []
        for symbol in symbols:
            is_slot = symbol.startswith("{") and symbol.endswith("}")
            words += self.parse(symbol).words if is_slot else [Word(symbol)]
        spaced = [replace(word, space_after=" " if index < len(words) else "") for index, word in enumerate(words, 1)]
        return Sentence(tuple(spaced), typed=True)

    def reinflect(self, text: str, *changes: str) -> str:
        """Change features of words in finished text, and make the words that agree with them follow.

        Args:
            text: Text with no slots, such as `The cat sleeps.`
            *changes: Each names a word and its new features, as in `cat:Number=Plur`.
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
        """Give each word its lemma and tag.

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
        """Return the analyses of a word out of context, best first. Without `guess`, an unknown word has none."""
        return list(self.morphology.look_up_form(self.checked(form), guess))

    def generate(self, lemma: str, constraint: str = "") -> list[Candidate]:
        """Return the lemma's forms for the tags that meet the constraint. A form's `probability` is given its tag."""
        lemma = lemma.strip()
        if not lemma:
            raise InputError("the lemma is empty. Give a word, such as cat.")
        return self.parts.inflections(self.checked(lemma), self.tagset.parse_constraint(constraint))

    def paradigm(self, lemma: str, constraint: str = "") -> "pd.DataFrame":
        """Return the forms of `generate` as a table in the order of the tags, without the rarest variants."""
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
            Percentages for all words, changed forms, unseen lemmas and each part of speech.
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
