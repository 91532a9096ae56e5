import itertools
import random

import numpy as np
import pytest
import torch

import fstmorph
from fstmorph import Sentence, Tag, Word
from fstmorph.morphology.induction.edit_tags import with_edit_tags
from fstmorph.runtime import loglinear
from fstmorph.training.paper import loss
from tests.support import toy
from tests.support.lattices import random_lattice
from tests.support.seeds import seeds


def sentence_of(*rows):
    return Sentence(tuple(Word(form, lemma, Tag.parse(tag)) for form, lemma, tag in rows))


def test_fitted_weights_are_where_torch_finds_no_slope():
    rng, prior = np.random.default_rng(0), np.array([1.0, 0.0, -1.0])
    choices = [loglinear.Choice(rng.normal(0, 3, (size, 3)), 0) for size in rng.integers(2, 6, 50)]
    weights = torch.tensor(loglinear.fit(choices, prior, 2.0), requires_grad=True)
    likelihood = sum((torch.tensor(choice.features) @ weights).log_softmax(0)[choice.right] for choice in choices)
    (likelihood - ((weights - torch.tensor(prior)) ** 2).sum()).backward()
    assert weights.grad.abs().max() < 1e-5


@seeds(10)
def test_favouring_multiplies_each_text_s_probability(seed):
    lattice, rng = random_lattice(seed, length=3, slot_share=1), np.random.default_rng(seed)
    gains = {at: rng.normal(0, 2, len(slot.forms)) for at, slot in lattice.slots.items()}

    def by_columns(weighed):
        for columns in itertools.product(*(range(len(gain)) for gain in gains.values())):
            scores = np.concatenate([weighed.slots[at].probabilities[:, column] for at, column in enumerate(columns)])
            with np.errstate(divide="ignore"):
                yield np.exp(weighed.trellis.plus(np.log(scores)).log_partition - weighed.trellis.log_partition)

    expected = np.array(list(by_columns(lattice))) * np.exp(
        [sum(chosen) for chosen in itertools.product(*gains.values())]
    )
    assert list(by_columns(lattice.reweighed(gains))) == pytest.approx(expected / expected.sum())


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


def test_the_paper_s_likelihood_equals_enumeration():
    torch.manual_seed(0)
    nodes, transitions, tags = torch.randn(1, 4, 3), torch.randn(3, 3), (2, 0, 1, 1)

    def score(path):
        return sum(nodes[0, at, tag] for at, tag in enumerate(path)) + sum(
            transitions[pair] for pair in itertools.pairwise(path)
        )

    total = torch.stack([score(path) for path in itertools.product(range(3), repeat=4)]).logsumexp(0)
    assert float(loss(nodes, transitions, torch.tensor([tags]))) == pytest.approx(float(total - score(tags)), abs=1e-4)


@pytest.mark.slow
def test_the_paper_s_preset_takes_one_path_and_inflects_it_greedily(run, fails, treebank, tmp_path):
    assert run("train", treebank, "--preset", "paper", "--epochs", 12, "-o", tmp_path / "m", "-q").code == 0
    model, verb = fstmorph.load(tmp_path / "m"), toy.VERBS[0]
    [only] = model.lattice(f"Ayer un mus {{{verb}}}.").nbest(5)
    assert (only.text, only.slots[0].source) == (f"Ayer un mus {verb}di.", "neural")
    assert model.analyze("Un mus")[0].words[1].tag.pos == "NOUN"
    assert "only one is paper" in fails("train", treebank, "--preset", "best", "-o", tmp_path / "n")
