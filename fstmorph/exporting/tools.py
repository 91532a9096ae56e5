"""Each tool's files. Every writer here puts them into a folder, and returns what the README should say of them."""

import re
import shlex
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from fstmorph.context.scorers.hmm.scorer import HmmScorer
from fstmorph.exporting import formats
from fstmorph.exporting.operations import respelled
from fstmorph.exporting.readme import Usage
from fstmorph.exporting.target import Target
from fstmorph.fst import EPSILON_NAME, Symbols, Transducer, openfst
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.openfst import OPENFST_EPSILON_NAME
from fstmorph.fst.symbols import EPSILON_LABEL, SPECIAL
from fstmorph.grammar.calculus.net import relabeled
from fstmorph.grammar.machines.rows import openfst_name
from fstmorph.runtime.errors import OutputError

Machines = Mapping[str, Transducer]  # by the name of their files
Examples = Mapping[str, list[str]]  # an input of each machine, as symbols

ATT_EPSILON_NAME = "@0@"  # to foma, HFST and lttoolbox, `<eps>` would be an ordinary symbol
LTTOOLBOX_RESERVED = "[]{}^$/\\@<>"  # in lt-proc's input, each needs a backslash
BYTE_LABELS = {chr(byte): byte for byte in range(256)}  # each byte is its own label

CLOSED = "It has no symbol for any other character, so a word with one outside the alphabet below gets no answer."
NO_FLAGS = "It has no flag diacritics. Their effect is compiled into the states."


def for_openfst(folder: Path, machines: Machines, examples: Examples) -> Usage:
    """Write each machine as a binary and as text, all of them as an archive, and the symbol table that they share."""
    all_symbols = Symbols(name for transducer in machines.values() for name in transducer.symbols.names)
    ordinary_symbols = all_symbols.names[len(SPECIAL) :]
    labels = {symbol: label for label, symbol in enumerate([EPSILON_NAME, *ordinary_symbols])}
    names = [OPENFST_EPSILON_NAME, *map(openfst_name, ordinary_symbols)]
    (folder / "symbols.txt").write_bytes(formats.symbol_table_text(names))
    commands = []
    with formats.archive(folder / "model.far") as archive:
        for name, transducer in sorted(machines.items()):
            arcs = _with_labels(transducer, labels)
            fst = formats.with_symbols(arcs, names)
            archive[name] = fst
            (folder / f"{name}.fst").write_bytes(fst.write_to_string())
            (folder / f"{name}.att").write_bytes(formats.att(arcs, names))
            commands.append(_best_path_command(examples[name], "symbols.txt", name))
    commands.append("fstcompile --isymbols=symbols.txt --osymbols=symbols.txt generator.att | fstinfo")
    commands.append("farinfo model.far")
    return Usage(commands, [CLOSED, NO_FLAGS, "A space is the symbol `<space>`."])


def for_foma(folder: Path, machines: Machines, examples: Examples) -> Usage:
    """Write each machine as text, and as a binary that is inverted, since flookup applies one upward."""
    commands = []
    for name, transducer in machines.items():
        names = _att_names(transducer, escapes_spaces=False)
        (folder / f"{name}.att").write_bytes(formats.att(transducer.arcs, names, weighted=False))
        (folder / f"{name}.bin").write_bytes(formats.foma_binary(transducer.inverse, name))
        commands.append(f"{_print_command(examples[name])} | flookup {name}.bin")
    analysis = "".join(examples["generator"])
    commands.append(shlex.join(["foma", "-q", "-e", "read att generator.att", "-e", f"down {analysis}", "-s"]))
    notes = [
        "It has no weights, so the answers aren't ranked.",
        "flookup reads the lower side, so that is a .bin file's input. In an .att file the input is the upper side.",
    ]
    return Usage(commands, notes)


def for_hfst(folder: Path, machines: Machines, examples: Examples) -> Usage:
    """Write each machine as text and as a binary."""
    commands = []
    for name, transducer in machines.items():
        names = _att_names(transducer, escapes_spaces=True)
        (folder / f"{name}.att").write_bytes(formats.att(transducer.arcs, names))
        (folder / f"{name}.hfst").write_bytes(formats.hfst_binary(transducer, name))
        commands.append(f"{_print_command(examples[name])} | hfst-lookup -q {name}.hfst")
    commands.append("hfst-txt2fst analyzer.att | hfst-fst2fst -w -o analyzer.hfstol")
    return Usage(commands, [])


def for_lttoolbox(folder: Path, machines: Machines, examples: Examples) -> Usage:
    """Write each machine as text for lt-comp, with tags as Apertium spells them."""
    commands = []
    for name, transducer in machines.items():
        spelled = respelled(transducer, _apertium_symbols)
        names = _att_names(spelled, escapes_spaces=True)
        (folder / f"{name}.att").write_bytes(formats.att(spelled.arcs, names))
        commands.append(f"lt-comp -H lr {name}.att {name}.bin")
        query = [_in_apertium_stream(symbol) for symbol in examples[name]]
        if name == "analyzer":
            commands.append(f"{_print_command(query)} | lt-proc -a -c -W {name}.bin")
        else:
            commands.append(f"{_print_command(['^', *query, '$'])} | lt-proc -g -c -W {name}.bin")
    notes = [
        CLOSED,
        NO_FLAGS,
        "Each part of a tag is a symbol in angle brackets.",
        "lt-proc finds words by longest match, so the analyzer guesses only those of letters, digits and hyphens.",
    ]
    return Usage(commands, notes)


def for_kaldi(folder: Path, machines: Machines, examples: Examples) -> Usage:
    """Write each machine as a binary whose labels are bytes. The machines must come from `in_bytes`."""
    code = "import sys, kaldifst; print(kaldifst.TextNormalizer(sys.argv[1])(sys.argv[2]))"
    commands = []
    for name, transducer in machines.items():
        (folder / f"{name}.fst").write_bytes(openfst.to_bytes(_with_labels(transducer, BYTE_LABELS)))
        commands.append(shlex.join(["python", "-c", code, f"{name}.fst", "".join(examples[name])]))
    notes = [
        CLOSED,
        NO_FLAGS,
        "Labels are bytes of UTF-8, and a tag is spelled out.",
        "TextNormalizer gives only the best answer.",
    ]
    return Usage(commands, notes)


WRITERS = {
    Target.OPENFST: for_openfst,
    Target.FOMA: for_foma,
    Target.HFST: for_hfst,
    Target.LTTOOLBOX: for_lttoolbox,
    Target.KALDI: for_kaldi,
}


def write_tagger(folder: Path, hmm: HmmScorer, example_words: list[str]) -> Usage:
    """Write an HMM as an OpenFst transducer from words to tags, with a symbol table for each side."""
    arcs, words, tags = hmm.to_arcs()
    word_names = [OPENFST_EPSILON_NAME, *map(openfst_name, words)]
    tag_names = [OPENFST_EPSILON_NAME, *map(openfst_name, tags)]
    (folder / "tagger-words.txt").write_bytes(formats.symbol_table_text(word_names))
    (folder / "tagger-tags.txt").write_bytes(formats.symbol_table_text(tag_names))
    fst = openfst.to_fst(arcs)
    fst.set_input_symbols(formats.symbol_table(word_names))
    fst.set_output_symbols(formats.symbol_table(tag_names))
    (folder / "tagger.fst").write_bytes(fst.write_to_string())
    unseen_words = (
        "tagger.fst reads words and writes tags. For a word that tagger-words.txt lacks, take the first that it has "
        "of: the word in lower case; `<S:-ending>`, for its last four to one letters; `<S:word>`; `<any:word>`. S is 0 "
        "for a word with a digit, a period for one with no letter, Aa for one with a capital first, and else a."
    )
    return Usage([_best_path_command(hmm.symbols(example_words), "tagger-words.txt", "tagger")], [unseen_words])


def _with_labels(transducer: Transducer, labels: Mapping[str, int]) -> Arcs:
    """Return the arcs with these labels for their symbols. The special symbols, which have none, become epsilon."""
    new_labels = np.array([labels.get(name, EPSILON_LABEL) for name in transducer.symbols.names])
    arcs = transducer.arcs
    return relabeled(arcs, new_labels[arcs.inputs], new_labels[arcs.outputs])


def _att_names(transducer: Transducer, escapes_spaces: bool) -> list[str]:
    """Return each label's spelling in AT&T text, or raise an `OutputError` if one has none."""
    names = [ATT_EPSILON_NAME]
    for name in transducer.symbols.names[EPSILON_LABEL + 1 :]:
        if escapes_spaces:
            name = name.replace(" ", "@_SPACE_@").replace("\t", "@_TAB_@")
        if name == ATT_EPSILON_NAME or re.search("[\0\t\n\r]", name):
            raise OutputError(f"this tool's files can't hold the symbol {name!r}. Export for openfst.")
        names.append(name)
    return names


def _apertium_symbols(symbol: str) -> list[str]:
    """Split a symbol as Apertium would have it: `+NOUN|Number=Plur` is `<NOUN>` and `<Number=Plur>`, `ch` letters."""
    if len(symbol) == 1 or symbol.isalpha():
        return list(symbol)
    tag = symbol.strip("+<>[]{}^") or symbol
    parts = re.split("[|;]", re.sub("[<>]", "_", tag))
    return [f"<{part}>" for part in parts]


def _in_apertium_stream(symbol: str) -> str:
    """Return a symbol as it is typed for lt-proc."""
    if symbol in LTTOOLBOX_RESERVED:
        return f"\\{symbol}"
    return "".join(_apertium_symbols(symbol))


def _print_command(symbols: list[str]) -> str:
    """Return a shell command that prints these symbols as a line."""
    return f"printf '%s\\n' {shlex.quote(''.join(symbols))}"


def _best_path_command(symbols: list[str], table: str, machine: str) -> str:
    """Return a shell command with which OpenFst's tools print a machine's best path for these symbols."""
    arc_lines = [f"{state} {state + 1} {openfst_name(symbol)}" for state, symbol in enumerate(symbols)]
    final_line = str(len(symbols))
    return (
        f"printf '%s\\n' {shlex.join([*arc_lines, final_line])} | fstcompile --acceptor --isymbols={table} "
        f"--keep_isymbols | fstcompose - {machine}.fst | fstshortestpath | fsttopsort | fstprint"
    )
