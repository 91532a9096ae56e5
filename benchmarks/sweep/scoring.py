"""Scoring a model on input with the answers removed. Each function gives counts: the right ones and all."""

import random
from collections import Counter, defaultdict
from dataclasses import replace

from fstmorph import Sentence, Word, read_sentences
from fstmorph.context.decoding import chunks
from fstmorph.runtime.files import read_lines
from fstmorph.runtime.unicode import normalize
from fstmorph.text.features import features_of
from fstmorph.text.tags import Tag


def hidden_in_turn(path, sample=None):
    jobs = [(own, [at]) for own in read_sentences(path) for at, word in enumerate(own.words) if word.lemma]
    return random.Random(0).sample(jobs, min(sample, len(jobs))) if sample else jobs


def hidden_together(path):
    return [(own, [at for at, word in enumerate(own.words) if word.lemma]) for own in read_sentences(path)]


def decoded(decoder, jobs, with_tags=False):
    """Each hidden word, its position and its sentence's lattice."""

    def masked(gold, hidden):
        slots = {
            at: Word("", gold.words[at].lemma, gold.words[at].tag if with_tags else Tag.parse("_")) for at in hidden
        }
        return Sentence(tuple(slots.get(at) or Word(word.form or "_") for at, word in enumerate(gold.words)))

    for chunk in chunks((job, masked(*job)) for job in jobs):
        for ((gold, hidden), _), lattice in zip(chunk, decoder.lattices([own for _, own in chunk]), strict=True):
            best = lattice.best().sentence
            yield from ((gold.words[at], best.words[at], at, lattice) for at in hidden)


def is_right(gold, form):
    return normalize(gold.form or "_") == form


def counted(hits):
    hits = list(hits)
    return [sum(hits), len(hits)]


def forms(decoder, jobs, with_tags=False):
    return counted(is_right(gold, found.form) for gold, found, *_ in decoded(decoder, jobs, with_tags))


def forms_and_features(decoder, jobs):
    """For each feature: the words that have it, and those whose form is wrong and which got another value."""
    hits, features = [], defaultdict(Counter)
    for gold, found, *_ in decoded(decoder, jobs):
        hits.append(is_right(gold, found.form))
        for name, value in features_of(gold.tag).items():
            features[name].update(words=1, errors=int(not hits[-1] and features_of(found.tag).get(name) != value))
    return {
        "form": counted(hits),
        "features": {name: [own["errors"], own["words"]] for name, own in sorted(features.items())},
    }


def among_ten_tags(decoder, jobs):
    """The form is right if it is the likeliest one of any of the ten likeliest tags."""

    def hit(gold, at, lattice):
        joint = lattice.joint(at)
        rows = (-joint.sum(1)).argsort()[:10]
        return any(is_right(gold, lattice.slots[at].forms[column]) for column in joint[rows].argmax(1))

    return counted(hit(gold, at, lattice) for gold, _, at, lattice in decoded(decoder, jobs))


def in_context(model, questions, answers):
    """SIGMORPHON 2018 task 2: the original form, letter case aside."""
    sentences = list(read_sentences(questions))
    triples = [
        (gold.words[at].form.lower().split("/")[0], found.words[at].form.lower(), asked.words[at].lemma.lower())
        for asked, found, gold in zip(sentences, model.inflect(sentences), read_sentences(answers), strict=True)
        for at in asked.slots
    ]
    return {
        "form": counted(normalize(gold) == found for gold, found, _ in triples),
        "copy": counted(gold == lemma for gold, _, lemma in triples),
    }


def in_table(model, path):
    rows = [line.rstrip("\r\n").split("\t") for _, line in read_lines(path) if line.strip()]
    found = model.inflect([Sentence((Word("", lemma, Tag.parse(tag)),)) for lemma, _, tag in rows])
    return {"form": counted(normalize(row[1]) == own.words[0].form for row, own in zip(rows, found, strict=True))}


def without_tags(path):
    return [
        replace(own, words=tuple(Word(word.form, word.lemma) for word in own.words)) for own in read_sentences(path)
    ]
