"""foma's saved networks: gzipped text, with each network's symbols and then its arcs."""

import gzip
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from fstmorph.grammar.calculus.labels import EPS, IDENTITY_LABEL, UNKNOWN_LABEL
from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.machines.rows import Rows, imported
from fstmorph.runtime.errors import GrammarError, Place

HEADER = b"##foma-net"
NETWORK = re.compile(
    r"##foma-net 1\.0##\n##props##\n(.*?)\n.*?##sigma##\n(.*?)##states##\n(.*?)(?:##cmatrix##.*?)?##end##\n?", re.DOTALL
)
SYMBOL = re.compile(r"(\d+) (\n|[^\n]*)\n")


def read_foma(compilation: Compilation, path: Path, content: bytes) -> Iterator[tuple[str, Net]]:
    """Each network with its name. `content` is the file's, gzipped or not."""
    try:
        text = (content if content.startswith(HEADER) else gzip.decompress(content)).decode()
        offset = 0
        while offset < len(text) or not offset:
            if not (match := NETWORK.match(text, offset)):
                raise ValueError("a network is cut short")
            offset = match.end()
            yield match[1].split(" ", 12)[-1], _network(compilation, match[2], match[3])
    except (ValueError, LookupError, EOFError, OSError, zlib.error) as error:
        raise GrammarError(f"this isn't a whole foma network ({error}). Save it again.", Place(str(path))) from None


def _network(compilation: Compilation, sigma: str, states: str) -> Net:
    labels = {int(number): compilation.labels[name] for number, name in SYMBOL.findall(sigma) if int(number) > 2}
    labels |= {0: EPS, 1: UNKNOWN_LABEL, 2: IDENTITY_LABEL}
    rows = Rows()
    state = rows.state(0)
    for line in states.splitlines():
        numbers = list(map(int, line.split()))
        if len(numbers) > 3:  # a state's first line also has its number, and whether it is final
            state, *numbers, is_final = numbers
            if is_final == 1:
                rows.final(state)
        if numbers[-1] >= 0:
            rows.arc(state, numbers[-1], labels[numbers[0]], labels[numbers[-2]])
    return imported(rows.arcs(), labels.values())
