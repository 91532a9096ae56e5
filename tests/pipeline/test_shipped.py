"""A model is found by its language's code, and notices text in another language."""

import json
import shutil
import tomllib
import warnings

import pytest

import fstmorph
from fstmorph import LanguageWarning, ModelError
from fstmorph.pipeline import shipped
from tests.support.paths import ROOT


@pytest.fixture
def installed(tmp_path, monkeypatch, grammars):
    """A package for the language `la` is on the path, and the working folder is empty."""
    grammars("la").save(tmp_path / "site" / "fstmorph_models" / "la")
    monkeypatch.syspath_prepend(tmp_path / "site")
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")


@pytest.mark.usefixtures("installed")
def test_a_code_names_an_installed_model(run):
    assert run("inflect", "-m", "la", "{rosa:Case=Acc|Number=Sing}").out == "rosam\n"
    assert fstmorph.load("EN").inflect("two {cat}") == "two cats"
    assert {"en", "la"} <= set(json.loads(run("info", "--format", "json").out)["installed_languages"])


@pytest.mark.usefixtures("installed")
def test_a_model_in_a_folder_of_that_name_comes_first(grammars, tmp_path):
    (tmp_path / "here" / "la").mkdir()
    assert fstmorph.load("la").about["name"] == grammars("la").about["name"]  # the folder holds no model
    grammars("fi").save("la")
    assert fstmorph.load("la").about["name"] == grammars("fi").about["name"]


def test_a_checkout_needs_no_package(grammars, tmp_path, monkeypatch):
    grammars("la").save(tmp_path / "la" / "model")
    monkeypatch.setattr(shipped, "CHECKOUT_MODELS", tmp_path)
    assert fstmorph.load("la").folder == tmp_path / "la" / "model"


@pytest.mark.parametrize(
    ("origin", "command"),
    [
        (None, "In a checkout of fstmorph, run: pip install ./models/la"),
        ({"url": "file:///src/fstmorph", "dir_info": {}}, "pip install file:///src/fstmorph/models/la"),
        (
            {"url": "https://example.org/f.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            "pip install 'git+https://example.org/f.git@abc#subdirectory=models/la'",
        ),
    ],
)
def test_a_missing_language_gives_its_command(written, monkeypatch, tmp_path, origin, command):
    written("site/fstmorph-1.dist-info/METADATA", "Name: fstmorph\nVersion: 1\n")
    written("site/fstmorph-1.dist-info/direct_url.json", json.dumps(origin or {}))
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setattr(shipped, "CATALOGUE", written("catalogue.toml", 'languages = ["la"]'))
    with pytest.raises(ModelError, match="isn't installed") as caught:
        fstmorph.load("la")
    assert str(caught.value).endswith(command)


def test_an_unknown_code_lists_the_installed_ones(fails):
    assert "Those installed are" in fails("inflect", "-m", "xx", "{cat}")


def test_the_catalogue_lists_the_models_of_the_repository():
    codes = sorted(path.parents[1].name for path in ROOT.glob("models/*/model/manifest.json"))
    assert tomllib.loads(shipped.CATALOGUE.read_text("utf-8"))["languages"] == codes


@pytest.mark.parametrize("command", [["inflect"], ["check"], ["analyze"], ["inflect", "--workers", "2"]], ids=" ".join)
def test_another_language_gets_one_notice(run, command):
    result = run(
        *command, stdin="Tienes tres {mensaje} nuevos en tu buzón.\n".encode() * (3000 if "2" in command else 9)
    )
    assert result.code == 0
    assert [line for line in result.err.splitlines() if " -m" in line] == result.err.splitlines()[:1] != []


def test_python_gets_one_warning(tmp_path):
    model = fstmorph.load(shutil.copytree(shipped.BUNDLED, tmp_path / "model"))
    with pytest.warns(LanguageWarning, match=r"language \(en\)") as caught:
        model.inflect(["Il reste deux {place} pour demain", "Wir haben zwei {Zimmer} gefunden"])
    assert len(caught) == 1


@pytest.mark.parametrize(
    "text", ["{blick} {wug}", "Restart the kubelet and 3 nginx {pod}", "Jürgen Özdemir Nguyen {have} joined", "{$a}"]
)
def test_names_and_jargon_get_none(text):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert fstmorph.load().inflect(text, values={"a": "uno dos tres cuatro"})
