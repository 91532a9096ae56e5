"""Noticing text in another language than the model's, which would otherwise get that language's endings in silence."""

import warnings
from collections.abc import Callable, Iterable

from fstmorph.runtime.errors import LanguageWarning

# These were chosen on lines of raw text in six languages, to be silent on a model's own language.
MOST_WORDS = 60  # different ones that are looked at; after those, the text is taken to be in the model's language
LEAST_UNKNOWN = 3  # different words
MOST_KNOWN_SHARE = 0.3  # of the different words
LEAST_LETTERS = 2  # any single letter is a word in most corpora
LEAST_CORPUS_WORDS = 20_000  # a smaller corpus lacks too many words of its own language to tell


class LanguageWatch:
    """Looks at the first words that a model reads, and warns once if it knows few of them.

    Attributes:
        notice: The warning's text, once it has been given.
    """

    def __init__(self, is_known: Callable[[str], bool] | None, language: str = "") -> None:
        """Watch with a test of whether the model knows a word. With None, nothing is watched."""
        self.notice: str | None = None
        self._is_known = is_known
        self._language = language
        self._known_by_word: dict[str, bool] = {}

    def see(self, words: Iterable[str]) -> None:
        """Look at some more words. Names tell nothing, so only the first and those in small letters count."""
        if self._is_known is None or self.notice or len(self._known_by_word) >= MOST_WORDS:
            return
        for index, written in enumerate(words):
            word = written if index else written.lower()
            if len(word) >= LEAST_LETTERS and word.isalpha() and word.islower() and word not in self._known_by_word:
                self._known_by_word[word] = self._is_known(word)
                if len(self._known_by_word) >= MOST_WORDS:
                    break
        seen = len(self._known_by_word)
        known = sum(list(self._known_by_word.values()))  # a copy, since another thread may add to it
        if seen - known >= LEAST_UNKNOWN and known <= MOST_KNOWN_SHARE * seen:
            named = f" ({self._language})" if self._language else ""
            self.notice = (
                f"the text seems not to be in the model's language{named}. "
                "Pick another model with -m, or in fstmorph.load. `fstmorph info` lists those installed"
            )
            warnings.warn(LanguageWarning(f"{self.notice}."), stacklevel=2)
