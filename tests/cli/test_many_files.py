"""A job on many files, with a folder of outputs."""

import gzip
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from fstmorph.cli.jobs.looking_up import LookingUp
from tests.support import toy
from tests.support.processes import PATIENCE_SECONDS, WORKER_COUNTS

LOOKUP = "lookup", "--no-guess", "-i", "in", "-o", "out"
CITIES = "cities\tcity+NOUN|Number=Plur\n\n"
MICE = "mice\tmouse+NOUN|Number=Plur\n\n"
# The command, killed outright just before the nth file takes its name.
KILLED_COMMAND = """
import os, pathlib, signal, sys, fstmorph.cli
renames_left = int(sys.argv.pop(1))
def replace(draft, path):
    global renames_left
    renames_left -= 1
    if not renames_left:
        os.kill(os.getpid(), signal.SIGKILL)
    os.replace(draft, path)
pathlib.Path.replace = replace
fstmorph.cli.main()
"""


@pytest.fixture
def two_inputs(written, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written("in/a.txt", "cities\n")
    written("in/b.txt", "cities\n")


def rewrite_unnoticeably(path, old, new):
    """Change a file, and keep its size and its time."""
    status = path.stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert path.stat().st_size == status.st_size


@pytest.mark.parametrize("workers", WORKER_COUNTS)
def test_many_files_get_one_output_each_and_finished_ones_are_kept(run, written, tmp_path, workers):
    for number in range(8):
        written(f"in/{number}.txt", f"I saw {number} cats.")
    written("in/deep/a.TXT.gz", gzip.compress(b"Go."))
    written("in/.hidden", b"\xff")
    out = tmp_path / "in" / "out"
    command = "analyze", "-i", tmp_path / "in", "-o", out
    assert run(*command, "--workers", workers) == (0, "", "")
    assert (out / "3.conllu").read_text().replace("3.txt:", "") == run("analyze", stdin="I saw 3 cats.").out
    assert b"\tgo\t" in gzip.decompress((out / "deep" / "a.conllu.gz").read_bytes())
    written("in/1.txt", "A new text.")
    (out / "2.conllu").unlink()
    (out / "3.conllu").write_text("cut")
    assert run(*command, "--overwrite").err == "fstmorph: 6 of 9 files were finished already, and are kept\n"
    assert all(word in (out / f"{number}.conllu").read_text() for number, word in ((1, "new"), (2, "see"), (3, "see")))
    assert run(*command, "--by-line").err == ""


def test_many_files_are_refused_where_one_would_be_lost(fails, written, tmp_path):
    first = written("a.txt", "One.")
    second = written("a.conllu", toy.as_conllu(toy.sentences(3, 5)))
    assert "would replace this input" in fails("inflect", "-i", tmp_path, "-o", tmp_path)
    assert "would be written to a.conllu" in fails("analyze", "-i", tmp_path / "a.*", "-o", tmp_path / "out")
    assert "Name a folder" in fails("inflect", "-i", first, "-i", second)
    assert "no file to read" in fails("inflect", "-i", tmp_path / "*.tsv", "-o", tmp_path / "out")
    assert sorted(tmp_path.iterdir()) == [second, first]


@pytest.mark.usefixtures("two_inputs")
def test_the_outputs_of_a_pattern_may_lie_beside_its_files(run):
    command = "analyze", "-i", "in/*.txt", "-o", "in"
    assert run(*command) == (0, "", "")
    assert "\tcity\t" in Path("in/b.conllu").read_text()
    assert "2 of 2 files were finished already" in run(*command).err


def test_a_file_of_the_user_s_is_not_overwritten_unasked(run, fails, written, tmp_path):
    written("texts/0.txt", "Go.")
    source = written("texts/a.txt", "Cats sleep.")
    gold = written("gold/a.conllu", "a week's work")
    for given in (source.parent, source):
        message = fails("analyze", "-i", given, "-o", gold.parent)
        assert f"{gold}: an output would replace this file" in message
        assert "--overwrite" in message
        assert ([*gold.parent.iterdir()], gold.read_text()) == ([gold], "a week's work")
    assert run("analyze", "-i", source.parent, "-o", gold.parent, "--overwrite") == (0, "", "")
    assert "\tsleep\t" in gold.read_text()


@pytest.mark.usefixtures("two_inputs")
@pytest.mark.parametrize("options", [[], ["--weights"]], ids=["same job", "other job"])
def test_a_corrected_output_is_not_overwritten_unasked(run, fails, options):
    run(*LOOKUP)
    rewrite_unnoticeably(Path("out/b.txt"), "NOUN", "VERB")
    assert "b.txt: an output would replace this file" in fails(*LOOKUP, *options)
    assert Path("out/b.txt").read_text() == CITIES.replace("NOUN", "VERB")
    assert Path("out/a.txt").read_text() == CITIES


@pytest.mark.usefixtures("two_inputs")
def test_a_file_that_is_put_back_after_overwrite_is_the_user_s_again(run, fails, written):
    written("out/a.txt", "mine")
    assert run(*LOOKUP, "--overwrite").code == 0
    written("out/a.txt", "mine")
    assert "--overwrite" in fails(*LOOKUP)


@pytest.mark.usefixtures("two_inputs")
def test_a_link_in_the_way_is_the_user_s_and_all_such_files_are_named(fails, written):
    thesis = written("thesis.tex", "mine")
    written("out/a.txt", "")
    Path("out/b.txt").symlink_to(thesis)
    assert f"The same goes for {Path('out').resolve() / 'b.txt'}." in fails(*LOOKUP)
    assert thesis.read_text() == "mine"


@pytest.mark.usefixtures("two_inputs")
def test_a_file_that_is_saved_while_the_job_runs_is_not_overwritten(fails, written, monkeypatch):
    run_piece = LookingUp.run

    def run_while_the_user_saves(*arguments):
        written("out/a.txt", "mine")
        return run_piece(*arguments)

    monkeypatch.setattr(LookingUp, "run", run_while_the_user_saves)
    assert "--overwrite" in fails(*LOOKUP)
    assert Path("out/a.txt").read_text() == "mine"


@pytest.mark.usefixtures("two_inputs")
def test_files_are_compared_by_their_contents_and_not_their_times(run):
    run(*LOOKUP)
    shutil.copytree("out", "copy", copy_function=shutil.copy)
    rewrite_unnoticeably(Path("in/a.txt"), "cities", "mice  ")
    assert run(*LOOKUP[:-1], "copy").err == "fstmorph: 1 of 2 files were finished already, and are kept\n"
    assert Path("copy/a.txt").read_text() == MICE


@pytest.mark.usefixtures("two_inputs")
def test_a_folder_that_version_0_3_began_is_usable(run, fails, written):
    def write_with_old_stamp(name, stamp_name):
        status = written(f"out/{name}", "old output").stat()
        made_of = ["job", [7, 0], [status.st_size, status.st_mtime_ns]]
        stamp = {"made_of": made_of, "counts": {}, "unknown_features": [], "problems": []}
        written(f"out/.fstmorph/{stamp_name}.json", json.dumps(stamp))

    write_with_old_stamp("a.txt", "18b7cb099a9ea3f50ba899b5ba81e0d3")
    write_with_old_stamp("b.txt", "ffa0da5d885fba09d903c782713b6b09")
    corrected = written("out/b.txt", "corrected")
    assert f"{corrected}: an output would replace" in fails(*LOOKUP)
    corrected.unlink()
    assert run(*LOOKUP) == (0, "", "")
    assert Path("out/a.txt").read_text() == Path("out/b.txt").read_text() == CITIES


@pytest.mark.slow
@pytest.mark.usefixtures("two_inputs")
@pytest.mark.parametrize("has_earlier_outputs", [False, True])
@pytest.mark.parametrize("rename_number", [1, 2, 3])
def test_a_killed_run_can_be_repeated(run, rename_number, has_earlier_outputs):
    Path("out").mkdir()
    if has_earlier_outputs:
        run(*LOOKUP, "--weights")
    command = [sys.executable, "-c", KILLED_COMMAND, str(rename_number), *LOOKUP]
    assert subprocess.run(command, timeout=PATIENCE_SECONDS).returncode == -signal.SIGKILL
    assert run(*LOOKUP).code == 0
    assert {path.name: path.read_text() for path in Path("out").glob("*.txt")} == {"a.txt": CITIES, "b.txt": CITIES}


@pytest.mark.usefixtures("two_inputs")
def test_an_output_with_a_final_slash_is_a_folder_even_for_one_input(run, fails):
    assert "out/ is a folder" in fails("lookup", "cities", "-o", "out/")
    for name in ("a.txt", "b.txt"):
        assert run("lookup", "--no-guess", "-i", f"in/{name}", "-o", "out/").code == 0
    assert {path.name: path.read_text() for path in Path("out").glob("*.txt")} == {"a.txt": CITIES, "b.txt": CITIES}


@pytest.mark.usefixtures("two_inputs")
@pytest.mark.parametrize(
    ("given", "names"), [("in", ["a.txt", "b.txt"]), ("in/*", ["a.txt", "b.txt"]), ("in/*.partial", ["a.txt.partial"])]
)
def test_what_a_stopped_job_or_windows_left_in_a_folder_is_read_only_on_request(run, written, given, names):
    for name in ("a.txt.partial", "a.txt.partial1", "Thumbs.db", "desktop.ini", "~$a.txt"):
        written(f"in/{name}", "cities\n")
    assert run("lookup", "--no-guess", "-i", given, "-o", "out").code == 0
    assert sorted(path.name for path in Path("out").iterdir() if path.is_file()) == names
