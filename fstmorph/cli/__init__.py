"""The `fstmorph` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import atexit
import gc
import os
import signal
import sys
from typing import Annotated

import typer

from fstmorph.cli import analyzing, grammars, inflecting, models, trees, views, words
from fstmorph.cli.messages import shown_warnings
from fstmorph.runtime.errors import FstmorphError
from fstmorph.runtime.version import __version__

COLLECTED_EVERY = 200_000  # new objects; with Python's 700, a third of a short run went to the collector

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    *(inflecting.inflect, analyzing.reinflect, analyzing.analyze, analyzing.tokenize, words.paradigm, words.lookup),
    *(views.lattice, views.draw, views.export),
    *(grammars.compile, grammars.run_examples),
    *(models.train, models.evaluate, models.info),
):
    app.command("test" if command is grammars.run_examples else None)(command)
app.add_typer(trees.app, name="trees")


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"fstmorph {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Morphology in context: transducers propose forms, and a neural CRF chooses among them."""


def main() -> None:
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # torch's threads would spin, and crawl on a busy machine
    for library in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):  # numpy's gain little; --workers gains more
        os.environ.setdefault(library, "1")
    gc.set_threshold(COLLECTED_EVERY)
    atexit.register(gc.freeze)  # so that Python doesn't search all of numba for cycles as it exits
    # Ending by an exception, as Ctrl-C does, lets a half-written draft be removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with shown_warnings():
            app(prog_name="fstmorph")
    except FstmorphError as error:
        typer.echo(f"fstmorph: error: {error}", err=True)
        sys.exit(1)
