"""The results as Markdown tables, inside the text of template.md."""

import math
from pathlib import Path

import published

NOT_RUN = "not run"
PARTS = (
    ("The default model", "decoding", "default", None),
    ("Without forms in context", "decoding", "no-reranker", None),
    ("Without the neural inflector", "decoding", "no-inflector", None),
    ("Trained without the CRF's transitions", "no-transitions", "no-transitions", None),
    ("Trained without tags; the paper's DIRECT", "no-tags", "no-tags", 3),
    ("`--preset paper`; the paper's JOINT", "preset", "preset", 1),
    ("All words lemmatized", "decoding", "all-lemmas", None),
    ("Any of the ten likeliest tags", "decoding", "ten-tags", None),
    ("Gold tags", "decoding", "gold-tags", 4),
)


def cell(*counts):
    """The mean percentage of these counts, and half the width of its 95% interval (Agresti and Coull)."""
    if not all(counts):
        return NOT_RUN
    variance = sum((right + 2) * (total - right + 2) / (total + 4) ** 3 for right, total in counts)
    return f"{mean(counts):.1f} ± {196 * math.sqrt(variance) / len(counts):.1f}"


def mean(counts):
    return 100 * sum(right / total for right, total in counts) / len(counts)


def table(header, rows):
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))


def written(results):
    def got(name, key="form"):
        return results.get(name, {}).get(key)

    def compared(label, names, best):
        counts, average = list(map(got, names)), sum(best) / len(best)
        cells = (
            f"{mean([own]):.1f} ({other:.1f})" if own else NOT_RUN for own, other in zip(counts, best, strict=True)
        )
        return label, *cells, cell(*counts), f"{average:.1f}", f"{mean(counts) - average:+.1f}" if all(counts) else ""

    def in_context(label, prefix, setting):
        return compared(label, [f"{prefix}/{own}" for own in published.CONTEXT_LANGUAGES], published.CONTEXT[setting])

    paper = [
        (
            name,
            f"{own[1]:,}" if (own := got(f"paper/{code}")) else "",
            cell(own),
            joint,
            best,
            got(f"paper/{code}", "minutes") or "",
        )
        for code, (name, joint, best, *_) in published.PAPER.items()
    ]
    parts = [
        (
            label,
            *(
                own
                for code in ("eu", "ga")
                for own in (cell(got(f"part/{run}/{code}", key)), published.PAPER[code][at] if at else "")
            ),
        )
        for label, run, key, at in PARTS
    ]
    context = [
        in_context(f"Track {track}, {size}", f"context/{track}/{size}", (track, size))
        for track, size in published.CONTEXT
    ]
    words = [
        compared(size.capitalize(), [f"table/{size}/{own}" for own in published.TABLE_LANGUAGES], best)
        for size, best in published.TABLE.items()
    ]
    summary, languages = ("Mean", "Best systems", "Ahead by"), published.CONTEXT_LANGUAGES.values()
    tables = {
        "paper": table(("Language", "Slots", "fstmorph", "Paper: JOINT", "Paper: best", "Minutes"), paper),
        "parts": table(("", "Basque", "Paper", "Irish", "Paper"), parts),
        "context": table(("Setting", *languages, *summary), context),
        "lm": table(("Setting", *languages, *summary), [in_context("Track 1, high", "lm", ("1", "high"))]),
        "words": table(("Size", *map(str.capitalize, published.TABLE_LANGUAGES), *summary), words),
        "longest": max((own.get("minutes", 0) for own in results.values()), default=0),
    }
    return Path(__file__).with_name("template.md").read_text("utf-8").format(**tables)
