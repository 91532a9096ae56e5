"""How the time to inflect one sentence grows with its length: python benchmarks/length.py

It uses the bundled model, and prints Markdown tables.
"""

from contextlib import suppress
from functools import partial
from timeit import timeit

import fstmorph

# A sentence is one of these over and over. Their names say which words are slots.
CLAUSES = {"one word in five": "two {cat} are sitting and ", "every word": "{two} {cat} {be} {sit} {and} "}
WORDS_PER_CLAUSE = 5
# Each time is the best of so many.
REPEATS = 4


def sentence_of(clause, word_count):
    return clause * (word_count // WORDS_PER_CLAUSE)


def best_time(calls):
    """Run each call once, and return the shortest time as a table's cell."""
    seconds = min(timeit(call, number=1) for call in calls)
    return f"{1000 * seconds:,.0f} ms"


def print_inflection_times(model):
    print("| Words | " + " | ".join(f"Slots: {name}" for name in CLAUSES) + " |")
    print("|---|---|---|")
    for word_count in (20, 200, 2_000, 10_000):
        sentences = [sentence_of(clause, word_count) for clause in CLAUSES.values()]
        times = [best_time([partial(model.inflect, sentence)] * REPEATS) for sentence in sentences]
        print(f"| {word_count:,} | {' | '.join(times)} |")


def print_lattice_times(model):
    print("| Words | `nbest(10)` | `marginals()` |")
    print("|---|---|---|")
    for word_count in (20, 200, 2_000):
        sentence = sentence_of(CLAUSES["every word"], word_count)
        # A lattice keeps what it has computed, so every call gets a new one.
        nbest_time = best_time(partial(model.lattice(sentence).nbest, 10) for _ in range(REPEATS))
        marginals_time = best_time(model.lattice(sentence).marginals for _ in range(REPEATS))
        print(f"| {word_count:,} | {nbest_time} | {marginals_time} |")


def print_refusal_time(model):
    def refuse():
        with suppress(fstmorph.InputError):
            model.inflect("a " * 499_999)

    print(f"Refusing a line of half a million words takes {1000 * timeit(refuse, number=1):.0f} ms.")


def main():
    model = fstmorph.load()
    print_inflection_times(model)
    print()
    print_lattice_times(model)
    print()
    print_refusal_time(model)


if __name__ == "__main__":
    main()
