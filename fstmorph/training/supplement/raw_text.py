"""The sentences of the user's raw text that are worth learning from.

Text from the wild has markup, boilerplate that repeats, and other languages. Tags and entities are taken out of it,
and a sentence is left out if it came before, is mostly signs and numbers, or has too few words of the corpus.
"""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from pathlib import Path

from fstmorph.runtime.files import read_lines
from fstmorph.runtime.limits import MAX_WORD_CHARACTERS
from fstmorph.runtime.unicode import normalize
from fstmorph.text.sentence import Sentence
from fstmorph.text.tokenizer import Tokenizer

BLOCK_TAG = re.compile(r"</?(p|div|br|li|ul|ol|td|th|tr|table|h[1-6]|title|doc|s|seg)\b[^<>]{0,500}>", re.IGNORECASE)
OTHER_TAG = re.compile(r"</?[A-Za-z!?][^<>]{0,500}>")

# These three are judgements.
LONGEST_SENTENCE = 100  # in words; a longer one is mostly a list, or text with no punctuation
LEAST_LETTERED = 0.5  # the share of a sentence's words that must have a letter
LEAST_FAMILIARITY = 0.5  # its share of known words, as a part of the share that the dev set has
SEEN_BITS = 1 << 28  # 32 MB; after a million sentences, one new one in 270 is mistaken for a repeat


class TextReader:
    """Reads text files as sentences, and counts in `left_out` the words that it drops, by reason."""

    def __init__(self, tokenizer: Tokenizer, corpus: Sequence[Sentence], dev: Sequence[Sentence]) -> None:
        self._tokenizer = tokenizer
        self._known = {normalize(word.form).lower() for sentence in corpus for word in sentence}
        dev_forms = [word.form for sentence in dev for word in sentence]
        self._least_known = LEAST_FAMILIARITY * self._known_share(_lettered(dev_forms))
        self._seen = bytearray(SEEN_BITS // 8)
        self.left_out: Counter[str] = Counter()
        self.characters_read = 0
        for sentence in dev:  # or the dev set would flatter what was learned from its own sentences
            self._is_repeat([word.form for word in sentence])

    def sentences(self, paths: Iterable[Path], encoding: str) -> Iterator[list[str]]:
        """Yield the forms of each sentence that is kept."""
        for path in paths:
            for sentence in self._tokenizer.sentences(self._lines(path, encoding)):
                forms = [word.form for word in sentence]
                if reason := self._why_not(forms):
                    self.left_out[reason] += len(forms)
                else:
                    yield forms

    def _lines(self, path: Path, encoding: str) -> Iterator[str]:
        for _, line in read_lines(path, encoding, in_pieces=True):
            self.characters_read += len(line)
            if "<" in line:
                line = OTHER_TAG.sub("", BLOCK_TAG.sub("\n\n", line))
            yield html.unescape(line)

    def _why_not(self, forms: Sequence[str]) -> str | None:
        lettered = _lettered(forms)
        is_too_long = len(forms) > LONGEST_SENTENCE or max(map(len, forms)) > MAX_WORD_CHARACTERS
        if is_too_long or len(lettered) < LEAST_LETTERED * len(forms):
            return "not_prose"
        if self._known_share(lettered) < self._least_known:
            return "unfamiliar"
        return "repeated" if self._is_repeat(forms) else None

    def _known_share(self, forms: Sequence[str]) -> float:
        return sum(normalize(form).lower() in self._known for form in forms) / max(1, len(forms))

    def _is_repeat(self, forms: Sequence[str]) -> bool:
        """Return whether the sentence came before, and note it, in a table of one bit for each hash."""
        digest = blake2b(" ".join(forms).encode(), digest_size=8).digest()
        byte, bit = divmod(int.from_bytes(digest) % SEEN_BITS, 8)
        was_seen = bool(self._seen[byte] >> bit & 1)
        self._seen[byte] |= 1 << bit
        return was_seen


def _lettered(forms: Sequence[str]) -> list[str]:
    return [form for form in forms if any(map(str.isalpha, form))]
