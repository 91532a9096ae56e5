"""What the commands that stream share: their options, and running their job."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fstmorph.cli.messages import tell
from fstmorph.cli.options import PATH, source_of, target_of
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.limits import MAX_WORKERS

if TYPE_CHECKING:
    from fstmorph.cli.jobs.job import Job
    from fstmorph.cli.jobs.tally import Tally

inputs_option = click.option(
    "--input",
    "-i",
    "inputs",
    type=PATH,
    multiple=True,
    metavar="FILE",
    help="Read this, not standard input. Also a folder, a quoted pattern or several.",
)
# It is no `PATH`, which would drop the final slash that marks a folder.
output_option = click.option(
    "--output", "-o", metavar="FILE", help="Write this, not standard output. For many inputs, a folder."
)
workers_option = click.option(
    "--workers",
    type=click.IntRange(1, MAX_WORKERS),
    default=1,
    show_default=True,
    metavar="N",
    help="Use this many cores.",
)
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Spread the files over this Dask cluster.")
keep_going_option = click.option(
    "--keep-going", is_flag=True, help="Pass a bad sentence through unchanged, and count it."
)
overwrite_option = click.option(
    "--overwrite", is_flag=True, help="In a folder of outputs, also replace files that you made or changed."
)


def run(
    job: "Job",
    arguments: Sequence[str] | None,
    inputs: Sequence[Path] | None,
    output: str | None,
    workers: int,
    scheduler: str | None,
    overwrite: bool,
) -> "Tally":
    """Run a job on the command's text `arguments`, or else on its inputs or standard input, and show its notices."""
    from fstmorph.cli.jobs.running import run_many, run_one
    from fstmorph.cli.jobs.sources import is_many
    from fstmorph.runtime.heap import prepare_heap

    prepare_heap()
    inputs = inputs or []
    target = None if output is None else target_of(Path(output))
    names_folder = output is not None and output.endswith(("/", os.sep))
    source = source_of(arguments, inputs[0] if inputs else None)
    if scheduler and (workers > 1 or not isinstance(source, Path)):
        raise InputError("a cluster takes files with --input, and has its own workers. Leave out text and --workers.")
    if names_folder and not isinstance(source, Path):
        raise InputError(f"{output} is a folder, which is for files given with --input. Name a file with --output.")
    if scheduler or names_folder or is_many(inputs, target):
        tally = run_many(job, inputs, target, workers, scheduler, overwrite)
    else:
        tally = run_one(job, source, target, workers)
    for notice in tally.notices():
        tell(notice)
    return tally
