"""Rule extraction, the n-gram model and the decoder."""

import itertools
import json
import math
import random

import numpy as np
import pytest

from fstmorph.trees import (
    Pair,
    TreeTransducer,
    load_translator,
    minimal_rules,
    parse_tree,
    read_pairs,
    train_translator,
)
from fstmorph.trees.translation import decoder
from fstmorph.trees.translation.extraction import frontier_of
from fstmorph.trees.translation.ngrams import END, START, Ngrams, log_probability
from fstmorph.trees.translation.vocabulary import known_parts
from fstmorph.trees.writing import written as as_text
from tests.support import toy_trees
from tests.support.toy_trees import random_tree

TEST = list(map(toy_trees.pair, toy_trees.trees(12, 1)))


@pytest.fixture(scope="module")
def folder(tmp_path_factory, run):
    folder = toy_trees.write(tmp_path_factory.mktemp("parallel"))
    files = [folder / name for name in ("source.txt", "train.ptb", "links.txt")]
    assert run("trees", "extract", *files, "-o", folder / "words", "--rules", folder / "all.rules").code == 0
    assert run("trees", "extract", *files, "-o", folder / "slots", "--slots").code == 0
    return folder


def random_pair(seed):
    choose = random.Random(seed)
    words, tree = (
        choose.choices("uvw", k=choose.randint(1, 6)),
        random_tree(choose, choose.choices("abc", k=choose.randint(1, 6))),
    )
    every = list(itertools.product(range(len(words)), range(len(tree.words()))))
    return Pair(words, tree, choose.sample(every, choose.randint(0, min(len(every), 5))))


@pytest.mark.parametrize("seed", range(150))
def test_each_pair_s_rules_derive_it_again(seed):
    pair = random_pair(seed)
    transducer = TreeTransducer.parse(str(TreeTransducer(minimal_rules(pair))))
    assert transducer.apply(pair.tree).intersect(pair.words).inside() > 0
    expected = []
    for node, start, stop in pair.tree.spans()[:-1]:
        own, others = (
            [source for source, target in pair.links if (start <= target < stop) == side] for side in (True, False)
        )
        expected += [node] * bool(own and not any(min(own) <= source <= max(own) for source in others))
    assert [own.node for own, _ in frontier_of(pair)] == [*expected, pair.tree]


def test_a_rule_keeps_words_that_are_linked_around_another():
    tree = parse_tree("(S (NP (PRP she)) (VP (VBZ gives) (NP (PRP it)) (RP up)))")
    rules = map(
        str, minimal_rules(Pair(["sie", "gibt", "es", "ja", "auf"], tree, [(0, 0), (1, 1), (4, 1), (4, 3), (2, 2)]))
    )
    assert "q (VP (VBZ gives) $0:NP (RP up)) -> gibt q.$0 ja auf @ 1" in rules


def test_the_rule_file_of_a_corpus_derives_its_pairs(folder):
    transducer = TreeTransducer.read(folder / "all.rules")
    for pair in map(toy_trees.pair, toy_trees.trees(10, 0)):
        assert transducer.apply(pair.tree).intersect(pair.words).inside() > 0


@pytest.mark.parametrize("seed", range(5))
def test_the_ngram_model_sums_to_one_after_any_words(seed):
    choose = random.Random(seed)
    model = Ngrams.learn(
        [choose.choices(range(3, 8), k=choose.randint(0, 6)) for _ in range(1 + 20 * seed)], 9
    ).hashed()
    for length in range(5):
        history = [START, *choose.choices([0, *range(3, 9)], k=length)]
        scores = [
            log_probability(*model, np.array([*history, word]), len(history)) for word in range(9) if word != START
        ]
        assert sum(map(math.exp, scores)) == pytest.approx(1, abs=1e-5)


def test_the_decoder_s_scores_are_those_of_its_whole_sentences(folder):
    translator = load_translator(folder / "words")
    numbers = {word: number for number, word in enumerate(translator._targets)}
    for source in (["blorp", *pair.words[::step]] for pair in TEST[:4] for step in (1, -1)):
        found = translator._decoded(source, translator._weights)
        assert (
            sorted(found.values[found.roots, decoder.SCORE], reverse=True)
            == found.values[found.roots, decoder.SCORE].tolist()
        )
        for root in found.roots[::10].tolist():
            words = [word for tree in translator._trees(found, root, source)[0] for word in tree.words()]
            text = np.array([START, *(numbers.get(word, 0) for word in words), END])
            whole = sum(log_probability(*translator._ngrams, text, at) for at in range(1, len(text)))
            assert found.values[root, [decoder.NGRAMS, decoder.WORDS]].tolist() == pytest.approx([whole, len(words)])


def test_words_are_reordered_and_slots_are_made_to_agree(run, folder):
    pairs = [own for own in map(toy_trees.pair, toy_trees.trees(40, 2)) if "near" not in own.tree.words()]
    source, expected = (
        "".join(" ".join(own.words) + "\n" for own in pairs),
        list(as_text([own.tree.words() for own in pairs], [False] * len(pairs), None)),
    )
    assert run("trees", "translate", "-m", folder / "slots", stdin=source).out.splitlines() == expected
    raw = run("trees", "translate", "-m", folder / "slots", "--no-inflect", "miut vau kur.").out
    assert "{chase:VERB|Mood=Ind|Tense=Pres|VerbForm=Fin}" in raw
    found = json.loads(run("trees", "translate", "-m", folder / "words", "--format", "jsonl", "Miut vau mik kur.").out)
    assert found["text"] == "The cats chase the small dog."
    assert (
        found["tree"] == "(ROOT (S (NP (DT the) (NNS cats)) (VP (VBP chase) (NP (DT the) (JJ small) (NN dog))) (. .)))"
    )
    assert load_translator(folder / "words").word_for_word("miut vau mik") == "cats dog small"


def test_an_unknown_word_is_copied_and_marked(run, folder):
    result = run("trees", "translate", "-m", folder / "words", stdin="{Blorp}\n\nmiu\n")
    assert result.out.splitlines()[:2] == ["*{ *Blorp *}", ""]
    assert result.err == "fstmorph: 3 unknown words were copied\n"
    assert known_parts("hundehütten", {"hund": 3, "hütte": 1, "hütten": 1}) == ["hund", "hütten"]


def test_tuning_mends_bad_weights(monkeypatch):
    monkeypatch.setattr("fstmorph.trees.translator.WEIGHTS", (0.1,) * 7 + (-1.0, 0.0, 0.0, 0.0))
    pairs = list(map(toy_trees.pair, toy_trees.trees(40, 0)))
    dev = [(" ".join(own.words), next(as_text([own.tree.words()], [False], None))) for own in TEST[:6]]
    before, after = (train_translator(pairs, dev=own, progress=False) for own in ((), dev))
    gaps = [sum(abs(len(own.translate(text).text) - len(wanted)) for text, wanted in dev) for own in (before, after)]
    assert gaps[1] < gaps[0] / 4


@pytest.mark.parametrize(
    ("source", "links", "message"),
    [
        ("a\nb\n", "0-0\n0-1\n", "links, line 2: the link 0-1 is out of range: the source has 1 words and the tree 1"),
        ("a\nb\n", "0-0\n0:0\n", "links, line 2: '0:0' is no link"),
        ("a\nb\nc\n", "0-0\n0-0\n0-0\n", "source, line 3: this is sentence 3, but"),
        ("a\nb\n", "0-0\n", "links ends after 1"),
        ("a\n" + "b " * 201, "0-0\n0-0\n", "source, line 2: the sentence has over 200 words"),
        ("a\nb\n\n\n", "\n\n", "no sentence has a link"),
    ],
    ids=range(6),
)
def test_a_bad_corpus_is_named_with_its_line(fails, written, tmp_path, source, links, message):
    files = written("source", source), written("trees", "(S (A x))\n(S\n(A y))\n"), written("links", links)
    assert message in fails("trees", "extract", *files, "-o", tmp_path / "model")


def test_bleu_is_sacrebleu_s(run, fails, written):
    reference = written("reference", "A cat sat on the mat.\n\n")
    assert run("trees", "bleu", written("same", "a cat sat on the mat ."), reference).out.startswith(
        "100.00\tnrefs:1|case:lc"
    )
    assert "long, line 3" in fails("trees", "bleu", written("long", "a\nb\nc\n"), reference)


def test_an_empty_sentence_keeps_the_files_in_step(run, written):
    trees = written("trees", "(S (A w))\n(S (A x))\n\n(S (A z))\n")
    assert run("trees", "words", "--trees", "-i", trees).out == "w\nx\n\nz\n"
    for source, links in (("a\nb\nc\nd\n", "0-0\n0-0\n\n0-0\n"), ("a\nb\nd\n", "0-0\n0-0\n0-0\n")):
        pairs = read_pairs(written("source", source), trees, written("links", links))
        assert [own.words + own.tree.words() for own in pairs] == [["a", "w"], ["b", "x"], ["d", "z"]]
    spaced = written("spaced", "(S (A w))\n\n(S (A x))\n\n(S (A z))\n")
    assert run("trees", "words", "--trees", "-i", spaced).out == "w\nx\nz\n"
