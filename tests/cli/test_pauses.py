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
