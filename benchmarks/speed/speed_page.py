"""The results as Markdown tables, inside the text of template.md."""

from pathlib import Path

LANGUAGES = {"en": "English", "eu": "Basque"}
MACHINES = {"bundled": "the bundled model", "grammar": "the English grammar", "table": "UniMorph's English table"}
WORDS = {"text": "3 million words of text", "distinct": "a million distinct words"}


def table(header, rows):
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))


def seconds(value):
    return f"{value:.3g} s" if value >= 0.1 else f"{1000 * value:.3g} ms"


def compared(work, ours, peer, theirs):
    return work, seconds(ours), peer, seconds(theirs), f"{theirs / ours:.1f}"


def comparisons(results):
    for machine, name in MACHINES.items():
        for kind, words in WORDS.items():
            own = results[f"lookup/{machine}/{kind}"]
            for peer in ("flookup", "hfst-optimized-lookup"):
                yield compared(f"Lookup: {words}, {name}", own["fstmorph"], f"`{peer}`", own[peer])
    for kind, work in (("warm", "Tokenizing 250,000 words, warm"), ("command", "`tokenize` on 3 million words")):
        own = results[f"tokenize/{kind}"]
        yield from (compared(work, own["fstmorph"], peer, own[peer.lower()]) for peer in ("spaCy", "BlingFire"))
    for code, name in LANGUAGES.items():
        own = results[f"tag/{code}"]
        yield compared(f"Tagging the {name} treebank", own["fstmorph"], "UDPipe 1", own["udpipe"])
        yield compared("Its test part alone", own["test"]["fstmorph"], "UDPipe 1", own["test"]["udpipe"])
    own = results["lattices"]
    yield compared(f"`viterbi` on {own['count']} lattices", own["viterbi"], "Pynini", own["pynini"])
    yield compared("`best`, summed over tags", own["best"], "Pynini's best path", own["pynini"])
    yield compared("`viterbi`, with the FSTs ready", own["viterbi ready"], "Pynini", own["pynini ready"])
    ours, theirs = (results["train/eu"][name]["processor_seconds"] for name in ("fstmorph", "udpipe"))
    yield compared("Training Basque", ours, "UDPipe 1", theirs)


def written(results):
    start, trained, inflected = results["start"], results["train/eu"], results["workers/inflect"]
    starts = [
        (f"`{name}`", seconds(start[own]), f"{start[own] / start['torch']:.2f}")
        for own, name in (("help", "--help"), ("lookup", "lookup cats"), ("inflect", "inflect"))
    ]
    workers = [
        (f"`{name}`", *(seconds(own[count]) for count in "12"), f"{own['1'] / own['2']:.2f}")
        for name in ("inflect", "analyze")
        for own in [results[f"workers/{name}"]]
    ]
    memory = [
        (f"`{name}`", f"{own['1']:.0f} MB", f"{own['10']:.0f} MB", f"{own['10'] / own['1'] - 1:+.1%}")
        for name in ("lookup", "tokenize", "analyze", "inflect")
        for own in [results[f"memory/{name}"]]
    ]
    accuracy = [
        (
            name,
            *(f"{ours} ({theirs})" for ours, theirs in zip(*results[f"tag/{code}"]["accuracy"].values(), strict=True)),
        )
        for code, name in LANGUAGES.items()
    ]
    training = [
        f"{trained[name]['processor_seconds']:.0f} s and {trained[name]['megabytes']:.0f} MB"
        for name in ("tenth", "fstmorph")
    ]
    return (
        Path(__file__)
        .with_name("template.md")
        .read_text("utf-8")
        .format(
            hardware=results["hardware"],
            comparisons=table(("Work", "fstmorph", "Peer", "Its time", "Times as fast"), comparisons(results)),
            accuracy=table(("", "UPOS", "Features", "Lemmas"), accuracy),
            torch=seconds(start["torch"]),
            starts=table(("From a cold process", "Time", "Against torch"), starts),
            workers=table(("", "One core", "`--workers 2`", "Times as fast"), workers),
            memory=table(("", "1 million words", "10 million", "Growth"), memory),
            rate=f"{inflected['lines'] / inflected['1']:.0f}",
            delay=seconds(results["delay"]["seconds"]),
            training=training,
        )
    )
