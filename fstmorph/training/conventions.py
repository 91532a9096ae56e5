"""Rewriting further corpora in the conventions of the first, so that a pool teaches one way to tag.

One German treebank writes `ist` with `VerbForm=Fin`, and another without. A French one gives `il` the lemma `lui`, and
another `il`. A word whose tag the first corpus hardly uses takes the *shape* of the tag there that suits it best, by
its form, ending, relation and features. It keeps its own values, so a rare combination that the first lacks stays.
Only where the corpora plainly disagree on a common word does the first's whole analysis replace it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from fstmorph.runtime.kernels import Floats
from fstmorph.runtime.unicode import without_accent
from fstmorph.text.features import POS, feature_name, features_of
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tags import Tag

ENDING_LENGTHS = (1, 2, 3)
# What it costs a tag, in nats, to differ from the word's own. These are judgements.
CONFLICT_COST = 4.0  # for each feature with another value
DROP_COST = 2.0  # for each feature that it lacks
ADD_COST = 1.5  # for each feature that it adds
RELATION_SMOOTHING = 5.0  # imagined words of each tag, with relations as in the whole corpus
# The corpora plainly disagree if the first never has an analysis that it would be expected to have this often.
LEAST_EXPECTED = 4.0
MOST_EXCESS = 4.0  # how many times as often as the first a corpus may use a tag that they both mean alike
LEAST_CASED_SHARE = 0.8  # of a part of speech's capitalized words whose lemma keeps the capital, for that to be a habit


def in_conventions_of(first: Sequence[Sentence], other: Sequence[Sentence]) -> list[Sentence]:
    """Return the other corpus, with its tags and lemmas as the first would have them."""
    own_words = _annotated(first)
    if not own_words:
        return list(other)
    converter = _Converter(own_words, _annotated(other))
    return [replace(sentence, words=tuple(map(converter.converted, sentence.words))) for sentence in other]


def _annotated(sentences: Iterable[Sentence]) -> list[Word]:
    return [word for sentence in sentences for word in sentence.words if word.form and word.tag]


class _Usage:
    """How often a corpus gives each form each tag and each lemma. Forms are in small letters."""

    def __init__(self, words: Sequence[Word]) -> None:
        self.tags: defaultdict[str, Counter[Tag]] = defaultdict(Counter)
        self.lemmas: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.lemmas_by_pos: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._tag_counts = Counter(word.tag for word in words)
        self._pos_counts = Counter(word.tag.pos for word in words)
        for word in words:
            form = word.form.lower()
            self.tags[form][word.tag] += 1
            if word.lemma:
                self.lemmas[form][word.lemma] += 1
                self.lemmas_by_pos[form, word.tag.pos][word.lemma] += 1

    def share_of(self, tag: Tag) -> float:
        """Return the share of its part of speech that has this tag."""
        return self._tag_counts[tag] / max(1, self._pos_counts[tag.pos])


def _is_plainly_absent(count: int, total: int, first_total: int) -> bool:
    """Tell whether something that the first corpus never has, and the other has this often, is missing by no chance."""
    return count >= LEAST_EXPECTED and count / total * first_total >= LEAST_EXPECTED


class _TagOdds:
    """The probability of each of a corpus's tags for a word, by its form, its endings and its relation."""

    def __init__(self, words: Sequence[Word]) -> None:
        self.tags = list(dict.fromkeys(word.tag for word in words))
        numbers = {tag: number for number, tag in enumerate(self.tags)}
        self._by_clue: defaultdict[str, Counter[int]] = defaultdict(Counter)
        self._by_relation: defaultdict[str, Floats] = defaultdict(lambda: np.zeros(len(self.tags)))
        for word in words:
            for clue in _clues(word.form.lower()):
                self._by_clue[clue][numbers[word.tag]] += 1
            self._by_relation[word.relation.partition(":")[0]][numbers[word.tag]] += 1
        self._totals: Floats = np.sum(list(self._by_relation.values()), axis=0)

    def log_odds(self, form: str, relation: str) -> Floats:
        """Return each tag's log probability, but for a constant. Longer clues refine shorter ones, by Witten-Bell."""
        probabilities = self._totals / self._totals.sum()
        for counts in filter(None, map(self._by_clue.get, _clues(form))):
            probabilities = probabilities * len(counts)
            probabilities[list(counts)] += list(counts.values())
            probabilities /= probabilities.sum()
        if relation and (with_relation := self._by_relation.get(relation.partition(":")[0])) is not None:
            imagined = RELATION_SMOOTHING * with_relation.sum() / self._totals.sum()
            probabilities = probabilities * (with_relation + imagined) / (self._totals + RELATION_SMOOTHING)
        return np.log(probabilities)  # type: ignore[no-any-return]


def _clues(form: str) -> list[str]:
    """Return a form's endings from the shortest up, and then the form, which a space sets apart from an ending."""
    return [*(form[-length:] for length in ENDING_LENGTHS if length < len(form)), f" {form}"]


class _Converter:
    """Converts the words of one further corpus."""

    def __init__(self, first: Sequence[Word], other: Sequence[Word]) -> None:
        self._first = _Usage(first)
        self._other = _Usage(other)
        self._odds = _TagOdds(first)
        self._capital_keepers = _capital_keepers(first) - _capital_keepers(other)
        self._tag = cache(self._find_tag)
        self._costs = cache(self._find_costs)

    def converted(self, word: Word) -> Word:
        if not (word.form and word.tag):
            return word
        tag = self._tag(word.form.lower(), word.tag, word.relation)
        return replace(word, tag=tag, lemma=self._lemma(word, tag))

    def _find_tag(self, form: str, own: Tag, relation: str) -> Tag:
        first_form = self._as_in_first(form, own)
        scores = self._odds.log_odds(first_form, relation) - self._costs(own)
        first_tags, other_tags = self._first.tags.get(first_form, Counter()), self._other.tags[form]
        if own not in first_tags and _is_plainly_absent(other_tags[own], other_tags.total(), first_tags.total()):
            allowed = [tag in first_tags for tag in self._odds.tags]
            return self._odds.tags[int(np.where(allowed, scores, -np.inf).argmax())]
        allowed = [tag.pos == own.pos for tag in self._odds.tags]
        if not any(allowed) or self._other.share_of(own) <= MOST_EXCESS * self._first.share_of(own):
            return own
        return _with_own_values(self._odds.tags[int(np.where(allowed, scores, -np.inf).argmax())], own)

    def _as_in_first(self, form: str, own: Tag) -> str:
        """Return a form without an accent that writers leave out, if the first corpus has it only so: `ее` for `её`.

        The other corpus must have both spellings with this tag, since French `donne` is another word than `donné`.
        """
        spellings = (form[:index] + without_accent(letter) + form[index + 1 :] for index, letter in enumerate(form))
        alike = (spelling for spelling in spellings if own in self._other.tags.get(spelling, ()))
        return next((spelling for spelling in (form, *alike) if spelling in self._first.tags), form)

    def _find_costs(self, own: Tag) -> Floats:
        """Return what it costs to take each of the first corpus's tags in place of this one."""
        wanted = features_of(own)

        def cost(tag: Tag) -> float:
            offered = features_of(tag)
            conflicts = sum(values.isdisjoint(offered[name]) for name, values in wanted.items() if name in offered)
            dropped, added = wanted.keys() - offered.keys(), offered.keys() - wanted.keys()
            return CONFLICT_COST * conflicts + DROP_COST * len(dropped) + ADD_COST * len(added)

        return np.array([cost(tag) for tag in self._odds.tags])

    def _lemma(self, word: Word, tag: Tag) -> str:
        form = word.form.lower()
        first_lemmas = self._first.lemmas_by_pos.get((form, tag.pos), Counter())
        if word.lemma and first_lemmas and word.lemma not in first_lemmas:
            other_lemmas = self._other.lemmas[form]
            if _is_plainly_absent(other_lemmas[word.lemma], other_lemmas.total(), first_lemmas.total()):
                return first_lemmas.most_common(1)[0][0]
        return word.form if word.lemma == form and tag.pos in self._capital_keepers else word.lemma


def _with_own_values(shape: Tag, own: Tag) -> Tag:
    """Return a tag with the features of `shape`, and with the word's own value wherever the two conflict."""
    wanted, offered = features_of(own), features_of(shape)
    conflicting = {name for name in wanted.keys() & offered.keys() if wanted[name].isdisjoint(offered[name])} - {POS}
    if not conflicting:
        return shape
    kept = [item for item in shape.features if feature_name(item.partition(",")[0]) not in conflicting]
    taken = [item for item in own.features if feature_name(item.partition(",")[0]) in conflicting]
    return Tag.parse((";" if ";" in shape.text else "|").join([shape.pos, *kept, *taken]))


def _capital_keepers(words: Iterable[Word]) -> set[str]:
    """Return the parts of speech in which a capitalized word that is its own lemma keeps its capital there."""
    keeps: defaultdict[str, list[bool]] = defaultdict(list)
    for word in words:
        if word.form != word.form.lower() == word.lemma.lower():
            keeps[word.tag.pos].append(word.lemma == word.form)
    return {pos for pos, cases in keeps.items() if sum(cases) >= LEAST_CASED_SHARE * len(cases)}
