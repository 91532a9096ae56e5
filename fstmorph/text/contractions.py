"""Two words that must be written as one token, as `di il` is `del`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from fstmorph.runtime.unicode import normalize
from fstmorph.text.sentence import MultiwordToken, Sentence

LEAST_SHARE, LEAST_COUNT = 0.9, 2


@dataclass(frozen=True)
class Contractions:
    """`tokens` has each one, in lower case, by its words with a space between them."""

    tokens: Mapping[str, str] = field(default_factory=dict)

    @staticmethod
    def of(listed: Mapping[tuple[str, ...], str]) -> "Contractions":
        return Contractions(
            {" ".join(words).lower(): token.lower() for words, token in listed.items() if len(words) == 2}
        )

    @staticmethod
    def learn(sentences: Sequence[Sentence]) -> "Contractions":
        """Not those that just join their words, as `isn't` does: there the writer's spacing decides."""
        together, contracted = Counter[tuple[str, ...]](), Counter[tuple[tuple[str, ...], str]]()
        for sentence in sentences if any(own.multiword_tokens for own in sentences) else ():
            forms = [normalize(word.form).lower() for word in sentence.words]
            together.update(pairwise(forms))
            contracted.update(
                (tuple(forms[own.start : own.stop]), normalize(own.form).lower()) for own in sentence.multiword_tokens
            )
        joined = Counter[tuple[str, ...]]()
        for (words, _), count in contracted.items():
            joined[words] += count
        usual = {words: token for (words, token), _ in reversed(contracted.most_common())}
        return Contractions.of(
            {
                words: token
                for words, token in usual.items()
                if joined[words] >= max(LEAST_COUNT, LEAST_SHARE * together[words]) and "".join(words) != token
            }
        )

    @cached_property
    def _firsts(self) -> frozenset[str]:
        return frozenset(words.partition(" ")[0] for words in self.tokens)

    def may_start(self, form: str) -> bool:
        return normalize(form).lower() in self._firsts

    def token(self, first: str, second: str) -> str | None:
        """With the first word's capitals. A capital on the second alone marks a name."""
        token = self.tokens.get(normalize(f"{first} {second}").lower())
        if token is None or (second[0].isupper() and not (first + second).isupper()):
            return None
        return token.upper() if second.isupper() else token[0].upper() + token[1:] if first[0].isupper() else token

    def places(self, sentence: Sentence) -> set[int]:
        """Where two typed words that may contract start. One of them must be a slot, as all else stays as typed."""
        if not (self.tokens and sentence.typed):
            return set()
        inside = {at for token in sentence.multiword_tokens for at in range(token.start - 1, token.stop)}
        pairs = enumerate(pairwise(sentence.words))
        return {at for at, (one, two) in pairs if (one.is_slot or two.is_slot) and one.space_after == " "} - inside

    def applied(self, sentence: Sentence, places: set[int]) -> Sentence:
        tokens: list[MultiwordToken] = []
        for at in sorted(places):
            token = self.token(sentence.words[at].form, sentence.words[at + 1].form)
            if token and not (tokens and tokens[-1].stop > at):
                tokens.append(MultiwordToken(at, at + 2, token))
        return replace(
            sentence, multiword_tokens=tuple(sorted([*sentence.multiword_tokens, *tokens], key=lambda own: own.start))
        )
