import io
import json
import random

import pytest

from fstmorph import InputError, Sentence, Word
from fstmorph.context.decoding import Decoder
from fstmorph.pipeline import evaluation
from tests.support import toy


def with_mistakes(corpus):
    """So that no score is simply 100."""
    rng = random.Random(0)
    return [[(row[0] + "x", *row[1:3], "Number=Sing") if rng.random() < 0.1 else row for row in s] for s in corpus]


GOLD = with_mistakes(toy.sentences(30, 5, toy.NOUNS + toy.UNSEEN_NOUNS))


def masked(rows, hidden):
    return [("_", row[1], "_", "_") if index in hidden else (row[0], "_", "_", "_") for index, row in enumerate(rows)]


@pytest.mark.parametrize("hide", ["each", "all"])
def test_evaluate_equals_scoring_the_command_from_outside(run, toy_folder, tmp_path, hide):
    jobs = [(rows, [*range(len(rows))]) for rows in GOLD]
    if hide == "each":
        jobs = [(rows, [index]) for rows, hidden in jobs for index in hidden]
    output = run("inflect", "-m", toy_folder, "--format", "conllu", stdin=toy.as_conllu(masked(*job) for job in jobs))
    blocks = [[line.split("\t") for line in block.split("\n")] for block in output.out.strip().split("\n\n")]
    pairs = [(rows[i], block[i]) for (rows, hidden), block in zip(jobs, blocks, strict=True) for i in hidden]

    def percent(hits):
        return pytest.approx(100 * sum(hits) / len(hits), abs=0.006)

    (tmp_path / "gold.conllu").write_text(toy.as_conllu(GOLD), "utf-8")
    report = json.loads(
        run("evaluate", tmp_path / "gold.conllu", "-m", toy_folder, "--hide", hide, "--format", "json").out
    )
    assert report["slots"] == len(pairs)
    assert report["form"] == percent([want[0] == got[1] for want, got in pairs])
    assert report["tag"] == percent([want[2:] == (got[3], got[5]) for want, got in pairs])
    assert report["copy"] == percent([want[0] == want[1] for want, _ in pairs])
    groups = {
        "changed": lambda want: want[0].lower() != want[1],
        "unseen lemma": lambda want: want[1] in toy.UNSEEN_NOUNS,
        "VERB": lambda want: want[2] == "VERB",
    }
    for name, belongs in groups.items():
        assert report["groups"][name]["form"] == percent([want[0] == got[1] for want, got in pairs if belongs(want)])
    assert report["copy"] < report["form"] <= report["top_10"] <= report["recall"] < 100


def test_scrambling_the_hidden_fields_changes_no_prediction(toy_model, monkeypatch):
    """Whatever is scrambled, the one scored word of each sentence must get the same lattice."""

    def predictions(scramble):
        rng, corpus, seen = random.Random(0), [], []
        for rows in GOLD:
            hidden = len(rows) // 2
            shown = [(row[0], row[1] if index == hidden else "_", *row[2:]) for index, row in enumerate(rows)]
            if scramble:
                shown = [(*row[:2], *rng.choice(rng.choice(GOLD))[2:]) for row in shown]
                shown[hidden] = (rng.choice(toy.NOUNS), *shown[hidden][1:])
            corpus.append(shown)

        def recording(self, *arguments):
            lattice = make(self, *arguments)
            seen.append([(answer.text, answer.tags, answer.log_probability) for answer in lattice.nbest(3)])
            return lattice

        monkeypatch.setattr(type(toy_model.parts.decoder), "lattice", recording)
        return toy_model.evaluate(io.StringIO(toy.as_conllu(corpus))).loc["all", "form"], seen

    make = type(toy_model.parts.decoder).lattice
    (score, clean), (scrambled_score, scrambled) = predictions(False), predictions(True)
    assert len(clean) == len(GOLD)
    assert scrambled == clean
    assert scrambled_score < 10 < 80 < score


def test_the_baselines_and_the_gold_tag(toy_model):
    misleading = [("Un", "_", "_", "_"), ("mys", "mus", "NOUN", "Case=Nom|Number=Plur"), *toy.sentences(1, 0)[0][-1:]]
    scores = toy_model.evaluate(io.StringIO(toy.as_conllu([misleading]))).loc["NOUN"]
    assert (scores.slots, scores.form, scores["copy"], scores.gold_tag) == (1, 0, 0, 100)

    forms = [row[0] for rows in toy.sentences(400, 0) for row in rows if row[1] == "mus"]
    corpus = [[(form, "mus", "NOUN", "_")] for form in forms]
    share = 100 * max(map(forms.count, forms)) / len(forms)
    assert toy_model.evaluate(io.StringIO(toy.as_conllu(corpus))).loc["all", "most_frequent"] == pytest.approx(share)


def test_a_corpus_without_lemmas_is_refused(toy_model):
    with pytest.raises(InputError, match="nothing to score"):
        toy_model.evaluate(io.StringIO("cats\t_\t_\n"), format="tsv")


def test_each_word_of_a_very_long_sentence_is_scored_in_a_window(english, monkeypatch):
    words = [Word("the", "the"), Word("two", "two"), Word("cats", "cat"), Word("and", "and")] * 60
    lengths = []
    make_lattice = Decoder.lattice

    def recording(decoder, sentence, *arguments):
        lengths.append(len(sentence.words))
        return make_lattice(decoder, sentence, *arguments)

    monkeypatch.setattr(Decoder, "lattice", recording)
    monkeypatch.setattr(evaluation, "WINDOW", 20)
    changed = english.evaluate([Sentence(tuple(words))]).loc["changed"]
    assert lengths == [20] * 240
    assert (changed.slots, changed.form) == (60, 100)
