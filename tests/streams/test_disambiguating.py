"""`disambiguate`, and the other commands with a model of a stream."""

import re
import shutil

import pytest

import fstmorph
from fstmorph.context.choosing import chooser as choosing
from fstmorph.text.streams import NOTATIONS, stretches
from tests.support import toy as toy_treebank
from tests.support import toy_streams as toy
from tests.support.peers import call
from tests.support.processes import ask, started

pytestmark = pytest.mark.slow
HELD_OUT = toy.sentences(30, 1, toy.UNSEEN_STEMS)
WALKS = "^she/she<prn><sg>$ ^walks/walk<n><pl>/walk<vblex><sg>$"


def needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)), reason=f"it needs {' and '.join(programs)}")


def test_context_chooses_even_for_lemmas_that_training_never_had(chooser):
    assert chooser.disambiguate(toy.ambiguous(HELD_OUT), forms=True) == toy.tagged(HELD_OUT)


def test_a_reading_that_training_never_had_is_weighed_by_its_parts_and_comes_back_verbatim(chooser):
    verb, noun = "walk<vblex><iv><sg>+not<adv>", "walk<n><Der/x><n><pl>"
    stream = f"^she/she<prn><sg>$ ^x/{noun}/{verb}$ ^the/the<det>$ ^x/{verb}/{noun}$^./.<sent>$"
    assert chooser.disambiguate(stream) == f"^she<prn><sg>$ ^{verb}$ ^the<det>$ ^{noun}$^.<sent>$"


def test_the_order_of_the_readings_plays_no_part(chooser):
    turned = re.sub(r"/([^/$]+)/([^/$]+)\$", r"/\2/\1$", toy.ambiguous(HELD_OUT))
    assert chooser.disambiguate(turned, forms=True) == toy.tagged(HELD_OUT)


def test_a_threshold_keeps_the_likely_readings_with_the_likeliest_first(chooser):
    assert chooser.disambiguate(WALKS, threshold=0) == "^she/she<prn><sg>$ ^walks/walk<vblex><sg>/walk<n><pl>$"
    assert chooser.disambiguate(WALKS, threshold=1) == "^she/she<prn><sg>$ ^walks/walk<vblex><sg>$"
    with pytest.raises(fstmorph.InputError, match="from 0 to 1"):
        chooser.disambiguate(WALKS, threshold=30)


def test_the_probabilities_are_those_of_the_paths(chooser):
    [stretch, _] = stretches([toy.ambiguous(HELD_OUT[:1])], "apertium", "", "utf-8")
    lattice = chooser.analysis_lattice(toy.as_text(HELD_OUT[:1]).strip())
    by_paths = {}
    for path in lattice.nbest(100):
        for position, tag in enumerate(path.tags):
            by_paths[position, tag.text] = by_paths.get((position, tag.text), 0) + path.probability
    assert sorted(chooser.parts.weigher.probabilities(stretch.sentences())) == pytest.approx(sorted(by_paths.values()))


def test_cg_keeps_all_but_the_other_readings(run, chooser):
    before = '<s>\n"<she>" x\n\t"she" prn sg @subj\n"<walks>"\n'
    after = ';\t"walk" adj REMOVE:1\n"<wug>"\n\t"*wug"\n</s>\n<STREAMCMD:EXIT>\n'
    stream = f'{before}\t"walk" n pl\n\t"walk" vblex sg <W:1.0>\n{after}"<never>"\n'
    result = run("disambiguate", "-m", chooser.folder, "--format", "cg", stdin=stream)
    assert result.out == f'{before}\t"walk" vblex sg <W:1.0>\n{after}'


def test_neighbours_with_thousands_of_readings_make_few_edges(chooser):
    many = "/".join(f"w{number}<n><t{number}>" for number in range(3000))
    [stretch, _] = stretches([f"^she/she<prn><sg>$ ^a/{many}/walk<vblex><sg>$ ^b/{many}$"], "apertium", "", "utf-8")
    weighed = chooser.parts.weigher.weighed(stretch.sentences())
    assert len(weighed.edges) == choosing.MOST_NODES + choosing.MOST_NODES**2
    assert weighed.is_kept[3001]


@needs("lt-comp", "apertium-pretransfer")
def test_the_next_tools_of_a_real_pipeline_read_the_output(run, chooser, language, tmp_path):
    for direction in ("lr", "rl"):
        call("lt-comp", direction, language / "toy.dix", tmp_path / direction)
    text = "[<b>]they park inthe walks \\[ wug .[][\n]"
    analyzed = call("lt-proc", tmp_path / "lr", stdin=text)
    chosen = run("disambiguate", "-m", chooser.folder, "--format", "apertium", stdin=analyzed).out
    assert "^park<vblex><pl>$" in chosen
    generated = call("lt-proc", "-g", tmp_path / "rl", stdin=call("apertium-pretransfer", stdin=chosen))
    assert generated == text.replace("inthe", "in the").replace("wug", "*wug")


@needs("apertium-tagger")
def test_blanks_escapes_and_unknown_words_are_as_apertium_tagger_writes_them(chooser, language, tmp_path):
    call("apertium-tagger", "-s", "0", "-u", "2", tmp_path / "prob", language / "tagged.apertium")
    stream = "[^x$]^a\\/b/a\\/b<n><sg>$ \\$ [[t:i:1]]^w\\@g/*w\\@g$\n^go/go<vblex><pl>$^./.<sent>$[][\n]"
    for options in ([], ["-p"]):
        theirs = call("apertium-tagger", "-g", "-u", "2", *options, tmp_path / "prob", stdin=stream)
        assert chooser.disambiguate(stream, forms=bool(options)) == theirs


@needs("vislcg3")
def test_it_stands_after_and_before_vislcg3(run, chooser, written):
    rules = written("rules.cg3", 'DELIMITERS = "<.>" ;\nSECTION\nSELECT (n) IF (-1 ("a")) ;\n')
    text = "the walks turn a call ."
    ambiguous = run("analyze", "-m", chooser.folder, "--format", "cg", "--threshold", "0", text).out
    ruled = call("vislcg3", "--trace", "-g", rules, stdin=ambiguous)
    chosen = run("disambiguate", "-m", chooser.folder, "--format", "cg", stdin=ruled).out
    kept = re.findall(r'^\t"\S+" (\w+ \w+)', call("vislcg3", "-g", rules, stdin=chosen), re.MULTILINE)
    assert kept == ["n pl", "vblex pl", "n sg"]


def test_a_null_character_is_answered_at_once(chooser):
    with started("disambiguate", "-m", chooser.folder, "--format", "apertium", "-z") as process:
        for _ in range(2):
            assert ask(process, f"{WALKS}\0", "\0") == "^she<prn><sg>$ ^walk<vblex><sg>$\0"


def test_files_and_workers_give_what_python_does(run, chooser, written, tmp_path):
    stream = toy.ambiguous(toy.sentences(3000, 2))
    written("in/a.apertium", stream)
    run("disambiguate", "-m", chooser.folder, "-i", tmp_path / "in", "-o", f"{tmp_path}/out/", "--workers", 2)
    assert (tmp_path / "out/a.apertium").read_text("utf-8") == chooser.disambiguate(stream)


def test_the_sentences_before_a_malformed_word_are_answered(run, chooser):
    result = run("disambiguate", "-m", chooser.folder, "--format", "apertium", stdin=f"{WALKS}^./.<sent>$\n^oops$")
    assert (result.code, result.out) == (1, "^she<prn><sg>$ ^walk<vblex><sg>$^.<sent>$")
    assert "line 2, column 1" in result.err


def test_what_is_missing_is_named(fails, chooser, analyzer, written, tmp_path):
    assert "--format apertium" in fails("disambiguate", "-m", chooser.folder, stdin=WALKS)
    assert "fstmorph disambiguate" in fails("analyze", "-i", written("a.apertium", WALKS))
    assert "only `analyze` writes cg" in fails("inflect", "--format", "cg", "{cat}")
    analyzer.save(tmp_path / "alone")
    assert "Train it with a stream" in fails("disambiguate", "-m", tmp_path / "alone", "--format", "cg")


def test_raw_text_becomes_a_stream_in_the_analyzer_s_tags(run, chooser, analyzer, tmp_path):
    stream = run("analyze", "-m", chooser.folder, "--format", "apertium", "She walks inthe wug.").out
    assert stream == "^She/she<prn><sg>$ ^walks/walk<vblex><sg>$ ^inthe/in<pr>+the<det>$ ^wug/*wug$^./.<sent>$\n"
    analyzer.save(tmp_path / "alone")
    assert run("analyze", "-m", tmp_path / "alone", "--format", "cg", "walks inthe").out == (
        '"<walks>"\n\t"walk" n pl\n\t"walk" vblex sg\n"<inthe>"\n\t"the" det\n\t\t"in" pr\n\n'
    )


def test_the_model_analyzes_and_inflects_in_context(chooser):
    [sentence] = chooser.analyze("the walks turn inthe park")
    assert [str(word.tag) for word in sentence] == ["det", "n;pl", "vblex;pl", "m1(pr);det", "n;sg"]
    assert chooser.inflect("she {park} a {plant} . they {walk} .") == "she parks a plant . they walk ."


def test_a_multiword_of_the_lexicon_is_one_word(run, written, tmp_path):
    corpus = written("a.apertium", "^in spite of/in spite of<pr>$ ^rain/rain<n>$^./.<sent>$\n")
    run("train", corpus, "-o", tmp_path / "m", "--epochs", 1)
    result = run("analyze", "-m", tmp_path / "m", "--format", "apertium", "In spite of rain in")
    assert result.out == "^In spite of/in spite of<pr>$ ^rain/rain<n>$ ^in/*in$\n"


def test_a_model_of_a_treebank_writes_its_tags_and_chooses_by_their_names(run, english):
    assert run("analyze", "--format", "apertium", "cats /").out.startswith("^cats/cat<NOUN><Number=Plur>$ ^\\//\\/<")
    saw = "^saw/saw<n><sg>/see<vblex><past>$"
    chosen = english.disambiguate(f"^I/I<prn>$ {saw} ^a/a<det>$ {saw}^./.<sent>$")
    assert chosen == "^I<prn>$ ^see<vblex><past>$ ^a<det>$ ^saw<n><sg>$^.<sent>$"


@pytest.mark.parametrize("format", NOTATIONS)
def test_a_treebank_becomes_a_stream_with_its_sentences(run, written, format):
    corpus = toy_treebank.sentences(5, 0)
    stream = run("analyze", "-i", written("a.conllu", toy_treebank.as_conllu(corpus)), "--format", format).out
    words = [word for stretch in stretches([stream], format, "", "utf-8") if stretch for word in stretch.cohorts]
    assert [word.form for word in words] == [row.form for rows in corpus for row in rows]
