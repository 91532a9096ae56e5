"""Stamps, which record how each output of a many-file job was made.

A stamp answers two questions. Is the output finished, so that it can be kept? And is it as a job left it, so that it
may be replaced? Files are compared by checksum, since a copy gets a new time and an edit may keep both size and time.
"""

import json
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fstmorph.cli.jobs.tally import Tally
from fstmorph.runtime.files import checksum_of_file, replacing

UNREADABLE = (OSError, ValueError, KeyError, TypeError)  # what reading a missing or damaged stamp may raise


class Stamp(NamedTuple):
    """The making of one output. All but the tally are checksums.

    A stamp is written just before its output takes its place. It names the output before that one too, so that a run
    that is killed between the two steps leaves no file that looks like the user's.

    Attributes:
        job: Of the job's identity.
        source: Of the input.
        output: Of the output.
        replaced: Of the file that the output replaces, if a job wrote that. Otherwise this is None.
        tally: What the job counted in this file.
    """

    job: str
    source: str
    output: str
    replaced: str | None
    tally: Tally

    @staticmethod
    def read(path: Path) -> "Stamp | None":
        """Read a stamp, or return None if there is none that can be read."""
        with suppress(*UNREADABLE):
            facts = json.loads(path.read_bytes())
            tally = Tally(Counter(facts["counts"]), facts["unknown_features"], facts["problems"])
            return Stamp(facts["job"], facts["source"], facts["output"], facts["replaced"], tally)
        return None

    def write(self, path: Path, drafts: Path) -> None:
        facts = {
            "job": self.job,
            "source": self.source,
            "output": self.output,
            "replaced": self.replaced,
            "counts": self.tally.counts,
            "unknown_features": self.tally.unknown_features,
            "problems": self.tally.problems,
        }
        with replacing(path, drafts) as stream:
            stream.write(json.dumps(facts).encode())


def checksum_if_ours(output: Path, stamp_path: Path) -> str | None:
    """Return the checksum of a file that a job wrote and that nobody has changed since. For any other, return None."""
    with suppress(*UNREADABLE):
        if stamp := Stamp.read(stamp_path):
            checksum = checksum_of_file(output)
            return checksum if checksum in (stamp.output, stamp.replaced) else None
        # The stamps of version 0.3 have the output's size and time, and no checksum.
        _, _, size_and_time = json.loads(stamp_path.read_bytes())["made_of"]
        status = output.stat()
        if size_and_time == [status.st_size, status.st_mtime_ns]:
            return checksum_of_file(output)
    return None
