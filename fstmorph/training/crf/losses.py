"""What the network is trained to do. Each loss is a negative log likelihood, summed over a lesson's words.

Shapes: W words, S sentences, N words in the longest, T tags, K tags kept, F agreeing features, V their values.
"""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from fstmorph.context.scorers.crf.candidates import SPELLING_CUES, Counted
from fstmorph.context.scorers.crf.links import IMPOSSIBLE
from fstmorph.context.scorers.crf.network import TRANSITION, Network, Reading, Slots, State
from fstmorph.context.scorers.crf.ties import NO_VALUE, pairs_of
from fstmorph.context.scorers.crf.usage import WORD, Usage
from fstmorph.context.scorers.crf.vocabulary import BAG_SIZE, SHAPE, UNKNOWN, WHOLE_WORD
from fstmorph.runtime.kernels import Ints, numbered, offsets
from fstmorph.runtime.torch_backend import TorchBackend
from fstmorph.text.features import AGREEING, feature_name
from fstmorph.text.tagset import Tagset
from fstmorph.training.crf.examples import NO_GOLD, Lesson, Origin
from fstmorph.training.crf.plan import Plan
from fstmorph.training.crf.proposals import Proposer, has_a_choice
from fstmorph.training.optimizing import half_precision

# The weight of each loss, beside that of a slot's tag.
VISIBLE_WEIGHT = 0.5
TAUGHT_VISIBLE_WEIGHT = 1.0  # a teacher's tags are what analysis has most to learn from
CONTEXT_WEIGHT = 0.5
WORD_WEIGHT = 0.25
FORM_WEIGHT = 0.5
TIE_WEIGHT = 0.5

CHAIN_TAGS = 8  # that a word keeps while the CRF's transitions are trained
TINY = 1e-6  # keeps a logarithm finite


def slots_of(network: Network, lesson: Lesson) -> tuple[Reading, Slots]:
    """Read a lesson, and judge each of its words as a slot."""
    reading = network.read(network.words(lesson.batch), lesson.positions, lesson.lengths)
    return reading, network.as_slots(network.context(reading, lesson.positions), lesson.positions)


class Objective:
    """Computes a network's losses."""

    def __init__(
        self, network: Network, backend: TorchBackend, tagset: Tagset, proposer: Proposer, usage: Usage, plan: Plan
    ) -> None:
        self._network = network
        self._backend = backend
        self._proposer = proposer
        self._usage = usage
        self._noise = plan.noise
        self._link_weight = plan.link_weight
        # Tags are of one family if they differ only in features that agree.
        others = [frozenset(part for part in tag.parts if feature_name(part) not in AGREEING) for tag in tagset.tags]
        self._families = backend.tensor(numbered(others)[1])
        self._conflicts = backend.array(network.agreeing.conflicts)
        has_value = network.agreeing.values[:, :, None] == np.arange(network.agreeing.conflicts.shape[1])
        has_value[:, :, NO_VALUE : NO_VALUE + 1] = False
        self._has_value = backend.array(has_value)  # [T, F, V]

    def loss(self, lesson: Lesson, random: np.random.Generator, with_forms: bool, is_rounded: bool) -> Tensor:
        """Return the sum of the losses that suit the lesson's origin. `is_rounded` allows half precision."""
        backend = self._backend
        network = self._network
        with half_precision(backend.device, is_rounded):
            reading, slots = slots_of(network, lesson)
            from_context = network.tag_logits(slots.summary)
            visible = network.as_visible(reading, lesson.positions) if lesson.origin.teaches_tagging else None
        tags = backend.tensor(lesson.tags)
        has_lemma = backend.tensor(lesson.has_lemma)
        log_probabilities = slots.logits.log_softmax(1)
        state = network.state(slots.states)

        by_word = functional.nll_loss(log_probabilities, tags, reduction="none")
        loss = TIE_WEIGHT * self._tie_loss(lesson, state, log_probabilities.detach())
        if slots.link_logits is not None:
            links = backend.tensor(lesson.links)
            of_links = functional.cross_entropy(slots.link_logits, links, ignore_index=NO_GOLD, reduction="sum")
            loss = loss + self._link_weight * of_links
        if visible:
            as_visible = functional.cross_entropy(visible.logits, tags, reduction="none")
            weight = TAUGHT_VISIBLE_WEIGHT if lesson.origin == Origin.TAUGHT else VISIBLE_WEIGHT
            loss = loss + weight * torch.sum(as_visible * backend.tensor(lesson.batch.forms.shown))
        if lesson.origin.is_nonsense:
            # Nonsense shows what agrees, but not which words or tenses are usual.
            is_other_family = self._families != self._families[tags, None]
            of_family = log_probabilities.masked_fill(is_other_family, IMPOSSIBLE).logsumexp(1)
            return loss + torch.sum((by_word + of_family) * has_lemma)

        casing = -slots.casing.log_softmax(1).masked_fill(~backend.tensor(lesson.casings), IMPOSSIBLE).logsumexp(1)
        loss = loss + torch.sum((by_word + casing) * has_lemma)
        loss = loss + CONTEXT_WEIGHT * functional.cross_entropy(from_context, tags, reduction="sum")
        loss = loss + WORD_WEIGHT * self._word_loss(lesson, state, random)
        if with_forms:
            loss = loss + FORM_WEIGHT * self._form_loss(lesson, state, log_probabilities.detach(), random)
        return loss

    def _word_loss(self, lesson: Lesson, state: State, random: np.random.Generator) -> Tensor:
        """Pick each word among the lesson's distinct words, from its context alone. This needs no lemma and no tag."""
        _, firsts, answers = np.unique(lesson.codes[:, WORD], return_index=True, return_inverse=True)
        cues = np.delete(lesson.bags[firsts, :BAG_SIZE], SHAPE, axis=1)
        logits = state.expected @ self._network.cue_sums(self._thinned(cues, random)).T
        return functional.cross_entropy(logits, self._backend.tensor(answers), reduction="sum")

    def _thinned(self, cues: Ints, random: np.random.Generator) -> Ints:
        """Forget some of the cues of forms."""
        rates = np.full(cues.shape[1], self._noise.affixes)
        rates[WHOLE_WORD] = self._noise.words
        rates[SPELLING_CUES:] = 0  # an edit is common to many words
        return np.where(random.random(cues.shape) < rates, UNKNOWN, cues)

    def _form_loss(
        self, lesson: Lesson, state: State, log_probabilities: Tensor, random: np.random.Generator
    ) -> Tensor:
        """Pick each word's form and tag together, among its candidates."""
        backend = self._backend
        is_counted = lesson.origin.is_counted
        # Raw text has ever more rare lemmas, and looking them all up would take longer than the training.
        is_asked = lesson.has_lemma if is_counted else lesson.has_common_lemma
        proposed = self._proposer.propose(lesson, backend.numpy(log_probabilities), is_asked, is_counted)
        is_right = proposed.has_right_form & proposed.has_right_tag
        is_kept = has_a_choice(proposed.candidates.positions, is_right)
        if not is_kept.any():
            return log_probabilities.new_zeros(())
        candidates = proposed.candidates.where(is_kept)
        positions, tags, records = candidates

        counted = Counted(lesson.tags, lesson.codes) if is_counted else None
        features = candidates.features(lesson.shown_codes, lesson.lengths, self._usage, counted)
        cues = self._thinned(records["cues"], random)
        form_scores = self._network.form_scores(state, positions, cues, features, records["log_probability"])
        scores = form_scores.total + backend.rows(
            log_probabilities.flatten(), positions * log_probabilities.shape[1] + tags
        )
        return choice_loss(scores, backend.tensor(positions), backend.tensor(is_right[is_kept]))

    def _tie_loss(self, lesson: Lesson, state: State, log_probabilities: Tensor) -> Tensor:
        """Predict the values of each feature at two slots together, as `lattice/tying.py` joins two distributions.

        Where two slots conflict less often than their own probabilities would have it, their tie grows. So a corpus
        with no trees has ties too, if weaker ones.
        """
        backend = self._backend
        values = self._network.agreeing.values[lesson.tags]  # [W, F]
        positions = np.flatnonzero(~lesson.batch.forms.shown & (values != NO_VALUE).any(1))
        firsts, seconds = (positions[indices] for indices in pairs_of(positions, lesson.lengths))
        both_have = (values[firsts] != NO_VALUE) & (values[seconds] != NO_VALUE)
        firsts, seconds, both_have = (array[both_have.any(1)] for array in (firsts, seconds, both_have))
        if not len(firsts):
            return log_probabilities.new_zeros(())
        strengths = self._network.tie_strengths(state, firsts, seconds, seconds - firsts)

        shares = torch.einsum("wt,tfv->wfv", log_probabilities.exp(), self._has_value)
        shares = shares / (shares.sum(2, keepdim=True) + TINY)
        conflicting = torch.einsum("wfv,fvu->wfu", shares, self._conflicts)  # the share that conflicts with each value
        ruled_out = (1 - (-strengths).exp())[:, :, None]  # of each conflict's probability
        balanced = []
        do_conflict = self._conflicts[torch.arange(values.shape[1]), values[firsts], values[seconds]]
        log_likelihood = -strengths * do_conflict
        for end, other in ((firsts, seconds), (seconds, firsts)):
            balance = (1 - ruled_out * backend.rows(conflicting, other)).clamp(min=TINY).rsqrt()
            balanced.append(backend.rows(shares, end) * balance)
            log_likelihood = log_likelihood + balance.gather(2, backend.tensor(values[end])[:, :, None])[:, :, 0].log()
        first, second = balanced
        factors = 1 - ruled_out[:, :, :, None] * self._conflicts
        totals = (first[:, :, :, None] * factors * second[:, :, None, :]).sum((2, 3))
        return -torch.sum((log_likelihood - (totals + TINY).log()) * backend.tensor(both_have))


def choice_loss(scores: Tensor, groups: Tensor, is_right: Tensor) -> Tensor:
    """Return minus the log of the right options' share, summed over groups. A group's options stand together."""
    _, rows, sizes = torch.unique_consecutive(groups, return_inverse=True, return_counts=True)
    columns = torch.arange(len(groups), device=groups.device) - (sizes.cumsum(0) - sizes)[rows]

    def log_totals(values: Tensor) -> Tensor:
        return (
            values.new_full((len(sizes), int(sizes.max())), IMPOSSIBLE).index_put((rows, columns), values).logsumexp(1)
        )

    return (log_totals(scores) - log_totals(scores.masked_fill(~is_right, IMPOSSIBLE))).sum()


def chain_loss(network: Network, backend: TorchBackend, lesson: Lesson, is_rounded: bool) -> Tensor:
    """Return the loss of the sentences' tags under the CRF, among each word's gold tag and its best rivals.

    Only the CRF's own weights learn from it.
    """
    with torch.no_grad(), half_precision(backend.device, is_rounded):
        reading, slots = slots_of(network, lesson)
        visible = network.as_visible(reading, lesson.positions)
    is_slot = backend.tensor(~lesson.batch.forms.shown)
    hidden = torch.where(is_slot[:, None], slots.hidden, visible.hidden).float()
    logits = torch.where(is_slot[:, None], slots.logits, visible.logits)
    ranking = logits.scatter(1, backend.tensor(lesson.tags)[:, None], math.inf)
    kept = ranking.topk(min(CHAIN_TAGS, ranking.shape[1])).indices  # the gold tag is the first
    nodes, edges, filled = potentials(network, hidden, logits, kept, is_slot, lesson.lengths)
    gold_path = torch.zeros_like(filled, dtype=torch.int64)
    return (log_partition(nodes, edges, filled) - path_score(nodes, edges, filled, gold_path)).sum()


def potentials(
    network: Network, hidden: Tensor, logits: Tensor, kept: Tensor, is_slot: Tensor, lengths: Ints
) -> tuple[Tensor, Tensor, Tensor]:
    """Return the nodes [S, N, K] and edges [S, N-1, K, K] of the tags `kept` [W, K], and which of [S, N] are words."""
    steps = np.arange(lengths.max())
    filled = torch.as_tensor(steps < lengths[:, None], device=kept.device)
    grid = torch.as_tensor(offsets(lengths)[:-1, None] + steps, device=kept.device) * filled
    corrections, leaving, entering = (functional.embedding(kept, table) for table in network.chain.tag_vectors())
    nodes = logits.log_softmax(1).gather(1, kept) + (corrections * network.chain.correction(hidden)[:, None]).sum(2)
    counts = is_slot[:, None, None] | (torch.arange(2 * TRANSITION, device=kept.device) < TRANSITION)
    edges = (leaving * counts)[grid[:, :-1]] @ (entering * counts)[grid[:, 1:]].transpose(2, 3)
    return functional.embedding(grid, nodes), edges, filled


def log_partition(nodes: Tensor, edges: Tensor, filled: Tensor) -> Tensor:
    """Run the forward algorithm, for each sentence [S] of padded potentials."""
    forward = nodes[:, 0]
    steps = (edges + nodes[:, 1:, None]).unbind(1)
    for step, inside in zip(steps, filled[:, 1:, None].unbind(1), strict=True):
        forward = torch.where(inside, (forward[:, :, None] + step).logsumexp(1), forward)
    return forward.logsumexp(1)


def path_score(nodes: Tensor, edges: Tensor, filled: Tensor, path: Tensor) -> Tensor:
    """Return the score of one path [S, N] through each sentence."""
    on_nodes = nodes.gather(2, path[:, :, None])[:, :, 0]
    on_edges = edges.flatten(2).gather(2, (path[:, :-1] * nodes.shape[2] + path[:, 1:])[:, :, None])[:, :, 0]
    return (on_nodes * filled).sum(1) + (on_edges * filled[:, 1:]).sum(1)
