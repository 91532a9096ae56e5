"""What a lookup asks of a transducer."""

from typing import NamedTuple

import numpy as np

from fstmorph.kernels import Bools, Ints

MAX_PATHS = 100_000


class Request(NamedTuple):
    query: Ints
    free: Bools = np.zeros(0, np.bool_)  # by label: arcs that may be taken without reading the query
    needs_free: bool = False  # a path must take one; `free` then covers just the labels below the characters
    most_free: int = 2**31
    visits: int = 1  # how often a path may stand in one state, at one position and with the same flag settings
    echo: bool = False  # whether to spell each path's whole input
    most_paths: int = MAX_PATHS
