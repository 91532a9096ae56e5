import random
from dataclasses import replace

import numpy as np
import pytest
import torch

import fstmorph
from fstmorph import Tag
from fstmorph.morphology.inflector import search
from fstmorph.morphology.inflector.actions import COPY, END, STEP, WRITE, Letters, align
from fstmorph.morphology.inflector.search import Inflector
from fstmorph.morphology.inflector.sources import Task, conditions
from fstmorph.training import tables
from fstmorph.training.inflector.network import Network
from tests.support import toy

LETTERS, PARTS, PLURAL = Letters("ab"), ["N", "PL"], Tag.parse("N;PL")
CASES = {"NOM": "", "GEN": "in", "DAT": "ko", "LOC": "ta"}


def replayed(lemma, actions, letters):
    rest, form = list(lemma), ""
    for action in actions[:-1]:
        letter = rest.pop(0) if action in (COPY, STEP) else letters[action - WRITE]
        form += "" if action == STEP else letter
    assert (rest, actions[-1]) == ([], END)
    return form


def untrained(seed):
    torch.manual_seed(seed)
    network = Network(len(LETTERS), conditions([], PARTS).shape[1], 8).eval()
    return network, Inflector(LETTERS, PARTS, {name: own.numpy()[None] for name, own in network.state_dict().items()})


@pytest.mark.parametrize("seed", range(5))
def test_aligned_actions_spell_the_form(seed):
    rng = random.Random(seed)
    pairs = [tuple("".join(rng.choices("abc", k=rng.randint(1, 6))) for _ in "lf") for _ in range(40)]
    letters = Letters("abc")
    assert [
        replayed(lemma, own, letters)
        for (lemma, _), own in zip(pairs, align(pairs, letters, np.ones(len(pairs))), strict=True)
    ] == [form for _, form in pairs]


def test_a_common_affix_stays_whole_in_a_word_that_begins_like_it():
    pairs = [(stem, f"ge{stem}") for stem in ["geben", *toy.stems(30, 0, "n")]]
    letters = Letters.of(word for pair in pairs for word in pair)
    assert align(pairs, letters, np.ones(len(pairs)))[0].tolist() == [
        *(WRITE + own for own in letters.exact("ge")),
        *[COPY] * 5,
        END,
    ]


@pytest.mark.parametrize("seed", range(4))
def test_a_wide_beam_equals_enumeration_with_torch(seed, monkeypatch):
    monkeypatch.setattr(search, "MOST_WRITES", 1)
    monkeypatch.setattr(search, "MARGIN", 50.0)
    (network, inflector), task, expected = untrained(seed), Task("ab", PLURAL), {}
    given = torch.tensor([LETTERS.read("ab")]), torch.tensor([3]), torch.tensor(conditions([task], PARTS))

    def follow(actions, probability):
        moved = sum(action < WRITE for action in actions)
        allowed = [COPY, STEP] if moved < 2 else [END]
        allowed += [WRITE + number for number in LETTERS.exact("ab")] * (moved == len(actions))
        shares = network(*given, torch.tensor([[*actions, END]]))[0, -1, allowed].softmax(0).tolist()
        for action, share in zip(allowed, shares, strict=True):
            if action != END:
                follow([*actions, action], probability * share)
            elif form := replayed("ab", [*actions, END], LETTERS):
                expected[form] = expected.get(form, 0) + probability * share

    follow([], 1.0)
    assert inflector.inflect([task, Task("bbbab", PLURAL)], beam=100)[0] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("action", "expected"), [(STEP, "жa🙂"), (COPY, "жa🙂"), (WRITE + 3, "b" * 48)])
def test_whatever_the_weights_it_ends_with_a_form(action, expected):
    inflector = untrained(0)[1]
    bias = inflector.weights["output.bias"].copy()
    bias[0, [action, END]] = 200, 100
    stubborn = replace(inflector, weights=inflector.weights | {"output.bias": bias})
    assert next(iter(stubborn.inflect([Task("жa🙂", PLURAL)])[0])).startswith(expected)


def table_rows(lemmas):
    """The stem is one of two, which only the lemma's other forms tell. No row has a plural locative."""
    for number, lemma in enumerate(lemmas):
        stem = lemma + ("ur", "is")[number % 2]
        for case, ending in CASES.items():
            yield f"{lemma}\t{stem + 'e' if case == 'GEN' else lemma + ending}\tN;{case};SG\n"
            if case != "LOC" and (case, number < 6) != ("GEN", True):
                yield f"{lemma}\t{stem}{ending}\tN;{case};PL\n"


@pytest.fixture(scope="module")
def from_table(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("table")
    (folder / "t.tsv").write_text("".join(table_rows(toy.NOUNS[:40])), "utf-8")
    assert run("train", "--table", folder / "t.tsv", "--epochs", 25, "-o", folder / "m", "-q").code == 0
    return folder / "m"


def test_a_table_alone_inflects_words(run, fails, from_table):
    known = toy.NOUNS[1]
    rows = f"_\t{known}\tN;DAT;PL\n\n_\tżorbak\tN;DAT;SG\n\n_\tZorbak\tN;SG;LOC\n\n"
    forms = [
        line.split("\t")[0]
        for line in run("inflect", "-m", from_table, "--format", "tsv", stdin=rows).out.split("\n\n")
    ]
    assert forms == [f"{known}isko", "żorbakko", "Zorbakta", ""]
    assert "can't choose a form" in fails("inflect", "-m", from_table, "two {zorbak}")


def test_a_lemma_s_other_forms_show_its_class(from_table):
    model = fstmorph.load(from_table)
    expected = [f"{lemma}{('ur', 'is')[number % 2]}in" for number, lemma in enumerate(toy.NOUNS[:6])]
    assert [model.generate(lemma, "N;GEN;PL")[0].form for lemma in toy.NOUNS[:6]] == expected


def test_a_new_combination_of_features_is_spelled_by_the_inflector(from_table):
    found = fstmorph.load(from_table).lattice(f"{{{toy.NOUNS[0]}:N;LOC;PL}}").nbest(5)
    assert (f"{toy.NOUNS[0]}urta", "neural") in [(own.text, own.slots[0].source) for own in found]


def test_a_table_s_model_runs_without_torch(python, from_table):
    code = (
        "import sys, fstmorph; print(fstmorph.load(sys.argv[1]).inflect('{zorbak:N;DAT;SG}'), 'torch' in sys.modules)"
    )
    assert python(code, from_table).split() == ["zorbakko", "False"]


def test_a_large_table_keeps_the_rows_that_were_not_learned_from(written, monkeypatch):
    monkeypatch.setattr(tables, "MOST_ROWS", 20)
    rows = [(lemma, lemma[::-1]) for lemma in toy.NOUNS[:50]]
    path = written("t.tsv", "".join(f"{lemma}\t{form}\tN;PL\n" for lemma, form in rows))
    model = fstmorph.train(table=path, epochs=1, progress=False)
    assert model.about["table"]["rows_learned"] == 20
    assert [(lemma, model.inflect(f"{{{lemma}:N;PL}}")) for lemma, _ in rows] == rows


def test_forms_do_not_depend_on_the_rest_of_the_batch():
    inflector, tasks = untrained(1)[1], [Task(lemma, PLURAL) for lemma in ("abba", "b", "aaaaab")]
    for task, together in zip(tasks, inflector.inflect(tasks), strict=True):
        assert inflector.inflect([task])[0] == pytest.approx(together, abs=1e-5)
        assert np.all(np.diff(list(together.values())) <= 0)
