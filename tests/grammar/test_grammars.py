"""Our own grammars, and a grammar with no corpus as a model."""

import shutil

import pytest

import fstmorph
from fstmorph import ConstraintError, Tag, TruncatedLookup
from fstmorph.developing.examples import differences, read_examples
from fstmorph.text.features import features_of
from tests.support.paths import GRAMMARS

pytestmark = pytest.mark.filterwarnings("error::fstmorph.GrammarWarning")


@pytest.mark.parametrize("language", sorted(path.parent.name for path in GRAMMARS.glob("*/grammar.toml")))
def test_a_grammar_passes_its_examples_without_a_warning(grammars, language):
    examples = read_examples(GRAMMARS / language / "examples.tsv", "utf-8")
    assert len(examples) > 20
    assert list(differences(grammars(language), examples)) == []


@pytest.mark.slow
def test_the_test_command_shows_what_differs(run, tmp_path):
    folder = shutil.copytree(GRAMMARS / "la", tmp_path / "la")
    passing = run("test", folder)
    assert (passing.code, passing.out) == (0, "24 of 24 examples pass.\n")
    rows = [
        "My examples,",
        "Analysis,Form",
        "rex[Noun][Masc][Sg][Gen],rexis",
        "res[Noun][Fem][Pl][Gen],*rerum",
        "*rex,",
        ",",
    ]
    (folder / "examples.tsv").write_text("\r\n".join(rows), "utf-8-sig")
    failing = run("test", folder)
    assert failing.code == 1
    assert [line.partition("examples.tsv, ")[2] or line for line in failing.out.splitlines()] == [
        "line 3: rex[Noun][Masc][Sg][Gen] gives regis, not rexis; rexis is analyzed as nothing",
        "line 4: res[Noun][Fem][Pl][Gen] should not give rerum",
        "line 5: rex should be rejected, but is rex[Noun][Masc][Sg][Nom] / rex[Noun][Masc][Sg][Voc]",
        "0 of 3 examples pass.",
    ]


def test_a_form_that_no_example_lists_is_a_difference(grammars, written):
    examples = read_examples(written("e.tsv", "dream+V+Past\tdreamed\n"), "utf-8")
    assert [problem for _, problem in differences(grammars("en"), examples)] == [
        "dream+V+Past gives dreamed / dreamt, not dreamed"
    ]


def test_no_example_is_skipped_for_a_comment_or_a_title(written):
    text = "cat+N+Pl\tcats\nanalysis\tform\n#MeToo+N+Pl\t#MeToos\n#dog+N+Pl\tdogz\nword+N+Sg\tword\n"
    assert [example.form for example in read_examples(written("e.tsv", text), "utf-8")] == ["cats", "#MeToos", "word"]


def test_generate_and_lookup_name_their_source(grammars):
    (form,) = grammars("fi").generate("katu", "NOUN|Case=Ine|Number=Sing")
    assert grammars("fi").lookup("kadussa") == [form]
    assert (form.form, form.analysis, form.source, form.probability) == ("kadussa", "katu+N+Sg+Ine", "grammar", 1)
    assert form.tag == Tag.parse("NOUN|Case=Ine|Number=Sing")
    assert len(grammars("fi").paradigm("katu")) == 25


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("fi", "Asun {katu:Case=Ine} 5.", "Asun kadussa 5."),
        ("fi", "{talo:+N+Pl+Ill} {maa:N;IN+ESS;PL} {Kylä:Ade|Pl}", "taloihin maissa Kylillä"),
        ("fi", "Hei. {uusi:Case=Ess} vuonna.", "Hei. Uutena vuonna."),
        ("tr", "{kitap:Person[psor]=1|Case=Abl|Number=Plur} {İş:Case=Loc}", "kitaplarımdan İşte"),
        ("tr", "{güzel:Derivation=Ness|Case=Dat} {gel:Tense=Past|Person=1}", "güzelliğe geldim"),
        ("la", "{rex:Case=Gen} {puella:Number=Sing}", "regis puella"),
        (
            "en",
            "{go:Tense=Past|Person=3|Number=Sing} {go:Person=1} {be:V;3;SG;PST} {go:V;V.PTCP;PST}",
            "went go was gone",
        ),
        ("en", "{Goose:Pl} {жук:Pl} {C++:Pl} {a+Pl:Pl}", "Geese жукs C++s a+Pls"),
    ],
)
def test_a_grammar_alone_fills_constrained_slots(grammars, language, text, expected):
    assert grammars(language).inflect(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{katu}", "can't choose a form of 'katu' from its context"),
        ("{kattu:Case=Ine}", "no lemma 'kattu'"),
        ("{katu:ADJ}", "no form of 'katu' with ADJ"),
        ("{katu:Cse=Ine}", "Did you mean Case?"),
    ],
)
def test_a_slot_that_a_grammar_cant_fill_is_an_error(grammars, text, message):
    with pytest.raises(ConstraintError, match=message):
        grammars("fi").inflect(text)


def test_its_lattice_holds_every_form_that_fits(grammars):
    lattice = grammars("fi").lattice("{katu} ja {talo:Case=Gen}")
    assert len(lattice.form_probabilities()[0]) == 25
    assert lattice.require(0, "Ine|Pl").require(2, "Number=Plur").best().text == "kaduissa ja talojen"


def test_in_a_file_a_missing_form_is_marked_and_counted(grammars, run, tmp_path):
    grammars("fi").save(tmp_path / "fi")
    table = "_\tkatu\tN;GEN;PL\n\n_\tkattu\tN;GEN;PL\n\n_\tkatu\tN;GEN;PL;PSS1S\n"
    result = run("inflect", "-m", tmp_path / "fi", "--format", "tsv", stdin=table)
    forms = result.out.split()[::3]
    assert forms == ["katujen", "kattu", "katujen"]
    assert "1 of 3 slots had an unknown feature (PSS1S)" in result.err
    assert "1 of 3 slots had no form in the grammar" in result.err


def test_an_endless_paradigm_is_cut_off_and_reported(grammars):
    with pytest.warns(TruncatedLookup, match="'ev' has more forms"):
        paradigm = grammars("tr").paradigm("ev")
    assert len(paradigm) == 2 * 7 * 7  # numbers, possessors or none, and cases
    assert "evlerimizden" in set(paradigm.form)


def test_an_open_stem_is_a_guess(grammars):
    english = grammars("en")
    assert [(guess.form, guess.source) for guess in english.generate("blick", "V;PST")] == [("blicked", "guesser")]
    assert [answer.analysis for answer in english.lookup("went", guess=False)] == ["go+V+Past"]
    assert set(english.paradigm("goose").form) == {"goose", "geese"}


def test_tags_may_come_first_or_be_spelled_out(written):
    written(
        "g.lexc", "LEXICON Root\nNeg+:un Stem ;\nStem ;\nLEXICON Stem\ndo Tense ;\nLEXICON Tense\n# ;\n+Past:ne # ;"
    )
    manifest = written(
        "grammar.toml", 'sources = "g.lexc"\n[features]\n"Neg+" = "Polarity=Neg"\n"+Past" = "Tense=Past"\n"+Pst" = "X"'
    )
    with pytest.warns(fstmorph.GrammarWarning) as caught:
        grammar = fstmorph.compile(manifest.parent)
    assert [answer.analysis for answer in grammar.generate("do", "Polarity=Neg|Tense=Past")] == ["Neg+do+Past"]
    assert "line 5, column 1: no analysis has the symbol +Pst. Did you mean +Past?" in str(caught[0].message)


def test_without_a_map_the_symbols_are_the_features(written):
    path = written("g.att", "0\t1\tx\tx\n1\t2\t@0@\t<n>\n2\t3\ts\t<pl>\n2\t3\t@0@\t<odd>\n3\n")
    grammar = fstmorph.compile(path, invert=True)
    assert grammar.inflect("{x:pl} {x:<n><pl>} {x:Number=Plur} {x:odd}") == "xs xs xs x"


@pytest.mark.slow
def test_a_saved_grammar_runs_without_pynini_or_torch(grammars, python, tmp_path):
    grammars("la").save(tmp_path / "la")
    code = """import sys; sys.modules["pynini"] = sys.modules["pywrapfst"] = None
import fstmorph
print(fstmorph.load(sys.argv[1]).inflect("{rex:Case=Gen}"), "torch" in sys.modules)
try: fstmorph.compile(sys.argv[2])
except fstmorph.DependencyError as error: print("pip install '.[compile]'" in str(error))"""
    assert python(code, tmp_path / "la", GRAMMARS / "la").split() == ["regis", "False", "True"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("N;IN+ESS;PL;PSS1S", "NOUN|Case=Ine|Number=Plur|Number[psor]=Sing|Person[psor]=1"),
        ("V;IND;PRS;3;SG", "VERB|Mood=Ind|Number=Sing|Person=3|Tense=Pres|VerbForm=Fin"),
        ("V.PTCP;PST", "VERB|Tense=Past|VerbForm=Part"),
        ("N;PL;PSS(1,SG)", "N;PL;PSS1S"),
        ("V;ERG(3;PL)", "VERB|Number[erg]=Plur|Person[erg]=3"),
        ("N;{ACC/GEN}", "NOUN|Case=Acc,Gen"),
        ("vblex;inf;Sg3", "VERB|Number=Sing|Person=3|VerbForm=Inf"),
        ("n|case=nom|num=sg", "NOUN|Case=Nom|Number=Sing"),
    ],
)
def test_spellings_of_one_tag_have_the_same_features(first, second):
    assert features_of(Tag.parse(first)) == features_of(Tag.parse(second))


WHOLE_ANALYSES_LEXC = """Multichar_Symbols +N +V +A +Sg +Pl +Poss +1Sg +3P +Past +Pos +Cmp
LEXICON Root
ev+N+Pl+Poss+1Sg:evlerim # ; ev+N+Sg+Poss+1Sg:evim # ; ev+N+Sg:ev # ; ev+N+Pl:evler # ;
watch+V:watch # ; watch+V+3P+Sg:watches # ; watch+V+Past:watched # ; stor+A+Pos:stor # ; stor+A+Cmp:større # ;
"""


def test_symbols_that_spell_a_whole_analysis_ask_for_that(grammars, written):
    grammar = fstmorph.compile(written("g.lexc", WHOLE_ANALYSES_LEXC))
    assert (
        grammar.inflect("{ev:+N+Pl+Poss+1Sg} {ev:+N+Sg+Poss+1Sg} {ev:+N+Pl} {ev:Sg|Poss}") == "evlerim evim evler evim"
    )
    assert set(grammar.paradigm("ev").form) == {"ev", "evler", "evim", "evlerim"}
    assert grammar.inflect("{watch:+V+3P+Pl} {watch:Person=3|Number=Plur} {stor:Degree=Pos}") == "watch watch stor"
    assert grammars("tr").inflect("{ev:<n><pl><px1pl><loc><rel><pl><abl>}") == "evlerimizdekilerden"


def test_of_a_table_s_tags_the_plainest_is_taken(written):
    table = fstmorph.compile(written("t.tsv", "go\twent\tV;PST\ngo\tgone\tV;V.PTCP;PST\n"))
    assert table.inflect("{go:Tense=Past} {go:PST} {go:V.PTCP}") == "went went gone"
