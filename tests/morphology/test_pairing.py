"""A grammar or a table together with a corpus."""

import io

import pytest

import fstmorph
from fstmorph import GrammarWarning, Tag
from fstmorph.morphology.learning import WordCounts, learn_morphology
from tests.support import toy

SINGULAR = Tag.parse("NOUN|Case=Nom|Number=Sing")
PLURAL = Tag.parse("NOUN|Case=Nom|Number=Plur")
LOCATIVE = Tag.parse("NOUN|Case=Loc|Number=Plur")
SEEN_NOUNS = toy.NOUNS[:20]


@pytest.fixture(scope="module")
def corpus():
    return list(fstmorph.read_sentences(io.StringIO(toy.as_conllu(toy.sentences(400, 0)))))


@pytest.fixture
def learn_with(corpus, written):
    """Learn a morphology from the corpus and from a grammar file of this name and text."""

    def morphology(name, text):
        return learn_morphology(WordCounts.of(corpus), fstmorph.compile(written(name, text)).morphology.grammars)

    return morphology


def forms(morphology, lemma, tag):
    """Return each form with its source, best first."""
    [candidates] = morphology.generate(lemma, [tag])
    return [(candidate.form, candidate.source) for candidate in candidates]


def best_source(morphology, lemma, tag):
    _, source = forms(morphology, lemma, tag)[0]
    return source


@pytest.mark.slow
def test_the_scorer_chooses_among_a_grammars_and_a_tables_forms(run, treebank, written, tmp_path):
    entries = "gasak+N+Sg:gasak # ;\ngasak+N+Pl:gesik # ;\nmus+N+Sg:mus # ;"  # the corpus has only the last
    lexicon = written("g.lexc", f"Multichar_Symbols +N +Sg +Pl\nLEXICON Root\n{entries}")
    table = written("t.tsv", "tamak\ttomok\tN;PL\n")
    assert run("train", treebank, "--grammar", lexicon, "--table", table, "-o", tmp_path / "m", "-q").code == 0
    model = fstmorph.load(tmp_path / "m")
    best = model.lattice("Dua {gasak} {tamam} en un {bakak}. Un {gasak} {tamam}. Dua {tamak} {tamam}.").best()
    assert best.text == "Dua gesik tamamun en un bhakak. Un gasak tamami. Dua tomok tamamun."
    origins = {slot.form: (slot.source, slot.is_guess) for slot in best.slots}
    assert origins["gesik"] == ("grammar", False)
    assert origins["tomok"] == ("table", False)
    assert model.lookup("tomok")[0].analysis == "tamak+NOUN|Case=Nom|Number=Plur"
    assert run("lookup", "-m", tmp_path / "m", "--generate", "gasak+N+Pl").out == "gasak+N+Pl\tgesik\n\n"
    assert model.about["table"]["files"] == ["t.tsv"]


def test_a_feature_that_the_grammar_doesnt_spell_keeps_it_from_those_tags(learn_with):
    rows = [f"{noun}\t{toy.noun_form(noun, plural=True)}\tN;PL\n" for noun in SEEN_NOUNS]
    morphology = learn_with("t.tsv", "".join([*rows, "gasak\tgesik\tN;PL\n"]))
    assert forms(morphology, "gasak", PLURAL) == [("gesik", "table")]
    assert forms(morphology, "gasak", LOCATIVE)[0] == ("ghasaklar", "guesser")


def test_the_most_specific_analysis_wins_and_a_marked_one_needs_its_feature(learn_with):
    entries = "gasak+N:a # ;\ngasak+N+Pl:b # ;\ngasak+N+Pl+Loc:c # ;\ngasak+N+Pl+Rare:d # ;\ntamak+N+Pl+Loc:e # ;"
    morphology = learn_with("g.lexc", f"Multichar_Symbols +N +Pl +Loc +Rare\nLEXICON Root\n{entries}")
    assert forms(morphology, "gasak", SINGULAR) == [("a", "grammar")]
    assert forms(morphology, "gasak", PLURAL) == [("b", "grammar")]
    assert forms(morphology, "gasak", LOCATIVE) == [("c", "grammar")]
    assert forms(morphology, "tamak", PLURAL)[0] == ("tamaklar", "guesser")


def test_a_gap_in_a_table_isnt_filled_from_a_vaguer_row(learn_with):
    morphology = learn_with("t.tsv", "gasak\tb\tN;PL\ntamak\te\tN;PL;LOC\n")
    assert best_source(morphology, "gasak", LOCATIVE) == "guesser"


def test_symbols_with_no_map_are_learned_from_the_corpus(learn_with):
    plurals = {noun: toy.noun_form(noun, plural=True) for noun in SEEN_NOUNS} | {"gasak": "gesik"}
    entries = "".join(f"{noun}+Yksi:{noun} # ;\n{noun}+Moni:{plural} # ;\n" for noun, plural in plurals.items())
    morphology = learn_with("g.lexc", f"Multichar_Symbols +Yksi +Moni\nLEXICON Root\n{entries}")
    assert forms(morphology, "gasak", PLURAL) == [("gesik", "grammar")]
    assert best_source(morphology, "gasak", LOCATIVE) == "guesser"


def test_where_they_disagree_the_corpus_comes_first_and_the_grammar_second(learn_with):
    morphology = learn_with("t.tsv", "mus\tmuses\tN;NOM;PL\n")
    assert forms(morphology, "mus", PLURAL) == [("mys", "lexicon"), ("muses", "table")]


def test_a_grammar_that_no_tag_reaches_is_a_warning(corpus, written):
    path = written("g.lexc", "Multichar_Symbols +Moni\nLEXICON Root\ngasak+Moni:un # ;")
    with pytest.warns(GrammarWarning, match="no tag of the grammar fits"):
        fstmorph.train(corpus[:20], grammar=fstmorph.compile(path), epochs=1, progress=False)


@pytest.mark.slow
def test_train_needs_something_to_learn_from(fails, tmp_path, toy_folder, treebank):
    assert "no corpus" in fails("train", "-o", tmp_path / "m")
    assert "holds no grammar" in fails("train", treebank, "--grammar", toy_folder, "-o", tmp_path / "m")
