"""Word vectors and masked language models. Both are made here, so nothing is downloaded."""

import json
import random
import shutil
import sys
from pathlib import Path
from typing import Any, NamedTuple

import pytest
import torch
import transformers

import fstmorph
from fstmorph import Sentence, Tag, Word
from fstmorph.context.language_model import LanguageModel
from fstmorph.training.crf.vectors import Vectors
from tests.support import toy

PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "two", "cat", "##s", "ka", "##du", "##ssa", "##tu", "on", "."]
TOLERANCE = 0.06  # in nats, since the model runs in bfloat16 where the processor has it


@pytest.mark.slow
def test_vectors_carry_over_to_words_that_training_lacks(written, tmp_path):
    """A noun's gender shows in its verb and in its vector's first number. The last 20 nouns aren't in the corpus."""
    rng = random.Random(0)
    names = toy.stems(320, 7, "k")
    rng.shuffle(names)
    rows = []
    sentences = []
    for index, name in enumerate(names):
        gender = index % 2
        rows.append(f"{name} {gender + rng.random() / 4} {rng.random()} 1\n")
        verb = Word("dormo" if gender else "dorma", "dorm", Tag.parse(f"V;G{gender}"))
        sentences.append(Sentence((Word(name, name, Tag.parse("N")), verb)))
    vectors = written("xx.vec", "320 3\n" + "".join(rows))
    fstmorph.train(sentences[:300], vectors=vectors, epochs=25, progress=False).save(tmp_path / "m")
    vectors.unlink()
    inflected = fstmorph.load(tmp_path / "m").inflect([f"{name} {{dorm}}" for name in names[300:]])
    assert [text[-1] for text in inflected] == ["a", "o"] * 10


@pytest.mark.parametrize("text", ["a 1 2\nb 3 5\n", "\ufeff2 2\r\na 1 2 \r\n\r\nb 3 5 \r\n", "a\t1\t2\nb\t3\t5"])
def test_vector_files_as_tools_write_them(written, text):
    clean = Vectors.read(written("v.vec", "2 2\na 1 2\nb 3 5\n"), {"a"}, "utf-8-sig")
    vectors = Vectors.read(written("v.vec", text), {"a"}, "utf-8-sig")
    assert vectors.words == ["a", "b"]
    assert vectors.values.tolist() == clean.values.tolist()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.vec", "3 2\nmus 1 2\nun 1\ndu 1\n", "line 3: expected a word and then 2 numbers"),
        ("v.vec", b"mus 1 2\n" * 50 + b"caf\xe9 1 2\n" * 10, "line 51: the word has bytes that aren't text"),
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


@pytest.mark.parametrize("sizes", [b"", b"3 2\n"])
@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize(
    "bad_line", [b"caf\xc3 7 8", b"New York 7 8", b"route 66 7 8", b". . . 7 8", b"  0.7 8", b"c 7", b"c nan 8", b"c"]
)
def test_a_bad_line_of_vectors_is_skipped_and_counted(written, sizes, place, bad_line):
    lines = [b"a 1 2", b"b 3 5"]
    clean = Vectors.read(written("v.vec", b"\n".join(lines)), {"a"}, "utf-8-sig")
    lines.insert(place, bad_line)
    with pytest.warns(
        fstmorph.TrainingWarning, match=f"v.vec, line {place + 1 + bool(sizes)}: .* Skipped 1 of 3 lines"
    ):
        vectors = Vectors.read(written("v.vec", sizes + b"\n".join(lines)), {"a"}, "utf-8-sig")
    assert vectors.words == ["a", "b"]
    assert vectors.values.tolist() == clean.values.tolist()


class SavedModel(NamedTuple):
    folder: Path
    model: Any


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    """A tiny BERT with random weights. It reads 14 pieces at a time."""
    folder = tmp_path_factory.mktemp("bert")
    (folder / "vocab.txt").write_text("\n".join(PIECES), "utf-8")
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    config = transformers.BertConfig(vocab_size=len(PIECES), max_position_embeddings=16, initializer_range=0.3, **sizes)
    model = transformers.BertForMaskedLM(config).eval()
    model.save_pretrained(folder)
    return SavedModel(folder, model)


@pytest.fixture(scope="module")
def language_model(bert):
    return LanguageModel(str(bert.folder), "cpu")


def by_hand(bert, pieces, mask_index, wanted):
    """Return the log probability of the wanted piece at that index, straight from the model."""
    numbers = [PIECES.index(piece) for piece in f"[CLS] {pieces} [SEP]".split()]
    logits = bert.model(torch.tensor([numbers])).logits
    return float(logits[0, mask_index + 1].log_softmax(0)[PIECES.index(wanted)].detach())


def test_a_form_s_score_is_that_of_its_pieces_masked_from_the_left(bert, language_model):
    scores, piece_counts = language_model.scores([Word("two"), Word("x"), Word(".")], 1, ["cat", "cats"])
    singular = by_hand(bert, "two [MASK] .", 1, "cat")
    plural = by_hand(bert, "two [MASK] [MASK] .", 1, "cat") + by_hand(bert, "two cat [MASK] .", 2, "##s")
    assert scores.tolist() == pytest.approx([singular, plural], abs=TOLERANCE)
    assert piece_counts.tolist() == [1, 2]


def test_a_long_sentence_is_windowed_around_the_slot(bert, language_model):
    words = [*[Word("on")] * 300, Word("two"), Word("x"), *[Word(".")] * 300]
    [score] = language_model.scores(words, 301, ["cat"]).log_probabilities
    assert score == pytest.approx(by_hand(bert, "on on on on on two [MASK] . . . . .", 6, "cat"), abs=TOLERANCE)


def test_a_mask_typed_in_the_text_stays_text(language_model):
    after_typed_mask = language_model.scores([Word("[MASK]"), Word("x")], 1, ["cat"])
    after_unknown_pieces = language_model.scores([Word("( word )"), Word("x")], 1, ["cat"])
    assert after_typed_mask.log_probabilities == after_unknown_pieces.log_probabilities


def test_it_reweighs_a_lattice(bert, language_model, english):
    def log_odds_of_plural(model):
        lattice = model.lattice("the {cat} .")
        return lattice.log_probability("the cats .") - lattice.log_probability("the cat .")

    scores, piece_counts = language_model.scores([Word("the"), Word("x"), Word(".")], 1, ["cat", "cats"])
    singular, plural = 0.7 * scores + 0.85 * piece_counts
    expected = 0.4 * log_odds_of_plural(english) + plural - singular
    assert log_odds_of_plural(fstmorph.load(lm=bert.folder)) == pytest.approx(expected, abs=TOLERANCE)


def test_it_chooses_for_a_grammar_that_has_no_corpus(run, fails, bert, language_model, grammars, tmp_path):
    grammars("fi").save(tmp_path / "fi")
    forms = sorted({generated.form for generated in grammars("fi").generate("katu")})
    scores = language_model.scores([Word("on"), Word("x")], 1, forms).log_probabilities
    assert "--lm" in fails("inflect", "-m", tmp_path / "fi", "on {katu}")
    _, chosen = run("inflect", "-m", tmp_path / "fi", "--lm", bert.folder, "on {katu}").out.split()
    assert scores[forms.index(chosen)] == pytest.approx(scores.max(), abs=TOLERANCE)


def test_what_is_no_language_model(fails, bert, tmp_path, monkeypatch):
    assert "isn't a masked language model" in fails("inflect", "--lm", tmp_path / "absent", "{cat}")
    bert.model.bert.save_pretrained(tmp_path / "encoder")
    (tmp_path / "encoder" / "vocab.txt").write_text("\n".join(PIECES), "utf-8")
    assert "wasn't trained to fill masks" in fails("inflect", "--lm", tmp_path / "encoder", "{cat}")
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert "pip install '.[lm]'" in fails("inflect", "--lm", bert.folder, "{cat}")


def test_code_that_comes_with_a_model_is_not_run(fails, written, tmp_path):
    classes = dict.fromkeys(("AutoConfig", "AutoModelForMaskedLM"), "custom.Model")
    written("lm/config.json", json.dumps({"model_type": "custom", "auto_map": classes}))
    written("lm/custom.py", f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert "isn't a masked language model" in fails("inflect", "--lm", tmp_path / "lm", "{cat}", stdin="y\n")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("named_by", ["nothing", "index", "configuration"])
def test_pickled_weights_are_refused(fails, bert, tmp_path, monkeypatch, named_by):
    folder = shutil.copytree(bert.folder, tmp_path / "lm", ignore=shutil.ignore_patterns("*.safetensors"))
    file = "adapter_model.bin" if named_by == "configuration" else "pytorch_model.bin"
    weights = bert.model.state_dict()
    torch.save(weights, folder / file)
    if named_by == "index":
        index = {"metadata": {}, "weight_map": dict.fromkeys(weights, file)}
        (folder / "model.safetensors.index.json").write_text(json.dumps(index), "utf-8")
    if named_by == "configuration":
        config = json.loads((folder / "config.json").read_bytes())
        (folder / "config.json").write_text(json.dumps({**config, "transformers_weights": file}), "utf-8")
    monkeypatch.setattr(torch, "load", lambda *_, **__: pytest.fail("a pickle was opened"))
    assert f"the weights in {file} are pickled" in fails("inflect", "--lm", folder, "{cat}")


@pytest.mark.parametrize("shard_size", ["1GB", "2KB"])
def test_safetensors_are_read_though_a_pickle_lies_beside_them(bert, language_model, tmp_path, shard_size):
    bert.model.save_pretrained(tmp_path, max_shard_size=shard_size)
    shutil.copy(bert.folder / "vocab.txt", tmp_path)
    (tmp_path / "pytorch_model.bin").write_bytes(b"never read")
    question = [Word("two"), Word("x")], 1, ["cat"]
    scores, expected = LanguageModel(str(tmp_path), "cpu").scores(*question), language_model.scores(*question)
    # Weights that are mapped from a file may be aligned otherwise, and some processors then sum in another order.
    assert scores.log_probabilities == pytest.approx(expected.log_probabilities, abs=1e-5)
    assert scores.piece_counts == expected.piece_counts


def test_a_model_without_its_own_tokenizer_is_refused(fails, bert, tmp_path):
    bert.model.save_pretrained(tmp_path)
    assert "tokenizer" in fails("inflect", "--lm", tmp_path, "two {cat}").partition(f"{tmp_path}: ")[2]
    (tmp_path / "vocab.txt").write_text("\n".join([*PIECES, "dog"]), "utf-8")
    assert "has 15 pieces, but the model only 14" in fails("inflect", "--lm", tmp_path, "two {cat}")


def test_a_model_that_lacks_bfloat16_runs_in_full_precision(bert, tmp_path, monkeypatch):
    """FNet has a Fourier transform, which torch can't do in bfloat16."""
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "intermediate_size": 16, "max_position_embeddings": 16}
    config = transformers.FNetConfig(vocab_size=len(PIECES), initializer_range=0.3, **sizes)
    fnet = SavedModel(tmp_path, transformers.FNetForMaskedLM(config).eval())
    fnet.model.save_pretrained(tmp_path)
    shutil.copy(bert.folder / "vocab.txt", tmp_path)
    inputs = {"tokenizer_class": "BertTokenizer", "model_input_names": ["input_ids"]}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(inputs), "utf-8")
    monkeypatch.setattr("fstmorph.runtime.networks.has_bfloat16", lambda device: True)
    [score], _ = LanguageModel(str(tmp_path), "cpu").scores([Word("two"), Word("x"), Word(".")], 1, ["cat"])
    assert score == pytest.approx(by_hand(fnet, "two [MASK] .", 1, "cat"), abs=1e-5)
