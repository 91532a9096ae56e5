"""Each tool's files, the commands that use them, and what it can't hold."""

import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fstmorph.context.scorers.hmm.scorer import HmmScorer
from fstmorph.exporting import formats
from fstmorph.exporting.target import Target
from fstmorph.exporting.workspace import respelled
from fstmorph.fst import Symbols, Transducer, openfst
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.symbols import SPECIAL
from fstmorph.grammar.calculus.net import relabeled
from fstmorph.grammar.machines.rows import openfst_name
from fstmorph.runtime.errors import OutputError

Machines = Mapping[str, Transducer]
Examples = Mapping[str, list[str]]  # an input of each machine, as symbols
CLOSED = "It has no symbol for any other character, so a word with one outside the alphabet below gets no answer."
NO_FLAGS = "It has no flag diacritics. Their effect is compiled into the states."


class Usage(NamedTuple):
    commands: list[str]
    limits: list[str]


def for_openfst(folder: Path, machines: Machines, examples: Examples) -> Usage:
    symbols = Symbols(name for transducer in machines.values() for name in transducer.symbols.names)
    labels = {name: label for label, name in enumerate(["", *symbols.names[len(SPECIAL) :]])}
    names = [openfst.EPSILON_NAME, *map(openfst_name, list(labels)[1:])]
    (folder / "symbols.txt").write_bytes("".join(f"{name}\t{label}\n" for label, name in enumerate(names)).encode())
    commands, tables = [], "--isymbols=symbols.txt --osymbols=symbols.txt"
    with formats.archive(folder / "model.far") as archive:
        for name, transducer in sorted(machines.items()):
            arcs = _numbered(transducer, labels)
            archive[name] = fst = formats.with_symbols(arcs, names)
            (folder / f"{name}.fst").write_bytes(fst.write_to_string())
            (folder / f"{name}.att").write_bytes(formats.att(arcs, names))
            commands.append(_best_path(examples[name], "symbols.txt", name))
    commands += [f"fstcompile {tables} generator.att | fstinfo", "farinfo model.far"]
    return Usage(commands, [CLOSED, NO_FLAGS, "A space is the symbol `<space>`."])


def for_foma(folder: Path, machines: Machines, examples: Examples) -> Usage:
    for name, transducer in machines.items():
        (folder / f"{name}.att").write_bytes(formats.att(transducer.arcs, _att_names(transducer, False), False))
        (folder / f"{name}.bin").write_bytes(formats.foma_binary(transducer.inverse, name))
    commands = [f"{_echo(examples[name])} | flookup {name}.bin" for name in machines]
    script = shlex.join(["-e", "read att generator.att", "-e", f"down {''.join(examples['generator'])}"])
    sides = "flookup reads the lower side, so that is a .bin file's input. In an .att file the input is the upper side."
    return Usage([*commands, f"foma -q {script} -s"], ["It has no weights, so the answers aren't ranked.", sides])


def for_hfst(folder: Path, machines: Machines, examples: Examples) -> Usage:
    for name, transducer in machines.items():
        (folder / f"{name}.att").write_bytes(formats.att(transducer.arcs, _att_names(transducer, True)))
        (folder / f"{name}.hfst").write_bytes(formats.hfst_binary(transducer, name))
    commands = [f"{_echo(examples[name])} | hfst-lookup -q {name}.hfst" for name in machines]
    return Usage([*commands, "hfst-txt2fst analyzer.att | hfst-fst2fst -w -o analyzer.hfstol"], [])


def for_lttoolbox(folder: Path, machines: Machines, examples: Examples) -> Usage:
    commands = []
    for name, transducer in machines.items():
        spelled = respelled(transducer, _in_angle_brackets)
        (folder / f"{name}.att").write_bytes(formats.att(spelled.arcs, _att_names(spelled, True)))
        text = "".join(
            f"\\{own}" if own in "[]{}^$/\\@<>" else "".join(_in_angle_brackets(own)) for own in examples[name]
        )
        query, mode = (text, "-a") if name == "analyzer" else (f"^{text}$", "-g")
        commands += [f"lt-comp -H lr {name}.att {name}.bin", f"{_echo([query])} | lt-proc {mode} -c -W {name}.bin"]
    tags = "Each part of a tag is a symbol in angle brackets."
    words = "lt-proc finds words by longest match, so the analyzer guesses only those of letters, digits and hyphens."
    return Usage(commands, [CLOSED, NO_FLAGS, tags, words])


def for_kaldi(folder: Path, machines: Machines, examples: Examples) -> Usage:
    """Its machines come with a symbol for each byte."""
    for name, transducer in machines.items():
        arcs = _numbered(transducer, {chr(byte): byte for byte in range(256)})
        (folder / f"{name}.fst").write_bytes(openfst.to_bytes(arcs))
    code = "import sys, kaldifst; print(kaldifst.TextNormalizer(sys.argv[1])(sys.argv[2]))"
    commands = [shlex.join(["python", "-c", code, f"{name}.fst", "".join(examples[name])]) for name in machines]
    limits = ["Labels are bytes of UTF-8, and a tag is spelled out.", "TextNormalizer gives only the best answer."]
    return Usage(commands, [CLOSED, NO_FLAGS, *limits])


def for_tagger(folder: Path, scorer: HmmScorer, words: list[str]) -> Usage:
    arcs, *sides = scorer.to_arcs()
    fst = openfst.to_fst(arcs)
    for name, symbols, attach in zip(
        ("words", "tags"), sides, (fst.set_input_symbols, fst.set_output_symbols), strict=True
    ):
        names = [openfst.EPSILON_NAME, *map(openfst_name, symbols)]
        (folder / f"tagger-{name}.txt").write_bytes(
            "".join(f"{own}\t{label}\n" for label, own in enumerate(names)).encode()
        )
        attach(formats.symbol_table(names))
    (folder / "tagger.fst").write_bytes(fst.write_to_string())
    unseen = (
        "tagger.fst reads words and writes tags. For a word that tagger-words.txt lacks, take the first that it has "
        "of: the word in lower case; `<S:-ending>`, for its last four to one letters; `<S:word>`; `<any:word>`. S is 0 "
        "for a word with a digit, a period for one with no letter, Aa for one with a capital first, and else a."
    )
    return Usage([_best_path(scorer.symbols(words), "tagger-words.txt", "tagger")], [unseen])


def _best_path(symbols: list[str], table: str, name: str) -> str:
    steps = [f"{at} {at + 1} {openfst_name(own)}" for at, own in enumerate(symbols)]
    return (
        f"printf '%s\\n' {shlex.join([*steps, str(len(steps))])} | fstcompile --acceptor --isymbols={table} "
        f"--keep_isymbols | fstcompose - {name}.fst | fstshortestpath | fsttopsort | fstprint"
    )


WRITERS = {
    Target.OPENFST: for_openfst,
    Target.FOMA: for_foma,
    Target.HFST: for_hfst,
    Target.LTTOOLBOX: for_lttoolbox,
    Target.KALDI: for_kaldi,
}


def _numbered(transducer: Transducer, labels: Mapping[str, int]) -> Arcs:
    numbers, arcs = np.array([labels.get(name, 0) for name in transducer.symbols.names]), transducer.arcs
    return relabeled(arcs, numbers[arcs.inputs], numbers[arcs.outputs])


def _att_names(transducer: Transducer, escapes_spaces: bool) -> list[str]:
    names = ["@0@", *transducer.symbols.names[1:]]
    if escapes_spaces:
        names = [name.replace(" ", "@_SPACE_@").replace("\t", "@_TAB_@") for name in names]
    if odd := [name for name in names[1:] if name == "@0@" or re.search("[\0\t\n\r]", name)]:
        raise OutputError(f"this tool's files can't hold the symbol {odd[0]!r}. Export for openfst.")
    return names


def _in_angle_brackets(name: str) -> list[str]:
    if len(name) == 1 or name.isalpha():
        return list(name)
    return [f"<{re.sub('[<>]', '_', part)}>" for part in re.split("[|;]", name.strip("+<>[]{}^") or name)]


def _echo(symbols: list[str]) -> str:
    return f"printf '%s\\n' {shlex.quote(''.join(symbols))}"
