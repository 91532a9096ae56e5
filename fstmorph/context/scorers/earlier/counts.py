"""How often the corpus has each word and each pair of words. They are kept by checksum, to be small."""

import zlib
from collections.abc import Sequence

import numpy as np

from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Floats, Ints


@frozen(eq=False)
class Counts:
    """The counts of words and of pairs of words. `codes` has their checksums, sorted, and `counts` is beside it.

    A sentence's edge is an empty word.
    """

    codes: Ints
    counts: Ints

    def beside(self, left: str, keys: Sequence[str], right: str) -> Floats:
        """Return [keys, 3]: how often each key was seen at all, after the left word, and before the right one."""
        codes = np.array([list(map(_code, (key, f"{left} {key}", f"{key} {right}"))) for key in keys], np.int32)
        places = np.searchsorted(self.codes, codes).clip(max=len(self.codes) - 1)
        return np.where(self.codes[places] == codes, self.counts[places], 0).astype(float)


def _code(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace")) - 2**31
