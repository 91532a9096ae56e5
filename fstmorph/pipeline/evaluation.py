"""Accuracy of inflection against gold sentences.

The model sees a copy with the answers removed: a hidden word shows its lemma alone, and the other
words their forms alone. Letter case counts.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from fstmorph.context.batching import chunks
from fstmorph.context.decoding import Decoder
from fstmorph.lattice.forms import OptionFields
from fstmorph.morphology.inflector.speller import Speller, SpellingRequest
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.unicode import normalize
from fstmorph.text.corpus import refuse_slots
from fstmorph.text.sentence import Sentence, Word

if TYPE_CHECKING:
    import pandas as pd

WINDOW = 200  # words that the model sees around a hidden one; few sentences of any treebank are longer
GENERAL_GROUPS = ("all", "changed", "unseen lemma")  # the table's first rows; parts of speech follow


class Hide(StrEnum):
    """Which words of a sentence are hidden together."""

    EACH = "each"
    ALL = "all"


class Puzzle(NamedTuple):
    """A gold sentence, and the positions of the words to hide."""

    gold: Sentence
    hidden: Sequence[int]

    @staticmethod
    def of_word(gold: Sentence, position: int) -> "Puzzle":
        """Hide one word. Of a very long sentence only the words near it are kept, or time would grow as its square."""
        if len(gold.words) <= WINDOW:
            return Puzzle(gold, [position])
        start = max(0, min(position - WINDOW // 2, len(gold.words) - WINDOW))
        return Puzzle(Sentence(gold.words[start : start + WINDOW], place=gold.place), [position - start])


class Hits(NamedTuple):
    """Which ways of answering got one hidden word right. These are the table's columns."""

    form: bool
    tag: bool
    copy: bool  # the lemma, unchanged
    most_frequent: bool  # the lemma's commonest form in training
    gold_tag: bool  # the best form for the word's true tag
    top_10: bool  # one of the ten likeliest forms
    recall: bool  # any form in the lattice


@frozen(eq=False)
class Evaluator:
    """Scores a trained model."""

    decoder: Decoder
    speller: Speller

    def evaluate(
        self, gold: Iterable[Sentence], hide: str, sample: int | None, advance: Callable[[float], None]
    ) -> "pd.DataFrame":
        """Return the table of percentages. `advance` is told of each share of the work as it is done."""
        puzzles = _puzzles(gold, hide, sample)
        hits_by_group: defaultdict[str, list[Hits]] = defaultdict(list)
        for chunk in chunks((puzzle, masked_copy(puzzle.gold, puzzle.hidden)) for puzzle in puzzles):
            for word, hits in self._outcomes(chunk):
                for group in self._groups(word):
                    hits_by_group[group].append(hits)
            advance(len(chunk) / len(puzzles))
        if not hits_by_group:
            raise InputError("the gold corpus has no word with a lemma, so there is nothing to score.")
        return _table(hits_by_group)

    def _outcomes(self, chunk: Sequence[tuple[Puzzle, Sentence]]) -> Iterator[tuple[Word, Hits]]:
        """Decode the masked sentences, and yield each hidden word with its hits."""
        morphology = self.speller.morphology
        hidden_words = [puzzle.gold.words[position] for puzzle, _ in chunk for position in puzzle.hidden]
        requests = [
            SpellingRequest(word.lemma, morphology.tagset.nearest(word.tag), asked=word.tag) for word in hidden_words
        ]
        forms_for_gold_tags = iter(self.speller.spell(requests))
        all_decoded = self.decoder.decode([masked for _, masked in chunk])
        for (puzzle, masked), (lattice, scores) in zip(chunk, all_decoded, strict=True):
            ranked_forms = lattice.form_probabilities()
            for filling in lattice.best().slots:
                position = filling.position
                word = puzzle.gold.words[position]
                lemma = normalize(word.lemma)
                wanted = normalize(word.form or "_")
                forms = list(ranked_forms[position])
                [options_for_gold_tag] = self.decoder.orthography.in_corpus(
                    masked, position, [next(forms_for_gold_tags)], scores.casing[position]
                )
                hits = Hits(
                    form=filling.form == wanted,
                    tag=filling.tag == word.tag,
                    copy=lemma == wanted,
                    most_frequent=morphology.commonest_form(lemma) == wanted,
                    gold_tag=_likeliest_form(options_for_gold_tag) == wanted,
                    top_10=wanted in forms[:10],
                    recall=wanted in forms,
                )
                yield word, hits

    def _groups(self, word: Word) -> list[str]:
        """Return the rows of the table that a word counts in."""
        groups = ["all", word.tag.pos or "_"]
        if normalize(word.form or "_").lower() != normalize(word.lemma).lower():
            groups.append("changed")
        if not self.speller.morphology.attested_tags(word.lemma):
            groups.append("unseen lemma")
        return groups


def masked_copy(gold: Sentence, hidden: Sequence[int]) -> Sentence:
    """Return the sentence as the model may see it: the hidden words' lemmas, and the other words' forms."""
    words = [Word(word.form or "_") for word in gold.words]
    for position in hidden:
        words[position] = Word("", gold.words[position].lemma)
    return Sentence(tuple(words), place=gold.place)


def _puzzles(gold: Iterable[Sentence], hide: str, sample: int | None) -> list[Puzzle]:
    """Return the puzzles that hide each word with a lemma in turn, or all at once; or a fixed sample of them."""
    if hide not in tuple(Hide):
        raise InputError(f"cannot hide {hide!r}. Choose each or all.")
    if sample is not None and sample < 1:
        raise InputError(f"cannot take a sample of {sample}. Ask for 1 or more.")
    sentences = list(gold)
    refuse_slots(sentences, "the gold corpus")
    puzzles = []
    for sentence in sentences:
        scored = [position for position, word in enumerate(sentence.words) if word.lemma]
        if hide == Hide.ALL:
            puzzles.append(Puzzle(sentence, scored))
        else:
            puzzles += [Puzzle.of_word(sentence, position) for position in scored]
    return random.Random(0).sample(puzzles, min(sample, len(puzzles))) if sample else puzzles


def _likeliest_form(options: Iterable[OptionFields]) -> str:
    probabilities: defaultdict[str, float] = defaultdict(float)
    for _, form, probability, _ in options:
        probabilities[form] += probability
    return max(probabilities, key=lambda form: probabilities[form])


def _table(hits_by_group: dict[str, list[Hits]]) -> "pd.DataFrame":
    """Return each group's number of slots and its percentages: the general groups, then parts of speech by size."""
    import pandas as pd

    general = [group for group in GENERAL_GROUPS if group in hits_by_group]
    parts_of_speech = sorted(hits_by_group.keys() - general, key=lambda pos: (-len(hits_by_group[pos]), pos))
    groups = general + parts_of_speech
    rows = []
    for group in groups:
        hits = hits_by_group[group]
        rows.append([len(hits), *(100 * sum(column) / len(hits) for column in zip(*hits, strict=True))])
    return pd.DataFrame(rows, pd.Index(groups, name="group"), ["slots", *Hits._fields])
