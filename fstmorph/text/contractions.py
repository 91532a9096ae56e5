"""Pairs of words that must be written as one token, as `di il` is written `del`."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from itertools import pairwise
from typing import NamedTuple

from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.unicode import normalize
from fstmorph.text.sentence import MultiwordToken, Sentence, Word
from fstmorph.text.tags import Tag

# When a corpus shows that two words must contract. Both values are judgements.
LEAST_SHARE = 0.9  # of the times that they stand side by side, they are one token this often
LEAST_COUNT = 2  # and this many times in all

Words = tuple[str, ...]


class Homograph(NamedTuple):
    """A contraction that is spelled as another word is. French `des` is an article, and `de les` after a noun."""

    words: Sequence[str]
    contracts_after: Sequence[str]  # the parts of speech after which it is mostly the contraction


@frozen()
class Contractions:
    """The contractions of a language. `tokens` has them in small letters, as in `{"di il": "del"}`."""

    tokens: Mapping[str, str] = field(default_factory=dict)
    homographs: Mapping[str, Homograph] = field(default_factory=dict)  # by token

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
        return replace(Contractions.of(obligatory), homographs=_homographs(sentences))

    def with_homographs_parted(self, sentence: Sentence, tags: Sequence[Tag]) -> Sentence:
        """Return a tokenized sentence with two words for each homograph that its tags show to be a contraction."""
        in_tokens = {index for token in sentence.multiword_tokens for index in range(token.start, token.stop)}
        words: list[Word] = []
        new_indexes = []
        tokens = []
        for index, word in enumerate(sentence.words):
            new_indexes.append(len(words))
            homograph = self.homographs.get(word.form.lower())
            if homograph and index and index not in in_tokens and tags[index - 1].pos in homograph.contracts_after:
                *firsts, last = (part.upper() if word.form.isupper() else part for part in homograph.words)
                tokens.append(MultiwordToken(len(words), len(words) + len(homograph.words), word.form))
                words += [*(replace(word, form=part, space_after=" ") for part in firsts), replace(word, form=last)]
            else:
                words.append(word)
        if not tokens:
            return sentence
        for token in sentence.multiword_tokens:
            start = new_indexes[token.start]
            tokens.append(MultiwordToken(start, start + token.stop - token.start, token.form))
        tokens.sort(key=lambda token: token.start)
        return replace(sentence, words=tuple(words), multiword_tokens=tuple(tokens))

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


def _homographs(sentences: Sequence[Sentence]) -> dict[str, Homograph]:
    """Find the tokens that a corpus has both whole and parted, and the parts of speech after which it parts them."""
    parted: defaultdict[str, Counter[str]] = defaultdict(Counter)
    spellings: defaultdict[str, Counter[Words]] = defaultdict(Counter)
    for sentence in sentences:
        for token in sentence.multiword_tokens:
            if token.start:
                parted[token.form.lower()][sentence.words[token.start - 1].tag.pos] += 1
                spellings[token.form.lower()][
                    tuple(word.form.lower() for word in sentence.words[token.start : token.stop])
                ] += 1
    whole: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for before, word in pairwise(sentence.words):
            if word.form.lower() in parted:
                whole[word.form.lower()][before.tag.pos] += 1
    homographs = {}
    for form, whole_after in whole.items():
        after = sorted(pos for pos, count in parted[form].items() if count >= LEAST_COUNT + whole_after[pos])
        if after and whole_after.total() >= LEAST_COUNT:
            [(words, _)] = spellings[form].most_common(1)
            homographs[form] = Homograph(words, after)
    return homographs
