"""Trees and lines stay in step around empty sentences."""

import itertools

import pytest

from fstmorph.trees import read_pairs
from tests.support import toy_trees

PARSED = """\
(ROOT (S (NP (DT The) (NN-GUESS cat)) (VP (VBZ-GUESS sleeps)) (. .)))

(ROOT (S (NP (DT The) (NN-GUESS dog)) (VP (VBZ-GUESS runs)) (. .)))
(ROOT (S (NP (DT The) (NN-GUESS man)) (VP (VBZ-GUESS eats)) (. .)))
"""
COPYING_RULES = "start (ROOT $clause) -> (ROOT $clause)\n"


def words_of(run, trees):
    result = run("trees", "words", "--trees", stdin=trees)
    assert result.code == 0
    return result.out.splitlines()


@pytest.mark.parametrize("line_end", ["\n", "\r\n", " \n"])
def test_a_blank_second_line_is_an_empty_sentence(run, line_end):
    trees = PARSED.replace("\n", line_end)
    assert words_of(run, trees) == ["the cat sleeps .", "", "the dog runs .", "the man eats ."]


@pytest.mark.parametrize("line_count", range(1, 6))
def test_a_parser_s_output_gives_a_line_for_each_line_wherever_the_blank_ones_are(run, line_count):
    for words in itertools.product(["", "x"], repeat=line_count):
        trees = "".join(f"(ROOT (A {word}))\n" if word else "\n" for word in words)
        assert words_of(run, trees) == list(words)


@pytest.mark.parametrize(
    ("trees", "lines"),
    [
        ("(S (A x))\n\n(S (A y))\n", ["x", "", "y"]),
        ("\n(S (A x))\n\n(S (A y))\n(S (A z))\n\n", ["", "x", "", "y", "z", ""]),
        ("(S (A x))\n(S (-NONE- *))\n(S (A z))\n", ["x", "", "z"]),
        ("(S\n (A x))\n\n(S\n (-NONE- *))\n\n(S (A z))\n", ["x", "", "z"]),
        ("(S (A x))\n(S (A y))\n(S\n\n (A z))\n", ["x", "y", "z"]),
        ("(ROOT (A x))\n\n(ROOT (A y))\n\n(ROOT\n (A z))\n\n", ["x", "y", "z"]),
        ("\n( (S\n (A x)))\n( (S (A y)))\n\n", ["x", "y"]),
        ("( (S (A x)))\n\n( (S (A y)))\n\n( (S (A z)))\n\n", ["x", "y", "z"]),
    ],
    ids=["two trees", "at the ends", "only a trace", "long trace", "inside", "indented", "Penn", "spaced Penn"],
)
def test_blank_lines_are_gaps_unless_they_part_the_trees(run, trees, lines):
    assert words_of(run, trees) == lines


def test_a_file_that_may_only_be_spaced_is_kept_in_step_with_a_notice(run, monkeypatch):
    monkeypatch.setattr("fstmorph.trees.gaps.MOST_ENTRIES_HELD", 7)
    result = run("trees", "words", "--trees", stdin="(ROOT (A x))\n\n" * 10)
    assert result.out == "x\n\n" * 10
    assert "10 blank lines were kept as empty sentences" in result.err
    assert run("trees", "words", "--trees", stdin=PARSED).err == ""


def test_the_pairs_of_a_corpus_stay_in_step(written):
    source = written("source", "katze\nvogel\nhund\nmann\n")
    pairs = read_pairs(source, written("trees", PARSED), written("links", "0-1\n\n0-1\n0-1\n"))
    assert [(*pair.words, pair.tree.words()[1]) for pair in pairs] == [
        ("katze", "cat"),
        ("hund", "dog"),
        ("mann", "man"),
    ]


def test_transform_keeps_blank_lines(run, written):
    result = run("trees", "transform", written("copy.rules", COPYING_RULES), stdin=PARSED)
    assert result.out == "The cat sleeps.\n\nThe dog runs.\nThe man eats.\n"


@pytest.mark.slow
def test_every_command_on_text_keeps_its_blank_lines(run, written, tmp_path):
    parser = tmp_path / "parser"
    assert run("trees", "train", toy_trees.write(tmp_path) / "train.ptb", "-o", parser, "--plain").code == 0
    text = "\nThe cat helps the dog.\n\nThe dog helps the cat.\n\n"
    trees = run("trees", "parse", "-m", parser, stdin=text).out
    assert words_of(run, trees) == run("trees", "words", stdin=text).out.splitlines()
    assert run("trees", "transform", written("copy.rules", COPYING_RULES), "-m", parser, stdin=text).out == text
