"""Which row of a table a constraint asks for: compiled, learned from, and behind a corpus."""

import io

import pytest

import fstmorph
from fstmorph import ConstraintError

ROWS = """\
abad abad N;SG;NEUT
abad abadan N;SG;NEUT
abad abadlah N;SG;NEUT
abad abadnya N;SG;NEUT;DEF
abad abadnya N;SG;NEUT;DEF;PSS(3,SG)
see seesus V;NOM(3;SG);ACC(1;PL)
see seeme V;NOM(3;PL);ACC(1;SG)
see seeshim V;NOM(3;SG);ACC(3;SG)
see sees V;NOM(3,SG)
ev evlerimden N;ABL(PL;PSS(1,SG))
ev evimizden N;ABL(SG;PSS(1,PL))
do did V;PFV
do done V;PRF
make made V;PRF
""".replace(" ", "\t")
EXACT_FORMS = {"abad", "abadan", "abadlah"}

UNMARKED_ROWS = """\
cat cat N
cat cats N;PL
cat cat's N;GEN
cat cats' N;GEN;PL
rice rice N
big big ADJ
big bigger ADJ;CMPR
go go V
go went V;PST
go didn't V;PST;NEG
go going V.PTCP
""".replace(" ", "\t")
UNMARKED_LEXC = """Multichar_Symbols +N +A +V +Pl +Gen +Cmp +Past +Neg
LEXICON Root
cat+N:cat # ; cat+N+Pl:cats # ; cat+N+Gen:cat's # ; cat+N+Pl+Gen:cats' # ; rice+N:rice # ;
big+A:big # ; big+A+Cmp:bigger # ; go+V:go # ; go+V+Past:went # ; go+V+Past+Neg:didn't # ;
"""


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    def path_of(name, text):
        path = tmp_path_factory.mktemp("rows") / name
        path.write_text(text, "utf-8")
        return path

    return path_of


@pytest.fixture(scope="module", params=["compiled", pytest.param("learned", marks=pytest.mark.slow)])
def table(request, saved):
    path = saved("rows.tsv", ROWS)
    model = fstmorph.compile(path) if request.param == "compiled" else learned_from(path)
    model.save(path.with_name("model"))
    return fstmorph.load(path.with_name("model"))


@pytest.fixture(scope="module", params=["table", "lexc", pytest.param("learned", marks=pytest.mark.slow)])
def unmarked(request, saved):
    path = saved("g.lexc", UNMARKED_LEXC) if request.param == "lexc" else saved("rows.tsv", UNMARKED_ROWS)
    return learned_from(path) if request.param == "learned" else fstmorph.compile(path)


def learned_from(path):
    return fstmorph.train(table=path, epochs=1, progress=False)


def behind_corpus(table, tags):
    """Return an HMM whose corpus has another noun with each of these tags."""
    text = "".join(f"itu\titu\tDET\nbuku{index}\tbuku\t{tag}\n\n" for index, tag in enumerate(tags))
    corpus = list(fstmorph.read_sentences(io.StringIO(text), format="tsv"))
    return fstmorph.train(corpus, table=table, scorer="hmm", progress=False)


def test_a_whole_tag_gets_its_own_row(table):
    assert {path.text for path in table.lattice("{abad:N;SG;NEUT}").nbest(5)} == EXACT_FORMS
    assert table.generate("abad", "N;SG;NEUT")[0].form in EXACT_FORMS
    assert table.inflect("{abad:N;SG;NEUT;DEF} {do:V;PFV} {do:V;PRF}") == "abadnya did done"


def test_a_tag_with_several_forms_isnt_outweighed_by_a_longer_one(table):
    assert table.inflect("{abad:NEUT}") in EXACT_FORMS


@pytest.mark.slow
@pytest.mark.parametrize("plain_tag", ["N;SG;NEUT", "N;SG"])
def test_a_whole_tag_gets_its_own_row_behind_a_corpus(saved, plain_tag):
    model = behind_corpus(saved("rows.tsv", ROWS), [plain_tag, *["N;SG;NEUT;DEF"] * 30, "V;PFV", "V;PRF"])
    assert model.inflect("itu {abad:N;SG;NEUT}").split()[1] in EXACT_FORMS
    assert model.inflect("itu {Abad:N;SG;NEUT}").split()[1] in {form.title() for form in EXACT_FORMS}
    assert model.inflect("itu {abad:N;SG;NEUT;DEF} {do:V;PFV} {do:V;PRF}") == "itu abadnya did done"
    assert model.generate("abad", "N;SG;NEUT")[0].form in EXACT_FORMS


@pytest.mark.slow
def test_a_treebank_s_tags_reach_nested_rows(saved):
    tags = ["VERB|Number=Sing|Person=3", "NOUN|Case=Abl|Number=Plur|Number[psor]=Sing|Person[psor]=1"]
    model = behind_corpus(saved("rows.tsv", ROWS), tags)
    assert model.inflect("itu {see:Person=3} {ev:Case=Abl}") == "itu sees evlerimden"


def test_a_gap_isnt_filled_by_another_value_with_the_same_meaning(saved):
    with pytest.raises(ConstraintError, match="no form of 'make' with V;PFV"):
        fstmorph.compile(saved("rows.tsv", ROWS)).inflect("{make:V;PFV}")


@pytest.mark.parametrize(
    ("slot", "form"),
    [
        ("{see:V;NOM(3,SG)}", "sees"),
        ("{see:V;NOM(3;SG);ACC(1;PL)}", "seesus"),
        ("{see:V;ACC(SG,1);NOM(PL,3)}", "seeme"),
        ("{see:v;nom(3,sg);acc(3,sg)}", "seeshim"),
        ("{see:ACC(PL)}", "seesus"),
        ("{see:V;3;SG}", "sees"),
        ("{ev:N;ABL(SG;PSS(1,PL))}", "evimizden"),
        ("{ev:N;ABL;PL}", "evlerimden"),
    ],
)
def test_a_slot_names_nested_features(table, slot, form):
    assert table.inflect(slot) == form


def test_nested_rows_are_looked_up_both_ways(table):
    assert [answer.analysis for answer in table.lookup("seeshim")] == ["see+V;NOM(3;SG);ACC(3;SG)"]
    assert [answer.form for answer in table.morphology.look_up_analysis("see+V;ACC(1,SG);NOM(3,PL)")] == ["seeme"]


def test_a_tag_that_a_saved_model_holds_cut_short_is_still_found(saved):
    with pytest.warns(fstmorph.GrammarWarning, match="brackets don't pair up"):
        table = fstmorph.compile(saved("rows.tsv", "see\tseesme\tV;NOM(3;SG);ACC(1\n"))
    assert table.inflect("{see:V;NOM(3;SG);ACC(1;SG)}") == "seesme"


@pytest.mark.slow
def test_an_export_keeps_nested_rows_apart(table, run, tmp_path):
    table.save(tmp_path / "model")
    assert run("export", "-m", tmp_path / "model", "--for", "foma", "-o", tmp_path / "out").code == 0
    generator = fstmorph.compile(tmp_path / "out" / "generator.att")
    for tag, form in [("V;NOM(3;SG);ACC(1;PL)", "seesus"), ("V;NOM(3;PL);ACC(1;SG)", "seeme")]:
        assert generator.morphology.look_up_analysis(f"see+{tag}")[0].form == form


def test_a_value_that_no_tag_has_is_the_unmarked_form(unmarked):
    assert unmarked.inflect("{cat:SG} {cat:N;SG} {cat:N;GEN;SG} {rice:N;SG}") == "cat cat cat's rice"
    assert unmarked.inflect("{cat:NOM;PL} {cat:N;NOM;SG} {go:V;PRS} {go:V;PST;POS}") == "cats cat go went"
    assert {answer.form for answer in unmarked.generate("cat", "SG")} == {"cat", "cat's"}
    assert unmarked.lattice("{cat:N}").require(0, "GEN;SG").best().text == "cat's"


def test_an_unmarked_value_may_be_written_as_the_grammar_s_symbols_are(saved):
    grammar = fstmorph.compile(saved("g.lexc", UNMARKED_LEXC))
    assert grammar.inflect("{cat:+N+Sg} {cat:+Sg} {cat:+N+Sg+Gen} {cat:+Nom+Pl}") == "cat cat cat's cats"
    for typed in ("+N+Du", "+N+Sng", "+N+Masc", "+N+"):
        with pytest.raises(ConstraintError, match="unknown feature"):
            grammar.inflect(f"{{cat:{typed}}}")


@pytest.mark.slow
def test_a_treebank_whose_singulars_carry_no_number_takes_the_singular():
    text = "the\tthe\tDET\ncats\tcat\tNOUN|Number=Plur\n\n" * 5 + "the\tthe\tDET\ncat\tcat\tNOUN\n\n"
    corpus = list(fstmorph.read_sentences(io.StringIO(text), format="tsv"))
    model = fstmorph.train(corpus, scorer="hmm", progress=False)
    assert model.inflect(["the {cat}", "the {cat:Number=Sing}"]) == ["the cats", "the cat"]
    assert [answer.form for answer in model.generate("cat", "Number=Sing")] == ["cat"]
    with pytest.raises(ConstraintError, match="no value 'Dual'"):
        model.inflect("the {cat:Number=Dual}")


@pytest.mark.parametrize("typed", ["SNG", "DU", "DAT", "FUT", "MASC", "Number=Dual", "Numbre=Sng"])
def test_a_typo_or_a_marked_value_isnt_taken_for_unmarked(unmarked, typed):
    with pytest.raises(ConstraintError, match=r"unknown feature|has no value"):
        unmarked.inflect(f"{{cat:{typed}}}")


@pytest.mark.parametrize(
    ("name", "text"), [("rows.tsv", UNMARKED_ROWS), ("g.lexc", UNMARKED_LEXC)], ids=["tsv", "lexc"]
)
def test_an_unmarked_value_belongs_to_its_part_of_speech(saved, name, text):
    grammar = fstmorph.compile(saved(name, text))
    assert grammar.inflect("{cat:Number=Sing} {big:Degree=Pos}") == "cat big"
    for slot in ("{cat:PRS}", "{big:SG}", "{rice:PL}"):
        with pytest.raises(ConstraintError, match="no form"):
            grammar.inflect(slot)


def test_a_value_may_be_unmarked_in_nouns_and_marked_in_verbs(saved):
    table = fstmorph.compile(saved("rows.tsv", "cat\tcat\tN\ncat\tcats\tN;PL\ngo\tgoes\tV;PRS;3;SG\nbe\tbe\tV\n"))
    assert table.inflect("{cat:N;SG} {go:SG}") == "cat goes"
    with pytest.raises(ConstraintError, match="no form"):
        table.inflect("{be:V;PRS;3;SG}")
