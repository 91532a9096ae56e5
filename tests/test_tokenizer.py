import random

import pytest

from fstmorph.tokenizer.rules import compile_tokenizer


def tokens(tokenizer, text):
    return [text[start:stop] for start, stop in tokenizer.spans(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\xa0b\tc  d", "a b c d"),
        ("See docs.example.org.", "See docs.example.org ."),
        ("Dr. Li isn't in the U.S. now...", "Dr. Li is n't in the U.S. now ..."),
        ("WE’LL say 'sorry', can't we?!", "WE ’LL say ' sorry ' , ca n't we ?!"),
        ("O'Neil's $1,200.50 (12:30)", "O'Neil 's $ 1,200.50 ( 12:30 )"),
        ("cafe\u0301 नमस्ते 👍🏽🙂", "cafe\u0301 नमस्ते 👍🏽 🙂"),
    ],
)
def test_english_tokens(english, text, expected):
    assert tokens(english.tokenizer, text) == expected.split(" ")


def test_the_corpus_decides_on_clitics_and_hyphens(toy_model):
    assert tokens(toy_model.tokenizer, "isn't well-known") == ["isn't", "well-known"]
    assert tokens(compile_tokenizer([], [], split_hyphens=True), "well-known") == ["well", "-", "known"]


@pytest.mark.parametrize("seed", range(20))
def test_any_text_comes_back_whole(english, seed):
    rng = random.Random(seed)
    pieces = [*"aZ9.,'’-_@ \t\xa0\0\\[]İßж你🙂\u200d\u0301\u2028", "n't", "'s", "Dr."]
    for _ in range(50):
        text = "".join(rng.choices(pieces, k=rng.randint(0, 12)))
        sentence = english.parse(text)
        assert sentence.text == text
        assert all(word.form and not word.space_after.strip() for word in sentence.words)
