"""The `fstmorph` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import atexit
import gc
import os
import signal
import sys
from types import FrameType
from typing import Annotated

import typer

from fstmorph.cli import (
    analyzing,
    checking,
    developing,
    disambiguating,
    grammars,
    inflecting,
    models,
    trees,
    views,
    words,
)
from fstmorph.cli.messages import shown_warnings, tell
from fstmorph.runtime.errors import FstmorphError
from fstmorph.runtime.guard import guarding_inputs
from fstmorph.runtime.version import __version__

# New objects between runs of the garbage collector. With Python's 700, a third of a short run went to the collector.
OBJECTS_PER_COLLECTION = 200_000
SIGNAL_STATUS = 128  # a shell adds this to a signal's number, for the status of a command that the signal ended

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
# In the order that `--help` lists them.
app.command()(inflecting.inflect)
app.command()(analyzing.reinflect)
app.command()(checking.check)
app.command()(analyzing.analyze)
app.command()(disambiguating.disambiguate)
app.command()(analyzing.tokenize)
app.command()(words.paradigm)
app.command()(words.lookup)
app.command()(views.lattice)
app.command()(views.draw)
app.command()(views.export)
app.command()(developing.init)
app.command()(grammars.compile)
app.command("test")(grammars.run_examples)
app.command()(developing.trace)
app.command()(developing.coverage)
app.command()(developing.diff)
app.command()(disambiguating.features)
app.command()(models.train)
app.command()(models.evaluate)
app.command()(models.info)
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
    """Run the command that the arguments name. An error that the user can mend becomes one message and status 1."""
    _tune_process()
    signal.signal(signal.SIGTERM, _exit_by_exception)
    try:
        with shown_warnings(), guarding_inputs():
            # On Windows, Typer would play the shell with `*`, `~` and `$NAME`, even in quotes and in the user's text.
            app(prog_name="fstmorph", windows_expand_args=False)
    except FstmorphError as error:
        tell(f"error: {error}")
        sys.exit(1)


def _tune_process() -> None:
    """Set the libraries' threads and the garbage collector for a command. A program that imports us decides itself."""
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # torch's threads would spin, and crawl on a busy machine
    for variable in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(variable, "1")  # numpy's threads gain little; --workers gains more
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)  # so that Python doesn't search all of numba for cycles as it exits


def _exit_by_exception(signal_number: int, _frame: FrameType | None) -> None:
    """End as Ctrl-C does, by an exception, which lets a half-written draft be removed."""
    sys.exit(SIGNAL_STATUS + signal_number)
