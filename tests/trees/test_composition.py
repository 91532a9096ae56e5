"""Transducers in turn, and composed into one, against listing each one's outputs tree by tree."""

import random
from collections import Counter

import pytest

from fstmorph import GrammarError, InputError
from fstmorph.trees import Tree, TreeTransducer, apply_in_turn, parse_tree, transform
from tests.support.paths import GRAMMARS
from tests.support.seeds import seeds

LABELS = "AB"
WORDS = "xy"
MOST_RUNS = 400  # a case with more outputs is passed over
# Look-ahead with no weights, which holds of the trees whose first word is x.
LOOK_AHEAD = "first-x (A|B x) ->\nfirst-x (A|B $a $b) -> first-x.$a\n"


def random_tree(rng, depth=3):
    if depth == 0 or rng.random() < 0.35:
        return Tree(rng.choice(LABELS), (rng.choice(WORDS),))
    return Tree(rng.choice(LABELS), (random_tree(rng, depth - 1), random_tree(rng, depth - 1)))


def linear_rules(rng):
    """Return a linear top-down transducer, which may delete, swap, add nodes, ask for labels and look ahead."""
    lines = []
    for state in "pq":
        for _ in range(4):
            label = rng.choice([*LABELS, "A|B", "A|B"])
            kept = [
                rng.choice(["p.", "q.", "p.", ""]) + name for name in rng.sample(["$a", "$b"], rng.choice([1, 2, 2]))
            ]
            inner = " ".join([*kept, "(A y)"][:2])
            right = rng.choice([f"(A {inner})", f"(B {inner})", f"(A (B x) (B {inner}))", kept[0]])
            ahead = rng.choice(["", "", "first-x.$a ", "first-x.$b "])
            lines.append(
                f"{state} ({label} $a{rng.choice(['', '', ':A'])} $b) -> {ahead}{right} @ {rng.randint(1, 9) / 4}"
            )
        lines += [
            f"{state} (A|B $w:A|B) -> p.$w",
            f"{state} (A|B x) -> ({rng.choice(LABELS)} {rng.choice(WORDS)}) @ 0.5",
        ]
        lines.append(f"{state} (A|B y) -> (A y)")
    return TreeTransducer.parse("\n".join(lines) + "\n" + LOOK_AHEAD)


def any_rules(rng):
    """Return a transducer that may also copy, look deep, and have runs, slots, several trees or none."""
    lefts = ["$a $b", "$a $b", "$a*", "$a*", "$a $b*", "$a* $b:A", "(A $a*) $b", "$a:B*", "$a* (B y) $b*", "x", "{!x}"]
    lines = []
    for state in "pq":
        lines.append(f"{state} (A|B $a*) -> ({rng.choice(LABELS)} {rng.choice(['', 'p.', 'q.'])}$a) @ 0.5")
        for left in rng.choices(lefts, k=state == "p" or rng.random() < 0.3):
            names = [name for name in ("$a", "$b") if name in left]
            forms = ["p.N", "q.N", "N", "N", "N", "(A N)", "(B q.N)", "{N:T}"]
            parts = [rng.choice(forms).replace("N", name) for name in names if rng.random() < 0.9]
            parts += rng.choice([[], [], [], ["(B y)"], parts[:1]])
            rng.shuffle(parts)
            right = " ".join(parts) if rng.random() < 0.15 else f"({rng.choice(LABELS)} {' '.join(parts) or 'x'})"
            lines.append(f"{state} (A|B {left}) -> {right} @ {rng.randint(1, 9) / 4}")
    return TreeTransducer.parse("\n".join(lines))


def listed(automaton):
    """Return the weight of each tree, or None if there are too many."""
    derivations = automaton.nbest(MOST_RUNS)
    weights = Counter()
    for derivation in derivations:
        weights[derivation.tree] += derivation.weight
    return weights if len(derivations) < MOST_RUNS else None


def one_by_one(first, second, tree):
    """Return the weight of each final tree, by giving the second each output of the first in turn."""
    middles = listed(first.apply(tree))
    if middles is None:
        return None
    weights = Counter()
    for middle, weight in middles.items():
        if isinstance(middle, Tree):
            finals = listed(second.apply(middle, lemmas=[getattr(word, "lemma", word) for word in middle.words()]))
            if finals is None:
                return None
            for final, further_weight in finals.items():
                weights[final] += weight * further_weight
    return weights


def assert_has_weights(automaton, weights):
    assert automaton.inside() == pytest.approx(weights.total())
    for tree, weight in list(weights.items())[:20]:
        if isinstance(tree, Tree):
            assert automaton.weight(tree) == pytest.approx(weight)


def compared(rng, first, second, *runners):
    """Check each way to run the two on some trees, and return how many of those had an output."""
    answered = 0
    for tree in (random_tree(rng, depth) for depth in (0, 1, 1, 2, 2, 2, 3)):
        weights = one_by_one(first, second, tree)
        if weights is not None:
            answered += bool(weights)
            for run in (lambda tree: apply_in_turn([first, second], tree), *runners):
                assert_has_weights(run(tree), weights)
    return answered


@seeds(40)
def test_linear_transducers_with_look_ahead_compose_to_the_trees_and_weights_of_both_in_turn(seed):
    rng = random.Random(seed)
    first, second = linear_rules(rng), linear_rules(rng)
    composed = TreeTransducer.parse(str(first.compose(second)))
    assert compared(rng, first, second, composed.apply)


@seeds(5)
def test_a_composition_composes_again(seed):
    rng = random.Random(seed)
    first, second, third = (linear_rules(rng) for _ in range(3))
    tree = parse_tree("(A (B x) (A y))")
    composed = first.compose(second).compose(third)
    assert composed.apply(tree).inside() == pytest.approx(apply_in_turn([first, second, third], tree).inside())


def test_any_transducers_run_in_turn_exactly_and_are_composed_exactly_or_refused():
    outcomes = Counter()
    for seed in range(300):
        rng = random.Random(seed)
        first, second = any_rules(rng), any_rules(rng)
        try:
            runners = [TreeTransducer.parse(str(first.compose(second))).apply]
        except GrammarError as error:
            assert "--then" in str(error)  # noqa: PT017 (only some are refused)
            runners = []
        outcomes[bool(runners)] += bool(compared(rng, first, second, *runners))
    assert min(outcomes[True], outcomes[False]) > 20


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("p (S (NP $x) $y) -> (S $x $y)", r"second\n  p \(S \(NP \$x\) \$y\).*more than one level down.*\n  q \(S \$a"),
        ("p (S $x $y) -> (S $x $x)", r"uses \$a twice"),
        ("p (T $x) -> $x", "fit nothing that the first write"),
    ],
)
def test_the_rule_that_prevents_a_composition_is_named(second, message):
    first = TreeTransducer.parse("q (S $a $b) -> (S r.$a $b)\nr (NP $w) -> (NP $w)")
    with pytest.raises(GrammarError, match=f"(?s){message}"):
        first.compose(TreeTransducer.parse(second))


def test_a_cascade_lists_no_middle_trees_unless_it_copies_them():
    either = TreeTransducer.parse("q (S $a*) -> (S q.$a)\nq (A $w) -> (A $w) @ 0.4\nq (A $w) -> (B $w) @ 0.6")
    keeping_a = TreeTransducer.parse("p (S $a*) -> (S p.$a)\np (A $w) -> $w\np (B $w) -> z @ 0.5")
    tree = Tree("S", (Tree("A", ("a",)),) * 60)
    assert apply_in_turn([either, keeping_a], tree).best().tree.words() == ["a"] * 60
    with pytest.raises(InputError, match="steps"):
        apply_in_turn([either, TreeTransducer.parse("p (S $a*) -> (S $a $a)")], tree)


def test_a_later_transducer_sees_the_lemmas_of_words_and_of_slots(english):
    rules = TreeTransducer.read(GRAMMARS / "trees" / "english.rules")
    tree = parse_tree("(ROOT (S (NP (DT The) (NN cat)) (VP (VBZ chases) (NP (DT the) (NNS dogs))) (. .)))")
    [best] = transform([rules, rules], tree, ["passive", "negative"], model=english)
    assert best.text == "The dogs are not chased by the cat."


def test_the_commands_compose_and_run_in_turn(run, fails, written, tmp_path):
    swap = written("swap.rules", "swap (S $a $b) -> (S $b $a) @ 0.5")
    drop = written("drop.rules", "other (S $a) -> $a\ndrop (S $a $b) -> (T $a) @ 0.2")
    states = ["--state", "swap", "--state", "drop"]
    assert run("trees", "compose", swap, drop, *states, "-o", tmp_path / "both.rules").code == 0
    assert (tmp_path / "both.rules").read_text() == "swap-drop (S $a $b) -> (T $b) @ 0.1\n"
    in_turn = run("trees", "transform", swap, "--then", drop, *states, "--trees", "--nbest", 2, "(S (A a) (B b))")
    assert in_turn.out == "0.1\t(T (B b))\n\n"
    assert "more states than rule files" in fails("trees", "transform", swap, *states, "(S (A a) (B b))")
    assert "input" in fails("trees", "compose", swap, drop, *states, "-o", swap)


def test_a_negated_lemma_is_read_with_its_rule():
    [rule] = TreeTransducer.parse("q (V {!be} {!}) -> {!be}").rules
    slots = (*rule.left.children, *rule.right)
    assert [(slot.lemma, slot.is_negated) for slot in slots] == [("be", True), ("!", False), ("!be", False)]
