"""Rule files, weighted application, and the English rules."""

import itertools
import math
import random
from collections import Counter
from typing import NamedTuple

import pytest

from fstmorph import GrammarError, InputError
from fstmorph.trees import Tree, TreeTransducer, parse_tree, transform
from fstmorph.trees.transducers.rules import NodePattern, TreeRule
from tests.support.paths import GRAMMARS
from tests.support.seeds import seeds

ENGLISH_RULES = GRAMMARS / "trees" / "english.rules"
RULES = """
# Copying, deleting, two levels at once, and two states.
p (S $a $b) -> (S q.$b p.$a) @ 0.5
p (S $a $b) -> (T p.$a p.$a) @ .25
p (S (S $a $b) $c)
    -> (U q.$c $b) @ 2
p (A $w) -> (A $w)
p (A x) -> y @ 0.1
q (S $a $b) -> p.$b @ 3e-1
q (A $w) -> (B $w "(") @ 0.7
"""


class Output(NamedTuple):
    tree: Tree | str
    weight: float


def outputs_in_p(tree):
    """List what the state p of `RULES` makes of a tree, straight from the rules' definition."""
    if tree.is_tag:
        outputs = [Output(tree, 1)]
        if tree.children == ("x",):
            outputs.append(Output("y", 0.1))
        return outputs
    left, right = tree.children
    outputs = binary_nodes("S", 0.5, outputs_in_q(right), outputs_in_p(left))
    outputs += binary_nodes("T", 0.25, outputs_in_p(left), outputs_in_p(left))
    if not left.is_tag:
        outputs += binary_nodes("U", 2, outputs_in_q(right), [Output(left.children[1], 1)])
    return outputs


def outputs_in_q(tree):
    if tree.is_tag:
        return [Output(Tree("B", (*tree.children, "(")), 0.7)]
    _, right = tree.children
    return [Output(output.tree, 0.3 * output.weight) for output in outputs_in_p(right)]


def binary_nodes(label, rule_weight, left_outputs, right_outputs):
    """Return a node over each pair of a left and a right output."""
    return [
        Output(Tree(label, (left.tree, right.tree)), rule_weight * left.weight * right.weight)
        for left, right in itertools.product(left_outputs, right_outputs)
    ]


def random_binary_tree(rng, word_count):
    if word_count == 1:
        return Tree("A", (rng.choice("xz"),))
    left_count = rng.randint(1, word_count - 1)
    return Tree("S", (random_binary_tree(rng, left_count), random_binary_tree(rng, word_count - left_count)))


@seeds(15)
def test_application_equals_enumeration(seed):
    tree = random_binary_tree(random.Random(seed), word_count=1 + seed % 3)
    outputs = outputs_in_p(tree)
    weights_by_tree = Counter()
    for output in outputs:
        weights_by_tree[output.tree] += output.weight

    forest = TreeTransducer.parse(RULES).apply(tree)
    assert forest.inside() == pytest.approx(weights_by_tree.total())
    assert {output.tree: forest.weight(output.tree) for output in outputs} == pytest.approx(weights_by_tree)
    heaviest_first = sorted((output.weight for output in outputs), reverse=True)
    assert [derivation.weight for derivation in forest.nbest(1000)] == pytest.approx(heaviest_first)


def test_a_run_of_sisters_matches_in_every_way_and_may_vanish():
    transducer = TreeTransducer.parse(
        "q (S $a* $b:B|C $c*) -> (S (X $c) r.$b $a)\nr (B $w) -> $w $w\nr (C $w) -> @ 0.5"
    )
    derivations = transducer.apply(parse_tree("(S (A a) (B b) (C c))")).nbest(9)
    assert [(str(derivation.tree), derivation.weight) for derivation in derivations] == [
        ("(S (X (C c)) b b (A a))", 1),
        ("(S (A a) (B b))", 0.5),
    ]


def test_any_word_is_written_so_that_it_reads_back():
    words = ["->", "@", "#", "$x", "q.$x", "{a}", '"', "a|b", "(", "\\", "$", "a\\b", '"a"', "$5"]
    of_awkward_words = TreeTransducer(TreeRule("q", NodePattern((word,), (word,)), (word,)) for word in words)
    for transducer in (of_awkward_words, TreeTransducer.parse(RULES), TreeTransducer.read(ENGLISH_RULES)):
        assert TreeTransducer.parse(str(transducer)).rules == transducer.rules


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("q (S $a) -> $a\nq (S $a)\n  -> (S $b)", r"line 3, column 9: \$b is unbound: the left side has \$a"),
        ("q (S $a $a) -> $a", r"line 1, column 9: \$a is bound twice"),
        ("quest (S $a) -> quets.$a", "column 17: no rule has the state quets. Did you mean quest"),
        ("q (S $a -> $a", "column 3: this bracket is left open"),
        ("q (S $a) -> $a)", "column 15: this bracket closes nothing"),
        ("q $a -> $a", "a rule is a state, one tree"),
        ("(S $a) -> $a", "a rule is a state, one tree"),
        ("q (S $a) -> $a @ -1", "'-1' is no weight"),
        ("q (S q.$a) -> $a", "a state only on the right"),
        ("q (S) -> a", "a node has a label and children"),
        ("q " + "(S " * 5000, "nested over 200 deep"),
        ("# nothing", "there is no rule"),
    ],
    ids=range(12),
)
def test_a_bad_rule_is_named_with_its_place(written, text, message):
    with pytest.raises(GrammarError, match=f"bad.rules.*{message}"):
        TreeTransducer.read(written("bad.rules", text))


def test_too_many_matches_are_refused():
    transducer = TreeTransducer.parse("q (S $a* $b* $c* $d* $e* $f* $g*) -> $a")
    with pytest.raises(InputError, match="over 1,000,000 steps"):
        transducer.apply(Tree("S", ("a",) * 150))


def clause(subject, predicate):
    return parse_tree(f"(ROOT (S (NP {subject}) (VP {predicate}) (. .)))")


@pytest.mark.parametrize(
    ("tree", "texts"),
    [
        (
            clause("(DT The) (NN cat)", "(VBZ chases) (NP (DT the) (NNS dogs))"),
            ["The cat does not chase the dogs.", "Does the cat chase the dogs?", "The dogs are chased by the cat."],
        ),
        (
            clause("(PRP They)", "(VBD saw) (NP (PRP him)) (PP (IN in) (NP (NNP Rome)))"),
            ["They did not see him in Rome.", "Did they see him in Rome?", "He was seen by them in Rome."],
        ),
        (
            clause("(NNP Mary)", "(VBZ has) (VP (VBN written) (NP (CD two) (NNS books)))"),
            ["Mary has not written two books.", "Has Mary written two books?", "Two books have been written by Mary."],
        ),
        (
            clause("(PRP I)", "(MD will) (VP (VB eat) (NP (DT the) (NN cake)))"),
            ["I will not eat the cake.", "Will I eat the cake?", "The cake will be eaten by me."],
        ),
        (
            clause("(NNS Dogs)", "(VBP do) (RB n't) (VP (VB like) (NP (PRP me)))"),
            ["Dogs do not like me.", "Do dogs not like me?", "I am not liked by dogs."],
        ),
        (
            clause("(PRP She)", "(VBZ is) (NP (DT a) (NN vet))"),
            ["She is not a vet.", "Is she a vet?", None],
        ),
        (clause("(DT An) (NN owl)", "(VBN caught) (NP (NNS mice))"), [None, None, None]),
        (
            clause("(DT The) (NNS cats)", "(VBD were) (ADJP (JJ old))"),
            ["The cats were not old.", "Were the cats old?", None],
        ),
    ],
)
def test_english_clauses_are_transformed_and_inflected(english, tree, texts):
    transducer = TreeTransducer.read(ENGLISH_RULES)
    for state, expected_text in zip(("negative", "question", "passive"), texts, strict=True):
        results = transform(transducer, tree, state, model=english)
        best_text = results[0].text if results else None
        assert best_text == expected_text


def test_the_command_marks_a_tree_that_no_rule_fits_and_keeps_braces_as_text(run):
    trees = f"(NP (NN {{cat}}))\n{clause('(PRP He)', '(VBZ sleeps)')}"
    result = run("trees", "transform", ENGLISH_RULES, "--state", "question", stdin=trees)
    assert result.out == "* {cat}\nDoes he sleep?\n"
    assert "no rule fit 1 of the trees" in result.err

    listing = run("trees", "transform", ENGLISH_RULES, "--nbest", 1, stdin=trees).out
    unmatched_line, _, negated_line, _ = listing.splitlines()
    assert unmatched_line == "0\t* {cat}"
    weight, _ = negated_line.split("\t")
    assert math.isclose(float(weight), 0.1)
