"""Regular expressions and replace rules, against foma, hfst and their definitions."""

from functools import reduce

import pytest

from fstmorph import TruncatedLookup
from fstmorph.grammar.calculus import cascade, composition, operators
from fstmorph.grammar.calculus.labels import Labels
from fstmorph.grammar.calculus.net import Net
from tests.support import expressions, peers
from tests.support.peers import needs_foma, needs_hfst
from tests.support.seeds import seeds

EXPRESSIONS_PER_SEED = 15


def outputs(transducer, word):
    """Return the cost of each output for the word."""
    return {path.output: path.cost for path in transducer.apply(word)}


@pytest.fixture
def regex(script):
    """Compile one regular expression to its transducer."""

    def compiled(expression):
        transducer, _ = script(f"regex {expression};")
        return transducer

    return compiled


@needs_foma
@needs_hfst
@seeds(10, quick=0)
def test_random_expressions_mean_what_they_do_elsewhere(seed, tmp_path):
    numbers = range(EXPRESSIONS_PER_SEED * seed, EXPRESSIONS_PER_SEED * (seed + 1))
    verdicts = {number: expressions.verdict(number, tmp_path) for number in numbers}
    assert [expressions.Maker(number).expression() for number, verdict in verdicts.items() if not verdict] == []
    assert list(verdicts.values()).count("foma") >= 10


@needs_foma
@seeds(25)
def test_random_rules_meet_their_definition(seed, tmp_path):
    maker = expressions.Maker(seed)
    ours = expressions.our_pairs(maker.rules(), tmp_path)
    assert set(ours) == expressions.defined_pairs(maker.made_rules[-1], tmp_path)


@needs_hfst
@pytest.mark.parametrize(
    "expression",
    [
        "a:b::1.5 | a:c::2 | a:b::0.5",
        "[a -> b::2] .o. [b (->) c::0.25 || _ c]",
        "[a::1 | b::2]^<3 .P. [?::7]^<3",
        "[[a|b]::1]+ - b",
        "[[a+]::1 & [a::2]^<3] .x. b",
        "a b @-> c::1 , a @-> b::3",
        "[a:b::1 c::-0.5].r.i",
        "a <- b || c _",
        "0 -> c || a _ b",
        "`[a b* c, b, a c]",
    ],
)
def test_weights_and_hfst_operators(expression, tmp_path):
    ours = expressions.our_pairs(expression, tmp_path, "hfst")
    assert ours == peers.by_hfst(expressions.bounded(expression), tmp_path) != {}


@pytest.mark.parametrize(
    ("expression", "expected"), [("[a|b|c]:c .-u. a:b", {("b", "c"), ("c", "c")}), ("[a:[b|c]] .-l. c", {("a", "b")})]
)
def test_difference_on_one_side(expression, expected, tmp_path):
    """hfst reads these operators, but has no code for them, so it can't be the judge."""
    assert set(expressions.our_pairs(expression, tmp_path, "hfst")) == expected


@pytest.mark.parametrize(
    ("expression", "word", "expected"),
    [
        ("a a ->@ x", "aaa", ["ax"]),
        ("k -> t s ,, [..] -> i || k _", "k", ["tsi"]),
        ("{sk} (->) {sh}", "aska", ["asha", "aska"]),
        ("a -> b // b _", "baa", ["bbb"]),
        ("a -> b || b _", "baa", ["bba"]),
        ("? -> x", "ж🙂", ["xx"]),
        ("a b @-> x , b c d @-> y", "abcd", ["xcd"]),
        ("?:x .o. x:?", "ж", ["?", "x", "ж"]),
        ("a -> b || c _ ,, d _", "cada", ["cbdb"]),
        ("a:b -> || _ c", "aac", ["abc"]),
        ("a <-> b", "ac", ["bc"]),
        ("a <-> b", "b", []),
        ("a -> [b & c]", "a", []),
        ("`[[[..] -> x || _ Who], Who, b] .o. b -> c", "ab", ["axc"]),
        ('[a|b]+ @-> "<" ... ">"', "abжa", ["<ab>ж<a>"]),
        ("_eq([%< [a|b]^2 %>]^2, %<, %>)", "<ab><ab>", ["<ab><ab>"]),
        ("_eq([%< [a|b]^2 %>]^2, %<, %>)", "<ab><ba>", []),
        ("_allfinal({abc})", "ab", ["ab"]),
        ("_close(a ?)", "aж", []),
        ("Σ* ∘ [a × ε] ∪ b", "a", [""]),
        ("[$a → $b] & ?*", "ac", []),
        ('%0 "0" {0} 0:"\\u0436" %[ " "', "000[ ", ["000ж[ "]),
    ],
)
def test_expression(regex, expression, word, expected):
    assert sorted(outputs(regex(expression), word)) == expected


def test_a_weight_is_added_once(regex):
    assert outputs(regex("[a -> b]::5"), "a,") == {"b,": 5}


def test_endless_insertions_are_cut_off_and_reported(regex):
    transducer = regex("a 0:x* b | a 0:y* c")
    with pytest.warns(TruncatedLookup, match="'ab' has more answers"):
        assert list(outputs(transducer, "ab"))[:2] == ["ab", "axb"]


@pytest.mark.filterwarnings("error")
def test_a_cycle_on_a_dead_end_is_not_reported(regex):
    assert list(outputs(regex("a b | 0:x+ a c"), "ab")) == ["ab"]


@seeds(12)
def test_a_cascade_equals_composing_one_by_one(seed, regex, monkeypatch):
    maker = expressions.Maker(seed)
    labels = Labels()
    lexicon = Net.from_transducer(regex("[a|b|c|d]^<6 & ~$[a a]"), labels)
    idle_rule = "q -> r"
    rule_texts = [maker.rules(), maker.rules(), maker.rules(), idle_rule, maker.rules()]
    rules = [Net.from_transducer(regex(text), labels) for text in rule_texts]
    expected = reduce(composition.compose, rules, lexicon)

    for share in (0, 1000):  # a batch for each rule, and one for them all
        monkeypatch.setattr(cascade, "BATCH_SHARE", share)
        assert operators.equivalent(cascade.cascade([lexicon, *rules]), expected)

    monkeypatch.setattr(cascade, "MAX_BATCH_STATES", 0)
    waiting = cascade.compose_lazily(rules)
    assert len(cascade.batches_of(waiting)) == len(rules)
    assert operators.equivalent(cascade.cascade([lexicon, *cascade.batches_of(waiting)]), expected)
    assert operators.equivalent(cascade.cascade([lexicon, waiting]), expected)


def test_a_union_of_open_networks_is_kept_small(regex):
    transducer = regex("[?* a ?^7]:x | [?* b ?^7]:y")
    assert len(transducer.arcs.finals) < 2000
    assert list(outputs(transducer, "ж" + "ab" * 4)) == ["x"]


@pytest.mark.parametrize(
    ("expression", "longest"),
    [
        ("[$[0] .o. ~c] .P. [[0 ./. {ab}] .p. ?.r]", 3),
        ("[0^2 .p. [? ./. {ab}]].u", 1),
        ("{ab}^{1,4} & [[b & 0] <> b.r]", -1),
    ],
)
def test_expressions_that_crash_foma(expression, longest, tmp_path):
    """Each is the language of all words up to some length, which is -1 if it has none."""
    expected = {(word, word) for word in expressions.INPUTS if len(word) <= longest}
    assert set(expressions.our_pairs(expression, tmp_path)) == expected
