"""Recombined sentences, from a made-up treebank in which the noun nearest a verb is always its subject."""

import random
import re
from dataclasses import replace

import pytest

from fstmorph import Sentence, Tag, Word
from fstmorph.context.agreement.controllers import distances_to_controllers
from fstmorph.text.casing import CaseHabits
from fstmorph.training.supplement.phrases import phrase_of
from fstmorph.training.supplement.recombining import Recombiner

NOUNS = ["cat", "dog", "key", "door", "girl", "lamp"]
VERBS = ["see", "like", "want"]


def word(form, lemma, tag, relation, *before, after=()):
    """Return a tree: a word, with the trees before it and after it."""
    return Word(form, lemma, Tag.parse(tag), relation=relation), list(before), list(after)


def noun(choose, relation, is_plural, *before, after=()):
    lemma = choose.choice(NOUNS)
    form, number = (lemma + "s", "Plur") if is_plural else (lemma, "Sing")
    article = word("these" if is_plural else "this", "this", f"DET|Number={number}", "det")
    return word(form, lemma, f"NOUN|Number={number}", relation, *before, article, after=after)


def verb(choose, relation, is_plural, *before, after=()):
    lemma = choose.choice(VERBS)
    form, number = (lemma, "Plur") if is_plural else (lemma + "s", "Sing")
    return word(form, lemma, f"VERB|Number={number}|VerbForm=Fin", relation, *before, after=after)


def random_tree(choose):
    def either():
        return choose.random() < 0.5

    conjunction = word("and", "and", "CCONJ", "cc")
    is_plural, has_plural_object = either(), either()
    subject = noun(choose, "nsubj", is_plural)
    if is_plural and choose.random() < 0.2:
        subject = noun(choose, "nsubj", False, after=[noun(choose, "conj", False, conjunction)])
    that = word("that", "that", "PRON|PronType=Rel", "nsubj")
    modifier = choose.choice(
        [
            noun(choose, "nmod", either(), word("of", "of", "ADP", "case")),
            verb(choose, "acl:relcl", has_plural_object, that, after=[noun(choose, "obj", either())]),
        ]
    )
    after = [noun(choose, "obj", has_plural_object, after=[modifier])]
    if choose.random() < 0.1:
        after.append(verb(choose, "conj", is_plural, conjunction))
    return verb(choose, "root", is_plural, subject, after=[*after, word(".", ".", "PUNCT", "punct")])


def sentence_of(tree, is_mirrored):
    """Lay a tree out as words with heads, or as its mirror image, in which heads come last."""

    def in_order(node, parent):
        _, before, after = node
        return [
            *(pair for child in before for pair in in_order(child, node)),
            (node, parent),
            *(pair for child in after for pair in in_order(child, node)),
        ]

    pairs = in_order(tree, None)
    if is_mirrored:
        pairs = [*pairs[-2::-1], pairs[-1]]
    # A tree may share a leaf, so a head is found by its identity, and no leaf is a head.
    positions = {id(node): position for position, (node, _) in enumerate(pairs)}
    words = [replace(node[0], head=positions.get(id(parent), -1)) for node, parent in pairs]
    return Sentence((replace(words[0], form=words[0].form.capitalize()), *words[1:]))


def treebank(count, is_mirrored=False):
    choose = random.Random(0)
    return [sentence_of(random_tree(choose), is_mirrored) for _ in range(count)]


def shape_of(sentence, is_mirrored):
    """Spell each word as a letter: capitals for the plural, as in `DNodnV.` for `These cats of this dog see.`"""
    words = list(sentence.words)
    if is_mirrored:
        words = [*words[-2::-1], words[-1]] if words[-1].form == "." else words[::-1]
    letters = {"DET": "d", "NOUN": "n", "VERB": "v", "ADP": "o", "CCONJ": "&", "PRON": "t", "PUNCT": "."}
    return "".join(
        letters[word.tag.pos].upper() if "Number=Plur" in word.tag.parts else letters[word.tag.pos] for word in words
    )


def grammar():
    """Return a pattern for the shapes of all the language's sentences, which is written without the recombiner."""
    singular, plural = "dn", "DN"
    for _ in range(4):
        either = f"(?:{singular}|{plural})"
        singular, plural = f"dn(?:o{either}|tv{either}?)*", f"DN(?:o{either}|tV{either}?)*"
    either = f"(?:{singular}|{plural})"
    return re.compile(rf"dn|DN|{singular}v{either}?(?:&v{either}?)?\.|(?:{plural}|dn&dn)V{either}?(?:&V{either}?)?\.")


@pytest.mark.parametrize("is_mirrored", [False, True])
def test_recombined_sentences_are_grammatical_and_their_nearest_noun_often_misleads(is_mirrored):
    sentences = treebank(300, is_mirrored)
    recombined = Recombiner.of(sentences, CaseHabits.learn(sentences)).sentences(5000, seed=0)
    shapes = [shape_of(sentence, is_mirrored) for sentence in recombined]
    assert [shape for shape in shapes if not grammar().fullmatch(shape)] == []

    misled = re.compile("^DN(odn|tVdn)V|^dn(oDN|tvDN)v")
    assert not any(misled.match(shape_of(sentence, is_mirrored)) for sentence in sentences)
    assert sum(bool(misled.match(shape)) for shape in shapes) > len(shapes) / 20
    assert any(shape.startswith("dn&dnV") for shape in shapes)
    assert "DN" in shapes
    for sentence in recombined:
        capitals = [word.form[0].isupper() for word in sentence]
        assert capitals == [sentence.words[-1].form == "."] + [False] * (len(capitals) - 1)


@pytest.mark.parametrize("is_mirrored", [False, True])
def test_recombined_sentences_keep_their_trees_and_each_verb_has_its_controller(is_mirrored):
    sentences = treebank(300, is_mirrored)
    for sentence in Recombiner.of(sentences, CaseHabits.learn(sentences)).sentences(3000, seed=0):
        assert phrase_of(sentence) is not None
        words = sentence.words
        for position, distance in enumerate(distances_to_controllers(words)):
            if words[position].tag.pos == "VERB":
                controller = words[position + distance]
                assert controller.tag.pos in ("NOUN", "CCONJ")
                assert (controller.tag.features or ("Number=Plur",))[0] in words[position].tag.features


def test_a_slip_after_a_conjunction_is_not_spread():
    choose = random.Random(0)
    joint = noun(choose, "nsubj", False, after=[noun(choose, "conj", False, word("and", "and", "CCONJ", "cc"))])
    slip = verb(choose, "root", False, joint, after=[word(".", ".", "PUNCT", "punct")])
    sentences = [*treebank(300), *[sentence_of(slip, is_mirrored=False)] * 3]
    recombined = Recombiner.of(sentences, CaseHabits.learn(sentences)).sentences(5000, seed=0)
    assert not any(shape_of(sentence, is_mirrored=False).startswith("dn&dnv") for sentence in recombined)


def test_the_seed_decides_the_sentences():
    sentences = treebank(200)
    recombiner = Recombiner.of(sentences, CaseHabits.learn(sentences))
    assert recombiner.sentences(300, 1) == recombiner.sentences(300, 1) != recombiner.sentences(300, 2)


@pytest.mark.parametrize("head", [None, 0, 99], ids=["no trees", "a cycle", "a head outside"])
def test_a_corpus_with_no_sound_trees_is_not_recombined(head):
    sentences = [Sentence(tuple(replace(word, head=head) for word in sentence)) for sentence in treebank(200)]
    assert Recombiner.of(sentences, CaseHabits.learn(sentences)) is None
