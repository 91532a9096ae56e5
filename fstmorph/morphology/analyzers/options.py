"""What an analyzer says that a word may be, and the cues by which each such option is judged.

An *option* is one reading with one lemma. A corpus may give a joined word or a compound the lemma of its first part,
or of all its parts, so such a reading is two options.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice, pairwise
from typing import NamedTuple

from fstmorph.morphology.grammar import Grammar, Sense
from fstmorph.morphology.tag_symbols import CACHED_TAGS, JOINERS, Symbols
from fstmorph.runtime.limits import MAX_WORD_CHARACTERS
from fstmorph.runtime.unicode import apostrophe_spellings, normalize
from fstmorph.text.casing import Alphabet, Casing

MOST_SENSES = 24  # of one spelling, the simplest; a judgement
LAST_SYMBOLS = (2, 3)  # a reading's last symbols make a cue together, as they say what a derived word has become
MOST_COUNTED = 8  # letters or symbols; more count as this many


class Option(NamedTuple):
    lemma: str
    sense: Sense
    own_symbols: Symbols  # those that go with the lemma, without a joined word's
    is_as_written: bool  # the analyzer knows the word in this letter case


def options_of(grammar: Grammar, alphabet: Alphabet, forms: Sequence[str]) -> Iterator[list[Option]]:
    """Yield the options of each form, in any letter case that it may have had. Guesses are a last resort."""
    spellings_by_form = [spellings_of(form, alphabet) for form in forms]
    answers = grammar.senses(list(chain.from_iterable(spellings_by_form)), MOST_SENSES)
    for spellings in spellings_by_form:
        options: dict[tuple[str, str], Option] = {}
        for index, senses in enumerate(islice(answers, len(spellings))):
            for sense in senses:
                for lemma, own_symbols in _lemmas(grammar, sense):
                    options.setdefault((lemma, sense.analysis), Option(lemma, sense, own_symbols, index == 0))
        yield [option for option in options.values() if not option.sense.is_guess] or list(options.values())


def spellings_of(form: str, alphabet: Alphabet) -> list[str]:
    """Return the form as written and, if it has capitals, without them. Other kinds of apostrophe come last."""
    if not form or len(form) > MAX_WORD_CHARACTERS:
        return []
    written = normalize(form)
    lowered = alphabet.lower(written)
    in_each_case = [written, lowered, alphabet.apply(Casing.CAPITAL, lowered)] if written != lowered else [written]
    others = [] if written.isalnum() else chain.from_iterable(map(apostrophe_spellings, in_each_case))
    return list(dict.fromkeys([*in_each_case, *others]))


def _lemmas(grammar: Grammar, sense: Sense) -> list[tuple[str, Symbols]]:
    if not sense.lemma:
        return []
    if not sense.is_split:
        return [(normalize(sense.lemma), sense.symbols)]
    morphemes = grammar.symbols.morphemes(sense.analysis)
    first, whole = morphemes[0].lemma, "".join(morpheme.lemma for morpheme in morphemes)
    lemmas = {first: sense.symbols[: len(morphemes[0].tags)]}
    for lemma in (whole, sense.lemma):
        if lemma == whole or JOINERS[0] not in lemma:  # no corpus keeps a plus sign, but some mark their compounds
            lemmas.setdefault(lemma, sense.symbols)
    return [(normalize(lemma), symbols) for lemma, symbols in lemmas.items()]


@lru_cache(CACHED_TAGS)
def symbol_cues(symbols: Symbols, own_count: int) -> tuple[str, ...]:
    """Return the cues of a reading's symbols, of which the first `own_count` go with its lemma."""
    own = symbols[:own_count]
    cues = [
        *own,
        *(f"{before} {after}" for before, after in pairwise(("^", *own, "$"))),
        *(" ".join((*own[-count:], "$")) for count in LAST_SYMBOLS),
        *(f"& {symbol}" for symbol in symbols[own_count:]),
        f"= {' '.join(own)}",
        f"# {min(len(symbols), MOST_COUNTED)}",
    ]
    return tuple(dict.fromkeys(cues))


def lemma_cues(form: str, options: Sequence[Option], is_known: Callable[[str], bool]) -> Iterator[tuple[str, ...]]:
    """Yield the cues of each option's lemma. `is_known` tells whether the corpus has a lemma."""
    longest = max(len(option.lemma) for option in options)
    cheapest = min(option.sense.cost for option in options)
    for lemma, sense, own_symbols, is_as_written in options:
        known = is_known(lemma)
        share = "all" if lemma == sense.lemma else "first" if own_symbols != sense.symbols else "joined"
        yield (
            f"known {known} {share}",
            f"known {known} {own_symbols[:1]}",
            f"shorter {min(longest - len(lemma), MOST_COUNTED)}",
            f"length {min(len(lemma), MOST_COUNTED // 2)} {len(lemma) == len(form)}",
            f"capitals {form[0].isupper()} {form.isupper()} {lemma[0].isupper()} {is_as_written}",
            f"cost {min(round(sense.cost - cheapest), MOST_COUNTED)}",
        )
