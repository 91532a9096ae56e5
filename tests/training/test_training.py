import io
import random

import pytest
import torch

import fstmorph
from fstmorph import InputError
from tests.support import toy


@pytest.mark.parametrize("hide", ["each", "all"])
def test_a_regular_language_is_learned(toy_model, treebank, hide):
    scores = toy_model.evaluate(treebank, hide=hide)
    assert scores.loc["all", "form"] >= 99
    assert scores.loc["unseen lemma", "form"] >= 95


def test_typed_text_in_a_new_language(toy_model):
    assert toy_model.inflect(f"{{ayer}} dua {{mus}} {{{toy.VERBS[0]}}} en dua {{batak}}.") == (
        f"Ayer dua mys {toy.VERBS[0]}dun en dua bhataklar."
    )


@pytest.mark.slow
def test_a_thousand_words_of_a_table_with_no_dev_set_are_enough():
    table = toy.as_table(toy.sentences(160, 3))
    model = fstmorph.train(io.StringIO(table), format="tsv", progress=False)
    assert model.about["corpus"]["words"] < 1100
    assert "dev" not in model.about, "a tiny corpus stays whole"
    assert model.evaluate(io.StringIO(toy.as_table(toy.sentences(30, 4))), format="tsv").loc["all", "form"] >= 95
    assert model.inflect("un {mus:PLUR;NOM} .") == "un mys ."


@pytest.mark.slow
def test_a_dev_set_is_carved_and_ends_a_long_schedule(monkeypatch):
    monkeypatch.setattr("fstmorph.training.crf.plan.MOST_NETWORKS", 1)  # each member would show the same
    model = fstmorph.train(io.StringIO(toy.as_table(toy.sentences(560, 3))), format="tsv", epochs=60, progress=False)
    assert model.about["dev"]["carved"]
    assert model.about["training"]["epochs"] < 60, "it should stop once the dev set gains nothing"


def test_the_seed_decides_the_model(tmp_path):
    def manifest(seed, name):
        corpus = io.StringIO(toy.as_conllu(toy.sentences(20, 0)))
        fstmorph.train(corpus, seed=seed, epochs=2, progress=False).save(tmp_path / name)
        return (tmp_path / name / "manifest.json").read_text()

    before = torch.random.get_rng_state(), random.getstate()
    assert manifest(1, "a") == manifest(1, "b") != manifest(2, "c")
    assert torch.equal(torch.random.get_rng_state(), before[0])
    assert random.getstate() == before[1]


def test_a_misspelling_is_never_offered():
    corpus = [*toy.sentences(10, 0), *[[("muss", "mus", "NOUN", "Case=Nom|Number=Plur|Typo=Yes")]] * 5]
    model = fstmorph.train(io.StringIO(toy.as_conllu(corpus)), epochs=1, progress=False)
    assert model.lookup("muss", guess=False) == []


UNIMORPH_TABLE = "".join(
    f"{noun}\t{noun}{ending}\tN;{tag}\n\n" for noun in toy.NOUNS for ending, tag in (("", "SG"), ("s", "PL"))
)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("", {}, "no word with both a form and a lemma"),
        ("cats\t_\t_\n\ndogs\t_\t_\n", {}, "no word with both a form and a lemma"),
        ("cats\tcat\tN;PL\n", {}, "one annotated sentence"),
        ("cats\tcat\tN;PL\n\n_\tdog\tN;PL\n", {}, "line 3: the corpus has slots"),
        (UNIMORPH_TABLE, {}, "UniMorph table"),
        ("a\ta\tX\n\nb\tb\tX\n", {"device": "abacus"}, "cannot use the device 'abacus'"),
        ("a\ta\tX\n\nb\tb\tX\n", {"seed": -1}, "seed"),
    ],
    ids=["empty", "forms only", "one sentence", "slots", "unimorph", "device", "seed"],
)
def test_what_cannot_be_trained_is_explained(table, options, message):
    with pytest.raises(InputError, match=message):
        fstmorph.train(io.StringIO(table), format="tsv", progress=False, **options)
