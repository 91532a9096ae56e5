"""The compiled tokenizer that comes with the package, against its rules."""

import random

from fstmorph.text.tokenizer import Tokenizer
from fstmorph.training import default_tokenizer

# No character here has changed its class between versions of Unicode, which `regex` follows.
PIECES = [*"aZéжЖ中あ17٣ .,:;'’-_/@#!?()\"…\u0301🙂\n", "www.", ".org", "https://", "it's", "3.5", ":)"]


def test_it_is_what_the_default_rules_compile_to():
    """If the rules have changed, write the files again, as `default_tokenizer` says."""
    shipped, compiled = default_tokenizer.read(), Tokenizer.compile()
    assert shipped.rules == compiled.rules
    text = "".join(random.Random(0).choices(PIECES, k=20_000))
    assert shipped.words(text) == compiled.words(text)
