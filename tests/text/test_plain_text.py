"""Look-alike apostrophes and invisible characters, which mustn't change where tokens and sentences end."""

import itertools
import random

import pytest

from fstmorph import Sentence, Tokenizer, Word
from fstmorph.runtime.unicode import INVISIBLES, normalize
from fstmorph.text.sentence import MultiwordToken
from fstmorph.text.tokenizer.learning import learn_tokenizer
from fstmorph.text.tokenizer.rules import parse_rules
from tests.support.seeds import seeds

PROSE = "Dr. Li can't pay $1,200.50 in the U.S. now. \"Why?\" the cats' owner asked. We'll mail li@example.org! Fine."


def tokenizer_of(*rules):
    return Tokenizer.of_rules(parse_rules(rules))


@pytest.mark.parametrize("mark", "ʼ´＇‘‛`′ʹʻʽ")
def test_a_look_alike_starts_a_clitic(english, mark):
    text = "The harbourmaster's dog won't go, O'Neil's said, and WE'LL see".replace("'", mark)
    expected = "The harbourmaster 's dog wo n't go , O'Neil 's said , and WE 'LL see".replace("'", mark)
    assert english.tokenizer.words(text) == expected.split()


def test_a_final_look_alike_is_a_possessive(english):
    assert english.tokenizer.words("the catsʼ toys are the dogsʼ.") == [
        "the",
        "cats",
        "ʼ",
        "toys",
        "are",
        "the",
        "dogs",
        "ʼ",
        ".",
    ]


@pytest.mark.parametrize("word", ["мʼясо", "підʼїзд", "ʼyaʼya", "ʼyan", "alʼumma", "Hawaiʻi", "ʻohana", "ałkʼidą́ą́ʼ"])
def test_a_look_alike_that_is_a_letter_stays_in_its_word(english, word):
    for tokenizer in (english.tokenizer, tokenizer_of(r"token [\p{L}\p{M}]+")):
        assert tokenizer.words(f"{word} ({word}).") == [word, "(", word, ")", "."]


def test_quotes_and_primes_stay_apart(english):
    assert english.tokenizer.words("the `cats` are ‘em 5′10") == [
        "the",
        "`",
        "cats",
        "`",
        "are",
        "‘",
        "em",
        "5",
        "′",
        "10",
    ]


def test_a_rule_that_names_the_letter_sees_it():
    tokenizer = tokenizer_of(r"token \p{L}+ (?P<clitic> \u02bc n )", r"token [\p{L}']+")
    assert tokenizer.words("soʼn so'n") == ["so", "ʼn", "so'n"]


def test_a_treebank_with_one_apostrophe_teaches_the_others():
    def sentence(host):
        words = (Word(host, space_after=""), Word("ʼs"), Word("here"))
        return Sentence(words, multiword_tokens=(MultiwordToken(0, 2, host + "ʼs"),))

    rules = parse_rules([r"token \p{L}+ (['’] \p{L}+)*"])
    tokenizer = learn_tokenizer([sentence(host) for host in ("cat", "dog", "hen")], rules)
    assert tokenizer.words("cowʼs cow's cow’s") == ["cow", "ʼs", "cow", "'s", "cow", "’s"]


@seeds(20)
def test_invisible_characters_move_no_boundary(english, seed, monkeypatch):
    rng = random.Random(seed)
    text = "".join(letter + "".join(rng.choices(INVISIBLES, k=rng.choice([0, 0, 0, 1, 2]))) for letter in PROSE * 3)
    text = rng.choice(INVISIBLES) + text
    sentences = english.tokenize(text)
    expected = [[word.form for word in sentence] for sentence in english.tokenize(PROSE * 3)]
    assert [[normalize(word.form) for word in sentence] for sentence in sentences] == expected
    assert "".join(sentence.text for sentence in sentences) == text
    for word in itertools.chain.from_iterable(sentences):
        assert text[word.start : word.end] == word.form
        assert not word.space_after.strip()

    monkeypatch.setattr("fstmorph.text.tokenizer.tokenizer.PIECE", 200)
    pieces = (text[start : start + 7] for start in range(0, len(text), 7))
    assert list(english.tokenizer.sentences(pieces)) == sentences


@pytest.mark.parametrize("text", ["\u200b", "a \u200e\u200b b", "\ufeff\n\u200c"])
def test_invisible_characters_between_spaces_are_a_token(english, text):
    assert english.tokenizer.words(text) == text.split()


@pytest.mark.parametrize(
    "word", ["می\u200cخواهم", "PDF\u200cها", "क्\u200dष", "അവന്\u200d", "👩\u200d👩\u200d👧", "🏳️\u200d🌈"]
)
def test_a_joiner_that_is_spelling_stays(english, word):
    assert normalize(f"\u200f{word}\u200b") == word
    assert english.tokenizer.words(f"\u200f{word}\u200b") == [f"\u200f{word}\u200b"]


def test_a_zero_width_space_parts_words_where_a_script_has_no_spaces():
    words = tuple(Word(form, space_after="") for form in ("我们", "喜欢", "小猫"))
    tokenizer = learn_tokenizer([Sentence(words)] * 20, parse_rules([r"unspaced \p{Han}+"]))
    assert tokenizer.words("\ufeff我们喜\u2060欢\u200b小猫") == ["\ufeff我们", "喜\u2060欢\u200b", "小猫"]
    assert tokenizer.words("小\u200b猫") == ["小\u200b", "猫"]
