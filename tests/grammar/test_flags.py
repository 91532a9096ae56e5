"""Flag diacritics at lookup, in composition, and eliminated."""

import random
from itertools import product

import pytest

import fstmorph
from tests.support import peers

FLAGS = [
    *(f'"@{operation}.{feature}.{value}@"' for operation, feature, value in product("PNURD", "FG", "AB")),
    *(f'"@{operation}.{feature}@"' for operation, feature in product("RDC", "FG")),
]
CHOICE = '"@P.F.A@" x ["@R.F.A@" y | "@R.F.B@" z]'
PLURAL = '{box} "@P.X.Y@" s .o. [..] -> e || x _ s'


def random_flags(seed):
    rng = random.Random(seed)

    def step():
        return "[" + " | ".join(f"{rng.choice(FLAGS)} {letter}" for letter in "abc") + "]"

    return f"{step()} {step()} [{step()} {step()}]* {step()}"


@peers.needs_foma
@pytest.mark.parametrize("seed", range(20))
def test_flags_are_obeyed_as_by_flookup(seed, script, tmp_path):
    regex, words = random_flags(seed), ["".join(word) for size in (3, 5) for word in product("abc", repeat=size)]
    peers.call("foma", "-q", "-e", f"regex {regex};", "-e", "save stack flags.bin", "-s", cwd=tmp_path)
    answers = peers.call("flookup", tmp_path / "flags.bin", stdin="\n".join(words) + "\n")
    expected = {line.split("\t")[0] for line in answers.splitlines() if line and not line.endswith("+?")}
    for ending in ("", "eliminate flags", "eliminate flag F"):
        transducer, _ = script(f"regex {regex};\n{ending}")
        assert {word for word in words if transducer.apply(word)} == expected
        assert any(name.startswith("@") for name in transducer.symbols.multicharacter) <= (ending != "eliminate flags")


def test_only_the_path_that_the_flags_allow_is_found(written):
    grammar = fstmorph.compile(written("flags.xfst", f"regex {CHOICE};"))
    assert [[found.analysis for found in grammar.lookup(word)] for word in ("xy", "xz")] == [["xy"], []]
    assert grammar.pairs() == [("xy", "xy")]
    assert [found.text for found in grammar.lattice("{xy}").nbest(5)] == ["xy"]
    with pytest.raises(fstmorph.ConstraintError, match="no lemma 'xz'"):
        grammar.lattice("{xz}")


def test_a_rule_looks_past_a_flag_if_told_to(script):
    transducer, warnings = script(f"set flag-is-epsilon ON\nregex {PLURAL};")
    assert (transducer.pairs(), warnings) == ([("boxs", "boxes")], [])


@pytest.mark.parametrize(
    "regex",
    [PLURAL, PLURAL.replace("->", "(->)"), '[x s -> y].i .o. {box} "@P.X.Y@" s', '{box} "@P.X.Y@" s .o. {boxs}'],
)
def test_a_flag_in_a_rules_way_is_a_warning(script, regex):
    warning = script(f"regex {regex};")[1][0]
    assert "`b o x @P.X.Y@ s`" in warning.problem
    assert "set flag-is-epsilon ON" in warning.problem
    assert (warning.place.line, warning.place.column) == (1, regex.index(".o.") + 7)


@pytest.mark.parametrize(
    "regex", [PLURAL.replace('" s', '" {en}'), PLURAL.replace("x _", 'x ("@P.X.Y@") _'), '"@P.X.Y@" {boxs} .o. x -> y']
)
def test_a_harmless_flag_is_no_warning(script, regex):
    assert script(f"regex {regex};")[1] == []


@pytest.mark.filterwarnings("error")
def test_a_cycle_of_flags_may_be_taken_as_often_as_it_changes_something(script):
    transducer, _ = script('regex ["@P.F.A@" | "@P.G.A@" | "@C.F@"]* "@R.F.A@" "@R.G.A@" a;')
    assert [found.output for found in transducer.apply("a")] == ["a"]


def test_a_flag_on_one_side_counts_on_both_once_twosided(script):
    regex = 'regex 0:"@R.F.A@" a | b:"@P.F.A@" "@R.F@":c;'
    assert sorted(script(regex)[0].pairs()) == [("a", "a")]
    assert sorted(script(f"{regex}\ntwosided flag-diacritics")[0].pairs()) == [("b", "c")]
