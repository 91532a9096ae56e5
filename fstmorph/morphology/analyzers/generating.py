"""Forms from a large analyzer for a corpus's tags, with no paradigm listed.

Each tag has the few symbols that may spell it. A walk that takes only those is as quick as a lookup.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from fstmorph.morphology.analyzers.correspondence import Correspondence
from fstmorph.morphology.analyzers.drafting import drafts_of
from fstmorph.morphology.analyzers.fitting import Match
from fstmorph.morphology.grammar import Reading
from fstmorph.morphology.tag_symbols import CACHED_TAGS, Symbols
from fstmorph.runtime.cpu_backend import log_softmax
from fstmorph.text.tags import Tag

# These are judgements.
MOST_RUNS = 6  # of symbols that a tag keeps, the commonest
CLASS_SYMBOLS = 2  # a reading's first symbols, which may be the lemma's own, as its transitivity is
LEAST_PROBABILITY = 0.3  # of the tag, for a run of symbols that the corpus didn't show with it
SYMBOL_COST = 0.5
UNSEEN_COUNT = 0.1  # of such a run


class Spelling(NamedTuple):
    """How one tag is spelled."""

    runs: Mapping[Symbols, int]  # with the number of the corpus's words that had each
    symbols: Sequence[str]  # all that may stand in a run


def spellings_of(matches: Iterable[Match], tags: Iterable[Tag]) -> dict[Tag, Spelling]:
    """Return the spelling of each tag whose part of speech the analyzer was seen to have."""
    whole_words = [match for match in matches if not match.option.sense.is_split]
    drafts = drafts_of(whole_words)
    runs_by_tag: defaultdict[Tag, Counter[Symbols]] = defaultdict(Counter)
    class_symbols: defaultdict[str, set[str]] = defaultdict(set)
    for option, tag, _ in whole_words:
        runs_by_tag[tag][option.own_symbols] += 1
        if not option.sense.is_chain:
            class_symbols[tag.pos].update(option.own_symbols[:CLASS_SYMBOLS])
    spellings = {}
    for tag in tags:
        if tag.pos in class_symbols or tag in runs_by_tag:
            runs = dict(runs_by_tag[tag].most_common(MOST_RUNS))
            symbols = {symbol for run in runs for symbol in run}
            for symbol, draft in drafts.items():
                if tag.satisfies(draft.tag) and (draft.tag or symbol in class_symbols[tag.pos]):
                    symbols.add(symbol)
            spellings[tag] = Spelling(runs, sorted(symbols))
    return spellings


class Generator:
    """Finds a lemma's readings for a tag."""

    def __init__(self, correspondence: Correspondence, spellings: Mapping[Tag, Spelling]) -> None:
        self._correspondence = correspondence
        self._spellings = spellings
        self._score = lru_cache(CACHED_TAGS)(self._find_score)
        self._commonest: dict[str, Tag] = {}  # by part of speech
        for tag in sorted(spellings, key=lambda tag: -sum(spellings[tag].runs.values())):
            self._commonest.setdefault(tag.pos, tag)

    def readings(self, lemma: str, tag: Tag) -> list[Reading]:
        """Return the readings that have the tag's commonest run of symbols, or else the best run."""
        if tag not in self._spellings:
            return []
        runs, symbols = self._spellings[tag]
        grammar = self._correspondence.grammar
        for run in islice(runs, 1):
            if readings := grammar.spelled(lemma, run):
                return readings
        most_symbols = max(map(len, runs), default=CLASS_SYMBOLS + len(tag.features))
        return grammar.best_made_of(lemma, symbols, most_symbols, lambda run: self._score(run, tag))

    def parts_of_speech(self, lemma: str) -> set[str]:
        """Return the corpus's parts of speech in which the lemma has the commonest tag."""
        return {pos for pos, tag in self._commonest.items() if self.readings(lemma, tag)}

    def _find_score(self, symbols: Symbols, tag: Tag) -> float:
        correspondence = self._correspondence
        log_probability = float(
            log_softmax(correspondence.scores_of(symbols))[correspondence.weights.tagset.numbers[tag]]
        )
        count = self._spellings[tag].runs.get(symbols, 0)
        if not count and log_probability < math.log(LEAST_PROBABILITY):
            return -math.inf
        return log_probability + math.log(count or UNSEEN_COUNT) - SYMBOL_COST * len(symbols)

    def to_json(self) -> dict[str, Any]:
        return {str(tag): [list(runs.items()), symbols] for tag, (runs, symbols) in self._spellings.items()}

    @staticmethod
    def from_json(correspondence: Correspondence, data: Mapping[str, Any]) -> "Generator":
        spellings = {
            Tag.parse(text): Spelling({tuple(run): count for run, count in runs}, symbols)
            for text, (runs, symbols) in data.items()
        }
        return Generator(correspondence, spellings)
