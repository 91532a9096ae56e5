"""The parsers against NLTK and their own automata, and ParseEval against PYEVALB."""

import json
import math
import pickle
import random

import nltk
import numpy as np
import pytest
from PYEVALB.parser import create_from_bracket_string
from PYEVALB.scorer import Scorer

import fstmorph
from fstmorph.trees import load_parser, parse_tree, parseval, train_parser
from fstmorph.trees.parsing import latent, splitting
from fstmorph.trees.parsing.forest import TOP
from fstmorph.trees.parsing.lexicon import TagLexicon
from fstmorph.trees.parsing.plain import PlainGrammar
from tests.support import toy_trees
from tests.support.seeds import seeds
from tests.support.toy_trees import random_tree


@pytest.fixture(scope="module")
def folder(tmp_path_factory, run):
    """The toy treebank, with a parser of each kind in `plain` and `latent`."""
    folder = toy_trees.write(tmp_path_factory.mktemp("trees"))
    assert run("trees", "train", folder, "--plain", "-o", folder / "plain").code == 0
    assert run("trees", "train", folder, "--rounds", 3, "--grammars", 2, "-o", folder / "latent").code == 0
    return folder


def random_treebank(seed, count=12):
    chance = random.Random(seed)
    return [random_tree(chance, chance.choices("abc", k=chance.randint(1, 5))) for _ in range(count)]


def learn_latent_grammar(trees, rounds):
    return latent.LatentGrammar.learn(
        trees, TagLexicon.learn(trees), rounds, voter_count=1, with_fragments=False, seed=0, report=lambda *_: None
    )


def nltk_productions(tree):
    return nltk.Tree.fromstring(str(tree)).productions()


@seeds(12)
def test_the_plain_grammar_gives_the_scores_of_nltk(seed):
    trees = random_treebank(seed)
    grammar = PlainGrammar.learn(trees, TagLexicon.learn(trees))
    productions = [production for tree in trees for production in nltk_productions(tree)]
    nltk_grammar = nltk.induce_pcfg(nltk.Nonterminal("S"), productions)
    nltk_parser = nltk.ViterbiParser(nltk_grammar)
    nltk_scores = {(rule.lhs(), rule.rhs()): math.log(rule.prob()) for rule in nltk_grammar.productions()}
    for seen_tree in trees[:5]:
        words = seen_tree.words()[::-1]
        strict_lattice, _ = grammar.lattices(words)
        tree, score = grammar.parse(words, strict_lattice)
        assert tree.words() == words
        assert score == pytest.approx(math.log(next(nltk_parser.parse(words)).prob()))
        assert score == pytest.approx(sum(nltk_scores[rule.lhs(), rule.rhs()] for rule in nltk_productions(tree)))


def test_the_chart_agrees_with_the_grammar_s_automaton(folder, monkeypatch):
    words = ["the", "cats", "like", "the", "dog", "near", "the", "blorp", "."]
    plain_parser = load_parser(folder / "plain")
    best = plain_parser.automaton(words).intersect(words).best()
    parse = plain_parser.parse(words)
    assert best.tree == parse.tree
    assert best.log_weight == pytest.approx(parse.log_probability)

    monkeypatch.setattr(latent, "CHART_THRESHOLD", 0)
    monkeypatch.setattr(latent, "FOREST_THRESHOLD", 0)
    latent_parser = load_parser(folder / "latent")
    total = latent_parser.automaton(words).intersect(words).inside()
    assert math.log(total) == pytest.approx(latent_parser.parse(words).log_probability)


def test_em_raises_the_likelihood_and_keeps_the_counts(monkeypatch):
    trees = toy_trees.trees(60, 0)
    likelihoods = []
    em_step = splitting.Trainer.em_step

    def checked_em_step(trainer, counts):
        weighed = trainer.weighed_forests(trainer.estimate(counts))
        likelihoods.append(sum(np.log(sums.inside[forest.symbols == TOP, 0]).sum() for forest, sums in weighed))
        new_counts = em_step(trainer, counts)
        assert new_counts.words.sum() == pytest.approx(sum(len(tree.words()) for tree in trees))
        assert new_counts.rules.values.sum() == pytest.approx(counts.rules.values.sum(), rel=0.05)
        return new_counts

    monkeypatch.setattr(splitting.Trainer, "em_step", checked_em_step)
    learn_latent_grammar(trees, rounds=1)
    before_merging = likelihoods[1 : splitting.STEPS_AFTER_SPLIT]
    assert np.diff(before_merging).min() > -0.01  # smoothing may cost a little
    assert before_merging[-1] > before_merging[0] + 20


def test_latent_states_learn_what_the_plain_grammar_cannot(run, folder):
    def scores_of(kind):
        return json.loads(run("trees", "evaluate", folder, "-m", folder / kind, "--format", "json").out)

    scores = scores_of("latent")
    assert (scores["precision"], scores["recall"], scores["f1"]) == (100, 100, 100)
    assert 90 < scores_of("plain")["f1"] < 100


@seeds(4)
def test_a_parse_is_a_tree_over_its_words_with_the_treebank_s_labels(seed):
    trees = random_treebank(seed, 30)
    grammar = learn_latent_grammar(trees, rounds=2)
    for seen_tree in trees:
        words = seen_tree.words()
        [lattice] = grammar.lattices(words)
        tree, _ = grammar.parse(words, lattice)
        assert (tree.words(), tree.label) == (words, "S")
        assert {node.label for node in tree.nodes()} <= set("ABSXY")


def repeats_a_bracket(tree):
    brackets = [(node.label, start, stop) for node, start, stop in tree.spans()]
    return len(set(brackets)) < len(brackets)


def test_parseval_equals_pyevalb():
    chance = random.Random(0)
    pairs = []
    while len(pairs) < 60:
        pair = [random_tree(chance, "abcdefg") for _ in range(2)]
        if not any(map(repeats_a_bracket, pair)):  # PYEVALB counts a repeated bracket once
            pairs.append(pair)
    results = [
        Scorer().score_trees(create_from_bracket_string(str(gold)), create_from_bracket_string(str(parsed)))
        for gold, parsed in pairs
    ]
    matched = sum(result.matched_brackets for result in results)
    scores = parseval(pairs)
    assert scores["recall"] == round(100 * matched / sum(result.gold_brackets for result in results), 2)
    assert scores["precision"] == round(100 * matched / sum(result.test_brackets for result in results), 2)


def test_parseval_leaves_out_the_root_and_punctuation():
    gold = parse_tree("(ROOT (S (NP (N a) (, ,)) (VP (V b) (PRT (R c))) (. .)))")
    parsed = parse_tree("(TOP (S (NP (N a)) (VP (N ,) (V b) (ADVP (R c) (. .)))))")
    scores = parseval([(gold, parsed)])
    assert scores == {"precision": 100, "recall": 100, "f1": 100, "exact": 100, "tags": 100, "sentences": 1}


@pytest.mark.parametrize("kind", ["plain", "latent"])
def test_unknown_words_and_sentences_with_no_parse_are_marked(run, folder, kind):
    text = "The blorps like the cat.\n\n.\nthe dog helps the cats.\n"
    result = run("trees", "parse", "-m", folder / kind, stdin=text)
    first, blank, fallback, last = result.out.splitlines()
    assert first == "(ROOT (S (NP (DT The) (NNS-GUESS blorps)) (VP (VBP like) (NP (DT the) (NN cat))) (. .)))"
    assert blank == ""
    assert fallback == "(ROOT (NOPARSE (. .)))"
    assert parse_tree(last).words()[2] == "helps"
    assert result.err == (
        "fstmorph: 1 of 3 sentences had no parse, and are marked NOPARSE\nfstmorph: 1 unknown word got a guessed tag\n"
    )


def test_a_parser_is_a_model_folder_of_its_own_kind(run, fails, folder):
    assert json.loads(run("info", folder / "latent", "--format", "json").out)["training"]["grammars"] == 2
    assert "this is a parser" in fails("inflect", "a", "-m", folder / "plain")
    assert "this model is no parser" in fails("trees", "parse", "a", "-m", fstmorph.load().folder)
    parser = load_parser(folder / "latent")
    assert pickle.loads(pickle.dumps(parser)).parse("the cat likes the dog.") == parser.parse("the cat likes the dog.")


def test_bad_input_is_refused(fails, folder, written):
    too_long = "a\n" + "a " * 201
    assert "line 2: the sentence has over 200 words" in fails("trees", "parse", "-m", folder / "plain", stdin=too_long)
    untagged = written("a.ptb", "(S (A x))\n(S x (A y))")
    assert "line 2: the word 'x' has no tag" in fails("trees", "train", untagged, "-o", folder / "new")
    with pytest.raises(fstmorph.InputError, match="there is no tree"):
        train_parser([])


@pytest.mark.slow
def test_inflecting_loads_nothing_of_trees(python):
    code = "import sys, fstmorph.cli; fstmorph.cli.app(['inflect', '{a}'], standalone_mode=False); print(*sys.modules)"
    modules = python(code).split()
    assert "fstmorph.pipeline.model" in modules
    assert "fstmorph.trees" not in modules
