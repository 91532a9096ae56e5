"""How much of a text a model analyzes, and what to add for the words that it doesn't."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from fstmorph.developing.stem_guessing import StemGuess, StemGuesser
from fstmorph.grammar.stems import Stem, is_lemma
from fstmorph.morphology.analyzers.options import spellings_of
from fstmorph.morphology.candidate import GUESSER
from fstmorph.pipeline.model import Model
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.limits import MAX_WORD_CHARACTERS

MOST_ANALYSES = 1000  # that are counted for one word; a safety bound


class UnknownWord(NamedTuple):
    """A word with no analysis, how often it occurs, and the likeliest entry that would give it one, if any would."""

    word: str
    occurrences: int
    guess: StemGuess | None


@dataclass(frozen=True, slots=True)
class Coverage:
    """Counts of a text's words that have a letter. Printing it gives what `fstmorph coverage` prints.

    Attributes:
        tokens: How many words the text has.
        known_tokens: How many of them have an analysis that is no guess.
        types: How many different words it has.
        known_types: How many of those have one.
        ambiguous_tokens: How many words have several.
        analyses: How many analyses all the words have together.
        unknown: The most frequent of the words that have none.
    """

    tokens: int
    known_tokens: int
    types: int
    known_types: int
    ambiguous_tokens: int
    analyses: int
    unknown: tuple[UnknownWord, ...]

    def __str__(self) -> str:
        known = max(1, self.known_tokens)
        ambiguous = self.ambiguous_tokens / known
        lines = [
            f"Tokens: {self.known_tokens:,} of {self.tokens:,} are analyzed ({self.known_tokens / self.tokens:.1%}).",
            f"Types: {self.known_types:,} of {self.types:,} are analyzed ({self.known_types / self.types:.1%}).",
            f"Ambiguity: {self.analyses / known:.2f} analyses a token, and {ambiguous:.1%} of tokens have several.",
        ]
        if self.unknown:
            lines += ["", "count\tword\tstem\tclass\tlike"]
        for word, count, guess in self.unknown:
            lines.append("\t".join([str(count), word, *(guess[1:] if guess else ("?", "?", "?"))]))
        return "\n".join(lines)


def coverage(model: Model, text: str | Iterable[str], *, most: int = 20) -> Coverage:
    """Count the words of a text that a model analyzes, and guess a stem for the most frequent of the others.

    Args:
        model: A compiled grammar, or any other model.
        text: Running text, whole or in pieces such as the lines of an open file.
        most: How many unknown words to list.

    Raises:
        InputError: The text has no words.
    """
    counts: Counter[str] = Counter()
    for sentence in model.tokenizer.sentences(text):
        counts.update(word.form for word in sentence)
    return coverage_of(model, counts, most)


def coverage_of(model: Model, all_counts: Counter[str], most: int) -> Coverage:
    """Return the coverage of some counted tokens."""
    counts = Counter({word: count for word, count in all_counts.items() if any(map(str.isalpha, word))})
    if not counts:
        raise InputError("the text has no words. Check the file.")
    alphabet = model.morphology.alphabet
    spellings = {word: spellings_of(word, alphabet) for word in counts if len(word) <= MAX_WORD_CHARACTERS}
    distinct = list(dict.fromkeys(spelling for of_word in spellings.values() for spelling in of_word))
    lemmas_by_spelling = dict(zip(distinct, lemmas_of_analyses(model, distinct), strict=True))
    sizes = {word: sum(len(lemmas_by_spelling[spelling]) for spelling in spellings.get(word, ())) for word in counts}

    # A word at the start of a sentence counts with the same word elsewhere.
    unknown: Counter[str] = Counter()
    for word, count in counts.items():
        if not sizes[word]:
            unknown[alphabet.lower(word) if alphabet.lower(word) in counts else word] += count
    known_lemmas = {lemma for lemmas in lemmas_by_spelling.values() for lemma in lemmas if is_lemma(lemma)}
    guess = _stem_guesser(model, known_lemmas, unknown)
    return Coverage(
        tokens=counts.total(),
        known_tokens=counts.total() - unknown.total(),
        types=len(counts),
        known_types=sum(map(bool, sizes.values())),
        ambiguous_tokens=sum(count for word, count in counts.items() if sizes[word] > 1),
        analyses=sum(count * sizes[word] for word, count in counts.items()),
        unknown=tuple(UnknownWord(word, count, guess(word)) for word, count in unknown.most_common(most)),
    )


def _stem_guesser(model: Model, known_lemmas: set[str], unknown: Counter[str]) -> Callable[[str], StemGuess | None]:
    """Return what guesses a word's stem. A model that keeps no stems has its own guesser, or else the text's lemmas."""

    def by_own_guesser(word: str) -> StemGuess | None:
        candidates = model.lookup(word) if len(word) <= MAX_WORD_CHARACTERS else []
        return next((StemGuess(one.lemma, one.lemma, one.tag.pos, "?") for one in candidates), None)

    if model.morphology.has_learned_guesser:
        return by_own_guesser
    stems = model.parts.stems or [Stem(lemma, lemma, "?") for lemma in sorted(known_lemmas)]
    return StemGuesser(stems, unknown, partial(lemmas_of_analyses, model), model.morphology.alphabet.lower).guess


def lemmas_of_analyses(model: Model, words: Sequence[str]) -> list[list[str]]:
    """Return for each word the lemma of each of its analyses that is no guess."""
    morphology = model.morphology
    if morphology.has_learned_guesser or len(morphology.grammars) != 1:
        answers = (morphology.look_up_form(word, guess=False) for word in words)
        return [[candidate.lemma for candidate in candidates if candidate.source != GUESSER] for candidates in answers]
    answered = morphology.grammars[0].senses(words, MOST_ANALYSES)
    return [[sense.lemma for sense in senses if not sense.is_guess] for senses in answered]
