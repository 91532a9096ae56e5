"""Running text gives the same output however slowly it comes."""

import random

import pytest

from fstmorph.cli.jobs.feed import Feed
from tests.support.seeds import seeds

TEXT = "\n The text is\nwrapped here. It isn't\r\nlong.\r\n\r\n  Dr. Li\n\n\n\tleft at 5 p.m.\nHe ran.\n\n"


@seeds(6)
@pytest.mark.parametrize("options", [[], ["--by-line"]])
def test_pauses_change_nothing(run, monkeypatch, options, seed):
    command = "tokenize", "--format", "conllu", *options
    from_file = run(*command, stdin=TEXT).out
    assert ("# text = The text is wrapped here.\n" in from_file) == (not options)
    choose = random.Random(seed)

    def slowly(feed):
        for character in TEXT:
            yield character
            if choose.random() < 0.7:
                yield None

    monkeypatch.setattr(Feed, "texts", slowly)
    assert run(*command, stdin=TEXT).out == from_file


@pytest.mark.parametrize(
    "lines",
    [
        ["It is because of X.\n", "Then it rains.\n"],
        ["Tom Martin\n", "Ann Miller\n"],
    ],
)
def test_by_line_splits_each_line_as_if_it_stood_alone(run, lines):
    """A line that is answered at once can't depend on the next, so neither may one that is read from a file."""
    one_by_one = "".join(run("tokenize", "--by-line", stdin=line).out for line in lines)
    assert run("tokenize", "--by-line", stdin="".join(lines)).out == one_by_one


def test_where_an_endless_token_is_cut_does_not_depend_on_the_lines_that_come_with_it(english):
    lines = ["Go.\n"] * 3_000 + ["a" * 30_000 + "\n", "b" * 90_000 + "\n"]
    assert list(english.tokenizer.sentences(lines)) == list(english.tokenizer.sentences("".join(lines)))


def test_by_line_cuts_no_name_in_two(run):
    assert (
        run("tokenize", "--by-line", stdin="Tom Martin\nKay Mann\nHi. Tom").out == "Tom Martin\nKay Mann\nHi .\nTom\n"
    )
