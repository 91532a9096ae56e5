"""The tools that we export to, run on an export.

Each runner takes the export's folder, a machine's name and some queries. It returns, for each query, the least cost of
each answer: `[{"cats": 0.0}]`.
"""

import re
import shutil
import subprocess
from collections import defaultdict
from typing import NamedTuple

import pytest

from tests.support.peers import att_pairs

COST_TOLERANCE = 2e-3  # `att_pairs` rounds to three decimals


def _if_installed(target, program):
    return pytest.param(
        target, marks=pytest.mark.skipif(not shutil.which(program), reason=f"{program} isn't installed")
    )


TARGETS = [
    _if_installed("openfst", "fstcompose"),
    _if_installed("foma", "flookup"),
    _if_installed("hfst", "hfst-lookup"),
    _if_installed("lttoolbox", "lt-comp"),
    "kaldi",
]


def shell(command, folder, stdin=""):
    """Run a command in a folder, and return what it prints. Every part of a pipeline must succeed."""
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


def least_costs(answers_with_costs):
    costs = {}
    for answer, cost in answers_with_costs:
        costs[answer] = min(cost, costs.get(answer, cost))
    return costs


def lookup(command, folder, queries):
    """Run a command that answers as flookup and hfst-lookup do, with a block of lines for each query."""
    *blocks, _ = shell(command, folder, _as_lines(queries)).split("\n\n")
    return [least_costs(_answers_in_block(block)) for block in blocks]


def _as_lines(texts):
    return "".join(f"{text}\n" for text in texts)


def _answers_in_block(block):
    for line in block.splitlines():
        _, answer, *weight = line.split("\t")
        if not answer.endswith("+?"):
            yield answer, float(weight[0]) if weight else 0.0


def foma(folder, name, queries):
    return lookup(f"flookup {name}.bin", folder, queries)


def hfst(folder, name, queries):
    return lookup(f"hfst-lookup -q {name}.hfst", folder, queries)


def openfst(folder, name, queries):
    """Compose one acceptor of all the queries with the machine, so that it is read once."""
    command = (
        "fstcompile --acceptor --isymbols=symbols.txt | fstarcsort --sort_type=olabel "
        f"| fstcompose - {name}.fst | fsttopsort | fstprint --isymbols=symbols.txt --osymbols=symbols.txt"
    )
    printed = shell(command, folder, _acceptor_text(folder / "symbols.txt", queries))
    costs_by_query = defaultdict(dict)
    for (query, answer), cost in att_pairs(printed.replace("<eps>", "@0@").replace("<space>", " ")).items():
        costs_by_query[query][answer] = cost
    return [costs_by_query[query] for query in queries]


def _acceptor_text(symbol_table, queries):
    """Return OpenFst's text for a path for each query, which is split into the table's longest symbols."""
    names = [line.split("\t")[0] for line in symbol_table.read_text("utf-8").splitlines()]
    longest_first = sorted((name for name in names if len(name) > 1), key=len, reverse=True)
    any_symbol = re.compile("|".join([*map(re.escape, longest_first), "."]))
    lines = []
    last_state = 0
    for query in queries:
        source = 0
        for symbol in any_symbol.findall(query):
            last_state += 1
            lines.append(f"{source} {last_state} {symbol.replace(' ', '<space>')}")
            source = last_state
        lines.append(last_state)
    return _as_lines(lines)


def in_angle_brackets(analysis):
    """Spell `cat+NOUN|Number=Plur` or `cat+N+Pl` as lttoolbox does."""
    lemma, *parts = re.split(r"[+|;](?=[A-Z0-9])", analysis)
    return lemma + "".join(f"<{part}>" for part in parts)


def lttoolbox(folder, name, queries):
    shell(f"lt-comp -H lr {name}.att {name}.bin", folder)
    escaped = [re.sub(r"[][{}^$/\\@]", r"\\\g<0>", query) for query in queries]
    if name == "analyzer":
        printed = shell(f"lt-proc -a -c -W {name}.bin", folder, _as_lines(escaped))
    else:
        units = [f"^{in_angle_brackets(query)}$" for query in escaped]
        printed = shell(f"lt-proc -g -c -W {name}.bin", folder, _as_lines(units))

    costs_by_query = []
    for query, line in zip(escaped, printed.splitlines(), strict=True):
        if name == "analyzer" and not line.startswith(f"^{query}/"):  # it took the query for several words
            costs_by_query.append({})
            continue
        answers = re.findall(r"/?(.+?)<W:([-\d.]+)>", line.removeprefix(f"^{query}/"))
        costs_by_query.append(least_costs((re.sub(r"\\(.)", r"\1", answer), float(cost)) for answer, cost in answers))
    return costs_by_query


def kaldi(folder, name, queries):
    kaldifst = pytest.importorskip("kaldifst")
    machine = kaldifst.StdVectorFst.read(str(folder / f"{name}.fst"))
    costs_by_query = []
    for query in queries:
        composed = kaldifst.compose(kaldifst.make_linear_acceptor(list(query.encode())), machine)
        pairs = att_pairs(_as_lines(map(_with_hexadecimal_output, composed.to_str().splitlines())))
        costs_by_query.append({bytes.fromhex(answer).decode(): cost for (_, answer), cost in pairs.items()})
    return costs_by_query


def _with_hexadecimal_output(line):
    """Turn a line that kaldifst prints into one of AT&T text that reads nothing, and writes its byte as two digits."""
    fields = line.split()
    is_final_state = len(fields) <= 2
    if is_final_state:
        return "\t".join(fields)
    source, target, _, byte, *weight = fields
    written = f"{int(byte):02x}" if int(byte) else "@0@"
    return "\t".join([source, target, "@0@", written, *weight])


RUNNERS = {"openfst": openfst, "foma": foma, "hfst": hfst, "lttoolbox": lttoolbox, "kaldi": kaldi}


class Difference(NamedTuple):
    query: str
    by_model: dict[str, float]
    by_tool: dict[str, float]


def differences(model, target, folder, name, queries):
    """Return the queries on which the tool and the model disagree, with both sides' answers."""
    different = []
    for query, by_tool in zip(queries, RUNNERS[target](folder, name, queries), strict=True):
        by_model = least_costs(_answers_of_model(model, target, name, query))
        if target == "foma":  # it has no weights
            by_model = dict.fromkeys(by_model, 0)
        if by_tool != pytest.approx(by_model, abs=COST_TOLERANCE):
            different.append(Difference(query, by_model, by_tool))
    return different


def _answers_of_model(model, target, name, query):
    """Return each answer that the machine of this name should give, with its cost."""
    if name == "tokenizer":
        return [(" ".join(model.tokenizer.words(query)), 0)]
    if name == "generator":
        return [(candidate.form, candidate.cost) for candidate in model.morphology.look_up_analysis(query)]
    spell = in_angle_brackets if target == "lttoolbox" else str
    return [(spell(candidate.analysis), candidate.cost) for candidate in model.lookup(query)]
