"""Each command and each Python method, on small and on large input, with a shipped model."""

import json
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from timing import FSTMORPH, PROGRAMS, median_times, output_of, run_timed

GRAMMARS = Path(__file__).parents[2] / "grammars"
LARGE_SIZE = 20_000  # words; template.md states it too
LARGE_REPEATS = 1
# The small inputs, and the word that `reinflect` changes in the large one.
EXAMPLES = {
    "en": {"slots": "two {cat} are sitting", "text": "I see two cats.", "word": "cats", "lemma": "cat", "subject": "I"},
    "ru": {"slots": "пять {кошка} сидят", "text": "Я вижу кошку.", "word": "кошку", "lemma": "кошка", "subject": "я"},
}


def commands(inputs, language):
    """Time each command as a whole process. One that takes no file of text has only a small input."""
    inputs = replace(inputs, language=language)
    example = EXAMPLES[language]
    grammar = GRAMMARS / language
    change = f"{example['subject']}:Number=Plur"
    text = inputs.text(LARGE_SIZE)
    sentence = inputs.write_once(f"{language}-sentence.txt", [example["text"] + "\n"])
    with_model = {
        "inflect": ([example["slots"]], ["-i", inputs.slots(LARGE_SIZE)]),
        "inflect --nbest 5": ([example["slots"]], ["-i", inputs.slots(LARGE_SIZE)]),
        "reinflect": (
            [example["text"], change],
            ["-i", inputs.lines_with(example["subject"], LARGE_SIZE), change, "--keep-going"],
        ),
        "check": ([example["text"]], ["-i", text]),
        "analyze": ([example["text"]], ["-i", text]),
        "disambiguate": (["-i", inputs.stream(1)], ["-i", inputs.stream(LARGE_SIZE)]),
        "tokenize": ([example["text"]], ["-i", text]),
        "lookup": ([example["word"]], ["-i", inputs.words(LARGE_SIZE)]),
        "coverage": ([sentence], [text]),
        "evaluate": ([inputs.gold(1)], [inputs.gold(LARGE_SIZE)]),
        "paradigm": ([example["lemma"]], None),
        "lattice": ([example["slots"]], None),
        "info": ([], None),
    }
    times = {}
    for name, (small, large) in with_model.items():
        command = (FSTMORPH, *name.split(), "-m", language)
        times[name] = _small_and_large(command, small, large)

    compiled = inputs.work / f"{language}-grammar"
    times["compile --no-cache"] = _small_and_large((FSTMORPH, "compile"), [grammar, "--no-cache", "-o", compiled], None)
    times["test"] = _small_and_large((FSTMORPH, "test"), [grammar], None)
    times["trace"] = _small_and_large((FSTMORPH, "trace"), [grammar, example["word"]], None)
    times["diff"] = _small_and_large((FSTMORPH, "diff"), [compiled, grammar], None)
    return times


def _small_and_large(command, small_arguments, large_arguments):
    timer = partial(run_timed, may_find_faults=True)
    times = median_times({"small": partial(timer, (*command, *small_arguments))})
    if large_arguments:
        times |= median_times({"large": partial(timer, (*command, *large_arguments))}, LARGE_REPEATS)
    return times


def methods(inputs, language):
    """Time each Python method in a warm process."""
    inputs = replace(inputs, language=language)
    subject = EXAMPLES[language]["subject"]
    files = (inputs.slots(LARGE_SIZE), inputs.gold(LARGE_SIZE), inputs.lines_with(subject, LARGE_SIZE))
    return json.loads(output_of((sys.executable, PROGRAMS / "run_methods.py", language, subject, *files), inputs.work))
