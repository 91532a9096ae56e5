"""The paths that one of two compiled transducers has, and the other lacks."""

from collections.abc import Iterator

import numpy as np
import pywrapfst

from fstmorph.fst import Transducer
from fstmorph.grammar.calculus.labels import Labels
from fstmorph.grammar.calculus.net import Net, harmonized
from fstmorph.grammar.calculus.operators import minus, unweighted
from fstmorph.grammar.calculus.optimizing import has_properties


def own_paths(first: Transducer, second: Transducer) -> Iterator[tuple[Transducer, Transducer]]:
    """Yield each transducer's own paths: first with weights left aside, and then, if there are any, with them."""
    if first.symbols.names == second.symbols.names and all(map(np.array_equal, first.arcs, second.arcs)):
        return  # as after an edit that changes nothing; a large guesser would take long
    labels = Labels()
    (one, other), shared = harmonized([Net.from_transducer(transducer, labels) for transducer in (first, second)])
    plain_one, plain_other = unweighted(one), unweighted(other)
    yield minus(plain_one, plain_other).to_transducer(labels), minus(plain_other, plain_one).to_transducer(labels)
    if any(has_properties(net.fst, pywrapfst.WEIGHTED) for net in (one, other)):
        encoder = pywrapfst.EncodeMapper("standard", encode_labels=True, encode_weights=True)
        encoded = [net.fst.copy().encode(encoder).arcsort("ilabel") for net in (one, other)]
        own_one, own_other = (pywrapfst.difference(*pair).decode(encoder) for pair in (encoded, encoded[::-1]))
        yield shared.with_fst(own_one).to_transducer(labels), shared.with_fst(own_other).to_transducer(labels)
