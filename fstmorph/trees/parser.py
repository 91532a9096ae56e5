"""The parser that users hold."""

import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

from fstmorph.pipeline import packing
from fstmorph.pipeline.storage import Content
from fstmorph.runtime.errors import NOWHERE, InputError, Place, shorten
from fstmorph.runtime.files import DEFAULT_ENCODING, PathLike, Source, check_line, name_of, read_lines
from fstmorph.runtime.limits import MAX_PARSED_WORDS, MAX_TREE_LABELS
from fstmorph.runtime.progress import progress_bar
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tokenizer.rules import read_rules
from fstmorph.trees import folders
from fstmorph.trees.automaton import TreeAutomaton
from fstmorph.trees.brackets import ROOT, WRAPPERS, placed_trees
from fstmorph.trees.parseval import parseval
from fstmorph.trees.parsing.latent import LatentGrammar
from fstmorph.trees.parsing.lexicon import Lexicon
from fstmorph.trees.parsing.plain import PlainGrammar
from fstmorph.trees.tree import Tree

Treebank = Source | Iterable[Tree]
NO_PARSE, GUESS = "NOPARSE", "-GUESS"
GRAMMARS, MOST_ROUNDS, MOST_GRAMMARS = 4, 7, 16


class Parse(NamedTuple):
    """`unknown` has the positions of the words that training never saw."""

    tree: Tree
    log_probability: float
    unknown: tuple[int, ...]

    @property
    def is_fallback(self) -> bool:
        return self.log_probability == -math.inf

    def marked(self) -> Tree:
        """With the function tag -GUESS on the unknown words' tags."""
        made: dict[int, Tree] = {}
        for node, start, _ in self.tree.spans():
            children = tuple(made.get(id(own), own) for own in node.children)
            made[id(node)] = Tree(node.label + GUESS * (node.is_tag and start in self.unknown), children)
        return made[id(self.tree)]


class Parser(folders.Saved):
    """Get one from `train_parser` or `load_parser`."""

    def __init__(self, about: Mapping[str, Any], files: Mapping[str, Content]) -> None:
        super().__init__(about, files)
        self.tokenizer = packing.unpack_tokenizer(files)
        self._lexicon = Lexicon.from_data(*packing.unpack_part("lexicon", files))
        kind = PlainGrammar if about["training"]["grammar"] == "plain" else LatentGrammar
        self._grammar = kind.from_data(*packing.unpack_part("grammar", files), self._lexicon)

    def __repr__(self) -> str:
        return f"<Parser: {self.about['training']['grammar']}, from {self.about['treebank']['trees']:,} trees>"

    def words(self, sentence: str | Sequence[str], place: Place = NOWHERE) -> list[str]:
        if isinstance(sentence, str):
            check_line(sentence, place)
        words = self.tokenizer.words(sentence) if isinstance(sentence, str) else list(sentence)
        if len(words) > MAX_PARSED_WORDS:
            raise InputError(f"the sentence has over {MAX_PARSED_WORDS} words. Put each sentence on a line.", place)
        if not (words and all(words)):
            raise InputError("there is no word to parse, or one is empty.", place)
        return words

    def parse(self, sentence: str | Sequence[str]) -> Parse:
        """One sentence, as text or as words. If it has no parse, its tags stand side by side under NOPARSE."""
        words = self.words(sentence)
        unknown = tuple(at for at, word in enumerate(words) if not self._lexicon.knows(word))
        for lattice in self._grammar.lattices(words):
            if found := self._grammar.parse(words, lattice):
                return Parse(*found, unknown)
        tags = tuple(Tree(self._lexicon.likeliest(own), (word,)) for word, own in zip(words, lattice, strict=True))
        return Parse(Tree(ROOT, (Tree(NO_PARSE, tags),)), -math.inf, unknown)

    def automaton(self, sentence: str | Sequence[str]) -> TreeAutomaton:
        """The grammar, with rules for just these words."""
        words = self.tokenizer.words(sentence) if isinstance(sentence, str) else list(sentence)
        return TreeAutomaton(self._grammar.rules(words), cast(Any, self._grammar.finals))

    def evaluate(self, gold: Treebank, *, encoding: str = DEFAULT_ENCODING, progress: bool = False) -> dict[str, float]:
        """ParseEval in percent, given the gold words and not their tags."""
        trees, parses = _placed(gold, "test", encoding), list[Parse]()
        sentences = [self.words(tree.words(), place) for tree, place in trees]
        with progress_bar("Parsing", progress) as bar:
            for words in sentences:
                parses.append(self.parse(words))
                bar.advance(1 / len(trees))
        scores = parseval((tree, own.tree) for (tree, _), own in zip(trees, parses, strict=True))
        return scores | {"fallbacks": sum(own.is_fallback for own in parses)}


def load_parser(folder: PathLike) -> Parser:
    with folders.opened(folder, "parser") as (about, files):
        return Parser(about, files)


def train_parser(
    treebank: Treebank,
    *,
    plain: bool = False,
    rounds: int | None = None,
    grammars: int = GRAMMARS,
    tokens: PathLike | None = None,
    seed: int = 0,
    encoding: str = DEFAULT_ENCODING,
    credit: str = "",
    license: str = "",
    progress: bool = True,
) -> Parser:
    """From Penn brackets or trees. `rounds` of splitting and merging are by default as many as its size bears."""
    from fstmorph.text.tokenizer.learning import learn_tokenizer

    if not (1 <= (rounds or 1) <= MOST_ROUNDS and rounds != 0 and 1 <= grammars <= MOST_GRAMMARS and seed >= 0):
        raise InputError(f"give 1 to {MOST_ROUNDS} rounds, 1 to {MOST_GRAMMARS} grammars, and a seed from 0.")
    rules, every = (
        read_rules(Path(tokens), encoding) if tokens else read_rules(),
        _checked(_placed(treebank, "train", encoding)),
    )
    if not (trees := [tree for tree in every if len(tree.words()) <= MAX_PARSED_WORDS]):
        raise InputError(f"every tree has over {MAX_PARSED_WORDS} words. Give a tree for each sentence.")
    words, lexicon = sum(len(tree.words()) for tree in trees), Lexicon.learn(trees)
    with progress_bar("Training", progress) as bar:
        grammar: PlainGrammar | LatentGrammar
        if plain:
            grammar, training = PlainGrammar.learn(trees, lexicon), dict[str, Any](grammar="plain")
        else:
            rounds = rounds or min(6, max(1, round(1.5 * math.log10(words) - 3.6)))
            grammar = LatentGrammar.learn(trees, lexicon, rounds, grammars, seed, bar.update)
            training = {
                "grammar": "latent",
                "rounds": rounds,
                "grammars": grammars,
                "states": grammar.states,
                "seed": seed,
            }
        bar.update(1, "learning the tokenizer")
        tokenizer = learn_tokenizer([Sentence(tuple(map(Word, tree.words()))) for tree in trees], rules)
    size = {"trees": len(trees), "words": words, "too_long": len(every) - len(trees)}
    files = packing.pack_part("lexicon", *lexicon.to_data()) | packing.pack_part("grammar", *grammar.to_data())
    about = folders.about_of("parser", credit, license) | {"treebank": size, "training": training}
    return Parser(about, files | packing.pack_tokenizer(tokenizer))


def _placed(treebank: Treebank, part: str, encoding: str) -> list[tuple[Tree, Place]]:
    if not (isinstance(treebank, str | os.PathLike) or hasattr(treebank, "read")):
        trees, name = [(tree, Place(f"tree {number}")) for number, tree in enumerate(treebank, 1)], ""
    else:
        sources, name = _files(cast(Source, treebank), part), name_of(cast(Source, treebank))
        trees = [own for source in sources for own in placed_trees(read_lines(source, encoding), name_of(source))]
    if not trees:
        raise InputError("there is no tree here. Give a file of Penn brackets.", Place(name))
    return trees


def _files(source: Source, part: str) -> list[Source]:
    """Of a folder, the files that are named for the part."""
    if not (isinstance(source, str | os.PathLike) and Path(source).is_dir()):
        return [source]
    if found := [own for own in sorted(Path(source).iterdir()) if part in re.split("[^a-z]+", own.name.lower())]:
        return [own for own in found if not own.name.startswith(".")]
    raise InputError(f"the folder has no file with {part!r} in its name. Name the file itself.", Place(name_of(source)))


def _checked(trees: Sequence[tuple[Tree, Place]]) -> list[Tree]:
    """If some have a wrapper such as ROOT, all get the same."""
    labels: set[str] = set()
    for tree, place in trees:
        for node in tree.nodes():
            if not node.is_tag and (word := next((own for own in node.children if isinstance(own, str)), None)):
                raise InputError(f"the word {shorten(word)} has no tag of its own. Write it as (TAG word).", place)
            labels.add(node.label)
        if len(labels) > MAX_TREE_LABELS:
            raise InputError(f"the treebank has over {MAX_TREE_LABELS:,} labels. Leave their features out.", place)
    wrapper = next((tree.label for tree, _ in trees if tree.label in WRAPPERS), None)
    return [Tree(wrapper, (tree,)) if wrapper and tree.label not in WRAPPERS else tree for tree, _ in trees]
