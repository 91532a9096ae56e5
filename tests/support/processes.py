"""The command in a separate process, for tests of pipes, signals and workers."""

import select
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

COMMAND = [sys.executable, "-m", "fstmorph"]
PATIENCE_SECONDS = 120  # only so that a test that fails doesn't hang
# More than a pipe holds, so that writing it returns only once the command is at work.
MANY_QUERIES = b"cats\n" * 30_000
WORKER_COUNTS = [1, pytest.param(2, marks=pytest.mark.slow)]


@contextmanager
def started(*arguments, **options):
    """Start the command with unbuffered pipes, and kill it when the block ends. The options are `Popen`'s."""
    options = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | options
    with subprocess.Popen([*COMMAND, *map(str, arguments)], bufsize=0, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def ask(process, question, ending):
    """Write to a process, leave its input open, and return its output once that has this ending."""
    process.stdin.write(question.encode())
    answer = b""
    while not answer.endswith(ending.encode()):
        readable, _, _ = select.select([process.stdout], [], [], PATIENCE_SECONDS)
        assert readable, answer
        more = process.stdout.read(1 << 16)
        assert more, answer
        answer += more
    return answer.decode()


def heed_interrupts():
    """Let Ctrl-C end this process. A shell makes its background jobs ignore it, and their children inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
