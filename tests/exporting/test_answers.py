"""Exports, run by the real tools, answer as the model does."""

import copy
import random
import re
import sys
from pathlib import Path

import pytest

import fstmorph
from tests.support import peers, tools, toy
from tests.support.paths import GRAMMARS
from tests.support.tools import TARGETS, differences, shell

NOUNS = [*dict.fromkeys(toy.NOUNS), *toy.stems(500, 7, "k"), "жук", "s", "bok", "cha"]
VERBS = [*toy.VERBS, *toy.stems(60, 8, "m"), "zorm"]
OTHER_LEMMAS = ["dua", "en"]
# Full stops and spaces come twice, so that they are drawn more often.
TEXT_PIECES = "do|n't|'s|'|Dr|U|.|.|3|,|-| | |  |!|(|a|e.g|:|’"


def sample_analyses(model):
    """Return each tag with every short lemma of its part of speech, and with half of the longer ones."""
    rng = random.Random(0)
    analyses = []
    for tag in model.tagset.tags:
        for lemma in {"NOUN": NOUNS, "VERB": VERBS}.get(tag.pos, OTHER_LEMMAS):
            if rng.random() < 0.5 or len(lemma) < 5:
                analyses.append(f"{lemma}+{tag}")
    return analyses


@pytest.mark.slow
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("fixture", "sources"),
    [("toy_model", {"lexicon", "guesser"}), ("paired_model", {"lexicon", "guesser", "grammar", "table"})],
)
def test_a_tool_gives_a_trained_model_s_answers_and_costs(request, exported, fixture, sources, target):
    model = request.getfixturevalue(fixture)
    analyses = sample_analyses(model)
    best_two = [model.morphology.look_up_analysis(analysis)[:2] for analysis in analyses]
    forms = sorted({candidate.form for candidates in best_two for candidate in candidates})
    assert min(len(analyses), len(forms)) > 1000
    assert {candidate.source for form in forms for candidate in model.lookup(form)} == sources

    folder = exported(model, target)
    assert differences(model, target, folder, "generator", analyses) == []
    assert differences(model, target, folder, "analyzer", forms) == []


def test_each_tier_answers_only_what_the_earlier_ones_dont(written, tmp_path):
    corpus = written("train.conllu", toy.as_conllu(toy.sentences(30, 0)))
    table = written("table.tsv", "bok\tbik\tN;NOM;PL\n")
    model = fstmorph.train(corpus, table=table, scorer="hmm", progress=False)
    analyses = [f"{lemma}+NOUN|Case=Nom|Number=Plur" for lemma in (*toy.NOUNS, "bok", "wug")]
    sources = {candidate.source for analysis in analyses for candidate in model.morphology.look_up_analysis(analysis)}
    assert sources >= {"lexicon", "table", "guesser"}
    fstmorph.export(model, "kaldi", tmp_path / "out", alphabet="".join(toy.NOUNS))
    assert differences(model, "kaldi", tmp_path / "out", "generator", analyses) == []


@pytest.mark.slow
@pytest.mark.parametrize("target", TARGETS)
def test_a_tool_gives_a_grammar_s_answers(grammars, exported, target):
    finnish = grammars("fi")
    unlisted_pair = ("kattu+N+Sg+Nom", "kattu")
    pairs = [*random.Random(0).sample(sorted(finnish.pairs()), 1000), unlisted_pair]
    analyses = sorted({analysis for analysis, _ in pairs})
    forms = sorted({form for _, form in pairs})
    folder = exported(finnish, target)
    assert differences(finnish, target, folder, "generator", analyses) == []
    assert differences(finnish, target, folder, "analyzer", forms) == []


@pytest.mark.slow
@pytest.mark.parametrize("target", TARGETS)
def test_a_tool_tokenizes_as_we_do(awkward_model, target, tmp_path):
    model = copy.copy(awkward_model)
    model.tokenizer = fstmorph.Tokenizer.compile(GRAMMARS / "en" / "english.tokens")
    rng = random.Random(0)
    pieces = TEXT_PIECES.split("|")
    lines = {"".join(rng.choices(pieces, k=rng.randint(1, 8))).strip() for _ in range(1200)}
    fstmorph.export(model, target, tmp_path)
    assert differences(model, target, tmp_path, "tokenizer", sorted(lines - {""})) == []


@pytest.mark.slow
@pytest.mark.parametrize("target", TARGETS)
def test_a_tool_drops_the_hyphen_before_a_clitic(awkward_model, target, written, tmp_path):
    rules = "token [a-z-]+ (?P<clitic>se)\ntoken [a-z-]+\nwords do = de o\n"
    model = copy.copy(awkward_model)
    model.tokenizer = fstmorph.Tokenizer.compile(written("clitics.tokens", rules))
    assert model.tokenizer.words("chama-se -se") == ["chama", "se", "-", "se"]
    rng = random.Random(0)
    lines = {"".join(rng.choices(["a", "-", "-", "se", "do", " "], k=rng.randint(1, 6))).strip() for _ in range(500)}
    fstmorph.export(model, target, tmp_path / "export")
    assert differences(model, target, tmp_path / "export", "tokenizer", sorted(lines - {""})) == []


def test_a_grammar_with_too_many_lemma_states_is_refused(english, tmp_path, monkeypatch):
    monkeypatch.setattr("fstmorph.exporting.paired.MAX_LEMMA_ARCS", 10)
    with pytest.raises(fstmorph.OutputError, match="too large to export"):
        fstmorph.export(english, "openfst", tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("target", TARGETS)
def test_the_commands_in_the_readme_run_and_answer(toy_model, exported, target, monkeypatch):
    folder = exported(toy_model, target)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    commands = re.search(r"## Commands\n\n((?:    .*\n)+)", (folder / "README.md").read_text("utf-8"))[1]
    outputs = [shell(command, folder) for command in commands.splitlines()]
    assert len([output for output in outputs if output.strip()]) >= 3
    marks_of_no_answer = re.compile(r"\+\?|\?\?\?|/\*|^[#@]", re.MULTILINE)
    assert not marks_of_no_answer.search("".join(outputs).replace("# of", ""))  # fstinfo prints "# of states"


@pytest.mark.parametrize("target", TARGETS)
def test_epsilon_spaces_flags_and_unused_symbols_survive(awkward_model, target, tmp_path):
    expected = {
        "ab": ["a"],
        "μέρες": ["μέρες"],
        "ice cream": ["ice cream"],
        "xy": ["xy"],
        "xz": [],
        "ca": [],
        "cq": ["cq"],
        "0@": ["0@"],
        "w": ["w"],
    }
    fstmorph.export(awkward_model, target, tmp_path)
    costs_by_query = dict(zip(expected, tools.RUNNERS[target](tmp_path, "generator", list(expected)), strict=True))
    assert {query: list(costs) for query, costs in costs_by_query.items()} == expected
    assert costs_by_query["w"]["w"] == pytest.approx(0 if target == "foma" else 0.1235, abs=1e-3)


@pytest.mark.slow
@peers.needs_foma
def test_listed_lemmas_get_just_their_likely_forms(run, toy_model, toy_folder, written, tmp_path):
    lemma = toy.UNSEEN_NOUNS[0]
    tag = "NOUN|Case=Nom|Number=Plur"
    lemmas = written("lemmas.csv", f"\ufeffMy words,\r\nLemma,Note\r\n\r\n{lemma},new\r\n")
    assert run("export", "--for", "FOMA", "-m", toy_folder, "-o", tmp_path / "out", "--lemmas", lemmas).code == 0
    [forms] = tools.foma(tmp_path / "out", "generator", [f"{lemma}+{tag}"])
    assert set(forms) == {candidate.form for candidate in toy_model.generate(lemma, tag)}
    assert len(forms) < len(toy_model.morphology.look_up_analysis(f"{lemma}+{tag}"))
