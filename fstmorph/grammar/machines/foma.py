"""foma's saved networks: gzipped text, with each network's properties, its symbols and then its arcs.

A line under `##states##` leaves out the state if it is that of the line before, and the output if it is the input:

    state input output target is_final
    state input target is_final
    input output target
    input target

A state with no arcs has the target -1, and so has the line that ends the section.
"""

import gzip
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from fstmorph.grammar.calculus.labels import EPSILON_LABEL, IDENTITY_LABEL, UNKNOWN_LABEL
from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.machines.rows import ArcCollector, NamedNet, imported_net
from fstmorph.runtime.errors import GrammarError, Place

HEADER = b"##foma-net"
NETWORK = re.compile(
    r"##foma-net 1\.0##\n##props##\n(?P<properties>.*?)\n.*?"
    r"##sigma##\n(?P<symbols>.*?)##states##\n(?P<states>.*?)(?:##cmatrix##.*?)?##end##\n?",
    re.DOTALL,
)
SYMBOL = re.compile(r"(\d+) (\n|[^\n]*)\n")  # its number and its name, which may be a line feed
RESERVED_LABELS = {0: EPSILON_LABEL, 1: UNKNOWN_LABEL, 2: IDENTITY_LABEL}  # by foma's numbers for them
NUMBERS_BEFORE_NAME = 12  # on the line of properties
MOST_ARC_NUMBERS = 3  # a line with more also has a state's number, and whether it is final


def read_foma(compilation: Compilation, path: Path, content: bytes) -> Iterator[NamedNet]:
    """Yield the networks in `content`, which is that of the file at `path`, gzipped or not."""
    try:
        text = (content if content.startswith(HEADER) else gzip.decompress(content)).decode()
        offset = 0
        while offset == 0 or offset < len(text):  # there must be at least one
            sections = NETWORK.match(text, offset)
            if not sections:
                raise ValueError("a network is cut short")
            name = sections["properties"].split(" ", NUMBERS_BEFORE_NAME)[-1]
            yield NamedNet(name, _parse_network(compilation, sections["symbols"], sections["states"]))
            offset = sections.end()
    except (ValueError, LookupError, EOFError, OSError, zlib.error) as error:
        raise GrammarError(f"this isn't a whole foma network ({error}). Save it again.", Place(str(path))) from None


def _parse_network(compilation: Compilation, symbol_lines: str, state_lines: str) -> Net:
    """Return the network of a saved file's symbols and states. A line with no state goes on with the last one."""
    labels = dict(RESERVED_LABELS)
    for number, name in SYMBOL.findall(symbol_lines):
        if int(number) not in RESERVED_LABELS:
            labels[int(number)] = compilation.labels[name]

    collector = ArcCollector()
    state = 0
    collector.add_state(state)
    for line in state_lines.splitlines():
        numbers = list(map(int, line.split()))
        if len(numbers) > MOST_ARC_NUMBERS:
            state, *numbers, is_final = numbers
            if is_final == 1:
                collector.set_final(state)
        target = numbers[-1]
        if target >= 0:
            input_label = labels[numbers[0]]
            output_label = labels[numbers[-2]]  # the input again, if the line has no output
            collector.add_arc(state, target, input_label, output_label)
    return imported_net(collector.arcs(), labels.values())
