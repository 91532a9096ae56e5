"""What `inflect`, `analyze` and `tokenize` share in writing new CoNLL-U and JSON Lines."""

import json
from collections.abc import Mapping

from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.job import Job
from fstmorph.cli.jobs.pieces import Bad
from fstmorph.cli.jobs.tally import Tally
from fstmorph.text.corpus import Format


def json_line(fields: Mapping[str, object]) -> str:
    """Write one line of JSON Lines."""
    return json.dumps(fields, ensure_ascii=False, default=float) + "\n"


def row_comments(other_cells: Mapping[str, str]) -> list[str]:
    """Return the comments that start a document of CoNLL-U with the other cells of its row, each on one line.

    `meta::` keeps a column called `text` or `sent_id` from being read as that comment.
    """
    comments = ["newdoc"]
    for name, cell in other_cells.items():
        comments.append(" ".join(f"meta::{name} = {cell}".split()))
    return comments


def passed_with_id(job: Job, bad: Bad, number: int, formats: Formats, tally: Tally) -> str:
    """Pass a bad sentence through as `Job.passed` does. In new CoNLL-U, it gets the `sent_id` for its number."""
    text = job.passed(bad, formats, tally)
    if formats.writes == Format.CONLLU and formats.reads != Format.CONLLU:
        return f"# sent_id = {formats.sent_id(number)}\n{text}"
    return text
