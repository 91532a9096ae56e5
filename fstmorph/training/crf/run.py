"""The state of a network's training between two epochs, which can be kept on disk."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch

from fstmorph.context.scorers.crf.network import Network
from fstmorph.runtime.files import replacing
from fstmorph.training.optimizing import Optimizer, snapshot


@dataclass(slots=True)
class Run:
    """All that the next epoch depends on. A run that is restored goes on just as if it had never stopped."""

    network: Network
    average: Network  # of the network's recent weights
    best: Network  # the average, as it was after the best epoch
    optimizer: Optimizer
    random: np.random.Generator
    steps: int = 0
    best_epoch: int = 0
    accuracies: list[float] = field(default_factory=list)  # on the dev set, after each epoch

    @staticmethod
    def start(network: Network, decay: float, random: np.random.Generator) -> "Run":
        average = snapshot(network).eval()
        return Run(network, average, snapshot(average), Optimizer(network, decay), random)

    @property
    def best_accuracy(self) -> float:
        return self.accuracies[self.best_epoch - 1] if self.best_epoch else 0.0

    def save(self, path: Path) -> None:
        state = {
            "networks": [network.state_dict() for network in (self.network, self.average, self.best)],
            "optimizer": self.optimizer.adam.state_dict(),
            "random": self.random.bit_generator.state,
            "torch_random": torch.get_rng_state(),
            "counts": (self.steps, self.best_epoch, self.accuracies),
        }
        with replacing(path) as stream:
            torch.save(state, stream)

    def restore(self, path: Path) -> None:
        state = torch.load(path, map_location="cpu", weights_only=True)
        for network, weights in zip((self.network, self.average, self.best), state["networks"], strict=True):
            network.load_state_dict(weights)
        self.optimizer.adam.load_state_dict(state["optimizer"])
        self.random.bit_generator.state = state["random"]
        torch.set_rng_state(state["torch_random"])
        self.steps, self.best_epoch, self.accuracies = state["counts"]
