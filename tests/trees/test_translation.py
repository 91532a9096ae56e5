"""Rule extraction, the n-gram model and the decoder."""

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
    writing,
)
from fstmorph.trees.translation import decoder
from fstmorph.trees.translation.frontier import phrases_of
from fstmorph.trees.translation.ngrams import END, START, UNKNOWN, Ngrams, log_probability
from fstmorph.trees.translation.vocabulary import known_parts
from tests.support import toy_trees
from tests.support.seeds import seeds
from tests.support.toy_trees import random_pair

TEST_PAIRS = toy_trees.pairs(12, 1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, run):
    """The toy corpus, with its minimal rules in `all.rules`, and a translator of each kind in `words` and `slots`."""
    folder = toy_trees.write(tmp_path_factory.mktemp("parallel"))
    files = [folder / name for name in ("source.txt", "train.ptb", "links.txt")]
    assert run("trees", "extract", *files, "-o", folder / "words", "--rules", folder / "all.rules").code == 0
    assert run("trees", "extract", *files, "-o", folder / "slots", "--slots").code == 0
    return folder


def target_text(pair):
    [text] = writing.written([pair.tree.words()], [False], None)
    return text


def derives(transducer, pair):
    return transducer.apply(pair.tree).intersect(pair.words).inside() > 0


def frontier_by_definition(pair):
    """Return the root, after each node that has links and whose source span has no link to a word outside it."""
    nodes = []
    for node, start, stop in pair.tree.spans()[:-1]:
        inside = [source for source, target in pair.links if start <= target < stop]
        outside = [source for source, target in pair.links if not start <= target < stop]
        if inside and not any(min(inside) <= source <= max(inside) for source in outside):
            nodes.append(node)
    return [*nodes, pair.tree]


@seeds(150)
def test_each_pair_s_rules_derive_it_again(seed):
    pair = random_pair(seed)
    rule_file = str(TreeTransducer(minimal_rules(pair)))
    assert derives(TreeTransducer.parse(rule_file), pair)
    assert [phrase.pieces[0].node for phrase in phrases_of(pair)] == frontier_by_definition(pair)


def test_a_rule_keeps_words_that_are_linked_around_another():
    tree = parse_tree("(S (NP (PRP she)) (VP (VBZ gives) (NP (PRP it)) (RP up)))")
    pair = Pair(["sie", "gibt", "es", "ja", "auf"], tree, [(0, 0), (1, 1), (4, 1), (4, 3), (2, 2)])
    assert "q (VP (VBZ gives) $0:NP (RP up)) -> gibt q.$0 ja auf @ 1" in map(str, minimal_rules(pair))


def test_the_rule_file_of_a_corpus_derives_its_pairs(folder):
    transducer = TreeTransducer.read(folder / "all.rules")
    for pair in toy_trees.pairs(10, 0):
        assert derives(transducer, pair)


@seeds(5)
@pytest.mark.calls_kernels
def test_the_ngram_model_sums_to_one_after_any_words(seed):
    chance = random.Random(seed)
    word_count = 9
    *seen_words, unseen_word = range(END + 1, word_count)
    sentences = [chance.choices(seen_words, k=chance.randint(0, 6)) for _ in range(1 + 20 * seed)]
    model = Ngrams.learn(sentences, word_count).hashed()
    next_words = [word for word in range(word_count) if word != START]
    for length in range(5):
        history = [START, *chance.choices([UNKNOWN, *seen_words, unseen_word], k=length)]
        scores = [log_probability(*model, np.array([*history, word]), len(history)) for word in next_words]
        assert sum(map(math.exp, scores)) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("kind", ["words", "pieces"])
def test_the_decoder_s_scores_are_those_of_its_whole_sentences(folder, kind):
    if kind == "words":
        translator = load_translator(folder / "words")
        sources = [["blorp", *pair.words[::direction]] for pair in TEST_PAIRS[:4] for direction in (1, -1)]
    else:
        pairs = [random_pair(seed, longest=9) for seed in range(200)]
        translator = train_translator(pairs, mbot=True, progress=False)
        sources = [pair.words for pair in pairs[:8]]
    numbers = {word: number for number, word in enumerate(translator._targets)}
    uses_pieces = False
    for source in sources:
        decoded = translator._decode(source, translator._weights)
        scores = decoded.parts["score"][decoded.roots].tolist()
        assert scores == sorted(scores, reverse=True)
        for root in decoded.roots.tolist():
            tree, _ = translator._tree(decoded, root, source)
            text = np.array([START, *(numbers.get(word, UNKNOWN) for word in tree.words()), END])
            ngram_score = sum(log_probability(*translator._ngrams, text, position) for position in range(1, len(text)))
            part = decoded.parts[root]
            assert part["features"][decoder.NGRAMS] == pytest.approx(ngram_score)
            assert part["features"][decoder.WORDS] == len(tree.words())
            uses_pieces |= decoded.parts["piece_count"][part["children"][0]] > 1
    assert uses_pieces == (kind == "pieces")


def test_words_are_reordered_and_slots_are_made_to_agree(run, folder):
    pairs = [pair for pair in toy_trees.pairs(40, 2) if "near" not in pair.tree.words()]
    source = "".join(" ".join(pair.words) + "\n" for pair in pairs)
    translations = run("trees", "translate", "-m", folder / "slots", stdin=source).out.splitlines()
    assert translations == [target_text(pair) for pair in pairs]
    uninflected = run("trees", "translate", "-m", folder / "slots", "--no-inflect", "miut vau kur.").out
    assert "{chase:VERB|Mood=Ind|Tense=Pres|VerbForm=Fin}" in uninflected

    answer = json.loads(run("trees", "translate", "-m", folder / "words", "--format", "jsonl", "Miut vau mik kur.").out)
    assert answer["text"] == "The cats chase the small dog."
    assert answer["tree"] == (
        "(ROOT (S (NP (DT the) (NNS cats)) (VP (VBP chase) (NP (DT the) (JJ small) (NN dog))) (. .)))"
    )
    assert load_translator(folder / "words").word_for_word("miut vau mik") == "cats dog small"


def test_an_unknown_word_is_copied_and_marked(run, folder):
    result = run("trees", "translate", "-m", folder / "words", stdin="{Blorp}\n\nmiu\n")
    assert result.out.splitlines()[:2] == ["*{ *Blorp *}", ""]
    assert result.err == "fstmorph: 3 unknown words were copied\n"
    assert known_parts("hundehütten", {"hund": 3, "hütte": 1, "hütten": 1}) == ["hund", "hütten"]


@pytest.mark.slow
def test_tuning_mends_bad_weights(monkeypatch):
    too_terse = dict.fromkeys(decoder.FEATURES, 0.1) | {"words": -1.0, "labels": 0.0, "mismatches": 0.0, "glue": 0.0}
    monkeypatch.setattr("fstmorph.trees.translator.DEFAULT_WEIGHTS", too_terse)
    pairs = toy_trees.pairs(40, 0)
    dev = [(" ".join(pair.words), target_text(pair)) for pair in TEST_PAIRS[:6]]

    def length_error(translator):
        return sum(abs(len(translator.translate(text).text) - len(reference)) for text, reference in dev)

    untuned = train_translator(pairs, progress=False)
    tuned = train_translator(pairs, dev=dev, progress=False)
    assert length_error(tuned) < length_error(untuned) / 4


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
    ids=["out of range", "malformed link", "few trees", "few links", "long sentence", "no links"],
)
def test_a_bad_corpus_is_named_with_its_line(fails, written, tmp_path, source, links, message):
    files = written("source", source), written("trees", "(S (A x))\n(S\n(A y))\n"), written("links", links)
    assert message in fails("trees", "extract", *files, "-o", tmp_path / "model")


def test_bleu_is_sacrebleu_s(run, fails, written):
    reference = written("reference", "A cat sat on the mat.\n\n")
    same_but_for_case = written("same", "a cat sat on the mat .")
    assert run("trees", "bleu", same_but_for_case, reference).out.startswith("100.00\tnrefs:1|case:lc")
    assert "long, line 3" in fails("trees", "bleu", written("long", "a\nb\nc\n"), reference)


def test_an_empty_sentence_keeps_the_files_in_step(run, written):
    trees = written("trees", "(S (A w))\n(S (A x))\n\n(S (A z))\n")
    assert run("trees", "words", "--trees", "-i", trees).out == "w\nx\n\nz\n"
    with_empty_sentence = "a\nb\nc\nd\n", "0-0\n0-0\n\n0-0\n"
    with_stray_blank = "a\nb\nd\n", "0-0\n0-0\n0-0\n"
    for source, links in (with_empty_sentence, with_stray_blank):
        pairs = read_pairs(written("source", source), trees, written("links", links))
        assert [pair.words + pair.tree.words() for pair in pairs] == [["a", "w"], ["b", "x"], ["d", "z"]]
    spaced = written("spaced", "(S (A w))\n\n(S (A x))\n\n(S (A z))\n")
    assert run("trees", "words", "--trees", "-i", spaced).out == "w\nx\nz\n"
