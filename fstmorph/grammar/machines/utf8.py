"""Turning a machine over the bytes of UTF-8 into one over characters.

Pynini and Thrax use bytes by default, so `ä` is the two arcs 0xC3 and 0xA4. Taken as code points, those are `Ã¤`. If
every path spells UTF-8, the machine is composed on both sides with an encoder that maps `ä` to `Ã¤`.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count, islice, pairwise

import pywrapfst

from fstmorph.fst.arcs import Arcs
from fstmorph.fst.openfst import from_fst
from fstmorph.grammar.calculus.labels import EPSILON_LABEL, FIRST_CHARACTER
from fstmorph.grammar.calculus.net import Net, graph
from fstmorph.grammar.calculus.operators import lower, minus, star, upper
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.project import LabelType

MAX_CHARACTERS = 30_000  # past this a machine is taken to accept any character, and stays over bytes; a judgement
FIRST_HIGH_BYTE = 0x80  # the first past ASCII
LAST_BYTE = 0xFF
HIGH_BYTE_LABELS = range(FIRST_CHARACTER + FIRST_HIGH_BYTE, FIRST_CHARACTER + LAST_BYTE + 1)
# UTF-8 spells a character past ASCII as a lead byte, which gives the length, and then continuation bytes.
LEAD_BYTES = range(0xC2, 0xF5)
FIRST_LEAD_OF_THREE = 0xE0  # from here on, a lead byte starts a character of three bytes
FIRST_LEAD_OF_FOUR = 0xF0  # and from here on, one of four
CONTINUATION_BYTES = range(0x80, 0xC0)


def decode_bytes(compilation: Compilation, net: Net, high_bytes: set[int]) -> Net:
    """Return a network over characters, if all the paths of `net` spell UTF-8.

    Otherwise `net` is returned as it is. It has the code points of Latin-1, or it really is over bytes, as a rule for
    any byte is. Then `compilation.reads_bytes` is set. `high_bytes` are the numbers past ASCII on its arcs.
    """
    sides = [upper(net), lower(net)]
    spellings: set[bytes] = set()
    for side in sides:
        spellings.update(islice(_multibyte_spellings(side.arcs), MAX_CHARACTERS))
    if len(spellings) >= MAX_CHARACTERS:
        compilation.reads_bytes = True
        return net

    encoder = _encoder(compilation, net, spellings)
    if all(minus(side, lower(encoder)).is_empty for side in sides):
        characters_to_bytes = pywrapfst.compose(encoder.fst, net.fst).arcsort("olabel")
        decoder = encoder.fst.copy().invert()
        return Net.from_arcs(from_fst(pywrapfst.compose(characters_to_bytes, decoder)))

    bytes_in_characters = set(b"".join(spellings))
    if compilation.project.labels == LabelType.BYTES or high_bytes <= bytes_in_characters:
        compilation.reads_bytes = True
    return net


def _multibyte_spellings(arcs: Arcs) -> Iterator[bytes]:
    """Yield the UTF-8 of each character past ASCII that lies on some path of an acceptor."""
    steps = _high_byte_steps(arcs)
    pending = [(b"", set(steps))]  # a character's first bytes, and the states that they lead to
    while pending:
        prefix, states = pending.pop()
        if prefix and len(prefix) == _spelling_length(prefix[0]):
            if prefix.decode(errors="ignore"):  # it is neither a surrogate nor longer than it need be
                yield prefix
            continue
        allowed_bytes = CONTINUATION_BYTES if prefix else LEAD_BYTES
        targets_by_byte: defaultdict[int, set[int]] = defaultdict(set)
        for state in states:
            for byte, target in steps.get(state, ()):
                if byte in allowed_bytes:
                    targets_by_byte[byte].add(target)
        pending += [(prefix + bytes([byte]), targets) for byte, targets in targets_by_byte.items()]


def _high_byte_steps(arcs: Arcs) -> dict[int, list[tuple[int, int]]]:
    """Return for each state the byte and the target of its arcs that read a byte past ASCII."""
    is_high = (arcs.inputs >= HIGH_BYTE_LABELS.start) & (arcs.inputs < HIGH_BYTE_LABELS.stop)
    sources = arcs.sources()[is_high].tolist()
    high_bytes = (arcs.inputs[is_high] - FIRST_CHARACTER).tolist()
    targets = arcs.targets[is_high].tolist()
    steps = defaultdict(list)
    for source, byte, target in zip(sources, high_bytes, targets, strict=True):
        steps[source].append((byte, target))
    return steps


def _spelling_length(lead_byte: int) -> int:
    if lead_byte < FIRST_LEAD_OF_THREE:
        return 2
    return 3 if lead_byte < FIRST_LEAD_OF_FOUR else 4


def _encoder(compilation: Compilation, net: Net, spellings: set[bytes]) -> Net:
    """Return a network that maps these characters to their bytes, and copies the symbols of `net` that are no bytes."""
    start = 0
    final = 1
    new_states = count(final + 1)
    arcs = [(start, label, label, final) for label in net.sigma if label not in HIGH_BYTE_LABELS]
    for spelling in sorted(spellings):
        path = [start, *islice(new_states, len(spelling) - 1), final]
        character = compilation.labels[spelling.decode()]
        for byte, (source, target) in zip(spelling, pairwise(path), strict=True):
            arcs.append((source, character if source == start else EPSILON_LABEL, FIRST_CHARACTER + byte, target))
    return star(Net(graph(arcs, [final])))
