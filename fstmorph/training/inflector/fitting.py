"""Training the inflector on words, with their aligned actions as the answers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from torch.nn import functional

from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.morphology.inflector.actions import COPY, END, STEP
from fstmorph.morphology.inflector.network import Network
from fstmorph.morphology.inflector.search import Inflector
from fstmorph.morphology.inflector.sources import LONGEST_WORD, condition_size
from fstmorph.runtime.backend import Array
from fstmorph.runtime.kernels import Floats, Ints
from fstmorph.runtime.networks import find_device
from fstmorph.runtime.torch_backend import TorchBackend
from fstmorph.training.inflector.examples import PADDING, Examples
from fstmorph.training.optimizing import Optimizer, half_precision, seeded

# These, and the numbers in `Plan`, are judgements.
MOST_WORDS = 50_000  # of more, a random sample is learned from
LONG_RUN = 1300  # steps that pay for compiling half precision
LEARNING_RATE = 9e-3  # at its peak
WARM_UP_STEPS = 40  # in which the rate rises to its peak
COOL_DOWN_SLOPE = 1.3  # the rate falls to 0 over the last 1 / 1.3 of the steps
LABEL_SMOOTHING = 0.1
WIDTH_UNIT = 32  # a network's width is a multiple of this
LOG_WORDS = (1, 2, 3, 4, 4.7)  # a plan's settings are given for 10, 100, 1,000, 10,000 and 50,000 words


@dataclass(frozen=True, slots=True)
class Plan:
    """How large the networks are, and how they are trained."""

    width: int
    batch_size: int
    steps: int  # for each network
    networks: int
    dropout: float
    weight_decay: float
    scrambled: float  # the share of a stem's safe letters that are swapped

    @staticmethod
    def for_words(words: int, in_full: bool, epochs: int | None) -> "Plan":
        """Return the plan for this many words. `epochs` can only shorten it.

        Beside a scorer the inflector matters little, as a corpus's lexicon has most words. So it is then not trained
        `in_full`, and gets less time.
        """

        def by_size(*values: float) -> float:
            """Interpolate between a setting's values at `LOG_WORDS`."""
            return float(np.interp(np.log10(words), LOG_WORDS, values))

        if in_full:
            width_units = round(by_size(2, 3, 4, 6, 6))
            batch_size = round(by_size(10, 25, 32, 80, 96))
            steps = round(by_size(100, 400, 1200, 5000, 6000))
            networks = round(by_size(1, 4, 3, 1, 1))
            scrambled = by_size(0.4, 0.4, 0.25, 0.2, 0.1)
        else:
            width_units = round(by_size(2, 2, 3, 4, 4))
            batch_size = round(by_size(10, 25, 40, 64, 64))
            steps = round(by_size(60, 200, 500, 1600, 2000))
            networks = round(np.interp(words, (20, 100, 600, 1000), (1, 3, 3, 1)))
            scrambled = by_size(0.4, 0.4, 0.25, 0.1, 0.05)
        if epochs:
            steps = min(steps, epochs * (words // batch_size + 1))
        return Plan(
            width=WIDTH_UNIT * width_units,
            batch_size=batch_size,
            steps=steps,
            networks=networks,
            dropout=by_size(0.3, 0.3, 0.25, 0.15, 0.1),
            weight_decay=by_size(0.4, 0.4, 0.4, 0.2, 0.1),
            scrambled=scrambled,
        )

    def learning_rate(self, step: int) -> float:
        """Return the rate at this step: it rises, stays, and falls in a straight line."""
        warming = (step + 1) / WARM_UP_STEPS
        cooling = COOL_DOWN_SLOPE * (1 - step / self.steps)
        return LEARNING_RATE * min(warming, 1, cooling)


def fit(
    entries: Sequence[Entry],
    *,
    in_full: bool,
    with_relatives: bool,
    seed: int,
    device: str,
    epochs: int | None,
    report: Callable[[float], None],
) -> Inflector | None:
    """Train an inflector on the entries, or return None if there is no word to learn from.

    Args:
        entries: The words. One that is given several times is met that much more often.
        in_full: Whether to train larger networks for longer, as for a model that has no scorer.
        with_relatives: Whether to learn to make a form from the lemma's other forms too.
        seed: Fixes all that is random.
        device: The name of the torch device to train on.
        epochs: The most passes over the words, or None for the usual plan.
        report: Is called after each step with the share of the work that is done.
    """
    words = [entry for entry in entries if _is_learnable(entry)]
    if not words:
        return None
    random = np.random.default_rng(seed)
    sample = [words[index] for index in random.permutation(len(words))[:MOST_WORDS]]
    examples = Examples(sample, random, with_relatives)
    plan = Plan.for_words(len(words), in_full, epochs)
    torch_device = find_device(device)

    trained = []
    with seeded(seed, torch_device):
        for number in range(plan.networks):
            backend = TorchBackend(torch_device, plan.dropout)
            network = Network(backend, len(examples.letters), condition_size(examples.parts), plan.width)
            for share_done in _train(network, backend, examples, plan):
                report((number + share_done) / plan.networks)
            trained.append(backend.saved())
    stacked = {name: np.stack([weights[name] for weights in trained]) for name in trained[0]}
    return Inflector(examples.letters, examples.parts, stacked)


def _is_learnable(entry: Entry) -> bool:
    has_letter = any(map(str.isalpha, entry.lemma))
    return has_letter and max(len(entry.lemma), len(entry.form)) <= LONGEST_WORD


def _train(network: Network, backend: TorchBackend, examples: Examples, plan: Plan) -> Iterator[float]:
    """Train one network in place, and yield after each step the share of its steps that came before."""
    optimizer = Optimizer(backend.layers.parameters(), plan.weight_decay)
    batches = islice(examples.batches(plan.batch_size, plan.scrambled), plan.steps)
    for step, (sources, lengths, conditions, actions) in enumerate(batches):
        with half_precision(backend.device, plan.steps >= LONG_RUN):
            logits = action_logits(network, sources, lengths, conditions, actions.clip(min=0))
        answers = backend.tensor(actions.ravel())
        loss = functional.cross_entropy(logits, answers, ignore_index=PADDING, label_smoothing=LABEL_SMOOTHING)
        optimizer.step(loss, plan.learning_rate(step))
        yield step / plan.steps


def action_logits(network: Network, sources: Ints, lengths: Ints, conditions: Floats, actions: Ints) -> Array:
    """Return [words * steps, actions]: the logits for each of `actions` [words, steps], given those before it."""
    count, steps = actions.shape
    last_actions = np.pad(actions[:, :-1], ((0, 0), (1, 0)), constant_values=END)
    pointers = np.isin(last_actions, (COPY, STEP)).cumsum(1)
    tasks = np.arange(count).repeat(steps)
    encoding = network.encode(sources, lengths, conditions)
    inputs = network.decoder_inputs(encoding, tasks, tasks, pointers.ravel(), last_actions.ravel())
    return network.action_logits(encoding, tasks, network.decoder_states(inputs, np.full(count, steps)))
