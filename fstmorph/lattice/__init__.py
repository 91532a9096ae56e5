"""Inference on weighed lattices of tags and forms."""

from fstmorph.lattice.forms import SlotForms
from fstmorph.lattice.lattice import Lattice
from fstmorph.lattice.results import Filling, Hypothesis
from fstmorph.lattice.trellis import Trellis

__all__ = ["Filling", "Hypothesis", "Lattice", "SlotForms", "Trellis"]
