"""The translator that users hold."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fstmorph.pipeline import packing
from fstmorph.pipeline.model import Model, load
from fstmorph.pipeline.storage import Content
from fstmorph.runtime.errors import NOWHERE, InputError, Place
from fstmorph.runtime.files import DEFAULT_ENCODING, PathLike, check_line
from fstmorph.runtime.kernels import Floats
from fstmorph.runtime.limits import MAX_PARSED_WORDS
from fstmorph.runtime.progress import progress_bar
from fstmorph.text.tokenizer import Tokenizer
from fstmorph.trees import folders
from fstmorph.trees.brackets import ROOT, WRAPPERS
from fstmorph.trees.translation import decoder, tuning, vocabulary
from fstmorph.trees.translation.collecting import Collector, Numbered, numbering
from fstmorph.trees.translation.corpus import Pair
from fstmorph.trees.translation.extraction import HELPER, binarized
from fstmorph.trees.translation.ngrams import Ngrams
from fstmorph.trees.translation.table import COPY, Table
from fstmorph.trees.tree import Tree
from fstmorph.trees.writing import SlotWord, written

BEAM, UNKNOWN_MARK = 60, "*"
SHAPE_TOKEN = re.compile(r"\([^\s()]+|[_)]")
# In the order of `decoder.FEATURES`, tuned on half the dev set of Multi30k, German to English.
WEIGHTS = (1.39, 0.65, 0.04, 0.52, -0.28, 1.04, -0.53, 1.05, 0.32, -0.61, -0.58)


class Translation(NamedTuple):
    """`unknown` has the source words that were copied. With `is_glued`, the tree is parts side by side."""

    text: str
    tree: Tree
    score: float
    unknown: tuple[str, ...]
    is_glued: bool


class Translator(folders.Saved):
    """Get one from `train_translator` or `load_translator`. `inflector` fills its slots, if it has any."""

    def __init__(self, about: Mapping[str, Any], files: Mapping[str, Content], inflector: Model | None = None) -> None:
        super().__init__(about, files)
        settings, arrays = packing.unpack_part("rules", files)
        self.tokenizer, self._given_inflector = packing.unpack_tokenizer(files), inflector
        self._table, self._ngrams = (
            Table(*map(arrays.__getitem__, Table._fields)),
            Ngrams(arrays["grams"], arrays["gram_scores"]).hashed(),
        )
        self._counts, self._shapes, self._best_words = settings["sources"], settings["shapes"], settings["best_words"]
        self._numbers = {word: number for number, word in enumerate(self._counts, 1)}
        self._targets = [own if isinstance(own, str) else SlotWord.of(*own) for own in settings["targets"]]
        self._weights = np.array([about["weights"][name] for name in decoder.FEATURES])

    def __repr__(self) -> str:
        return f"<Translator: {self.about['training']['rules']:,} rules>"

    def __reduce__(self) -> tuple[Any, ...]:
        kind, arguments = super().__reduce__()
        return kind, (*arguments, self._given_inflector)

    @cached_property
    def _inflector(self) -> Model | None:
        return (self._given_inflector or load()) if self.about["training"]["into"] == "slots" else None

    def words(self, sentence: str | Sequence[str], place: Place = NOWHERE) -> list[str]:
        if isinstance(sentence, str):
            check_line(sentence, place)
        if (
            len(words := self.tokenizer.words(sentence) if isinstance(sentence, str) else list(sentence))
            > MAX_PARSED_WORDS
        ):
            raise InputError(f"the sentence has over {MAX_PARSED_WORDS} words. Put each sentence on a line.", place)
        if not (words and all(words)):
            raise InputError("there is no word to translate, or one is empty.", place)
        return words

    def translate(self, sentence: str | Sequence[str], *, marks: bool = True, inflect: bool = True) -> Translation:
        """One sentence, as text or as words. An unknown word is copied, after a star unless `marks` is false."""
        source = self._source(words := self.words(sentence))
        found = self._decoded(source, self._weights)
        trees, unknown = self._trees(found, int(found.roots[0]), [UNKNOWN_MARK * marks + own for own in source])
        tree = Tree(ROOT, tuple(trees))
        [text] = written([tree.words()], [_has_capital(words)], self._inflector if inflect else None)
        values = found.values[found.roots[0]]
        return Translation(
            text,
            tree,
            float(values[decoder.SCORE]),
            tuple(source[at] for at in sorted(unknown)),
            bool(values[decoder.GLUED]),
        )

    def word_for_word(self, sentence: str | Sequence[str]) -> str:
        """The baseline: each word as the one that it was most often linked to."""
        words = self.words(sentence)
        best = ((word, self._best_words.get(vocabulary.source_word(word))) for word in words)
        return next(
            written(
                [[word if own is None else self._targets[own] for word, own in best]],
                [_has_capital(words)],
                self._inflector,
            )
        )

    def _source(self, words: Sequence[str]) -> list[str]:
        """A word that stays unknown keeps its letter case."""
        split = ((word, vocabulary.known_parts(vocabulary.source_word(word), self._counts)) for word in words)
        return [part if part in self._counts else word for word, parts in split for part in parts]

    def _decoded(self, source: Sequence[str], weights: Floats) -> decoder.Decoded:
        return decoder.decode(
            self._table, self._ngrams, np.array([self._numbers.get(own, -1) for own in source]), weights, BEAM
        )

    def _trees(self, found: decoder.Decoded, root: int, source: Sequence[str]) -> tuple[list[Tree | str], list[int]]:
        """Also the positions of the words that were copied."""
        table, rows, made, unknown = self._table, [root], dict[int, list[Tree | str]](), list[int]()
        symbols = {}
        for row in rows:
            rule = found.parts[row, decoder.RULE]
            symbols[row] = table.targets[table.target_starts[rule] : table.target_starts[rule + 1]].tolist()
            rows += [int(found.parts[row, decoder.CHILDREN - 1 - own]) for own in symbols[row] if own < 0]
        for row in reversed(rows):
            part = found.parts[row].tolist()
            fillers = [
                made[part[decoder.CHILDREN - 1 - own]] if own < 0 else [self._targets[own]] for own in symbols[row]
            ]
            if part[decoder.RULE] == COPY:
                fillers, unknown = [[source[part[decoder.WORD]]]], [*unknown, part[decoder.WORD]]
            made[row] = _filled(self._shapes[table.shapes[part[decoder.VARIANT]]], iter(fillers))
        return made[root], unknown

    def _tuned(
        self, dev: Sequence[tuple[str, str]], forms: Mapping[str, str], report: Callable[[float], None]
    ) -> Floats:
        """Inflecting every candidate would take too long, so a slot stands for its commonest form."""
        sources = [self._source(self.words(text)) for text, _ in dev]

        def candidates(number: int, weights: Floats) -> Iterator[tuple[str, Floats]]:
            found = self._decoded(sources[number], weights)
            trees = (Tree(ROOT, tuple(self._trees(found, root, sources[number])[0])) for root in found.roots.tolist())
            sentences = [[forms.get(own, own) for own in tree.words()] for tree in trees]
            return zip(
                written(sentences, [False] * len(sentences), None),
                found.values[found.roots, : decoder.SCORE],
                strict=True,
            )

        return tuning.tuned(self._weights, [reference for _, reference in dev], candidates, report)


def _has_capital(words: Sequence[str]) -> bool:
    return next((word[0].isupper() for word in words if word[0].isalnum()), False)


def _filled(shape: str, fillers: Iterator[list[Tree | str]]) -> list[Tree | str]:
    """Helpers, wrappers and nodes that are left with no word vanish."""
    stack: list[tuple[str, list[Tree | str]]] = [("", [])]
    for token in SHAPE_TOKEN.findall(shape):
        if token == "_":
            stack[-1][1].extend(next(fillers))
        elif token != ")":
            stack.append((token[1:], []))
        else:
            label, children = stack.pop()
            vanishes = label[0] == HELPER or label in WRAPPERS or not children
            stack[-1][1].extend(children if vanishes else [Tree(label, tuple(children))])
    return stack[0][1]


def load_translator(folder: PathLike, *, inflector: Model | None = None) -> Translator:
    with folders.opened(folder, "translator") as (about, files):
        return Translator(about, files, inflector)


def train_translator(
    pairs: Iterable[Pair],
    *,
    slots: bool = False,
    inflector: Model | None = None,
    dev: Sequence[tuple[str, str]] = (),
    tokens: PathLike | None = None,
    encoding: str = DEFAULT_ENCODING,
    credit: str = "",
    license: str = "",
    progress: bool = True,
) -> Translator:
    """From `read_pairs`. `dev` has source texts with their translations, on which the weights are tuned."""
    if dev:
        tuning.bleu_metric()
    tokenizer = Tokenizer.compile(Path(tokens), encoding) if tokens else Tokenizer.compile()
    pairs = [pair for pair in pairs if pair.words]
    if not any(pair.links for pair in pairs):
        raise InputError("no sentence has a link. Give the alignments that an aligner such as eflomal wrote.")
    with progress_bar("Training", progress) as bar:
        bar.update(0, "extracting rules")
        words = vocabulary.in_usual_case([pair.tree.words() for pair in pairs])
        targets: Sequence[Sequence[Any]] = list(vocabulary.as_slots(words, inflector or load())) if slots else words
        sources = [list(map(vocabulary.source_word, pair.words)) for pair in pairs]
        counts = Counter(word for own in sources for word in own)
        source_numbers, target_numbers = numbering(" ", *counts), numbering(" ", " start", " end")
        corpus = [
            Numbered(
                pair._replace(tree=binarized(pair.tree)),
                [source_numbers[own] for own in source],
                [target_numbers[own] for own in target],
            )
            for pair, source, target in zip(pairs, sources, targets, strict=True)
        ]
        collector, share = Collector(corpus), 0.3 if dev else 1.0
        table = collector.table(lambda done: bar.update(share * done, "extracting rules"))
        ngrams, names = Ngrams.learn([own.target for own in corpus], len(target_numbers)), list(source_numbers)
        best_words = {names[source]: target for source, target in collector.best_words().items()}
        settings = {
            "sources": counts,
            "targets": list(target_numbers),
            "shapes": list(collector.shapes),
            "best_words": best_words,
        }
        files = packing.pack_part(
            "rules", settings, {**table._asdict(), "grams": ngrams.keys, "gram_scores": ngrams.scores}
        )
        files |= packing.pack_tokenizer(tokenizer)
        training = {
            "sentences": len(pairs),
            "into": "slots" if slots else "words",
            "rules": len(table.features),
            "tuned_on": len(dev),
        }
        about = folders.about_of("translator", credit, license) | {"training": training}
        translator = Translator(
            about | {"weights": dict(zip(decoder.FEATURES, WEIGHTS, strict=True))}, files, inflector
        )
        if not dev:
            return translator
        seen = Counter(pair for own in zip(targets, words, strict=True) for pair in zip(*own, strict=True))
        forms: dict[str, str] = {
            SlotWord.of(*slot): form for (slot, form), _ in reversed(seen.most_common()) if isinstance(slot, tuple)
        }
        weights = translator._tuned(dev, forms, lambda done: bar.update(share + (1 - share) * done, "tuning"))
    return Translator(
        about | {"weights": dict(zip(decoder.FEATURES, weights.round(3).tolist(), strict=True))}, files, inflector
    )
