"""Learning from raw text, with or without a teacher. The teacher is made here, so nothing is downloaded."""

import io
import sys
from dataclasses import replace

import numpy as np
import pytest

import fstmorph
from fstmorph import DependencyError, InputError, ModelError, Sentence, Tag, TrainingWarning, Word
from fstmorph.context.masked_models import load_masked_model
from fstmorph.text.tagset import Tagset
from fstmorph.training import networks, text_learning
from fstmorph.training.crf import trainer
from fstmorph.training.crf.run import Run
from fstmorph.training.supplement import labelling
from fstmorph.training.supplement.raw_text import TextReader
from fstmorph.training.supplement.teacher import Teacher
from tests.support import toy


def corpus_of(count, seed, nouns=toy.NOUNS, with_trees=False):
    conllu = toy.as_conllu(toy.sentences(count, seed, nouns), with_trees)
    return list(fstmorph.read_sentences(io.StringIO(conllu), format="conllu"))


def text_of(sentences):
    return "".join(sentence.text.strip() + "\n" for sentence in sentences)


def kept(written, text, dev="the cat sat"):
    known = [Sentence(tuple(map(Word, ["the", "cat", "sat", "on", "a", "mat", "dog"])))]
    reader = TextReader(fstmorph.Tokenizer.compile(), known, [Sentence(tuple(map(Word, dev.split())))])
    sentences = [" ".join(forms) for forms in reader.sentences([written("text.txt", text)], "utf-8-sig")]
    return sentences, dict(reader.left_out)


@pytest.mark.parametrize(
    "text",
    [
        "The cat sat on a mat. A cat & a dog sat.",
        "\ufeffThe cat sat\r\non a mat.\r\n\r\nA cat & a dog sat.\r\n",
        '<!DOCTYPE html><p class="x">The <b>cat</b> sat on a mat.</p><p>A cat &amp; a dog sat.</p>',
    ],
)
def test_text_as_it_is_found_gives_the_same_sentences(written, text):
    assert kept(written, text) == (["The cat sat on a mat .", "A cat & a dog sat ."], {})


def test_repeats_other_languages_tables_and_the_dev_set_are_left_out(written):
    text = "A dog sat.\n\nA dog sat.\n\nDer Hund sitzt hier.\n\n1 | 2 | 3 | a\n\nthe cat sat\n\n" + "a " * 101
    assert kept(written, text) == (["A dog sat ."], {"repeated": 7, "unfamiliar": 5, "not_prose": 108})


def test_labelling_goes_on_where_it_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(labelling, "SHARD_WORDS", 4)
    sentences = [[f"w{number}", '"'] for number in range(7)]
    asked = []

    def labeller(shard):
        asked.append(shard[0][0])
        if asked == ["w0", "w2", "w4"]:
            raise KeyboardInterrupt
        forms = [form for sentence in shard for form in sentence]
        return [form.upper() for form in forms], [Tag.parse("NOUN|Number=Sing")] * len(forms)

    with pytest.raises(KeyboardInterrupt):
        labelling.label(sentences, labeller, None, None, tmp_path, lambda: None)
    shards = labelling.label(sentences, labeller, None, None, tmp_path, lambda: None)
    assert asked == ["w0", "w2", "w4", "w4", "w6"]
    read = [sentence for shard in shards for sentence in shard.read()]
    assert [[word.form for word in sentence] for sentence in read] == sentences
    assert [shard.words for shard in shards] == [4, 4, 4, 2]
    assert read[6].words[0] == Word("w6", "W6", Tag.parse("NOUN|Number=Sing"))


@pytest.mark.parametrize(("share", "taught"), [(1.0, list(range(10))), (0.25, [0, 4, 8]), (0.01, [0])])
def test_a_teacher_s_share_of_a_long_text_is_spread_over_all_of_it(share, taught):
    assert list(filter(labelling.Teaching(None, share).takes, range(10))) == taught


@pytest.mark.slow
def test_a_teacher_learns_to_tag_and_is_the_same_when_it_is_loaded(teacher_folder, tmp_path):
    sentences = corpus_of(400, 0)
    tagset = Tagset(list(dict.fromkeys(word.tag for sentence in sentences for word in sentence)), {})
    teacher, loaded = (Teacher(load_masked_model(str(teacher_folder)), tagset, "cpu") for _ in range(2))
    assert len(teacher.encoder.encoder.layer) == 2
    done = []
    teacher.fine_tune(sentences, 100, 0, done.append)
    assert done == sorted(done)
    assert done[-1] == 1
    teacher.save(tmp_path / "weights")
    loaded.load(tmp_path / "weights")

    dev = corpus_of(40, 1)
    odd = [["[SEP]", "\u200b", "x" * 900], ["dua"] * 200]
    forms = [[word.form for word in sentence] for sentence in dev] + odd
    numbers = teacher.likely_tags(forms).numbers[:, 0]
    assert len(numbers) == sum(map(len, forms))
    assert numbers.tolist() == loaded.kept_likely_tags(forms, tmp_path / "tags").numbers[:, 0].tolist()
    gold = [word.tag.pos for sentence in dev for word in sentence]
    assert sum(tagset.tags[number].pos == pos for number, pos in zip(numbers, gold, strict=False)) > 0.8 * len(gold)


@pytest.fixture
def trained(written, tmp_path):
    """Train briefly on a small corpus and some text, whose nouns the corpus lacks."""
    text = written("text.txt", text_of(corpus_of(400, 5, toy.NOUNS + toy.UNSEEN_NOUNS)))

    def train(**options):
        usual = {"dev": corpus_of(40, 1), "text": text, "epochs": 3, "stages": tmp_path / "stages", "progress": False}
        return fstmorph.train(corpus_of(60, 0), **(usual | options))

    return train


def files_of(model, folder):
    model.save(folder)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.slow
def test_text_trains_the_scorer_and_stays_out_of_the_lexicon(trained, written, tmp_path):
    model = trained(table=written("table.tsv", "mus\tmys\tNOUN|Case=Nom|Number=Plur\n"))
    assert model.about["table"]["corpus_words_right"] > 0
    facts = model.about["text"]
    assert facts["used"]
    assert facts["dev_tag_accuracy"]["with the text"] > facts["dev_tag_accuracy"]["without"]
    assert facts["files"] == ["text.txt"]
    assert not any(model.lookup(noun, guess=False) for noun in toy.UNSEEN_NOUNS)
    assert any(map(model.morphology.lemma_prior.is_in_text, toy.UNSEEN_NOUNS))
    assert not (tmp_path / "stages").exists()


@pytest.mark.slow
def test_a_revision_leaves_analysis_as_it_is_and_is_kept_only_if_it_does_no_worse(written, monkeypatch):
    revised = trainer.revised
    calls = []
    monkeypatch.setattr(trainer, "revised", lambda *arguments: calls.append(arguments) or arguments[0])
    corpus, dev = corpus_of(60, 0, with_trees=True), corpus_of(40, 1, with_trees=True)
    fstmorph.train(corpus, dev=dev, text=written("text.txt", text_of(corpus_of(400, 5))), epochs=3, progress=False)
    [(first, *others)] = calls  # the model of the corpus alone isn't revised

    def with_accuracy(accuracy):
        return first._replace(progress=replace(first.progress, best_accuracy=accuracy))

    unbeatable = with_accuracy(1.0)
    assert revised(unbeatable, *others) is unbeatable
    second = revised(with_accuracy(0.0), *others)
    assert second.progress.best_accuracy > 0.5
    for choices in ("visible_tags", "casings"):
        before, after = (getattr(network.trials, choices)[0].evidence for network in (first, second))
        is_same = before.shape == after.shape and np.allclose(before, after, atol=0.02)  # saving rounds the weights
        assert is_same == (choices == "visible_tags")


@pytest.mark.slow
def test_an_interrupted_run_goes_on_and_gives_the_same_model(trained, tmp_path, monkeypatch):
    expected = files_of(trained(), tmp_path / "expected")
    save = Run.save

    def interrupting(run, path):
        save(run, path)
        if len(run.accuracies) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(Run, "save", interrupting)
    with pytest.raises(KeyboardInterrupt):
        trained()
    (tmp_path / "stages" / "notes.txt").write_text("mine")
    monkeypatch.delattr(networks, "train_speller")  # the first model mustn't be trained again
    assert files_of(trained(), tmp_path / "resumed") == expected
    assert [path.name for path in (tmp_path / "stages").iterdir()] == ["notes.txt"]


@pytest.mark.slow
def test_text_in_another_language_leaves_the_model_as_it_is_without(trained, written, tmp_path):
    with pytest.warns(TrainingWarning, match="no sentence of the text could be used"):
        model = trained(text=written("other.txt", "This is not the language. It never was.\n"))
    assert (model.about["text"]["used"], model.about["text"]["left_out"]) == (False, {"unfamiliar": 10})
    with_text, without = files_of(model, tmp_path / "a"), files_of(trained(text=None), tmp_path / "b")
    assert with_text.keys() == without.keys()  # a file's name has its checksum


def test_a_scorer_that_text_made_worse_is_not_kept():
    first, second = (networks.Crf(None, {"dev_tag_accuracy": figure}) for figure in (80.0, 79.5))
    with pytest.warns(TrainingWarning, match=r"made the model worse on the dev set \(79.5%.*80.0%\)"):
        chosen, facts = text_learning.better_on_dev(first, second, {})
    assert chosen is first
    assert not facts["used"]


@pytest.mark.slow
def test_a_model_that_had_a_teacher_needs_none(trained, teacher_folder, python, tmp_path, recwarn):
    model = trained(teacher=teacher_folder)
    tagging = model.about["text"]["dev_tagging"]
    is_passed_over = any("the teacher tags the dev set no better" in str(warning.message) for warning in recwarn)
    assert is_passed_over == (tagging["teacher"] <= tagging["first model"])
    model.save(tmp_path / "model")
    code = "import sys, fstmorph; fstmorph.load(sys.argv[1]).inflect('dua {mus}'); print(*sys.modules)"
    assert {"torch", "transformers"}.isdisjoint(python(code, tmp_path / "model").split())


def test_what_is_missing_is_reported_before_any_training(trained, tmp_path, monkeypatch):
    monkeypatch.delattr(networks, "train_speller")
    with pytest.raises(InputError, match=r"nowhere.txt: cannot be read"):
        trained(text=tmp_path / "nowhere.txt")
    with pytest.raises(InputError, match="a teacher labels raw text, and there is none"):
        trained(text=None, teacher="any")
    with pytest.raises(InputError, match="too small to spare a dev set"):
        trained(dev=None)
    with pytest.raises(InputError, match="raw text is for the usual scorer"):
        trained(scorer="hmm")
    (tmp_path / "empty").mkdir()
    with pytest.raises(ModelError, match="isn't a masked language model"):
        trained(teacher=tmp_path / "empty")
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(DependencyError, match="needs the extra `lm`"):
        trained(teacher="any")
    assert not (tmp_path / "stages").exists()


def test_text_in_another_encoding_is_reported_before_any_training(trained, written, monkeypatch):
    monkeypatch.delattr(networks, "train_speller")
    with pytest.raises(InputError, match=r"line 2: this isn't UTF-8 text"):
        trained(text=written("old.txt", b"Dua mys.\nCaf\xe9.\n"))
