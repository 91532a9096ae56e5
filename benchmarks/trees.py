"""The figures of docs/trees.md.

    python benchmarks/trees.py DATA WORK [parsing] [nltk] [translation] [derivations] [mbot]

DATA holds trees/gum and parallel/multi30k. WORK keeps what is made, so a run goes on where it stopped. It needs the
`benchmarks` extra, and with --evalb the folder of a compiled evalb and its COLLINS.prm.
"""

import argparse
import math
import re
import shlex
import subprocess
import sys
import time
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

from mbot_derivations import derives

from fstmorph import trees
from fstmorph.runtime.files import read_lines
from fstmorph.trees.parseval import PUNCTUATION_TAGS

TREEBANK = "trees/gum"
PARALLEL_TEXT = "parallel/multi30k"
# In a command, this stands for the path of the file that it makes.
OUTPUT = "OUT"
# The options that make each kind of parser, and of translator.
PARSERS = {"plain": ["--plain"], "fragments": ["--plain", "--fragments"], "latent": [], "both": ["--fragments"]}
TRANSLATORS = {"words": [], "slots": ["--slots"], "mbot": ["--mbot"]}
# NLTK's parser is slow, so it gets only a few short sentences.
NLTK_SENTENCE_COUNT = 4
NLTK_SENTENCE_LENGTHS = range(4, 7)
# Translators are trained on every pair, and on every tenth.
CORPUS_STRIDES = (1, 10)
# The figures that are read from evalb's report. It gives them first for all sentences, and then for short ones.
EVALB_FIGURES = ("Valid sentence", "Recall", "Precision", "FMeasure", "Complete match", "accuracy")


class AlignedCorpus(NamedTuple):
    """The files that a translator learns from."""

    source_words: Path
    target_trees: Path
    links: Path


@dataclass(frozen=True)
class Workspace:
    """The command's folders and options, and the files that several runs share."""

    data: Path
    work: Path
    evalb: Path | None
    aligner: str
    part: str  # of the parallel text, to score translations on

    def data_file(self, folder, stem):
        return next((self.data / folder).glob(f"{stem}*"))

    def make(self, name, *arguments, program="fstmorph"):
        """Return the path of `name` in the work folder. If it is missing, run and time the command that makes it."""
        path = self.work / name
        if path.exists():
            return path
        start = time.perf_counter()
        beside_python = Path(sys.executable).parent / program
        command = [beside_python if beside_python.exists() else program]
        command += [path if argument == OUTPUT else argument for argument in arguments]
        print(shlex.join(map(str, command)), flush=True)
        subprocess.run(command, check=True)
        print(f"{name}: {time.perf_counter() - start:.0f} s", flush=True)
        return path

    def parser(self, kind):
        """Return the folder of one of the `PARSERS`."""
        options = PARSERS[kind]
        return self.make(kind, "trees", "train", self.data_file(TREEBANK, "train"), "-q", "-o", OUTPUT, *options)

    def test_trees(self):
        return trees.read_trees(self.data_file(TREEBANK, "test"))

    def aligned_corpus(self, stride):
        """Return one in every `stride` training pairs, parsed and aligned."""
        parser = self.parser("latent")
        target_text = self.data_file(PARALLEL_TEXT, "train.en")
        source_text = self.data_file(PARALLEL_TEXT, "train.de")
        all_trees = self.make("train.ptb", "trees", "parse", "-m", parser, "-i", target_text, "-o", OUTPUT)
        all_source_words = self.make("train.de", "trees", "words", "-i", source_text, "-o", OUTPUT)
        all_target_words = self.make("train.en", "trees", "words", "--trees", "-i", all_trees, "-o", OUTPUT)

        source_words = thin_out(all_source_words, stride)
        target_words = thin_out(all_target_words, stride)
        links = self.make(f"{stride}.links", "-s", source_words, "-t", target_words, "-f", OUTPUT, program=self.aligner)
        return AlignedCorpus(source_words, thin_out(all_trees, stride), links)


def thin_out(path, stride):
    """Write one in every `stride` lines of a file to a new file beside it, and return that one's path."""
    thinned = path.with_name(f"{stride}.{path.name}")
    thinned.write_text("".join(line for _, line in islice(read_lines(path), 0, None, stride)), "utf-8")
    return thinned


def score_parsers(workspace):
    """Print each parser's scores on the test trees, and with --evalb that program's beside ours."""
    gold_trees = list(workspace.test_trees())
    sentences = workspace.work / "gum.txt"
    sentences.write_text("".join(" ".join(tree.words()) + "\n" for tree in gold_trees), "utf-8")
    for kind in PARSERS:
        parser = workspace.parser(kind)
        parses = workspace.make(
            f"gum.{kind}", "trees", "parse", "-m", parser, "--tokenized", "-i", sentences, "-o", OUTPUT
        )
        pairs = list(zip(gold_trees, trees.read_trees(parses), strict=True))
        print(kind, trees.parseval(pairs))
        if workspace.evalb:
            # evalb refuses a sentence whose two trees differ in what is punctuation.
            accepted = [(gold, parse) for gold, parse in pairs if punctuation_mask(gold) == punctuation_mask(parse)]
            print("evalb", evalb_figures(workspace, accepted), "ours", trees.parseval(accepted))


def punctuation_mask(tree):
    return [node.label in PUNCTUATION_TAGS for node in tree.nodes() if node.is_tag]


def evalb_figures(workspace, pairs):
    """Run evalb on pairs of a gold tree and its parse, and return the names and values of its figures."""
    paths = [workspace.work / "evalb.gold", workspace.work / "evalb.test"]
    for path, side in zip(paths, zip(*pairs, strict=True), strict=True):
        # Collins's settings know the root's wrapper only as TOP.
        path.write_text("".join(str(tree).replace("(ROOT ", "(TOP ") + "\n" for tree in side), "utf-8")
    command = [workspace.evalb / "evalb", "-p", workspace.evalb / "COLLINS.prm", *paths]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return re.findall(rf"({'|'.join(EVALB_FIGURES)}) += +(\S+)", report)[: len(EVALB_FIGURES)]


def compare_with_nltk(workspace):
    """Print the plain parser's log probabilities and time beside those of NLTK's parser with the same grammar."""
    parser = trees.load_parser(workspace.parser("plain"))
    sentences = (tree.words() for tree in workspace.test_trees())
    short_sentences = (words for words in sentences if len(words) in NLTK_SENTENCE_LENGTHS)
    parsable_sentences = (words for words in short_sentences if parser.parse(words).log_probability > -math.inf)
    our_seconds = 0.0
    nltk_seconds = 0.0
    for words in islice(parsable_sentences, NLTK_SENTENCE_COUNT):
        nltk_parser = nltk_parser_of(parser.automaton(words))
        start = time.perf_counter()
        our_score = parser.parse(words).log_probability
        middle = time.perf_counter()
        nltk_score = math.log(next(nltk_parser.parse(words)).prob())
        our_seconds += middle - start
        nltk_seconds += time.perf_counter() - middle
        print(len(words), "words:", our_score, nltk_score)
    print(f"{our_seconds:.4f} s against NLTK's {nltk_seconds:.1f} s: {nltk_seconds / our_seconds:.0f} times as fast")


def nltk_parser_of(automaton):
    """Return NLTK's Viterbi parser for the plain parser's automaton of one sentence."""
    from nltk import PCFG, Nonterminal, ProbabilisticProduction, ViterbiParser

    def symbol(state):
        """A word's state is a tuple that starts with the word, and any other state is a label."""
        return state[0] if isinstance(state, tuple) else Nonterminal(state)

    productions = [
        ProbabilisticProduction(Nonterminal(rule.state), [symbol(child) for child in rule.children], prob=rule.weight)
        for rule in automaton.rules
        if rule.children
    ]
    # The grammar has the lexical rules of just this sentence, which saves NLTK most of its time. So its probabilities
    # do not sum to 1, and NLTK's check of that is turned off.
    PCFG.EPSILON = 2
    return ViterbiParser(PCFG(Nonterminal("ROOT"), productions), max_time=None)


def score_translators(workspace):
    """Print the BLEU of each kind of translator, and of translating word for word, for each size of corpus."""
    from sacrebleu import corpus_bleu

    source_path = workspace.data_file(PARALLEL_TEXT, f"{workspace.part}.de")
    sources = stripped_lines(source_path)
    references = stripped_lines(workspace.data_file(PARALLEL_TEXT, f"{workspace.part}.en"))

    def print_bleu(stride, kind, translations):
        bleu = corpus_bleu(translations, [references], lowercase=True)
        print(f"1/{stride} of the data, {kind}: {bleu.score:.1f}", flush=True)

    for stride, (kind, options) in product(CORPUS_STRIDES, TRANSLATORS.items()):
        name = f"{stride}.{kind}"
        corpus = workspace.aligned_corpus(stride)
        model = workspace.make(name, "trees", "extract", *corpus, "-q", "-o", OUTPUT, *options)
        translated = workspace.make(
            f"{name}.{workspace.part}", "trees", "translate", "-m", model, "--no-marks", "-i", source_path, "-o", OUTPUT
        )
        print_bleu(stride, kind, translated.read_text("utf-8").splitlines())
        if kind == "words":
            translator = trees.load_translator(model)
            print_bleu(stride, "word for word", [translator.word_for_word(source) for source in sources])


def stripped_lines(path):
    return [line.strip() for _, line in read_lines(path)]


def check_derivations(workspace):
    """Print how many pairs' minimal rules, as a transducer, take the pair's tree to its source words. All should."""
    pairs = [pair for pair in trees.read_pairs(*workspace.aligned_corpus(stride=1)) if pair.words]
    derived_count = 0
    for pair in pairs:
        distinct_rules = dict.fromkeys(trees.minimal_rules(pair))
        outputs = trees.TreeTransducer(distinct_rules).apply(pair.tree)
        if outputs.intersect(pair.words).inside() > 0:
            derived_count += 1
    print(f"{derived_count:,} of {len(pairs):,} pairs are derived again")


def check_mbot_derivations(workspace):
    """Print how many pairs their own MBOT rules derive, which all should, and how many have a rule in pieces."""
    pairs = [pair for pair in trees.read_pairs(*workspace.aligned_corpus(stride=1)) if pair.words]
    derived_count = 0
    with_pieces_count = 0
    for pair in pairs:
        rules = set(trees.mbot_rules(pair))
        derived_count += derives(rules, pair)
        with_pieces_count += any(len(rule.left) > 1 for rule in rules)
    print(f"{derived_count:,} of {len(pairs):,} pairs are derived again; {with_pieces_count:,} have rules in pieces")


RUNS = {
    "parsing": score_parsers,
    "nltk": compare_with_nltk,
    "translation": score_translators,
    "derivations": check_derivations,
    "mbot": check_mbot_derivations,
}


def main():
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("data", type=Path)
    options.add_argument("work", type=Path)
    options.add_argument("runs", nargs="*", default=list(RUNS))
    options.add_argument("--evalb", type=Path)
    options.add_argument("--aligner", default="eflomal-align")
    options.add_argument("--part", default="test", choices=("dev", "test"))
    arguments = options.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    workspace = Workspace(arguments.data, arguments.work, arguments.evalb, arguments.aligner, arguments.part)
    for name in arguments.runs:
        RUNS[name](workspace)


if __name__ == "__main__":
    main()
