"""How the time to inflect one sentence grows with its length, with the bundled model. Prints a Markdown table."""

import timeit
from contextlib import suppress
from functools import partial

import fstmorph

CLAUSES = {"one word in five": "two {cat} are sitting and ", "every word": "{two} {cat} {be} {sit} {and} "}


def seconds(model: fstmorph.Model, text: str) -> float:
    return min(timeit.repeat(partial(model.inflect, text), number=1, repeat=4))


def main() -> None:
    model = fstmorph.load()
    print("| Words | " + " | ".join(f"Slots: {name}" for name in CLAUSES) + " |\n|---|---|---|")
    for words in (20, 200, 2_000, 10_000):
        times = (f"{1000 * seconds(model, clause * (words // 5)):,.0f} ms" for clause in CLAUSES.values())
        print(f"| {words:,} | {' | '.join(times)} |")

    print("\n| Words | `nbest(10)` | `marginals()` |\n|---|---|---|")
    for words in (20, 200, 2_000):
        lattices = [model.lattice(CLAUSES["every word"] * (words // 5)) for _ in range(8)]
        calls = (lambda: lattices.pop().nbest(10), lambda: lattices.pop().marginals())  # noqa: B023
        times = (f"{1000 * min(timeit.repeat(call, number=1, repeat=4)):,.0f} ms" for call in calls)
        print(f"| {words:,} | {' | '.join(times)} |")

    def refuse() -> None:
        with suppress(fstmorph.InputError):
            model.inflect("a " * 499_999)

    print(f"\nRefusing a line of half a million words takes {1000 * timeit.timeit(refuse, number=1):.0f} ms.")


if __name__ == "__main__":
    main()
