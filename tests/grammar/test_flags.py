"""Flag diacritics at lookup, in composition, and eliminated."""

import random
from itertools import product

import pytest

import fstmorph
from tests.support import peers
from tests.support.seeds import seeds

FLAGS = [
    *(f'"@{operation}.{feature}.{value}@"' for operation, feature, value in product("PNURD", "FG", "AB")),
    *(f'"@{operation}.{feature}@"' for operation, feature in product("RDC", "FG")),
]
CHOICE = '"@P.F.A@" x ["@R.F.A@" y | "@R.F.B@" z]'  # the flags allow xy, and not xz
PLURAL = '{box} "@P.X.Y@" s .o. [..] -> e || x _ s'  # a flag stands between the two halves of the context


def random_flags(seed):
    """Return an expression for words of a, b and c, with a random flag before each letter."""
    rng = random.Random(seed)

    def step():
        return "[" + " | ".join(f"{rng.choice(FLAGS)} {letter}" for letter in "abc") + "]"

    return f"{step()} {step()} [{step()} {step()}]* {step()}"


def accepted_by_flookup(regex, words, folder):
    peers.call("foma", "-q", "-e", f"regex {regex};", "-e", "save stack flags.bin", "-s", cwd=folder)
    answers = peers.call("flookup", folder / "flags.bin", stdin="\n".join(words) + "\n")
    return {line.split("\t")[0] for line in answers.splitlines() if line and not line.endswith("+?")}


@peers.needs_foma
@seeds(20)
def test_flags_are_obeyed_as_by_flookup(seed, script, tmp_path):
    regex = random_flags(seed)
    words = ["".join(word) for size in (3, 5) for word in product("abc", repeat=size)]
    expected = accepted_by_flookup(regex, words, tmp_path)
    for command in ("", "eliminate flags", "eliminate flag F"):
        transducer, _ = script(f"regex {regex};\n{command}")
        assert {word for word in words if transducer.apply(word)} == expected
        if command == "eliminate flags":
            assert not any(symbol.startswith("@") for symbol in transducer.symbols.multicharacter)


@pytest.mark.slow
def test_only_the_path_that_the_flags_allow_is_found(written):
    grammar = fstmorph.compile(written("flags.xfst", f"regex {CHOICE};"))
    assert [answer.analysis for answer in grammar.lookup("xy")] == ["xy"]
    assert list(grammar.lookup("xz")) == []
    assert grammar.pairs() == [("xy", "xy")]
    assert [path.text for path in grammar.lattice("{xy}").nbest(5)] == ["xy"]
    with pytest.raises(fstmorph.ConstraintError, match="no lemma 'xz'"):
        grammar.lattice("{xz}")


def test_a_rule_looks_past_a_flag_if_told_to(script):
    transducer, warnings = script(f"set flag-is-epsilon ON\nregex {PLURAL};")
    assert transducer.pairs() == [("boxs", "boxes")]
    assert warnings == []


@pytest.mark.parametrize(
    "regex",
    [PLURAL, PLURAL.replace("->", "(->)"), '[x s -> y].i .o. {box} "@P.X.Y@" s', '{box} "@P.X.Y@" s .o. {boxs}'],
)
def test_a_flag_in_a_rules_way_is_a_warning(script, regex):
    statement = f"regex {regex};"
    _, warnings = script(statement)
    warning = warnings[0]
    assert "`b o x @P.X.Y@ s`" in warning.problem
    assert "set flag-is-epsilon ON" in warning.problem
    assert (warning.place.line, warning.place.column) == (1, statement.index(".o.") + 1)


@pytest.mark.parametrize(
    "regex", [PLURAL.replace('" s', '" {en}'), PLURAL.replace("x _", 'x ("@P.X.Y@") _'), '"@P.X.Y@" {boxs} .o. x -> y']
)
def test_a_harmless_flag_is_no_warning(script, regex):
    _, warnings = script(f"regex {regex};")
    assert warnings == []


@pytest.mark.filterwarnings("error")
def test_a_cycle_of_flags_may_be_taken_as_often_as_it_changes_something(script):
    transducer, _ = script('regex ["@P.F.A@" | "@P.G.A@" | "@C.F@"]* "@R.F.A@" "@R.G.A@" a;')
    assert [path.output for path in transducer.apply("a")] == ["a"]


def test_a_flag_on_one_side_counts_on_both_once_twosided(script):
    statement = 'regex 0:"@R.F.A@" a | b:"@P.F.A@" "@R.F@":c;'
    one_sided, _ = script(statement)
    two_sided, _ = script(f"{statement}\ntwosided flag-diacritics")
    assert one_sided.pairs() == [("a", "a")]
    assert two_sided.pairs() == [("b", "c")]
