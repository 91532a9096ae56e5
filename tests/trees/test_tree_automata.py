"""Tree automata against enumeration, and Penn brackets."""

import io
import itertools
import math
import random
from functools import cache

import pytest

from fstmorph import InputError
from fstmorph.trees import Rule, Tree, TreeAutomaton, parse_tree, read_trees


def automaton(seed, is_cyclic):
    """With unary rules only to later states, so that a sentence has finitely many trees."""
    choose = random.Random(seed)
    rules = [
        Rule(state, word, (), choose.uniform(0.1, 2)) for state in (2, 3) for word in "ab" if choose.random() < 0.8
    ]
    for state in choose.choices(range(3), k=7):
        rank = choose.choice((1, 2, 2, 3))
        children = choose.choices(range(0 if is_cyclic and rank > 1 else state + 1, 4), k=rank)
        rules.append(Rule(state, choose.choice("ST"), tuple(children), choose.uniform(0.1, 2)))
    return TreeAutomaton(rules[: 8 if not is_cyclic else None], {0: choose.random(), 1: choose.random()})


def runs(machine, most_words):
    """Every run with up to so many words, as its tree, its words and its weight."""

    @cache
    def of(state, room):
        found = []
        for rule in (rule for rule in machine.rules if rule.state == state and len(rule.children) <= room):
            if not rule.children:
                found.append((rule.label, (rule.label,), rule.weight))
                continue
            for parts in itertools.product(*(of(child, room - len(rule.children) + 1) for child in rule.children)):
                trees, words, weights = zip(*parts, strict=True)
                if len(words := sum(words, ())) <= room:
                    found.append((Tree(rule.label, trees), words, rule.weight * math.prod(weights)))
        return found

    return [
        (tree, words, weight * final)
        for state, final in machine.finals.items()
        for tree, words, weight in of(state, most_words)
    ]


@pytest.mark.parametrize("seed", range(40))
def test_a_sentence_s_inside_weight_and_nbest_equal_enumeration(seed):
    machine = automaton(seed, is_cyclic=True)
    every = runs(machine, 4)
    for sentence in (words for length in (1, 2, 4) for words in itertools.product("ab", repeat=length)):
        own, forest = [run for run in every if run[1] == sentence], machine.intersect(sentence)
        assert forest.inside() == pytest.approx(sum(weight for *_, weight in own))
        found = forest.nbest(8)
        assert [one.weight for one in found] == pytest.approx(sorted((run[2] for run in own), reverse=True)[:8])
        for one in found:
            assert any(tree == one.tree and weight == pytest.approx(one.weight) for tree, _, weight in own)
            assert machine.weight(one.tree) == pytest.approx(sum(weight for tree, _, weight in own if tree == one.tree))


@pytest.mark.parametrize("seed", range(30))
def test_a_finite_language_equals_enumeration_and_trimming_keeps_just_its_rules(seed):
    machine = automaton(seed, is_cyclic=False)
    weights = sorted((run[2] for run in runs(machine, 27)), reverse=True)
    assert machine.inside() == machine.trimmed().inside() == pytest.approx(sum(weights))
    found = machine.nbest(1000)
    assert [one.weight for one in found] == pytest.approx(weights[:1000])
    if len(weights) <= 1000:
        assert set(machine.trimmed().rules) == {rule for one in found for rule in one.rules}


@pytest.mark.parametrize(("branching", "total"), [(0.25, 1), (0.5, 1), (0.75, 1 / 3)])
def test_a_recursive_grammar_has_its_probability_of_ending(branching, total):
    machine = TreeAutomaton([("s", "S", ("s", "s"), branching), ("s", "a", (), 1 - branching)], {"s": 1})
    assert machine.inside() == pytest.approx(total, abs=1e-5)
    assert [str(one.tree) for one in machine.nbest(2)] == ["a", "(S a a)"]


def test_cycles_that_gain_weight_have_no_sum_and_no_best():
    def looping(weight):
        return TreeAutomaton([("s", "S", ("t",), weight), ("t", "T", ("s",)), ("s", "a", ())], {"s": 1})

    assert [looping(own).inside() for own in (0.5, 1, 2)] == [pytest.approx(2), math.inf, math.inf]
    assert len({one.tree for one in looping(1).nbest(5)}) == 5
    with pytest.raises(InputError, match="ever heavier"):
        looping(2).best()
    with pytest.raises(InputError, match="negative"):
        looping(-1)


def test_a_lattice_weighs_each_tree_by_its_sentence(english):
    lattice = english.lattice("the {sheep} {be} here")
    words = {"is": "one", "was": "one", "are": "many", "were": "many", "the": "x", "sheep": "x", "here": "x"}
    rules = [("s", "S", ("x", "x", "many", "x"), 0.5), *((state, word, ()) for word, state in words.items())]
    forest = TreeAutomaton(rules, {"s": 1}).intersect(lattice)
    expected = {verb: 0.5 * lattice.probability(f"the sheep {verb} here") for verb in ("are", "were")}
    assert forest.inside() == pytest.approx(sum(expected.values()), rel=1e-4)
    assert forest.best().tree.words()[2] in expected


def test_function_tags_and_empty_elements_are_dropped():
    text = "( (S (NP-SBJ-1 (-NONE- *)) (VP=2 (VB go) (-LRB- -LRB-) (NP (-NONE- *T*)) (RB a-RRB-))) )"
    tree = parse_tree(text)
    assert str(tree) == "(ROOT (S (VP (VB go) (-LRB- -LRB-) (RB a-RRB-))))"
    assert (tree.words(), parse_tree(str(tree))) == (["go", "(", "a)"], tree)
    assert parse_tree(text, keep_all=True).nodes()[2].label == "NP-SBJ-1"


def test_trees_may_share_lines_or_span_them():
    text = "# a title\r\n(A (B x))(A\r\n\t(B\r\n y)\r\n)\r\n\r\n(A (# #))"
    assert [tree.words() for tree in read_trees(io.StringIO(text, newline=""))] == [["x"], ["y"], ["#"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(A x)\n(A (B x)\n", "line 2: this tree is still open when the file ends"),
        ("(ROOT (A x)\n(ROOT (A x))\n", "line 1: this tree is still open when a new tree starts on line 2"),
        ("(A x)\n(A x))\n", "line 2, column 6: this bracket closes nothing"),
        ("cats sleep\n", "line 1, column 1: 'cats' is outside any tree"),
        ("(A (B))", "line 1: the node 'B' has nothing in it"),
        ("(A " * 100_000, "line 1: the tree is nested over 200 deep"),
        ("(A" + " x" * 100_000, "line 1: the tree has over 40,000 nodes"),
    ],
    ids=range(7),
)
def test_bad_brackets_are_named_with_their_line(written, text, message):
    with pytest.raises(InputError, match=f"bad.ptb, {message}"):
        list(read_trees(written("bad.ptb", text)))


def test_words_stay_text_in_pictures(tmp_path):
    tree = parse_tree(r'(S (<b> "a\N&) (B ]))')
    tree.draw(tmp_path / "tree.svg")
    TreeAutomaton([("<q>", '"a\\N&', ())], {"<q>": 0.5}).draw(tmp_path / "automaton.svg")
    assert all("&quot;a\\N&amp;" in path.read_text() for path in tmp_path.iterdir())
