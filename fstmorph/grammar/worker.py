"""The process that compiles a grammar, run as `python -m fstmorph.grammar.worker FOLDER`.

FOLDER/task has a pickled `Project`, and a query if that is to be traced. The worker appends pickled events to
FOLDER/events, which `process` follows. There is a `Step` or a `GrammarWarning` for each one that occurs, and at the
end a `Compiled`, a `Trace` or an error.
"""

import ctypes
import gc
import pickle
import signal
import sys
from pathlib import Path

from fstmorph.runtime.errors import FstmorphError, Place

OBJECTS_PER_COLLECTION = 1_000_000  # a lexicon makes millions, and hardly any garbage that only the collector frees
PR_SET_PDEATHSIG = 1  # from <linux/prctl.h>: ask for a signal when the parent process dies


def main(folder: Path) -> None:
    """Compile the project in `folder`, and write the events there."""
    if sys.platform == "linux":  # OpenFst would go on for ever if the parent were killed
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    # These are slow to import, and the parent may be killed meanwhile.
    from fstmorph.grammar.build import build
    from fstmorph.grammar.compiled import Step

    project, request = pickle.loads((folder / "task").read_bytes())
    with (folder / "events").open("ab") as events:

        def send(event: object) -> None:
            pickle.dump(event, events)
            events.flush()

        def announce(description: str, place: Place) -> None:
            send(Step(description, place))

        try:
            if request is None:
                send(build(project, report=send, announce=announce))
            else:
                from fstmorph.grammar.tracing.running import trace

                send(trace(project, request, announce))
        except FstmorphError as error:
            send(error)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
