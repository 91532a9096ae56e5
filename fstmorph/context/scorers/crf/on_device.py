"""The trained network in torch, for a GPU."""

from collections.abc import Iterator

import numpy as np
import torch

from fstmorph.context.scorers.crf.batch import Batch, buckets
from fstmorph.context.scorers.crf.network import Network
from fstmorph.context.scorers.crf.sizes import Sizes
from fstmorph.context.scorers.crf.views import Views
from fstmorph.runtime.kernels import Arrays, Floats, Ints, offsets, ranges
from fstmorph.runtime.networks import find_device, full_precision
from fstmorph.text.tagset import Tagset

BATCH_WORDS = 20_000  # in one batch, padding included


class TorchReader:
    def __init__(self, sizes: Sizes, weights: Arrays, tagset: Tagset, device: str) -> None:
        with torch.random.fork_rng(devices=[]):  # the caller's random numbers stay as they were
            network = Network(sizes, tagset)
        network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        self.network = network.eval().to(find_device(device))

    def read(self, batch: Batch, rows: Ints) -> Iterator[Views]:
        starts, lengths = offsets(batch.lengths), batch.lengths
        for chosen in buckets(np.argsort(lengths, kind="stable"), lengths, BATCH_WORDS):
            places = ranges(starts[chosen], lengths[chosen])
            yield from self._views(batch.of_rows(rows[places], lengths[chosen]), places)

    @torch.inference_mode()
    def _views(self, batch: Batch, places: Ints) -> list[Views]:
        """Run the network once, and return the views of the visible words and of the slots, as numpy arrays."""
        with full_precision():
            reading = self.network(batch)
        view, slots, is_visible = reading.as_shown(), reading.is_slot, batch.forms.shown
        logits, corrections = view.log_probabilities.cpu().numpy(), self.network.correction(view.hidden).cpu().numpy()
        marks = self.network.marks(reading, slots) if self.network.sizes.marks else view.hidden[slots, :0]
        of_slots = reading.casing[slots].cpu().numpy(), marks.cpu().numpy()
        return [
            Views(places[is_visible], logits[is_visible], corrections[is_visible]),
            Views(places[~is_visible], logits[~is_visible], corrections[~is_visible], *of_slots),
        ]

    @torch.inference_mode()
    def from_context(self, batch: Batch) -> Floats:
        with full_precision():
            logits: Floats = self.network(batch).from_context.cpu().numpy()
        return logits
