"""What a grammar adds to a corpus that lacks a person, an accent or a word."""

import numpy as np
import pytest

from fstmorph import Sentence, Tag, Word
from fstmorph.morphology.learning import WordCounts, learn_morphology
from fstmorph.morphology.lemmas import Choice, Lemmatizer
from fstmorph.morphology.missing_persons import missing_persons
from fstmorph.runtime.unicode import only_adds_accents
from fstmorph.training.supplement.proofreading import LikelyTags, Proofreader


def verb(person, number, tense):
    return Tag.parse(f"VERB|Mood=Ind|Number={number}|Person={person}|Tense={tense}|VerbForm=Fin")


AUXILIARY = Tag.parse("AUX|Mood=Ind|Number=Sing|Person=2|Tense=Pres|VerbForm=Fin")
MASCULINE = Tag.parse("NOUN|Gender=Masc|Number=Sing")
FEMININE = Tag.parse("NOUN|Gender=Fem|Number=Sing")
MASCULINE_ADJECTIVE = Tag.parse("ADJ|Gender=Masc|Number=Sing")
SPANISH = [
    ("cantará", "cantar", verb(3, "Sing", "Fut")),
    ("zurrara", "zurrar", verb(3, "Sing", "Fut")),  # its writer left the accent out
    ("tomarán", "tomar", verb(3, "Plur", "Fut")),
    ("canto", "cantar", verb(1, "Sing", "Pres")),
    ("cantas", "cantar", verb(2, "Sing", "Pres")),
    ("tendrá", "tener", verb(3, "Sing", "Fut")),
    ("tendra", "tener", verb(3, "Sing", "Fut")),
    ("tengo", "tener", verb(3, "Plur", "Fut")),  # an annotator's slip
    ("cantaba", "cantar", verb(3, "Sing", "Imp")),
    ("miraba", "mirar", verb(3, "Sing", "Imp")),
    ("tomaba", "tomar", verb(3, "Sing", "Imp")),
    ("has", "haber", AUXILIARY),
    ("nuevas", "nuevo", Tag.parse("ADJ|Gender=Fem|Number=Plur")),
    ("nuevas", "nuevo", MASCULINE_ADJECTIVE),  # another slip
    *((lemma, lemma, MASCULINE_ADJECTIVE) for lemma in ("blanco", "largo", "alto")),
    ("libro", "libro", MASCULINE),
    # With so many more lemmas, the auxiliaries are a closed class.
    *((f"ca{letter}a", f"ca{letter}a", FEMININE) for letter in "bcdfgjlmnprstvz"),
]


@pytest.fixture(scope="module")
def counts():
    return WordCounts.of([Sentence(tuple(Word(*row) for row in SPANISH))])


@pytest.fixture(scope="module")
def added(counts, grammars):
    return missing_persons(counts.base, counts.tags, grammars("es").morphology.grammars)


@pytest.fixture(scope="module")
def morphology(counts, added, grammars):
    with_added = WordCounts([*counts.tags, *added], counts.habits, counts.written, counts.base)
    return learn_morphology(with_added, grammars("es").morphology.grammars)


def forms(morphology, lemma, tag):
    return [candidate.form for candidate in morphology.generate(lemma, [tag])[0]]


def test_a_tense_gets_the_persons_that_have_forms_of_their_own(added, morphology):
    future = {verb(person, number, "Fut") for person in (1, 2) for number in ("Sing", "Plur")}
    imperfect = {verb(2, "Sing", "Imp"), *(verb(person, "Plur", "Imp") for person in (1, 2, 3))}
    # The first person singular of the imperfect is spelled as the third, and the present has too few words.
    assert set(added) == future | imperfect
    assert forms(morphology, "poder", verb(2, "Sing", "Fut")) == ["podrás"]
    assert [analysis.tag for analysis in morphology.listed_analyses("podrás")] == [verb(2, "Sing", "Fut")]


def test_no_person_is_added_without_a_grammar(counts):
    assert missing_persons(counts.base, counts.tags, []) == []


def test_a_form_of_another_person_is_not_generated(morphology):
    assert forms(morphology, "tener", verb(3, "Plur", "Fut")) == ["tendrán"]


def test_an_adjective_s_form_of_another_gender_is_not_generated(morphology):
    assert forms(morphology, "nuevo", MASCULINE_ADJECTIVE) == ["nuevo"]


def test_only_a_listed_form_restores_an_accent(morphology):
    assert forms(morphology, "tener", verb(3, "Sing", "Fut")) == ["tendrá"]
    assert forms(morphology, "zurrar", verb(3, "Sing", "Fut")) == ["zurrara"]
    assert [analysis.lemma for analysis in morphology.look_up_form("tendra", guess=False)] == ["tener"]


@pytest.mark.parametrize(
    ("plain", "accented", "expected"),
    [
        ("пришел", "пришёл", True),
        ("Etat", "État", True),
        ("état", "etat", False),
        ("è", "é", False),
        ("a", "áb", False),
    ],
)
def test_accents_are_only_ever_added(plain, accented, expected):
    assert only_adds_accents(plain, accented) == expected


def test_a_grammar_s_rules_suggest_the_lemma_of_a_word_that_nothing_lists(morphology):
    number = morphology.tagset.numbers[verb(1, "Sing", "Fut")]
    lemmas = Lemmatizer(morphology).lemmas(Choice("acecharé", number, False))
    assert "acechar" in [lemma.text for lemma in lemmas]


@pytest.mark.parametrize(
    ("form", "of_teacher", "expected"),
    [
        ("podrás", verb(3, "Sing", "Fut"), verb(2, "Sing", "Fut")),
        ("acecharás", verb(3, "Sing", "Fut"), verb(2, "Sing", "Fut")),
        ("podrá", verb(3, "Sing", "Fut"), verb(3, "Sing", "Fut")),
        ("zurrara", verb(3, "Sing", "Fut"), verb(3, "Sing", "Fut")),  # the corpus has it so
        ("tomas", AUXILIARY, verb(2, "Sing", "Pres")),
        ("mano", MASCULINE, FEMININE),
        ("zarpo", FEMININE, FEMININE),  # a guess knows no gender
    ],
)
def test_a_teacher_s_tag_gives_way_only_where_the_grammar_rules_it_out(morphology, form, of_teacher, expected):
    likely = LikelyTags(np.array([[morphology.tagset.numbers[of_teacher]]]), np.zeros((1, 1)))
    [number] = Proofreader(morphology).best([form], likely)
    assert morphology.tagset.tags[number] == expected
