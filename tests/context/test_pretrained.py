"""Word vectors and masked language models. Both are made here, so nothing is downloaded."""

import json
import random
import sys

import numpy as np
import pytest
import torch
import transformers

import fstmorph
from fstmorph import Sentence, Tag, Word
from fstmorph.context.language_model import LanguageModel
from fstmorph.training.crf.vectors import Vectors
from tests.support import toy

PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "two", "cat", "##s", "ka", "##du", "##ssa", "##tu", "on", "."]


def test_vectors_carry_over_to_words_that_training_lacks(written, tmp_path):
    rng, names = random.Random(0), toy.stems(320, 7, "k")
    rng.shuffle(names)
    rows = (f"{name} {index % 2 + rng.random() / 4} {rng.random()} 1\n" for index, name in enumerate(names))
    corpus = [
        Sentence(
            (Word(name, name, Tag.parse("N")), Word("dorm" + "ao"[index % 2], "dorm", Tag.parse(f"V;G{index % 2}")))
        )
        for index, name in enumerate(names[:300])
    ]
    vectors = written("xx.vec", "320 3\n" + "".join(rows))
    fstmorph.train(corpus, vectors=vectors, epochs=25, progress=False).save(tmp_path / "m")
    vectors.unlink()
    found = fstmorph.load(tmp_path / "m").inflect([f"{name} {{dorm}}" for name in names[300:]])
    assert [text[-1] for text in found] == ["a", "o"] * 10


@pytest.mark.parametrize("text", ["a 1 2\nb 3 5\n", "\ufeff2 2\r\na 1 2 \r\n\r\nb 3 5 \r\n", "a\t1\t2\nb\t3\t5"])
def test_vector_files_as_tools_write_them(written, text):
    clean, other = (Vectors.read(written("v.vec", own), {"a"}, "utf-8-sig") for own in ("2 2\na 1 2\nb 3 5\n", text))
    assert (other.words, other.values.tolist()) == (["a", "b"], clean.values.tolist())


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.vec", "2 2\nmus 1 2\nun 1\n", "line 3: expected a word and then 2 numbers"),
        ("v.vec", "mus 1,5 2\n", "line 1: expected a word"),
        ("v.vec", "mus nan 2\n", "line 1: expected a word"),
        ("v.vec", "3 2\nmus 1 2\n", "its first line says 3"),
        ("v.vec", "", "has no vectors"),
        ("v.vec", "chat 1 2\n", "no word of the corpus"),
        ("v.bin", b"\xba\x16\x4f\x2f", "binary model"),
    ],
)
def test_a_malformed_vector_file(fails, treebank, written, tmp_path, name, content, message):
    assert message in fails("train", treebank, "--vectors", written(name, content), "-o", tmp_path / "m", "-q")


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    """With random weights. It reads 14 pieces at a time."""
    folder = tmp_path_factory.mktemp("bert")
    (folder / "vocab.txt").write_text("\n".join(PIECES), "utf-8")
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    config = transformers.BertConfig(vocab_size=len(PIECES), max_position_embeddings=16, initializer_range=0.3, **sizes)
    model = transformers.BertForMaskedLM(config).eval()
    model.save_pretrained(folder)
    return folder, model


def by_hand(model, pieces, at, wanted):
    logits = model(torch.tensor([[PIECES.index(own) for own in f"[CLS] {pieces} [SEP]".split()]])).logits
    return float(logits[0, at + 1].log_softmax(0)[PIECES.index(wanted)].detach())


def test_a_form_s_score_is_that_of_its_pieces_masked_from_the_left(bert):
    folder, model = bert
    scores, pieces = LanguageModel(str(folder), "cpu").scores([Word("two"), Word("x"), Word(".")], 1, ["cat", "cats"])
    plural = by_hand(model, "two [MASK] [MASK] .", 1, "cat") + by_hand(model, "two cat [MASK] .", 2, "##s")
    assert scores.tolist() == pytest.approx([by_hand(model, "two [MASK] .", 1, "cat"), plural], abs=0.06)
    assert pieces.tolist() == [1, 2]


def test_a_long_sentence_is_windowed_around_the_slot(bert):
    folder, model = bert
    words = [*[Word("on")] * 300, Word("two"), Word("x"), *[Word(".")] * 300]
    expected = by_hand(model, "on on on on on two [MASK] . . . . .", 6, "cat")
    assert LanguageModel(str(folder), "cpu").scores(words, 301, ["cat"])[0][0] == pytest.approx(expected, abs=0.06)


def test_a_mask_typed_in_the_text_stays_text(bert):
    language_model = LanguageModel(str(bert[0]), "cpu")
    typed, unknown = (language_model.scores([Word(own), Word("x")], 1, ["cat"])[0] for own in ("[MASK]", "( word )"))
    assert typed == unknown


def test_it_reweighs_a_lattice(bert, english):
    plain, rescored = (own.lattice("the {cat} .") for own in (english, fstmorph.load(lm=bert[0])))
    scores, pieces = LanguageModel(str(bert[0]), "cpu").scores([Word("the"), Word("x"), Word(".")], 1, ["cat", "cats"])
    before, after = (
        np.diff([own.log_probability(text) for text in ("the cat .", "the cats .")]) for own in (plain, rescored)
    )
    assert after == pytest.approx(0.4 * before + np.diff(0.7 * scores + 0.85 * pieces), abs=0.06)


def test_it_chooses_for_a_grammar_that_has_no_corpus(run, fails, bert, grammars, tmp_path):
    grammars("fi").save(tmp_path / "fi")
    forms = sorted({own.form for own in grammars("fi").generate("katu")})
    scores = LanguageModel(str(bert[0]), "cpu").scores([Word("on"), Word("x")], 1, forms)[0]
    assert "--lm" in fails("inflect", "-m", tmp_path / "fi", "on {katu}")
    found = run("inflect", "-m", tmp_path / "fi", "--lm", bert[0], "on {katu}")
    assert scores[forms.index(found.out.split()[1])] == pytest.approx(scores.max(), abs=0.06)


def test_what_is_no_language_model(fails, bert, tmp_path, monkeypatch):
    assert "isn't a masked language model" in fails("inflect", "--lm", tmp_path / "absent", "{cat}")
    bert[1].bert.save_pretrained(tmp_path / "encoder")
    (tmp_path / "encoder" / "vocab.txt").write_text("\n".join(PIECES), "utf-8")
    assert "wasn't trained to fill masks" in fails("inflect", "--lm", tmp_path / "encoder", "{cat}")
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert "pip install '.[lm]'" in fails("inflect", "--lm", bert[0], "{cat}")


def test_a_model_s_own_code_is_not_run(fails, written, tmp_path):
    classes = dict.fromkeys(("AutoConfig", "AutoModelForMaskedLM"), "own.Model")
    written("lm/config.json", json.dumps({"model_type": "own", "auto_map": classes}))
    written("lm/own.py", f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert "isn't a masked language model" in fails("inflect", "--lm", tmp_path / "lm", "{cat}", stdin="y\n")
    assert not (tmp_path / "ran").exists()
