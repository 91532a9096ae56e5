"""The constituency parser that users hold, and how to train or load one.

A parser has three parts. A tokenizer splits a sentence as the treebank does, a lexicon gives each word its possible
tags, and a grammar, plain or with latent states, finds the best tree over those tags.
"""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

from fstmorph.pipeline import packing
from fstmorph.pipeline.manifest import Content
from fstmorph.runtime.errors import NOWHERE, InputError, Place
from fstmorph.runtime.files import DEFAULT_ENCODING, PathLike
from fstmorph.runtime.limits import MAX_PARSED_WORDS
from fstmorph.runtime.progress import progress_bar
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tokenizer.rules import read_rules
from fstmorph.trees import folders
from fstmorph.trees.automaton import TreeAutomaton
from fstmorph.trees.brackets import ROOT
from fstmorph.trees.parseval import parseval
from fstmorph.trees.parsing.latent import LatentGrammar
from fstmorph.trees.parsing.lexicon import TagLexicon, TagScores
from fstmorph.trees.parsing.plain import PlainGrammar
from fstmorph.trees.parsing.treebank import Treebank, read_treebank, training_trees
from fstmorph.trees.sentences import checked_words
from fstmorph.trees.tree import Tree

NO_PARSE = "NOPARSE"  # the label over the tags of a sentence that the grammar has no tree for
GUESS_MARK = "-GUESS"  # the function tag for an unknown word's tag
DEFAULT_GRAMMARS = 4  # that vote on a parse; a judgement between accuracy and time
MOST_GRAMMARS = 16  # a safety bound on time and size
MOST_ROUNDS = 7  # a safety bound, as each round may double a symbol's states
MOST_DEFAULT_ROUNDS = 6  # as many as Petrov, Barrett, Thibaux and Klein 2006 ran


class Parse(NamedTuple):
    """A parser's answer for one sentence.

    Attributes:
        tree: The best tree. If the sentence has no parse, its tags stand side by side under NOPARSE.
        log_probability: The natural logarithm of the tree's probability under a plain grammar, or of the sentence's
            under any other. It is minus infinity if the sentence has no parse.
        unknown: The positions, from 0, of the words that training never saw.
    """

    tree: Tree
    log_probability: float
    unknown: tuple[int, ...]

    @property
    def is_fallback(self) -> bool:
        """Whether the sentence had no parse, so that the tree is only its tags."""
        return self.log_probability == -math.inf

    def marked(self) -> Tree:
        """Return the tree with the function tag -GUESS on the tags of unknown words."""
        copies: dict[int, Tree] = {}  # by the id of the original node
        for node, start, _ in self.tree.spans():
            label = node.label
            if node.is_tag and start in self.unknown:
                label += GUESS_MARK
            copies[id(node)] = Tree(label, tuple(copies.get(id(child), child) for child in node.children))
        return copies[id(self.tree)]


class Parser(folders.Saved):
    """A constituency parser. Get one from `train_parser` or `load_parser`.

    Attributes:
        about: What `fstmorph info` shows: the treebank's size, the training's settings, the credit and the licence.
        tokenizer: Splits text as the treebank does.
    """

    def __init__(self, about: Mapping[str, Any], files: Mapping[str, Content]) -> None:
        super().__init__(about, files)
        self.tokenizer = packing.unpack_tokenizer(files)
        self._lexicon = TagLexicon.from_data(*packing.unpack_part("lexicon", files))
        grammar_class = PlainGrammar if about["training"]["grammar"] == "plain" else LatentGrammar
        self._grammar = grammar_class.from_data(*packing.unpack_part("grammar", files), self._lexicon)

    def __repr__(self) -> str:
        return f"<Parser: {self.about['training']['grammar']}, from {self.about['treebank']['trees']:,} trees>"

    def words(self, sentence: str | Sequence[str], place: Place = NOWHERE) -> list[str]:
        """Return the words that `parse` would see.

        Args:
            sentence: Text, which is tokenized, or words, which are only checked.
            place: Where the sentence came from, for an error's message.

        Raises:
            InputError: There is no word, one is empty, or there are over 200.
        """
        return checked_words(sentence, self.tokenizer, place, "parse")

    def parse(self, sentence: str | Sequence[str]) -> Parse:
        """Find the best tree of one sentence.

        Args:
            sentence: Text, or a list of words.

        Returns:
            The parse. If the grammar has none, the words' likeliest tags stand side by side under NOPARSE.

        Raises:
            InputError: There is no word, one is empty, or there are over 200.
        """
        words = self.words(sentence)
        unknown = tuple(position for position, word in enumerate(words) if not self._lexicon.knows(word))
        lattices = self._grammar.lattices(words)
        for lattice in lattices:
            if best := self._grammar.parse(words, lattice):
                tree, log_probability = best
                return Parse(tree, log_probability, unknown)
        return Parse(self._fallback_tree(words, lattices[-1]), -math.inf, unknown)

    def _fallback_tree(self, words: Sequence[str], lattice: Sequence[TagScores]) -> Tree:
        tags = [self._lexicon.likeliest_tag(tag_scores) for tag_scores in lattice]
        tagged_words = tuple(Tree(tag, (word,)) for tag, word in zip(tags, words, strict=True))
        return Tree(ROOT, (Tree(NO_PARSE, tagged_words),))

    def automaton(self, sentence: str | Sequence[str]) -> TreeAutomaton:
        """Return the grammar as a weighted tree automaton, with word rules for just this sentence's words.

        Of several latent grammars it is the first. Its trees are binary, as are those of fragments.

        Args:
            sentence: Text, or a list of words.
        """
        words = self.tokenizer.words(sentence) if isinstance(sentence, str) else list(sentence)
        return TreeAutomaton(self._grammar.rules(words), cast(Any, self._grammar.finals))

    def evaluate(self, gold: Treebank, *, encoding: str = DEFAULT_ENCODING, progress: bool = False) -> dict[str, float]:
        """Parse the words of gold trees, without their tags, and score the parses by ParseEval.

        Args:
            gold: Trees, a file of Penn brackets, or a folder with `test` in the name of such a file.
            encoding: The file's encoding.
            progress: Whether to show a progress bar.

        Returns:
            What `parseval` gives, in percent, and as `fallbacks` the number of sentences that had no parse.

        Raises:
            InputError: There is no tree, or one is malformed or has over 200 words.
        """
        trees_with_places = read_treebank(gold, "test", encoding)
        sentences = [self.words(tree.words(), place) for tree, place in trees_with_places]
        parses = []
        with progress_bar("Parsing", progress) as bar:
            for words in sentences:
                parses.append(self.parse(words))
                bar.advance(1 / len(sentences))
        scores = parseval((tree, parse.tree) for (tree, _), parse in zip(trees_with_places, parses, strict=True))
        return scores | {"fallbacks": sum(parse.is_fallback for parse in parses)}


def load_parser(folder: PathLike) -> Parser:
    """Open a parser that `Parser.save` or `fstmorph trees train` wrote.

    Raises:
        ModelError: The folder is missing or damaged, or holds another kind of model.
    """
    with folders.opened(folder, "parser") as (about, files):
        return Parser(about, files)


def train_parser(
    treebank: Treebank,
    *,
    plain: bool = False,
    fragments: bool = False,
    rounds: int | None = None,
    grammars: int = DEFAULT_GRAMMARS,
    tokens: PathLike | None = None,
    seed: int = 0,
    encoding: str = DEFAULT_ENCODING,
    credit: str = "",
    license: str = "",
    progress: bool = True,
) -> Parser:
    """Learn a parser from a treebank. Trees of over 200 words are left out.

    Args:
        treebank: Trees, a file of Penn brackets, or a folder with `train` in the name of such a file.
        plain: Whether to learn no latent states.
        fragments: Whether to learn the fragments that recur. They vote beside any latent grammars.
        rounds: How often the latent states are split and merged, from 1 to 7. A larger treebank gets more by default.
        grammars: How many latent grammars vote, from 1 to 16. Fewer are faster and less accurate.
        tokens: A file of token rules for the text that the parser will read.
        seed: The same seed gives the same parser on one machine.
        encoding: The files' encoding.
        credit: Where the data came from, for `fstmorph info`.
        license: The data's licence, for `fstmorph info`.
        progress: Whether to show a progress bar.

    Raises:
        InputError: An option is out of range, there is no tree, a word has no tag, or there are over 1,000 labels.
    """
    from fstmorph.text.tokenizer.learning import learn_tokenizer

    are_rounds_valid = rounds is None or 1 <= rounds <= MOST_ROUNDS
    if not (are_rounds_valid and 1 <= grammars <= MOST_GRAMMARS and seed >= 0):
        raise InputError(f"give 1 to {MOST_ROUNDS} rounds, 1 to {MOST_GRAMMARS} grammars, and a seed from 0.")
    token_rules = read_rules(Path(tokens), encoding) if tokens else read_rules()
    all_trees = training_trees(treebank, encoding)
    trees = [tree for tree in all_trees if len(tree.words()) <= MAX_PARSED_WORDS]
    if not trees:
        raise InputError(f"every tree has over {MAX_PARSED_WORDS} words. Give a tree for each sentence.")
    word_count = sum(len(tree.words()) for tree in trees)
    lexicon = TagLexicon.learn(trees)

    grammar: PlainGrammar | LatentGrammar
    training: dict[str, Any]
    with progress_bar("Training", progress) as bar:
        if plain and fragments:
            grammar = LatentGrammar.learn(trees, lexicon, 0, 0, fragments, seed, bar.update)
            training = {"grammar": "fragments", "seed": seed}
        elif plain:
            grammar = PlainGrammar.learn(trees, lexicon)
            training = {"grammar": "plain"}
        else:
            rounds = rounds or _default_rounds(word_count)
            grammar = LatentGrammar.learn(trees, lexicon, rounds, grammars, fragments, seed, bar.update)
            training = {
                "grammar": "latent",
                "rounds": rounds,
                "grammars": grammars,
                "states": grammar.state_count,
                "seed": seed,
            }
        if isinstance(grammar, LatentGrammar) and grammar.fragments:
            training["fragments"] = len(grammar.fragments)
        bar.update(1, "learning the tokenizer")
        tokenizer = learn_tokenizer([Sentence(tuple(map(Word, tree.words()))) for tree in trees], token_rules)

    size = {"trees": len(trees), "words": word_count, "too_long": len(all_trees) - len(trees)}
    about = folders.about_of("parser", credit, license) | {"treebank": size, "training": training}
    files = packing.pack_part("lexicon", *lexicon.to_data())
    files |= packing.pack_part("grammar", *grammar.to_data())
    files |= packing.pack_tokenizer(tokenizer)
    return Parser(about, files)


def _default_rounds(word_count: int) -> int:
    """Return how many rounds a treebank of this size bears.

    It is a rule of thumb: 1 for a thousand words, 2 for ten thousand, 4 for a hundred thousand, and 5 for a million.
    """
    rounds = round(1.5 * math.log10(word_count) - 3.6)
    return min(MOST_DEFAULT_ROUNDS, max(1, rounds))
