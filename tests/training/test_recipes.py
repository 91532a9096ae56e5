"""A recipe holds the options of `train`, and describes dictionaries."""

import json
import tomllib
from pathlib import Path

import pymorphy3_dicts_ru
import pytest

import fstmorph
from fstmorph.training.dictionaries import Dictionary, write_table
from fstmorph.training.recipe_file import read_recipe
from tests.support import toy
from tests.support.paths import ROOT

RECIPE = """
name = "Toy"
corpus = "toy.conllu"
scorer = "hmm"

[[dictionary]]
path = "nouns.csv"
format = "csv"
tag = "NOUN|Case=Nom"
labels = { one = "Number=Sing", many = "Number=Plur" }
"""


@pytest.fixture
def data(written):
    written("data/nouns.csv", "word,one,many,many old\ngus,gus,gys,gusen\n")
    return written("data/toy.conllu", toy.as_conllu(toy.sentences(60, 0))).parent


def test_a_recipe_trains_with_its_dictionary(run, written, data, tmp_path):
    recipe = written("recipe.toml", RECIPE)
    assert run("train", "--recipe", recipe, "--data", data, "--credit", "Us", "-o", tmp_path / "model").code == 0
    model = fstmorph.load(tmp_path / "model")
    assert (model.about["name"], model.about["credit"], model.about["training"]["scorer"]) == ("Toy", "Us", "hmm")
    assert [(one.form, one.source) for one in model.generate("gus", "NOUN|Case=Nom|Number=Plur")] == [("gys", "table")]


def test_an_option_comes_before_the_recipe_s(run, written, data, tmp_path):
    recipe = written("data/recipe.toml", RECIPE)
    assert run("train", "--recipe", recipe, "--name", "Mine", "-o", tmp_path / "model").code == 0
    assert fstmorph.load(tmp_path / "model").about["name"] == "Mine"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("corpus", "corpos", "line 3, column 1: a recipe has no key 'corpos'. Did you mean corpus?"),
        ("toy.conllu", "gone.conllu", "gone.conllu. Name the folder that holds the data with --data."),
        ('"Toy"', "3", "name must be text in quotes"),
        ('name = "Toy"', 'seed = "1"', "seed must be a whole number"),
        ("[[dictionary]]", "[dictionary]", "start each dictionary with a line [[dictionary]]"),
        ('"csv"', '"xml"', "needs a path, a format (csv, json, pymorphy)"),
        ('"csv"', '"json"', "isn't a JSON object"),
        ('"csv"', '"pymorphy"', "Name some text"),
        ('"csv"', '"csv"\ncolumns = ["words"]', "no column is called 'words'. Did you mean word?"),
        ('one = "Number=Sing", many', "several", "each entry has a label that the recipe doesn't list"),
    ],
)
def test_a_mistake_is_named(fails, written, data, tmp_path, old, new, message):
    recipe = written("recipe.toml", RECIPE.replace(old, new, 1))
    assert message in fails("train", "--recipe", recipe, "--data", data, "-o", tmp_path / "model")


def rows_of(dictionary, tmp_path, texts=()):
    write_table(dictionary, texts, "utf-8", tmp_path / "table.tsv")
    return {tuple(line.split("\t")) for line in (tmp_path / "table.tsv").read_text("utf-8").splitlines()}


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_column_may_describe_its_whole_row(written, tmp_path, separator):
    lines = ["\ufeffMy nouns", "Gender, Lemma ,Plural", "f,Maus , Mäuse", "f,किताब,किताबें", "", "x,Joghurt,Joghurts"]
    text = "\r\n".join(lines).replace(",", separator)
    labels = {"f": "Gender=Fem", "plural": "Number=Plur"}
    dictionary = Dictionary(written("nouns.csv", text), "csv", labels, "NOUN", ["lemma", "gender"])
    assert rows_of(dictionary, tmp_path) == {
        (*pair, "NOUN|Gender=Fem|Number=Plur") for pair in [("Maus", "Mäuse"), ("किताब", "किताबें")]
    }


def test_the_keys_of_json_are_labels(written, tmp_path):
    entries = {"go": {"weak": False, "past": {"fin": "went", "part": ["gone"]}, "up": ["go", "up"]}}
    labels = {"past": "Tense=Past", "fin": "VerbForm=Fin", "part": "VerbForm=Part", "up": ""}
    assert rows_of(Dictionary(written("verbs.json", json.dumps(entries)), "json", labels, "VERB"), tmp_path) == {
        ("go", "went", "VERB|Tense=Past|VerbForm=Fin"),
        ("go", "gone", "VERB|Tense=Past|VerbForm=Part"),
    }


def test_forms_in_an_old_spelling_can_be_left_out(written, tmp_path):
    path = written("verbs.json", json.dumps({"hassen": {"1": "hasse", "3": "haßt"}}))
    dictionary = Dictionary(path, "json", {"1": "Person=1", "3": "Person=3"}, "VERB", leave_out=["ß"])
    assert rows_of(dictionary, tmp_path) == {("hassen", "hasse", "VERB|Person=1")}


def test_pymorphy_gives_the_lexemes_of_a_text(written, tmp_path):
    labels = {"NOUN": "NOUN", "Name": "PROPN", "datv": "Case=Dat", "sing": "", "masc": "", "inan": "", "anim": ""}
    dictionary = Dictionary(Path(pymorphy3_dicts_ru.get_path()), "pymorphy", labels)
    assert rows_of(dictionary, tmp_path, [written("text.txt", "Файлы Павла")]) == {
        ("файл", "файлу", "NOUN|Case=Dat"),
        ("Павел", "Павлу", "PROPN|Case=Dat"),
    }


def test_pymorphy_gives_both_lexemes_that_share_a_lemma_and_its_tag(written, tmp_path):
    labels = {"NOUN": "NOUN", "gent": "Case=Gen", "plur": "", "masc": "", "inan": ""}
    dictionary = Dictionary(Path(pymorphy3_dicts_ru.get_path()), "pymorphy", labels)
    assert {form for _, form, _ in rows_of(dictionary, tmp_path, [written("text.txt", "стул")])} == {
        "стулов",
        "стульев",
    }


@pytest.mark.parametrize("path", sorted(ROOT.glob("models/*/recipe.toml")), ids=lambda path: path.parent.name)
def test_our_own_recipes_are_well_formed(written, tmp_path, path):
    table = tomllib.loads(path.read_text("utf-8"))
    for name in (table["corpus"], table["text"], *(one["path"] for one in table.get("dictionary", ()))):
        written(f"data/{name}", "")
    [grammar] = read_recipe(path, tmp_path / "data").arguments["grammar"]
    assert grammar.resolve() == ROOT / "grammars" / path.parent.name
