"""The tools that we export to, run on an export. Each gives a query's answers with their least costs."""

import re
import shutil
import subprocess
from collections import defaultdict

import pytest

from tests.support.peers import att_pairs

PROGRAMS = {"openfst": "fstcompose", "foma": "flookup", "hfst": "hfst-lookup", "lttoolbox": "lt-comp"}
TARGETS = [
    *(
        pytest.param(target, marks=pytest.mark.skipif(not shutil.which(program), reason=f"{program} isn't installed"))
        for target, program in PROGRAMS.items()
    ),
    "kaldi",
]


def shell(command, folder, stdin=""):
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=folder,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def cheapest(pairs):
    return dict(sorted(pairs, key=lambda pair: -pair[1]))


def lookup(command, folder, queries):
    blocks = shell(command, folder, "".join(f"{query}\n" for query in queries)).split("\n\n")[:-1]
    rows = [[[*line.split("\t"), 0] for line in block.splitlines()] for block in blocks]
    return [cheapest((row[1], float(row[2])) for row in own if not row[1].endswith("+?")) for own in rows]


def foma(folder, name, queries):
    return lookup(f"flookup {name}.bin", folder, queries)


def hfst(folder, name, queries):
    return lookup(f"hfst-lookup -q {name}.hfst", folder, queries)


def openfst(folder, name, queries, source="fst"):
    """All the queries are one acceptor, so that the machine is read once."""
    names = [line.split("\t")[0] for line in (folder / "symbols.txt").read_text("utf-8").splitlines()]
    split = re.compile(
        "|".join([*map(re.escape, sorted(filter(lambda name: len(name) > 1, names), key=len, reverse=True)), "."])
    ).findall
    lines, state = [], 0
    for query in queries:
        for at, symbol in enumerate(split(query)):
            lines.append(f"{state if at else 0} {(state := state + 1)} {symbol.replace(' ', '<space>')}\n")
        lines.append(f"{state}\n")
    tables = "--isymbols=symbols.txt --osymbols=symbols.txt"
    machine = f"{name}.fst" if source == "fst" else f"<(fstcompile {tables} {name}.att | fstarcsort)"
    command = f"fstcompile --acceptor --isymbols=symbols.txt | fstarcsort --sort_type=olabel | fstcompose - {machine}"
    text = shell(f"{command} | fsttopsort | fstprint {tables}", folder, "".join(lines))
    found = defaultdict(dict)
    for (query, answer), cost in att_pairs(text.replace("<eps>", "@0@").replace("<space>", " ")).items():
        found[query][answer] = cost
    return [found[query] for query in queries]


def in_angles(analysis):
    """`cat+NOUN|Number=Plur` or `cat+N+Pl` as lttoolbox spells it."""
    lemma, *parts = re.split(r"[+|;](?=[A-Z0-9])", analysis)
    return lemma + "".join(f"<{part}>" for part in parts)


def lttoolbox(folder, name, queries):
    shell(f"lt-comp -H lr {name}.att {name}.bin", folder)
    escaped = [re.sub(r"[][{}^$/\\@]", r"\\\g<0>", query) for query in queries]
    lines = escaped if name == "analyzer" else [f"^{in_angles(query)}$" for query in escaped]
    text = shell(f"lt-proc -{'a' if name == 'analyzer' else 'g'} -c -W {name}.bin", folder, "\n".join(lines) + "\n")
    found = []
    for query, line in zip(escaped, text.splitlines(), strict=True):
        whole = line.removeprefix(f"^{query}/") if line.startswith(f"^{query}/") or name != "analyzer" else ""
        pairs = re.findall(r"/?(.+?)<W:([-\d.]+)>", whole)
        found.append(cheapest((re.sub(r"\\(.)", r"\1", answer), float(cost)) for answer, cost in pairs))
    return found


def kaldi(folder, name, queries):
    kaldifst = pytest.importorskip("kaldifst")
    machine, found = kaldifst.StdVectorFst.read(str(folder / f"{name}.fst")), []
    for query in queries:
        composed = kaldifst.compose(kaldifst.make_linear_acceptor(list(query.encode())), machine)
        rows = [line.split() for line in composed.to_str().splitlines()]
        spelled = [
            [*row[:2], "@0@", f"{int(row[3]):02x}" if int(row[3]) else "@0@", *row[4:]] if row[3:] else row
            for row in rows
        ]
        pairs = att_pairs("".join("\t".join(row) + "\n" for row in spelled))
        found.append({bytes.fromhex(answer).decode(): cost for (_, answer), cost in pairs.items()})
    return found


RUNNERS = {"openfst": openfst, "foma": foma, "hfst": hfst, "lttoolbox": lttoolbox, "kaldi": kaldi}


def differences(model, target, folder, name, queries):
    """The queries on which the tool and the model disagree, with both sides' answers."""
    different = []
    for query, theirs in zip(queries, RUNNERS[target](folder, name, queries), strict=True):
        if name == "tokenizer":
            ours = [(" ".join(model.tokenizer.words(query)), 0)]
        elif name == "generator":
            ours = [(own.form, own.cost) for own in model.morphology.look_up_analysis(query)]
        else:
            ours = [
                (in_angles(own.analysis) if target == "lttoolbox" else own.analysis, own.cost)
                for own in model.lookup(query)
            ]
        expected = cheapest((answer, 0 if target == "foma" else cost) for answer, cost in ours)
        if theirs != pytest.approx(expected, abs=2e-3):
            different.append((query, expected, theirs))
    return different
