"""A transducer of the readings that some streams showed, for the words of raw text."""

from collections.abc import Iterable, Mapping
from itertools import zip_longest

from fstmorph.fst import EPSILON_NAME, Builder
from fstmorph.morphology import Grammar
from fstmorph.morphology.tag_symbols import Meaning
from fstmorph.runtime.limits import MAX_WORD_CHARACTERS
from fstmorph.text.morphemes import JOINER, Morphemes


def lexicon_of(words: Iterable[tuple[str, Morphemes]], analyzer: Grammar | None) -> Grammar:
    """Compile forms with their readings. A tag is the analyzer's symbol of that name, or else `<name>`."""
    symbols = {analyzer.symbols.name_of(symbol): symbol for symbol in analyzer.tags} if analyzer else {}
    builder = Builder()
    for form, reading in words:
        analysis = _analysis(reading, symbols)
        if max(len(form), len(analysis)) <= MAX_WORD_CHARACTERS:
            state = builder.follow(Builder.START, zip_longest(analysis, form, fillvalue=EPSILON_NAME))
            builder.arc(state, (EPSILON_NAME, EPSILON_NAME), Builder.FINAL)
    return Grammar(builder.build(), Meaning(analyzer.meaning.features if analyzer else {}, is_lexicon=True))


def _analysis(reading: Morphemes, symbols: Mapping[str, str]) -> list[str]:
    analysis: list[str] = []
    for index, (lemma, tags) in enumerate(reading):
        analysis += [*(JOINER if index else ""), *lemma, *(symbols.get(tag, f"<{tag}>") for tag in tags)]
    return analysis
