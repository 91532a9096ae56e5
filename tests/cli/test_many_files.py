"""A job on many files, with a folder of outputs."""

import gzip

import pytest

from tests.support import toy
from tests.support.processes import WORKER_COUNTS


@pytest.mark.parametrize("workers", WORKER_COUNTS)
def test_many_files_get_one_output_each_and_finished_ones_are_kept(run, written, tmp_path, workers):
    for number in range(8):
        written(f"in/{number}.txt", f"I saw {number} cats.")
    written("in/deep/a.TXT.gz", gzip.compress(b"Go."))
    written("in/.hidden", b"\xff")
    out = tmp_path / "in" / "out"
    command = "analyze", "-i", tmp_path / "in", "-o", out
    assert run(*command, "--workers", workers) == (0, "", "")
    assert (out / "3.conllu").read_text() == run("analyze", stdin="I saw 3 cats.").out
    assert b"\tgo\t" in gzip.decompress((out / "deep" / "a.conllu.gz").read_bytes())
    written("in/1.txt", "A new text.")
    (out / "2.conllu").unlink()
    (out / "3.conllu").write_text("cut")
    assert run(*command).err == "fstmorph: 6 of 9 files were finished already, and are kept\n"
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
