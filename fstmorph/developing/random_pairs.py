"""Random analyses of a grammar with their forms, for a speaker to look over."""

from collections.abc import Iterator
from itertools import islice

from fstmorph.fst.shortest import random_paths
from fstmorph.fst.symbols import spelling_of
from fstmorph.morphology import Grammar

TRIES_PER_ANALYSIS = 50  # a bound for a grammar that has fewer analyses than are asked for
MOST_FORMS = 20  # an analysis with more is passed over; a judgement


def random_pairs(grammar: Grammar, count: int, seed: int) -> Iterator[tuple[str, str]]:
    """Yield all the forms of so many different analyses, each after its analysis."""
    symbols, arcs = grammar.transducer.symbols, grammar.transducer.arcs
    seen: set[str] = set()
    for path in islice(random_paths(arcs, symbols.flags, seed), count * TRIES_PER_ANALYSIS):
        spelled = "".join(spelling_of(symbols.names[label]) for label in arcs.inputs[path].tolist())
        analysis = grammar.analysis_accents.decode(spelled)
        forms = [] if analysis in seen else [reading.candidate.form for reading in grammar.forms(analysis)]
        if 0 < len(forms) <= MOST_FORMS:
            seen.add(analysis)
            yield from ((analysis, form) for form in dict.fromkeys(forms))
        if len(seen) == count:
            return
