"""The tokens and sentences of running text, whether it comes whole or in pieces."""

import io
import itertools
import json
import random
import tracemalloc
from unittest import mock

import conllu
import pytest

from fstmorph import Tokenizer
from fstmorph.runtime.span_memo import SpanMemo
from fstmorph.text.tokenizer import endings
from tests.support.paths import GRAMMARS
from tests.support.seeds import seeds

ENGLISH = GRAMMARS / "en" / "english.tokens"
PIECE = "fstmorph.text.tokenizer.tokenizer.PIECE"
LINE_ENDS = ["\n", "\r\n", "\r", "\x85", "\u2028", "\f"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\xa0b\tc  d", "a b c d"),
        ("See docs.example.org.", "See docs.example.org ."),
        ("Dr. Li isn't in the U.S. now...", "Dr. Li is n't in the U.S. now ..."),
        ("WE’LL say 'sorry', can't we?!", "WE ’LL say ' sorry ' , ca n't we ?!"),
        ("O'Neil's $1,200.50 (12:30)", "O'Neil 's $ 1,200.50 ( 12:30 )"),
        ("cafe\u0301 नमस्ते 👍🏽🙂👩‍👩‍👧🇫🇮🇸🇪", "cafe\u0301 नमस्ते 👍🏽 🙂 👩‍👩‍👧 🇫🇮 🇸🇪"),
        ("(https://a.org/b?c=1), or j.doe+x@mail.co.uk.", "( https://a.org/b?c=1 ) , or j.doe+x@mail.co.uk ."),
        (
            "On 3/14/2015 or 2015-03-14, the 21st, call 555-867-5309.",
            "On 3/14/2015 or 2015-03-14 , the 21st , call 555-867-5309 .",
        ),
        ("a well-known non-profit e-mail", "a well - known non-profit e-mail"),
        ("Youve seen theres none, and it ISNT", "You ve seen there s none , and it IS NT"),
        ("well, its shed were ill", "well , its shed were ill"),
    ],
)
def test_english_tokens(english, text, expected):
    for tokenizer in (english.tokenizer, Tokenizer.compile(ENGLISH)):
        assert tokenizer.words(text) == expected.split(" ")


@pytest.mark.slow
def test_the_default_rules_keep_clitics_hyphens_and_ordinals(toy_model):
    assert toy_model.tokenizer.words("isn't well-known am 3. des") == ["isn't", "well-known", "am", "3.", "des"]


def sentence_texts(model, text):
    return [sentence.text.strip() for sentence in model.tokenize(text)]


def test_an_abbreviation_or_a_quoted_question_ends_no_sentence(english):
    text = 'Dr. Li left. "Why?" she asked. Fine!'
    assert sentence_texts(english, text) == ["Dr. Li left.", '"Why?" she asked.', "Fine!"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *(
            (f"A title{end}The text is{end}wrapped here.", ["A title", f"The text is{end}wrapped here."])
            for end in LINE_ENDS
        ),
        ("no capitals\nno stops", ["no capitals", "no stops"]),
        ("It is\n\nnot one", ["It is", "not one"]),
        ("你好。再见！", ["你好。", "再见！"]),
    ],
)
@pytest.mark.parametrize("fixture", ["english", pytest.param("toy_model", marks=pytest.mark.slow)])
def test_line_breaks_and_stops_end_sentences(request, fixture, text, expected):
    model = request.getfixturevalue(fixture)
    assert sentence_texts(model, text) == expected


def test_by_line_ends_a_wrapped_line_too(run):
    assert run("tokenize", "--by-line", stdin="The text is\nwrapped.").out == "The text is\nwrapped .\n"


@seeds(20)
def test_any_text_comes_back_whole_however_it_is_cut(english, seed, monkeypatch):
    rng = random.Random(seed)
    fragments = [*"aZ9.,'’-_@ \t\r\n\xa0\0\\[]İßж你🙂\u200d\u0301\u2028\x1f", "n't", "'s", "Dr.", " " * 300]
    text = "".join(rng.choices(fragments, k=400))
    sentences = english.tokenize(text)
    assert "".join(sentence.text for sentence in sentences) == english.message(text).written.text == text
    for word in itertools.chain.from_iterable(sentences):
        assert text[word.start : word.end] == word.form
        assert not word.space_after.strip()

    monkeypatch.setattr(PIECE, 200)
    pieces = (text[start : start + 7] for start in range(0, len(text), 7))
    assert list(english.tokenizer.sentences(pieces)) == sentences


@pytest.mark.slow
@pytest.mark.parametrize(("unit", "pieces"), [("word ", 18), ("a", 4000), ("a,", 18)])
def test_text_with_no_line_break_takes_no_more_memory_as_it_grows(toy_model, unit, pieces, monkeypatch):
    """There are enough pieces to fill the longest sentence."""
    monkeypatch.setattr(PIECE, 2000)
    monkeypatch.setattr("fstmorph.text.tokenizer.streaming.MAX_TOKEN_CHARACTERS", 1000)
    piece = unit * (1000 // len(unit))

    def peak_memory(piece_count):
        tracemalloc.start()
        sentences = toy_model.tokenizer.sentences(itertools.repeat(piece, piece_count))
        lengths = [len(sentence.words) for sentence in sentences]
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert max(lengths) <= 1000
        return peak

    peak_memory(1)  # the first run also loads kernels and fills caches
    assert peak_memory(2 * pieces) < 1.3 * peak_memory(pieces)


@pytest.mark.parametrize("piece", ["a" * 500 + " ", "a" + " " * 500], ids=["long words", "long spaces"])
def test_an_open_sentence_is_not_read_again_with_each_piece(english, piece, monkeypatch):
    monkeypatch.setattr(PIECE, 2000)
    with mock.patch.object(SpanMemo, "rows", autospec=True, side_effect=SpanMemo.rows) as counted:
        assert len(list(english.tokenizer.sentences(itertools.repeat(piece, 300)))) == 1
    pieces_read = sum(len(starts) for (_, _, starts, _), _ in counted.call_args_list)
    assert 300 <= pieces_read / 2 < 600  # a token and its space


def test_the_lines_of_a_passage_have_the_words_of_its_sentences(english, monkeypatch):
    monkeypatch.setattr(PIECE, 300)
    monkeypatch.setattr("fstmorph.runtime.span_memo.MOST_SLOTS", 64)
    pieces = ["I", "don't", "'s", "cannot", "Dr.", "é𝔸", "do\u200bn’t", ".", "?", " ", " ", " ", "\n", "\r\n\r\n"]
    text = "".join(random.Random(0).choices(pieces, k=3000))
    lines = "".join(passage.lines() for passage in english.tokenizer.passages([text], by_line=False) if passage)
    monkeypatch.undo()
    assert lines.split("\n")[:-1] == [" ".join(word.form for word in one) for one in english.tokenizer.sentences(text)]


def sentence_starts_by_features(tokenizer, text):
    """Return the offset of each sentence but the first, by scoring one gap at a time as training does."""
    tokens = tokenizer.tokens(text)
    offsets = []
    start = 0
    for stop in range(1, len(tokens)):
        before = tokens[start:stop]
        after = tokens[stop : stop + endings.CONTEXT]
        learned_odds = sum(tokenizer.endings.get(feature, 0) for feature in endings.features(before, after))
        if endings.is_candidate(before, after) and endings.rule_odds(before, after) + learned_odds > 0:
            offsets.append(tokens[stop].start)
            start = stop
    return offsets


@seeds(5)
def test_sentences_end_where_the_features_that_training_saw_say(english, seed):
    rng = random.Random(seed)
    words = ["The", "cat", "I", "Dr.", "U.S.", "said", ".", "!", '"', ")", "12", "THANKS", "-", "。", "你", "and", ","]
    text = "".join(rng.choice(words) + rng.choice([" ", " ", " ", ""]) for _ in range(600))
    expected = sentence_starts_by_features(english.tokenizer, text)
    assert expected
    _, *later_sentences = english.tokenizer.sentences(text)
    assert [sentence.words[0].start for sentence in later_sentences] == expected


def test_a_plain_word_has_the_shape_of_an_accented_one():
    """Plain words take a shortcut, which must give what the general way does."""
    for initial, length in itertools.product("aA", range(1, 45)):
        _, plain_shape = endings.seen(initial + "b" * length)
        _, accented_shape = endings.seen(initial + "é" * length)
        assert plain_shape == accented_shape


ODDLY_SPACED = " I can't\tgo.\r\n\r\nWhy\xa0not?"


def test_the_command_writes_valid_conllu_with_all_spacing(run):
    first, second = conllu.parse(run("tokenize", "--format", "conllu", stdin=ODDLY_SPACED).out)
    assert first[0]["misc"] == {"SpacesBefore": r"\s"}
    assert first[1]["id"] == (2, "-", 3)
    assert first[1]["misc"] == {"SpacesAfter": r"\t"}
    assert first[-1]["misc"] == {"SpacesAfter": r"\r\n\r\n"}
    assert second[0]["misc"] == {"SpacesAfter": "\xa0", "RareSpace": "Yes"}


def test_the_command_writes_offsets(run):
    lines = io.StringIO(run("tokenize", "--format", "jsonl", stdin=ODDLY_SPACED).out)
    words = [word for line in lines for word in json.loads(line)["words"]]
    forms = [ODDLY_SPACED[word["start"] : word["end"]] for word in words]
    assert forms == ["I", "ca", "n't", "go", ".", "Why", "not", "?"]
