"""The parsers against NLTK and their own automata, and ParseEval against PYEVALB."""

import json
import math
import pickle
import random

import nltk
import numpy as np
import pytest
from PYEVALB import parser as evalb_parser
from PYEVALB.scorer import Scorer

import fstmorph
from fstmorph.trees import load_parser, parse_tree, parseval, train_parser
from fstmorph.trees.parsing import latent, splitting
from fstmorph.trees.parsing.lexicon import Lexicon
from fstmorph.trees.parsing.plain import PlainGrammar
from tests.support import toy_trees
from tests.support.toy_trees import random_tree


@pytest.fixture(scope="module")
def folder(tmp_path_factory, run):
    folder = toy_trees.write(tmp_path_factory.mktemp("trees"))
    assert run("trees", "train", folder, "--plain", "-o", folder / "plain").code == 0
    assert run("trees", "train", folder, "--rounds", 3, "--grammars", 2, "-o", folder / "latent").code == 0
    return folder


def random_treebank(seed, count=12):
    choose = random.Random(seed)
    return [random_tree(choose, choose.choices("abc", k=choose.randint(1, 5))) for _ in range(count)]


@pytest.mark.parametrize("seed", range(12))
def test_the_plain_grammar_gives_the_scores_of_nltk(seed):
    trees = random_treebank(seed)
    grammar = PlainGrammar.learn(trees, Lexicon.learn(trees))
    productions = [own for tree in trees for own in nltk.Tree.fromstring(str(tree)).productions()]
    peer = nltk.ViterbiParser(peer_grammar := nltk.induce_pcfg(nltk.Nonterminal("S"), productions))
    weights = {(own.lhs(), own.rhs()): own.logprob() for own in peer_grammar.productions()}
    for words in (tree.words()[::-1] for tree in trees[:5]):
        tree, score = grammar.parse(words, next(iter(grammar.lattices(words))))
        assert score == pytest.approx(math.log(next(peer.parse(words)).prob()))
        used = nltk.Tree.fromstring(str(tree)).productions()
        assert (tree.words(), score) == (
            words,
            pytest.approx(math.log(2) * sum(weights[own.lhs(), own.rhs()] for own in used)),
        )


def test_the_chart_agrees_with_the_grammar_s_automaton(folder, monkeypatch):
    words = ["the", "cats", "like", "the", "dog", "near", "the", "blorp", "."]
    plain = load_parser(folder / "plain")
    best = plain.automaton(words).intersect(words).best()
    assert (best.tree, best.log_weight) == (plain.parse(words).tree, pytest.approx(plain.parse(words).log_probability))
    monkeypatch.setattr(latent, "LEAST_COARSE", 0)
    monkeypatch.setattr(latent, "LEAST_FINE", 0)
    parser = load_parser(folder / "latent")
    assert math.log(parser.automaton(words).intersect(words).inside()) == pytest.approx(
        parser.parse(words).log_probability
    )


def test_em_raises_the_likelihood_and_keeps_the_counts(monkeypatch):
    trees, likelihoods, expected = toy_trees.trees(60, 0), [], splitting.Treebank.expected

    def recorded(treebank, counts):
        sums = treebank._sums(*treebank.estimated(counts), None)
        likelihoods.append(sum(np.log(own.inside[forest.symbols == 1, 0]).sum() for forest, _, own in sums))
        new = expected(treebank, counts)
        assert new.words.sum() == pytest.approx(sum(len(tree.words()) for tree in trees))
        assert new.rules.values.sum() == pytest.approx(counts.rules.values.sum(), rel=0.05)
        return new

    monkeypatch.setattr(splitting.Treebank, "expected", recorded)
    latent.LatentGrammar.learn(trees, Lexicon.learn(trees), 1, 1, 0, lambda *_: None)
    before_merging = likelihoods[1 : splitting.SPLIT_STEPS]
    assert np.diff(before_merging).min() > -0.01  # smoothing may cost a little
    assert before_merging[-1] > before_merging[0] + 20


def test_latent_states_learn_what_the_plain_grammar_cannot(run, folder):
    plain, split = (
        json.loads(run("trees", "evaluate", folder, "-m", folder / own, "--format", "json").out)
        for own in ("plain", "latent")
    )
    assert (split["precision"], split["recall"], split["f1"]) == (100, 100, 100)
    assert 90 < plain["f1"] < 100


@pytest.mark.parametrize("seed", range(4))
def test_a_parse_is_a_tree_over_its_words_with_the_treebank_s_labels(seed):
    trees = random_treebank(seed, 30)
    grammar = latent.LatentGrammar.learn(trees, Lexicon.learn(trees), 2, 1, 0, lambda *_: None)
    for words in (tree.words() for tree in trees):
        tree, _ = grammar.parse(words, *grammar.lattices(words))
        assert (tree.words(), tree.label) == (words, "S")
        assert {node.label for node in tree.nodes()} <= set("ABSXY")


def test_parseval_equals_pyevalb():
    choose, pairs = random.Random(0), []
    while len(pairs) < 60:
        pair = [random_tree(choose, "abcdefg") for _ in range(2)]
        brackets = [[(node.label, start, stop) for node, start, stop in tree.spans()] for tree in pair]
        pairs += [pair] * all(len(set(own)) == len(own) for own in brackets)  # it counts a repeated bracket once
    results = [
        Scorer().score_trees(*(evalb_parser.create_from_bracket_string(str(tree)) for tree in pair)) for pair in pairs
    ]
    right, wanted, found = (
        sum(getattr(own, f"{name}_brackets") for own in results) for name in ("matched", "gold", "test")
    )
    scores = parseval(pairs)
    assert (scores["recall"], scores["precision"]) == (round(100 * right / wanted, 2), round(100 * right / found, 2))


def test_parseval_leaves_out_the_root_and_punctuation():
    gold = parse_tree("(ROOT (S (NP (N a) (, ,)) (VP (V b) (PRT (R c))) (. .)))")
    found = parse_tree("(TOP (S (NP (N a)) (VP (N ,) (V b) (ADVP (R c) (. .)))))")
    assert parseval([(gold, found)]) == {
        **dict.fromkeys(("precision", "recall", "f1", "exact", "tags"), 100),
        "sentences": 1,
    }


@pytest.mark.parametrize("kind", ["plain", "latent"])
def test_unknown_words_and_sentences_with_no_parse_are_marked(run, folder, kind):
    result = run(
        "trees", "parse", "-m", folder / kind, stdin="The blorps like the cat.\n\n.\nthe dog helps the cats.\n"
    )
    first, blank, fallback, last = result.out.splitlines()
    assert first == "(ROOT (S (NP (DT The) (NNS-GUESS blorps)) (VP (VBP like) (NP (DT the) (NN cat))) (. .)))"
    assert (blank, fallback, parse_tree(last).words()[2]) == ("", "(ROOT (NOPARSE (. .)))", "helps")
    assert (
        result.err == "fstmorph: 1 of 3 sentences had no parse, and are marked NOPARSE\n"
        "fstmorph: 1 unknown word got a guessed tag\n"
    )


def test_a_parser_is_a_model_folder_of_its_own_kind(run, fails, folder):
    assert json.loads(run("info", folder / "latent", "--format", "json").out)["training"]["grammars"] == 2
    assert "this is a parser" in fails("inflect", "a", "-m", folder / "plain")
    assert "this model is no parser" in fails("trees", "parse", "a", "-m", fstmorph.load().folder)
    parser = load_parser(folder / "latent")
    assert pickle.loads(pickle.dumps(parser)).parse("the cat likes the dog.") == parser.parse("the cat likes the dog.")


def test_bad_input_is_refused(fails, folder, written):
    assert "line 2: the sentence has over 200 words" in fails(
        "trees", "parse", "-m", folder / "plain", stdin="a\n" + "a " * 201
    )
    assert "line 2: the word 'x' has no tag" in fails(
        "trees", "train", written("a.ptb", "(S (A x))\n(S x (A y))"), "-o", folder / "new"
    )
    with pytest.raises(fstmorph.InputError, match="there is no tree"):
        train_parser([])


def test_inflecting_loads_nothing_of_trees(python):
    code = "import sys, fstmorph.cli; fstmorph.cli.app(['inflect', '{a}'], standalone_mode=False); print(*sys.modules)"
    assert {"fstmorph.pipeline.model", "fstmorph.trees"} & set(python(code).split()) == {"fstmorph.pipeline.model"}
