"""What each command prints for good input."""

import gzip
import json

import conllu
import pytest

SLOTTED = (
    "# sent_id = 1\n"
    "1\ttwo\t_\t_\t_\t_\t2\tnummod\t_\t_\n"
    "2\t_\tcat\t{upos}\tNNS\t{feats}\t3\tnsubj\t_\tMine=Yes\n"
    "3\tsleep\tsleep\tVERB\t_\t_\t0\troot\t_\t_\n\n"
)


def test_lines_stay_lines(run):
    assert run("inflect", stdin="two {cat} sit\n\nthree {dog} sit\n") == (0, "two cats sit\n\nthree dogs sit\n", "")


def test_conllu_changes_only_in_the_slot_s_form_and_tag(run, tmp_path):
    source = tmp_path / "in.conllu"
    target = tmp_path / "out.conllu.gz"
    source.write_text(SLOTTED.format(upos="_", feats="_"))
    assert run("inflect", "-i", source, "-o", target) == (0, "", "")
    expected = SLOTTED.format(upos="NOUN", feats="Number=Plur").replace("2\t_\tcat", "2\tcats\tcat")
    assert gzip.decompress(target.read_bytes()).decode() == expected


def test_a_corpus_slot_with_an_unknown_feature_gets_the_nearest_form_and_is_counted(run):
    result = run("inflect", "--format", "conllu", stdin=SLOTTED.format(upos="NOUN", feats="Case=Erg|Number=Plur"))
    assert "2\tcats\tcat\tNOUN\tNNS\tCase=Erg|Number=Plur\t3\tnsubj\t_\tMine=Yes|NearestTag=Yes\n" in result.out
    assert "1 of 1 slots had an unknown feature (Case=Erg)" in result.err


def test_a_sentence_table_gets_forms_and_tags(run):
    result = run(
        "inflect", "--format", "tsv", stdin="two\t_\t_\n_\tcat\t_\nsit\t_\t_\n\n_\tgo\tTense=Past|VerbForm=Fin\n"
    )
    assert result.out.startswith("two\t_\t_\ncats\tcat\tNOUN|Number=Plur\nsit\t_\t_\n\nwent\tgo\tVERB|")


def test_text_to_conllu(run):
    first, second = conllu.parse(run("inflect", "Two {cat} sit. They don't care.", "--format", "conllu").out)
    assert (first.metadata["text"], second.metadata["text"]) == ("Two cats sit.", "They don't care.")
    assert (first[1]["form"], first[1]["lemma"], first[1]["feats"]) == ("cats", "cat", {"Number": "Plur"})
    assert first[2]["misc"] == {"SpaceAfter": "No"}


def test_nbest_as_text_and_as_json(run):
    arguments = "inflect", "two {cat} {be} sitting", "--nbest", 3
    rows = [line.split("\t") for line in run(*arguments).out.strip().split("\n")]
    listed = json.loads(run(*arguments, "--format", "jsonl").out)["nbest"]
    probabilities = [hypothesis["probability"] for hypothesis in listed]
    assert [text for _, text in rows] == [hypothesis["text"] for hypothesis in listed]
    assert [float(probability) for probability, _ in rows] == pytest.approx(probabilities, rel=1e-3)
    assert {text for _, text in rows[:2]} == {"two cats are sitting", "two cats were sitting"}


@pytest.mark.slow
def test_lookup_reads_as_flookup(run, toy_folder):
    analysis = "mus+NOUN|Case=Nom|Number=Plur"
    assert run("lookup", "-m", toy_folder, "--no-guess", stdin="mys\r\nzzz\n").out == f"mys\t{analysis}\n\nzzz\t+?\n\n"
    generated = run("lookup", "-m", toy_folder, "--generate", analysis, "mus+Pl").out
    assert generated == f"{analysis}\tmys\n\nmus+Pl\t+?\n\n"


@pytest.mark.slow
def test_paradigm_lists_the_forms_that_meet_a_constraint(run, toy_folder):
    rows = [line.split("\t") for line in run("paradigm", "mus", "Case=Nom", "-m", toy_folder).out.splitlines()]
    assert sorted(rows) == [
        ["mus", "NOUN|Case=Nom|Number=Sing", "1.00", "lexicon"],
        ["mys", "NOUN|Case=Nom|Number=Plur", "1.00", "lexicon"],
    ]


@pytest.mark.slow
def test_train_then_info(run, treebank, tmp_path):
    corpus = treebank / "xx_toy-ud-test.conllu"
    dev = treebank / "xx_toy-ud-dev.conllu"
    trained = run("train", corpus, "--dev", dev, "-o", tmp_path / "a" / "xx", "--epochs", 2, "--seed", 7)
    assert (trained.code, trained.out) == (0, "")
    assert "epoch 2/2" in trained.err
    facts = json.loads(run("info", "-m", tmp_path / "a" / "xx", "--format", "json").out)
    assert (facts["name"], facts["training"]["seed"], facts["format_version"]) == ("xx", 7, 4)
    assert facts["features"]["Number"] == ["Plur", "Sing"]


@pytest.mark.slow
def test_a_folder_with_only_hidden_files_takes_a_model_and_keeps_them(run, written):
    hidden_files = [written(f"model/{name}", "mine") for name in (".DS_Store", ".gitkeep")]
    folder = hidden_files[0].parent
    assert run("compile", written("words.tsv", "cat\tcats\tN;PL\n"), "-o", folder).code == 0
    assert run("inflect", "-m", folder, "{cat:PL}").out == "cats\n"
    assert [path.read_text() for path in hidden_files] == ["mine", "mine"]
