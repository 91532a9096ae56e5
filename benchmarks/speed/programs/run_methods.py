"""run_methods.py LANGUAGE SUBJECT SLOTS GOLD SUBJECT_LINES prints the seconds that each method takes, as JSON.

`small` is the median of calls with one item each, and `large` one call with all the items. The model is loaded anew
for each method, and the first items warm it up, so no timed item is one that it has met.
"""

import json
import statistics
import sys
import time
import warnings
from pathlib import Path

import fstmorph

WARM_UP_ITEMS = 50
TIMED_ITEMS = 100


def seconds_of(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def timed(language, method, items, of_all=None):
    """Time `method(model, item)`, and `of_all(model, items)` if there is a way to give all at once."""
    model = fstmorph.load(language)
    for item in items[:WARM_UP_ITEMS]:
        method(model, item)
    delays = [seconds_of(method, model, item) for item in items[WARM_UP_ITEMS : WARM_UP_ITEMS + TIMED_ITEMS]]
    times = {"small": round(statistics.median(delays), 7)}
    if of_all:
        times["large"] = round(seconds_of(of_all, fstmorph.load(language), items), 4)
    return times


def main(language, subject, slots_path, gold_path, subject_path):
    warnings.simplefilter("ignore")
    with_slots = [line for line in Path(slots_path).read_text("utf-8").splitlines() if "{" in line]
    gold = list(fstmorph.read_sentences(gold_path))
    texts = [sentence.text.strip() for sentence in gold]
    words = [word for sentence in gold for word in sentence if word.form.isalpha() and word.lemma.isalpha()]
    forms = list(dict.fromkeys(word.form for word in words))
    lemmas = list(dict.fromkeys(word.lemma for word in words))
    with_subject = Path(subject_path).read_text("utf-8").splitlines()

    def inflect(model, text):
        return model.inflect(text)

    def reinflect_all(model, lines):
        return model.reinflect(lines, f"{subject}:Number=Plur", keep_going=True)

    def check(model, text):
        return model.check(text)

    def analyze(model, text):
        return model.analyze(text)

    methods = {
        "inflect": (inflect, with_slots, inflect),
        "lattice().best": (lambda model, text: model.lattice(text).best(), with_slots),
        "lattice().nbest(10)": (lambda model, text: model.lattice(text).nbest(10), with_slots),
        "lattice().marginals": (lambda model, text: model.lattice(text).marginals(), with_slots),
        "lattice().sample(10)": (lambda model, text: model.lattice(text).sample(10, seed=0), with_slots),
        "lattice().to_fst": (lambda model, text: model.lattice(text).to_fst(), with_slots),
        "reinflect": (lambda model, line: reinflect_all(model, [line]), with_subject, reinflect_all),
        "check": (check, texts, check),
        "analyze": (analyze, texts, analyze),
        "tokenize": (
            lambda model, text: model.tokenize(text),
            texts,
            lambda model, all: model.tokenize("\n".join(all)),
        ),
        "lookup": (lambda model, form: model.lookup(form), forms),
        "generate": (lambda model, lemma: model.generate(lemma), lemmas),
        "paradigm": (lambda model, lemma: str(model.paradigm(lemma)), lemmas),
    }
    print(json.dumps({name: timed(language, *how) for name, how in methods.items()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
