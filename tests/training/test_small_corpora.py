"""What a model learns from a corpus that is small, noisy or untagged."""

import random

import pytest

import fstmorph
from fstmorph import Sentence, Tag, Word
from fstmorph.morphology.induction.edit_tags import with_edit_tags
from fstmorph.training.crf.plan import Plan
from tests.support import toy


def sentence_of(*rows):
    return Sentence(tuple(Word(form, lemma, Tag.parse(tag)) for form, lemma, tag in rows))


@pytest.mark.slow
def test_a_form_follows_its_neighbour_s_sound_where_the_tag_is_the_same():
    rng = random.Random(0)
    nouns = [rng.choice(["", "a", "e"]) + stem for stem in toy.stems(330, 5, "k")]
    rng.shuffle(nouns)
    articles = ["lo" if noun[0] in "ae" else "il" for noun in nouns]
    corpus = [
        sentence_of(("ecco", "ecco", "ADV"), (article, "il", "DET"), (noun, noun, "NOUN"))
        for article, noun in zip(articles[:300], nouns, strict=False)
    ]
    model = fstmorph.train(corpus, progress=False)
    assert [model.inflect(f"ecco {{il}} {noun}").split()[1] for noun in nouns[300:]] == articles[300:]


@pytest.mark.slow
def test_a_tiny_corpus_with_nothing_to_learn_keeps_the_lemma():
    rng, stems = random.Random(0), toy.stems(900, 6, "k")

    def noise(count):
        endings = (rng.choices(["", "a", "in", "ko"], [4, 2, 2, 2], k=8) for _ in range(count))
        return [
            sentence_of(
                *((stem + end, stem, f"N;X{end.upper()}") for stem, end in zip(rng.sample(stems, 8), ends, strict=True))
            )
            for ends in endings
        ]

    scores = fstmorph.train(noise(125), progress=False).evaluate(noise(60)).loc["all"]
    assert scores.form >= scores["copy"] - 1


def test_what_a_form_adds_stands_in_for_its_tag():
    pairs = [("talossa", "talo"), ("kadussa", "katu"), ("autossa", "auto"), ("talo", "talo"), ("ja", "")]
    [tagged], _ = with_edit_tags([sentence_of(*((*pair, "_") for pair in pairs * 2))], [])
    tags = [word.tag for word in tagged.words]
    assert "End=ssa" in tags[0].parts & tags[2].parts
    assert tags[1].parts >= {"End1=a", "End2=sa"}
    assert list(map(str, tags[3:5])) == ["Edit=none", "_"]


@pytest.mark.slow
def test_a_corpus_without_tags_trains(run, written, tmp_path):
    def table(corpus):
        lines = (
            "".join(f"{form}\t{lemma if pos in ('NOUN', 'VERB') else '_'}\t_\n" for form, lemma, pos, _ in rows)
            for rows in corpus
        )
        return "\n".join(lines)

    assert (
        run("train", written("c.tsv", table(toy.sentences(300, 0))), "--epochs", 12, "-o", tmp_path / "m", "-q").code
        == 0
    )
    noun, verb = toy.UNSEEN_NOUNS[0], toy.VERBS[0]
    text = fstmorph.load(tmp_path / "m").inflect(f"Ayer dua {{{noun}}} {{{verb}}}.")
    assert text == f"Ayer dua {toy.noun_form(noun, True)} {verb}dun."


@pytest.mark.parametrize(
    ("corpus_words", "text_words", "asked_epochs", "networks", "epochs"),
    [
        (1000, 0, None, 5, 30),
        (9000, 0, None, 3, 14),
        (9000, 0, 2, 1, 2),
        (9000, 50_000, None, 1, 30),
        (100_000, 0, None, 1, 20),
    ],
)
def test_only_a_small_corpus_gets_an_ensemble(corpus_words, text_words, asked_epochs, networks, epochs):
    plan = Plan.for_corpus(corpus_words, text_words, cues=100, has_trees=False, epochs=asked_epochs)
    assert (plan.networks, plan.epochs) == (networks, epochs)
