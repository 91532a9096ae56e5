"""The network behind the CRF's potentials.

Word i is read from the left LSTM's state at i-1 and the right one's at i+1, neither of which has
seen it. So one pass gives two views of every word: as a slot, from its lemma, and as a visible word.
Each view gives a softmax over all tags, which prunes the lattice and is the base of the node scores.
A slot's includes a term from its context alone, trained without the lemma, so that it holds for rare ones.
`inference.py` is the same network in numpy, and must follow any change here.

Shapes: W words in the batch, S sentences, N words in the longest, T tags, K tags kept.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from fstmorph.context.scorers.crf.batch import Batch, Spellings
from fstmorph.context.scorers.crf.neighbours import Attention, Neighbours
from fstmorph.context.scorers.crf.sizes import COUNT_FEATURES, KEY, Sizes
from fstmorph.context.scorers.crf.vocabulary import BAG_SIZE, UNKNOWN
from fstmorph.runtime.kernels import Arrays, offsets
from fstmorph.runtime.networks import Dropout
from fstmorph.text.casing import Casing
from fstmorph.text.tagset import Tagset

IMPOSSIBLE = -1e4  # finite, so that padding leaves no NaN in the gradients


@dataclass(frozen=True, slots=True)
class View:
    """What one head makes of each word: its hidden vector, and its distribution over tags."""

    hidden: Tensor  # [W, hidden]
    log_probabilities: Tensor  # [W, T]

    def where(self, condition: Tensor, other: "View") -> "View":
        """Return this view of the words where the condition holds, and the other view of the rest."""
        chosen = condition[:, None]
        return View(
            torch.where(chosen, self.hidden, other.hidden),
            torch.where(chosen, self.log_probabilities, other.log_probabilities),
        )


@dataclass(frozen=True, slots=True)
class Reading:
    """All that the network gives for a batch."""

    as_slots: View
    as_visible: View
    from_context: Tensor  # [W, T], logits
    casing: Tensor  # [W, casings], log probabilities
    context: Tensor  # [W, hidden]
    is_slot: Tensor  # [W]
    grid: Tensor  # [S, N], the word at each place
    filled: Tensor  # [S, N], false on padding

    def as_shown(self) -> View:
        return self.as_slots.where(self.is_slot, self.as_visible)


@dataclass(frozen=True, slots=True)
class _Encoded:
    vectors: Tensor  # [W, word]
    words: Tensor  # [entries]
    tags: Tensor  # [entries]
    count_features: Tensor  # [entries, COUNT_FEATURES]
    shares: Tensor  # [entries]


class TagVectors(nn.Module):
    """A vector for each tag: the sum of its parts' vectors and one of its own, so that rare tags borrow."""

    membership: Tensor

    def __init__(self, tagset: Tagset, size: int, scale: float) -> None:
        super().__init__()
        self.register_buffer("membership", torch.from_numpy(tagset.membership), persistent=False)
        self.parts = nn.Parameter(scale * torch.randn(len(tagset.parts), size))
        self.whole = nn.Parameter(torch.zeros(len(tagset), size))

    def forward(self) -> Tensor:
        return self.membership @ self.parts + self.whole


class Head(nn.Module):
    """From a word and its context to a distribution over tags."""

    def __init__(self, sizes: Sizes, dropout: float) -> None:
        super().__init__()
        self.context = nn.Linear(2 * sizes.lstm, sizes.hidden)
        self.word = nn.Linear(sizes.word, 2 * sizes.hidden)
        self.mix = nn.Linear(sizes.hidden, sizes.hidden)
        self.trust = nn.Linear(sizes.hidden, COUNT_FEATURES)
        self.dropout = Dropout(dropout)

    def forward(self, context: Tensor, word: Tensor) -> Tensor:
        """Return the hidden vectors [W, hidden]: each word's context, scaled and shifted by the word itself."""
        shift, gate = self.word(word).chunk(2, dim=1)
        # The gate lets a word choose what matters in its context: tense for a verb, case for a noun.
        mixed = self.context(context) * torch.sigmoid(gate) * 2 + shift
        hidden: Tensor = self.dropout(mixed + self.mix(functional.gelu(mixed)))
        return hidden

    def view(self, hidden: Tensor, seen: _Encoded, tag_vectors: Tensor, prior: Tensor, more: Tensor | None) -> View:
        """`more` goes on where `hidden` ends, for tag vectors that are longer."""
        scored = hidden if more is None else torch.cat([hidden, more.to(hidden.dtype)], dim=1)
        logits = torch.addmm(prior, scored, tag_vectors[:, : scored.shape[1]].T).float()
        bonus = (self.trust(hidden).index_select(0, seen.words) * seen.count_features).sum(1)
        return View(hidden.float(), logits.index_put((seen.words, seen.tags), bonus, accumulate=True).log_softmax(1))


class Network(nn.Module):
    """The CRF's network in torch, for training and for a GPU. Saved weights go by its layers' names."""

    temperature: Tensor
    features: Tensor  # [T, parts], without the parts of speech
    pretrained: Tensor

    def __init__(self, sizes: Sizes, tagset: Tagset, dropout: float = 0.0) -> None:
        super().__init__()
        self.sizes = sizes
        self.cues = nn.EmbeddingBag(sizes.cues, sizes.embedding, mode="sum", padding_idx=UNKNOWN)
        nn.init.normal_(self.cues.weight, std=0.3 / BAG_SIZE**0.5)
        self.seen_tags = TagVectors(tagset, sizes.embedding, 0.2)
        self.form = nn.Linear(2 * sizes.embedding + 2, sizes.word)
        self.lemma = nn.Linear(2 * sizes.embedding + 2, sizes.word)
        self.casing_habit = nn.Linear(len(Casing), sizes.word, bias=False)
        self.given = nn.Linear(len(tagset.parts), sizes.word)
        self.boundaries = nn.Parameter(torch.randn(2, sizes.word))
        self.directions = nn.ModuleList(
            nn.Sequential(nn.LSTM(sizes.word, sizes.lstm, batch_first=True)) for _ in ("left", "right")
        )
        self.context_head = nn.Linear(2 * sizes.lstm, sizes.hidden)
        self.slot_head = Head(sizes, dropout)
        self.visible_head = Head(sizes, dropout)
        self.tags = TagVectors(tagset, sizes.hidden + 1, 0.02)
        self.casing = nn.Linear(sizes.hidden, len(Casing))
        self.corrections = TagVectors(tagset, sizes.transition, 0.02)
        self.correction = nn.Linear(sizes.hidden, sizes.transition)
        self.transitions = TagVectors(tagset, 2 * sizes.transition, 0.05)
        self.dropout = Dropout(dropout)
        self.register_buffer("temperature", torch.ones(()))
        self.register_buffer("features", torch.from_numpy(tagset.feature_membership), persistent=False)
        if sizes.marks:
            self.own_marks = nn.Linear(sizes.hidden, sum(sizes.marks[:-1]))
            self.context_marks = nn.Linear(sizes.hidden, sizes.marks[-1])
        if sizes.reach:
            self.keys = nn.Linear(sizes.word, KEY)
            self.attention = Attention(sizes.hidden, len(tagset.parts), sizes.reach)
        if sizes.pairs:
            self.pairs = TagVectors(tagset, 2 * sizes.pairs, 0.05)
        if sizes.vectors:
            self.register_buffer("pretrained", torch.zeros(*sizes.vectors))
            self.from_pretrained = nn.Linear(sizes.vectors[1], 2 * sizes.embedding, bias=False)
            nn.init.normal_(self.from_pretrained.weight, std=0.02)

    def weights(self) -> Arrays:
        """As a model keeps them, in half precision."""
        return {name: tensor.half().cpu().numpy() for name, tensor in self.state_dict().items()}

    def tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.as_tensor(array, device=self.temperature.device)

    def forward(self, batch: Batch) -> Reading:
        """Read every word of the batch both as a slot and as a visible word."""
        seen_tags = self.seen_tags()
        forms = self._encode(batch.forms, self.form, seen_tags)
        lemmas = self._encode(batch.lemmas, self.lemma, seen_tags)
        has_form, has_lemma = self.tensor(batch.forms.shown), self.tensor(batch.lemmas.shown)
        shown = forms.vectors * has_form[:, None] + lemmas.vectors * has_lemma[:, None]
        words = self._normalize(shown + self.given(self.tensor(batch.given_parts)))
        slots = self._normalize(lemmas.vectors + self.casing_habit(self.tensor(batch.casing_counts).log1p()))

        steps = np.arange(batch.lengths.max())
        filled = steps < batch.lengths[:, None]
        starts = offsets(batch.lengths)
        rightward = np.where(filled, starts[:-1, None] + steps, 0)
        leftward = np.where(filled, starts[1:, None] - 1 - steps, 0)
        sides = [self._read(words, order, filled, side) for side, order in enumerate((rightward, leftward))]
        context = self.dropout(torch.cat(sides, dim=1))

        tags = self.tags()
        tag_vectors, bias = tags[:, :-1], tags[:, -1]
        summary = self.context_head(context)
        from_context = torch.addmm(bias, summary, tag_vectors.T)
        hidden, agreeing = self.slot_head(context, slots), None
        if self.sizes.reach:
            known = self._known_features(batch, forms, lemmas)
            agreeing = self.attention(hidden, Neighbours.of(self.keys(words), known, batch.lengths, self.sizes.reach))
            tag_vectors = torch.cat([tag_vectors, self.features], dim=1)
        as_slots = self.slot_head.view(hidden, lemmas, tag_vectors, from_context, agreeing)
        as_visible = self.visible_head.view(self.visible_head(context, words), forms, tag_vectors, bias, None)
        casing = self.casing(hidden).float().log_softmax(1)
        grid, is_filled = self.tensor(rightward), self.tensor(filled)
        return Reading(as_slots, as_visible, from_context.float(), casing, summary, ~has_form, grid, is_filled)

    def marks(self, reading: Reading, words: Tensor | slice) -> Tensor:
        """[words, marks], log probabilities within each kind."""
        by_word = self.own_marks(reading.as_slots.hidden[words]).split(list(self.sizes.marks[:-1]), dim=1)
        kinds = (*by_word, self.context_marks(functional.gelu(reading.context[words])))
        return torch.cat([kind.float().log_softmax(1) for kind in kinds], dim=1)

    def _known_features(self, batch: Batch, forms: _Encoded, lemmas: _Encoded) -> Tensor:
        """[W, parts], by a word's own tag, or else by those that its form or its lemma had in training."""
        given = self.tensor(batch.given_parts) * self.features.amax(0)
        usual = [
            torch.zeros_like(given).index_add(0, encoded.words, self.features[encoded.tags] * encoded.shares[:, None])
            for encoded in (forms, lemmas)
        ]
        is_tagged = given.any(1, keepdim=True)
        of_slots = torch.maximum(given, usual[1])
        return torch.where(self.tensor(batch.forms.shown)[:, None], torch.where(is_tagged, given, usual[0]), of_slots)

    def _normalize(self, vectors: Tensor) -> Tensor:
        normalized: Tensor = self.dropout(functional.layer_norm(vectors, vectors.shape[1:]))
        return normalized

    def _encode(self, spellings: Spellings, projection: nn.Linear, seen_tags: Tensor) -> _Encoded:
        """Return a vector for each form or lemma, from its cues, its tags in training and any pretrained vector."""
        evidence, size = spellings.evidence, len(spellings.bags)
        count_features, shares, familiarity = evidence.features(size)
        words, tags = self.tensor(evidence.words), self.tensor(evidence.tags).long()
        weighted = seen_tags.index_select(0, tags) * self.tensor(np.sqrt(shares))[:, None]
        usual_tags = seen_tags.new_zeros(size, seen_tags.shape[1]).index_add(0, words, weighted)
        bags = self.tensor(spellings.bags)
        joined = torch.cat([self.cues(bags[:, :BAG_SIZE]), usual_tags], dim=1)
        if self.sizes.vectors:
            joined = joined + self.from_pretrained(self.pretrained[bags[:, BAG_SIZE]])
        vectors = projection(torch.cat([joined, self.tensor(familiarity)], dim=1))
        return _Encoded(vectors, words, tags, self.tensor(count_features), self.tensor(shares))

    def _read(self, words: Tensor, order: NDArray[Any], filled: NDArray[Any], side: int) -> Tensor:
        """For each word, the state of one direction just before it reaches that word."""
        before = np.roll(order, 1, axis=1)
        before[:, 0] = len(words) + side
        inputs = functional.embedding(self.tensor(before), torch.cat([words, self.boundaries]))
        states: Tensor = self.directions[side](inputs)[0]
        places = np.empty(len(words), np.int64)
        places[order[filled]] = np.flatnonzero(filled)
        return states.flatten(0, 1).index_select(0, self.tensor(places))

    def potentials(
        self, view: View, kept: Tensor, grid: Tensor, is_slot: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Node scores [S, N, K] and edge scores [S, N-1, K, K] for the tags `kept` [W, K].

        A node already reflects the neighbours that it can see, so shared transitions stay weak. With `is_slot`,
        two slots side by side get transitions of their own.
        """
        corrections = functional.embedding(kept, self.corrections()) * self.correction(view.hidden)[:, None]
        nodes = view.log_probabilities.gather(1, kept) + corrections.sum(2)
        leaving, entering = functional.embedding(kept[grid], self.transitions()).chunk(2, dim=3)
        edges = leaving[:, :-1] @ entering[:, 1:].transpose(2, 3)
        if self.sizes.pairs and is_slot is not None:
            vectors = functional.embedding(kept, self.pairs()) * is_slot[:, None, None]
            leaving, entering = vectors[grid].chunk(2, dim=3)
            edges = edges + leaving[:, :-1] @ entering[:, 1:].transpose(2, 3)
        return functional.embedding(grid, nodes), edges


def log_partition(nodes: Tensor, edges: Tensor, filled: Tensor) -> Tensor:
    """The forward algorithm, for each sentence [S] of padded potentials."""
    forward = nodes[:, 0]
    steps = (edges + nodes[:, 1:, None]).unbind(1)
    for step, inside in zip(steps, filled[:, 1:, None].unbind(1), strict=True):
        forward = torch.where(inside, (forward[:, :, None] + step).logsumexp(1), forward)
    return forward.logsumexp(1)


def path_score(nodes: Tensor, edges: Tensor, filled: Tensor, path: Tensor) -> Tensor:
    """The score of one path [S, N] through each sentence."""
    on_nodes = nodes.gather(2, path[:, :, None])[:, :, 0]
    on_edges = edges.flatten(2).gather(2, (path[:, :-1] * nodes.shape[2] + path[:, 1:])[:, :, None])[:, :, 0]
    return (on_nodes * filled).sum(1) + (on_edges * filled[:, 1:]).sum(1)
