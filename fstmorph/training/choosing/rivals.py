"""What each word of a tagged corpus could have been besides.

A chooser learns most from the readings that were rejected, and a tagged corpus doesn't show them. They come from the
analyzer: as a grammar, in an ambiguous stream of the same words, or as the removed readings of a trace. Failing all
that, they are guessed: a word may be any known lemma with any ending that the corpus has in that class.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fstmorph.context.choosing.cues import class_of, symbol_count
from fstmorph.morphology.cohorts import CohortFinder
from fstmorph.runtime.unicode import shared_start
from fstmorph.text.morphemes import Morpheme, Morphemes
from fstmorph.text.streams import Cohort
from fstmorph.training.choosing.streams import Stream

MOST_READINGS = 32  # of a word in training: the right ones first, and then the simplest
MOST_GUESSES = 8  # chosen on dev sets
KNOWN_SHARE = 0.9  # of the tagged words must have the analyzer's rivals, for a model to rely on seeing them
LONGEST_ENDING = 30  # in letters


class Question(NamedTuple):
    """A word with all its readings, and which of them may be right."""

    cohort: Cohort
    is_right: tuple[bool, ...]


class Gaps(NamedTuple):
    """The tagged words whose reading the analyzer lacks."""

    counts: Counter[Cohort]
    among: int  # the tagged words whose rivals the analyzer gave


def caseless(reading: Morphemes) -> Morphemes:
    """Return a reading with small letters, since `lt-proc` may give a lemma the capitals of its form."""
    return tuple(Morpheme(lemma.lower(), tags) for lemma, tags in reading)


class Rivals:
    """Knows the readings of the words of some streams.

    Attributes:
        are_known: Whether the analyzer's readings are at hand for nearly all tagged words.
        gaps: What the analyzer lacks of the tagged readings.
    """

    def __init__(self, streams: Sequence[Stream], finder: CohortFinder | None) -> None:
        tagged = Counter(word for stream in streams if stream.is_tagged for word in stream.words() if word.readings)
        self._by_analyzer: defaultdict[str, dict[Morphemes, Morphemes]] = defaultdict(dict)
        for stream in streams:
            words = list(dict.fromkeys(stream.words()))
            if not stream.is_tagged or any(word.removed for word in words):
                self._add(words)
            if finder:
                self._add(found.cohort for found in finder.found.all(list({word.form: None for word in words})))
        covered = Counter({word: count for word, count in tagged.items() if word.form in self._by_analyzer})
        self.are_known = covered.total() >= KNOWN_SHARE * tagged.total()
        lacking = {word: count for word, count in covered.items() if not self._has_any(word)}
        self.gaps = Gaps(Counter(lacking), covered.total())
        self._guesser = None if self.are_known else _Guesser(tagged)

    def question(self, word: Cohort) -> Question:
        """Return a word's readings: those that its stream keeps, which may be right, and then their rivals."""
        if not word.readings:
            rivals = self._by_analyzer.get(word.form, {})
            readings = sorted(rivals.values(), key=symbol_count)[:MOST_READINGS]
            return Question(Cohort(word.form, tuple(readings)), (True,) * max(1, len(readings)))
        rivals = self._by_analyzer.get(word.form, {})
        if self._guesser and word.form not in self._by_analyzer:
            rivals = self._guesser.readings(word.form)
        # The analyzer's own spelling of a lemma is what new text will have.
        right = {key: rivals.get(key, one) for one in word.readings for key in [caseless(one)]}
        wrong = [reading for key, reading in rivals.items() if key not in right]
        readings = [*sorted(right.values(), key=symbol_count), *sorted(wrong, key=symbol_count)][:MOST_READINGS]
        return Question(Cohort(word.form, tuple(readings)), tuple(index < len(right) for index in range(len(readings))))

    def of_analyzer(self, form: str) -> list[Morphemes]:
        return list(self._by_analyzer.get(form, {}).values())

    def _add(self, words: Iterable[Cohort]) -> None:
        for word in words:
            known = self._by_analyzer[word.form]
            for reading in (*word.readings, *word.removed):
                known.setdefault(caseless(reading), reading)

    def _has_any(self, word: Cohort) -> bool:
        return any(caseless(reading) in self._by_analyzer[word.form] for reading in word.readings)


class _Ending(NamedTuple):
    """What a form's ending stands for."""

    of_lemma: str
    tags: tuple[str, ...]
    joined: Morphemes


class _Guesser:
    """An analyzer made of a tagged corpus's lemmas and endings."""

    def __init__(self, words: Counter[Cohort]) -> None:
        self._seen: defaultdict[str, dict[Morphemes, Morphemes]] = defaultdict(dict)
        self._classes: defaultdict[str, set[str]] = defaultdict(set)  # by lemma
        self._endings: defaultdict[str, Counter[_Ending]] = defaultdict(Counter)
        for word, count in words.items():
            form = word.form.lower()
            for reading in word.readings:
                (lemma, tags), *joined = key = caseless(reading)
                self._seen[form].setdefault(key, reading)
                self._classes[lemma].add(class_of(reading))
                if stem := shared_start(form, lemma):
                    self._endings[form[stem:]][_Ending(lemma[stem:], tags, tuple(joined))] += count

    def readings(self, form: str) -> dict[Morphemes, Morphemes]:
        form = form.lower()
        guesses: Counter[Morphemes] = Counter()
        for stem in range(max(1, len(form) - LONGEST_ENDING), len(form) + 1):
            for (of_lemma, tags, joined), count in self._endings.get(form[stem:], {}).items():
                lemma = form[:stem] + of_lemma
                if "".join(tags[:1]) in self._classes.get(lemma, ()):
                    guesses[Morpheme(lemma, tags), *joined] += count
        return {reading: reading for reading, _ in guesses.most_common(MOST_GUESSES)} | self._seen.get(form, {})
