"""`trace` must give lookup's answers, and name the line of a mistake."""

import random

import pytest

import fstmorph
from fstmorph.grammar.project import Project
from fstmorph.grammar.tracing.report import TraceRequest
from fstmorph.grammar.tracing.running import trace
from tests.grammar.test_dix import dictionary
from tests.support.paths import GRAMMARS

LEXICON = """Multichar_Symbols +N +V +Sg +Pl +Neg @P.Neg.On@ @R.Neg.On@ @D.Neg@
LEXICON Root
Stems ;
@P.Neg.On@:@P.Neg.On@un Stems ;
LEXICON Stems
city Noun ;
fox Noun ;
tie Verb ;
LEXICON Noun
+N+Sg@D.Neg@:@D.Neg@ # ;
+N+Pl@D.Neg@:@D.Neg@^s # ;
LEXICON Verb
+V@D.Neg@:@D.Neg@ # ;
+V+Neg@R.Neg.On@:@R.Neg.On@ # ;
"""
TWO_LEVEL = """Alphabet e i x y y:i %^:0 %^:e ;
Rules
"Y to I" y:i <=> _ %^: ;
"Epenthesis" %^:e <=> [ x | :i ] _ ;
"""
REPLACING = """set flag-is-epsilon ON
define YToI y -> i || _ "^" ;
define Epenthesis "^" -> e || [ x | i ] _ ;
regex YToI .o. Epenthesis
  .o. "^" -> 0 ;
"""
RULES = {"rules.twolc": TWO_LEVEL, "rules.xfst": REPLACING}


def traced(paths, query, expected=None, **settings):
    return trace(Project.open(paths, **settings), TraceRequest(query, expected), announce=lambda *_: None)


def lines_of(remarks):
    return {(remark.place.source.rpartition("/")[2], remark.place.line) for remark in remarks}


@pytest.mark.parametrize("query", ["city+N+Pl", "cities"])
def test_it_shows_each_rule_that_changes_the_word(written, query):
    paths = [written("a.lexc", LEXICON), written("rules.xfst", REPLACING)]
    [(analysis, steps)] = traced(paths, query).derivations
    assert analysis == "city+N+Pl"
    assert [(step.strings, step.place.line) for step in steps] == [(("city^s",), 0), (("citi^s",), 2), (("cities",), 3)]
    assert [detail.place.line for detail in steps[0].details] == [3, 6, 11]


def test_it_shows_the_two_level_rules_that_apply(written):
    [(_, [_, rules])] = traced([written("a.lexc", LEXICON), written("rules.twolc", TWO_LEVEL)], "foxes").derivations
    assert [(detail.text, detail.place.line) for detail in rules.details] == [('^:e by "Epenthesis"', 4)]


@pytest.mark.parametrize(
    ("rules", "file", "right", "wrong", "query", "expected"),
    [
        ("rules.twolc", "a.lexc", "fox Noun", "fox Verb", "fox+N+Pl", None),
        ("rules.twolc", "a.lexc", "fox Noun", "fax Noun", "fox+N+Pl", None),
        ("rules.twolc", "a.lexc", "+N+Pl@", "+N+Plur@", "fox+N+Pl", None),
        ("rules.xfst", "a.lexc", "@^s", "@^z", "fox+N+Pl", "foxes"),
        ("rules.twolc", "a.lexc", "+N+Pl@", "+V+Pl@", "fox+N+Pl", None),
        ("rules.twolc", "a.lexc", "+Neg@R.Neg.On@:@R.Neg.On@", "+Neg@D.Neg@:@D.Neg@", "untie", None),
        ("rules.xfst", "a.lexc", "@P.Neg.On@:@P.Neg.On@un", "0:un", "tie+V+Neg", None),
        ("rules.twolc", "rules.twolc", "x | :i", "z | :i", "foxes", None),
        ("rules.twolc", "rules.twolc", "_ %^: ;", "_ ;", "city+N+Sg", "city"),
        ("rules.twolc", "rules.twolc", ":i ] _ ;", ':i ] _ ; "Clash" %^:0 <= x _ ;', "fox+N+Pl", None),
        ("rules.twolc", "rules.twolc", "e i x", "e x", "city+N+Sg", None),
        ("rules.xfst", "rules.xfst", "x | i", "z | i", "foxes", None),
        ("rules.xfst", "rules.xfst", 'i || _ "^"', "i", "city+N+Sg", "city"),
        ("rules.xfst", "rules.xfst", '"^" -> 0', "~$x", "fox+N+Sg", None),
    ],
)
def test_a_miss_names_the_line_of_the_mistake(written, rules, file, right, wrong, query, expected):
    texts = {"a.lexc": LEXICON, rules: RULES[rules]}
    assert traced([written(*item) for item in texts.items()], query, expected).answers
    line = texts[file][: texts[file].index(right)].count("\n") + 1
    texts[file] = texts[file].replace(right, wrong)
    found = traced([written(*item) for item in texts.items()], query, expected)
    assert not found.answers
    assert (file, line) in lines_of(found.causes)


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("g.lexd", "PATTERNS\nNoun Number\nLEXICON Noun\ndog\ncat\nLEXICON Number\n<n>:\n", 5),
        (
            "g.dix",
            dictionary(
                '<e><i>dog</i></e>\n<e><i>cat</i><par n="p"/></e>', '<pardef n="p"><e><i><s n="n"/></i></e></pardef>'
            ),
            5,
        ),
    ],
)
def test_other_lexicons_have_their_lines_too(written, name, text, line):
    path = written(name, text)
    assert (name, line) in lines_of(traced(path, "cat<n>").derivations[0].steps[0].details)
    assert (name, line) in lines_of(traced(path, "cat<pl>").causes)


def test_it_shows_the_rules_of_a_thrax_grammar(written):
    text = 'any = ("a" | "b" | "é")*;\n'
    text += 'first = CDRewrite["a" : "b", "", "", any];\nsecond = CDRewrite["b" : "é", "", "", any];\n'
    [(_, steps)] = traced(written("g.grm", text + "export all = Optimize[first @ second];"), "aé").derivations
    assert [(step.strings, step.place.line) for step in steps] == [(("bé",), 2), (("éé",), 3)]


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "fi", "tr", "la"])
def test_it_gives_the_answers_of_lookup(language, grammars):
    model = grammars(language)
    lines = (GRAMMARS / language / "examples.tsv").read_text("utf-8").splitlines()
    rows = [
        line.split("\t") for line in lines if line.count("\t") == 1 and not line.startswith("#") and "*" not in line
    ]
    for analysis, _ in random.Random(0).sample(rows, 2):
        forms = {candidate.form for candidate in model.morphology.look_up_analysis(analysis)}
        assert set(traced(GRAMMARS / language, analysis).answers) == forms


def test_the_command_fails_after_a_miss_and_python_gives_the_same(run, fails, written, tmp_path):
    paths = written("a.lexc", LEXICON), written("rules.xfst", REPLACING)
    assert run("trace", *paths, "cities").code == 0
    result = run("trace", *paths, "city+N+Pl", "--expect", "citys")
    assert (result.code, result.out) == (1, f"{fstmorph.trace(paths, 'city+N+Pl', expect='citys')}\n")
    run("compile", *paths, "-o", tmp_path / "model")
    assert "sources" in fails("trace", tmp_path / "model", "cities")
