"""The results as Markdown tables, inside the text of template.md.

`results` is what results.json holds: for each run's name, the figures that its function in runs.py returns.
"""

from pathlib import Path

from benchmarks.reports import markdown_table

TEMPLATE = Path(__file__).with_name("template.md")
# How the page words the parts of the runs' names.
LANGUAGES = {"en": "English", "eu": "Basque"}
MACHINES = {"bundled": "the bundled model", "grammar": "the English grammar", "table": "UniMorph's English table"}
LOOKUP_INPUTS = {"text": "3 million words of text", "distinct": "a million distinct words"}
TOKENIZING_WORK = {"warm": "Tokenizing 250,000 words, warm", "command": "`tokenize` on 3 million words"}
START_COMMANDS = {"help": "--help", "lookup": "lookup cats", "inflect": "inflect"}


def written(results):
    """Return the text of docs/speed.md."""
    comparisons = [
        *lookup_rows(results),
        *tokenizing_rows(results),
        *tagging_rows(results),
        *lattice_rows(results),
        training_row(results),
    ]
    inflecting = results["workers/inflect"]
    training = results["train/eu"]
    return TEMPLATE.read_text("utf-8").format(
        hardware=results["hardware"],
        comparisons=markdown_table(("Work", "fstmorph", "Peer", "Its time", "Times as fast"), comparisons),
        accuracy=accuracy_table(results),
        torch=format_time(results["start"]["torch"]),
        starts=starts_table(results),
        workers=workers_table(results),
        memory=memory_table(results),
        rate=f"{inflecting['lines'] / inflecting['1']:.0f}",  # with one worker
        delay=format_time(results["delay"]["seconds"]),
        training=[format_cost(training["tenth"]), format_cost(training["fstmorph"])],
    )


def format_time(seconds):
    return f"{seconds:.3g} s" if seconds >= 0.1 else f"{1000 * seconds:.3g} ms"


def format_cost(cost):
    return f"{cost['processor_seconds']:.0f} s and {cost['megabytes']:.0f} MB"


def comparison_row(work, our_seconds, peer, peer_seconds):
    return work, format_time(our_seconds), peer, format_time(peer_seconds), f"{peer_seconds / our_seconds:.1f}"


def lookup_rows(results):
    for machine, machine_name in MACHINES.items():
        for kind, input_name in LOOKUP_INPUTS.items():
            times = results[f"lookup/{machine}/{kind}"]
            for peer in ("flookup", "hfst-optimized-lookup"):
                yield comparison_row(
                    f"Lookup: {input_name}, {machine_name}", times["fstmorph"], f"`{peer}`", times[peer]
                )


def tokenizing_rows(results):
    for kind, work in TOKENIZING_WORK.items():
        times = results[f"tokenize/{kind}"]
        for peer in ("spaCy", "BlingFire"):
            yield comparison_row(work, times["fstmorph"], peer, times[peer.lower()])


def tagging_rows(results):
    for code, language in LANGUAGES.items():
        times = results[f"tag/{code}"]
        yield comparison_row(f"Tagging the {language} treebank", times["fstmorph"], "UDPipe 1", times["udpipe"])
        yield comparison_row("Its test part alone", times["test"]["fstmorph"], "UDPipe 1", times["test"]["udpipe"])


def lattice_rows(results):
    times = results["lattices"]
    yield comparison_row(f"`viterbi` on {times['count']} lattices", times["viterbi"], "Pynini", times["pynini"])
    yield comparison_row("`best`, summed over tags", times["best"], "Pynini's best path", times["pynini"])
    yield comparison_row("`viterbi`, with the FSTs ready", times["viterbi ready"], "Pynini", times["pynini ready"])


def training_row(results):
    costs = results["train/eu"]
    our_seconds = costs["fstmorph"]["processor_seconds"]
    return comparison_row("Training Basque", our_seconds, "UDPipe 1", costs["udpipe"]["processor_seconds"])


def accuracy_table(results):
    rows = []
    for code, language in LANGUAGES.items():
        accuracies = results[f"tag/{code}"]["accuracy"]
        pairs = zip(accuracies["fstmorph"], accuracies["udpipe"], strict=True)
        rows.append((language, *(f"{ours} ({theirs})" for ours, theirs in pairs)))
    return markdown_table(("", "UPOS", "Features", "Lemmas"), rows)


def starts_table(results):
    times = results["start"]
    rows = [
        (f"`{command}`", format_time(times[key]), f"{times[key] / times['torch']:.2f}")
        for key, command in START_COMMANDS.items()
    ]
    return markdown_table(("From a cold process", "Time", "Against torch"), rows)


def workers_table(results):
    rows = []
    for command in ("inflect", "analyze"):
        times = results[f"workers/{command}"]
        with_one = times["1"]
        with_two = times["2"]
        rows.append((f"`{command}`", format_time(with_one), format_time(with_two), f"{with_one / with_two:.2f}"))
    return markdown_table(("", "One core", "`--workers 2`", "Times as fast"), rows)


def memory_table(results):
    rows = []
    for command in ("lookup", "tokenize", "analyze", "inflect"):
        megabytes = results[f"memory/{command}"]
        small = megabytes["1"]
        large = megabytes["10"]
        rows.append((f"`{command}`", f"{small:.0f} MB", f"{large:.0f} MB", f"{large / small - 1:+.1%}"))
    return markdown_table(("", "1 million words", "10 million", "Growth"), rows)
