"""The HMM against NLTK and OpenFst, and EM against enumeration."""

import itertools
import math
import random
from itertools import islice

import numpy as np
import pynini
import pytest
from nltk.probability import DictionaryProbDist
from nltk.tag.hmm import HiddenMarkovModelTagger

import fstmorph
from fstmorph import InputError, Sentence, Word
from fstmorph.context.scorers import Query
from fstmorph.context.scorers.hmm.estimation import Estimation
from tests.support import tools, toy
from tests.support.paths import GRAMMARS

EDGE = "<edge>"
TEXTS = [[row[0] for row in rows] for rows in toy.sentences(12, 9, toy.NOUNS + toy.UNSEEN_NOUNS)]
TEXTS += [random.Random(seed).sample(words, len(words)) for seed, words in enumerate(TEXTS)]


@pytest.fixture(scope="module")
def hmm(treebank):
    return fstmorph.train(treebank, scorer="hmm", progress=False)


def test_its_parameters_are_distributions(hmm):
    scorer = hmm.scorer
    assert np.exp(scorer.transitions).sum(1) == pytest.approx(1, abs=1e-5)
    assert np.bincount(scorer.forms.tags, np.exp(scorer.forms.scores)) == pytest.approx(1, abs=1e-5)


def test_forward_and_viterbi_equal_nltk_s(hmm):
    scorer, forms = hmm.scorer, hmm.scorer.forms
    states = list(range(len(hmm.tagset) + 1))
    emitted = {state: {} for state in states} | {states[-1]: {EDGE: 1.0}}
    for symbol, tag, score in zip(
        np.repeat(forms.symbols, np.diff(forms.starts)), forms.tags, forms.scores, strict=True
    ):
        emitted[tag][symbol] = math.exp(score)
    moves = {
        state: DictionaryProbDist(dict(enumerate(np.exp(row).tolist()))) for state, row in enumerate(scorer.transitions)
    }
    outputs = {state: DictionaryProbDist(own) for state, own in emitted.items()}
    peer = HiddenMarkovModelTagger([*forms.symbols, EDGE], states, moves, outputs, moves[states[-1]])
    for words in TEXTS:
        symbols, scores = [*scorer.symbols(words), EDGE], scorer.score([Query(list(map(Word, words)), {})])
        assert scores.tags[scores.trellis.viterbi()[0]].tolist() == peer.best_path_simple(symbols)[:-1]
        expected = peer.log_probability([(symbol, None) for symbol in symbols]) * math.log(2)
        assert hmm.log_probability(Sentence(tuple(map(Word, words)))) == pytest.approx(expected, abs=1e-4)


def test_the_tagger_is_one_automaton(hmm):
    fst = hmm.scorer.to_fst()
    for words in TEXTS:
        paths = (
            pynini.accep(" ".join(map(pynini.escape, hmm.scorer.symbols(words))), token_type=fst.input_symbols()) @ fst
        )
        scores = hmm.scorer.score([Query(list(map(Word, words)), {})])
        best = [str(hmm.tagset.tags[own]) for own in scores.tags[scores.trellis.viterbi()[0]]]
        assert pynini.shortestpath(paths).project("output").string(fst.output_symbols()).split() == best
        total = pynini.shortestdistance(pynini.arcmap(paths, map_type="to_log"), reverse=True)[0]
        assert -float(total) == pytest.approx(hmm.scorer.log_probability(words), abs=1e-3)


@pytest.mark.parametrize("target", [tools.TARGETS[0]])
def test_openfst_runs_the_exported_tagger(hmm, target, tmp_path):
    fstmorph.export(hmm, target, tmp_path)
    words = ["Dua", toy.noun_form(toy.UNSEEN_NOUNS[0], True), toy.VERBS[0] + "un", "."]
    lines = "".join(f"{at} {at + 1} {own}\n" for at, own in enumerate(hmm.scorer.symbols(words))) + "4\n"
    command = "fstcompile --acceptor --isymbols=tagger-words.txt | fstcompose - tagger.fst | fstshortestpath"
    path = tools.shell(f"{command} | fstrmepsilon | fsttopsort | fstprint", tmp_path, lines).splitlines()[:-1]
    assert [line.split("\t")[3] for line in path] == [str(word.tag) for word in hmm.analyze(" ".join(words))[0]]


def test_it_inflects_and_analyzes_without_torch(hmm, treebank, python, tmp_path):
    code = """import sys; sys.modules["torch"] = None
import fstmorph
fstmorph.train(sys.argv[1], scorer="hmm", progress=False).save(sys.argv[2])
model = fstmorph.load(sys.argv[2])
print(model.inflect("Un {mus:Number=Sing} {tamam:Tense=Past} en un {bakak:Number=Plur}."))
print(model.analyze("Dua mys")[0].words[1].lemma)"""
    assert python(code, treebank, tmp_path / "m").split()[2:] == ["tamamdi", "en", "un", "bhakaklar.", "mus"]


def test_a_crf_has_no_probability_of_words(toy_model):
    with pytest.raises(InputError, match="--scorer hmm"):
        toy_model.log_probability("Dua mys.")


@pytest.mark.parametrize("seed", range(15))
def test_em_equals_enumeration_and_never_lowers_the_likelihood(seed):
    rng = random.Random(seed)
    options = [rng.sample(range(3), rng.randint(1, 3)) for _ in range(5)] + [[0, 1, 2]]
    sentences = [rng.choices(range(6), k=rng.randint(1, 4)) for _ in range(6)] + [list(range(6))]
    estimation = Estimation(sentences, options, 3)
    steps = list(islice(estimation.steps(np.array([rng.random() for own in options for _ in own])), 12))
    assert all(after.log_likelihood >= before.log_likelihood - 1e-9 for before, after in itertools.pairwise(steps))

    moves = steps[0].pairs / steps[0].pairs.sum(1, keepdims=True)
    emissions = steps[0].entries / np.bincount(estimation.tags, steps[0].entries)[estimation.tags]
    pairs, total = np.zeros((4, 4)), 0.0
    for words in sentences:
        paths = {}
        for entries in itertools.product(*(range(*estimation.starts[word : word + 2]) for word in words)):
            tags = (3, *estimation.tags[list(entries)], 3)
            paths[tags] = emissions[list(entries)].prod() * moves[tags[:-1], tags[1:]].prod()
        total += math.log(sum(paths.values()))
        for tags, weight in paths.items():
            np.add.at(pairs, (tags[:-1], tags[1:]), weight / sum(paths.values()))
    assert (steps[1].log_likelihood, steps[1].pairs) == (pytest.approx(total), pytest.approx(pairs))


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
