"""The results as Markdown tables, inside the text of template.md.

`results` is what results.json holds: for each run's name, its figures by key. A score is a pair of counts, the right
answers and all of them. A run that is missing is shown as not run.
"""

import math
from pathlib import Path
from typing import NamedTuple

import published

from benchmarks.reports import markdown_table

TEMPLATE = Path(__file__).with_name("template.md")
NOT_RUN = "not run"
# A 95% interval reaches so many standard deviations to either side.
Z_95 = 1.96
SUMMARY_COLUMNS = ("Mean", "Best systems", "Ahead by")


class PartRow(NamedTuple):
    """A row of the table of the paper's other settings."""

    label: str
    run: str  # the middle of the run's name, as in part/decoding/eu
    key: str  # of the score among the run's figures
    paper_field: str = ""  # the field of `published.PaperResults` to compare with, if there is one


PART_ROWS = (
    PartRow("The default model", "decoding", "default"),
    PartRow("Trained without tags; the paper's DIRECT", "no-tags", "no-tags", "direct"),
    PartRow("`--preset paper`; the paper's JOINT", "preset", "preset", "joint"),
    PartRow("All words lemmatized", "decoding", "all-lemmas"),
    PartRow("Any of the ten likeliest tags", "decoding", "ten-tags"),
    PartRow("Gold tags", "decoding", "gold-tags", "gold_tags"),
)


def written(results):
    """Return the text of docs/results.md."""
    context_header = ("Setting", *published.CONTEXT_LANGUAGES.values(), *SUMMARY_COLUMNS)
    context_rows = [context_row(results, f"context/{track}/{size}", track, size) for track, size in published.CONTEXT]
    return TEMPLATE.read_text("utf-8").format(
        paper=paper_table(results),
        baselines=baselines_table(results),
        parts=parts_table(results),
        context=markdown_table(context_header, context_rows),
        lm=markdown_table(context_header, [context_row(results, "lm", "1", "high")]),
        words=words_table(results),
        longest=max((figures.get("minutes", 0) for figures in results.values()), default=0),
    )


def paper_table(results):
    rows = []
    for code, paper in published.PAPER.items():
        score = figure(results, f"paper/{code}", "form")
        slot_count = ""
        if score:
            _, total = score
            slot_count = f"{total:,}"
        minutes = figure(results, f"paper/{code}", "minutes") or ""
        rows.append((paper.language, slot_count, with_interval([score]), paper.joint, paper.best, minutes))
    return markdown_table(("Language", "Slots", "fstmorph", "Paper: JOINT", "Paper: best", "Minutes"), rows)


def part_languages_header():
    return ["", *(name for code in published.PART_LANGUAGES for name in (published.PAPER[code].language, "Paper"))]


def baselines_table(results):
    def row(label, run, paper_figures):
        scores = (with_interval([figure(results, f"{run}/{code}", "form")]) for code in published.PART_LANGUAGES)
        return label, *(cell for cells in zip(scores, paper_figures, strict=True) for cell in cells)

    rows = [row("fstmorph's default model", "paper", [""] * len(published.PART_LANGUAGES))]
    rows += [row(system.upper(), f"baseline/{system}", figures) for system, figures in published.BASELINES.items()]
    return markdown_table(part_languages_header(), rows)


def parts_table(results):
    rows = []
    for part in PART_ROWS:
        row = [part.label]
        for code in published.PART_LANGUAGES:
            row.append(with_interval([figure(results, f"part/{part.run}/{code}", part.key)]))
            row.append(getattr(published.PAPER[code], part.paper_field) if part.paper_field else "")
        rows.append(row)
    return markdown_table(part_languages_header(), rows)


def context_row(results, run_prefix, track, size):
    """Return the row of the runs `run_prefix`/LANGUAGE, beside the best systems of a setting of task 2."""
    scores = [figure(results, f"{run_prefix}/{code}", "form") for code in published.CONTEXT_LANGUAGES]
    return comparison_row(f"Track {track}, {size}", scores, published.CONTEXT[track, size])


def words_table(results):
    rows = []
    for size, best_accuracies in published.TABLE.items():
        scores = [figure(results, f"table/{size}/{language}", "form") for language in published.TABLE_LANGUAGES]
        rows.append(comparison_row(size.capitalize(), scores, best_accuracies))
    languages = [language.capitalize() for language in published.TABLE_LANGUAGES]
    return markdown_table(("Size", *languages, *SUMMARY_COLUMNS), rows)


def comparison_row(label, scores, best_accuracies):
    """Return a row with each language's accuracy and the best system's in brackets, and then `SUMMARY_COLUMNS`."""
    cells = [
        f"{mean_percentage([score]):.1f} ({best:.1f})" if score else NOT_RUN
        for score, best in zip(scores, best_accuracies, strict=True)
    ]
    best_mean = sum(best_accuracies) / len(best_accuracies)
    lead = f"{mean_percentage(scores) - best_mean:+.1f}" if all(scores) else ""
    return label, *cells, with_interval(scores), f"{best_mean:.1f}", lead


def figure(results, run, key):
    """Return one figure of a run, or None if it has not been run."""
    return results.get(run, {}).get(key)


def with_interval(scores):
    """Return the scores' mean percentage ± half the width of its 95% interval.

    The interval is Agresti and Coull's, which adds two right and two wrong answers to each score.
    """
    if not all(scores):
        return NOT_RUN
    variance = sum((right + 2) * (total - right + 2) / (total + 4) ** 3 for right, total in scores)
    half_width = 100 * Z_95 * math.sqrt(variance) / len(scores)
    return f"{mean_percentage(scores):.1f} ± {half_width:.1f}"


def mean_percentage(scores):
    return 100 * sum(right / total for right, total in scores) / len(scores)
