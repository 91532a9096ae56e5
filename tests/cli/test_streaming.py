"""Input that comes in pieces, from pipes and from files."""

import io
import os
import pty
import subprocess
import sys
import time

import pytest

from fstmorph.cli.jobs.feed import Feed
from fstmorph.runtime.files import lines_of
from fstmorph.text.corpus import Format
from tests.support import toy
from tests.support.processes import PATIENCE_SECONDS, WORKER_COUNTS, ask, started

TEMPLATES = "".join(f"{number} {{cat}} {{be}} with {{dog{'s' * (number % 7)}}} here.\n" for number in range(40))
TABLE = "A title\n\nForm;Lemma;Tag\n" + "two;_;_\n_;cat;_\nsit;_;_\n;;\n" * 20
INPUT_OF_COMMAND = {
    "inflect --nbest 2 --format jsonl": TEMPLATES,
    "inflect --format tsv": TABLE,
    "analyze --input-format tsv": TABLE,
    "analyze --input-format conllu": toy.as_conllu(toy.sentences(30, 5)),
    "analyze": "It rains. Dr. Li isn't\nhere, though.\r\n\r\nFine\n" * 20,
    "lookup": "cats\r\nzzz\n\nwent\n" * 30,
}


@pytest.mark.parametrize("workers", WORKER_COUNTS)
@pytest.mark.parametrize("command", INPUT_OF_COMMAND)
def test_neither_pieces_nor_workers_change_the_output(run, monkeypatch, command, workers):
    whole = run(*command.split(), stdin=INPUT_OF_COMMAND[command])
    assert whole.code == 0
    assert len(whole.err.splitlines()) == whole.err.count("the model's language") == ("conllu" in command)  # a toy's
    monkeypatch.setattr("fstmorph.cli.jobs.feed.BLOCK", 37)
    monkeypatch.setattr("fstmorph.cli.jobs.looking_up.PIECE_CHARACTERS", 90)
    monkeypatch.setattr("fstmorph.cli.jobs.looking_up.GUESSED_PIECE_CHARACTERS", 90)
    monkeypatch.setattr("fstmorph.cli.jobs.pieces.MOST_CHARACTERS", dict.fromkeys(Format, 90))
    monkeypatch.setattr("fstmorph.text.tokenizer.tokenizer.PIECE", 150)
    assert run(*command.split(), "--workers", workers, stdin=INPUT_OF_COMMAND[command]) == whole


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "question", "expected"),
    [
        ("inflect", "two {cat} sit\n", "two cats sit\n"),
        ("inflect --workers 2", "two {cat} sit\n", "two cats sit\n"),
        ("inflect --format tsv", "two\t_\t_\n_\tcat\t_\nsit\t_\t_\n\n", "sit\t_\t_\n\n"),
        ("lookup", "cities\n", "city+NOUN|Number=Plur\n\n"),
        ("tokenize --by-line", "It isn't. Go\n", "It is n't .\nGo\n"),
        ("analyze --format txt --by-line", "Cats\n", "Cats/cat+NOUN|Number=Plur\n"),
        ("reinflect cat:Number=Plur", "The cat sleeps.\n", "The cats sleep.\n"),
    ],
)
def test_a_line_that_is_piped_in_is_answered_at_once(command, question, expected):
    with started(*command.split()) as process:
        first = ask(process, question, expected)
        second = ask(process, question, expected)
    assert first == second


@pytest.mark.slow
def test_a_sentence_that_is_wrapped_is_whole_through_a_slow_pipe():
    with started("tokenize") as process:
        # More than a pipe holds, so that the command is reading by the time the sentence starts.
        process.stdin.write(b" " * 200_000 + b"Go.\n\nThe text is\n")
        time.sleep(0.5)
        output, _ = process.communicate(b"wrapped here.\n", timeout=PATIENCE_SECONDS)
    assert output == b"Go .\nThe text is wrapped here .\n"


@pytest.mark.parametrize("block_bytes", [1, 2, 3, 5, 8, 100])
def test_where_a_line_is_cut_does_not_depend_on_how_its_bytes_arrive(monkeypatch, block_bytes):
    monkeypatch.setattr("fstmorph.cli.jobs.feed.BLOCK", block_bytes)
    lines = ["caf\u00e9\r\n", "a\r", "\r\n", "long line\n", "\n", "last"]
    texts = Feed(io.BytesIO("".join(lines).encode()), "utf-8").texts()
    assert [line for text in texts for line in lines_of(text)] == lines


def test_a_pause_keeps_offsets_and_paragraphs(english):
    passages = english.tokenizer.passages(["One.\n", None, "\n", None, "Two.\n", None, "Three."], by_line=False)
    sentences = [sentence for passage in passages if passage for sentence in passage.sentences()]
    assert [sentence.words[0].start for sentence in sentences] == [0, 6, 11]
    assert [sentence.starts_paragraph for sentence in sentences] == [False, True, False]
    assert "".join(sentence.text for sentence in sentences) == "One.\n\nTwo.\nThree."


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 2])
def test_a_closed_pipe_ends_quietly(written, workers):
    with started("lookup", "-i", written("in.txt", "cats\n" * 200_000), "--workers", workers) as process:
        assert process.stdout.read(4) == b"cats"
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.slow
def test_a_terminal_gets_a_progress_bar(written):
    source = written("in.txt", "cats\n" * 50_000)
    screen, terminal = pty.openpty()
    code = "import fstmorph.cli, fstmorph.runtime.progress as bar; bar.SHORT_JOB_SECONDS = 0; fstmorph.cli.main()"
    command = [sys.executable, "-c", code, "lookup", "-i", source, "-o", source.with_name("out.txt")]
    subprocess.run(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}, check=True, timeout=PATIENCE_SECONDS)
    assert b"100%" in os.read(screen, 1 << 16)
