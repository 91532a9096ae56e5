"""Tree automata against enumeration, and Penn brackets."""

import io
import itertools
import math
import random
from functools import cache
from typing import NamedTuple

import pytest

from fstmorph import InputError
from fstmorph.trees import Rule, Tree, TreeAutomaton, parse_tree, read_trees
from tests.support.seeds import seeds

# A random automaton without cycles has three levels of nodes at most, each with up to three children.
MAX_WORDS_WITHOUT_CYCLES = 3**3


class Run(NamedTuple):
    tree: Tree | str
    words: tuple[str, ...]
    weight: float


def random_automaton(seed, is_cyclic):
    """Return an automaton whose states 0 to 2 make nodes, and whose states 2 and 3 read the words a and b.

    A unary rule leads only to a later state, so that a sentence has finitely many trees. Without `is_cyclic`, every
    rule does, and only the first eight rules are kept.
    """
    rng = random.Random(seed)
    rules = []
    for state, word in itertools.product((2, 3), "ab"):
        if rng.random() < 0.8:
            rules.append(Rule(state, word, (), rng.uniform(0.1, 2)))
    for state in rng.choices(range(3), k=7):
        child_count = rng.choice((1, 2, 2, 3))
        lowest_child = 0 if is_cyclic and child_count > 1 else state + 1
        children = rng.choices(range(lowest_child, 4), k=child_count)
        rules.append(Rule(state, rng.choice("ST"), tuple(children), rng.uniform(0.1, 2)))
    if not is_cyclic:
        rules = rules[:8]
    return TreeAutomaton(rules, {0: rng.random(), 1: rng.random()})


def enumerate_runs(automaton, max_words):
    """Return every run of up to `max_words` words."""

    @cache
    def runs_of(state, word_limit):
        runs = []
        for rule in automaton.rules:
            if rule.state != state or len(rule.children) > word_limit:
                continue
            if not rule.children:
                runs.append(Run(rule.label, (rule.label,), rule.weight))
                continue
            child_limit = word_limit - len(rule.children) + 1  # each of its sisters has a word at least
            for child_runs in itertools.product(*(runs_of(child, child_limit) for child in rule.children)):
                trees, word_sequences, weights = zip(*child_runs, strict=True)
                words = sum(word_sequences, ())
                if len(words) <= word_limit:
                    runs.append(Run(Tree(rule.label, trees), words, rule.weight * math.prod(weights)))
        return runs

    return [
        run._replace(weight=run.weight * final_weight)
        for state, final_weight in automaton.finals.items()
        for run in runs_of(state, max_words)
    ]


def weights_heaviest_first(runs):
    return sorted((run.weight for run in runs), reverse=True)


@seeds(40)
def test_a_sentence_s_inside_weight_and_nbest_equal_enumeration(seed):
    automaton = random_automaton(seed, is_cyclic=True)
    all_runs = enumerate_runs(automaton, max_words=4)
    sentences = [words for length in (1, 2, 4) for words in itertools.product("ab", repeat=length)]
    for sentence in sentences:
        runs = [run for run in all_runs if run.words == sentence]
        forest = automaton.intersect(sentence)
        assert forest.inside() == pytest.approx(sum(run.weight for run in runs))
        derivations = forest.nbest(8)
        assert [derivation.weight for derivation in derivations] == pytest.approx(weights_heaviest_first(runs)[:8])
        for derivation in derivations:
            weights_of_tree = [run.weight for run in runs if run.tree == derivation.tree]
            assert pytest.approx(derivation.weight) in weights_of_tree
            assert automaton.weight(derivation.tree) == pytest.approx(sum(weights_of_tree))


@seeds(30)
def test_a_finite_language_equals_enumeration_and_trimming_keeps_just_its_rules(seed):
    automaton = random_automaton(seed, is_cyclic=False)
    weights = weights_heaviest_first(enumerate_runs(automaton, MAX_WORDS_WITHOUT_CYCLES))
    assert automaton.inside() == automaton.trimmed().inside() == pytest.approx(sum(weights))
    derivations = automaton.nbest(1000)
    assert [derivation.weight for derivation in derivations] == pytest.approx(weights[:1000])
    if len(weights) <= 1000:
        assert set(automaton.trimmed().rules) == {rule for derivation in derivations for rule in derivation.rules}


@pytest.mark.parametrize(("branching", "total"), [(0.25, 1), (0.5, 1), (0.75, 1 / 3)])
def test_a_recursive_grammar_has_its_probability_of_ending(branching, total):
    automaton = TreeAutomaton([("s", "S", ("s", "s"), branching), ("s", "a", (), 1 - branching)], {"s": 1})
    assert automaton.inside() == pytest.approx(total, abs=1e-5)
    assert [str(derivation.tree) for derivation in automaton.nbest(2)] == ["a", "(S a a)"]


def test_cycles_that_gain_weight_have_no_sum_and_no_best():
    def with_cycle(weight):
        return TreeAutomaton([("s", "S", ("t",), weight), ("t", "T", ("s",)), ("s", "a", ())], {"s": 1})

    assert with_cycle(0.5).inside() == pytest.approx(2)
    assert with_cycle(1).inside() == math.inf
    assert with_cycle(2).inside() == math.inf
    assert len({derivation.tree for derivation in with_cycle(1).nbest(5)}) == 5
    with pytest.raises(InputError, match="ever heavier"):
        with_cycle(2).best()
    with pytest.raises(InputError, match="negative"):
        with_cycle(-1)


def test_a_lattice_weighs_each_tree_by_its_sentence(english):
    lattice = english.lattice("the {sheep} {be} here")
    states = {"is": "one", "was": "one", "are": "many", "were": "many", "the": "x", "sheep": "x", "here": "x"}
    word_rules = [(state, word, ()) for word, state in states.items()]
    plural_clause = ("s", "S", ("x", "x", "many", "x"), 0.5)
    forest = TreeAutomaton([plural_clause, *word_rules], {"s": 1}).intersect(lattice)
    weights_by_verb = {verb: 0.5 * lattice.probability(f"the sheep {verb} here") for verb in ("are", "were")}
    assert forest.inside() == pytest.approx(sum(weights_by_verb.values()), rel=1e-4)
    assert forest.best().tree.words()[2] in weights_by_verb


def test_function_tags_and_empty_elements_are_dropped():
    text = "( (S (NP-SBJ-1 (-NONE- *)) (VP=2 (VB go) (-LRB- -LRB-) (NP (-NONE- *T*)) (RB a-RRB-))) )"
    tree = parse_tree(text)
    assert str(tree) == "(ROOT (S (VP (VB go) (-LRB- -LRB-) (RB a-RRB-))))"
    assert tree.words() == ["go", "(", "a)"]
    assert parse_tree(str(tree)) == tree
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
