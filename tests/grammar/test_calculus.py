"""Regular expressions and replace rules, against foma, hfst and their definitions."""

import pytest

from fstmorph import TruncatedLookup
from fstmorph.grammar.calculus import cascade, composition, operators
from fstmorph.grammar.calculus.labels import Labels
from fstmorph.grammar.calculus.net import Net
from tests.support import expressions, peers
from tests.support.peers import needs_foma, needs_hfst


def outputs(transducer, word):
    return {found.output: found.cost for found in transducer.apply(word)}


@needs_foma
@needs_hfst
@pytest.mark.parametrize("batch", range(10))
def test_random_expressions_mean_what_they_do_elsewhere(batch, tmp_path):
    verdicts = {seed: expressions.verdict(seed, tmp_path) for seed in range(15 * batch, 15 * batch + 15)}
    assert [expressions.Maker(seed).expression() for seed, verdict in verdicts.items() if not verdict] == []
    assert list(verdicts.values()).count("foma") >= 10


@needs_foma
@pytest.mark.parametrize("seed", range(25))
def test_random_rules_meet_their_definition(seed, tmp_path):
    maker = expressions.Maker(seed)
    ours = expressions.our_pairs(maker.rules(), tmp_path)
    assert set(ours) == expressions.defined_pairs(maker.made_rules[-1], tmp_path)


@needs_hfst
@pytest.mark.parametrize(
    "regex",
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
        "[a|b|c]:c .-u. a:b",
        "[a:[b|c]] .-l. c",
        "`[a b* c, b, a c]",
    ],
)
def test_weights_and_hfst_operators(regex, tmp_path):
    ours = expressions.our_pairs(regex, tmp_path, "hfst")
    if ".-" in regex:  # hfst reads these, but has no code for them
        assert set(ours) == ({("b", "c"), ("c", "c")} if ".-u." in regex else {("a", "b")})
    else:
        assert ours == peers.by_hfst(expressions.bounded(regex), tmp_path) != {}


@pytest.mark.parametrize(
    ("regex", "word", "expected"),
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
def test_expression(script, regex, word, expected):
    assert sorted(outputs(script(f"regex {regex};")[0], word)) == expected


def test_a_weight_is_added_once(script):
    assert outputs(script("regex [a -> b]::5;")[0], "a,") == {"b,": 5}


def test_endless_insertions_are_cut_off_and_reported(script):
    transducer, _ = script("regex a 0:x* b | a 0:y* c;")
    with pytest.warns(TruncatedLookup, match="'ab' has more answers"):
        assert list(outputs(transducer, "ab"))[:2] == ["ab", "axb"]


@pytest.mark.filterwarnings("error")
def test_a_cycle_on_a_dead_end_is_not_reported(script):
    assert list(outputs(script("regex a b | 0:x+ a c;")[0], "ab")) == ["ab"]


@pytest.mark.parametrize("seed", range(12))
def test_a_cascade_equals_composing_one_by_one(seed, script, monkeypatch):
    maker, labels = expressions.Maker(seed), Labels()
    regexes = ["[a|b|c|d]^<6 & ~$[a a]", *(maker.rules() for _ in range(3)), "q -> r", maker.rules()]
    nets = [Net.from_transducer(script(f"regex {regex};")[0], labels) for regex in regexes]
    expected = nets[0]
    for net in nets[1:]:
        expected = composition.compose(expected, net)
    for share in (0, 1000):
        monkeypatch.setattr(cascade, "BATCH_SHARE", share)
        assert operators.equivalent(cascade.cascade(nets), expected)
    monkeypatch.setattr(cascade, "MAX_BATCH_STATES", 0)
    rules = cascade.waiting(nets[1:])
    assert len(cascade.batches_of(rules)) == len(nets) - 1
    for parts in (cascade.batches_of(rules), [rules]):
        assert operators.equivalent(cascade.cascade([nets[0], *parts]), expected)


def test_a_union_of_open_networks_is_kept_small(script):
    transducer, _ = script("regex [?* a ?^7]:x | [?* b ?^7]:y;")
    assert len(transducer.arcs.finals) < 2000
    assert list(outputs(transducer, "ж" + "ab" * 4)) == ["x"]


@pytest.mark.parametrize(
    ("regex", "longest"),
    [
        ("[$[0] .o. ~c] .P. [[0 ./. {ab}] .p. ?.r]", 3),
        ("[0^2 .p. [? ./. {ab}]].u", 1),
        ("{ab}^{1,4} & [[b & 0] <> b.r]", -1),
    ],
)
def test_expressions_that_crash_foma(regex, longest, tmp_path):
    expected = {(word, word) for word in expressions.INPUTS if len(word) <= longest}
    assert set(expressions.our_pairs(regex, tmp_path)) == expected
