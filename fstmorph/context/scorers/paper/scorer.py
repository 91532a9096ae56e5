"""A BiLSTM over word and character vectors, under a linear-chain CRF with a full matrix of transitions.

Shapes: S sentences, N words in the longest, T tags.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import rnn

from fstmorph.context.scorers import Query, Scorer, Scores
from fstmorph.context.scorers.crf.batch import buckets
from fstmorph.context.scorers.crf.vocabulary import key_of
from fstmorph.lattice.trellis import Trellis
from fstmorph.runtime.kernels import Arrays, Floats, Ints
from fstmorph.runtime.networks import find_device, full_precision
from fstmorph.text.sentence import Word

WORD, CHARACTER, HIDDEN = 300, 100, 200
LONGEST_WORD, BATCH_WORDS = 24, 2000
KEPT_TAGS = 32  # for each word, in the search


class Network(nn.Module):
    def __init__(self, words: Sequence[str], letters: Sequence[str], tags: int) -> None:
        super().__init__()
        self.word_numbers, self.letter_numbers = (
            {own: at for at, own in enumerate(side, 1)} for side in (words, letters)
        )
        self.words = nn.Embedding(len(words) + 1, WORD)
        nn.init.normal_(self.words.weight, std=0.1)
        self.letters = nn.Embedding(len(letters) + 1, CHARACTER)
        self.speller = nn.LSTM(CHARACTER, CHARACTER // 2, batch_first=True, bidirectional=True)
        self.is_slot = nn.Embedding(2, WORD + CHARACTER)
        self.reader = nn.LSTM(WORD + CHARACTER, HIDDEN, batch_first=True, bidirectional=True)
        self.output = nn.Linear(2 * HIDDEN, tags)
        self.transitions = nn.Parameter(torch.zeros(tags, tags))
        self.dropout = nn.Dropout(0.3)

    def forward(self, sentences: Sequence[Sequence[Word]]) -> Tensor:
        """Node scores [S, N, T], for sentences of one length."""
        device, words = self.transitions.device, [word for sentence in sentences for word in sentence]
        texts = {text: at for at, text in enumerate(dict.fromkeys(word.form or word.lemma for word in words))}
        spellings = [
            torch.tensor([self.letter_numbers.get(c, 0) for c in text[-LONGEST_WORD:]], device=device) for text in texts
        ]
        packed = rnn.pack_sequence(spellings, enforce_sorted=False)
        spelled = self.speller(packed._replace(data=self.letters(packed.data)))[1][0].transpose(0, 1).flatten(1)
        whole = self.words(torch.tensor([self.word_numbers.get(key_of(text), 0) for text in texts], device=device))
        places = torch.tensor([(texts[word.form or word.lemma], word.is_slot) for word in words], device=device)
        vectors = self.dropout(torch.cat([whole, spelled], dim=1)[places[:, 0]]) + 0.1 * self.is_slot(places[:, 1])
        nodes: Tensor = self.output(self.dropout(self.reader(vectors.view(len(sentences), -1, WORD + CHARACTER))[0]))
        return nodes


def of_one_length(lengths: Ints, words: int) -> list[Ints]:
    groups = (np.flatnonzero(lengths == length) for length in np.unique(lengths))
    return [batch for group in groups for batch in buckets(group, lengths, words)]


@dataclass(frozen=True, eq=False)
class PaperScorer(Scorer):
    network: Network
    starts_with_capital: bool

    @torch.inference_mode()
    def score(self, queries: Sequence[Query]) -> Scores:
        transitions, scores = self.network.transitions.cpu().numpy(), {}
        for batch in of_one_length(np.array([len(query.words) for query in queries]), BATCH_WORDS):
            with full_precision():
                nodes = self.network([queries[index].words for index in batch]).cpu().numpy()
            for index, own in zip(batch.tolist(), nodes, strict=True):
                scores[index] = self._best_path(queries[index], own, transitions)
        return Scores.joined([scores[index] for index in range(len(queries))])

    def _best_path(self, query: Query, nodes: Floats, transitions: Floats) -> Scores:
        kept = []
        for at, own in enumerate(nodes):
            allowed = query.allowed.get(at, np.arange(len(own)))
            kept.append(allowed[np.argsort(-own[allowed])[:KEPT_TAGS]])
        edges = [transitions[before[:, None], after].ravel() for before, after in pairwise(kept)]
        chosen = np.concatenate([own[tags] for own, tags in zip(nodes, kept, strict=True)]).astype(float)
        path = Trellis(np.array(list(map(len, kept))), chosen, np.concatenate([np.zeros(0), *edges])).viterbi()[0]
        only = Trellis.independent(np.ones(len(nodes), np.int64), np.zeros(len(nodes)))
        return Scores.of_sentence(only, np.concatenate(kept)[path], query.words, self.starts_with_capital)

    def fit(self, query: Query, positions: Sequence[int]) -> float:
        return 0.0

    def to_data(self) -> tuple[dict[str, Any], Arrays]:
        network = self.network
        settings = {"words": list(network.word_numbers), "letters": list(network.letter_numbers)}
        weights = {name: value.half().cpu().numpy() for name, value in network.state_dict().items()}
        return {**settings, "starts_with_capital": self.starts_with_capital}, weights

    @staticmethod
    def from_data(settings: Mapping[str, Any], arrays: Arrays, tags: int, device: str) -> "PaperScorer":
        with torch.random.fork_rng(devices=[]):
            network = Network(settings["words"], settings["letters"], tags)
        network.load_state_dict({name: torch.tensor(own) for name, own in arrays.items()})
        return PaperScorer(network.eval().to(find_device(device)), settings["starts_with_capital"])
