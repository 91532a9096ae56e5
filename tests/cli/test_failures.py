"""A command that fails gives one message, and leaves no half-written file."""

import resource
import signal

import pytest

from tests.support.processes import MANY_QUERIES, PATIENCE_SECONDS, heed_interrupts, started

CORPUS_WITH_SLOT = "# sent_id = 1\n1\ttwo\t_\t_\t_\t_\t2\tnummod\t_\t_\n2\t_\tcat\t_\t_\t_\t0\troot\t_\t_\n\n"


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["inflect"], b"fine\ntwo {cat\n", "line 2, column 5: this brace is left open"),
        (["inflect"], "caf\xe9\n".encode("latin-1"), "line 1: this isn't UTF-8"),
        (["inflect"], "two {cat}\n".encode("utf-16"), "--encoding"),
        (["inflect", "--encoding", "klingon"], b"a", "unknown encoding"),
        (["inflect"], CORPUS_WITH_SLOT, "Use --format conllu"),
        (["inflect", "-i", "missing.txt"], b"", "missing.txt: cannot be read"),
        (["inflect", "a", "-i", "a.txt"], b"", "Give one of them"),
        (["inflect", "a", "-m", "missing"], b"", "no such model folder"),
        (["inflect", "a", "-o", "missing/out.txt"], b"", "cannot be written"),
        (["inflect", "{a}", "--device", "abacus"], b"", "cannot use the device"),
        (["evaluate", "-", "--hide", "some"], b"", "Choose each or all"),
        (["evaluate", "-"], CORPUS_WITH_SLOT, "line 1: the gold corpus has slots"),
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


def test_a_failed_run_leaves_the_output_whole(fails, tmp_path):
    path = tmp_path / "text.txt"
    path.write_text("two {cat} sit\n")
    fails("inflect", "-o", path, stdin="{open\n")
    assert (path.read_text(), [*tmp_path.iterdir()]) == ("two {cat} sit\n", [path])


@pytest.mark.slow
@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_the_output_whole(tmp_path, signal_number):
    path = tmp_path / "out.txt"
    path.write_text("old")
    with started("lookup", "-o", path, preexec_fn=heed_interrupts) as process:
        process.stdin.write(MANY_QUERIES)
        process.send_signal(signal_number)
        _, errors = process.communicate(timeout=PATIENCE_SECONDS)
    assert process.returncode != 0
    assert b"Traceback" not in errors
    assert (path.read_text(), [*tmp_path.iterdir()]) == ("old", [path])


@pytest.mark.slow
def test_a_full_disk_leaves_no_file(written):
    source = written("in.txt", "cats\n" * 400_000)

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3_000_000, 3_000_000))

    with started("lookup", "-i", source, "-o", source.with_name("out.txt"), preexec_fn=limit_file_size) as process:
        assert b"out.txt: cannot be written" in process.stderr.read()
    assert [*source.parent.iterdir()] == [source]
