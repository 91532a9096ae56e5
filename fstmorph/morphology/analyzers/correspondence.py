"""An analyzer's readings of a word, in the tags of a corpus."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from fstmorph.morphology.analyzers.drafting import drafts_of
from fstmorph.morphology.analyzers.fitting import Match
from fstmorph.morphology.analyzers.options import Option, lemma_cues, options_of, symbol_cues
from fstmorph.morphology.analyzers.scoring import Weights
from fstmorph.morphology.grammar import Grammar
from fstmorph.morphology.tag_symbols import CACHED_TAGS, Symbols, items_of
from fstmorph.runtime.caching import Memo
from fstmorph.runtime.cpu_backend import log_softmax
from fstmorph.runtime.kernels import Floats, Ints
from fstmorph.text.casing import Alphabet
from fstmorph.text.features import POS, feature_name, is_understood, joined_tag, meanings
from fstmorph.text.tags import Tag
from fstmorph.text.tagset import Tagset

MOST_TAGS = 24  # of a word, the likeliest; a judgement
LEAST_LOG_SHARE = -9.0  # of a tag, beside the word's best
# Bounds on memory.
FORMS_AT_ONCE = 200
CACHED_ROWS = 1 << 13  # each has a score for every tag
# A symbol is sure to mean its features if it had them in so many words, and in this share. These are judgements.
SURE_WORDS = 10
SURE_SHARE = 0.97


class Analyzed(NamedTuple):
    """What an analyzer's readings of one word are to the corpus."""

    options: list[Option]
    tags: Ints  # the numbers of its likely tags, best first
    log_shares: Floats  # [options, those tags]; over all tags, the shares would sum to 1

    def lemmas(self, tag: int) -> list[tuple[Option, float]]:
        """Return each lemma's best option and its share for a tag, best first. An unlikely tag counts as any."""
        [columns] = np.nonzero(self.tags == tag)
        shares = np.exp(self.log_shares[:, columns] if len(columns) else self.log_shares).sum(1)
        by_lemma: dict[str, tuple[Option, float]] = {}
        for row in np.argsort(-shares, kind="stable").tolist():
            best, total = by_lemma.get(self.options[row].lemma, (self.options[row], 0.0))
            by_lemma[best.lemma] = best, total + float(shares[row] / shares.sum())
        return sorted(by_lemma.values(), key=lambda pair: -pair[1])

    def log_odds(self, tag: int) -> float:
        """Return the log of a tag's share beside the best tag's. Any that isn't among `tags` gets the least."""
        of_tags = self.of_tags
        return float(of_tags[self.tags == tag].max(initial=of_tags.max() + LEAST_LOG_SHARE) - of_tags.max())

    def best_option(self, tag: int) -> Option:
        """Return the option that goes best with one of `tags`."""
        return self.options[int(self.log_shares[:, self.tags == tag].argmax())]

    @property
    def of_tags(self) -> Floats:
        """The log share of each of `tags`."""
        return np.asarray(np.logaddexp.reduce(self.log_shares))


class Correspondence:
    """An analyzer, with what a corpus has taught of it.

    Attributes:
        sure_features: For each symbol that the corpus's words had, the features that always came with it.
        completed: Returns a corpus's tag with what some symbols add to it.
    """

    def __init__(self, grammar: Grammar, weights: Weights, sure_features: Mapping[str, str]) -> None:
        self.grammar = grammar
        self.weights = weights
        self.sure_features = sure_features
        self._scores_of_symbols = Memo(self._find_scores_of_symbols, CACHED_ROWS)
        self._scores_of_cues = lru_cache(CACHED_ROWS)(weights.of_bag)
        self.completed = lru_cache(CACHED_TAGS)(self._complete)

    @staticmethod
    def of(grammar: Grammar, weights: Weights, matches: Iterable[Match]) -> "Correspondence":
        matches = list(matches)
        sure_features = dict.fromkeys(sorted({name for match in matches for name in match.option.sense.symbols}), "")
        for symbol, draft in drafts_of(matches).items():
            if draft.agreeing >= max(SURE_WORDS, SURE_SHARE * draft.words):
                sure_features[symbol] = "|".join(draft.tag.features)
        # Through JSON, so that it answers as it will once it is saved.
        return Correspondence(grammar, Weights.from_json(weights.tagset, weights.to_json()), sure_features)

    def analyzed(
        self, forms: Sequence[str], alphabet: Alphabet, known_among: Callable[[list[str]], set[str]]
    ) -> Iterator[Analyzed | None]:
        """Yield each form's readings, or None. `known_among` returns those of some lemmas that the corpus has."""
        for start in range(0, len(forms), FORMS_AT_ONCE):
            some_forms = forms[start : start + FORMS_AT_ONCE]
            options_by_form = list(options_of(self.grammar, alphabet, some_forms))
            known = known_among(list({option.lemma: None for options in options_by_form for option in options}))
            runs = [(one.sense.symbols, len(one.own_symbols)) for options in options_by_form for one in options]
            of_runs = iter(self._scores_of_symbols.all(runs))
            for form, options in zip(some_forms, options_by_form, strict=True):
                if not options:
                    yield None
                    continue
                of_lemmas = map(self._scores_of_cues, lemma_cues(form, options, known.__contains__))
                yield self._weighed(options, np.array(list(islice(of_runs, len(options)))) + list(of_lemmas))

    def _weighed(self, options: list[Option], scores: Floats) -> Analyzed:
        log_shares = log_softmax(scores.ravel()).reshape(scores.shape)
        best = log_shares.max(0)
        tags = np.flatnonzero(best >= best.max() + LEAST_LOG_SHARE)
        tags = tags[np.argsort(-best[tags], kind="stable")[:MOST_TAGS]]
        return Analyzed(options, tags, log_shares[:, tags])

    def _find_scores_of_symbols(self, runs: Sequence[tuple[Symbols, int]]) -> Iterator[Floats]:
        """Yield each tag's score for each run of symbols, of which the first few go with the lemma."""
        features = [self.grammar.symbols.last_features(symbols[:own_count]) for symbols, own_count in runs]
        scores = self.weights.scores(self.weights.described([symbol_cues(*run) for run in runs], features))
        return map(np.copy, scores)  # a view would keep all the rows in memory

    def scores_of(self, symbols: Symbols) -> Floats:
        """Return the log odds that a word has a reading with these symbols and each of the corpus's tags."""
        return self._scores_of_symbols((symbols, len(symbols)))

    def _complete(self, tag: Tag, symbols: Symbols) -> Tag:
        """Return a corpus's tag with what a reading's symbols are sure to add, if the corpus lacks such a tag.

        A symbol that no word of the corpus had adds what its name or its description says.
        """
        added = [
            self.sure_features[symbol] if symbol in self.sure_features else self._stated_features(symbol)
            for symbol in symbols
        ]
        whole = joined_tag([tag, *map(Tag.parse, filter(None, added))])
        return tag if whole in self.weights.tagset.numbers else whole

    def _stated_features(self, symbol: str) -> str:
        """Return the features that a symbol's name or description gives, spelled as the corpus's tags are."""
        items = [item for item in items_of(self.grammar.tags[symbol]) if "=" in item or is_understood(item)]
        items = [item for item in items if feature_name(item) != POS]
        if not self.weights.tagset.values:
            return "|".join(item for item in items if "=" not in item)
        named = [item for item in items if "=" in item]
        for name, value in (meaning for item in items if "=" not in item for meaning in meanings(item)):
            named.append(f"{'VerbForm' if name == 'verbform' else name.capitalize()}={value.capitalize()}")
        return "|".join(named)

    def to_json(self) -> dict[str, Any]:
        return {"weights": self.weights.to_json(), "sure_features": self.sure_features}

    @staticmethod
    def from_json(grammar: Grammar, tagset: Tagset, data: Mapping[str, Any]) -> "Correspondence":
        return Correspondence(grammar, Weights.from_json(tagset, data["weights"]), data["sure_features"])
