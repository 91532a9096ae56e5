import itertools
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch

from fstmorph import Sentence, Tag, Word, read_sentences
from fstmorph.context.scorers import Query
from fstmorph.context.scorers.crf.batch import buckets
from fstmorph.context.scorers.crf.candidates import edits_of
from fstmorph.context.scorers.crf.usage import WORD, Usage, codes_of, pair_codes
from fstmorph.text.tagset import Tagset
from fstmorph.training.crf.examples import Examples, Origin, statistics_of
from fstmorph.training.crf.losses import log_partition, path_score, potentials
from fstmorph.training.crf.plan import Noise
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


def read_in_torch(scorer, words):
    """Return the network as training runs it, and what it makes of each word: as a visible one, and as a slot."""
    network = replace(scorer, device="cpu:0").readers[0].network
    positions = np.arange(len(words))
    reading = network.read(network.words(scorer.encoder.encode(words)), positions, np.array([len(words)]))
    return (
        network,
        network.as_visible(reading, positions),
        network.as_slots(network.context(reading, positions), positions),
    )


def test_a_word_read_as_a_slot_does_not_see_its_own_form(english):
    def as_slots(form):
        *_, slots = read_in_torch(english.scorer, [Word("the"), Word(form, "cat"), Word("sat"), Word(".")])
        return torch.cat([slots.logits, slots.states], dim=1)

    singular, plural = as_slots("cat"), as_slots("cats")
    assert [torch.equal(*rows) for rows in zip(singular, plural, strict=True)] == [False, True, False, False]


def test_the_scores_by_context_of_many_sentences_are_those_that_training_gives_each(english):
    texts = ["the cats sat", "the cats", "go", "the dogs have seen the cats", "the cats sat"]
    sentences = [[Word(form, form) for form in text.split()] for text in texts]
    expected = []
    for words in sentences:
        network, _, slots = read_in_torch(english.scorer, words)
        expected.append(network.tag_logits(slots.summary).log_softmax(1))
    scores = english.scorer.context_scores([Query(words, {}) for words in sentences])
    assert scores == pytest.approx(torch.cat(expected).detach().numpy(), abs=1e-3)


def test_scores_do_not_depend_on_the_rest_of_the_batch(english):
    texts = ["two {cat}", "she {have} seen all of the many {city} that {be} there", "{go}"]
    queries = [Query(english.message(text).read.words, {}) for text in texts]
    parts = english.scorer.score(queries).split([len(query.words) for query in queries])
    for query, together in zip(queries, parts, strict=True):
        alone = english.scorer.score([query])
        assert alone.tags.tolist() == together.tags.tolist()
        assert alone.trellis.marginals().tolist() == together.trellis.marginals().tolist()


@pytest.mark.parametrize("device", ["cpu:0", *["cuda"] * torch.cuda.is_available()])
@pytest.mark.slow
def test_numpy_and_torch_run_the_same_network(english, toy_model, device):
    for model in (english, toy_model):
        texts = ["dua {mus} .", "Ж", "she {have} {see} all {of} the 12 {city} that {be} THERE", "{go}"]
        sentences = [[*model.message(text).read.words, Word("x", "y", model.tagset.tags[1])] for text in texts]
        queries = [Query(words, {0: np.array([0, 2])}, {1: np.array([1])}) for words in sentences]
        ours, theirs = model.scorer.score(queries), replace(model.scorer, device=device).score(queries)
        assert ours.tags.tolist() == theirs.tags.tolist()
        assert ours.trellis.nodes == pytest.approx(theirs.trellis.nodes, abs=2e-4)
        assert ours.casing == pytest.approx(theirs.casing, abs=1e-4)
        for position, state in ours.states.items():
            assert state == pytest.approx(theirs.states[position], abs=2e-4)
        on_device = replace(model.scorer, device=device)
        for our_tie, their_tie in zip(model.scorer.ties(queries, ours), on_device.ties(queries, theirs), strict=True):
            assert our_tie.costs == pytest.approx(their_tie.costs, abs=1e-3)


def test_the_trellis_has_the_potentials_that_training_gave(english):
    words = english.message("they {see} {the} {cat} there").read.words
    scores = english.scorer.score([Query(words, {})])
    network, visible, slots = read_in_torch(english.scorer, words)
    is_slot = torch.tensor([not word.form for word in words])
    hidden = torch.where(is_slot[:, None], slots.hidden, visible.hidden)
    logits = torch.where(is_slot[:, None], slots.logits, visible.logits)
    every_tag = torch.arange(len(english.tagset)).repeat(5, 1)
    [nodes], [edges], _ = potentials(network, hidden, logits, every_tag, is_slot, np.array([5]))

    temperatures = english.scorer.temperatures
    nodes = nodes.numpy() / np.where(is_slot, temperatures.slots, temperatures.visible)[:, None]
    edges = edges.numpy() / temperatures.slots
    tags = [scores.tags[scores.trellis.nodes_at(at)] for at in range(5)]
    for at in range(1, 5):
        assert scores.trellis.edges_into(at) == pytest.approx(edges[at - 1][np.ix_(tags[at - 1], tags[at])], abs=1e-4)
        assert np.ptp(scores.trellis.nodes[scores.trellis.nodes_at(at)] - nodes[at, tags[at]]) < 1e-4


@pytest.mark.slow
def test_training_hides_each_word_s_own_count(toy_model, treebank):
    sentence = next(read_sentences(treebank))
    lemmas = [word.lemma for word in sentence.words]
    seen_once = {index for index, lemma in enumerate(lemmas) if lemmas.count(lemma) == 1}
    alphabet = toy_model.morphology.alphabet
    encoder = toy_model.scorer.encoder
    vocabulary, statistics = statistics_of([sentence], encoder.vocabulary, encoder.tagset, alphabet)
    encoder = replace(encoder, vocabulary=vocabulary, statistics=statistics)
    examples = Examples([sentence], encoder, alphabet, Origin.TREEBANK)
    for noise, counted in ((None, seen_once), (Noise(0, 0, 0, 0), set())):
        lesson = examples.lesson(np.array([0]), np.random.default_rng(0), noise)
        assert seen_once & set(lesson.batch.lemmas.evidence.words.tolist()) == counted


@pytest.mark.slow
@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_training_makes_a_share_of_the_words_seem_new(toy_model, treebank, share):
    sentences = list(islice(read_sentences(treebank), 100))
    examples = Examples(sentences, toy_model.scorer.encoder, toy_model.morphology.alphabet, Origin.TREEBANK)

    def words_with_counts(noise):
        lesson = examples.lesson(np.arange(len(sentences)), np.random.default_rng(0), noise)
        return len(set(lesson.batch.lemmas.evidence.words.tolist())) / len(lesson.tags)

    assert words_with_counts(Noise(0, 0, 0, counts=share)) == pytest.approx(1 - share, abs=0.1)


@seeds(5)
def test_usage_counts_words_and_neighbours(seed):
    rng = np.random.default_rng(seed)
    tagset = Tagset([Tag.parse("NOUN"), Tag.parse("VERB")], {})
    forms = rng.choice(["cat", "cats", "sat", "sits"], (12, 4)).tolist()
    corpus = [Sentence(tuple(Word(form, form, tagset.tags[form[0] == "s"]) for form in row)) for row in forms]
    pair = pair_codes(*codes_of(forms[0][:2])[:, WORD : WORD + 1])
    pair_count = sum(tuple(forms[0][:2]) == pair for row in forms for pair in itertools.pairwise(row))
    usage = Usage.learn(corpus, tagset)
    assert usage.of(pair).tolist() == [pair_count]
    assert usage.of(pair, is_left_out=True).tolist() == [pair_count - 1]
    assert usage.of(codes_of(["cat", "dog"])[:, WORD]).tolist() == [sum(row.count("cat") for row in forms), 0]


@pytest.mark.parametrize(
    ("lemma", "form", "start", "end"),
    [("city", "cities", "", "y>ies"), ("a", "an", "", ">n"), ("bean", "bhean", "*h", ">"), ("go", "go", "", ">")],
)
def test_a_form_s_edits_are_told_apart_at_its_start_and_its_end(lemma, form, start, end):
    assert edits_of(lemma, form) == (start, end)


def test_batches_hold_every_sentence_once_within_the_padded_size():
    lengths = np.random.default_rng(0).integers(1, 60, 200)
    batches = list(buckets(np.argsort(lengths), lengths, 50))
    assert sorted(np.concatenate(batches).tolist()) == list(range(200))
    assert all(len(batch) == 1 or len(batch) * lengths[batch].max() <= 50 for batch in batches)
