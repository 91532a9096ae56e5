"""What `export` takes and refuses, and what its README says of each kind of model."""

import pytest

import fstmorph
from fstmorph import InputError
from fstmorph.exporting import machines, readme
from fstmorph.exporting.target import Target


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "xfst"}, "Choose one of"),
        ({"target": "foma", "lattices": ["a"]}, "no format for lattices"),
        ({"target": "foma", "lemmas": ["a"]}, "exported whole"),
    ],
)
def test_what_a_target_cant_take_is_refused(awkward_model, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        fstmorph.export(awkward_model, folder=tmp_path / "out", **options)


def test_the_alphabet_takes_a_letter_whose_accent_is_typed_apart(awkward_model):
    assert {"\u0151", "\u0150"} <= set(machines.alphabet_of(awkward_model, "o\u030b"))


def notes_on(model):
    text = readme.readme_text(model, Target.OPENFST, file_names=[], usages=[], alphabet="a")
    return [line.removeprefix("- ") for line in text.splitlines() if line.startswith("- ")]


@pytest.mark.slow
def test_the_readme_names_the_parts_that_a_model_has_and_its_export_lacks(awkward_model, english, treebank, written):
    hmm_model = fstmorph.train(treebank, scorer="hmm", progress=False)
    table_model = fstmorph.train(table=written("t.tsv", "cat\tcats\tN;PL\ndog\tdogs\tN;PL\n"), progress=False)
    assert notes_on(awkward_model) == []
    assert notes_on(english) == [readme.NEURAL_SCORER, readme.NO_INFLECTOR]
    assert notes_on(hmm_model) == [readme.HMM_SCORER]
    assert notes_on(table_model) == [readme.NO_INFLECTOR]


@pytest.mark.slow
def test_importing_the_package_leaves_room_for_the_openfst_inside_hfst(python):
    code = "import sys, fstmorph; fstmorph.export; print({'pynini', 'pywrapfst'} & set(sys.modules))"
    assert python(code) == "set()\n"
