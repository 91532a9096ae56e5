"""Streaming, bad sentences, local workers and many files."""

import contextlib
import gzip
import json
import os
import pty
import random
import resource
import select
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import psutil
import pytest

import fstmorph
from fstmorph.cli.jobs import feed, pieces
from fstmorph.morphology.listing import Listing
from fstmorph.runtime import caching
from fstmorph.runtime.texts import LineCache, Texts
from fstmorph.text.corpus import Format
from tests.support import toy

COMMAND = [sys.executable, "-m", "fstmorph"]
LINES = "".join(f"{number} {{cat}} {{be}} with {{dog{'s' * (number % 7)}}} here.\n" for number in range(40))
CONLLU = toy.as_conllu(toy.sentences(30, 5))
TABLE = "A title\n\nForm;Lemma;Tag\n" + "two;_;_\n_;cat;_\nsit;_;_\n;;\n" * 20
CASES = {
    "inflect --nbest 2 --format jsonl": LINES,
    "inflect --format tsv": TABLE,
    "analyze --input-format tsv": TABLE,
    "analyze --input-format conllu": CONLLU,
    "analyze": "It rains. Dr. Li isn't\nhere, though.\r\n\r\nFine\n" * 20,
    "lookup": "cats\r\nzzz\n\nwent\n" * 30,
}


@contextlib.contextmanager
def started(*arguments, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | options
    with subprocess.Popen([*COMMAND, *map(str, arguments)], bufsize=0, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def answer(process, question, ending):
    process.stdin.write(question)
    found = b""
    while not found.endswith(ending):
        assert select.select([process.stdout], [], [], 120)[0], found
        found += (more := process.stdout.read(1 << 16))
        assert more
    return found.decode()


@pytest.mark.parametrize("command", CASES)
def test_neither_pieces_nor_workers_change_the_output(run, monkeypatch, command):
    whole = run(*command.split(), stdin=CASES[command])
    assert (whole.code, whole.err) == (0, "")
    monkeypatch.setattr(feed, "BLOCK", 37)
    monkeypatch.setattr("fstmorph.cli.jobs.looking_up.PIECE_CHARACTERS", 90)
    monkeypatch.setattr(pieces, "MOST_CHARACTERS", dict.fromkeys(Format, 90))
    monkeypatch.setattr("fstmorph.text.tokenizer.tokenizer.PIECE", 150)
    assert run(*command.split(), stdin=CASES[command]) == whole
    assert run(*command.split(), "--workers", 2, stdin=CASES[command]) == whole


@pytest.mark.parametrize(
    ("command", "question", "expected"),
    [
        ("inflect", "two {cat} sit\n", "two cats sit\n"),
        ("inflect --workers 2", "two {cat} sit\n", "two cats sit\n"),
        ("inflect --format tsv", "two\t_\t_\n_\tcat\t_\nsit\t_\t_\n\n", "sit\t_\t_\n\n"),
        ("lookup", "cities\n", "city+NOUN|Number=Plur\n\n"),
        ("tokenize", "It isn't. Go\n", "It is n't .\nGo\n"),
        ("analyze --format txt", "Cats\n", "Cats/cat+NOUN|Number=Plur\n"),
        ("reinflect cat:Number=Plur", "The cat sleeps.\n", "The cats sleep.\n"),
    ],
)
def test_a_line_that_is_piped_in_is_answered_at_once(command, question, expected):
    with started(*command.split()) as process:
        first, second = (answer(process, question.encode(), expected.encode()) for _ in range(2))
    assert first == second


def test_a_pause_keeps_offsets_and_paragraphs(english):
    passages = english.tokenizer.passages(["One.\n", None, "\n", None, "Two.\n", None, "Three."], by_line=False)
    found = [own for passage in passages if passage for own in passage.sentences()]
    assert [(own.words[0].start, own.starts_paragraph) for own in found] == [(0, False), (6, True), (11, False)]
    assert "".join(own.text for own in found) == "One.\n\nTwo.\nThree."


@pytest.mark.parametrize("workers", [1, 2])
def test_a_bad_sentence_stops_the_job_and_what_is_finished_stays(run, fails, written, workers):
    source = written("in.txt", "two {cat} sit\nfine\n{open\ntwo {dog} sit\n")
    assert run("inflect", "-i", source, "--workers", workers).out == "two cats sit\nfine\n"
    target, other = written("out.txt.gz", "old"), written("out.txt.gz.partial", "mine")
    message = fails("inflect", "-i", source, "-o", target, "--workers", workers)
    assert f"{source}, line 3" in message
    assert f"is in {other}1." in message
    assert gzip.decompress(Path(f"{other}1").read_bytes()) == b"two cats sit\nfine\n"
    assert (target.read_text(), other.read_text(), len([*source.parent.iterdir()])) == ("old", "mine", 4)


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
        ("inflect", b"two {cat} sit\n", b"{a/b} " * 8 + b"\n"),
        ("inflect", b"two {cat} sit\n", b"a" * 1_200_000 + b"\n"),
        ("inflect --format tsv", b"two\t_\t_\n_\tcat\t_\n\n", b"two\t_\n\n"),
        ("analyze --input-format conllu", b"1\tcats" + b"\t_" * 8 + b"\n\n", b"# note\n2\tcats" + b"\t_" * 8 + b"\n\n"),
        ("reinflect cat:Number=Plur", b"The cat sleeps.\n", b"The dog sleeps.\n"),
    ],
    ids=range(7),
)
def test_keep_going_passes_bad_sentences_through_and_counts_them(run, written, command, good, bad):
    source, target = written("in", good + bad + good + bad + good), written("out", "")
    result, done = (
        run(*command.split(), "-i", source, "-o", target, "--keep-going"),
        run(*command.split(), stdin=good).out,
    )
    assert (result.code, target.read_bytes()) == (0, bad.join([done.encode()] * 3))
    assert f"{source}, line " in result.err
    assert result.err.endswith("2 bad sentences were passed through unchanged\n")


def test_keep_going_in_another_format_and_with_a_grammar(run, grammars, tmp_path):
    rows = run("inflect", "--format", "jsonl", "--keep-going", stdin="{open\ntwo {cat} sit\n").out.splitlines()
    assert [(own["text"], "error" in own) for own in map(json.loads, rows)] == [
        ("{open", True),
        ("two cats sit", False),
    ]
    grammars("la").save(tmp_path)
    lines = ["{nemo9:Case=Gen}\n", "{rosa}\n", "{rosa:Case=Acc|Number=Sing}\n"]
    assert run("inflect", "-m", tmp_path, "--keep-going", stdin="".join(lines)).out == "".join(lines[:2]) + "rosam\n"


@pytest.mark.parametrize("workers", [1, 2])
def test_a_closed_pipe_ends_quietly(written, workers):
    with started("lookup", "-i", written("in.txt", "cats\n" * 200_000), "--workers", workers) as process:
        assert process.stdout.read(4) == b"cats"
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_full_disk_leaves_no_file(written):
    source = written("in.txt", "cats\n" * 400_000)
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3_000_000, 3_000_000))  # noqa: E731
    with started("lookup", "-i", source, "-o", source.with_name("out.txt"), preexec_fn=limit) as process:
        assert b"out.txt: cannot be written" in process.stderr.read()
    assert [*source.parent.iterdir()] == [source]


def test_a_dead_worker_gives_one_message_and_no_finished_file(tmp_path):
    with started("lookup", "--workers", 2, "-o", tmp_path / "out.txt") as process:
        process.stdin.write(b"cats\n" * 30_000)  # more than a pipe holds, so this returns once the work is under way
        psutil.Process(process.pid).children()[0].kill()
        with contextlib.suppress(BrokenPipeError):
            for _ in range(1000):
                process.stdin.write(b"cats\n" * 30_000)
        errors = process.communicate(timeout=60)[1].decode()
    assert errors.startswith("fstmorph: error: a worker died")
    assert errors.count("\n") == 1
    assert {path.name for path in tmp_path.iterdir()} <= {"out.txt.partial"}


def test_workers_end_with_their_parent():
    with started("lookup", "--workers", 2) as process:
        answer(process, b"cats\n", b"\n\n")
        children = psutil.Process(process.pid).children()
        process.kill()
        assert (len(children), process.stdout.read()) == (2, b"")  # the pipe ends once nobody holds it


def test_a_terminal_gets_a_progress_bar(written):
    source, (ours, theirs) = written("in.txt", "cats\n" * 50_000), pty.openpty()
    code = (
        "import fstmorph.cli, fstmorph.runtime.progress; fstmorph.runtime.progress.SHORT_JOB = 0; fstmorph.cli.main()"
    )
    command = [sys.executable, "-c", code, "lookup", "-i", source, "-o", source.with_name("out.txt")]
    subprocess.run(command, stderr=theirs, env={"TERM": "xterm"}, check=True, timeout=120)
    assert b"100%" in os.read(ours, 1 << 16)


@pytest.mark.parametrize("workers", [1, 2])
def test_many_files_get_one_output_each_and_finished_ones_are_kept(run, written, tmp_path, workers):
    for number in range(8):
        written(f"in/{number}.txt", f"I saw {number} cats.")
    written("in/deep/a.TXT.gz", gzip.compress(b"Go."))
    written("in/.hidden", b"\xff")
    out = tmp_path / "in" / "out"
    command = "analyze", "-i", tmp_path / "in", "-o", out, "--workers", workers
    assert run(*command) == (0, "", "")
    assert (out / "3.conllu").read_text() == run("analyze", stdin="I saw 3 cats.").out
    assert b"\tgo\t" in gzip.decompress((out / "deep" / "a.conllu.gz").read_bytes())
    written("in/1.txt", "A new text.")
    (out / "2.conllu").unlink()
    (out / "3.conllu").write_text("cut")
    assert run(*command[:-2]).err == "fstmorph: 6 of 9 files were finished already, and are kept\n"
    assert all(word in (out / f"{number}.conllu").read_text() for number, word in ((1, "new"), (2, "see"), (3, "see")))
    assert run(*command[:-2], "--by-line").err == ""


def test_many_files_are_refused_where_one_would_be_lost(fails, written, tmp_path):
    first, second = written("a.txt", "One."), written("a.conllu", CONLLU)
    assert "would replace this input" in fails("inflect", "-i", tmp_path, "-o", tmp_path)
    assert "would be written to a.conllu" in fails("analyze", "-i", tmp_path / "a.*", "-o", tmp_path / "out")
    assert "Name a folder" in fails("inflect", "-i", first, "-i", second)
    assert "no file to read" in fails("inflect", "-i", tmp_path / "*.tsv", "-o", tmp_path / "out")
    assert sorted(tmp_path.iterdir()) == [second, first]


@pytest.mark.parametrize("name", ["english", "toy", "fi", "tr", "en"])
@pytest.mark.parametrize("guesses", [True, False])
def test_lookup_in_bulk_equals_lookup_one_by_one(english, toy_model, grammars, name, guesses):
    morphology = ({"english": english, "toy": toy_model}.get(name) or grammars(name)).morphology
    words = [
        "",
        "s",
        "cats",
        "geese",
        "Blicked",
        "mys",
        "kadussa",
        "kädessä",
        "ka\u0308dessa\u0308",
        "evde",
        "ж+N",
        "\0",
    ]
    analyses = [own.analysis for word in words for own in morphology.look_up_form(word)[:3]]
    for generates, queries in ((False, words), (True, [*analyses, *words])):
        listing = Listing(morphology, generates, guesses, with_weights=False)
        look_up = morphology.look_up_analysis if generates else morphology.look_up_form
        expected = [listing._laid_out(query, look_up(query, guesses)) for query in queries]
        for some in (slice(None), slice(7), slice(0), *(slice(at, at + 1) for at in range(len(queries)))):
            points, bounds = listing.of(Texts.of(queries[some]))
            assert [points[start:stop].tobytes().decode() for start, stop in pairwise(bounds)] == expected[some]


@pytest.mark.parametrize("seed", range(20))
def test_cached_lines_are_split_and_stripped_as_python_does(seed, monkeypatch):
    monkeypatch.setattr("fstmorph.runtime.texts.CACHED_BYTES", 300)
    choose = random.Random(seed)
    cache = LineCache(lambda lines: Texts.of([f"<{own}>" for own in lines.strings()]).encoded())
    for text in ("".join(choose.choices("aaé😀\0 \t\u3000\x85\r\n\n", k=choose.randint(0, 60))) for _ in range(30)):
        lines = [line.strip() for line in feed.lines_of(text)]
        expected = "".join(f"<{own}>" for own in lines) if max(map(len, lines), default=0) <= 9 else None
        assert cache.answers(text, 9) == expected


def test_a_full_cache_keeps_what_was_just_asked_for():
    asked = []
    memo = caching.Memo(lambda keys: asked.extend(keys) or map(str.upper, keys), room=3)
    assert [memo.all(list(keys)) for keys in ("abca", "ad", "abd")] == [list("ABCA"), list("AD"), list("ABD")]
    assert "".join(asked) == "abcdb"


def test_threads_share_one_model(english):
    def work(model, number):
        text = f"Two blick{'abc'[number % 3]}{number}s weren't here. They ran."
        return model.inflect(LINES.splitlines()[number::8]), model.analyze(text), model.lookup(f"w{number}ing")

    shared = fstmorph.load()
    shared.morphology.forms._room = 20
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            found = list(pool.map(work, [shared] * 16, range(16)))
    finally:
        sys.setswitchinterval(interval)
    assert found == [work(english, number) for number in range(16)]


def test_running_a_model_on_the_cpu_loads_no_torch(python):
    code = "import sys, fstmorph; m = fstmorph.load(); m.inflect('a {blick}'); m.analyze('Go'); print(*sys.modules)"
    assert {"numba", "torch"} & set(python(code).split()) == {"numba"}
