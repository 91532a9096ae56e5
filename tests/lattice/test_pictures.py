"""Pictures, through the real Graphviz."""

import re
import shutil
from xml.etree import ElementTree

import pytest

import fstmorph
from fstmorph import DependencyError

needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz isn't installed")


def texts(svg):
    """Return the pieces of text that a picture shows."""
    return [node.text for node in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


@needs_graphviz
def test_a_lattice_shows_forms_tags_and_probabilities(run, english, tmp_path):
    assert run("lattice", "two {cat} {be} sitting", "--draw", tmp_path / "l.SVG")[:2] == (0, "")
    shown = " ".join(texts((tmp_path / "l.SVG").read_bytes()))
    first_choice = english.lattice("two {cat} {be} sitting").marginals().iloc[0]
    for text in ("cats", "are", "were", "NOUN Plur", f"{first_choice.probability:.2f}"):
        assert text in shown
    assert run("lattice", "two {cat}", "--draw", tmp_path / "l.png").code == 0
    assert (tmp_path / "l.png").read_bytes().startswith(b"\x89PNG")


def test_the_best_path_stands_out(english):
    lattice = english.lattice("two {cat} {be} sitting")
    thick_arcs = [line for line in lattice.to_dot().splitlines() if "penwidth" in line]
    bold_words = [re.search("<b>(.*?)</b>", arc)[1] for arc in thick_arcs]
    assert bold_words == lattice.viterbi().text.split()


@needs_graphviz
@pytest.mark.slow
def test_users_text_stays_text(english, written):
    words = ['a"b', "c\\N", "<script>x</script>", "&amp;", "]]>", "\\"]
    lattice = english.lattice(" ".join(f"{{{word.replace('/', '//')}:X}}" for word in words) + " \x01")
    svg = lattice._repr_mimebundle_()["image/svg+xml"]
    assert {*(slot.form for slot in lattice.viterbi().slots), "\\x01"} <= set(texts(svg))
    assert "<script" not in svg
    transducer = fstmorph.compile(written("g.xfst", 'regex %" %\\ "<b>":%&;')).transducers["grammar-generator"]
    assert {'"', "\\", "<b>:&"} <= set(texts(transducer._repr_mimebundle_()["image/svg+xml"]))


def test_a_large_transducer_is_refused_with_its_size_but_one_word_is_drawn(run, fails, english, tmp_path):
    arcs = english.transducers["grammar-generator"].arcs
    assert f"{len(arcs.finals):,} states and {len(arcs.inputs):,} arcs" in fails("draw", "-o", tmp_path / "t.dot")
    assert not list(tmp_path.iterdir())
    assert run("draw", "--which", "lexicon-analyzer", "--word", "mice", "-o", tmp_path / "t.dot").code == 0
    assert "+NOUN|Number=Plur" in (tmp_path / "t.dot").read_text("utf-8")


def test_a_word_s_part_holds_just_its_pairs(grammars):
    transducer = grammars("fi").transducers["grammar-generator"]
    expected = [(analysis, form) for analysis, form in transducer.pairs() if analysis.startswith("katu+")]
    assert sorted(transducer.part("katu").pairs()) == sorted(expected)
    assert transducer.part("kadussa").pairs() == [("katu+N+Sg+Ine", "kadussa")]
    assert transducer.part("kattu") is None


def test_without_graphviz_it_says_how_to_get_it(english, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    lattice = english.lattice("two {cat}")
    with pytest.raises(DependencyError, match="apt install graphviz"):
        lattice.draw(tmp_path / "l.svg")
    assert "apt install graphviz" in lattice._repr_mimebundle_()["text/plain"]
    lattice.draw(tmp_path / "l.dot")
    assert [path.name for path in tmp_path.iterdir()] == ["l.dot"]


def test_the_lattice_command_takes_one_line(fails, run):
    assert run("lattice", stdin="\ntwo {cat} sit\n").out.startswith("1\tcat\tcats\tNOUN|Number=Plur\t")
    assert "one line" in fails("lattice", stdin="two {cat}\nthree {dog}\n")
    assert "ends in .svg" in fails("lattice", "two {cat}", "--draw", "picture.jpeg")
