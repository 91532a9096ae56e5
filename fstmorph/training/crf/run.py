"""The state of a network's training between two epochs, which can be kept on disk."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from fstmorph.runtime.files import replacing
from fstmorph.training.optimizing import Optimizer


class Run:
    """All that the next epoch depends on. A run that is restored goes on just as if it had never stopped."""

    def __init__(self, layers: nn.Module, average: nn.Module, decay: float, random: np.random.Generator) -> None:
        """`average` are layers of the same shape, which are to hold the mean of the recent weights."""
        self._layers = layers
        self._average = average.eval()
        average.load_state_dict(layers.state_dict())
        self.best: dict[str, Tensor] = {}  # the average, as it was after the best epoch
        self.optimizer = Optimizer(layers.parameters(), decay)
        self.random = random
        self.steps = 0
        self.best_epoch = 0
        self.accuracies: list[float] = []  # on the dev set, after each epoch

    @property
    def best_accuracy(self) -> float:
        return self.accuracies[self.best_epoch - 1] if self.best_epoch else 0.0

    @torch.no_grad()
    def blend(self, share: float) -> None:
        """Move the average this far toward the current weights."""
        for averaged, current in zip(self._average.parameters(), self._layers.parameters(), strict=True):
            averaged.lerp_(current, share)

    def keep_as_best(self, epoch: int) -> None:
        self.best = {name: weights.clone() for name, weights in self._average.state_dict().items()}
        self.best_epoch = epoch

    def save(self, path: Path) -> None:
        state = {
            "networks": [self._layers.state_dict(), self._average.state_dict(), self.best],
            "optimizer": self.optimizer.adam.state_dict(),
            "random": self.random.bit_generator.state,
            "torch_random": torch.get_rng_state(),
            "counts": (self.steps, self.best_epoch, self.accuracies),
        }
        with replacing(path) as stream:
            torch.save(state, stream)

    def restore(self, path: Path) -> None:
        state = torch.load(path, map_location="cpu", weights_only=True)
        current, average, self.best = state["networks"]
        self._layers.load_state_dict(current)
        self._average.load_state_dict(average)
        self.optimizer.adam.load_state_dict(state["optimizer"])
        self.random.bit_generator.state = state["random"]
        torch.set_rng_state(state["torch_random"])
        self.steps, self.best_epoch, self.accuracies = state["counts"]
