"""How many messages come out right: python benchmarks/messages KIND FILE... [--model FOLDER] [--quiet]

KIND is `templates`, `reinflect` or `check`. A row of a file has three cells: a group, a template and its sentence; a
text, a change and its result; or `error` or `correct`, a sentence and its correction. Misses are printed.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import mean

import fstmorph

SURE = 0.9  # the probability over which an answer counts as a sure one


def score_templates(model, rows, show):
    hits = defaultdict(list)
    sure_hits = []
    for group, template, wanted in rows:
        try:
            best = model.lattice(template).best()
        except fstmorph.InputError as error:
            show(f"{template} gives {error}")
            hits[group].append(False)
            continue
        is_right = best.text in wanted.split(" || ")
        hits[group].append(is_right)
        if best.probability > SURE:
            sure_hits.append(is_right)
        if not is_right:
            show(f"{template} gives {best.text} ({best.probability:.2f})")
    by_group = 100 * mean(map(mean, hits.values()))
    return (
        f"{sum(map(sum, hits.values()))} of {len(rows)} are right, and {by_group:.1f}% in the mean of groups. "
        f"Of {len(sure_hits)} answers with a probability over {SURE}, {sum(sure_hits)} are right."
    )


def score_reinflection(model, rows, show):
    right_count = 0
    for text, change, wanted in rows:
        try:
            result = model.reinflect(text, change)
        except fstmorph.InputError as error:
            result = str(error)
        right_count += result == wanted
        if result != wanted:
            show(f"{text} ({change}) gives {result}")
    return f"{right_count} of {len(rows)} are right."


def score_checking(model, rows, show):
    hits = defaultdict(list)
    for group, text, wanted in rows:
        result = model.fix(text)
        hits[group].append(result == wanted)
        if result != wanted:
            show(f"{text} gives {result}")
    errors, correct = hits["error"], hits["correct"]
    return (
        f"{sum(errors)} of {len(errors)} errors are corrected, "
        f"and {sum(correct)} of {len(correct)} correct sentences left alone."
    )


def main():
    scorers = {"templates": score_templates, "reinflect": score_reinflection, "check": score_checking}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=scorers)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--quiet", action="store_true")
    options = parser.parse_args()
    model = fstmorph.load(options.model)
    for path in options.files:
        rows = [line.split("\t") for line in path.read_text("utf-8").splitlines() if "\t" in line]
        summary = scorers[options.kind](model, rows, (lambda _: None) if options.quiet else print)
        print(f"{path.name}: {summary}")


if __name__ == "__main__":
    main()
