"""The `fstmorph` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import atexit
import gc
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from types import FrameType

import click

from fstmorph.cli.messages import shown_warnings, tell
from fstmorph.runtime.errors import FstmorphError
from fstmorph.runtime.extras import naming_extras
from fstmorph.runtime.guard import guarding_inputs
from fstmorph.runtime.version import __version__

# New objects between runs of the garbage collector. With Python's 700, a third of a short run went to the collector.
OBJECTS_PER_COLLECTION = 200_000
SIGNAL_STATUS = 128  # a shell adds this to a signal's number, for the status of a command that the signal ended

# Where each command is in this package, in the order that `--help` lists them.
COMMANDS = {
    "inflect": "inflecting:inflect",
    "reinflect": "analyzing:reinflect",
    "check": "checking:check",
    "analyze": "analyzing:analyze",
    "disambiguate": "disambiguating:disambiguate",
    "tokenize": "analyzing:tokenize",
    "paradigm": "words:paradigm",
    "lookup": "words:lookup",
    "lattice": "views:lattice",
    "draw": "views:draw",
    "export": "views:export",
    "init": "developing:init",
    "compile": "grammars:compile",
    "test": "grammars:run_examples",
    "trace": "developing:trace",
    "coverage": "developing:coverage",
    "diff": "developing:diff",
    "features": "disambiguating:features",
    "train": "models:train",
    "evaluate": "models:evaluate",
    "info": "models:info",
    "trees": "trees:group",
}


class _LazyGroup(click.Group):
    """Imports only the command that is run."""

    def list_commands(self, context: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        # After an unknown name, click looks among those that are loaded for one to suggest.
        for wanted in [name] if name in COMMANDS else COMMANDS:
            module, function = COMMANDS[wanted].split(":")
            self.add_command(getattr(import_module(f"{__name__}.{module}"), function))
        return super().get_command(context, name)

    def invoke(self, context: click.Context) -> None:
        try:
            super().invoke(context)
        except KeyboardInterrupt:  # click would end with the status of an error
            sys.exit(SIGNAL_STATUS + signal.SIGINT)


@click.group(cls=_LazyGroup)
@click.version_option(__version__, message="fstmorph %(version)s")
def app() -> None:
    """Morphology in context: transducers propose forms, and a neural CRF chooses among them."""


def main() -> None:
    """Run the command that the arguments name. An error that the user can mend becomes one message and status 1."""
    _tune_process()
    signal.signal(signal.SIGTERM, _exit_by_exception)
    try:
        with shown_warnings(), guarding_inputs(), naming_extras():
            # On Windows, click would play the shell with `*`, `~` and `$NAME`, even in quotes and in the user's text.
            app(prog_name="fstmorph", windows_expand_args=False)
    except FstmorphError as error:
        tell(f"error: {error}")
        sys.exit(1)


def run_and_exit() -> None:
    """Be the installed command: run `main`, and end the process without taking its objects apart one by one."""
    try:
        main()
    except SystemExit as ending:
        with suppress(OSError):  # Python's own exit reports what can't be written
            if isinstance(ending.code, int):
                atexit._run_exitfuncs()
                for stream in filter(None, (sys.stdout, sys.stderr)):
                    stream.flush()
                os._exit(ending.code)
        raise


def _tune_process() -> None:
    """Set the libraries' threads and the garbage collector for a command. A program that imports us decides itself."""
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # torch's threads would spin, and crawl on a busy machine
    for variable in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(variable, "1")  # numpy's threads gain little; --workers gains more
    gc.set_threshold(OBJECTS_PER_COLLECTION)


def _exit_by_exception(signal_number: int, _frame: FrameType | None) -> None:
    """End as Ctrl-C does, by an exception, which lets a half-written draft be removed."""
    sys.exit(SIGNAL_STATUS + signal_number)
