"""foma and hfst as independent judges, and the compiler run in this process."""

import shutil
import subprocess
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import pytest

from fstmorph.grammar.build import build
from fstmorph.grammar.project import Project

needs_foma = pytest.mark.skipif(not shutil.which("foma"), reason="foma isn't installed")
needs_hfst = pytest.mark.skipif(not shutil.which("hfst-xfst"), reason="hfst isn't installed")


def call(*command, stdin="", cwd=None, timeout=120):
    done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", cwd=cwd, timeout=timeout)
    return done.stdout


def compiled(*paths, **settings):
    """The transducer and the warnings."""
    warnings = []
    return build(Project.open(paths, **settings), warnings.append, lambda *_: None).transducer, warnings


def att_pairs(text):
    """The cheapest cost of each pair of strings in an AT&T machine that has no cycle."""
    arcs, finals = defaultdict(list), {}
    for cells in (line.split("\t") for line in text.splitlines() if line):
        if len(cells) > 2:
            read, written = (name.replace("@0@", "") for name in cells[2:4])
            arcs[cells[0]].append((cells[1], read, written, float(cells[4]) if cells[4:] else 0.0))
        else:
            finals[cells[0]] = float(cells[1]) if cells[1:] else 0.0
    pairs, seen, pending = {}, set(), [("0", "", "", 0.0)]
    while pending:
        state, upper, lower, cost = step = pending.pop()
        if step not in seen:
            seen.add(step)
            if state in finals:
                pairs[upper, lower] = min(pairs.get((upper, lower), 1e9), round(cost + finals[state], 3))
            pending += [(to, upper + read, lower + out, cost + weight) for to, read, out, weight in arcs[state]]
    return pairs


def by_foma(script, folder):
    """None if it fails."""
    Path(folder, "peer.att").unlink(missing_ok=True)
    Path(folder, "peer.foma").write_text(f"{script}\nwrite att > peer.att\n", "utf-8")
    with suppress(subprocess.TimeoutExpired):
        call("foma", "-q", "-f", "peer.foma", cwd=folder, timeout=20)
    return att_pairs(Path(folder, "peer.att").read_text("utf-8")) if Path(folder, "peer.att").exists() else None


def by_hfst(regex, folder):
    command = "hfst-regexp2fst -S -o peer.hfst && hfst-fst2txt peer.hfst && echo"
    text = call("sh", "-c", command, stdin=f"{regex};", cwd=folder)
    return att_pairs(text) if text else None
