"""foma and hfst as independent judges, and the compiler run in this process."""

import math
import shutil
import subprocess
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pytest
import pywrapfst

from fstmorph.fst import Transducer
from fstmorph.grammar.build import build
from fstmorph.grammar.project import Project


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} isn't installed")


needs_foma = needs("foma")
needs_hfst = needs("hfst-xfst")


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


def att_pairs(text, max_length=math.inf):
    """Return the cheapest cost of each pair of strings in an AT&T machine. One with a cycle needs `max_length`."""
    arcs, final_costs = _parse_att(text)
    costs = {}
    seen = set()
    pending = [("0", "", "", 0.0)]
    while pending:
        path = pending.pop()
        state, upper, lower, cost = path
        if path in seen or max(len(upper), len(lower)) > max_length:
            continue
        seen.add(path)
        if state in final_costs:
            total = round(cost + final_costs[state], 3)
            costs[upper, lower] = min(total, costs.get((upper, lower), total))
        for target, arc_upper, arc_lower, weight in arcs[state]:
            pending.append((target, upper + arc_upper, lower + arc_lower, cost + weight))
    return costs


def have_same_paths(first, second):
    """Tell by OpenFst whether two AT&T machines have the same strings of symbol pairs, weights aside."""
    numbers = {("", ""): 0}

    def acceptor(text):
        arcs, final_costs = _parse_att(text.replace("@_SPACE_@", " "))
        fst = pywrapfst.VectorFst()
        states = defaultdict(fst.add_state)
        fst.set_start(states["0"])
        for source, leaving in arcs.items():
            for target, upper, lower, _ in leaving:
                label = numbers.setdefault((upper, lower), len(numbers))
                fst.add_arc(states[source], pywrapfst.Arc(label, label, 0, states[target]))
        for state in final_costs:
            fst.set_final(states[state])
        return pywrapfst.determinize(fst.rmepsilon())

    return pywrapfst.equivalent(acceptor(first), acceptor(second))


def att_of(transducer):
    """Return one of our transducers as AT&T text."""
    arcs = transducer.arcs
    names = [name or "@0@" for name in transducer.symbols.names]
    columns = zip(arcs.sources(), arcs.targets, arcs.inputs, arcs.outputs, arcs.weights, strict=True)
    lines = [f"{source}\t{target}\t{names[up]}\t{names[low]}\t{cost}" for source, target, up, low, cost in columns]
    lines += [f"{state}\t{cost}" for state, cost in enumerate(arcs.finals) if cost < math.inf]
    return "\n".join(lines)


def att_by_foma(command, folder):
    """Return the AT&T text of what foma makes of a command, or None if it fails or reports a syntax error."""
    att_file = Path(folder, "peer.att")
    att_file.unlink(missing_ok=True)
    Path(folder, "peer.foma").write_text(f"{command}\nwrite att > peer.att\n", "utf-8")
    output = call("sh", "-c", "foma -f peer.foma 2>&1 | tr -cd ' -~'", cwd=folder)  # it may print half a letter
    if "syntax error" in output.lower() or not att_file.exists():
        return None
    return att_file.read_text("utf-8")


def att_by_hfst(command, folder):
    """Return the AT&T text of what one of hfst's compilers makes, or None if it fails."""
    # The `echo` tells an empty network from a failure.
    text = call("sh", "-c", f"{command} -o peer.hfst >/dev/null 2>&1 && hfst-fst2txt peer.hfst && echo", cwd=folder)
    return text.replace("@_SPACE_@", " ") or None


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
