"""The translator that users hold, and how to train or load one.

It turns source words into a target tree, by rules that were cut from an aligned corpus. The tree's leaves are words,
or slots such as `{chase:VERB|Tense=Pres}` that an inflector then makes agree.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fstmorph.pipeline import packing
from fstmorph.pipeline.manifest import Content
from fstmorph.pipeline.model import Model, load
from fstmorph.runtime.errors import NOWHERE, InputError, Place
from fstmorph.runtime.files import DEFAULT_ENCODING, PathLike
from fstmorph.runtime.kernels import Arrays, Floats
from fstmorph.runtime.progress import progress_bar
from fstmorph.text.tokenizer import Tokenizer
from fstmorph.trees import folders
from fstmorph.trees.brackets import ROOT
from fstmorph.trees.sentences import checked_words
from fstmorph.trees.translation import decoder, tuning, vocabulary
from fstmorph.trees.translation.collecting import Collector, numbering
from fstmorph.trees.translation.corpus import Pair
from fstmorph.trees.translation.extraction import binarized
from fstmorph.trees.translation.frontier import MOST_PIECES
from fstmorph.trees.translation.matching import UNKNOWN_WORD
from fstmorph.trees.translation.ngrams import Ngrams
from fstmorph.trees.translation.shapes import fill_shape
from fstmorph.trees.translation.table import BREAK, COPY, Table, gap_of
from fstmorph.trees.translation.vocabulary import Target
from fstmorph.trees.translation.word_links import NumberedPair, WordLinks
from fstmorph.trees.tree import Tree
from fstmorph.trees.writing import SlotWord, written

BEAM = 60  # the most translations that are kept for a span; a judgement between quality and time
UNKNOWN_MARK = "*"  # before a source word that was copied
EXTRACTION_SHARE = 0.3  # of the progress bar, if tuning follows

# Of `decoder.FEATURES`, tuned on half the dev set of Multi30k, German to English.
DEFAULT_WEIGHTS = {
    "target_given_source": 1.39,
    "source_given_target": 0.65,
    "words_given_source": 0.04,
    "words_given_target": 0.52,
    "rarity": -0.28,
    "ngrams": 1.04,
    "rules": -0.53,
    "words": 1.05,
    "labels": 0.32,
    "mismatches": -0.61,
    "glue": -0.58,
}


class Translation(NamedTuple):
    """A translator's answer for one sentence.

    Attributes:
        text: The translation.
        tree: Its tree, under ROOT. Slots stand in it as they were before inflection.
        score: The weighted sum of its features. Higher is better, and it is no probability.
        unknown: The source words that no rule translates, which were copied.
        is_glued: Whether the tree is parts side by side, which no rule joined.
    """

    text: str
    tree: Tree
    score: float
    unknown: tuple[str, ...]
    is_glued: bool


class Translator(folders.Saved):
    """A string-to-tree translator. Get one from `train_translator` or `load_translator`.

    Attributes:
        about: What `fstmorph info` shows: the training's settings, the features' weights, the credit and the licence.
        tokenizer: Splits the source text.
    """

    def __init__(self, about: Mapping[str, Any], files: Mapping[str, Content], inflector: Model | None = None) -> None:
        super().__init__(about, files)
        settings, arrays = packing.unpack_part("rules", files)
        self.tokenizer = packing.unpack_tokenizer(files)
        self._given_inflector = inflector
        self._table = Table(*(arrays[name] for name in Table._fields))
        self._ngrams = Ngrams(arrays["grams"], arrays["gram_scores"]).hashed()
        self._source_counts: dict[str, int] = settings["sources"]
        self._shapes: list[str] = settings["shapes"]
        self._best_targets: dict[str, int] = settings["best_words"]
        self._source_numbers = {word: number for number, word in enumerate(self._source_counts, 1)}
        self._targets = [target if isinstance(target, str) else SlotWord.of(*target) for target in settings["targets"]]
        self._weights = np.array([about["weights"][name] for name in decoder.FEATURES])

    def __repr__(self) -> str:
        return f"<Translator: {self.about['training']['rules']:,} rules>"

    def __reduce__(self) -> tuple[Any, ...]:
        constructor, arguments = super().__reduce__()
        return constructor, (*arguments, self._given_inflector)

    @cached_property
    def _inflector(self) -> Model | None:
        """The model that fills the slots, or None if the translator makes none."""
        if self.about["training"]["into"] != "slots":
            return None
        return self._given_inflector or load()

    def words(self, sentence: str | Sequence[str], place: Place = NOWHERE) -> list[str]:
        """Return the words that `translate` would see.

        Args:
            sentence: Text, which is tokenized, or words, which are only checked.
            place: Where the sentence came from, for an error's message.

        Raises:
            InputError: There is no word, one is empty, or there are over 200.
        """
        return checked_words(sentence, self.tokenizer, place, "translate")

    def translate(self, sentence: str | Sequence[str], *, marks: bool = True, inflect: bool = True) -> Translation:
        """Translate one sentence. An unknown word is split into known ones if it can be, and otherwise copied.

        Args:
            sentence: Text, or a list of words.
            marks: Whether to put a star before each word that was copied.
            inflect: Whether to fill the slots in the text, if the translator makes any.

        Raises:
            InputError: There is no word, one is empty, or there are over 200.
        """
        words = self.words(sentence)
        source = self._source_words(words)
        decoded = self._decode(source, self._weights)
        best_row = int(decoded.roots[0])
        copies = [UNKNOWN_MARK + word for word in source] if marks else source
        tree, copied_positions = self._tree(decoded, best_row, copies)
        [text] = written([tree.words()], [_starts_with_capital(words)], self._inflector if inflect else None)
        best = decoded.parts[best_row]
        return Translation(
            text=text,
            tree=tree,
            score=float(best["score"]),
            unknown=tuple(source[position] for position in copied_positions),
            is_glued=bool(best["features"][decoder.GLUED]),
        )

    def word_for_word(self, sentence: str | Sequence[str]) -> str:
        """Translate each word as the one that it was most often linked to, in the source's order. It is a baseline.

        Args:
            sentence: Text, or a list of words.

        Raises:
            InputError: There is no word, one is empty, or there are over 200.
        """
        words = self.words(sentence)
        targets = []
        for word in words:
            number = self._best_targets.get(vocabulary.source_word(word))
            targets.append(word if number is None else self._targets[number])
        [text] = written([targets], [_starts_with_capital(words)], self._inflector)
        return text

    def _source_words(self, words: Sequence[str]) -> list[str]:
        """Return the words as the rules have them, with compounds split. One that stays unknown keeps its case."""
        source = []
        for word in words:
            for piece in vocabulary.known_parts(vocabulary.source_word(word), self._source_counts):
                source.append(piece if piece in self._source_counts else word)
        return source

    def _decode(self, source: Sequence[str], weights: Floats) -> decoder.Decoded:
        numbers = np.array([self._source_numbers.get(word, UNKNOWN_WORD) for word in source])
        return decoder.decode(self._table, self._ngrams, numbers, weights, BEAM)

    def _tree(self, decoded: decoder.Decoded, root: int, copies: Sequence[str]) -> tuple[Tree, list[int]]:
        """Return the tree of the part in row `root`, and the positions of the source words that were copied into it.

        `copies` has what to write for each source word if it is copied.
        """
        table = self._table
        rules = decoded.parts["rule"]
        variants = decoded.parts["variant"]
        children = decoded.parts["children"]
        top_down = [root]
        sides: dict[int, list[str | int]] = {}  # by row, its rule's target side as words and the rows of children
        copied_positions = []
        for row in top_down:  # the list grows as it is read
            rule = int(rules[row])
            if rule == COPY:
                position = int(decoded.parts["start"][row])
                copied_positions.append(position)
                sides[row] = [copies[position]]
                continue
            sides[row] = []
            for symbol in table.targets[table.target_starts[rule] : table.target_starts[rule + 1]].tolist():
                if symbol >= 0:
                    sides[row].append(self._targets[symbol])
                elif symbol != BREAK:
                    sides[row].append(int(children[row, gap_of(symbol)]))
            top_down += dict.fromkeys(leaf for leaf in sides[row] if isinstance(leaf, int))

        pieces: dict[int, list[list[Tree | str]]] = {}  # by row, those that no larger part has taken yet
        for row in reversed(top_down):
            fillers: list[list[Tree | str]] = [
                [leaf] if isinstance(leaf, str) else pieces[leaf].pop(0) for leaf in sides[row]
            ]
            pieces[row] = fill_shape(self._shapes[table.shapes[variants[row]]], iter(fillers))
        return Tree(ROOT, tuple(pieces[root][0])), sorted(copied_positions)

    def _tuned_weights(
        self, dev: Sequence[tuple[str, str]], slot_forms: Mapping[str, str], report: Callable[[float], None]
    ) -> dict[str, float]:
        """Return the weights with the best BLEU on texts and their references.

        Inflecting every candidate would take too long, so a slot stands for its form in `slot_forms`.
        """
        sources = [self._source_words(self.words(text)) for text, _ in dev]

        def candidates(number: int, weights: Floats) -> Iterator[tuple[str, Floats]]:
            """Decode one dev sentence with these weights, and return each translation's text with its features."""
            decoded = self._decode(sources[number], weights)
            sentences = []
            for root in decoded.roots.tolist():
                tree, _ = self._tree(decoded, root, sources[number])
                sentences.append([slot_forms.get(word, word) for word in tree.words()])
            texts = written(sentences, [False] * len(sentences), None)
            return zip(texts, decoded.parts["features"][decoded.roots], strict=True)

        tuned = tuning.tune_weights(self._weights, [reference for _, reference in dev], candidates, report)
        return dict(zip(decoder.FEATURES, tuned.round(3).tolist(), strict=True))


def _starts_with_capital(words: Sequence[str]) -> bool:
    """Tell whether the first word after any punctuation starts with a capital."""
    return next((word[0].isupper() for word in words if word[0].isalnum()), False)


def load_translator(folder: PathLike, *, inflector: Model | None = None) -> Translator:
    """Open a translator that `Translator.save` or `fstmorph trees extract` wrote.

    Args:
        folder: The model folder.
        inflector: The model that fills the slots, if the translator makes any. By default it is the bundled one.

    Raises:
        ModelError: The folder is missing or damaged, or holds another kind of model.
    """
    with folders.opened(folder, "translator") as (about, files):
        return Translator(about, files, inflector)


def train_translator(
    pairs: Iterable[Pair],
    *,
    slots: bool = False,
    inflector: Model | None = None,
    mbot: bool = False,
    dev: Sequence[tuple[str, str]] = (),
    tokens: PathLike | None = None,
    encoding: str = DEFAULT_ENCODING,
    credit: str = "",
    license: str = "",
    progress: bool = True,
) -> Translator:
    """Learn a translator from a parallel corpus with word alignments and target trees.

    Args:
        pairs: The corpus, as `read_pairs` gives it.
        slots: Whether to translate into lemma slots, which leave agreement to the inflector.
        inflector: The model that makes and fills the slots. By default it is the bundled one.
        mbot: Whether to also learn rules whose target is in pieces that end up apart, as a separable verb is.
        dev: Source texts with their translations, on which the features' weights are tuned for BLEU.
        tokens: A file of token rules for the text that the translator will read.
        encoding: That file's encoding.
        credit: Where the data came from, for `fstmorph info`.
        license: The data's licence, for `fstmorph info`.
        progress: Whether to show a progress bar.

    Raises:
        InputError: No sentence has a link, or slots are asked of an inflector that is a grammar alone.
        DependencyError: `dev` is given, and sacreBLEU isn't installed.
    """
    if dev:
        tuning.bleu_metric()  # if it is missing, say so before the long work
    tokenizer = Tokenizer.compile(Path(tokens), encoding) if tokens else Tokenizer.compile()
    pairs = [pair for pair in pairs if pair.words]
    if not any(pair.links for pair in pairs):
        raise InputError("no sentence has a link. Give the alignments that an aligner such as eflomal wrote.")
    share = EXTRACTION_SHARE if dev else 1.0
    with progress_bar("Training", progress) as bar:
        bar.update(0, "extracting rules")
        forms = vocabulary.in_usual_case([pair.tree.words() for pair in pairs])
        targets: Sequence[Sequence[Target]] = list(vocabulary.as_slots(forms, inflector or load())) if slots else forms
        settings, arrays = _learn_rules(pairs, targets, mbot, lambda done: bar.update(share * done, "extracting rules"))
        files = packing.pack_part("rules", settings, arrays) | packing.pack_tokenizer(tokenizer)
        training = {
            "sentences": len(pairs),
            "into": "slots" if slots else "words",
            "rules": len(arrays["features"]),
            "tuned_on": len(dev),
        }
        if mbot:
            training["pieces"] = MOST_PIECES
        about = folders.about_of("translator", credit, license) | {"training": training}
        untuned = Translator(about | {"weights": dict(DEFAULT_WEIGHTS)}, files, inflector)
        if not dev:
            return untuned
        slot_forms = _commonest_forms(targets, forms)
        weights = untuned._tuned_weights(dev, slot_forms, lambda done: bar.update(share + (1 - share) * done, "tuning"))
    return Translator(about | {"weights": weights}, files, inflector)


def _learn_rules(
    pairs: Sequence[Pair], targets: Sequence[Sequence[Target]], mbot: bool, report: Callable[[float], None]
) -> tuple[dict[str, Any], Arrays]:
    """Learn the rule table and the n-gram model. Return the JSON and the arrays that a model folder keeps of them.

    `targets` has what stands for each word of each pair's tree.
    """
    sources = [[vocabulary.source_word(word) for word in pair.words] for pair in pairs]
    source_counts = Counter(word for source in sources for word in source)
    # The first numbers are reserved, under names with a space, which no word has. On the source side that is the gap,
    # and on the target side the n-gram model's unknown word, start and end.
    source_numbers = numbering(" ", *source_counts)
    target_numbers = numbering(" ", " start", " end")
    corpus = [
        NumberedPair(
            pair._replace(tree=binarized(pair.tree)),
            [source_numbers[word] for word in source],
            [target_numbers[word] for word in target],
        )
        for pair, source, target in zip(pairs, sources, targets, strict=True)
    ]
    links = WordLinks(corpus)
    collector = Collector(corpus, links, mbot)
    table = collector.table(report)
    ngrams = Ngrams.learn([sentence.target for sentence in corpus], len(target_numbers))

    source_words = list(source_numbers)
    settings = {
        "sources": source_counts,
        "targets": list(target_numbers),
        "shapes": list(collector.shapes),
        "best_words": {source_words[source]: target for source, target in links.best_targets().items()},
    }
    return settings, {**table._asdict(), "grams": ngrams.keys, "gram_scores": ngrams.scores}


def _commonest_forms(targets: Sequence[Sequence[Target]], forms: Sequence[Sequence[str]]) -> dict[str, str]:
    """Return for each slot, as it is written, the form that it most often stood for."""
    counts: Counter[tuple[Target, str]] = Counter()
    for sentence_targets, sentence_forms in zip(targets, forms, strict=True):
        counts.update(zip(sentence_targets, sentence_forms, strict=True))
    commonest: dict[str, str] = {}
    for (target, form), _ in counts.most_common():
        if isinstance(target, tuple):
            commonest.setdefault(SlotWord.of(*target), form)
    return commonest
