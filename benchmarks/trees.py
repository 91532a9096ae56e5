"""The figures of docs/trees.md: python benchmarks/trees.py DATA WORK [parsing] [nltk] [translation] [derivations]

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
from itertools import islice, product
from pathlib import Path

from fstmorph import trees
from fstmorph.runtime.files import read_lines

NLTK_SENTENCES, NLTK_WORDS = 4, range(4, 7)


def made(name, *command, program="fstmorph"):
    if not (path := arguments.work / name).exists():
        start, beside = time.perf_counter(), Path(sys.executable).parent / program
        words = [beside if beside.exists() else program, *(path if own == "OUT" else own for own in command)]
        print(shlex.join(map(str, words)), flush=True)
        subprocess.run(words, check=True)
        print(f"{name}: {time.perf_counter() - start:.0f} s", flush=True)
    return path


def data(folder, stem):
    return next((arguments.data / folder).glob(f"{stem}*"))


def parser(kind):
    return made(kind, "trees", "train", data("trees/gum", "train"), "-q", "-o", "OUT", *["--plain"] * (kind == "plain"))


def parsing():
    gold, sentences = list(trees.read_trees(data("trees/gum", "test"))), arguments.work / "gum.txt"
    sentences.write_text("".join(" ".join(tree.words()) + "\n" for tree in gold), "utf-8")
    for kind in ("plain", "latent"):
        path = made(f"gum.{kind}", "trees", "parse", "-m", parser(kind), "--tokenized", "-i", sentences, "-o", "OUT")
        print(kind, trees.parseval(zip(gold, parses := list(trees.read_trees(path)), strict=True)))
        if arguments.evalb:
            print("evalb", _evalb(gold, parses), "ours", trees.parseval(_alike(gold, parses)))


def _alike(gold, parses):
    """evalb refuses a sentence whose two trees differ in what is punctuation."""

    def marks(tree):
        return [node.label in (",", ":", "``", "''", ".") for node in tree.nodes() if node.is_tag]

    return [pair for pair in zip(gold, parses, strict=True) if marks(pair[0]) == marks(pair[1])]


def _evalb(gold, parses):
    paths = [arguments.work / name for name in ("evalb.gold", "evalb.test")]
    for path, side in zip(paths, zip(*_alike(gold, parses), strict=True), strict=True):
        path.write_text("".join(str(tree).replace("(ROOT ", "(TOP ") + "\n" for tree in side), "utf-8")
    command = [arguments.evalb / "evalb", "-p", arguments.evalb / "COLLINS.prm", *paths]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return re.findall(r"(Valid sentence|Recall|Precision|FMeasure|Complete match|accuracy) += +(\S+)", report)[:6]


def nltk():
    from nltk import PCFG, Nonterminal, ProbabilisticProduction, ViterbiParser

    ours = trees.load_parser(parser("plain"))
    sentences = (tree.words() for tree in trees.read_trees(data("trees/gum", "test")))
    known = (own for own in sentences if len(own) in NLTK_WORDS and ours.parse(own).log_probability > -math.inf)
    seconds = [0.0, 0.0]
    for words in islice(known, NLTK_SENTENCES):
        productions = [
            ProbabilisticProduction(
                Nonterminal(rule.state),
                [own[0] if isinstance(own, tuple) else Nonterminal(own) for own in rule.children],
                prob=rule.weight,
            )
            for rule in ours.automaton(words).rules
            if rule.children
        ]
        PCFG.EPSILON = 2  # it has the lexical rules of just this sentence, which saves NLTK most of its time
        peer, start = ViterbiParser(PCFG(Nonterminal("ROOT"), productions), max_time=None), time.perf_counter()
        score, middle = ours.parse(words).log_probability, time.perf_counter()
        print(len(words), "words:", score, math.log(next(peer.parse(words)).prob()))
        seconds = [seconds[0] + middle - start, seconds[1] + time.perf_counter() - middle]
    print(f"{seconds[0]:.4f} s against NLTK's {seconds[1]:.1f} s: {seconds[1] / seconds[0]:.0f} times as fast")


def _corpus(share):
    """The source words, the target trees and the links, for every nth pair."""
    folder = "parallel/multi30k"
    parses = made("train.ptb", "trees", "parse", "-m", parser("latent"), "-i", data(folder, "train.en"), "-o", "OUT")
    source = made("train.de", "trees", "words", "-i", data(folder, "train.de"), "-o", "OUT")
    target = made("train.en", "trees", "words", "--trees", "-i", parses, "-o", "OUT")
    files = [own.with_name(f"{share}.{own.name}") for own in (source, parses, target)]
    for path, whole in zip(files, (source, parses, target), strict=True):
        path.write_text("".join(line for _, line in islice(read_lines(whole), 0, None, share)), "utf-8")
    links = made(f"{share}.links", "-s", files[0], "-t", files[2], "-f", "OUT", program=arguments.aligner)
    return files[0], files[1], links


def translation():
    from sacrebleu import corpus_bleu

    source, reference = (data("parallel/multi30k", f"{arguments.part}.{language}") for language in ("de", "en"))
    texts, references = ([line.strip() for _, line in read_lines(own)] for own in (source, reference))
    for share, into in product((1, 10), ("words", "slots")):
        name = f"{share}.{into}"
        model = made(name, "trees", "extract", *_corpus(share), "-q", "-o", "OUT", *["--slots"] * (into == "slots"))
        path = made(
            f"{name}.{arguments.part}", "trees", "translate", "-m", model, "--no-marks", "-i", source, "-o", "OUT"
        )
        outputs = {into: path.read_text("utf-8").splitlines()}
        if into == "words":
            outputs["word for word"] = list(map(trees.load_translator(model).word_for_word, texts))
        for kind, own in outputs.items():
            print(
                f"1/{share} of the data, {kind}: {corpus_bleu(own, [references], lowercase=True).score:.1f}", flush=True
            )


def derivations():
    """Each pair's minimal rules, as a transducer, must take its tree to its source words."""
    pairs = [pair for pair in trees.read_pairs(*_corpus(1)) if pair.words]
    outputs = (trees.TreeTransducer(dict.fromkeys(trees.minimal_rules(pair))).apply(pair.tree) for pair in pairs)
    derived = sum(own.intersect(pair.words).inside() > 0 for own, pair in zip(outputs, pairs, strict=True))
    print(f"{derived:,} of {len(pairs):,} pairs are derived again")


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("data", type=Path)
    options.add_argument("work", type=Path)
    options.add_argument("runs", nargs="*", default=["parsing", "nltk", "translation", "derivations"])
    options.add_argument("--evalb", type=Path)
    options.add_argument("--aligner", default="eflomal-align")
    options.add_argument("--part", default="test", choices=("dev", "test"))
    arguments = options.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    for run in arguments.runs:
        {own.__name__: own for own in (parsing, nltk, translation, derivations)}[run]()
