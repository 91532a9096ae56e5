"""The tree substitution grammar, against an enumeration of its fragments' derivations and against its automaton."""

import json
import math
import random
from collections import Counter
from itertools import product

import pytest

from fstmorph.trees import Tree, TreeAutomaton, load_parser, train_parser
from fstmorph.trees.parsing import latent
from tests.support import toy_trees
from tests.support.seeds import seeds


def binary_tree(chance, size, label="S"):
    """Return a tree that the grammar needn't make binary."""
    if size == 1:
        return Tree(chance.choice("XY"), (chance.choice("ab"),))
    cut = chance.randint(1, size - 1)
    return Tree(label, tuple(binary_tree(chance, part, chance.choice("AS")) for part in (cut, size - cut)))


def fragments_at(tree):
    """Return every fragment at the root of a tree. An open place is a node with no children."""
    if tree.is_tag:
        return [tree]
    choices = [[Tree(child.label, ()), *fragments_at(child)] for child in tree.children]
    return [Tree(tree.label, children) for children in product(*choices)]


def fragments_of(automaton):
    """Return the weight of each fragment that an automaton holds, leaving out the rules for tags and the top."""
    inner = {rule.state: rule for rule in automaton.rules if rule.children and rule.state[1]}

    def subtree(state):
        if len(state) == 1:
            return state[0]
        if state[1] == 0:
            return Tree(state[0][1:], ())
        return Tree(inner[state].label, tuple(map(subtree, inner[state].children)))

    whole = (rule for rule in automaton.trimmed().rules if len(rule.children) == 2 and rule.state[1] == 0)
    return {Tree(rule.label, tuple(map(subtree, rule.children))): rule.weight for rule in whole}


@seeds(6)
def test_a_fragment_recurs_or_is_one_rule_and_weighs_its_share_of_occurrences(seed):
    chance = random.Random(seed)
    trees = [binary_tree(chance, chance.randint(2, 5)) for _ in range(25)]
    weights = fragments_of(train_parser(trees, plain=True, fragments=True, progress=False).automaton(["a", "b"]))
    phrases = [node for tree in trees for node in tree.nodes() if not node.is_tag]
    counts = Counter(fragment for node in phrases for fragment in fragments_at(node))
    totals = Counter()
    for fragment in weights:
        totals[fragment.label] += counts[fragment]
    one_rule = {fragments_at(node)[0] for node in phrases}
    assert one_rule < set(weights)
    for fragment, weight in weights.items():
        assert counts[fragment] > 1 or fragment in one_rule
        assert weight == pytest.approx(counts[fragment] / totals[fragment.label], rel=1e-5)


@seeds(6)
@pytest.mark.parametrize("make_tree", ["binary", "any"])
def test_a_sentence_s_probability_is_its_total_in_the_automaton(seed, make_tree, monkeypatch):
    monkeypatch.setattr(latent, "FOREST_THRESHOLD", 0)
    chance = random.Random(seed)
    if make_tree == "binary":
        trees = [binary_tree(chance, chance.randint(2, 5)) for _ in range(15)]
    else:
        trees = toy_trees.trees(15, seed)
    parser = train_parser(trees, plain=True, fragments=True, progress=False)
    for tree in trees[:2]:
        words = tree.words()
        automaton = parser.automaton(words)
        assert isinstance(automaton, TreeAutomaton)
        assert parser.parse(words).log_probability == pytest.approx(math.log(automaton.intersect(words).inside()))


@pytest.mark.parametrize("options", [["--plain"], ["--rounds", 1, "--grammars", 1]], ids=["alone", "with states"])
def test_fragments_learn_what_the_plain_grammar_cannot(run, tmp_path, options):
    folder = toy_trees.write(tmp_path)

    def f1_of(*options):
        assert run("trees", "train", folder, *options, "-o", folder / "parser").code == 0
        return json.loads(run("trees", "evaluate", folder, "-m", folder / "parser", "--format", "json").out)["f1"]

    assert f1_of("--plain") < f1_of(*options, "--fragments")
    parser = load_parser(folder / "parser")
    assert parser.about["training"]["fragments"] > 0
    assert parser.parse("The blorps like the cat.").unknown == (1,)
    assert parser.parse(".").is_fallback


def test_a_treebank_of_one_short_tree_has_only_its_rules():
    tree = Tree("S", (Tree("X", ("a",)),))
    assert train_parser([tree], plain=True, fragments=True, progress=False).parse(["a"]).tree == tree
