"""Training a chooser from tagged, partly disambiguated and ambiguous streams."""

import itertools

import numpy as np
import pytest

import fstmorph
from fstmorph.context.choosing.cues import Encoder
from fstmorph.context.choosing.graph import Graph
from fstmorph.pipeline.disambiguating import Keeping, disambiguated
from fstmorph.text.morphemes import Morpheme
from fstmorph.text.streams import NOTATIONS, Cohort, stretches
from fstmorph.training.choosing.gradient import crf_gradient
from tests.support import toy_streams as toy
from tests.support.seeds import seeds

HELD_OUT = toy.sentences(30, 1, toy.UNSEEN_STEMS)


def errors(model):
    chosen = model.disambiguate(toy.ambiguous(HELD_OUT), forms=True).split()
    return sum(ours != right for ours, right in zip(chosen, toy.tagged(HELD_OUT).split(), strict=True))


@seeds(20)
def test_the_gradient_is_that_of_the_enumerated_paths(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 4, 5)
    cohorts = [Cohort("w", tuple((Morpheme("w", (str(n),)),) for n in range(size))) for size in sizes]
    graph = Graph.of(Encoder([""], [""], {}, {}).encode(cohorts), np.arange(5), np.array([2, 3]))
    starts = np.cumsum(sizes) - sizes
    is_right = rng.random(sizes.sum()) < 0.4
    is_right[starts] = True
    nodes, edges = rng.normal(size=sizes.sum()), rng.normal(size=len(graph.edges.sources))
    assert starts[2] not in graph.edges.targets  # no edge crosses from one sentence into the next

    paths = np.array(list(itertools.product(*map(range, starts, starts + sizes))))
    has_node = (paths[:, :, None] == np.arange(sizes.sum())).any(1)
    has_edge = has_node[:, graph.edges.sources] & has_node[:, graph.edges.targets]
    odds = np.exp(has_node @ nodes + has_edge @ edges)
    right_odds = odds * is_right[paths].all(1)
    shift = odds / odds.sum() - right_odds / right_odds.sum()
    gradient = crf_gradient(graph, is_right, nodes, edges)
    assert gradient.loss == pytest.approx(np.log(odds.sum() / right_odds.sum()))
    assert gradient.nodes == pytest.approx(shift @ has_node)
    assert gradient.edges == pytest.approx(shift @ has_edge)


@pytest.mark.slow
def test_a_tagged_stream_is_enough(run, language, tmp_path):
    result = run("train", language / "tagged.apertium", "-o", tmp_path / "m")
    assert "other readings are guessed" in result.err
    assert errors(fstmorph.load(tmp_path / "m")) == 0


@pytest.mark.slow
def test_a_wholly_ambiguous_stream_teaches_by_its_unambiguous_words(language):
    assert errors(fstmorph.train(language / "untagged.apertium", progress=False)) == 0


@pytest.mark.slow
def test_a_partly_disambiguated_stream_of_cg_with_its_trace(written):
    """The rule settles only the words after a determiner, and nothing shows a verb but the words that are left."""
    lines = []
    for stretch in filter(None, stretches([toy.ambiguous(toy.sentences(150, 0))], "apertium", "", "utf-8")):
        for before, word in itertools.pairwise([Cohort("", ()), *stretch.cohorts]):
            cohort = NOTATIONS["cg"].cohort(word.form, word.readings)
            is_settled = before.form in ("the", "a") and len(word.readings) > 1
            lines += [cohort.heading, cohort.spellings[0], *(";" * is_settled + one for one in cohort.spellings[1:])]
    model = fstmorph.train(written("ruled.txt", "".join(lines)), format="cg", progress=False)
    assert errors(model) < toy.tagged(HELD_OUT).count("<vblex>") / 10  # the first reading gets most verbs wrong


@pytest.mark.slow
def test_a_tagged_reading_that_the_analyzer_lacks_is_counted_reported_and_kept(run, language, written, tmp_path):
    odd = "^dog/dog<vblex><pl>$ ^wug/wug<n><sg>$ ^dog/dog<vblex><pl>$ ^cat/Cat<n><sg>$^./.<sent>$\n"
    corpus = written("a.apertium", odd)
    result = run("train", corpus, "--grammar", language / "toy.lexc", "-o", tmp_path / "m", "--epochs", 1)
    assert "The grammar knows 75.0% of the corpus's 4 words" in result.err
    assert "lacks the tagged reading of 3 of 5 words, most often ^dog/dog<vblex><pl>$ ^wug/wug<n><sg>$." in result.err
    model = fstmorph.load(tmp_path / "m")
    assert model.about["corpus"]["readings_that_the_analyzer_lacks"] == 3
    assert {(one.analysis, one.source) for one in model.lookup("dog")} == {
        ("dog<n><sg>", "grammar"),
        ("dog<vblex><pl>", "lexicon"),
    }


@pytest.mark.slow
def test_raw_text_a_teacher_and_a_dev_set(analyzer, written, teacher_folder):
    model = fstmorph.train(
        written("few.apertium", toy.tagged(toy.sentences(40, 0))),
        grammar=analyzer,
        text=written("raw.txt", toy.as_text(toy.sentences(100, 3))),
        teacher=teacher_folder,
        dev=written("dev.apertium", toy.tagged(toy.sentences(20, 4))),
        progress=False,
    )
    assert model.about["text"]["sentences"] == 100
    assert model.about["training"]["dev_accuracy"] == 100
    assert errors(model) == 0


@pytest.mark.slow
def test_the_same_seed_gives_the_same_model_from_either_format(language, written):
    text = (language / "tagged.apertium").read_text("utf-8")
    [stretch, _] = stretches([text], "apertium", "", "utf-8")
    cohorts = [NOTATIONS["cg"].cohort(word.form, word.readings) for word in stretch.cohorts]
    as_cg = disambiguated(None, stretch._replace(blanks=[""] * len(stretch.blanks), cohorts=cohorts), Keeping("cg"))
    corpora = language / "tagged.apertium", written("tagged.cg", as_cg)
    first, second = (fstmorph.train(corpus, epochs=1, progress=False).parts.weigher for corpus in corpora)
    assert np.array_equal(first.probabilities(stretch.sentences()), second.probabilities(stretch.sentences()))
    assert all(np.array_equal(first.weights[name], second.weights[name]) for name in first.weights)


@pytest.mark.slow
def test_what_can_t_be_trained_on_is_refused(fails, language, written, tmp_path):
    def message(*arguments):
        return fails("train", *arguments, "-o", tmp_path / "m")

    tagged, raw = language / "tagged.apertium", written("raw.txt", "they walk")
    assert "no word with a reading" in message(written("plain.apertium", "just text"))
    assert "raw text needs an analyzer" in message(tagged, "--text", raw)
    assert "one kind of scorer" in message(tagged, "--scorer", "hmm")
    assert "and this isn't" in message(tagged, raw)
    assert "learns from tagged words" in message(language / "untagged.apertium", "--text", raw, "--teacher", "x")
    assert "a dev set needs" in message(tagged, "--dev", tagged)
    assert "knows none of the corpus's words" in message(tagged, "--grammar", written("x.lexc", "LEXICON Root\nx # ;"))
