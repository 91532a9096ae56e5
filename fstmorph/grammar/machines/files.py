"""Reading the networks of a file, in whichever format."""

from pathlib import Path

from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.machines.att import read_att
from fstmorph.grammar.machines.binary import read_binary
from fstmorph.grammar.machines.prolog import read_prolog
from fstmorph.grammar.machines.rows import NamedNet, minimized
from fstmorph.grammar.machines.word_lists import read_spaced_text, read_text
from fstmorph.runtime.errors import Place

Saved = dict[Path, list[NamedNet]]  # what a script would have written to each file, had it been allowed to


def read_networks(compilation: Compilation, saved: Saved, name: str, format: str, place: Place) -> list[NamedNet]:
    """Return the networks of the file that a script names at `place`, ready for its operators.

    If the script has saved networks under that name, they are returned and no file is read.
    """
    if Path(name) in saved:
        return saved[Path(name)]
    networks = networks_of(compilation, compilation.find(name, place), format)
    return [NamedNet(network.name, minimized(network.net)) for network in networks]


def networks_of(compilation: Compilation, path: Path, format: str) -> list[NamedNet]:
    """Return a file's networks, of which there is at least one, and count their symbols as declared.

    `format` is "binary", "att", "prolog", "text" or "spaced-text".
    """
    compilation.announce("the file", Place(str(path)))
    if format == "binary":
        networks = read_binary(compilation, path)
    elif format == "att":
        networks = [NamedNet("", net) for net in read_att(compilation, path)]
    elif format == "prolog":
        networks = [NamedNet("", net) for net in read_prolog(compilation, path)]
    elif format == "text":
        networks = [NamedNet("", read_text(compilation, path))]
    else:
        networks = [NamedNet("", read_spaced_text(compilation, path))]
    for network in networks:
        compilation.symbols.declared.update(map(compilation.labels.name, network.net.sigma))
    return networks
