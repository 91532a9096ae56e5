"""Finding the word that doesn't agree."""

import json

import pytest

from fstmorph import InputError


@pytest.mark.parametrize(
    ("text", "word", "correction", "reason"),
    [
        ("These file is ready.", "These", "This", "singular, to agree with 'file'"),
        ("The keys to the door is here.", "is", "are", "plural, to agree with 'keys'"),
        ("Anna and Tom is editing it.", "is", "are", "joined by 'and'"),
        ("You have <b>12</b> unread email.", "email", "emails", "plural, to agree with '12'"),
        ("You have 1 new followers.", "followers", "follower", "singular, to agree with '1'"),
        ("There was several problems with your order.", "was", "were", "plural"),
        ("It doesn't work, and they doesn't care.", "does", "do", "to agree with 'they'"),
        ("Your request has been approve.", "approve", "approved", "After 'been', the verb is a participle"),
        ("It rained.\nWe need a umbrella.", "a", "an", "before 'umbrella'"),
        ("We catched the error.", "catched", "caught", "'catch' is irregular"),
    ],
)
def test_a_finding_has_offsets_a_correction_and_a_reason(english, text, word, correction, reason):
    [finding] = english.check(text)
    assert (text[finding.start : finding.end], finding.text, finding.correction) == (word, word, correction)
    assert reason in finding.reason


@pytest.mark.parametrize(
    "text",
    [
        "",
        "{not a slot} and {",
        "The staff are happy, and the data is stored.",
        "We ask that he return the key.",
        "Ten dollars is the minimum.",
        "The 2024 report on the 3 night stay is out.",
        "It was an historic day for a SQL user and an SQL user.",
        "Plan A is cheaper.",
        "Both vertexes are red.",
    ],
)
def test_correct_text_is_left_alone(english, text):
    assert english.check(text) == []


def test_several_mistakes_are_each_mended_once(english):
    assert english.fix(["This shoes run small, and she have a apple.", "Fine."]) == [
        "These shoes run small, and she has an apple.",
        "Fine.",
    ]


def test_offsets_count_from_the_start_of_a_long_text(english):
    text = "All is well here.\n" * 200 + "We need a umbrella."
    [finding] = english.check(text)
    assert finding.start == text.index("a umbrella")


def test_the_command_lists_findings_or_fixes_line_for_line(run, written):
    text = "These file is ready.\r\n\nAll is well.\nWe need a umbrella."
    assert run("check", "--fix", stdin=text).out == "This file is ready.\r\n\nAll is well.\nWe need an umbrella."
    listed = run("check", "-i", written("notes.txt", text))
    assert listed.code == 0
    assert [line.partition("notes.txt:")[2].partition(".")[0] for line in listed.out.splitlines()] == [
        "1:1: These -> This",
        "4:9: a -> an",
    ]
    last = json.loads(run("check", "--format", "jsonl", stdin=text).out.splitlines()[-1])
    assert (last["line"], last["start"], last["end"], last["correction"]) == (4, 8, 9, "an")
    assert [run("check", "--fail", line).code for line in ("We need a umbrella.", "All is well.")] == [3, 0]


def test_the_command_fixes_a_column(run, written):
    table = written("texts.csv", 'id,text\n1,"Well, she like it."\n2,All is well.\n')
    assert run("check", "--fix", "-i", table).out == 'id,text\n1,"Well, she likes it."\n2,All is well.\n'


def test_a_grammar_alone_cant_check(grammars):
    with pytest.raises(InputError, match="no scorer"):
        grammars("fi").check("talo")


def test_a_word_that_a_count_excludes_is_mended_before_its_verb(english):
    assert english.fix("Your 2 order have shipped.") == "Your 2 orders have shipped."


def test_texts_that_are_checked_together_get_what_each_gets_alone(english, monkeypatch):
    monkeypatch.setattr("fstmorph.messages.checking.checker.CHUNK_WORDS", 20)
    monkeypatch.setattr("fstmorph.pipeline.batches.GROUP_CHARACTERS", 150)
    texts = [
        "These file is ready. She buyed a apple.",
        "",
        "Oh!",
        "The keys to the door is here, and this dogs barks at 2 cat.",
        "All is well.\nThey was late.",
    ] * 2
    alone = [english.check(text) for text in texts]
    assert list(map(bool, alone[:5])) == [True, False, False, True, True]
    assert english.check(texts) == alone


def test_the_command_checks_the_lines_around_one_with_too_long_a_word(run):
    bad = f"You have 1 {'bla' * 400}s here.\n"
    text = f"These file is ready.\n{bad}We need a umbrella.\n"
    stopped = run("check", "--fix", stdin=text)
    assert (stopped.out, stopped.code != 0) == ("This file is ready.\n", True)
    assert run("check", "--fix", "--keep-going", stdin=text).out == f"This file is ready.\n{bad}We need an umbrella.\n"
