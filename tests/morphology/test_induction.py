import math
import random
from collections import Counter

import pytest

from fstmorph import Sentence, Tag, Word
from fstmorph.morphology import Morphology
from fstmorph.morphology.induction.backoff import rule_costs
from tests.support import toy


def learn(rows):
    """From lines of form, lemma and tag."""
    words = [Word(form, lemma, Tag.parse(tag)) for form, lemma, tag in map(str.split, rows)]
    return Morphology.learn([Sentence(tuple(words))])


def best(morphology, lemma, tag):
    found = morphology.generate(lemma, [Tag.parse(tag)])[0][0]
    return found.form, found.source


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
    morphology = learn(f"{pair.split(':')[1]} {pair.split(':')[0]} X|F=A" for pair in pairs.split())
    assert best(morphology, lemma, "X|F=A") == (form, "guesser")


def test_the_lexicon_ranks_variants_by_frequency():
    morphology = learn(["dreamed dream V;PST"] * 3 + ["dreamt dream V;PST"])
    [forms] = morphology.generate("dream", [Tag.parse("PST;V")])
    assert {found.form: found.probability for found in forms} == pytest.approx({"dreamed": 0.75, "dreamt": 0.25})
    assert [found.form for found in forms] == ["dreamed", "dreamt"]


def test_each_direction_has_its_own_weights():
    morphology = learn(["saw see V;PST"] * 9 + ["saw saw N;SG"])
    found = {candidate.analysis: candidate.probability for candidate in morphology.look_up_form("saw")}
    assert found == pytest.approx({"see+V;PST": 0.9, "saw+N;SG": 0.1})
    assert [candidate.probability for candidate in morphology.look_up_analysis("saw+N;SG")] == [1]


def test_tags_that_are_spelled_alike_share_an_irregular_form():
    regular = [f"{verb}ed {verb} V;PST;{person}" for verb in ("walk", "jump", "kick", "lift") for person in "13"]
    assert best(learn([*regular, "swam swim V;PST;3"]), "swim", "V;PST;1") == ("swam", "analogy")


def test_parts_of_speech_that_inflect_alike_share_an_irregular_form():
    pairs = ["has have", "does do", "is be", "needs need"]
    rows = [f"{pair} {pos}|Person=3" for pair in pairs for pos in ("AUX", "VERB")]
    morphology = learn([*rows, "am be AUX|Person=1", "walk walk VERB|Person=1"])
    assert best(morphology, "be", "VERB|Person=1") == ("am", "analogy")


def test_an_odd_spelling_stays_only_if_it_is_the_usual_one():
    morphology = learn(["McAfee mcafee X", "are be X", "Are be X", "ARe be X"])
    assert [found.form for found in morphology.generate("be", [Tag.parse("X")])[0]] == ["are"]
    assert best(morphology, "mcafee", "X") == ("McAfee", "lexicon")


def test_a_paradigm_keeps_to_the_lemma_s_gender_and_part_of_speech():
    nouns = {"Fem": toy.stems(10, 1, "a"), "Masc": toy.stems(10, 2, "o")}
    rows = [
        f"{noun}{ending} {noun} NOUN|Gender={gender}|Number={number}"
        for gender in nouns
        for noun in nouns[gender]
        for ending, number in (("", "Sing"), ("s", "Plur"))
    ]
    morphology = learn([*rows, "luna luna NOUN|Gender=Fem|Number=Sing", "de de ADP"])
    tags = morphology.suited_tags("luna", Tag.parse(""))
    found = [(found.form, str(found.tag)) for forms in morphology.generate("luna", tags) for found in forms]
    assert found == [("luna", "NOUN|Gender=Fem|Number=Sing"), ("lunas", "NOUN|Gender=Fem|Number=Plur")]
    assert {tag.pos for tag in morphology.suited_tags("nova", Tag.parse(""))} == {"NOUN"}


def test_unseen_words_are_generated_and_analysed(toy_model):
    for lemma in toy.UNSEEN_NOUNS:
        form = toy.noun_form(lemma, plural=True, locative=True)
        assert toy_model.generate(lemma, "NOUN|Case=Loc|Number=Plur")[0].form == form
    analyses = [found.analysis for found in toy_model.lookup("bhataklar")]
    assert "batak+NOUN|Case=Loc|Number=Plur" in analyses
    assert toy_model.lookup("bhataklar", guess=False) == []


@pytest.mark.parametrize("seed", range(20))
def test_normalized_costs_are_witten_bell_probabilities(seed):
    rng = random.Random(seed)
    examples = [("".join(rng.choices("ab", k=3)), rng.choice("xyz"), 1.0) for _ in range(12)]
    costs = list(rule_costs(examples, longest=3, smoothing=1.5, least=0))
    word = "".join(rng.choices("ab", k=3))

    expected = Counter()
    for length in range(4):
        if counts := Counter(rule for edge, rule, _ in examples if edge.startswith(word[:length])):
            escape = 1.5 * len(counts)
            expected = Counter({r: (counts[r] + escape * expected[r]) / (counts.total() + escape) for r in "xyz"})
    found = {
        rule: max((math.exp(-cost) for edge, own, cost in costs if own == rule and word.startswith(edge)), default=0)
        for rule in "xyz"
    }
    assert [found[rule] / sum(found.values()) for rule in "xyz"] == pytest.approx(
        [expected[rule] / expected.total() for rule in "xyz"]
    )
