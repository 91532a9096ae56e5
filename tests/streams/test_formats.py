"""Reading and writing the streams of Apertium and CG-3."""

import random
import shutil
from itertools import chain, repeat

import pytest

from fstmorph import InputError
from fstmorph.pipeline.disambiguating import Keeping, disambiguated
from fstmorph.text.morphemes import Morpheme
from fstmorph.text.streams import NOTATIONS, stretches
from tests.support.peers import call
from tests.support.seeds import seeds

APERTIUM = (
    "[<p>^not a word$ \\]]^I/I<prn>$ \\^ [[t:b:1]]^took out/take<vblex><past># out$ ^a\\/b/a\\/b<n>/a<n><Der/x>$\r\n"
    "^del/de<pr>+el<det>$^./.<sent>$\0 ^wug/*wug$ ^saw/see<v><@main>/¬saw<n><REMOVE:3>$\n\n^*/*<sym>$ end"
)
CG = """<s id="1">
"<saw>" static
\t"see" v past @main #1->0 <W:0.5> SELECT:4
;\t"saw" n sg REMOVE:3
"<del>"
\t"el" det
\t\t"de" pr
\t"del" n
"<">"
\t\"\"\" quot
: \n"<wug>"
\t"wug" ?
<STREAMCMD:FLUSH>
<STREAMCMD:IGNORE>
"<left>"
<STREAMCMD:RESUME>
"<.>"

</s>"""


def read(texts, format):
    return [stretch for stretch in stretches(texts, format, "in", "utf-8") if stretch]


def words(text, format):
    return [(word.form, word.readings, word.removed) for stretch in read([text], format) for word in stretch.cohorts]


def reading(*morphemes):
    return tuple(Morpheme(lemma, tuple(tags.split())) for lemma, tags in morphemes)


def test_apertium_s_words_are_read_with_their_morphemes():
    assert words(APERTIUM, "apertium") == [
        ("I", (reading(("I", "prn")),), ()),
        ("took out", (reading(("take# out", "vblex past")),), ()),
        ("a/b", (reading(("a/b", "n")), reading(("a", "n Der/x"))), ()),
        ("del", (reading(("de", "pr"), ("el", "det")),), ()),
        (".", (reading((".", "sent")),), ()),
        ("wug", (), ()),
        ("saw", (reading(("see", "v")),), (reading(("saw", "n")),)),
        ("*", (reading(("*", "sym")),), ()),
    ]


def test_cg_s_words_are_read_with_their_morphemes():
    assert words(CG, "cg") == [
        ("saw", (reading(("see", "v past")),), (reading(("saw", "n sg")),)),
        ("del", (reading(("de", "pr"), ("el", "det")), reading(("del", "n"))), ()),
        ('"', (reading(('"', "quot")),), ()),
        ("wug", (), ()),
        (".", (), ()),
    ]


def test_a_subreading_may_be_the_first_morpheme_or_the_last():
    left_to_right = '"<evdi>"\n  "ev" n\n    "i" cop\n'
    right_to_left = '"<evdi>"\n  "i" cop\n    "ev" n\n'
    expected = [("evdi", (reading(("ev", "n"), ("i", "cop")),), ())]
    assert words(left_to_right, "cg") == words(right_to_left, "cg") == expected


@seeds(20)
@pytest.mark.parametrize(
    ("format", "text"), [("apertium", APERTIUM), *(("cg", CG.replace("\n", end)) for end in ("\n", "\r\n", "\r"))]
)
def test_a_stream_comes_back_whole_in_the_same_sentences_however_it_is_cut(format, text, seed):
    rng = random.Random(seed)
    cuts = sorted(rng.sample(range(len(text)), rng.randrange(40)))
    parts = [part for span in zip([0, *cuts], [*cuts, len(text)], strict=True) for part in (text[slice(*span)], None)]
    found = read(parts, format)
    assert "".join(disambiguated(None, stretch, Keeping(format, shows_forms=True)) for stretch in found) == text
    lengths = [len(sentence) for stretch in found for sentence in stretch.sentences()]
    assert lengths == ([5, 2, 1] if format == "apertium" else [4, 1])


@seeds(50)
@pytest.mark.parametrize("format", NOTATIONS)
def test_any_text_stays_text(format, seed):
    rng = random.Random(seed)
    form, lemma = ("a" + "".join(rng.choices('^$/<>[]{}@*+\\" #é;', k=6)) + "z" for _ in range(2))
    readings = (reading((lemma, "n pl")),)
    written = NOTATIONS[format].written(NOTATIONS[format].cohort(form, readings), [0], shows_form=True)
    assert words(written, format) == [(form, readings, ())]


@pytest.mark.skipif(not shutil.which("cg-conv"), reason="CG-3 isn't installed")
def test_the_two_formats_have_the_same_readings_as_cg_conv_finds():
    stream = "^del/de<pr>+el<det>/del<n>$ ^took out/take<vblex><past># out$ ^wug/*wug$"
    assert words(call("cg-conv", "-a", "-C", stdin=stream), "cg") == words(stream, "apertium")


@pytest.mark.parametrize(
    ("format", "text", "message"),
    [
        ("apertium", "^a/a<n>$\n  ^b/b<n> ^c/c<n>$", r"line 2, column 3: this word has no \$"),
        ("apertium", "^a/a<n>$ ^b/b<n>", r"line 1, column 10: this word has no \$"),
        ("apertium", "^a/a<n>\0$", r"line 1, column 1: this word has no \$"),
        ("apertium", "\n^a/a<n>$ [never closed", r"line 2, column 10: this blank has no \]"),
        ("apertium", "^a/a<n>$ ^b<n>$", "column 10: 'b<n>' isn't a form with its readings"),
        ("apertium", "^a/a<n>/$", "column 1: .* has an empty form or reading"),
        ("apertium", "^a/a<n$", "column 1: a tag in 'a<n' is empty or has no >"),
        ("apertium", "^a/a<n>$\n^\udcff/b<n>$", "line 2: this isn't utf-8 text"),
        ("apertium", 'title\n"<a>"\n\t"a" n\n', "line 2: .* Give --format cg"),
        ("cg", "^a/a<n>$\n", "line 1: .* Give --format apertium"),
        ("cg", '"<a>"\n\t"a" n\n"<b\n', 'line 3, column 1: this word has no >"'),
        ("cg", '"<a>"\n\t"a n\n', "line 2, column 2: this reading's lemma has no closing"),
        ("cg", '"<a>"\n"a" n\n', "line 2, column 1: this looks like a reading, but isn't indented"),
    ],
)
def test_a_malformed_stream_is_an_error_with_its_place(format, text, message):
    for parts in ([text], [text[:7], text[7:]]):
        with pytest.raises(InputError, match=f"^in, .*{message.removeprefix('line ')}"):
            read(parts, format)


def test_a_word_that_never_ends_is_refused_without_reading_on(monkeypatch):
    monkeypatch.setattr("fstmorph.text.streams.apertium.MAX_COHORT_CHARACTERS", 100)
    with pytest.raises(InputError, match=r"no \$ at its end"):
        read(chain(["^a"], repeat("b" * 30)), "apertium")
