"""The commands of xfst scripts."""

import pytest

from fstmorph import GrammarError
from tests.support import peers

THREE_NETWORKS = "regex a:b | c;\nregex b:c | c;\nregex c:d | b;\n"
ON_THE_WHOLE_STACK = ["union net", "concatenate", "turn stack\ncompose net", "rotate\npop", "shuffle"]
ON_THE_TOP = ["invert net", "upper-side", "lower-side net", "inv", "pop stack", "label net"]


@peers.needs_foma
@pytest.mark.parametrize(
    "text",
    [
        *(THREE_NETWORKS + command for command in ON_THE_WHOLE_STACK + ON_THE_TOP),
        "regex {ab} | b;\nregex b | c;\nintersect net",
        "regex {ab};\nregex c;\ncrossproduct net\nreverse net",
        "regex x;\nregex {ab};\nignore net\nregex [a|b|x]^<4;\nintersect net",
        "regex a;\nnegate net\nregex [a|b]^<3;\nintersect",
        "regex a;\none-plus net\nzero-plus net\nregex a^<3;\ncompose",
        "regex {abc};\nsigma net",
        "regex a;\ndefine A\nregex b;\ndefine B;\npush A\npush defined B\nconcatenate net",
        "def V a | e; # vowels\nC = b | c; ! consonants\nread regex C V\n  # between the lines\n  (C);",
        "define Twice(X) X X;\ndefine Both(X, Y) Twice(X) .x. Y;\nregex Both(a | b, Twice(c));",
        "define A a;\ndefine A A b;\nregex A;\nundefine A\nregex A;\nunion",
        "define Stem {go} | {do};\nregex STEM s;\nsubstitute defined Stem for STEM",
        "regex a:b a c;\nsubstitute symbol x for a",
        "regex a;\nclear stack\nregex b;\nprint words\necho done; really\ndown b\ntest functional\nminimize net",
    ],
)
def test_a_script_gives_what_foma_gives(script, text, tmp_path):
    assert set(script(text).transducer.pairs()) == set(peers.by_foma(text, tmp_path))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("define V\n    a | e;\nregex V;", ["a", "e"]),
        ("list V a-c e;\nregex V;", ["a", "b", "c", "e"]),
        ("regex b;\nregex a | b;\nminus net", ["a"]),
        ("regex a:b c;\nsubstitute label x y for a:b", ["xc", "yc"]),
        ("regex a;\napply up\nb c\nEND;\nquit\nregex b;", ["a"]),
        ("REGEX a;;\nDefine A\nRegex A b;", ["ab"]),
        ("regex a;\nsave stack a.bin\nclear", ["a"]),
    ],
)
def test_other_commands(script, text, words):
    assert sorted(upper for upper, _ in script(text).transducer.pairs()) == words


def test_files_are_found_beside_the_script(script, written):
    written("parts/nouns.lexc", "LEXICON Root\ncat # ;")
    written("parts/more.xfst", "read lexc nouns.lexc;\ndefine Nouns")
    written("words.txt", "dog\r\n\r\nC#\r\n")
    written("pairs.txt", "o x +Pl\no x e n\n\ny e s\n")
    written("plural.regex", "! the ending\n0:s")
    text = "source parts/more.xfst\nread text words.txt\ndefine More\n"
    text += 'regex [Nouns | More] @re"plural.regex" | @stxt"pairs.txt";'
    expected = [("C#", "C#s"), ("cat", "cats"), ("dog", "dogs"), ("ox+Pl", "oxen"), ("yes", "yes")]
    assert sorted(script(text).transducer.pairs()) == expected


def test_nothing_is_run_or_written(script, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = [
        "system touch ran",
        "save stack out.bin",
        "write att > out.att",
        "print words > out.txt",
        "saved defs.bin",
    ]
    transducer, notices = script("regex a;\n" + "\n".join(commands))
    assert [notice.place.line for notice in notices] == [2, 3, 4, 5, 6]
    assert all(notice.is_notice and "skipped" in notice.problem for notice in notices)
    assert transducer.pairs() == [("a", "a")]
    assert [path.name for path in tmp_path.iterdir()] == ["grammar.xfst"]


def test_a_script_loads_what_it_would_have_saved_and_not_a_stale_file(script, written):
    written("step.bin", "stale")
    text = "define B b;\nsave defined defs.bin\nundefine B\n"
    text += 'regex a;\nsave stack step.bin\nclear\nload defined defs.bin\nregex @"step.bin" B;'
    assert script(text).transducer.pairs() == [("ab", "ab")]


def test_a_missing_include_is_named(script, written):
    written("nouns.lexc", "")
    with pytest.raises(
        GrammarError, match=r"line 2, column 1: there is no file 'noun.lexc' in .* Did you mean nouns.lexc\?"
    ):
        script("regex a;\nread lexc noun.lexc")


def test_circular_includes_are_named(script, written):
    written("b.xfst", "regex a;\nsource grammar.xfst")
    with pytest.raises(GrammarError, match=r"b.xfst, line 2.* grammar.xfst -> b.xfst -> grammar.xfst"):
        script("source b.xfst")


@pytest.mark.parametrize(
    "text",
    [
        "regex a -> o;",
        "define Lexicon\nregex Lexicon .o. a -> o;",
        "regex a -> o;\nturn\ncompose",
        "read lexc n.lexc\ndefine L\nregex L .o. a -> o;",
    ],
)
def test_a_script_after_a_lexicon_applies_to_it_once(written, text):
    lexicon = written("n.lexc", "LEXICON Root\ncat:cats # ;")
    assert peers.compiled(lexicon, written("rules.xfst", text)).transducer.pairs() == [("cat", "cots")]


def test_entry_names_a_definition(script):
    assert script("define A a;\ndefine B b;", entry="A").transducer.pairs() == [("a", "a")]


@pytest.mark.parametrize(
    "rules",
    [
        'regex "+" -> 0; regex y -> i e || _ "+" s; compose net',
        'regex y -> i e || _ "+" s; regex "+" -> 0; turn stack\ncompose net',
        'regex y -> i e || _ "+" s .o. "+" -> 0; compose net',
        'define Lexicon;\nregex Lexicon .o. y -> i e || _ "+" s .o. "+" -> 0;',
    ],
)
def test_a_script_s_stack_commands_leave_the_lexicon_above_its_rules(written, rules):
    lexicon = written("g.lexc", "Multichar_Symbols +Pl\nLEXICON Root\ncity N;\nLEXICON N\n+Pl:+s #;")
    transducer, warnings = peers.compiled(lexicon, written("g.xfst", rules))
    assert (transducer.pairs(), warnings) == ([("city+Pl", "cities")], [])


@pytest.mark.parametrize(
    ("regex", "pair", "advice"),
    [
        ("a^{2} b", ("a2b", "a2b"), "makes no power"),
        ("a^{2,} b", ("a2,b", "a2,b"), "makes no power"),
        ("a ^ b", ("ab", "ab"), "makes no power"),
        ("a . b", ("ab", "ab"), "'.' is no operator"),
        ("a @ b", ("ab", "ab"), "'@' is no operator"),
        ("a:b:c", ("a", "c"), "already has pairs"),
        ("a .x. b:c", ("a", "b"), "already has pairs"),
    ],
)
def test_a_slip_that_foma_takes_is_a_warning_and_in_hfst_an_error(script, regex, pair, advice):
    transducer, (warning,) = script(f"regex {regex};")
    assert transducer.pairs() == [pair]
    assert advice in warning.problem
    with pytest.raises(GrammarError):
        script(f"regex {regex};", dialect="hfst")


@pytest.mark.parametrize(("dialect", "word"), [(None, "aa"), ("hfst", "aa"), ("foma", "a2")])
def test_a_space_in_a_power(script, dialect, word):
    assert script("regex a^ 2;", dialect=dialect).transducer.pairs() == [(word, word)]


def test_an_escaped_symbol_before_a_parenthesis_is_no_function(script):
    assert sorted(upper for upper, _ in script("regex %+(s);").transducer.pairs()) == ["+", "+s"]
