"""Training one network: first all that scores a single word or a tie, and then the CRF's transitions between tags.

A network that has learned from raw text is then revised on the treebank.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import torch

from fstmorph.context.scorers.crf.batch import Encoder
from fstmorph.context.scorers.crf.network import SLOT_LAYERS, Network
from fstmorph.context.scorers.crf.usage import Usage
from fstmorph.morphology import LearnedMorphology
from fstmorph.runtime.kernels import Arrays, Floats
from fstmorph.runtime.networks import has_bfloat16
from fstmorph.runtime.torch_backend import TorchBackend
from fstmorph.text.sentence import Sentence
from fstmorph.training.crf.diet import Diet, Text
from fstmorph.training.crf.examples import Examples, Origin
from fstmorph.training.crf.held_out import HeldOut, Trials
from fstmorph.training.crf.losses import Objective, chain_loss
from fstmorph.training.crf.plan import Plan
from fstmorph.training.crf.proposals import Proposer
from fstmorph.training.crf.run import Run
from fstmorph.training.optimizing import Optimizer, seeded

COOL_DOWN_SLOPE = 1.5  # the learning rate falls to 0 over the last 1 / 1.5 of the steps
FORMS_FROM = 0.6  # the share of training that is done before candidates are scored, as finding them takes time
AVERAGE_EVERY = 4  # steps
LONGEST_AVERAGE = 1000  # steps
PATIENCE = 6  # epochs with no gain that end a schedule longer than the usual one
ROUND_WORDS = 32  # half precision compiles each shape anew, so batches are cut to a few sizes
# For the transitions: the most steps and epochs, the learning rate, and how sentences are masked.
CHAIN_STEPS = 300
CHAIN_EPOCHS = 3
CHAIN_RATE = 1e-2
CHAIN_MASKING = np.array([(0.3, 0.0, 0.15), (0.7, 0.5, 1.0)])


@dataclass(frozen=True, slots=True)
class Progress:
    """`done` is the share of the planned epochs that have run."""

    epoch: int
    epochs: int
    done: float
    best_epoch: int
    best_accuracy: float


class Material(NamedTuple):
    """What one network learns from. The encoder, the morphology and the rest know only these sentences' words."""

    sentences: Sequence[Sentence]
    text: Text
    encoder: Encoder
    morphology: LearnedMorphology
    proposer: Proposer
    usage: Usage
    pretrained: Floats

    def examples_of(self, sentences: Sequence[Sentence], origin: Origin = Origin.TREEBANK) -> Examples:
        return Examples(sentences, self.encoder, self.morphology.alphabet, origin)


class Trained(NamedTuple):
    network: Network
    weights: Arrays
    trials: Trials  # on the held-out sentences
    progress: Progress


def train_network(
    material: Material,
    held_out: Sequence[Sentence],
    plan: Plan,
    seed: int,
    device: torch.device,
    report: Callable[[Progress], None],
) -> Trained:
    """Train a network, and try it on the held-out sentences."""
    with seeded(seed, device):
        trainer = _Trainer(material, plan, seed, device)
        checks = HeldOut(material.examples_of(held_out)) if held_out else None
        progress = trainer.optimize(checks, report)
        trainer.learn_chain()
        trained = trainer.finished(checks, progress)
    if checks and material.text.words and plan.sizes.has_links:
        return revised(trained, material, checks, plan, seed, device)
    return trained


def revised(
    trained: Trained, material: Material, checks: HeldOut, plan: Plan, seed: int, device: torch.device
) -> Trained:
    """Train the layers that only slots use once more, on the treebank alone. If that does worse, return `trained`.

    The trees of raw text are a parser's, and are least often right where words stand far apart. So a network that
    has mostly learned from those is unsure which distant slots must agree, and the treebank's own trees mend that.
    A small treebank is learned by heart instead, which the held-out sentences show.
    """
    with seeded(seed, device):
        trainer = _Trainer(material._replace(text=Text()), plan.for_revision(), seed, device, start=trained.weights)
        for name, weights in trainer.backend.layers.named_parameters():
            weights.requires_grad_(name.startswith(SLOT_LAYERS))
        accuracy = trainer.optimize(checks, report=lambda _: None).best_accuracy
        if accuracy < trained.progress.best_accuracy:
            return trained
        return trainer.finished(checks, replace(trained.progress, best_accuracy=accuracy))


class _Trainer:
    def __init__(
        self, material: Material, plan: Plan, seed: int, device: torch.device, start: Arrays | None = None
    ) -> None:
        """The network begins with the weights `start`, or else with random ones."""
        self._material = material
        self._plan = plan
        self._checkpoint = material.text.checkpoint
        self._multiple = ROUND_WORDS if has_bfloat16(device) and plan.batch_words >= 4 * ROUND_WORDS else 1
        tagset = material.encoder.tagset
        self.backend = TorchBackend(device, plan.noise.units)
        self.network = Network(self.backend, plan.sizes, tagset, material.pretrained)
        if start:
            self.backend.load(start)
        average_backend = TorchBackend(device)
        self._average = Network(average_backend, plan.sizes, tagset, material.pretrained)
        self._run = Run(self.backend.layers, average_backend.layers, plan.decay, np.random.default_rng(seed))
        self._objective = Objective(self.network, self.backend, tagset, material.proposer, material.usage, plan)
        habits = material.morphology.habits
        self._diet = Diet(material.sentences, habits, material.text, material.examples_of, plan, seed)

    def optimize(self, checks: HeldOut | None, report: Callable[[Progress], None]) -> Progress:
        """Train until the schedule ends, or a long one stops gaining. With no checks, the last epoch is the best."""
        run = self._run
        plan = self._plan
        if self._checkpoint and self._checkpoint.exists():
            run.restore(self._checkpoint)
        epoch = len(run.accuracies)
        while epoch < plan.epochs:
            if checks and epoch >= plan.usual_epochs and np.argmax(run.accuracies) < epoch - PATIENCE:
                break
            epoch += 1
            self._train_epoch(epoch, report)
            accuracy = checks.slot_accuracy(self._average) if checks else 0.0
            if not (checks and checks.is_clearly_worse(accuracy, than=run.best_accuracy)):
                run.keep_as_best(epoch)
            run.accuracies.append(accuracy)
            if self._checkpoint:
                run.save(self._checkpoint)
        self.backend.layers.load_state_dict(run.best)
        return Progress(epoch, plan.epochs, 1.0, run.best_epoch, run.best_accuracy)

    def _train_epoch(self, epoch: int, report: Callable[[Progress], None]) -> None:
        run = self._run
        plan = self._plan
        for serving in self._diet.epoch(epoch, run.random):
            run.steps += 1
            done = (epoch - 1 + serving.batches_before / serving.batches_in_epoch) / plan.epochs
            # A schedule that is longer than usual may end early, and must have scored candidates by then.
            with_forms = done * plan.epochs >= FORMS_FROM * min(plan.epochs, plan.usual_epochs)
            lesson = serving.examples.lesson(serving.sentences, run.random, plan.noise, self._multiple, plan.masking)
            loss = self._objective.loss(lesson, run.random, with_forms, is_rounded=self._multiple > 1)
            rate = plan.learning_rate * min(run.steps / plan.warm_up_steps, 1, COOL_DOWN_SLOPE * (1 - done))
            run.optimizer.step(loss / plan.batch_words, rate)
            if run.steps % AVERAGE_EVERY == 0:
                span = min(2 * serving.batches_in_epoch, LONGEST_AVERAGE)
                run.blend(max(AVERAGE_EVERY / (span + AVERAGE_EVERY), 2 * AVERAGE_EVERY / (run.steps + AVERAGE_EVERY)))
            report(Progress(epoch, plan.epochs, done, run.best_epoch, run.best_accuracy))

    def learn_chain(self) -> None:
        """Train the CRF's own weights, on natural sentences. The rest of the network stays as it is."""
        plan = self._plan
        random = self._run.random
        optimizer = Optimizer(self.backend.layers.get_submodule("chain").parameters(), plan.decay / 10)
        epochs = range(1, min(CHAIN_EPOCHS, plan.epochs) + 1)
        everything = chain.from_iterable(self._diet.epoch(epoch, random) for epoch in epochs)
        servings = list(islice((one for one in everything if not one.examples.origin.is_nonsense), CHAIN_STEPS))
        for step, serving in enumerate(servings):
            lesson = serving.examples.lesson(serving.sentences, random, plan.noise, self._multiple, CHAIN_MASKING)
            loss = chain_loss(self.network, self.backend, lesson, is_rounded=self._multiple > 1)
            optimizer.step(loss / plan.batch_words, CHAIN_RATE * min(1, COOL_DOWN_SLOPE * (1 - step / len(servings))))

    def finished(self, checks: HeldOut | None, progress: Progress) -> Trained:
        """End the training, and return the network with what it makes of the held-out sentences."""
        self.backend.layers.eval()
        material = self._material
        trials = checks.trials(self.network, material.proposer, material.usage) if checks else Trials([], [], [], [])
        return Trained(self.network, self.backend.saved(), trials, progress)
