"""Every comparison by name, in `RUNS`. Each takes the `Inputs` and returns its figures, with times in seconds."""

import json
import shutil
import sys
from functools import partial
from pathlib import Path

from commands import commands, methods
from inputs import TREEBANK_PARTS
from lookups import lookup
from timing import FSTMORPH, PROGRAMS, REPEATS, Cost, measure_cost, median_times, medians, output_of, run_timed

from fstmorph import read_sentences

ROOT = Path(__file__).parents[2]
RUN_TOKENIZERS = PROGRAMS / "run_tokenizers.py"
RUN_UDPIPE = PROGRAMS / "run_udpipe.py"

# The sizes of the inputs, in words. template.md and speed_page.py state them too.
MILLION = 1_000_000
LONG_TEXT_SIZE = 3 * MILLION
WARM_TOKENIZING_SIZE = 250_000
INFLECTING_SIZE = 150_000
ANALYZING_SIZE = 500_000

# In the input for the memory of `inflect`, one sentence in so many has slots.
MEMORY_SLOTS_STRIDE = 20
# A start is short and its time varies, so it is run more often than the rest.
START_REPEATS = 7
CONLLU_COLUMNS = 10


def tokenize_warm(inputs):
    """Time each tokenizer's second pass over a text, in one process."""
    text = inputs.text(WARM_TOKENIZING_SIZE)

    def second_pass_seconds(python, tool):
        return float(output_of((python, RUN_TOKENIZERS, tool, text, "warm"), inputs.work))

    pythons = {"fstmorph": sys.executable, "spacy": inputs.peer_python, "blingfire": inputs.peer_python}
    return median_times({tool: partial(second_pass_seconds, python, tool) for tool, python in pythons.items()})


def tokenize_command(inputs):
    """Time each tokenizer as a whole process."""
    text = inputs.text(LONG_TEXT_SIZE)
    by_tool = {
        "fstmorph": (FSTMORPH, "tokenize", "-i", text),
        "spacy": (inputs.peer_python, RUN_TOKENIZERS, "spacy", text),
        "blingfire": (inputs.peer_python, RUN_TOKENIZERS, "blingfire", text),
    }
    return median_times({tool: partial(run_timed, command) for tool, command in by_tool.items()})


def train(inputs, language):
    """Return the cost of training fstmorph on a treebank and on a tenth of it, and UDPipe on the whole."""
    costs = {}
    for trainer in ("fstmorph", "tenth", "udpipe"):
        _, cost = _trained_model(inputs, trainer, language)
        costs[trainer] = cost._asdict()
    return costs


def _trained_model(inputs, trainer, language):
    """Return a model's path, and what training it cost. Both are kept, since UDPipe takes long."""
    model = inputs.work / f"{trainer}-{language}"
    cost_file = inputs.work / f"{trainer}-{language}.json"
    if not cost_file.exists():
        treebank_part = inputs.tenth_of_treebank if trainer == "tenth" else inputs.treebank
        train_file = treebank_part(language, "train")
        dev_file = treebank_part(language, "dev")
        if trainer == "udpipe":
            command = (inputs.peer_python, RUN_UDPIPE, "train", model, train_file, dev_file)
        else:
            command = (FSTMORPH, "train", train_file, "--dev", dev_file, "-o", model)
        cost_file.write_text(json.dumps(measure_cost(command)))
    return model, Cost(*json.loads(cost_file.read_text()))


def tag(inputs, language):
    """Time fstmorph and UDPipe on a whole treebank, and return their accuracy and time on its test part."""
    our_model, _ = _trained_model(inputs, "fstmorph", language)
    udpipe_model, _ = _trained_model(inputs, "udpipe", language)
    by_tool = {  # each still lacks its input file
        "fstmorph": (FSTMORPH, "analyze", "-m", our_model, "-i"),
        "udpipe": (inputs.peer_python, RUN_UDPIPE, "tag", udpipe_model),
    }
    gold = inputs.treebank(language, "test")
    test_input = _without_annotation(inputs, gold)
    whole_input = _without_annotation(inputs, inputs.treebank(language, *TREEBANK_PARTS))

    tagged = inputs.work / "tagged.conllu"
    test_seconds = {}
    accuracies = {}
    for tool, command in by_tool.items():
        test_seconds[tool] = round(run_timed((*command, test_input), stdout=tagged), 2)
        accuracies[tool] = _tagging_accuracies(gold, tagged)
    timers = {tool: partial(run_timed, (*command, whole_input)) for tool, command in by_tool.items()}
    return median_times(timers) | {"accuracy": accuracies, "test": test_seconds}


def _without_annotation(inputs, path):
    """Return a copy of a CoNLL-U file in which a word has only its number and its form."""

    def lines():
        for line in path.read_text("utf-8").split("\n"):
            columns = line.split("\t")
            if len(columns) == CONLLU_COLUMNS:
                columns[2:] = ["_"] * (CONLLU_COLUMNS - 2)
            yield "\t".join(columns) + "\n"

    return inputs.write_once(f"bare-{path.name}", lines())


def _tagging_accuracies(gold_path, tagged_path):
    """Return the percentages of right UPOS, features and lemmas. Where the gold has no lemma, any is right."""
    gold_words = [word for sentence in read_sentences(gold_path) for word in sentence]
    tagged_words = [word for sentence in read_sentences(tagged_path) for word in sentence]
    pairs = list(zip(gold_words, tagged_words, strict=True))
    right_counts = (
        sum(gold.tag.pos == tagged.tag.pos for gold, tagged in pairs),
        sum(gold.tag.features == tagged.tag.features for gold, tagged in pairs),
        sum(gold.lemma in ("", tagged.lemma) for gold, tagged in pairs),
    )
    return [round(100 * right_count / len(pairs), 1) for right_count in right_counts]


def lattices(inputs):
    """Time the search for a lattice's best path, beside Pynini's."""
    command = (sys.executable, PROGRAMS / "run_lattices.py", inputs.web_treebank("test"))
    return medians([json.loads(output_of(command, inputs.work)) for _ in range(REPEATS)])


def install(inputs):
    """Install with no extras into a new environment, and time short commands there beside the import of numpy."""
    folder = inputs.work / "plain"
    source = inputs.work / "source"
    shutil.rmtree(source, ignore_errors=True)
    run_timed(("git", "clone", ROOT, source))  # so that nothing of an earlier build is used
    run_timed((sys.executable, "-m", "venv", "--clear", folder))
    python, command = folder / "bin" / "python", folder / "bin" / "fstmorph"
    figures = {"install": round(run_timed((python, "-m", "pip", "install", source), cores=None))}
    figures["megabytes"] = round(sum(path.lstat().st_size for path in folder.rglob("*")) / 1e6)

    inflecting = (command, "inflect", "two {cat} are sitting")
    figures["first"] = round(run_timed(inflecting), 4)
    starts = {
        "numpy": (python, "-c", "import numpy"),
        "help": (command, "--help"),
        "lookup": (command, "lookup", "cats"),
        "inflect": inflecting,
    }
    return figures | median_times({name: partial(run_timed, start) for name, start in starts.items()}, START_REPEATS)


def templates(inputs):
    """Time one rendering of a message that has been rendered before, with other values."""

    def microseconds(python, tool):
        return 1e6 * float(output_of((python, PROGRAMS / "run_templates.py", tool), inputs.work))

    pythons = {"fstmorph": sys.executable, "fluent": inputs.peer_python}
    times = median_times({tool: partial(microseconds, python, tool) for tool, python in pythons.items()})
    return {tool: time / 1e6 for tool, time in times.items()}


def workers(inputs, command):
    """Time a command with one worker and with two, each on a core of its own."""
    source = inputs.slots(INFLECTING_SIZE) if command == "inflect" else inputs.text(ANALYZING_SIZE)
    timers = {
        str(count): partial(run_timed, (FSTMORPH, command, "-i", source, "--workers", count), cores=count)
        for count in (1, 2)
    }
    return median_times(timers) | {"lines": len(source.read_text("utf-8").splitlines())}


def memory(inputs, command):
    """Return a command's peak megabytes on 1 and on 10 million words."""
    megabytes = {}
    for millions in (1, 10):
        size = millions * MILLION
        if command == "lookup":
            source = inputs.words(size)
        elif command == "inflect":
            source = inputs.slots(size, every=MEMORY_SLOTS_STRIDE)
        else:
            source = inputs.text(size)
        megabytes[str(millions)] = measure_cost((FSTMORPH, command, "-i", source)).megabytes
    return megabytes


RUNS = {
    "lookup/bundled/text": partial(lookup, machine="bundled", kind="text"),
    "lookup/bundled/distinct": partial(lookup, machine="bundled", kind="distinct"),
    "lookup/grammar/text": partial(lookup, machine="grammar", kind="text"),
    "lookup/grammar/distinct": partial(lookup, machine="grammar", kind="distinct"),
    "lookup/table/text": partial(lookup, machine="table", kind="text"),
    "lookup/table/distinct": partial(lookup, machine="table", kind="distinct"),
    "tokenize/warm": tokenize_warm,
    "tokenize/command": tokenize_command,
    "train/eu": partial(train, language="eu"),
    "tag/en": partial(tag, language="en"),
    "tag/eu": partial(tag, language="eu"),
    "lattices": lattices,
    "templates": templates,
    "install": install,
    "commands/en": partial(commands, language="en"),
    "commands/ru": partial(commands, language="ru"),
    "methods/en": partial(methods, language="en"),
    "methods/ru": partial(methods, language="ru"),
    "workers/inflect": partial(workers, command="inflect"),
    "workers/analyze": partial(workers, command="analyze"),
    "memory/lookup": partial(memory, command="lookup"),
    "memory/tokenize": partial(memory, command="tokenize"),
    "memory/analyze": partial(memory, command="analyze"),
    "memory/inflect": partial(memory, command="inflect"),
}
