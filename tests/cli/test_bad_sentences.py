"""A bad sentence stops a job after all that came before it, or with --keep-going is passed through."""

import gzip
import json
from pathlib import Path

import pytest

from tests.support.processes import WORKER_COUNTS


@pytest.mark.parametrize("workers", WORKER_COUNTS)
def test_a_bad_sentence_stops_the_job_and_what_is_finished_stays(run, fails, written, workers):
    source = written("in.txt", "two {cat} sit\nfine\n{open\ntwo {dog} sit\n")
    assert run("inflect", "-i", source, "--workers", workers).out == "two cats sit\nfine\n"
    target = written("out.txt.gz", "old")
    earlier_part = written("out.txt.gz.partial", "mine")
    message = fails("inflect", "-i", source, "-o", target, "--workers", workers)
    assert f"{source}, line 3" in message
    assert f"is in {earlier_part}1." in message
    assert gzip.decompress(Path(f"{earlier_part}1").read_bytes()) == b"two cats sit\nfine\n"
    assert (target.read_text(), earlier_part.read_text(), len([*source.parent.iterdir()])) == ("old", "mine", 4)


def test_what_came_before_a_broken_end_is_answered(run, written):
    whole = gzip.compress(b"".join(b"cats%d\n" % number for number in range(20_000)))
    result = run("lookup", "--no-guess", "-i", written("cut.txt.gz", whole[:-20]))
    assert (result.code, result.out[:10], result.out[-5:]) == (1, "cats0\t+?\n\n", "\t+?\n\n")
    assert "isn't a whole gzip file" in result.err
    assert run("tokenize", stdin=b"One. Two.\ncaf\xe9\n")[:2] == (1, "One .\nTwo .\n")


@pytest.mark.parametrize(
    ("command", "good", "bad"),
    [
        ("inflect", b"two {cat} sit\n", b"two {cat:Numbr=Plur}\r\n"),
        ("inflect", b"two {cat} sit\n", b"caf\xe9 {cat}\n"),
        ("inflect", b"two {cat} sit\n", b"{" + b"/".join(b"cat%d" % number for number in range(129)) + b"}\n"),
        ("inflect", b"two {cat} sit\n", b"a" * 1_200_000 + b"\n"),
        ("inflect --format tsv", b"two\t_\t_\n_\tcat\t_\n\n", b"two\t_\n\n"),
        ("analyze --input-format conllu", b"1\tcats" + b"\t_" * 8 + b"\n\n", b"# note\n2\tcats" + b"\t_" * 8 + b"\n\n"),
        ("reinflect cat:Number=Plur", b"The cat sleeps.\n", b"The dog sleeps.\n"),
    ],
    ids=["unknown feature", "bad bytes", "many alternatives", "long line", "short row", "wrong id", "no such word"],
)
def test_keep_going_passes_bad_sentences_through_and_counts_them(run, written, command, good, bad):
    source = written("in", good + bad + good + bad + good)
    target = written("out", "")
    good_output = run(*command.split(), stdin=good).out.encode()
    result = run(*command.split(), "-i", source, "-o", target, "--keep-going")
    assert (result.code, target.read_bytes()) == (0, bad.join([good_output] * 3))
    assert f"{source}, line " in result.err
    assert result.err.endswith("2 bad sentences were passed through unchanged\n")


@pytest.mark.slow
def test_keep_going_in_another_format_and_with_a_grammar(run, grammars, tmp_path):
    rows = run("inflect", "--format", "jsonl", "--keep-going", stdin="{open\ntwo {cat} sit\n").out.splitlines()
    assert [(answer["text"], "error" in answer) for answer in map(json.loads, rows)] == [
        ("{open", True),
        ("two cats sit", False),
    ]
    grammars("la").save(tmp_path)
    lines = ["{nemo9:Case=Gen}\n", "{rosa}\n", "{rosa:Case=Acc|Number=Sing}\n"]
    assert run("inflect", "-m", tmp_path, "--keep-going", stdin="".join(lines)).out == "".join(lines[:2]) + "rosam\n"
