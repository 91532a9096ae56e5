"""Inference on weighed lattices of tags and forms.

The lattice of `two {cat} {be} sitting` holds every way to tag those four words and to fill the two slots.
These terms are used throughout the package:

- A *position* is a word's index in the sentence, from 0.
- A *node* is one tag that a word may have. Nodes are numbered through the whole sentence.
- A *row* is a node's index among those of its position.
- A *column* is one of a slot's forms, with its lemma. A slot has a matrix of p(column | row).
- A *path* takes one node at each position, and at a slot also one column.

`Trellis` scores the nodes, `SlotForms` holds a slot's matrix, and `Lattice` answers questions about the paths.
"""

from fstmorph.lattice.forms import SlotForms
from fstmorph.lattice.lattice import Lattice
from fstmorph.lattice.results import Filling, Hypothesis
from fstmorph.lattice.trellis import Trellis

__all__ = ["Filling", "Hypothesis", "Lattice", "SlotForms", "Trellis"]
