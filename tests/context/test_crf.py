import itertools
from dataclasses import replace

import numpy as np
import pytest
import torch

import fstmorph
from fstmorph import Word, read_sentences
from fstmorph.context.scorers import Query
from fstmorph.context.scorers.crf.batch import buckets, encode
from fstmorph.context.scorers.crf.network import log_partition, path_score
from fstmorph.runtime.matrices import Matrix
from fstmorph.training.crf.examples import Examples
from tests.support.paths import SAVED_MODELS
from tests.support.seeds import seeds


@seeds(10)
def test_the_training_likelihood_equals_enumeration(seed):
    random = torch.Generator().manual_seed(seed)
    lengths = [4, 1, 3]
    nodes, edges = torch.randn(3, 4, 3, generator=random), torch.randn(3, 3, 3, 3, generator=random)
    filled = torch.arange(4) < torch.tensor(lengths)[:, None]
    path = torch.randint(3, (3, 4), generator=random)

    def score(row, tags):
        on_edges = sum(edges[row, at, a, b] for at, (a, b) in enumerate(itertools.pairwise(tags)))
        return float(sum(nodes[row, at, tag] for at, tag in enumerate(tags)) + on_edges)

    totals = [
        np.logaddexp.reduce([score(row, tags) for tags in itertools.product(range(3), repeat=length)])
        for row, length in enumerate(lengths)
    ]
    assert log_partition(nodes, edges, filled).tolist() == pytest.approx(totals, abs=1e-4)
    chosen = [score(row, path[row, :length].tolist()) for row, length in enumerate(lengths)]
    assert path_score(nodes, edges, filled, path).tolist() == pytest.approx(chosen, abs=1e-4)


@pytest.mark.slow
def test_a_word_read_as_a_slot_does_not_see_its_own_form(toy_model):
    scorer = toy_model.scorer

    def as_slot(form):
        words = [Word("dua"), Word(form, "mus"), Word(".")]
        network = replace(scorer, device="cpu:0").readers[0].network
        reading = network(encode(words, np.array([3]), scorer.vocabulary, scorer.statistics, scorer.tagset))
        return reading.as_slots.log_probabilities.detach()

    singular, plural = as_slot("mus"), as_slot("mys")
    assert torch.equal(singular[1], plural[1])
    assert not torch.equal(singular[2], plural[2])


def test_scores_do_not_depend_on_the_rest_of_the_batch(english):
    texts = ["two {cat}", "she {have} seen all of the many {city} that {be} there", "{go}"]
    queries = [Query(english.parse(text).words, {}) for text in texts]
    parts = english.scorer.score(queries).split([len(query.words) for query in queries])
    for query, together in zip(queries, parts, strict=True):
        alone = english.scorer.score([query])
        assert alone.tags.tolist() == together.tags.tolist()
        assert alone.trellis.marginals().tolist() == together.trellis.marginals().tolist()


@pytest.mark.parametrize("device", ["cpu:0", *["cuda"] * torch.cuda.is_available()])
@pytest.mark.slow
def test_numpy_and_torch_run_the_same_network(english, toy_model, device):
    first_format = fstmorph.load(SAVED_MODELS / "format-1")
    for model in (english, toy_model, first_format):
        texts = ["dua {mus} .", "Ж", "she {have} {see} all {of} the 12 {city} that {be} THERE", "{go}"]
        sentences = [[*model.parse(text).words, Word("x", "y", model.tagset.tags[1])] for text in texts]
        queries = [Query(words, {0: np.array([0, 2])}, {1: np.array([1])}) for words in sentences]
        ours, theirs = model.scorer.score(queries), replace(model.scorer, device=device).score(queries)
        assert ours.tags.tolist() == theirs.tags.tolist()
        assert ours.trellis.nodes == pytest.approx(theirs.trellis.nodes, abs=2e-4)
        assert ours.casing == pytest.approx(theirs.casing, abs=1e-4)
        assert np.array([*ours.marks.values()]) == pytest.approx(
            np.array([theirs.marks[at] for at in ours.marks]), abs=2e-4
        )


def test_the_trellis_has_the_potentials_that_training_gave(english):
    words, scorer = english.parse("they {see} {the} {cat} there").words, english.scorer
    scores, network = scorer.score([Query(words, {})]), replace(scorer, device="cpu:0").readers[0].network
    reading = network(encode(words, np.array([5]), scorer.vocabulary, scorer.statistics, scorer.tagset))
    kept = torch.arange(len(english.tagset)).repeat(5, 1)
    potentials = network.potentials(reading.as_shown(), kept, reading.grid, reading.is_slot)
    nodes, edges = (tensor[0].detach().numpy() / float(network.temperature) for tensor in potentials)
    tags = [scores.tags[scores.trellis.nodes_at(at)] for at in range(5)]
    for at in range(1, 5):
        assert scores.trellis.edges_into(at) == pytest.approx(edges[at - 1][np.ix_(tags[at - 1], tags[at])], abs=1e-4)
        assert np.ptp(scores.trellis.nodes[scores.trellis.nodes_at(at)] - nodes[at, tags[at]]) < 1e-4


@pytest.mark.parametrize(("rows", "depth", "width"), [(0, 3, 5), (1, 1, 1), (7, 13, 65), (100, 192, 128), (3, 0, 2)])
def test_a_matrix_multiplies_as_numpy_does(rows, depth, width):
    values, weights, bias = map(np.random.default_rng(0).standard_normal, ((rows, depth), (width, depth), width))
    assert Matrix(weights, bias)(values) == pytest.approx(values @ weights.T + bias, abs=1e-4)


@pytest.mark.slow
def test_training_hides_each_word_s_own_count(toy_model, treebank):
    sentence = next(read_sentences(treebank))
    scorer = toy_model.scorer
    examples = Examples([sentence], scorer.vocabulary, scorer.tagset, toy_model.morphology.alphabet, scorer.marks)
    lemmas = [word.lemma for word in sentence.words]
    seen_once = {index for index, lemma in enumerate(lemmas) if lemmas.count(lemma) == 1}
    for training, counted in ((False, seen_once), (True, set())):
        batch, _ = examples.batch(np.array([0]), examples.statistics, np.random.default_rng(0), training)
        assert seen_once & set(batch.lemmas.evidence.words.tolist()) == counted


def test_batches_hold_every_sentence_once_within_the_padded_size():
    lengths = np.random.default_rng(0).integers(1, 60, 200)
    batches = list(buckets(np.argsort(lengths), lengths, 50))
    assert sorted(np.concatenate(batches).tolist()) == list(range(200))
    assert all(len(batch) == 1 or len(batch) * lengths[batch].max() <= 50 for batch in batches)
