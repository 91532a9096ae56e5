import json
import os
import pickle
import shutil

import pytest

import fstmorph
from fstmorph import ModelError, OutputError
from tests.support.paths import SAVED_MODELS

TEXT = "{ayer} dua {mus} {bebem} en dua {batak}."


@pytest.fixture
def folder(toy_folder, tmp_path):
    return shutil.copytree(toy_folder, tmp_path / "model")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_fresh_process_without_pynini_answers_the_same(python, toy_model, toy_folder):
    code = """
import sys
sys.modules["pynini"] = sys.modules["pywrapfst"] = None
import fstmorph
model, TEXT = fstmorph.load(sys.argv[1]), sys.argv[2]
print([(found.text, found.log_probability) for found in model.lattice(TEXT).nbest(20)])
print([(found.analysis, found.cost) for found in model.lookup("bhataklar")])
try:
    model.lattice(TEXT).to_fst()
except fstmorph.DependencyError as error:
    print(error)
"""
    ranked, analyses, error = python(code, toy_folder, TEXT).splitlines()
    expected = [(found.text, found.log_probability) for found in toy_model.lattice(TEXT).nbest(20)]
    assert ranked == str(expected)
    assert analyses == str([(found.analysis, found.cost) for found in toy_model.lookup("bhataklar")])
    assert "conda-forge" in error


def test_a_model_can_be_sent_to_a_worker(toy_model):
    assert pickle.loads(pickle.dumps(toy_model)).lattice(TEXT).nbest(5) == toy_model.lattice(TEXT).nbest(5)


@pytest.mark.parametrize("damage", ["flip", "cut", "delete"])
def test_damage_to_any_file_is_noticed(folder, damage):
    for name, data in contents(folder).items():
        middle = len(data) // 2
        if damage == "delete":
            (folder / name).unlink()
        else:
            rest = bytes([data[middle] ^ 1]) + data[middle + 1 :] if damage == "flip" else b""
            (folder / name).write_bytes(data[:middle] + rest)
        with pytest.raises(ModelError, match=r"damaged|has no manifest"):
            fstmorph.load(folder)
        (folder / name).write_bytes(data)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 4}, "newer .* Upgrade fstmorph"),
        ({"format": "other"}, "isn't that of an fstmorph model"),
        ({"files": {}}, "damaged"),
        ({"files": {"tables.json": {"name": "../elsewhere", "sha256": ""}}}, "malformed"),
    ],
)
def test_a_manifest_that_cannot_be_followed(folder, change, message):
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(ModelError, match=message):
        fstmorph.load(folder)


def test_a_missing_model(tmp_path):
    with pytest.raises(ModelError, match=r"nowhere: no such model folder.*fstmorph train"):
        fstmorph.load(tmp_path / "nowhere")


@pytest.mark.parametrize("name", ["thesis.tex", "manifest.json"])
def test_a_folder_that_is_not_a_model_is_left_alone(toy_model, tmp_path, name):
    (tmp_path / name).write_text("{}")
    for target in (tmp_path, tmp_path / name):
        with pytest.raises(OutputError, match="Choose"):
            toy_model.save(target)
    assert contents(tmp_path) == {name: b"{}"}


def test_replacing_a_model_keeps_the_user_s_files(english, folder, tmp_path):
    (folder / "notes.txt").write_text("mine")
    english.save(folder)
    english.save(tmp_path / "fresh")
    assert contents(folder) == contents(tmp_path / "fresh") | {"notes.txt": b"mine"}


@pytest.mark.parametrize("step", range(5))
@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")], ids=["^C", "full"])
def test_a_save_that_fails_at_any_step_changes_nothing(english, folder, monkeypatch, step, failure):
    before = contents(folder)
    for target in (folder, folder.with_name("new")):
        calls = iter(range(5))

        def fsync(_, calls=calls):
            if next(calls) == step:
                raise failure

        monkeypatch.setattr(os, "fsync", fsync)
        with pytest.raises((KeyboardInterrupt, OutputError)):
            english.save(target)
    assert contents(folder) == before
    assert [*folder.parent.iterdir()] == [folder]


def test_a_model_holds_no_path_of_its_corpus(toy_folder, treebank):
    assert not any(str(treebank.parent).encode() in data for data in contents(toy_folder).values())


def test_a_model_of_format_version_1_opens_whole(tmp_path):
    model = fstmorph.load(SAVED_MODELS / "format-1")
    model.save(tmp_path / "again")
    for own in (model, fstmorph.load(tmp_path / "again")):
        assert own.inflect("Ayer dua {mus} {tamam} en dua {bakak}.") == "Ayer dua mys tamamdun en dua bhakaklar."
        assert own.lookup("mys")[0].analysis == "mus+NOUN|Case=Nom|Number=Plur"
        assert own.about["corpus"]["sentences"] == 400
