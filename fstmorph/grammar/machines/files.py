"""The networks of a file that a script names."""

from pathlib import Path

from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.machines import texts
from fstmorph.grammar.machines.att import read_att
from fstmorph.grammar.machines.binary import read_binary
from fstmorph.runtime.errors import Place

Named = list[tuple[str, Net]]
Saved = dict[Path, Named]  # what the script would have written, had it been allowed to


def read_networks(compilation: Compilation, saved: Saved, name: str, format: str, place: Place) -> Named:
    if Path(name) in saved:
        return saved[Path(name)]
    named = networks_of(compilation, compilation.find(name, place), format)
    return [(own, net.like(net.fst.copy())) for own, net in named]


def networks_of(compilation: Compilation, path: Path, format: str) -> Named:
    compilation.announce("the file", Place(str(path)))
    if format == "binary":
        named = list(read_binary(compilation, path))
    elif format in ("att", "prolog"):
        named = [("", net) for net in (read_att if format == "att" else texts.read_prolog)(compilation, path)]
    else:
        named = [("", (texts.read_text if format == "text" else texts.read_spaced_text)(compilation, path))]
    compilation.symbols.declared.update(compilation.labels.name(label) for _, net in named for label in net.sigma)
    return named
