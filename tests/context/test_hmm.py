"""The HMM against NLTK and OpenFst, and EM against enumeration."""

import itertools
import math
import random

import numpy as np
import pynini
import pytest
from nltk.probability import DictionaryProbDist
from nltk.tag.hmm import HiddenMarkovModelTagger

import fstmorph
from fstmorph import InputError, Sentence, Word
from fstmorph.context.scorers import Query
from fstmorph.context.scorers.hmm.estimation import Estimation
from fstmorph.context.scorers.hmm.observations import ANY_CLASS, symbol_of
from tests.support import tools, toy
from tests.support.paths import GRAMMARS
from tests.support.seeds import seeds

BOUNDARY = "<boundary>"  # the word that NLTK's HMM emits at a sentence's end
GRAMMATICAL = [[form for form, *_ in rows] for rows in toy.sentences(12, 9, toy.NOUNS + toy.UNSEEN_NOUNS)]
SHUFFLED = [random.Random(seed).sample(words, len(words)) for seed, words in enumerate(GRAMMATICAL)]
TEXTS = GRAMMATICAL + SHUFFLED


@pytest.fixture(scope="module")
def hmm(treebank):
    return fstmorph.train(treebank, scorer="hmm", progress=False)


def test_its_parameters_are_distributions(hmm):
    scorer = hmm.scorer
    assert np.exp(scorer.transitions).sum(1) == pytest.approx(1, abs=1e-5)
    assert np.bincount(scorer.forms.tags, np.exp(scorer.forms.scores)) == pytest.approx(1, abs=1e-5)


def viterbi_tags(scorer, words):
    """Return the numbers of the tags on the best path."""
    scores = scorer.score([Query([Word(form) for form in words], {})])
    nodes, _ = scores.trellis.viterbi()
    return scores.tags[nodes].tolist()


def as_nltk_tagger(scorer):
    """Return NLTK's HMM with the same parameters. Its last state emits only BOUNDARY."""
    forms = scorer.forms
    states = list(range(len(scorer.transitions)))
    boundary_state = states[-1]
    emitted = {state: {} for state in states}
    emitted[boundary_state][BOUNDARY] = 1.0
    symbols = np.repeat(forms.symbols, np.diff(forms.starts))
    for symbol, tag, score in zip(symbols, forms.tags, forms.scores, strict=True):
        emitted[tag][symbol] = math.exp(score)
    outputs = {state: DictionaryProbDist(emitted[state]) for state in states}
    moves = {state: DictionaryProbDist(dict(enumerate(np.exp(scorer.transitions[state]).tolist()))) for state in states}
    return HiddenMarkovModelTagger([*forms.symbols, BOUNDARY], states, moves, outputs, moves[boundary_state])


def test_forward_and_viterbi_equal_nltk_s(hmm):
    peer = as_nltk_tagger(hmm.scorer)
    for words in TEXTS:
        symbols = [*hmm.scorer.symbols(words), BOUNDARY]
        assert viterbi_tags(hmm.scorer, words) == peer.best_path_simple(symbols)[:-1]
        expected = peer.log_probability([(symbol, None) for symbol in symbols]) * math.log(2)
        assert hmm.log_probability(Sentence(tuple(map(Word, words)))) == pytest.approx(expected, abs=1e-4)


def test_the_tagger_is_one_automaton(hmm):
    fst = hmm.scorer.to_fst()
    for words in TEXTS:
        symbols = " ".join(map(pynini.escape, hmm.scorer.symbols(words)))
        paths = pynini.accep(symbols, token_type=fst.input_symbols()) @ fst
        best_tags = [str(hmm.tagset.tags[number]) for number in viterbi_tags(hmm.scorer, words)]
        assert pynini.shortestpath(paths).project("output").string(fst.output_symbols()).split() == best_tags
        total_cost = pynini.shortestdistance(pynini.arcmap(paths, map_type="to_log"), reverse=True)[0]
        assert -float(total_cost) == pytest.approx(hmm.scorer.log_probability(words), abs=1e-3)


@pytest.mark.parametrize("target", [tools.TARGETS[0]])
@pytest.mark.slow
def test_openfst_runs_the_exported_tagger(hmm, target, tmp_path):
    fstmorph.export(hmm, target, tmp_path)
    words = ["Dua", toy.noun_form(toy.UNSEEN_NOUNS[0], True), toy.VERBS[0] + "un", "."]
    arcs = [f"{state} {state + 1} {symbol}\n" for state, symbol in enumerate(hmm.scorer.symbols(words))]
    acceptor = "".join(arcs) + f"{len(words)}\n"
    command = "fstcompile --acceptor --isymbols=tagger-words.txt | fstcompose - tagger.fst | fstshortestpath"
    *best_arcs, _ = tools.shell(f"{command} | fstrmepsilon | fsttopsort | fstprint", tmp_path, acceptor).splitlines()
    output_labels = [arc.split("\t")[3] for arc in best_arcs]
    assert output_labels == [str(word.tag) for word in hmm.analyze(" ".join(words))[0]]


@pytest.mark.slow
def test_it_inflects_and_analyzes_without_torch(hmm, treebank, python, tmp_path):
    code = """import sys; sys.modules["torch"] = None
import fstmorph
fstmorph.train(sys.argv[1], scorer="hmm", progress=False).save(sys.argv[2])
model = fstmorph.load(sys.argv[2])
print(model.inflect("Un {mus:Number=Sing} {tamam:Tense=Past} en un {bakak:Number=Plur}."))
print(model.analyze("Dua mys")[0].words[1].lemma)"""
    assert python(code, treebank, tmp_path / "m").split()[2:] == ["tamamdi", "en", "un", "bhakaklar.", "mus"]


@pytest.mark.slow
def test_a_crf_has_no_probability_of_words(toy_model):
    with pytest.raises(InputError, match="--scorer hmm"):
        toy_model.log_probability("Dua mys.")


def enumerated_iteration(estimation, sentences, counts):
    """Return the log likelihood and the expected pairs of tags under these counts, by listing every path."""
    transitions = counts.pairs / counts.pairs.sum(1, keepdims=True)
    emissions = counts.entries / np.bincount(estimation.tags, counts.entries)[estimation.tags]
    boundary = len(transitions) - 1
    pairs = np.zeros_like(transitions)
    log_likelihood = 0.0
    for words in sentences:
        entries_by_word = [range(estimation.starts[word], estimation.starts[word + 1]) for word in words]
        weights = {}
        for entries in itertools.product(*entries_by_word):
            tags = (boundary, *estimation.tags[list(entries)], boundary)
            weights[tags] = emissions[list(entries)].prod() * transitions[tags[:-1], tags[1:]].prod()
        total = sum(weights.values())
        log_likelihood += math.log(total)
        for tags, weight in weights.items():
            np.add.at(pairs, (tags[:-1], tags[1:]), weight / total)
    return log_likelihood, pairs


@seeds(15)
def test_em_equals_enumeration_and_never_lowers_the_likelihood(seed):
    rng = random.Random(seed)
    # Six words and three tags. The last word and the last sentence see to it that all of them occur.
    options = [rng.sample(range(3), rng.randint(1, 3)) for _ in range(5)] + [[0, 1, 2]]
    sentences = [rng.choices(range(6), k=rng.randint(1, 4)) for _ in range(6)] + [list(range(6))]
    estimation = Estimation(sentences, options, 3)
    shares = np.array([rng.random() for _ in itertools.chain(*options)])
    steps = list(itertools.islice(estimation.steps(shares), 12))
    assert all(after.log_likelihood >= before.log_likelihood - 1e-9 for before, after in itertools.pairwise(steps))

    log_likelihood, pairs = enumerated_iteration(estimation, sentences, steps[0])
    assert steps[1].log_likelihood == pytest.approx(log_likelihood)
    assert steps[1].pairs == pytest.approx(pairs)


def test_plain_text_and_a_table_teach_what_context_decides(run, fails, written, tmp_path):
    rows = [
        "the the DET",
        "they they PRO",
        "cat cat N;SG",
        "dog dog N;SG",
        "run run V;PRS",
        "eat eat V;PRS",
        "eat ate V;PST",
        "fish fish N;SG",
        "fish fish V;PRS",
    ]
    table = written("t.tsv", "".join(row.replace(" ", "\t") + "\n" for row in rows))
    text = written("text.txt", "They eat the cat. They run the dog. They fish. They eat the fish, zo.\n" * 20)
    assert "--scorer hmm" in fails("train", text, "-o", tmp_path / "m")
    assert run("train", text, "--scorer", "hmm", "--table", table, "-o", tmp_path / "m", "-q").code == 0
    model = fstmorph.load(tmp_path / "m")
    assert [word.tag.pos for word in model.analyze("They fish the fish.")[0]] == ["PRO", "V", "DET", "N", "PUNCT"]
    likelihoods = model.about["training"]["log_likelihoods"]
    assert likelihoods == sorted(likelihoods)
    assert likelihoods[0] < likelihoods[-1]


def test_an_unknown_word_is_no_punctuation(tmp_path):
    (tmp_path / "text.txt").write_text("Katu on talossa. Talot ovat kadulla. Talon katu on kaduissa.", "utf-8")
    model = fstmorph.train(tmp_path / "text.txt", grammar=GRAMMARS / "fi", scorer="hmm")
    assert [word.tag.pos == "PUNCT" for word in model.analyze("Talo on kadussa.")[0]] == [False, False, False, True]


@pytest.mark.parametrize(("typed", "known"), [("мʼясо", "м’ясо"), ("М'ясо", "мʼясо"), ("n´t\u200b", "n't")])
def test_a_word_is_known_with_another_apostrophe(typed, known):
    assert symbol_of(typed, {known, ANY_CLASS}) == known
