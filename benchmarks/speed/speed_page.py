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
PUBLIC_INPUTS = {"text": "a million words of text", "distinct": "20,000 distinct words"}
START_COMMANDS = {
    "help": "`--help`",
    "lookup": "`lookup cats`",
    "inflect": "`inflect`",
    "first": "The first `inflect` after installing",
}


def written(results):
    """Return the text of docs/speed.md."""
    comparisons = [
        *lookup_rows(results),
        *tokenizing_rows(results),
        template_row(results),
        *tagging_rows(results),
        *lattice_rows(results),
        training_row(results),
    ]
    training = results["train/eu"]
    return TEMPLATE.read_text("utf-8").format(
        hardware=results["hardware"],
        comparisons=markdown_table(("Work", "fstmorph", "Peer", "Its time", "Times as fast"), comparisons),
        accuracy=accuracy_table(results),
        install=results["install"],
        numpy=format_time(results["install"]["numpy"]),
        commands=sizes_table(results, "commands"),
        methods=sizes_table(results, "methods"),
        starts=starts_table(results),
        workers=workers_table(results),
        memory=memory_table(results),
        training=[format_cost(training["tenth"]), format_cost(training["fstmorph"])],
    )


def format_time(seconds):
    if seconds < 1e-3:
        return f"{1e6 * seconds:.3g} µs"
    return f"{seconds:.3g} s" if seconds >= 0.1 else f"{1000 * seconds:.3g} ms"


def format_cost(cost):
    return f"{cost['processor_seconds']:.0f} s and {cost['megabytes']:.0f} MB"


def comparison_row(work, our_seconds, peer, peer_seconds):
    return work, format_time(our_seconds), peer, format_time(peer_seconds), f"{peer_seconds / our_seconds:.1f}"


def lookup_rows(results):
    """Compare each lookup with the faster of the two peers."""
    work_by_run = {
        f"lookup/{machine}/{kind}": f"{input_name}, {machine_name}"
        for machine, machine_name in MACHINES.items()
        for kind, input_name in LOOKUP_INPUTS.items()
    }
    for run in sorted(name for name in results if name.startswith("public/")):
        _, grammar, kind = run.split("/")
        work_by_run[run] = f"{PUBLIC_INPUTS[kind]}, {grammar}"
    for run, work in work_by_run.items():
        times = results[run]
        peer = min(("flookup", "hfst-optimized-lookup"), key=times.get)
        yield comparison_row(f"Lookup: {work}", times["fstmorph"], f"`{peer}`", times[peer])


def template_row(results):
    times = results["templates"]
    return comparison_row("A repeated template, warm", times["fstmorph"], "`fluent.runtime`", times["fluent"])


def sizes_table(results, kind):
    """Return the times of each command or method, on small and on large input, in both languages."""
    rows = []
    for name in results[f"{kind}/en"]:
        by_language = [results[f"{kind}/{language}"][name] for language in ("en", "ru")]
        times = [by_size.get(size) for by_size in by_language for size in ("small", "large")]
        rows.append((f"`{name}`", *(format_time(time) if time else "" for time in times)))
    return markdown_table(("", "English, small", "large", "Russian, small", "large"), rows)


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
    times = results["install"]
    rows = [
        (work, format_time(times[key]), f"{times[key] / times['numpy']:.1f}") for key, work in START_COMMANDS.items()
    ]
    return markdown_table(("From a cold process", "Time", "Against numpy"), rows)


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
