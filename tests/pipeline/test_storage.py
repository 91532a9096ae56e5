import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

import fstmorph
from fstmorph import ModelError, OutputError
from fstmorph.pipeline import packing, storage
from tests.support.paths import SAVED_MODELS

TEXT = "{ayer} dua {mus} {bebem} en dua {batak}."


@pytest.fixture
def folder(tmp_path):
    """A small model to damage or replace."""
    fstmorph.load(SAVED_MODELS / "format-1").save(tmp_path / "model")
    return tmp_path / "model"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != storage.LOCK}


@pytest.mark.slow
def test_a_fresh_process_without_pynini_answers_the_same(python, toy_model, toy_folder):
    code = """
import sys
from dataclasses import replace
sys.modules["pynini"] = sys.modules["pywrapfst"] = None
import fstmorph
model, TEXT = fstmorph.load(sys.argv[1]), sys.argv[2]
print([(answer.text, answer.log_probability) for answer in model.lattice(TEXT).nbest(20)])
print([(answer.analysis, answer.cost) for answer in model.lookup("bhataklar")])
try:
    model.lattice(TEXT).to_fst()
except fstmorph.DependencyError as error:
    print(error)
"""
    ranked, analyses, error = python(code, toy_folder, TEXT).splitlines()
    expected = [(answer.text, answer.log_probability) for answer in toy_model.lattice(TEXT).nbest(20)]
    assert ranked == str(expected)
    assert analyses == str([(answer.analysis, answer.cost) for answer in toy_model.lookup("bhataklar")])
    assert "pip install '.[compile]'" in error


@pytest.mark.slow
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
        ({"format_version": 5}, "newer .* Upgrade fstmorph"),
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
def test_a_folder_that_is_not_a_model_is_left_alone(english, tmp_path, name):
    (tmp_path / name).write_text("{}")
    for target in (tmp_path, tmp_path / name):
        with pytest.raises(OutputError, match="Choose"):
            english.save(target)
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


@pytest.mark.slow
def test_a_model_holds_no_path_of_its_corpus(toy_folder, treebank):
    assert not any(str(treebank.parent).encode() in data for data in contents(toy_folder).values())


def test_a_model_of_format_version_1_opens_whole(tmp_path):
    model = fstmorph.load(SAVED_MODELS / "format-1")
    model.save(tmp_path / "again")
    for opened in (model, fstmorph.load(tmp_path / "again")):
        assert opened.inflect("Ayer dua {mus} {tamam} en dua {bakak}.") == "Ayer dua mys tamamdun en dua bhakaklar."
        assert opened.lookup("mys")[0].analysis == "mus+NOUN|Case=Nom|Number=Plur"
        assert opened.about["corpus"]["sentences"] == 400


def test_a_model_of_format_version_2_opens_whole(tmp_path):
    """Its release trained it on `toy.sentences(80, 0)` and a table that has `vok`, and gave these answers."""
    model = fstmorph.load(SAVED_MODELS / "format-2")
    model.save(tmp_path / "again")
    for opened in (model, fstmorph.load(tmp_path / "again")):
        ranked = opened.lattice("Ayer dua {vok} {bebem} en dua {batak}.").nbest(2)
        assert [answer.text for answer in ranked] == [
            "Ayer dua vyk bebemdun en dua bhataklar.",
            "Ayer dua vyk bebemdun en dua bhatakler.",
        ]
        assert [answer.probability for answer in ranked] == pytest.approx([0.8808, 0.1192], abs=1e-3)
        assert opened.lookup("vyk")[0].source == "table"


@pytest.mark.slow
def test_an_ensemble_of_format_version_3_opens_whole(tmp_path):
    """Release 0.3.0 trained it on `toy.sentences(20, 0)`, and gave these answers."""
    model = fstmorph.load(SAVED_MODELS / "format-3-ensemble")
    model.save(tmp_path / "again")
    for opened in (model, fstmorph.load(tmp_path / "again")):
        assert len(opened.scorer.readers) == opened.about["training"]["networks"] == 5
        ranked = opened.lattice(TEXT).nbest(2)
        assert [answer.text for answer in ranked] == [
            "Ayer dua mus bebemdi en dua batak.",
            "Ayer dua mus bebemdi en dua bhatak.",
        ]
        # A typed slot is offered only the tags that its lemma can have. That scales these two answers alike.
        assert ranked[0].probability / ranked[1].probability == pytest.approx(0.1939 / 0.1276, rel=1e-3)


def without_checksums(manifest):
    """Return the manifest as the first releases wrote it, so that only the files themselves can show damage."""
    return {key: value for key, value in manifest.items() if not key.endswith("_sha256")}


@pytest.mark.parametrize("renames_files", [False, True])
@pytest.mark.parametrize("suffixes", [[".json"], [".safetensors"], [".json", ".safetensors"]])
def test_a_misspelt_role_is_damage(english, tmp_path, suffixes, renames_files):
    english.save(tmp_path)
    manifest = without_checksums(json.loads((tmp_path / "manifest.json").read_text()))
    for suffix in suffixes:
        entry = manifest["files"][f"inflectr{suffix}"] = manifest["files"].pop(f"inflector{suffix}")
        if renames_files:
            entry["name"] = (tmp_path / entry["name"]).rename(tmp_path / entry["name"].replace("tor", "tr")).name
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(ModelError, match=r"damaged.*inflectr"):
        fstmorph.load(tmp_path)


def test_a_part_that_is_dropped_from_the_manifest_is_damage(english, tmp_path):
    english.save(tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    del manifest["files"]["inflector.json"], manifest["files"]["inflector.safetensors"]
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(ModelError, match="damaged"):
        fstmorph.load(tmp_path)


def test_a_load_that_a_save_overtakes_gives_the_new_model(english, folder, monkeypatch):
    read_file = storage._content

    def save_first(path):
        monkeypatch.setattr(storage, "_content", read_file)
        english.save(folder)
        return read_file(path)

    monkeypatch.setattr(storage, "_content", save_first)
    assert fstmorph.load(folder).about == english.about


@pytest.mark.slow
@pytest.mark.parametrize("exists", [False, True])
def test_processes_that_save_and_load_at_once_always_see_one_whole_model(tmp_path, exists):
    code = """
import sys
from dataclasses import replace
from pathlib import Path
from fstmorph.pipeline import packing, storage
folder, name = Path(sys.argv[1]), sys.argv[2]
print(flush=True)
sys.stdin.read()
for turn in range(40):
    text = f"{name} {turn % 3}"
    storage.write(folder, {"name": text}, {f"{role}.json": text.encode() for role in "abcd"})
    about, files = storage.read(folder)
    assert list(files.values()) == [about["name"].encode()] * 4
"""
    folder = tmp_path / "model"
    if exists:
        folder.mkdir()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes = [subprocess.Popen([sys.executable, "-c", code, folder, name], **pipes) for name in "xyz"]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.close()  # which starts it
    assert [process.wait(120) for process in processes] == [0, 0, 0]
    assert len(contents(folder)) == 5
    assert list(tmp_path.iterdir()) == [folder]


@pytest.mark.slow
@pytest.mark.parametrize("step", [0, 2])
def test_a_save_into_an_empty_folder_can_be_repeated_after_it_was_killed(english, tmp_path, step):
    code = f"""
import itertools, os, signal, sys, fstmorph
calls = itertools.count()
os.fsync = lambda _: next(calls) == {step} and os.kill(os.getpid(), signal.SIGKILL)
fstmorph.load(sys.argv[1]).save(sys.argv[2])
"""
    folder = tmp_path / "model"
    folder.mkdir()
    assert subprocess.run([sys.executable, "-c", code, SAVED_MODELS / "format-1", folder]).returncode == -signal.SIGKILL
    english.save(folder)
    english.save(tmp_path / "fresh")
    assert contents(folder) == contents(tmp_path / "fresh")


def test_a_file_that_only_looks_like_a_model_s_is_the_user_s(english, folder, tmp_path):
    (folder / "scores.20240101.json").write_text("{}")
    english.save(folder)
    assert (folder / "scores.20240101.json").exists()
    (tmp_path / "other").mkdir()
    shutil.copy(folder / "scores.20240101.json", tmp_path / "other")
    with pytest.raises(OutputError, match="isn't empty"):
        english.save(tmp_path / "other")


def test_the_weights_for_sentence_ends_are_saved_apart_and_still_split_a_text():
    english = fstmorph.load()
    endings = {"2 stop": 50.0, "2 ×": 0.25}  # the template for the word before a gap
    files = packing.pack_grammars(english.morphology.grammars, replace(english.tokenizer, endings=endings))
    assert json.loads(files[packing.ENDINGS]) == endings
    assert "endings" not in json.loads(files[packing.TABLES])["tokenizer"]

    tokenizer = pickle.loads(pickle.dumps(packing.unpack(files).tokenizer))
    assert [sentence.text for sentence in tokenizer.sentences("Full stop Next one")] == ["Full stop ", "Next one"]
    assert packing.pack_grammars(english.morphology.grammars, tokenizer)[packing.ENDINGS] == files[packing.ENDINGS]
