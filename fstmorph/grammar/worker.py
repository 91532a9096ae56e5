"""The process that compiles a grammar. It appends each event to a file, which the process that started it follows."""

import ctypes
import pickle
import signal
import sys
from pathlib import Path

from fstmorph.runtime.errors import FstmorphError

PR_SET_PDEATHSIG = 1


def main(folder: Path) -> None:
    if sys.platform == "linux":  # OpenFst would go on for ever if the other process were killed
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    from fstmorph.grammar.build import build

    with (folder / "events").open("ab") as events:

        def send(event: object) -> None:
            pickle.dump(event, events)
            events.flush()

        try:
            send(build(pickle.loads((folder / "project").read_bytes()), send, lambda *step: send(step)))
        except FstmorphError as error:
            send(error)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
