"""An export never costs users a file, and a killed one can be repeated."""

import itertools
import multiprocessing
import os
import signal
import subprocess
import sys

import pytest

import fstmorph
from fstmorph import OutputError
from fstmorph.exporting import formats
from fstmorph.exporting.destination import CHECKSUMS, drafted
from fstmorph.exporting.readme import README, TITLE
from fstmorph.runtime.guard import guarding_inputs, note_input
from tests.support.tools import shell

# Most tests write these in place of a model's files, which is much quicker.
FOR_FOMA = {README: f"{TITLE}foma\n", "generator.att": "foma's text", "generator.bin": "foma's binary"}
FOR_HFST = {README: f"{TITLE}hfst\n", "generator.att": "HFST's text", "generator.hfst": "HFST's binary"}

# Python's audit events for all that can change a folder.
FILE_EVENTS = {"open", "os.mkdir", "os.rename", "os.remove", "os.rmdir"}
KILLED_WHILE_WRITING = """
import os, signal
from fstmorph.cli import main
from fstmorph.exporting import formats
formats.foma_binary = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
main()
"""


def put(files, folder, overwrite=False):
    with drafted(folder, overwrite) as draft:
        for name, text in files.items():
            (draft / name).write_text(text, "utf-8")


def texts_in(folder):
    """Return all that is in a folder but the checksums. It fails on a folder within, such as a draft."""
    return {path.name: path.read_text("utf-8") for path in folder.iterdir() if path.name != CHECKSUMS}


def bytes_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.mark.slow
def test_a_malformed_sentence_leaves_nothing_behind(fails, written, tmp_path, out):
    sentences = written("in/sentences.txt", "two {cat}\ntwo {cat\n")
    assert "line 2" in fails("export", "--for", "kaldi", "-o", out, "--lattices", sentences)
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


@pytest.mark.slow
def test_a_full_disk_leaves_the_earlier_export_as_it_was(awkward_model, out, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    fstmorph.export(awkward_model, "foma", out)
    before = bytes_in(out)
    monkeypatch.setattr(formats, "hfst_binary", full_disk)
    with pytest.raises(OutputError, match="No space left"):
        fstmorph.export(awkward_model, "hfst", out)
    assert bytes_in(out) == before


@pytest.mark.slow
def test_a_corrected_export_is_replaced_only_when_asked(awkward_model, fails, tmp_path, out):
    awkward_model.save(tmp_path / "model")
    fstmorph.export(awkward_model, "foma", out)
    as_exported = bytes_in(out)
    with (out / "generator.att").open("a") as stream:
        stream.write("0\t1\tq\tq\n")
    as_corrected = bytes_in(out)

    message = fails("export", "-m", tmp_path / "model", "--for", "foma", "-o", out)
    assert "generator.att" in message
    assert "--overwrite" in message
    assert bytes_in(out) == as_corrected
    fstmorph.export(awkward_model, "foma", out, overwrite=True)
    assert bytes_in(out) == as_exported


def test_a_command_does_not_export_over_a_file_that_it_reads(out):
    put(FOR_FOMA, out)
    with guarding_inputs():
        note_input(out / "generator.att")
        with pytest.raises(OutputError, match="would replace this input"):
            put(dict.fromkeys(FOR_FOMA, "new"), out, overwrite=True)
    assert (out / "generator.att").read_text() == FOR_FOMA["generator.att"]


def test_only_an_earlier_export_s_files_are_replaced_and_removed(out):
    put(FOR_FOMA, out)
    (out / "notes.txt").write_text("Mine")
    (out / "generator.att").unlink()
    put(FOR_HFST, out)
    assert texts_in(out) == FOR_HFST | {"notes.txt": "Mine"}
    assert shell(f"sha256sum --check {CHECKSUMS}", out).count(": OK") == len(FOR_HFST)


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_folder_of_other_things_is_refused(written, out, overwrite):
    written("out/README.md", "Mine")
    with pytest.raises(OutputError, match="isn't an earlier export"):
        put(FOR_FOMA, out, overwrite)
    assert bytes_in(out) == {README: b"Mine"}


@pytest.mark.parametrize("name", [".gitkeep", ".DS_Store", ".fstmorph-0123456789ab.tmp"])
def test_a_folder_with_only_hidden_files_counts_as_empty(written, out, name):
    written(f"out/{name}", "Not the export's")
    put(FOR_FOMA, out)
    assert texts_in(out) == FOR_FOMA | {name: "Not the export's"}


@pytest.mark.parametrize("name", FOR_FOMA)
def test_a_changed_file_is_refused_before_the_work_starts(out, name):
    put(FOR_FOMA, out)
    before = (out / name).stat()
    (out / name).write_text(FOR_FOMA[name].upper())
    os.utime(out / name, ns=(before.st_atime_ns, before.st_mtime_ns))  # so neither its size nor its time tells
    with pytest.raises(OutputError, match=f"{name}.*changed.*--overwrite"), drafted(out, overwrite=False):
        pytest.fail("the work started")
    assert texts_in(out) == FOR_FOMA | {name: FOR_FOMA[name].upper()}


def test_overwriting_removes_no_file_of_the_user_s(out):
    put(FOR_FOMA, out)
    for name in ("generator.att", "generator.bin", "generator.hfst", "notes.txt"):
        (out / name).write_text("Mine")
    put(FOR_HFST, out, overwrite=True)
    assert texts_in(out) == FOR_HFST | {"generator.bin": "Mine", "notes.txt": "Mine"}
    with pytest.raises(OutputError, match=r"generator\.bin"):  # it stays theirs
        put(FOR_FOMA, out)


@pytest.mark.parametrize("name", ["generator.att", "generator.hfst"])
@pytest.mark.parametrize("earlier", [None, FOR_FOMA], ids=["new", "earlier"])
def test_a_file_saved_during_the_work_is_kept(written, out, earlier, name):
    def export_while_the_user_saves():
        with drafted(out, overwrite=False) as draft:
            (draft / name).write_text(FOR_HFST[name])
            written(f"out/{name}", "Mine")

    if earlier:
        put(earlier, out)
    with pytest.raises(OutputError, match=f"{name}.*--overwrite"):
        export_while_the_user_saves()
    assert texts_in(out) == (earlier or {}) | {name: "Mine"}


def test_a_link_is_the_user_s_and_is_never_written_through(tmp_path, out):
    put(FOR_FOMA, out)
    (out / "generator.hfst").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(OutputError, match=r"generator\.hfst"):
        put(FOR_HFST, out)
    (tmp_path / "elsewhere").write_text("Mine")
    put(FOR_HFST, out, overwrite=True)
    assert (tmp_path / "elsewhere").read_text() == "Mine"
    assert texts_in(out) == FOR_HFST


def test_a_folder_in_the_way_is_refused_before_any_file_is_replaced(out):
    put(FOR_FOMA, out)
    (out / "generator.hfst").mkdir()
    with pytest.raises(OutputError, match=r"generator\.hfst.*this folder is in the export's way"):
        put(FOR_HFST, out, overwrite=True)
    (out / "generator.hfst").rmdir()
    assert texts_in(out) == FOR_FOMA


@pytest.mark.parametrize("checksums", [None, b"", b"\xff\x00 damaged"])
def test_without_checksums_only_equal_files_are_replaced_unasked(written, out, checksums):
    for name, text in FOR_FOMA.items():
        written(f"out/{name}", text)
    if checksums is not None:
        written(f"out/{CHECKSUMS}", checksums)
    with pytest.raises(OutputError, match="--overwrite"):
        put(FOR_HFST, out)
    put(FOR_FOMA, out)
    put(FOR_HFST, out)
    assert texts_in(out) == FOR_HFST


def test_an_export_may_be_moved_and_reached_by_a_link(tmp_path, out):
    put(FOR_FOMA, tmp_path / "first" / "place")
    (tmp_path / "first" / "place").rename(tmp_path / "moved")
    out.symlink_to("moved")
    put(FOR_HFST, out)
    assert texts_in(tmp_path / "moved") == FOR_HFST


@pytest.mark.parametrize("exists", [False, True])
def test_a_second_export_leaves_a_running_one_alone(tmp_path, out, exists):
    if exists:
        out.mkdir()
    with drafted(out, overwrite=False) as draft:
        (draft / README).write_text("The first")
        with pytest.raises(OutputError, match="another export"):
            put(FOR_HFST, out)
        put(FOR_HFST, tmp_path / "beside")
    assert texts_in(out) == {README: "The first"}


@pytest.mark.slow
@pytest.mark.parametrize("exists", [False, True], ids=["new", "empty"])
def test_a_killed_command_runs_when_it_is_repeated(awkward_model, run, tmp_path, out, exists):
    awkward_model.save(tmp_path / "model")
    if exists:
        out.mkdir()
    arguments = ["export", "-m", tmp_path / "model", "--for", "foma", "-o", out]
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, *arguments], timeout=300)
    assert killed.returncode == -signal.SIGKILL
    assert out.exists() == exists

    assert run(*arguments).code == 0
    assert {path.name for path in tmp_path.iterdir()} == {"model", "out"}
    machines = {f"{name}.{kind}" for name in ("generator", "analyzer", "tokenizer") for kind in ("att", "bin")}
    assert {path.name for path in out.iterdir()} == {*machines, README, CHECKSUMS}


def put_until_killed(files, folder, last_step):
    """Export, and have this process killed just before one of its steps in the file system."""
    steps = itertools.count()

    def kill_at_last_step(event, _):
        if event in FILE_EVENTS and next(steps) == last_step:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(kill_at_last_step)
    put(files, folder)


@pytest.mark.slow
@pytest.mark.parametrize("then", [FOR_HFST, FOR_FOMA], ids=["repeated", "another"])
@pytest.mark.parametrize("start", ["new", "empty", "earlier"])
def test_an_export_runs_after_one_that_was_killed_at_any_step(tmp_path, start, then):
    for last_step in itertools.count():
        folder = tmp_path / str(last_step) / "out"
        if start == "empty":
            folder.mkdir(parents=True)
        elif start == "earlier":
            put(FOR_FOMA, folder)
        process = multiprocessing.get_context("fork").Process(
            target=put_until_killed, args=(FOR_HFST, folder, last_step)
        )
        process.start()
        process.join()
        if process.exitcode == 0:
            break
        assert process.exitcode == -signal.SIGKILL

        put(then, folder)
        assert texts_in(folder) == then
        assert list(folder.parent.iterdir()) == [folder]
    assert last_step > len(FOR_HFST)
