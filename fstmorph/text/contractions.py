"""Pairs of words that must be written as one token, as `di il` is written `del`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from fstmorph.runtime.unicode import normalize
from fstmorph.text.sentence import Sentence

# When a corpus shows that two words must contract. Both values are judgements.
LEAST_SHARE = 0.9  # of the times that they stand side by side, they are one token this often
LEAST_COUNT = 2  # and this many times in all

Words = tuple[str, ...]


@dataclass(frozen=True)
class Contractions:
    """The contractions of a language. `tokens` has them in small letters, as in `{"di il": "del"}`."""

    tokens: Mapping[str, str] = field(default_factory=dict)

    @staticmethod
    def of(listed: Mapping[Words, str]) -> "Contractions":
        """Make contractions of the multiword tokens that have just two words. `listed` maps words to their token."""
        tokens = {" ".join(words).lower(): token.lower() for words, token in listed.items() if len(words) == 2}
        return Contractions(tokens)

    @staticmethod
    def learn(sentences: Sequence[Sentence]) -> "Contractions":
        """Find the pairs of words that a corpus nearly always contracts.

        A token that just joins its words, as `isn't` does, is left out: there the writer's spacing decides.
        """
        if not any(sentence.multiword_tokens for sentence in sentences):
            return Contractions()
        times_adjacent: Counter[Words] = Counter()
        times_contracted: Counter[Words] = Counter()
        spellings: Counter[tuple[Words, str]] = Counter()
        for sentence in sentences:
            forms = [normalize(word.form).lower() for word in sentence.words]
            times_adjacent.update(pairwise(forms))
            for multiword in sentence.multiword_tokens:
                words = tuple(forms[multiword.start : multiword.stop])
                times_contracted[words] += 1
                spellings[words, normalize(multiword.form).lower()] += 1

        # The commonest spelling comes last, and so replaces the others.
        usual_tokens = {words: token for (words, token), _ in reversed(spellings.most_common())}
        obligatory = {}
        for words, token in usual_tokens.items():
            is_usual = times_contracted[words] >= max(LEAST_COUNT, LEAST_SHARE * times_adjacent[words])
            if is_usual and token != "".join(words):
                obligatory[words] = token
        return Contractions.of(obligatory)

    def token(self, first: str, second: str) -> str | None:
        """Return the token that two words contract to, in their letter case, or None if they stay apart."""
        token = self.tokens.get(normalize(f"{first} {second}").lower())
        if token is None:
            return None
        if second[0].isupper() and not (first + second).isupper():
            return None  # a capital on the second word marks a name, as in `di Il Giorno`
        if second.isupper():
            return token.upper()
        if first[0].isupper():
            return token[0].upper() + token[1:]
        return token
