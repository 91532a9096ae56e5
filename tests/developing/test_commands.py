"""`init`, `test`, `coverage` and `diff`, and the manifest's keys for other tools' projects."""

import random
import tomllib

import pytest

import fstmorph
from tests.grammar.test_dix import dictionary
from tests.support import peers
from tests.support.seeds import seeds

NOUNS = """Multichar_Symbols +N +V +Sg +Pl +Past
LEXICON Root
bug Noun ; mug Noun ; cat Noun ; fox Hissing ; box Hissing ; walk Verb ; talk Verb ; talk Noun ; no Noun ;
LEXICON Noun
+N+Sg:0 # ; +N+Pl:s # ;
LEXICON Hissing
+N+Sg:0 # ; +N+Pl:es # ;
LEXICON Verb
+V:0 # ; +V+Past:ed # ;
"""


@pytest.fixture
def nouns(written):
    return written("nouns.lexc", NOUNS)


def manifest_of(folder):
    return tomllib.loads((folder / "grammar.toml").read_text("utf-8"))


def test_a_new_grammar_passes_its_examples_and_is_never_overwritten(run, fails, tmp_path):
    assert run("init", tmp_path / "new").code == 0
    assert run("test", tmp_path / "new", "--strict").out == "3 of 3 examples pass.\n"
    assert "there already" in fails("init", tmp_path / "new")


def test_an_apertium_language_gets_what_its_generator_is_made_from(run, written, tmp_path):
    written("apertium-xx.xx.lexd", "PATTERNS\nN\nLEXICON N\ncat\ncat:kat # Dir/RL\n")
    for ending in ("lexc", "twol"):
        written(f"apertium-xx.xx.{ending}", "left over")
    rules = "first.hfst: apertium-$(LANG1).$(LANG1).lexd\n\tlexd $<\n$(LANG1).autogen.bin: \\\n first.hfst\n"
    written("Makefile.am", f"LANG1=xx\n{rules}")
    run("init", tmp_path)
    assert manifest_of(tmp_path)["sources"] == ["apertium-xx.xx.lexd"]
    assert peers.compiled(tmp_path).transducer.pairs() == [("cat", "cat")]


def test_a_giella_language_passes_its_yaml_tests(run, written, tmp_path):
    home = "src/fst/morphology"
    symbols = "+N +Pl +Sem/Ani +Err/Orth @P.A.B@ %>"
    written(
        f"{home}/root.lexc",
        f"Multichar_Symbols {symbols}\nLEXICON Root\nNouns ;\nLEXICON N\n@P.A.B@+Pl:@P.A.B@%>s # ;\n",
    )
    written(f"{home}/stems/nouns.lexc", "LEXICON Nouns\ncity+N+Sem/Ani:city N ;\ncity+N+Err/Orth:sity N ;\n")
    written(f"{home}/stems/unused.lexc", "not lexc")
    written(f"{home}/phonology.xfscript", "regex y -> i e || _ %> ;\n")
    written(f"{home}/Makefile.am", "OWN=\\\n\tstems/nouns.lexc\nGT_LEXC_SRCS=$(OWN)\nGENERATED_LEXC_SRCS=made.lexc\n")
    written("src/fst/test/gt-norm-yamls/N_gt-norm.yaml", "Tests:\n  Nouns:\n    city+N+Pl: [cities, ~sities]\n")
    run("init", tmp_path)
    assert run("test", tmp_path, "--strict").out == "2 of 2 examples pass.\n"


def test_the_manifest_gives_a_format_and_lets_rules_look_past_flags(written, tmp_path):
    written("words.txt", "Multichar_Symbols @P.A.B@\nLEXICON Root\na@P.A.B@b # ;\n")
    written("rule", "a -> c || _ b")
    sources = '[{ file = "words.txt", format = "LEXC" }, { file = "rule", format = "regex" }]'
    written("grammar.toml", f"sources = {sources}\nflag-is-epsilon = true\n")
    assert peers.compiled(tmp_path).transducer.pairs() == [("ab", "cb")]


def test_warnings_come_by_kind_and_can_be_silenced(run, written, tmp_path):
    entries = "".join(f"{number}0+Tag{number} Lost{number} ;\n" for number in range(1, 6))
    written("g/words.lexc", f"LEXICON Root\n{entries}")
    shown = run("compile", tmp_path / "g", "-o", tmp_path / "model").err
    kinds = [line.rpartition("[")[2] for line in shown.splitlines() if line.endswith("]")]
    assert kinds == [f"{kind}]" for kind in ("undefined-class", "zero-digit", "undeclared-tag") for _ in range(3)]
    assert "5 undefined-class, 5 zero-digit, 5 undeclared-tag" in shown
    written("g/grammar.toml", 'sources = ["words.lexc"]\nsilence = ["undefined-class", "zero-digit", "undeclared-tag"]')
    assert run("compile", tmp_path / "g", "-o", tmp_path / "model", "--strict").code == 0


def test_a_plus_that_joins_words_is_no_tag(lexc):
    assert not lexc("Multichar_Symbols %<n%> %<cop%>\nLEXICON Root\ncat%<n%>%+be%<cop%>:cats # ;\n").warnings


@pytest.mark.parametrize(
    ("name", "lines", "summary"),
    [
        ("a.yaml", "cat+N+Pl: cats\n\t\n    no+N+Sg: no\n    fox+N+Pl: [foxes, ~foxs]\n    fox+V: []", "5 of 5"),
        ("a.YML", "cat+N+Pl: cat\n    ~cat+N+Sg: cat\n    walk+V: []", "0 of 3"),
        ("a.ana.yaml", "cat+N+Pl: cats\n    cat+N+Sg: ~cat", "1 of 2"),
    ],
)
def test_yaml_examples_run_on_a_compiled_model(run, written, nouns, tmp_path, name, lines, summary):
    run("compile", nouns, "-o", tmp_path / "model")
    path = written(name, f"Config:\n  hfst:\n    Gen: x.hfst\nTests:\n  Nouns - all: # a comment\n    {lines}\n")
    assert run("test", tmp_path / "model", path).out.endswith(f"{summary} examples pass.\n")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("Tests:\n  A:\n    cat+N+Pl: [cats\n", "isn't YAML"),
        ("Tests:\n  A: &a\n    cat+N+Pl: cats\n  B: *a\n", "line 4: an alias"),
        ("Tests:\n  cat+N+Pl: cats\n", "line 2: this can't stand here"),
        ("Tests:\n  A:\n    cat+N+Pl: !!python/object/apply:print [[x]]\n", "line 3: this can't stand here"),
    ],
)
def test_a_malformed_yaml_file_gives_its_line(fails, written, nouns, text, problem):
    assert problem in fails("test", nouns, "--examples", written("a.yaml", text))


def test_random_pairs_obey_flags_and_pass_as_examples(run, written):
    text = 'regex [ a "@P.A.X@" | b "@P.A.Y@" ] c* [ x:y "@R.A.X@" | x:z "@R.A.Y@" | d (0:e) ];'
    grammar = written("g.xfst", text)
    pairs = run("test", grammar, "--random", 12).out
    assert len({line.split("\t")[0] for line in pairs.splitlines()}) == 12
    assert pairs == run("test", grammar, "--random", 12).out != run("test", grammar, "--random", 12, "--seed", 1).out
    assert run("test", grammar, "--examples", written("pairs.tsv", pairs)).code == 0


def test_coverage_counts_words_and_guesses_stems(run, written, nouns, tmp_path):
    text = "Cats talk. Wugs, 12 wugs and a wug balked; foxes stalked 3 poxes."
    run("compile", nouns, "-o", tmp_path / "model")
    found = fstmorph.coverage(fstmorph.load(tmp_path / "model"), text)
    assert (found.known_tokens, found.tokens, found.ambiguous_tokens, found.analyses) == (3, 11, 1, 4)
    guesses = {word: (count, guess and guess[1:3]) for word, count, guess in found.unknown}
    assert guesses["wugs"] == (2, ("wug", "Noun"))
    assert guesses["poxes"] == (1, ("pox", "Hissing"))
    assert guesses["stalked"] == (1, ("stalk", "Verb"))
    assert run("coverage", written("t.txt", text), "-m", tmp_path / "model").out == f"{found}\n"


def test_coverage_gives_a_dictionarys_stem_and_paradigm(written):
    endings = '<e><p><l>ar</l><r>ar<s n="n"/></r></p></e><e><p><l>amos</l><r>ar<s n="pl"/></r></p></e>'
    text = dictionary('<e lm="cantar"><i>cant</i><par n="cant/ar"/></e>', f'<pardef n="cant/ar">{endings}</pardef>')
    [(_, _, guess)] = fstmorph.coverage(fstmorph.compile(written("d.dix", text)), "cantamos saltamos").unknown
    assert guess == ("saltar", "salt", "cant/ar", "cantar")


def test_coverage_of_a_trained_model_leaves_out_its_guesses(english, fails, written):
    found = fstmorph.coverage(english, "The dogs chased two blorgs.")
    assert [(word, guess.lemma) for word, _, guess in found.unknown] == [("blorgs", "blorg")]
    assert "no words" in fails("coverage", written("t.txt", "12, 13."))


def test_diff_has_a_status_for_each_outcome(run, written, nouns):
    edited = written("edited.lexc", NOUNS.replace("fox Hissing", "fox Noun"))
    assert run("diff", nouns, written("same.lexc", NOUNS.replace("+N+Pl:s", "+N+Pl:0s"))).code == 0
    assert run("diff", nouns, edited)[:2] == (1, "+ foxs\tfox+N+Pl\n- foxes\tfox+N+Pl\n")
    assert run("diff", nouns, edited, "--words", written("words.txt", "cats\r\n\r\nfox\r\n")).code == 0
    assert run("diff", nouns, edited, "--words", "-", "--generate", stdin="fox+N+Pl\n").code == 1
    assert run("diff", nouns, "missing").code == 2


@seeds(6)
def test_diff_finds_what_enumeration_finds(seed, written):
    rng = random.Random(seed)
    parts = ["a", "b:c", "0:d", "e:0", "a::1", '"@P.A.X@"', '"@R.A.X@"', '"@D.A@" b']
    branches = [" ".join([*rng.choices(parts, k=3), "z"]) for _ in range(6)]
    texts = [" | ".join(["z", *rng.sample(branches, 4)]) for _ in range(2)]
    old, new = (fstmorph.compile(written(f"{index}.regex", text), dialect="hfst") for index, text in enumerate(texts))
    words = {form for model in (old, new) for _, form in model.pairs()}

    def answers(model, word):
        return {(candidate.analysis, candidate.cost) for candidate in model.lookup(word)}

    comparison = fstmorph.diff(old, new)
    assert comparison.is_complete
    assert {one.query for one in comparison.differences} == {
        word for word in words if answers(old, word) != answers(new, word)
    }


def test_diff_finds_a_difference_that_only_a_long_word_shows(written):
    old, new = (fstmorph.compile(written(f"{count}.regex", f"a -> b || c^{count} _")) for count in (9, 10))
    assert fstmorph.diff(old, new, most=1).differences[0].query in ("ccccccccca", "cccccccccb")
