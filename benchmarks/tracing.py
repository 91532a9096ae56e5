"""Plant mistakes in a grammar at random, and count how often `trace` names the line.

    python benchmarks/tracing.py GRAMMAR --kinds class rule tag

A mistake is one edit of one line: in a lexicon, another continuation class, a letter, a tag or a flag's value; in a
rule, a symbol of its context. The line is one that the trace of some random word goes through, and the edit counts if
that word is then lost. `trace` gets its analysis and its form, as from a failing example. A rule is named if any of
its lines is. The edit is made in the grammar's own file, and then undone.
"""

import argparse
import random
import re
import warnings
from collections import Counter
from pathlib import Path

import fstmorph
from fstmorph.developing.random_pairs import random_pairs

TRIED_PAIRS = 400
ENTRY = re.compile(r"\s*(?P<form>\S*)\s+(?P<continuation>[^\s;\"]+)\s*(?:\"[^\"]*\")?\s*;")
# What each kind of mistake in an entry's form finds, and puts in its place.
IN_FORMS = {
    "lemma": (r"^([^\W\d])[^\W\d](?=[^\W\d]{2})", r"\1q"),
    "spelling": (r"(:.*)(?<![{%^@.\w])[^\W\dA-Z](?=[^\W\dA-Z])", r"\1q"),
    "tag": (r"(%<|\+)(\w+)", r"\1\2x"),
    "flag": (r"@([RU])\.(\w+)\.(\w+)@", r"@D.\2.\3@"),
}
CONTEXT_GAP = re.compile(r"(?<=\s)_(?=[\s;])")


def planted(kind, lines, number, rng):
    """Return the index of a line at or after a given one, and its new text, or None if that kind doesn't fit."""
    line = lines[number - 1]
    if kind == "rule":
        for index in range(number - 1, min(number + 8, len(lines))):
            if CONTEXT_GAP.search(re.split(r"(?<!%)[!#] ", lines[index])[0]) and not lines[index].lstrip().startswith(
                "!"
            ):
                return index, CONTEXT_GAP.sub("_ q q", lines[index], 1)
        return None
    if not (entry := ENTRY.match(line)):
        return None
    if kind == "class":
        others = {
            match["continuation"]
            for text in lines
            if not text.lstrip().startswith("!") and (match := ENTRY.match(text))
        }
        start, stop = entry.span("continuation")
        return number - 1, line[:start] + rng.choice(sorted(others)) + line[stop:]
    form, count = re.subn(*IN_FORMS[kind], entry["form"], count=2 if kind == "flag" else 1)
    if (
        kind == "flag"
        and count
        and not re.search(rf"(?m)^[^!]*{re.escape(re.search('@D[^@]*@', form)[0])}", "".join(lines))
    ):
        form = re.sub(r"@([RU])\.(\w+)\.(\w+)@", r"@D.\2@", entry["form"])
    return (number - 1, line[: entry.start("form")] + form + line[entry.end("form") :]) if count else None


def places_of(trace):
    """Return the lines that a trace names as steps or in their details."""
    steps = [step for derivation in trace.derivations for step in derivation.steps]
    return [place for step in steps for place in (step.place, *(detail.place for detail in step.details)) if place.line]


def try_one(grammar, kind, pair, rng):
    """Plant a mistake that loses a pair, and return where the trace names its line, or None if none is planted."""
    analysis, form = pair
    places = places_of(fstmorph.trace(grammar, analysis, expect=form, generate=True))
    places = [place for place in places if place.source.endswith(".lexc") == (kind != "rule")]
    for place in rng.sample(places, len(places)):
        path = Path(place.source)
        content = path.read_bytes()
        lines = [f"{line}\n" for line in content.decode().split("\n")]
        if not (edit := planted(kind, lines, place.line, rng)):
            continue
        index, text = edit
        lines[index] = text
        try:
            path.write_bytes("".join(lines).encode())
            trace = fstmorph.trace(grammar, analysis, expect=form, generate=True)
        except fstmorph.GrammarError:
            continue
        finally:
            path.write_bytes(content)
        if trace.answers:
            return None
        causes = [(cause.place.source, cause.place.line) for cause in trace.causes]
        line = place.source, place.line
        in_steps = line in [(shown.source, shown.line) for shown in places_of(trace)]
        where = "among the causes" if line in causes else "among the steps" if in_steps else "not named"
        print(f"{kind}: {path.name}, line {place.line}: {where}, with {len(causes)} causes. {analysis}", flush=True)
        return where
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("grammar", type=Path)
    parser.add_argument(
        "--kinds", nargs="+", default=["class", "rule", *IN_FORMS], choices=["class", "rule", *IN_FORMS]
    )
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    rng = random.Random(options.seed)
    [grammar] = fstmorph.compile(options.grammar).morphology.grammars
    pairs = (
        pair for pair in random_pairs(grammar, TRIED_PAIRS, options.seed) if pair[1].isalpha() and 5 < len(pair[1]) < 20
    )
    outcomes = Counter()
    for kind in options.kinds:
        outcomes[next(filter(None, (try_one(options.grammar, kind, pair, rng) for pair in pairs)), "not planted")] += 1
    print(dict(outcomes))


if __name__ == "__main__":
    main()
