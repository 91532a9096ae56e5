"""Rule files, weighted application, and the English rules."""

import itertools
import math
import random
from collections import Counter

import pytest

from fstmorph import GrammarError, InputError
from fstmorph.trees import Tree, TreeTransducer, parse_tree, transform
from tests.support.paths import GRAMMARS

ENGLISH = GRAMMARS / "trees" / "english.rules"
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


def outputs(state, tree):
    """`RULES`, by their definition."""
    if tree.is_tag:
        return (
            [(Tree("B", (*tree.children, "(")), 0.7)]
            if state == "q"
            else [(tree, 1), *[("y", 0.1)] * (tree.children == ("x",))]
        )
    first, second = tree.children
    if state == "q":
        return [(own, 0.3 * weight) for own, weight in outputs("p", second)]
    ways = [
        ("S", 0.5, outputs("q", second), outputs("p", first)),
        ("T", 0.25, outputs("p", first), outputs("p", first)),
    ]
    ways += [] if first.is_tag else [("U", 2, outputs("q", second), [(first.children[1], 1)])]
    return [
        (Tree(label, (a, b)), weight * x * y)
        for label, weight, *sides in ways
        for (a, x), (b, y) in itertools.product(*sides)
    ]


def random_tree(choose, size):
    cut = choose.randint(1, size - 1) if size > 1 else 0
    return (
        Tree("S", (random_tree(choose, cut), random_tree(choose, size - cut)))
        if cut
        else Tree("A", (choose.choice("xz"),))
    )


@pytest.mark.parametrize("seed", range(15))
def test_application_equals_enumeration(seed):
    tree, totals = random_tree(random.Random(seed), 1 + seed % 3), Counter()
    expected, forest = outputs("p", tree), TreeTransducer.parse(RULES).apply(tree)
    for own, weight in expected:
        totals[own] += weight
    assert forest.inside() == pytest.approx(totals.total())
    assert {own: forest.weight(own) for own in totals} == pytest.approx(totals)
    assert [own.weight for own in forest.nbest(1000)] == pytest.approx(
        sorted((own for _, own in expected), reverse=True)
    )


def test_a_run_of_sisters_matches_in_every_way_and_may_vanish():
    transducer = TreeTransducer.parse(
        "q (S $a* $b:B|C $c*) -> (S (X $c) r.$b $a)\nr (B $w) -> $w $w\nr (C $w) -> @ 0.5"
    )
    found = transducer.apply(parse_tree("(S (A a) (B b) (C c))")).nbest(9)
    assert [(str(own.tree), own.weight) for own in found] == [("(S (X (C c)) b b (A a))", 1), ("(S (A a) (B b))", 0.5)]


def test_any_word_is_written_so_that_it_reads_back():
    words = ["->", "@", "#", "$x", "q.$x", "{a}", '"', "a|b", "(", "\\", "$", "a\\b", '"a"', "$5"]
    rule = TreeTransducer.parse("q (S a) -> a").rules[0]
    transducer = TreeTransducer(
        rule._replace(left=rule.left._replace(labels=(own,), children=(own,)), right=(own,)) for own in words
    )
    assert TreeTransducer.parse(str(transducer)).rules == transducer.rules
    for text in (RULES, ENGLISH.read_text("utf-8")):
        assert TreeTransducer.parse(str(TreeTransducer.parse(text))).rules == TreeTransducer.parse(text).rules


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


def clause(subject, phrase):
    return parse_tree(f"(ROOT (S (NP {subject}) (VP {phrase}) (. .)))")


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
    rules = TreeTransducer.read(ENGLISH)
    found = (transform(rules, tree, state, model=english) for state in ("negative", "question", "passive"))
    assert [own[0].text if own else None for own in found] == texts


def test_the_command_marks_a_tree_that_no_rule_fits_and_keeps_braces_as_text(run):
    trees = f"(NP (NN {{cat}}))\n{clause('(PRP He)', '(VBZ sleeps)')}"
    result = run("trees", "transform", ENGLISH, "--state", "question", stdin=trees)
    assert result.out == "* {cat}\nDoes he sleep?\n"
    assert "no rule fit 1 of the trees" in result.err
    assert math.isclose(float(run("trees", "transform", ENGLISH, "--nbest", 1, stdin=trees).out.split()[3]), 0.1)
