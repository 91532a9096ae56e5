"""Grammars whose paradigms are too large to list, alone and behind a corpus."""

import io
import itertools
import random
import tomllib
import warnings

import pytest

import fstmorph
from fstmorph import InputError, Tag, TruncatedLookup
from fstmorph.morphology.grammar import Grammar
from fstmorph.morphology.learning import WordCounts, learn_morphology

PREVERBS = [f"p{first}{second}-" for first in "abcdef" for second in "abcdefghijklmnopqrstuvwxy"]
STEMS = ["".join(letters) for letters in itertools.product("bdgkm", "aeiou", "lnrs")]
CASES = {"Acc": "i", "Dat": "e", "Loc": "de", "Abl": "den", "Gen": "in", "Ins": "le"}


def preverbs_lexc(root, after_preverb, flag):
    """Return a grammar in which any number of preverbs may come first, but a flag keeps them from the noun."""
    symbols = " ".join(f"PV{number}+ @P.PV.v{number}@" for number in range(len(PREVERBS)))
    entries = "".join(
        f"@P.PV.v{number}@PV{number}+:@P.PV.v{number}@{preverb} {after_preverb} ;\n"
        for number, preverb in enumerate(PREVERBS)
    )
    return (
        f"Multichar_Symbols +N +An +Sg +Pl +V @P.C.A@ @P.C.M@ @P.C.Z@ {flag} {symbols}\nLEXICON Root\n{root}\n"
        f"LEXICON Pre\n{entries}Stems ;\nLEXICON Stems\ndog N ;\nrun+V:run # ;\n"
        f"LEXICON N\n{flag}+N+An+Sg:{flag} # ;\n{flag}+N+An+Pl:{flag}s # ;\n"
    )


def suffixes_lexc(slots, spelled=lambda name: f"+{name}"):
    """Return a grammar with so many slots of five optional suffixes, before number and case."""
    suffixes = [{f"D{slot}{vowel}": "ptvyz"[slot] + vowel for vowel in "aeiou"} for slot in range(slots)]
    suffixes += [{"Pl": "ler"}, CASES]
    lines = [f"Multichar_Symbols {' '.join(map(spelled, ['NOUN', *itertools.chain(*suffixes)]))}", "LEXICON Root"]
    lines += [f"{stem}{spelled('NOUN')}:{stem} S0 ;" for stem in STEMS]
    for number, of_slot in enumerate(suffixes):
        following = f"S{number + 1}" if of_slot is not CASES else "#"
        lines += [f"LEXICON S{number}", f"{following} ;"]
        lines += [f"{spelled(name)}:{suffix} {following} ;" for name, suffix in of_slot.items()]
    return "\n".join(lines)


def opaque(name):
    """Return a symbol whose name says nothing."""
    return f"+T{name.encode().hex()}"


@pytest.fixture(scope="module")
def corpus():
    """Singular nouns, in all cases. The last stems are left out."""
    sentences = [
        "".join(
            f"{number}\t{stem}{ending}\t{stem}\tNOUN\t_\tCase={case}\t_\t_\t_\t_\n"
            for number, (case, ending) in enumerate(random.Random(stem).sample(sorted(CASES.items()), 6), 1)
        )
        for stem in STEMS[:40]
    ]
    return list(fstmorph.read_sentences(io.StringIO("\n".join(sentences))))


@pytest.mark.parametrize(
    "lexc",
    [
        preverbs_lexc("@P.C.A@ Pre ;\n@P.C.M@ Stems ;\n@P.C.Z@ Pre ;", "Pre", "@R.C.M@"),
        preverbs_lexc("Pre ;", "Root", "@D.PV@"),
    ],
    ids=["required", "disallowed"],
)
def test_endless_preverbs_hide_no_form(written, lexc):
    grammar = fstmorph.compile(written("g.lexc", lexc))
    with warnings.catch_warnings(action="error"):  # the flags leave just these two, and the search knows it
        assert list(grammar.paradigm("dog").form) == ["dogs", "dog"]
        assert grammar.inflect("{dog:Pl} {run:PV7;V}") == "dogs pah-run"
    with pytest.warns(TruncatedLookup, match="'run' has more forms"):
        forms = [candidate.form for candidate in grammar.generate("run")]
    assert forms[0] == "run"
    assert set(forms[1:151]) == {f"{preverb}run" for preverb in PREVERBS}


def test_a_constraint_reaches_forms_far_beyond_the_simplest(written):
    grammar = fstmorph.compile(written("g.lexc", suffixes_lexc(5)))
    assert grammar.inflect("{gon:Gen;D4u;D3a;D2o;D1i;D0e;Pl}") == "gonpetivoyazulerin"
    assert grammar.inflect("{gon:Number=Sing|Case=Dat}") == "gone"


def test_a_search_that_is_cut_off_says_so_and_denies_nothing(written, monkeypatch):
    monkeypatch.setattr("fstmorph.fst.product.MAX_NODES", 3)
    monkeypatch.setattr("fstmorph.morphology.grammar.MAX_LISTING_WORK", 3)
    grammar = fstmorph.compile(written("g.lexc", suffixes_lexc(5)))
    with pytest.raises(fstmorph.ConstraintError, match="was cut off before it found one"):
        grammar.inflect("{gon:Pl}")
    with pytest.warns(TruncatedLookup, match="'gon' has more forms"):
        assert grammar.paradigm("gon").empty


@pytest.mark.parametrize(
    ("entry", "lemma", "tag"),
    [
        ("dog+N+A+Pl", "dog", "N;A;Pl"),
        ("dog+N+A+Der/Dim+N+A+Sg", "dog", "m1(N,A);Der/Dim;N;A;Sg"),
        ("i<prn><p3>+house<n>+in<post>", "i+house+in", "m1(prn,p3);m2(n);post"),
        ("ev<n><loc><ki><gen>", "ev", "n;m1(loc);ki;gen"),
        ("ev<n><ki><ki>", "ev", "n;m1(ki);ki"),
    ],
)
def test_no_tag_is_lost_and_each_stays_with_its_morpheme(written, entry, lemma, tag):
    symbols = "+N +A +Pl +Sg +Der/Dim <prn> <p3> <n> <post> <loc> <ki> <gen>"
    lexc = f"Multichar_Symbols {symbols}\nLEXICON Root\n{entry}:word # ;".replace("<", "%<").replace(">", "%>")
    with warnings.catch_warnings(action="ignore"):
        grammar = fstmorph.compile(written("g.lexc", lexc))
    [[word]] = grammar.analyze("word")
    assert (word.lemma, str(word.tag)) == (lemma, tag)
    assert [candidate.analysis for candidate in grammar.generate(lemma, tag)] == [entry]
    assert Tag.parse(str(word.tag)) == word.tag


def test_named_features_get_layers_as_in_universal_dependencies(grammars):
    [candidate] = grammars("tr").lookup("evdekinden")
    assert {"Case=Abl", "Case[m1]=Loc"} <= candidate.tag.parts
    assert grammars("tr").inflect(f"{{ev:{candidate.tag}}}") == "evdekinden"


def test_tags_that_are_spelled_letter_by_letter_are_tags(written):
    lexc = "LEXICON Root\ncat%<n%>%<pl%>:cats # ;\n%<%<punct%>:%< # ;"
    with warnings.catch_warnings(action="ignore"):
        grammar = fstmorph.compile(written("g.lexc", lexc))
    assert [(one.lemma, str(one.tag)) for form in ("cats", "<") for one in grammar.lookup(form)] == [
        ("cat", "n;pl"),
        ("<", "punct"),
    ]
    assert grammar.inflect("{cat:pl}") == "cats"


def test_brackets_around_any_text_are_no_tags(written):
    grammar = fstmorph.compile(written("g.xfst", "regex %<:0 [a | b]+ %>:0 ;"))
    assert [candidate.lemma for candidate in grammar.lookup("ab")] == ["<ab>"]


def test_pairing_a_large_grammar_lists_no_paradigm_and_needs_no_map(corpus, written, monkeypatch):
    grammars = fstmorph.compile(written("g.lexc", suffixes_lexc(5, opaque))).morphology.grammars
    monkeypatch.setattr(Grammar, "_find_wanted", None)
    monkeypatch.setattr(grammars[0], "paradigm", None)
    morphology = learn_morphology(WordCounts.of(corpus), grammars)
    [forms] = morphology.generate("mus", [Tag.parse("NOUN|Case=Abl")])
    assert [(form.form, form.source) for form in forms] == [("musden", "grammar")]
    best = morphology.look_up_form("muspaden")[0]
    assert (best.lemma, str(best.tag), best.source) == ("mus", "NOUN|Case=Abl", "grammar")
    assert morphology.lists("mus")


@pytest.mark.parametrize("slots", [0, 5])
@pytest.mark.parametrize("scorer", ["hmm", pytest.param("crf", marks=pytest.mark.slow)])
def test_a_word_that_the_grammar_knows_has_its_reading(corpus, written, tmp_path, slots, scorer):
    grammar = written("g.lexc", suffixes_lexc(slots))
    fstmorph.train(corpus, grammar=grammar, scorer=scorer, epochs=2, progress=False).save(tmp_path / "m")
    model = fstmorph.load(tmp_path / "m")
    [[word]] = model.analyze("gonlerin")
    assert (word.lemma, str(word.tag)) == ("gon", "NOUN|Case=Gen|Number=Plur")
    assert model.inflect("{mus:Case=Loc}") == "musde"
    assert model.disambiguate("^bale/ba<NOUN><Ins>/bal<NOUN><Dat>$") == "^bal<NOUN><Dat>$"


def test_the_corpus_s_other_analysis_stays(corpus, written):
    odd = fstmorph.Sentence((fstmorph.Word("gonlerin", "gonlerin", Tag.parse("ADV")),))
    model = fstmorph.train([*corpus, *[odd] * 3], grammar=written("g.lexc", suffixes_lexc(0)), scorer="hmm")
    [[word]] = model.analyze("gonlerin")
    assert (word.lemma, str(word.tag)) == ("gonlerin", "ADV")


def test_the_features_table_is_drafted_from_the_shared_words(corpus, written):
    table = fstmorph.draft_features(corpus, grammar=written("g.lexc", suffixes_lexc(1, opaque)))
    expected = {opaque("NOUN"): "NOUN"} | {opaque(case): f"Case={case}" for case in CASES}
    assert tomllib.loads(table)["features"] == expected
    assert f'# "{opaque("Pl")}" = ""  # in none of the shared words' in table
    assert table.startswith("# The grammar knows 100.0% of the corpus's 240 words")


def test_a_grammar_that_goes_the_other_way_stops_training_with_that_advice(corpus, written):
    grammar = fstmorph.compile(written("g.lexc", suffixes_lexc(0)), invert=True)
    with pytest.raises(InputError, match=r"knows none of the corpus's words.*--invert"):
        fstmorph.train(corpus, grammar=grammar)
