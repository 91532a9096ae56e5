"""What an export does to the folder that it is given."""

import pytest

import fstmorph
from fstmorph import OutputError
from fstmorph.exporting import formats


def contents_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.slow
def test_a_malformed_sentence_leaves_nothing_behind(fails, written, tmp_path):
    sentences = written("in/sentences.txt", "two {cat}\ntwo {cat\n")
    assert "line 2" in fails("export", "--for", "kaldi", "-o", tmp_path / "out", "--lattices", sentences)
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_a_full_disk_leaves_the_earlier_export_as_it_was(awkward_model, tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    fstmorph.export(awkward_model, "foma", tmp_path)
    before = contents_of(tmp_path)
    monkeypatch.setattr(formats, "hfst_binary", full_disk)
    with pytest.raises(OutputError, match="No space left"):
        fstmorph.export(awkward_model, "hfst", tmp_path)
    assert contents_of(tmp_path) == before


def test_only_an_earlier_export_s_files_are_replaced(awkward_model, written, tmp_path):
    with pytest.raises(OutputError, match="isn't an earlier export"):
        fstmorph.export(awkward_model, "foma", written("mine/README.md", "Mine").parent)
    fstmorph.export(awkward_model, "foma", tmp_path / "out")
    written("out/notes.txt", "Mine")
    fstmorph.export(awkward_model, "kaldi", tmp_path / "out")
    assert {path.suffix for path in (tmp_path / "out").iterdir()} == {".fst", ".md", ".txt"}
