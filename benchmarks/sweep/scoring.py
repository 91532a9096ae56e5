"""Scoring a model on input with the answers removed."""

import random
from collections import Counter
from typing import NamedTuple

from fstmorph import Lattice, Sentence, Word, read_sentences
from fstmorph.context.batching import chunks
from fstmorph.runtime.files import read_lines
from fstmorph.runtime.unicode import normalize
from fstmorph.text.features import features_of
from fstmorph.text.tags import NO_TAG, Tag


class Score(NamedTuple):
    right: int
    total: int


class Question(NamedTuple):
    """A gold sentence, and the positions of the words to hide in it."""

    gold: Sentence
    hidden: list[int]


class Answer(NamedTuple):
    """What a model makes of one hidden word."""

    gold: Word
    predicted: Word
    position: int
    lattice: Lattice  # of the whole sentence


def hidden_together(path):
    """Return a question for each sentence, which hides all the words that have a lemma."""
    questions = []
    for sentence in read_sentences(path):
        positions = [position for position, word in enumerate(sentence.words) if word.lemma]
        questions.append(Question(sentence, positions))
    return questions


def hidden_in_turn(path, sample_size=None):
    """Return a question for each word that has a lemma, which hides just that word; or a seeded sample of them."""
    questions = []
    for sentence, positions in hidden_together(path):
        questions += [Question(sentence, [position]) for position in positions]
    if sample_size:
        return random.Random(0).sample(questions, min(sample_size, len(questions)))
    return questions


def masked_sentence(question, with_tags):
    """Return what the model sees: bare forms, and for a hidden word a slot of its lemma, and perhaps of its tag."""
    words = []
    for position, word in enumerate(question.gold.words):
        if position in question.hidden:
            words.append(Word("", word.lemma, word.tag if with_tags else NO_TAG))
        else:
            words.append(Word(word.form or "_"))
    return Sentence(tuple(words))


def answers(decoder, questions, with_tags=False):
    """Yield the decoder's answer for each hidden word."""
    for chunk in chunks((question, masked_sentence(question, with_tags)) for question in questions):
        lattices = decoder.lattices([sentence for _, sentence in chunk])
        for (question, _), lattice in zip(chunk, lattices, strict=True):
            best = lattice.best().sentence
            for position in question.hidden:
                yield Answer(question.gold.words[position], best.words[position], position, lattice)


def is_right(gold, form):
    return normalize(gold.form or "_") == form


def score_of(outcomes):
    """Count the outcomes that are true, and all of them."""
    outcomes = list(outcomes)
    return Score(sum(outcomes), len(outcomes))


def score_forms(decoder, questions, with_tags=False):
    return score_of(is_right(answer.gold, answer.predicted.form) for answer in answers(decoder, questions, with_tags))


def score_forms_and_features(decoder, questions):
    """Return the score of the forms, and for each feature its errors and the number of words that have it.

    An error of a feature is a word whose form is wrong, and which got another value of that feature.
    """
    outcomes = []
    word_counts = Counter()
    error_counts = Counter()
    for answer in answers(decoder, questions):
        has_right_form = is_right(answer.gold, answer.predicted.form)
        outcomes.append(has_right_form)
        for feature, gold_value in features_of(answer.gold.tag).items():
            word_counts[feature] += 1
            if not has_right_form and features_of(answer.predicted.tag).get(feature) != gold_value:
                error_counts[feature] += 1
    return {
        "form": score_of(outcomes),
        "features": {feature: [error_counts[feature], word_counts[feature]] for feature in sorted(word_counts)},
    }


def score_among_likeliest_tags(decoder, questions, tag_count):
    """Count a form as right if it is the likeliest one of any of the `tag_count` likeliest tags."""

    def has_right_form(answer):
        joint = answer.lattice.joint(answer.position)  # a row for each tag, and a column for each form
        likeliest_tags = (-joint.sum(axis=1)).argsort()[:tag_count]
        forms = answer.lattice.slots[answer.position].forms
        return any(is_right(answer.gold, forms[column]) for column in joint[likeliest_tags].argmax(axis=1))

    return score_of(has_right_form(answer) for answer in answers(decoder, questions))


def score_in_context(model, input_path, answers_path):
    """Score SIGMORPHON 2018 task 2, for the model and for copying the lemma.

    Only the original form is right, which is the first of an answer's alternatives. Letter case does not count.
    """
    inputs = list(read_sentences(input_path))
    model_outcomes = []
    copy_outcomes = []
    for asked, predicted, gold in zip(inputs, model.inflect(inputs), read_sentences(answers_path), strict=True):
        for position in asked.slots:
            original_form = gold.words[position].form.lower().split("/")[0]
            model_outcomes.append(predicted.words[position].form.lower() == normalize(original_form))
            copy_outcomes.append(asked.words[position].lemma.lower() == original_form)
    return {"form": score_of(model_outcomes), "copy": score_of(copy_outcomes)}


def score_table(model, path):
    """Score SIGMORPHON 2018 task 1, whose rows each have a lemma, a form and a tag."""
    gold_forms = []
    slots = []
    for _, line in read_lines(path):
        if line.strip():
            lemma, form, tag = line.rstrip("\r\n").split("\t")
            gold_forms.append(normalize(form))
            slots.append(Sentence((Word("", lemma, Tag.parse(tag)),)))
    predicted_forms = [sentence.words[0].form for sentence in model.inflect(slots)]
    return {"form": score_of(gold == predicted for gold, predicted in zip(gold_forms, predicted_forms, strict=True))}
