import gzip
import json
import signal
import subprocess
import sys

import conllu
import pytest

SLOTTED = (
    "# sent_id = 1\n"
    "1\ttwo\t_\t_\t_\t_\t2\tnummod\t_\t_\n"
    "2\t_\tcat\t{upos}\tNNS\t{feats}\t3\tnsubj\t_\tMine=Yes\n"
    "3\tsleep\tsleep\tVERB\t_\t_\t0\troot\t_\t_\n\n"
)


def test_lines_stay_lines(run):
    assert run("inflect", stdin="two {cat} sit\n\nthree {dog} sit\n") == (0, "two cats sit\n\nthree dogs sit\n", "")


def test_conllu_changes_only_in_the_slot_s_form_and_tag(run, tmp_path):
    source, target = tmp_path / "in.conllu", tmp_path / "out.conllu.gz"
    source.write_text(SLOTTED.format(upos="_", feats="_"))
    assert run("inflect", "-i", source, "-o", target) == (0, "", "")
    expected = SLOTTED.format(upos="NOUN", feats="Number=Plur").replace("2\t_\tcat", "2\tcats\tcat")
    assert gzip.decompress(target.read_bytes()).decode() == expected


def test_a_corpus_slot_with_an_unknown_feature_gets_the_nearest_form_and_is_counted(run):
    result = run("inflect", "--format", "conllu", stdin=SLOTTED.format(upos="NOUN", feats="Case=Erg|Number=Plur"))
    assert "2\tcats\tcat\tNOUN\tNNS\tCase=Erg|Number=Plur\t3\tnsubj\t_\tMine=Yes|NearestTag=Yes\n" in result.out
    assert "1 of 1 slots had an unknown feature (Case=Erg)" in result.err


def test_a_table(run):
    result = run(
        "inflect", "--format", "tsv", stdin="two\t_\t_\n_\tcat\t_\nsit\t_\t_\n\n_\tgo\tTense=Past|VerbForm=Fin\n"
    )
    assert result.out.startswith("two\t_\t_\ncats\tcat\tNOUN|Number=Plur\nsit\t_\t_\n\nwent\tgo\tVERB|")


def test_text_to_conllu(run):
    first, second = conllu.parse(run("inflect", "Two {cat} sit. They don't care.", "--format", "conllu").out)
    assert (first.metadata["text"], second.metadata["text"]) == ("Two cats sit.", "They don't care.")
    assert (first[1]["form"], first[1]["lemma"], first[1]["feats"]) == ("cats", "cat", {"Number": "Plur"})
    assert first[2]["misc"] == {"SpaceAfter": "No"}


def test_nbest_as_text_and_as_json(run):
    arguments = "inflect", "two {cat} {be} sitting", "--nbest", 3
    rows = [line.split("\t") for line in run(*arguments).out.strip().split("\n")]
    listed = json.loads(run(*arguments, "--format", "jsonl").out)["nbest"]
    assert [text for _, text in rows] == [found["text"] for found in listed]
    assert [float(value) for value, _ in rows] == pytest.approx([found["probability"] for found in listed], rel=1e-3)
    assert {text for _, text in rows[:2]} == {"two cats are sitting", "two cats were sitting"}


def test_lookup_reads_as_flookup(run, toy_folder):
    analysis = "mus+NOUN|Case=Nom|Number=Plur"
    assert run("lookup", "-m", toy_folder, "--no-guess", stdin="mys\r\nzzz\n").out == f"mys\t{analysis}\n\nzzz\t+?\n\n"
    generated = run("lookup", "-m", toy_folder, "--generate", analysis, "mus+Pl").out
    assert generated == f"{analysis}\tmys\n\nmus+Pl\t+?\n\n"


def test_paradigm(run, toy_folder):
    rows = [line.split("\t") for line in run("paradigm", "mus", "Case=Nom", "-m", toy_folder).out.splitlines()]
    assert sorted(rows) == [
        ["mus", "NOUN|Case=Nom|Number=Sing", "1.00", "lexicon"],
        ["mys", "NOUN|Case=Nom|Number=Plur", "1.00", "lexicon"],
    ]


def test_train_then_info(run, treebank, tmp_path):
    corpus, dev = treebank / "xx_toy-ud-test.conllu", treebank / "xx_toy-ud-dev.conllu"
    trained = run("train", corpus, "--dev", dev, "-o", tmp_path / "a" / "xx", "--epochs", 2, "--seed", 7)
    assert (trained.code, trained.out) == (0, "")
    assert "epoch 2/2" in trained.err
    facts = json.loads(run("info", "-m", tmp_path / "a" / "xx", "--format", "json").out)
    assert (facts["name"], facts["training"]["seed"], facts["format_version"]) == ("xx", 7, 3)
    assert facts["features"]["Number"] == ["Plur", "Sing"]


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["inflect"], b"fine\ntwo {cat\n", "line 2, column 5: this brace is left open"),
        (["inflect"], "caf\xe9\n".encode("latin-1"), "line 1: this isn't UTF-8"),
        (["inflect"], "two {cat}\n".encode("utf-16"), "--encoding"),
        (["inflect", "--encoding", "klingon"], b"a", "unknown encoding"),
        (["inflect"], SLOTTED.format(upos="_", feats="_"), "Use --format conllu"),
        (["inflect", "-i", "missing.txt"], b"", "missing.txt: cannot be read"),
        (["inflect", "a", "-i", "a.txt"], b"", "Give one of them"),
        (["inflect", "a", "-m", "missing"], b"", "no such model folder"),
        (["inflect", "a", "-o", "missing/out.txt"], b"", "cannot be written"),
        (["inflect", "{a}", "--device", "abacus"], b"", "cannot use the device"),
        (["evaluate", "-", "--hide", "some"], b"", "Choose each or all"),
        (["evaluate", "-"], SLOTTED.format(upos="_", feats="_"), "line 1: the gold corpus has slots"),
        (["paradigm", " "], b"", "the lemma is empty"),
        (["paradigm", "cat", "Numbr=Plur"], b"", "Did you mean Number?"),
        (["train", "missing.conllu", "-o", "model"], b"", "missing.conllu: cannot be read"),
    ],
)
def test_bad_input_gives_one_message(fails, tmp_path, monkeypatch, arguments, stdin, message):
    monkeypatch.chdir(tmp_path)
    assert message in fails(*arguments, stdin=stdin)
    assert not [*tmp_path.iterdir()]


def test_train_refuses_a_used_folder_before_it_reads_the_corpus(fails, tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    assert "isn't a model" in fails("train", "missing.conllu", "-o", tmp_path)


def test_a_failed_run_leaves_the_output_whole_and_a_good_one_may_replace_its_input(run, fails, tmp_path):
    path = tmp_path / "text.txt"
    path.write_text("two {cat} sit\n")
    fails("inflect", "-o", path, stdin="{open\n")
    assert (path.read_text(), [*tmp_path.iterdir()]) == ("two {cat} sit\n", [path])
    run("inflect", "-i", path, "-o", path)
    assert path.read_text() == "two cats sit\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_the_output_whole(tmp_path, number):
    path = tmp_path / "out.txt"
    path.write_text("old")
    command = [sys.executable, "-m", "fstmorph", "lookup", "-o", path]
    options = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    # A shell makes its background jobs ignore SIGINT, and their children inherit that.
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL), **options) as process:
        process.stdin.write(b"cats\n" * 30_000)  # more than a pipe holds, so this returns once the work is under way
        process.send_signal(number)
        errors = process.communicate(timeout=60)[1]
    assert process.returncode != 0
    assert b"Traceback" not in errors
    assert (path.read_text(), [*tmp_path.iterdir()]) == ("old", [path])


def test_help_loads_no_heavy_library(python):
    code = """
import sys, fstmorph.cli
fstmorph.cli.app(["inflect", "--help"], standalone_mode=False)
print(sorted({"torch", "pandas", "pynini", "numba"} & set(sys.modules)))
"""
    output = python(code)
    assert "--nbest" in output
    assert output.endswith("[]\n")
