"""Exported files are in each tool's dialect, and read back as what was written."""

import itertools

import pytest

import fstmorph
from fstmorph.grammar.calculus import flags, operators
from fstmorph.grammar.calculus.labels import Labels
from fstmorph.grammar.calculus.net import Net
from tests.support import peers, tools, toy

pytestmark = pytest.mark.slow

WEIGHTED_FILES = [
    ("openfst", "generator.fst"),
    ("openfst", "generator.att"),
    ("openfst", "model.far"),
    ("hfst", "generator.att"),
    ("hfst", "generator.hfst"),
]
GENERATOR_FILES = [*WEIGHTED_FILES, ("foma", "generator.att"), ("foma", "analyzer.bin")]
LOOKUP_IN_ATT_TEXT = {
    "foma": "foma -q -e 'read att generator.att' -e 'save stack g.bin' -s >&2 && flookup -i g.bin",
    "hfst": "hfst-txt2fst generator.att -o g.hfst && hfst-lookup -q g.hfst",
}


def read_back(path):
    transducer, _ = peers.compiled(path)
    return transducer


def relation_of(transducer, labels):
    """Return a transducer as a network with no flags and no weights."""
    return operators.unweighted(flags.eliminate(Net.from_transducer(transducer, labels), labels.flags))


@pytest.mark.parametrize(("target", "name"), GENERATOR_FILES)
@pytest.mark.parametrize("language", ["tr", "la"])
def test_a_grammar_comes_back_equivalent(grammars, exported, language, target, name):
    model = grammars(language)
    [grammar] = model.morphology.grammars
    back = read_back(exported(model, target) / name)
    labels = Labels()
    assert operators.equivalent(relation_of(grammar.transducer, labels), relation_of(back, labels))


@pytest.mark.parametrize(("target", "name"), WEIGHTED_FILES)
def test_a_trained_model_comes_back_with_its_costs(toy_model, exported, target, name):
    back = read_back(exported(toy_model, target) / name)
    lemmas = ["mus", "жук", *toy.NOUNS[::40], *toy.stems(500, 7, "k")[::40]]
    for lemma, tag in itertools.product(lemmas, toy_model.tagset.tags):
        analysis = f"{lemma}+{tag}"
        expected = {candidate.form: candidate.cost for candidate in toy_model.morphology.look_up_analysis(analysis)}
        assert {path.output: path.cost for path in back.apply(analysis)} == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("target", "name"), GENERATOR_FILES)
def test_a_symbol_that_looks_like_markup_comes_back(markup_model, exported, target, name):
    assert sorted(read_back(exported(markup_model, target) / name).pairs()) == sorted(markup_model.pairs())


@pytest.fixture(scope="module")
def markup_model(tmp_path_factory):
    path = tmp_path_factory.mktemp("markup") / "markup.xfst"
    path.write_text('regex 0:"<p>" a | b:"<eps>" | c:"<space>" | d:"x y";', "utf-8")
    return fstmorph.compile(path)


@peers.needs_foma
@peers.needs_hfst
@pytest.mark.parametrize(("target", "column_counts"), [("foma", {1, 4}), ("hfst", {2, 5})])
def test_att_text_is_in_each_tool_s_dialect(awkward_model, written, tmp_path, target, column_counts):
    folder = tmp_path / "out"

    def answers(*queries):
        return [list(costs) for costs in tools.lookup(LOOKUP_IN_ATT_TEXT[target], folder, queries)]

    fstmorph.export(awkward_model, target, folder)
    assert answers("ab", "ice cream", "xz", "cж") == [["a"], ["ice cream"], [], ["cж"]]
    lines = (folder / "generator.att").read_text("utf-8").splitlines()
    assert {len(line.split("\t")) for line in lines} == column_counts

    # Here `a` is on no arc, and yet must stay known.
    fstmorph.export(fstmorph.compile(written("not.xfst", "regex \\a;")), target, folder)
    assert answers("a", "b") == [[], ["b"]]


def test_a_weight_keeps_nine_digits(awkward_model, exported):
    assert "\t0.123456791\n" in (exported(awkward_model, "hfst") / "generator.att").read_text("utf-8")
