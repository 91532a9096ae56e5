"""How much of a corpus a grammar knows, which is said before any training."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from fstmorph.morphology import Grammar, GrammarMorphology
from fstmorph.morphology.analyzers.options import spellings_of
from fstmorph.runtime.errors import InputError, Place, shorten
from fstmorph.runtime.kernels import numbered

NAMED_WORDS = 3  # in a message
TRIED_INVERTED = 100  # words, to see if the grammar only goes the other way


class Coverage(NamedTuple):
    """Counts of a corpus's words that have letters. Any analyzer knows punctuation and digits."""

    words: int
    known_words: int
    forms: int
    known_forms: int

    def __str__(self) -> str:
        return (
            f"The grammar knows {self.known_words / self.words:.1%} of the corpus's {self.words:,} words, "
            f"and {self.known_forms / self.forms:.1%} of its {self.forms:,} distinct ones."
        )


def checked_coverage(grammar: Grammar, forms: Iterable[str], place: Place) -> Coverage:
    """Count the words that the grammar analyzes, or raise an `InputError` if there is none."""
    all_counts = Counter(forms)
    counts = Counter({form: count for form, count in all_counts.items() if any(map(str.isalpha, form))}) or all_counts
    alphabet = GrammarMorphology([grammar]).alphabet
    spellings_by_form = {form: spellings_of(form, alphabet) for form in counts}
    spellings, _ = numbered([spelling for spellings in spellings_by_form.values() for spelling in spellings])
    analyzed = {spelling for spelling, senses in zip(spellings, grammar.senses(spellings, 1), strict=True) if senses}
    known = [form for form in counts if not analyzed.isdisjoint(spellings_by_form[form])]
    if not known:
        examples = ", ".join(shorten(form) for form, _ in counts.most_common(NAMED_WORDS))
        if any(grammar.transducer.apply(form) for form, _ in counts.most_common(TRIED_INVERTED)):
            advice = "It goes from forms to analyses, so compile it with --invert."
        else:
            advice = "Check its language and its script, and that `fstmorph lookup` analyzes a word."
        raise InputError(f"the grammar knows none of the corpus's words, such as {examples}. {advice}", place)
    return Coverage(counts.total(), sum(counts[form] for form in known), len(counts), len(known))
