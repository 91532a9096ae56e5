"""foma and hfst as independent judges, and the compiler run in this process."""

import shutil
import subprocess
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pytest

from fstmorph.fst import Transducer
from fstmorph.grammar.build import build
from fstmorph.grammar.project import Project

needs_foma = pytest.mark.skipif(not shutil.which("foma"), reason="foma isn't installed")
needs_hfst = pytest.mark.skipif(not shutil.which("hfst-xfst"), reason="hfst isn't installed")


class CompiledGrammar(NamedTuple):
    transducer: Transducer
    warnings: list  # the notices too


def call(*command, stdin="", cwd=None, timeout=120):
    """Run a program and return what it prints, whatever its exit status."""
    process = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", cwd=cwd, timeout=timeout)
    return process.stdout


def compiled(*paths, **settings):
    """Compile a grammar in this process, which is much quicker than starting a worker."""
    warnings = []
    result = build(Project.open(paths, **settings), report=warnings.append, announce=lambda *_: None)
    return CompiledGrammar(result.transducer, warnings)


def _parse_att(text):
    """Return an AT&T machine's arcs by their source states, and the costs of its final states."""
    arcs = defaultdict(list)
    final_costs = {}
    for line in filter(None, text.splitlines()):
        cells = line.split("\t")
        if len(cells) > 2:
            source, target, upper, lower, *rest = cells
            weight = float(rest[0]) if rest else 0.0
            arcs[source].append((target, upper.replace("@0@", ""), lower.replace("@0@", ""), weight))
        else:
            state, *rest = cells
            final_costs[state] = float(rest[0]) if rest else 0.0
    return arcs, final_costs


def att_pairs(text):
    """Return the cheapest cost of each pair of strings in an AT&T machine that has no cycle."""
    arcs, final_costs = _parse_att(text)
    costs = {}
    seen = set()
    pending = [("0", "", "", 0.0)]
    while pending:
        path = pending.pop()
        if path in seen:
            continue
        seen.add(path)
        state, upper, lower, cost = path
        if state in final_costs:
            total = round(cost + final_costs[state], 3)
            costs[upper, lower] = min(total, costs.get((upper, lower), total))
        for target, arc_upper, arc_lower, weight in arcs[state]:
            pending.append((target, upper + arc_upper, lower + arc_lower, cost + weight))
    return costs


def by_foma(script, folder):
    """Return the `att_pairs` of the network that foma makes of a script, or None if it fails."""
    att_file = Path(folder, "peer.att")
    att_file.unlink(missing_ok=True)
    Path(folder, "peer.foma").write_text(f"{script}\nwrite att > peer.att\n", "utf-8")
    with suppress(subprocess.TimeoutExpired):
        call("foma", "-q", "-f", "peer.foma", cwd=folder, timeout=20)
    return att_pairs(att_file.read_text("utf-8")) if att_file.exists() else None


def by_hfst(regex, folder):
    """Return the `att_pairs` of the network that hfst makes of an expression, or None if it fails."""
    # The `echo` tells an empty network from a failure.
    command = "hfst-regexp2fst -S -o peer.hfst && hfst-fst2txt peer.hfst && echo"
    text = call("sh", "-c", command, stdin=f"{regex};", cwd=folder)
    return att_pairs(text) if text else None
