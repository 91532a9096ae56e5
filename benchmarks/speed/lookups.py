"""Lookup beside flookup and hfst-optimized-lookup, each with the same transducer."""

import random
from collections import Counter, defaultdict
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from timing import FSTMORPH, median_times, output_of, run_timed

from fstmorph import load, read_sentences

GRAMMAR = Path(__file__).parents[2] / "grammars" / "en"

# The sizes of the inputs, in words. speed_page.py states them too.
TEXT_SIZE = 3_000_000
DISTINCT_SIZE = 1_000_000
PUBLIC_TEXT_SIZE = 1_000_000
PUBLIC_DISTINCT_SIZE = 20_000

SHORTEST_STEM = 3  # letters, of a word that shows where an ending starts
COMPARED_WORDS = 5000  # on so many, the tools' answers are compared
NO_ANALYSIS = "+?"  # what the tools print for a word that has none


def lookup(inputs, machine, kind):
    """Time lookup in English. `machine` is `bundled`, `grammar` or `table`, and `kind` is `text` or `distinct`."""
    model = inputs.work / machine / "model"
    if machine == "bundled":
        load().save(model)
    elif not model.exists():
        run_timed((FSTMORPH, "compile", inputs.inflection_table() if machine == "table" else GRAMMAR, "-o", model))
    words = inputs.words(TEXT_SIZE) if kind == "text" else inputs.distinct_words(DISTINCT_SIZE)
    return _compared(inputs, _commands(model, model.parent, is_weighted=machine != "table"), words)


def public_lookup(inputs, model, corpus, kind):
    """Time lookup in a compiled grammar, on the words of a corpus of its language."""
    forms = [word.form for sentence in read_sentences(corpus) for word in sentence]
    new_forms = _new_forms(model, set(forms))
    if kind == "text":
        words = islice(_with_growing_vocabulary(forms, new_forms), PUBLIC_TEXT_SIZE)
    else:
        distinct = list(dict.fromkeys(forms))[:PUBLIC_DISTINCT_SIZE]
        words = (word for part in (distinct, islice(new_forms, PUBLIC_DISTINCT_SIZE - len(distinct))) for word in part)
    path = inputs.write_once(f"{model.name}-{kind}.txt", (f"{word}\n" for word in words))
    return _compared(inputs, _commands(model, inputs.work / model.name, is_weighted=True), path)


def _new_forms(model, forms):
    """Yield new words that a grammar analyzes. Each is one of the forms, with the ending of another."""
    words = sorted(form for form in forms if form.isalpha())
    endings = [word[cut:] for word in words for cut in range(SHORTEST_STEM, len(word)) if word[:cut] in forms]
    grammar = load(model)
    rng = random.Random(0)
    seen = set(forms)
    while True:
        word = rng.choice(words) + rng.choice(endings)
        if word not in seen and grammar.lookup(word):
            yield word
        seen.add(word)


def _with_growing_vocabulary(forms, new_forms):
    """Yield a text over and over. After the first time, every other word that occurs once gives way to a new one."""
    counts = Counter(forms)
    yield from forms
    for position, form in cycle(enumerate(forms)):
        yield next(new_forms) if counts[form] == 1 and position % 2 else form


def _commands(model, folder, is_weighted):
    """Return each tool's lookup command, ours first. The model is exported to the folder if it has not been."""
    optimized = folder / "analyzer.hfstol"
    if not optimized.exists():
        for tool in ("foma", "hfst"):
            run_timed((FSTMORPH, "export", "-m", model, "--for", tool, "-o", folder / tool))
        run_timed(("hfst-fst2fst", "-w" if is_weighted else "-O", folder / "hfst" / "analyzer.hfst", "-o", optimized))
    return {
        "fstmorph": (FSTMORPH, "lookup", "-m", model),
        "flookup": ("flookup", folder / "foma" / "analyzer.bin"),
        "hfst-optimized-lookup": ("hfst-optimized-lookup", optimized),
    }


def _compared(inputs, commands, words):
    """Time each tool on a file of words, and count the sampled words on which each peer differs."""
    lines = words.read_text("utf-8").splitlines(keepends=True)
    sample = inputs.write_once(f"sample-{words.name}", lines[:: len(lines) // COMPARED_WORDS])
    ours, *peers = [_analyses_by_word(output_of(command, inputs.work, stdin=sample)) for command in commands.values()]
    differing_counts = [sum(peer[word] != analyses for word, analyses in ours.items()) for peer in peers]
    timers = {tool: partial(run_timed, command, stdin=words) for tool, command in commands.items()}
    return median_times(timers) | {"differing": differing_counts}


def _analyses_by_word(output):
    """Read a lookup tool's output, whose lines each have a word, an analysis and perhaps more columns."""
    analyses = defaultdict(set)
    for line in output.split("\n"):
        if not line:
            continue
        word, *columns = line.split("\t")
        is_miss = NO_ANALYSIS in columns or columns[-1].endswith(NO_ANALYSIS)
        analyses[word].update([] if is_miss else [columns[0]])
    return analyses
