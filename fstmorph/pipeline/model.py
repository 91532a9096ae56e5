"""The pipeline that users hold."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast, overload

import safetensors

from fstmorph.context.agreement import Agreement
from fstmorph.context.analysis import Analyzer
from fstmorph.context.decoding import Decoder, check_sentence, chunks
from fstmorph.context.grammar_decoding import GrammarDecoder
from fstmorph.context.language_model import LanguageModel
from fstmorph.context.reranking.reranker import Reranker
from fstmorph.context.scorers import Scorer
from fstmorph.context.scorers.flat import FlatScorer
from fstmorph.context.scorers.hmm.scorer import HmmScorer
from fstmorph.fst import Transducer
from fstmorph.fst.openfst import Fst
from fstmorph.lattice import Lattice
from fstmorph.lattice.alternatives import paths_of, variants
from fstmorph.messages.reinflection import Reinflector
from fstmorph.messages.reinflection.retagging import Retagger
from fstmorph.messages.typed import parse_text
from fstmorph.morphology import Candidate, Grammar, GrammarMorphology, Morphology
from fstmorph.morphology.inflector.search import Inflector
from fstmorph.morphology.inflector.speller import GreedySpeller, Request, Speller
from fstmorph.pipeline import evaluation, packing, storage
from fstmorph.runtime.errors import NOWHERE, InputError, ModelError, Place, shorten
from fstmorph.runtime.files import DEFAULT_ENCODING, PathLike, check_line
from fstmorph.runtime.limits import MAX_ALTERNATIVES, MAX_QUERY_CHARACTERS, MAX_WORD_CHARACTERS
from fstmorph.runtime.progress import progress_bar
from fstmorph.runtime.version import __version__
from fstmorph.text.corpus import Corpus, read_sentences
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.spacing import BoundForms
from fstmorph.text.tagset import Tagset
from fstmorph.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    import pandas as pd

    from fstmorph.context.scorers.crf.scorer import CrfScorer

BUNDLED = Path(__file__).parents[1] / "models" / "en"
LEAST_VARIANT = 0.05


class Model:
    """Get one from `fstmorph.load`, `train` or `compile`. `about` is what `fstmorph info` shows."""

    def __init__(
        self,
        about: Mapping[str, Any],
        files: Mapping[str, storage.Content],
        folder: Path | None,
        device: str,
        lm: str | None = None,
    ) -> None:
        self.about = dict(about)
        self.folder = folder
        self._files = files
        self._device = device
        self._lm = lm
        self._language_model = LanguageModel(lm, device) if lm else None
        with self._unpacking():
            self.morphology, self.tokenizer, self._bound_forms = packing.unpack(files)

    @staticmethod
    def of_grammars(about: Mapping[str, Any], grammars: Sequence[Grammar], tokenizer: Tokenizer) -> "Model":
        files = packing.pack(GrammarMorphology(grammars), tokenizer, BoundForms(frozenset(), frozenset()))
        return Model({**about, "made_by": f"fstmorph {__version__}"}, files, None, "cpu")

    @property
    def tagset(self) -> Tagset:
        return self.morphology.tagset

    @contextmanager
    def _unpacking(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (KeyError, TypeError, ValueError, RuntimeError, safetensors.SafetensorError) as error:
            raise storage.damaged(self.folder or Path(), f"its parts don't fit together: {error!r}") from error

    @cached_property
    def scorer(self) -> Scorer:
        """Made on first use, so that looking words up doesn't wait for torch."""
        if isinstance(self.morphology, GrammarMorphology):
            raise InputError(
                "a grammar alone has no scorer. Train it with a corpus, or on plain text with --scorer hmm."
            )
        with self._unpacking():
            kind = self.about["training"]["scorer"]
            if kind == "none":
                return FlatScorer(self.morphology)
            if kind == "hmm":
                return HmmScorer.from_data(*packing.unpack_part("scorer", self._files), self.tagset)
            if kind == "paper":
                from fstmorph.context.scorers.paper.scorer import PaperScorer

                return PaperScorer.from_data(
                    *packing.unpack_part("scorer", self._files), len(self.tagset), self._device
                )
            from fstmorph.context.scorers.crf.scorer import CrfScorer

            return CrfScorer.from_data(*packing.unpack_part("scorer", self._files), self.tagset, self._device)

    @cached_property
    def decoder(self) -> Decoder | GrammarDecoder:
        if isinstance(self.morphology, GrammarMorphology):
            return GrammarDecoder(self.morphology, self.tokenizer.contractions, self._language_model)
        reranker = None
        if "reranker.json" in self._files:
            with self._unpacking():
                marks = cast("CrfScorer", self.scorer).marks
                reranker = Reranker.from_data(*packing.unpack_part("reranker", self._files), marks)
        return Decoder(
            self.scorer, self._speller, reranker, self._bound_forms, self.tokenizer.contractions, self._language_model
        )

    @cached_property
    def _speller(self) -> Speller:
        morphology = cast(Morphology, self.morphology)
        if "inflector.json" not in self._files:
            return Speller(morphology)
        with self._unpacking():
            settings, weights = packing.unpack_part("inflector", self._files)
            kind = GreedySpeller if self.about["training"]["scorer"] == "paper" else Speller
            return kind(morphology, Inflector.from_data(settings, weights), settings["weights"])

    @cached_property
    def analyzer(self) -> Analyzer | GrammarDecoder:
        if isinstance(self.morphology, GrammarMorphology):
            return GrammarDecoder(self.morphology, self.tokenizer.contractions)
        return Analyzer(self.scorer, self.morphology)

    @cached_property
    def _reinflector(self) -> Reinflector:
        scorer, has_trees = self.scorer, "agreement.json" in self._files
        with self._unpacking():
            agreement = Agreement.from_data(*packing.unpack_part("agreement", self._files)) if has_trees else None
        morphology, analyzer = cast(Morphology, self.morphology), cast(Analyzer, self.analyzer)
        return Reinflector(
            scorer, analyzer, Retagger(morphology, self._bound_forms), self.tokenizer.contractions, agreement
        )

    @property
    def size(self) -> int:
        """In bytes, as saved."""
        return sum(map(len, self._files.values()))

    def __repr__(self) -> str:
        return f"<Model {self.about.get('name')!r}: {len(self.tagset)} tags>"

    def __reduce__(self) -> tuple[type["Model"], tuple[Any, ...]]:
        """For `multiprocessing`. The caches stay behind."""
        files = {role: content[:] for role, content in self._files.items()}
        return Model, (self.about, files, self.folder, self._device, self._lm)

    def save(self, folder: PathLike) -> None:
        """Write a new folder, or replace the model in an existing one."""
        storage.write(Path(folder), self.about, self._files)

    def parse(self, text: str, place: Place = NOWHERE) -> Sentence:
        """Tokenize text with slots, and check their constraints."""
        check_line(text, place)
        return parse_text(text, place, self.tokenizer, self.tagset, self.morphology.lists)

    def lattice(self, sentence: str | Sentence | Fst) -> Lattice:
        """All the ways to fill the slots, weighed. In a `pynini.Fst`, each symbol is a word or a slot."""
        if hasattr(sentence, "arc_type"):
            paths = [(own, cost) for symbols, cost in paths_of(sentence) for own in variants(self._of_symbols(symbols))]
            if len(paths) > MAX_ALTERNATIVES or not paths[0][0].words:
                raise InputError(f"a lattice needs from 1 to {MAX_ALTERNATIVES} sentences, with words in them.")
            return self.decoder.choice(paths[0][0], [own for own, _ in paths], [cost for _, cost in paths])
        if not isinstance(sentence, str | Sentence):
            raise TypeError(f"lattice takes one string, sentence or FST, not {type(sentence).__name__}")
        parsed = self.parse(sentence) if isinstance(sentence, str) else sentence
        return next(self.decoder.lattices([parsed]))

    def _of_symbols(self, symbols: Sequence[str]) -> Sentence:
        parsed = (self.parse(own).words if own[:1] + own[-1:] == "{}" else [Word(own)] for own in symbols)
        words = [replace(word, space_after=" ") for own in parsed for word in own]
        return Sentence((*words[:-1], *(replace(word, space_after="") for word in words[-1:])), typed=True)

    def analysis_lattice(self, sentence: str | Sentence) -> Lattice:
        """All the lemmas and tags that the words could have, weighed. In text, a brace is just a brace."""
        if isinstance(sentence, str):
            sentence = self.parse(sentence.replace("{", "{{").replace("}", "}}"))
        if sentence.slots:
            raise InputError("a word has no form, so it can't be analyzed. Inflect the sentence first.", sentence.place)
        check_sentence(sentence)
        return self.analyzer.lattice(sentence)

    def tokenize(self, text: str, *, by_line: bool = False) -> list[Sentence]:
        """Sentences whose words have offsets and spacing. With `by_line`, every line break ends one."""
        if not isinstance(text, str):
            raise TypeError(f"tokenize takes one string, not {type(text).__name__}")
        return list(self.tokenizer.sentences(text, by_line=by_line))

    @overload
    def analyze(self, text: str, *, by_line: bool = False) -> list[Sentence]: ...
    @overload
    def analyze(self, text: Sentence) -> Sentence: ...
    @overload
    def analyze(self, text: Iterable[Any], *, by_line: bool = False) -> Any: ...
    def analyze(self, text: Any, *, by_line: bool = False) -> Any:
        """Give each word its lemma and tag. A text gives its sentences, and a sentence itself.

        A list of either gives a list of those results, and an iterator an iterator.
        """
        if isinstance(text, str | Sentence):
            return next(self._analyze_all([text], by_line))
        results = self._analyze_all(text, by_line)
        return results if isinstance(text, Iterator) else list(results)

    def _analyze_all(self, items: Iterable[str | Sentence], by_line: bool) -> Iterator[Sentence | list[Sentence]]:
        def parts() -> Iterator[tuple[bool | None, Sentence]]:
            """Each sentence, with whether it came as such; and a blank one, with None, after a text."""
            for item in items:
                if not isinstance(item, Sentence):
                    yield from ((False, sentence) for sentence in self.tokenize(item, by_line=by_line))
                    yield None, Sentence(())
                elif item.slots:
                    raise InputError("a word has no form, so it can't be analyzed. Inflect it first.", item.place)
                else:
                    check_sentence(item)
                    yield True, item

        found: list[Sentence] = []
        for chunk in chunks(parts()):
            for (is_whole, _), sentence in zip(chunk, self.analyzer.analyzed([own for _, own in chunk]), strict=True):
                if is_whole is None:
                    yield found
                    found = []
                elif is_whole:
                    yield sentence
                else:
                    found.append(sentence)

    def reinflect(self, text: str, *changes: str) -> str:
        """Change features of words, as `"cat:Number=Plur"` says, and make the words that agree with them follow."""
        check_line(text, NOWHERE)
        return self._reinflector.changed(self.analyze(text), changes) or text

    def log_probability(self, text: str | Sentence) -> float:
        """Of the words under an HMM, summed over tags. An unseen word counts as its class."""
        if not isinstance(self.scorer, HmmScorer):
            raise InputError("a CRF weighs tags, not words. For a text's probability, train with --scorer hmm.")
        sentences = [text] if isinstance(text, Sentence) else self.tokenize(text)
        return sum(self.scorer.log_probability([word.form or "_" for word in sentence]) for sentence in sentences)

    @property
    def transducers(self) -> dict[str, Transducer]:
        """By name, as `info` lists them."""
        return packing.transducers_of(self.morphology, self.tokenizer)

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
        """Fill the slots of a text or a sentence. A list gives a list, and an iterator an iterator."""
        if isinstance(text, str | Sentence):
            return next(self._inflect_all([text], lambda _: ""))
        results = self._inflect_all(text, lambda index: f"item {index}")
        return results if isinstance(text, Iterator) else list(results)

    def _inflect_all(self, items: Iterable[str | Sentence], name: Callable[[int], str]) -> Iterator[str | Sentence]:
        parts = (part for index, item in enumerate(items) for part in self._parts(item, name(index)))
        lines: list[str] = []
        for chunk in chunks(parts):
            open_sentences = [sentence for _, sentence in chunk if sentence.slots]
            lattices = self.decoder.lattices(open_sentences) if open_sentences else iter(())
            for (is_text, is_last), sentence in chunk:
                filled = next(lattices).answer().sentence if sentence.slots else sentence
                if not is_text:
                    yield filled
                    continue
                lines.append(filled.text)
                if is_last:
                    yield "".join(lines)
                    lines = []

    def _parts(self, item: str | Sentence, name: str) -> Iterator[tuple[tuple[bool, bool], Sentence]]:
        """Each sentence or line, with whether it came as text and whether it ends its item."""
        if isinstance(item, Sentence):
            yield (False, True), item
        elif isinstance(item, str):
            lines = io.StringIO(item, newline="").readlines() or [""]
            for number, line in enumerate(lines, 1):
                yield (True, number == len(lines)), self.parse(line, Place(name, number if len(lines) > 1 else 0))
        else:
            raise TypeError(f"inflect takes strings or sentences, not {type(item).__name__}")

    def checked(self, query: str, place: Place = NOWHERE) -> str:
        """The word or analysis, unless it is past a limit."""
        check_line(query, place)
        most = MAX_QUERY_CHARACTERS if isinstance(self.morphology, GrammarMorphology) else MAX_WORD_CHARACTERS
        if len(query) > most:
            raise InputError(f"{shorten(query)} has over {most:,} characters. Give one word.", place)
        return query

    def lookup(self, form: str, *, guess: bool = True) -> list[Candidate]:
        """The analyses of a word out of context, best first."""
        return list(self.morphology.look_up_form(self.checked(form), guess))

    def generate(self, lemma: str, constraint: str = "") -> list[Candidate]:
        """The lemma's forms for the tags that meet the constraint, with `probability` given each tag."""
        if not (lemma := lemma.strip()):
            raise InputError("the lemma is empty. Give a word, such as cat.")
        lemma, wanted = self.checked(lemma), self.tagset.parse_constraint(constraint)
        if isinstance(self.morphology, GrammarMorphology):
            return self.morphology.inflections(lemma, wanted)
        requests = [Request(lemma, tag, tag) for tag in self.morphology.suited_tags(lemma, wanted)]
        return [found for forms in self._speller.spell(requests) for found in forms]

    def pairs(self) -> list[tuple[str, str]]:
        """Every analysis of a compiled grammar with each of its forms. Endless ones are cut off, with a warning."""
        return [pair for grammar in self.morphology.grammars for pair in grammar.pairs()]

    def paradigm(self, lemma: str, constraint: str = "") -> "pd.DataFrame":
        """`generate` as a table in the order of the tags, without the rarest variants."""
        import pandas as pd

        forms = self.generate(lemma, constraint)
        best = {found.tag: found for found in reversed(forms)}
        usual = [found for found in forms if found is best[found.tag] or found.probability >= LEAST_VARIANT]
        usual.sort(key=lambda found: str(found.tag))
        rows = [(found.lemma, found.form, str(found.tag), found.probability, found.source) for found in usual]
        return pd.DataFrame(rows, columns=["lemma", "form", "tag", "probability", "source"])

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
        """Percentages for all words, changed forms, unseen lemmas and each part of speech. See docs/accuracy.md."""
        if not isinstance(self.decoder, Decoder):
            raise InputError(
                "a grammar alone has no scorer to evaluate. Check it with `fstmorph test`, or train it with a corpus."
            )
        sentences = read_sentences(gold, part="test", format=format, encoding=encoding)
        with progress_bar("Scoring", progress) as bar:
            return evaluation.evaluate(self.decoder, sentences, hide, sample, bar.advance)


def load(folder: PathLike | None = None, *, device: str = "cpu", lm: PathLike | None = None) -> Model:
    """Open a model folder, or the bundled English model. `lm` is a masked language model's name or folder."""
    path = BUNDLED if folder is None else Path(folder)
    about, files = storage.read(path)
    if "kind" in about:
        raise ModelError(
            f"this is a {about['kind']}, and has no morphology. Use it with `fstmorph trees`.", Place(str(path))
        )
    return Model(about, files, path, device, None if lm is None else str(lm))
