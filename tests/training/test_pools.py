"""Several corpora, of which the later follow the conventions of the first."""

import pytest

import fstmorph
from fstmorph import InputError, Tag
from fstmorph.training.conventions import in_conventions_of
from tests.support import toy


def in_other_conventions(rows):
    """Nouns get a person and verbs lose their tense. `dua` is a determiner, with the lemma `du`."""
    for form, lemma, pos, features in rows:
        items = [item for item in features.split("|") if item != "_" and not item.startswith("Tense")]
        items += ["Person=3"] if pos == "NOUN" else []
        yield (form, "du", "DET", "_") if lemma == "dua" else (form, lemma, pos, "|".join(items) or "_")


def corpus(written, name, seed, other=False, source=None):
    sentences = [list(in_other_conventions(rows)) if other else rows for rows in toy.sentences(150, seed)]
    comment = f"# source = {source}\n" if source else ""
    return written(name, "".join(comment + toy.as_conllu([rows]) for rows in sentences))


def analyses(sentences):
    return [(word.form, word.lemma, word.tag) for sentence in sentences for word in sentence]


def read(path):
    return list(fstmorph.read_sentences(path))


def test_a_further_corpus_gets_the_first_one_s_tags_and_lemmas(written):
    first = read(corpus(written, "a.conllu", 0))
    wanted = analyses(read(corpus(written, "b.conllu", 1)))
    other = read(corpus(written, "c.conllu", 1, other=True))
    assert sum(map(tuple.__eq__, analyses(other), wanted)) < 0.6 * len(wanted)
    assert sum(map(tuple.__eq__, analyses(in_conventions_of(first, other)), wanted)) > 0.98 * len(wanted)


def test_a_corpus_with_the_same_conventions_stays_as_it_is(written):
    first, other = (read(corpus(written, f"{seed}.conllu", seed)) for seed in (0, 1))
    assert analyses(in_conventions_of(first, other)) == analyses(other)


def test_a_value_that_the_first_corpus_lacks_is_kept(written):
    first = read(corpus(written, "a.conllu", 0))
    other = read(written("b.conllu", toy.as_conllu([[("bakakka", "bakak", "NOUN", "Case=Nom|Number=Dual|Person=3")]])))
    assert in_conventions_of(first, other)[0].words[0].tag == Tag.parse("NOUN|Case=Nom|Number=Dual")


def test_a_word_is_found_in_the_first_corpus_without_an_accent_that_writers_leave_out(written):
    def corpus_of(name, words):
        return read(written(name, toy.as_conllu([[(form, form, "DET", features)] for form, features in words])))

    first = corpus_of("a.conllu", [("ее", "Poss=Yes"), ("всё", "PronType=Tot"), ("всё", "PronType=Tot")] * 2)
    other = corpus_of("b.conllu", [("её", "_"), ("ее", "_")])
    assert [str(tag) for *_, tag in analyses(in_conventions_of(first, other))] == ["DET|Poss=Yes"] * 2


def test_the_command_follows_its_first_corpus(run, written, tmp_path):
    paths = corpus(written, "a.conllu", 0), corpus(written, "b.conllu", 1, other=True)
    for name, order in (("own", paths), ("other", paths[::-1])):
        assert run("train", *order, "--scorer", "hmm", "-o", tmp_path / name).code == 0
    own, other = (fstmorph.load(tmp_path / name) for name in ("own", "other"))
    assert own.about["corpus"]["sentences"] == 300
    assert ("DET" in own.tagset.pos, "NUM" in own.tagset.pos) == (False, True)
    assert "DET" in other.tagset.pos


@pytest.mark.parametrize(("split_by", "has_determiners"), [("source", False), ("source=B", True)])
def test_a_comment_splits_a_pool(written, split_by, has_determiners):
    parts = corpus(written, "a.conllu", 0, source="A"), corpus(written, "b.conllu", 1, other=True, source="B")
    pool = written("pool.conllu", "".join(path.read_text("utf-8") for path in parts))
    model = fstmorph.train(pool, split_by=split_by, scorer="hmm", progress=False)
    assert ("DET" in model.tagset.pos) == has_determiners


@pytest.mark.parametrize(
    ("split_by", "message"),
    [("genre", "line .*has no comment '# genre = ...'"), ("source=Alpa", "Did you mean Alpha")],
)
def test_a_comment_that_is_missing_is_an_error(written, split_by, message):
    with pytest.raises(InputError, match=message):
        fstmorph.train(corpus(written, "a.conllu", 0, source="Alpha"), split_by=split_by, scorer="hmm")
