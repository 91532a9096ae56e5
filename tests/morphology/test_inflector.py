"""The neural inflector: its alignments, its search, and models that are trained on a table alone."""

import random
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
import torch

import fstmorph
from fstmorph import Tag
from fstmorph.morphology.inflector import search
from fstmorph.morphology.inflector.actions import COPY, END, STEP, WRITE, Letters
from fstmorph.morphology.inflector.network import Network
from fstmorph.morphology.inflector.search import Inflector
from fstmorph.morphology.inflector.sources import Task, condition_size, conditions
from fstmorph.runtime.torch_backend import TorchBackend
from fstmorph.training import tables
from fstmorph.training.inflector.alignment import align
from fstmorph.training.inflector.fitting import action_logits
from tests.support import toy
from tests.support.seeds import seeds

LETTERS = Letters("ab")
PARTS = ["N", "PL"]
PLURAL = Tag.parse("N;PL")
CASE_ENDINGS = {"NOM": "", "GEN": "in", "DAT": "ko", "LOC": "ta"}
LEMMAS_WITHOUT_GENITIVE_PLURAL = 6  # the table's first lemmas lack that row


def replay(lemma, actions, letters):
    """Return the form that the actions spell, and check that they read the whole lemma and then end."""
    unread = list(lemma)
    form = ""
    for action in actions[:-1]:
        if action == COPY:
            form += unread.pop(0)
        elif action == STEP:
            unread.pop(0)
        else:
            form += letters[action - WRITE]
    assert unread == []
    assert actions[-1] == END
    return form


def writes(text, letters):
    return [WRITE + number for number in letters.encode(text)]


def untrained(seed):
    """Return a network with random weights in torch, and an inflector whose ensemble is a copy of it."""
    torch.manual_seed(seed)
    backend = TorchBackend(torch.device("cpu"))
    network = Network(backend, len(LETTERS), condition_size(PARTS), width=8)
    weights = {name: tensor.numpy()[None] for name, tensor in backend.layers.eval().state_dict().items()}
    return network, Inflector(LETTERS, PARTS, weights)


@seeds(5)
def test_aligned_actions_spell_the_form(seed):
    rng = random.Random(seed)

    def random_word():
        return "".join(rng.choices("abc", k=rng.randint(1, 6)))

    pairs = [(random_word(), random_word()) for _ in range(40)]
    letters = Letters("abc")
    for (lemma, form), actions in zip(pairs, align(pairs, letters, np.ones(len(pairs))), strict=True):
        assert replay(lemma, actions, letters) == form


def test_a_common_affix_stays_whole_in_a_word_that_begins_like_it():
    pairs = [(stem, f"ge{stem}") for stem in ["geben", *toy.stems(30, 0, "n")]]
    letters = Letters.of(word for pair in pairs for word in pair)
    actions = align(pairs, letters, np.ones(len(pairs)))[0]
    assert actions.tolist() == writes("ge", letters) + [COPY] * len("geben") + [END]


def enumerate_forms(network, task):
    """Return the probability of each form, summed over all sequences of actions that have at most one write."""
    source = LETTERS.encode_source(task.source)
    inputs = np.array([source]), np.array([len(source)]), conditions([task], PARTS)
    forms = defaultdict(float)

    def follow(actions, probability):
        moves = sum(action < WRITE for action in actions)
        allowed = [COPY, STEP] if moves < len(task.source) else [END]
        if moves == len(actions):  # nothing is written yet
            allowed += writes(LETTERS.characters, LETTERS)
        logits = action_logits(network, *inputs, np.array([[*actions, END]]))[-1]
        for action, share in zip(allowed, logits[allowed].softmax(0).tolist(), strict=True):
            if action != END:
                follow([*actions, action], probability * share)
            elif form := replay(task.source, [*actions, END], LETTERS):
                forms[form] += probability * share

    follow([], 1.0)
    return dict(forms)


@seeds(4)
def test_a_wide_beam_equals_enumeration_with_torch(seed, monkeypatch):
    monkeypatch.setattr(search, "MOST_WRITES", 1)
    monkeypatch.setattr(search, "MARGIN", 50.0)
    network, inflector = untrained(seed)
    task = Task("ab", PLURAL)
    forms, _ = inflector.inflect([task, Task("bbbab", PLURAL)], beam=100)
    assert forms == pytest.approx(enumerate_forms(network, task), abs=1e-5)


@pytest.mark.parametrize(("action", "expected"), [(STEP, "жa🙂"), (COPY, "жa🙂"), (*writes("b", LETTERS), "b" * 48)])
def test_whatever_the_weights_it_ends_with_a_form(action, expected):
    _, inflector = untrained(0)
    bias = inflector.weights["output.bias"].copy()
    bias[0, action] = 200
    bias[0, END] = 100
    stubborn = replace(inflector, weights=inflector.weights | {"output.bias": bias})
    [forms] = stubborn.inflect([Task("жa🙂", PLURAL)])
    assert next(iter(forms)).startswith(expected)


def test_forms_do_not_depend_on_the_rest_of_the_batch():
    _, inflector = untrained(1)
    tasks = [Task(lemma, PLURAL) for lemma in ("abba", "b", "aaaaab")]
    for task, in_batch in zip(tasks, inflector.inflect(tasks), strict=True):
        [alone] = inflector.inflect([task])
        assert alone == pytest.approx(in_batch, abs=1e-5)
        assert np.all(np.diff(list(in_batch.values())) <= 0)


def second_stem(lemma):
    """Return the stem of the plural and the genitive. It has one of two endings, which the lemma doesn't tell."""
    return lemma + ("is" if toy.NOUNS.index(lemma) % 2 else "ur")


def table_rows(lemmas):
    """Yield the lines of a UniMorph table. No row has a plural locative."""
    for number, lemma in enumerate(lemmas):
        stem = second_stem(lemma)
        for case, ending in CASE_ENDINGS.items():
            singular = stem + "e" if case == "GEN" else lemma + ending
            yield f"{lemma}\t{singular}\tN;{case};SG\n"
            is_left_out = case == "LOC" or (case == "GEN" and number < LEMMAS_WITHOUT_GENITIVE_PLURAL)
            if not is_left_out:
                yield f"{lemma}\t{stem}{ending}\tN;{case};PL\n"


@pytest.fixture(scope="module")
def table_model(run, tmp_path_factory):
    """The folder of a model that was trained on a table alone."""
    folder = tmp_path_factory.mktemp("table")
    (folder / "t.tsv").write_text("".join(table_rows(toy.NOUNS[:40])), "utf-8")
    assert run("train", "--table", folder / "t.tsv", "--epochs", 25, "-o", folder / "m", "-q").code == 0
    return folder / "m"


@pytest.mark.slow
def test_a_table_alone_inflects_words(run, fails, table_model):
    known = toy.NOUNS[1]
    rows = f"_\t{known}\tN;DAT;PL\n\n_\tżorbak\tN;DAT;SG\n\n_\tZorbak\tN;SG;LOC\n\n"
    output = run("inflect", "-m", table_model, "--format", "tsv", stdin=rows).out
    forms = [row.split("\t")[0] for row in output.split("\n\n")]
    assert forms == [f"{known}isko", "żorbakko", "Zorbakta", ""]
    assert "can't choose a form" in fails("inflect", "-m", table_model, "two {zorbak}")


@pytest.mark.slow
def test_a_lemma_s_other_forms_show_its_class(table_model):
    model = fstmorph.load(table_model)
    for lemma in toy.NOUNS[:LEMMAS_WITHOUT_GENITIVE_PLURAL]:
        assert model.generate(lemma, "N;GEN;PL")[0].form == second_stem(lemma) + "in"


@pytest.mark.slow
def test_a_new_combination_of_features_is_spelled_by_the_inflector(table_model):
    lemma = toy.NOUNS[0]
    results = fstmorph.load(table_model).lattice(f"{{{lemma}:N;LOC;PL}}").nbest(5)
    assert (f"{lemma}urta", "neural") in [(result.text, result.slots[0].source) for result in results]


@pytest.mark.slow
def test_a_table_s_model_runs_without_torch(python, table_model):
    code = (
        "import sys, fstmorph; print(fstmorph.load(sys.argv[1]).inflect('{zorbak:N;DAT;SG}'), 'torch' in sys.modules)"
    )
    assert python(code, table_model).split() == ["zorbakko", "False"]


def test_a_large_table_keeps_the_rows_that_were_not_learned_from(written, monkeypatch):
    monkeypatch.setattr(tables, "MOST_ROWS", 20)
    rows = [(lemma, lemma[::-1]) for lemma in toy.NOUNS[:50]]
    path = written("t.tsv", "".join(f"{lemma}\t{form}\tN;PL\n" for lemma, form in rows))
    model = fstmorph.train(table=path, epochs=1, progress=False)
    assert model.about["table"]["rows_learned"] == 20
    assert [(lemma, model.inflect(f"{{{lemma}:N;PL}}")) for lemma, _ in rows] == rows
