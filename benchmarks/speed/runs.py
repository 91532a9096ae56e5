"""Every comparison by name. Each gives its figures as a dict, with times in seconds."""

import json
import shutil
import sys
from collections import defaultdict
from functools import partial
from pathlib import Path

from inputs import PARTS
from timing import FSTMORPH, PROGRAMS, Cost, cost, medians, printed, run

from fstmorph import load, read_sentences

MILLION = 1_000_000
GRAMMAR = Path(__file__).parents[2] / "grammars" / "en"


def lookup(inputs, _, machine, kind):
    folder, words = (
        inputs.work / machine,
        inputs.words(3 * MILLION) if kind == "text" else inputs.distinct_words(MILLION),
    )
    if not (optimized := folder / "analyzer.hfstol").exists():
        if machine == "bundled":
            load().save(folder / "model")
        else:
            source = inputs.find("unimorph", "eng") if machine == "table" else GRAMMAR
            run((*FSTMORPH, "compile", source, "-o", folder / "model"))
        for tool in ("foma", "hfst"):
            run((*FSTMORPH, "export", "-m", folder / "model", "--for", tool, "-o", folder / tool))
        run(("hfst-fst2fst", "-O" if machine == "table" else "-w", folder / "hfst" / "analyzer.hfst", "-o", optimized))
    commands = {
        "fstmorph": (*FSTMORPH, "lookup", "-m", folder / "model"),
        "flookup": ("flookup", folder / "foma" / "analyzer.bin"),
        "hfst-optimized-lookup": ("hfst-optimized-lookup", optimized),
    }
    sample = inputs.made(f"sample-{words.name}", words.read_text("utf-8").splitlines(True)[::200])
    answers = []
    for command in commands.values():
        run(command, source=sample, target=inputs.work / "printed")
        answers.append(_answers(inputs.work / "printed"))
    differing = [sum(own[query] != found for query, found in answers[0].items()) for own in answers[1:]]
    return medians({name: partial(run, own, source=words) for name, own in commands.items()}) | {"differing": differing}


def _answers(path):
    found = defaultdict(set)
    for query, *rest in (line.split("\t") for line in path.read_text("utf-8").split("\n") if line):
        found[query].update(rest[:1] if not rest[-1].endswith("+?") and "+?" not in rest else ())
    return found


def tokenize(inputs, python, kind):
    pythons, script = {"fstmorph": sys.executable, "spacy": python, "blingfire": python}, PROGRAMS / "run_tokenizers.py"
    if kind == "command":
        text = inputs.text(3 * MILLION)
        ways = {name: partial(run, (own, script, name, text)) for name, own in pythons.items()}
        return medians(ways | {"fstmorph": partial(run, (*FSTMORPH, "tokenize", "-i", text))})

    def warm(name):
        return float(printed(inputs.work, pythons[name], script, name, inputs.text(250_000), "warm"))

    return medians({name: partial(warm, name) for name in pythons})


def _trained(inputs, python, name, language):
    """The model, and what training it cost. It is kept, since UDPipe takes long."""
    model, report = inputs.work / f"{name}-{language}", inputs.work / f"{name}-{language}.json"
    if not report.exists():
        train, dev = (
            inputs.tenth(language, own) if name == "tenth" else inputs.treebank(language, own) for own in PARTS[:2]
        )
        peer = (python, PROGRAMS / "run_udpipe.py", "train", model, train, dev)
        report.write_text(
            json.dumps(cost(*peer if name == "udpipe" else (*FSTMORPH, "train", train, "--dev", dev, "-o", model)))
        )
    return model, Cost(*json.loads(report.read_text()))


def train(inputs, python, language):
    return {name: _trained(inputs, python, name, language)[1]._asdict() for name in ("fstmorph", "tenth", "udpipe")}


def tag(inputs, python, language):
    ours, theirs = (_trained(inputs, python, name, language)[0] for name in ("fstmorph", "udpipe"))
    commands = {
        "fstmorph": (*FSTMORPH, "analyze", "-m", ours, "-i"),
        "udpipe": (python, PROGRAMS / "run_udpipe.py", "tag", theirs),
    }
    gold, accuracy, unseen = inputs.treebank(language, "test"), {}, {}
    test, whole = (_bare(inputs, own) for own in (gold, inputs.treebank(language, *PARTS)))
    for name, command in commands.items():
        unseen[name] = round(run((*command, test), target=(output := inputs.work / "tagged.conllu")), 2)
        words = ([word for own in read_sentences(path) for word in own] for path in (gold, output))
        pairs = list(zip(*words, strict=True))
        hits = ((a.tag.pos == b.tag.pos, a.tag.features == b.tag.features, a.lemma in ("", b.lemma)) for a, b in pairs)
        accuracy[name] = [round(100 * sum(own) / len(pairs), 1) for own in zip(*hits, strict=True)]
    seconds = medians({name: partial(run, (*command, whole)) for name, command in commands.items()})
    return seconds | {"accuracy": accuracy, "test": unseen}


def _bare(inputs, path):
    rows = (line.split("\t") for line in path.read_text("utf-8").split("\n"))
    return inputs.made(
        f"bare-{path.name}", ("\t".join(row[:2] + ["_"] * 8 if len(row) == 10 else row) + "\n" for row in rows)
    )


def lattices(inputs, _):
    command = sys.executable, PROGRAMS / "run_lattices.py", inputs.find("ud/en_ewt", "test")
    rounds = [json.loads(printed(inputs.work, *command)) for _ in range(3)]
    return medians({name: iter([own[name] for own in rounds]).__next__ for name in rounds[0]})


def start(*_):
    commands = {
        "torch": (sys.executable, "-c", "import torch"),
        "help": (*FSTMORPH, "--help"),
        "lookup": (*FSTMORPH, "lookup", "cats"),
        "inflect": (*FSTMORPH, "inflect", "two {cat} are sitting"),
    }
    return medians({name: partial(run, own) for name, own in commands.items()}, repeats=7)


def workers(inputs, _, command):
    source = inputs.slots(150_000) if command == "inflect" else inputs.text(500_000)
    ways = {str(count): partial(run, (*FSTMORPH, command, "-i", source, "--workers", count), count) for count in (1, 2)}
    return medians(ways) | {"lines": len(source.read_text("utf-8").splitlines())}


def delay(inputs, _):
    return {"seconds": float(printed(inputs.work, sys.executable, PROGRAMS / "run_warm.py", inputs.slots(150_000)))}


def memory(inputs, _, command):
    source = {"lookup": inputs.words, "inflect": partial(inputs.slots, every=20)}.get(command, inputs.text)
    return {str(size): cost(*FSTMORPH, command, "-i", source(size * MILLION)).megabytes for size in (1, 10)}


def check_tools():
    if missing := [tool for tool in ("flookup", "hfst-optimized-lookup") if not shutil.which(tool)]:
        raise SystemExit(f"Install {' and '.join(missing)}, which come with foma and hfst.")


RUNS = {
    "/".join((function.__name__, *settings)): (function, settings)
    for function, *settings in (
        *((lookup, machine, kind) for machine in ("bundled", "grammar", "table") for kind in ("text", "distinct")),
        *((tokenize, "warm"), (tokenize, "command"), (train, "eu"), (tag, "en"), (tag, "eu"), (lattices,), (start,)),
        *((workers, "inflect"), (workers, "analyze"), (delay,)),
        *((memory, command) for command in ("lookup", "tokenize", "analyze", "inflect")),
    )
}
