"""What a morphology learns from a corpus alone."""

import math
import random
from collections import Counter

import pytest

from fstmorph import Sentence, Tag, Word
from fstmorph.morphology.induction.backoff import Observation, rule_costs
from fstmorph.morphology.learning import WordCounts, learn_morphology
from tests.support import toy
from tests.support.seeds import seeds


def learn(rows):
    """Return the morphology of a corpus that is given as lines of form, lemma and tag."""
    words = [Word(form, lemma, Tag.parse(tag)) for form, lemma, tag in map(str.split, rows)]
    return learn_morphology(WordCounts.of([Sentence(tuple(words))]))


def candidates_for(morphology, lemma, tag):
    [candidates] = morphology.generate(lemma, [Tag.parse(tag)])
    return candidates


def best_form_and_source(morphology, lemma, tag):
    best = candidates_for(morphology, lemma, tag)[0]
    return best.form, best.source


@pytest.mark.parametrize(
    ("pairs", "lemma", "form"),
    [
        ("cat:cats dog:dogs city:cities lady:ladies pony:ponies day:days", "ruby", "rubies"),
        ("cat:cats dog:dogs city:cities lady:ladies day:days way:ways", "tray", "trays"),
        ("Wald:Wälder Mann:Männer Rand:Ränder", "Band", "Bänder"),
        ("bád:bhád bord:bhord cat:chat ard:ard éan:éan", "bó", "bhó"),
        ("bád:bhád bord:bhord cat:chat ard:ard am:am", "asal", "asal"),
        ("machen:gemacht sagen:gesagt kaufen:gekauft", "lachen", "gelacht"),
        ("книга:книги нога:ноги стена:стены вода:воды", "дуга", "дуги"),
        ("cat:cats dog:dogs", "ж🙂[", "ж🙂[s"),
    ],
)
def test_the_guesser_carries_a_change_over_to_unseen_lemmas(pairs, lemma, form):
    seen = [pair.split(":") for pair in pairs.split()]
    morphology = learn(f"{seen_form} {seen_lemma} X|F=A" for seen_lemma, seen_form in seen)
    assert best_form_and_source(morphology, lemma, "X|F=A") == (form, "guesser")


def test_the_lexicon_ranks_variants_by_frequency():
    morphology = learn(["dreamed dream V;PST"] * 3 + ["dreamt dream V;PST"])
    candidates = candidates_for(morphology, "dream", "PST;V")
    assert [candidate.form for candidate in candidates] == ["dreamed", "dreamt"]
    assert [candidate.probability for candidate in candidates] == pytest.approx([0.75, 0.25])


def test_each_direction_has_its_own_weights():
    morphology = learn(["saw see V;PST"] * 9 + ["saw saw N;SG"])
    probabilities = {candidate.analysis: candidate.probability for candidate in morphology.look_up_form("saw")}
    assert probabilities == pytest.approx({"see+V;PST": 0.9, "saw+N;SG": 0.1})
    assert [candidate.probability for candidate in morphology.look_up_analysis("saw+N;SG")] == [1]


def test_tags_that_are_spelled_alike_share_an_irregular_form():
    regular = [f"{verb}ed {verb} V;PST;{person}" for verb in ("walk", "jump", "kick", "lift") for person in "13"]
    morphology = learn([*regular, "swam swim V;PST;3"])
    assert best_form_and_source(morphology, "swim", "V;PST;1") == ("swam", "analogy")


def test_parts_of_speech_that_inflect_alike_share_an_irregular_form():
    pairs = ["has have", "does do", "is be", "needs need"]
    rows = [f"{pair} {pos}|Person=3" for pair in pairs for pos in ("AUX", "VERB")]
    morphology = learn([*rows, "am be AUX|Person=1", "walk walk VERB|Person=1"])
    assert best_form_and_source(morphology, "be", "VERB|Person=1") == ("am", "analogy")


def test_an_odd_spelling_stays_only_if_it_is_the_usual_one():
    morphology = learn(["McAfee mcafee X", "are be X", "Are be X", "ARe be X"])
    assert [candidate.form for candidate in candidates_for(morphology, "be", "X")] == ["are"]
    assert best_form_and_source(morphology, "mcafee", "X") == ("McAfee", "lexicon")


def test_a_paradigm_keeps_to_the_lemma_s_gender_and_part_of_speech():
    rows = []
    for gender, nouns in {"Fem": toy.stems(10, 1, "a"), "Masc": toy.stems(10, 2, "o")}.items():
        for noun in nouns:
            rows.append(f"{noun} {noun} NOUN|Gender={gender}|Number=Sing")
            rows.append(f"{noun}s {noun} NOUN|Gender={gender}|Number=Plur")
    morphology = learn([*rows, "luna luna NOUN|Gender=Fem|Number=Sing", "de de ADP"])

    forms_by_tag = morphology.generate("luna", morphology.suited_tags("luna", Tag.parse("")))
    paradigm = [(candidate.form, str(candidate.tag)) for candidates in forms_by_tag for candidate in candidates]
    assert paradigm == [("luna", "NOUN|Gender=Fem|Number=Sing"), ("lunas", "NOUN|Gender=Fem|Number=Plur")]
    assert {tag.pos for tag in morphology.suited_tags("nova", Tag.parse(""))} == {"NOUN"}


@pytest.mark.slow
def test_unseen_words_are_generated_and_analysed(toy_model):
    for lemma in toy.UNSEEN_NOUNS:
        form = toy.noun_form(lemma, plural=True, locative=True)
        assert toy_model.generate(lemma, "NOUN|Case=Loc|Number=Plur")[0].form == form
    analyses = [candidate.analysis for candidate in toy_model.lookup("bhataklar")]
    assert "batak+NOUN|Case=Loc|Number=Plur" in analyses
    assert toy_model.lookup("bhataklar", guess=False) == []


def witten_bell(observations, word, rules, smoothing):
    """Return each rule's probability for the word, by the textbook's formula."""
    estimate = dict.fromkeys(rules, 0.0)
    for length in range(len(word) + 1):
        counts = Counter(rule for edge, rule, _ in observations if edge.startswith(word[:length]))
        if counts:
            escape = smoothing * len(counts)
            estimate = {rule: (counts[rule] + escape * estimate[rule]) / (counts.total() + escape) for rule in rules}
    return normalized(estimate)


def normalized(scores):
    total = sum(scores.values())
    return {rule: score / total for rule, score in scores.items()}


@seeds(20)
def test_normalized_costs_are_witten_bell_probabilities(seed):
    rng = random.Random(seed)
    rules = "xyz"
    observations = [Observation("".join(rng.choices("ab", k=3)), rng.choice(rules), 1.0) for _ in range(12)]
    word = "".join(rng.choices("ab", k=3))

    best_scores = dict.fromkeys(rules, 0.0)  # a transducer takes each rule's cheapest path
    for context, rule, cost in rule_costs(observations, longest_context=3, smoothing=1.5, least_probability=0):
        if word.startswith(context):
            best_scores[rule] = max(best_scores[rule], math.exp(-cost))
    assert normalized(best_scores) == pytest.approx(witten_bell(observations, word, rules, smoothing=1.5))
