"""The tokenizers that small treebanks teach."""

import random

import pytest
import regex

import fstmorph
from fstmorph import Sentence, Tag, Word
from fstmorph.text.sentence import MultiwordToken
from fstmorph.text.tokenizer.learning import learn_tokenizer
from fstmorph.text.tokenizer.rules import parse_rules, read_rules
from fstmorph.text.tokenizer.segmenter import learn_segmenter, word_bounds
from tests.support import tools


def sentence_of(line):
    """Read a sentence in which `+` joins tokens with no space, and `del=di_il` is a multiword token."""
    words = []
    multiword_tokens = []
    for token, joiner in regex.findall(r"([^ +]+)(\+?)", line):
        form, *parts = regex.split("[=_]", token)
        if parts:
            multiword_tokens.append(MultiwordToken(len(words), len(words) + len(parts), form))
        for word in parts or [form]:
            tag = Tag.parse(f"X|Kind={word[0].lower()}")
            words.append(Word(word, word.lower(), tag, space_after="" if joiner else " "))
    return Sentence(tuple(words), multiword_tokens=tuple(multiword_tokens))


def trained_on(lines):
    return fstmorph.train([sentence_of(line) for line in lines], scorer="hmm", progress=False)


@pytest.fixture(scope="module")
def italian():
    nouns = ["acqua", "arte", "uva", "ora", "erba", "isola"]
    verbs = ["lavar", "alzar", "fermar", "girar"]
    lines = [f"Il sig. Rossi parla del=di_il gatto e l'+{noun}+." for noun in nouns]
    lines += [f"Deve {verb}si={verb}_si nel=in_il nord+-+est con classi+." for verb in verbs]
    return trained_on(lines)


@pytest.fixture(scope="module")
def chinese():
    rng = random.Random(0)
    words = ["研究", "研究生", "生命", "起源", "的", "我们", "喜欢", "大学"]
    return trained_on(["+".join([*rng.choices(words, k=5), "。"]) for _ in range(150)])


@pytest.mark.slow
def test_a_treebank_teaches_abbreviations_clitics_hyphens_and_multiword_tokens(italian):
    [sentence] = italian.tokenize("Del sig. Bianchi, un'altra sud-ovest: amarsi nel passi.")
    expected = "Di il sig. Bianchi , un' altra sud - ovest : amar si in il passi ."
    assert [word.form for word in sentence] == expected.split(" ")
    words_of_del = sentence.words[:2]
    assert [(word.start, word.end) for word in words_of_del] == [(0, 3), (0, 3)]


@pytest.mark.slow
def test_words_contract_on_the_way_out(italian):
    inflected = italian.inflect("{Di} il gatto, del {gatto}, in {il} nord, di il gatto")
    assert inflected == "Del gatto, del gatto, nel nord, di il gatto"
    lattice = italian.lattice("parla di {il} gatto")
    assert lattice.probability("parla del gatto") == pytest.approx(lattice.best().probability)
    assert lattice.probability("parla di il gatto") == 0


@pytest.mark.slow
def test_text_without_spaces_takes_the_best_path_and_not_the_longest_match(chinese):
    assert chinese.tokenizer.words("我们研究生命的起源，ok") == ["我们", "研究", "生命", "的", "起源", "，", "ok"]
    for text in ("研究生命喜欢猫猫猫大学", "鸟的研究生"):
        best_path = chinese.tokenizer.segmenter.apply(text)[0]
        assert best_path.output.split() == chinese.tokenizer.words(text)


@pytest.mark.slow
@pytest.mark.parametrize("target", [tools.TARGETS[0]])  # OpenFst, with its marks
def test_the_export_segments_and_splits_too(chinese, italian, target, tmp_path):
    fstmorph.export(chinese, target, tmp_path / "zh")
    [costs_by_output] = tools.openfst(tmp_path / "zh", "tokenizer", ["我们研究生命。"])
    assert min(costs_by_output, key=costs_by_output.get) == "我们 研究 生命 。"
    fstmorph.export(italian, target, tmp_path / "it")
    assert tools.differences(italian, target, tmp_path / "it", "tokenizer", ["Del sig. l'ora amarsi, DEL della"]) == []


def test_a_segmenter_finds_known_words_in_a_new_order():
    segmenter = learn_segmenter([["我们", "喜欢", "研究生"], ["研究", "生命", "的", "起源"]] * 10)
    assert word_bounds(segmenter, "研究生的生命") == [0, 3, 4, 6]


@pytest.mark.slow
def test_a_clitic_after_a_hyphen_is_learned_for_any_host():
    lines = [f"Ele {verb}-se={verb}_se no guarda-sol ." for verb in ("chama", "lava", "senta", "deita")]
    tokenizer = learn_tokenizer([sentence_of(line) for line in lines], read_rules())
    assert tokenizer.words("Perde-se o guarda-seco") == ["Perde", "se", "o", "guarda-seco"]


@pytest.mark.parametrize(
    "base",
    [
        pytest.param(parse_rules([r"token [\p{L}']+"]), id="one rule"),
        pytest.param(read_rules(), id="default rules", marks=pytest.mark.slow),
    ],
)
def test_a_corpus_without_spacing_still_teaches_its_clitics(base):
    lines = [f"{subject} {verb} n't know ." for subject in ("I", "We") for verb in ("do", "did", "could")]
    tokenizer = learn_tokenizer([sentence_of(line) for line in lines], base)
    assert tokenizer.words("He doesn't.") == ["He", "does", "n't", "."]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We saw the fig. on it", "We saw the fig. on it"),
        ("I ate a fig. It was", "I ate a fig . It was"),
        ("A fig... and more", "A fig ... and more"),
        ("Ask Lt. Moss", "Ask Lt. Moss"),
    ],
)
def test_an_abbreviation_that_is_also_a_word_ends_no_sentence(text, expected):
    rows = ["See fig. two", "The fig is ripe", "Call Lt. Ward", "Call Lt Ward"]
    sentences = [
        Sentence((*map(Word, row.split()[:-1]), Word(row.split()[-1], space_after=""), Word("."))) for row in rows
    ]
    assert learn_tokenizer(sentences, read_rules()).words(text) == expected.split()
