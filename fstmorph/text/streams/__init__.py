"""The streams of Apertium and CG-3, in which each word comes with its readings.

`cohort.py` has what the two formats share, and `apertium.py` and `cg.py` how each is written. `reading.py` cuts a
stream into sentences.
"""

from fstmorph.text.streams.cohort import Cohort, Notation
from fstmorph.text.streams.reading import NOTATIONS, Stretch, in_blocks, read_stream, stretches

__all__ = ["NOTATIONS", "Cohort", "Notation", "Stretch", "in_blocks", "read_stream", "stretches"]
