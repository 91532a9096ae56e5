"""A BiLSTM over word and character vectors, under a linear-chain CRF with a full matrix of transitions.

Shapes: S sentences, N words in each, T tags.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import rnn

from fstmorph.context.scorers import Query, Scorer, Scores
from fstmorph.context.scorers.crf.batch import buckets
from fstmorph.context.scorers.crf.vocabulary import key_of
from fstmorph.lattice.trellis import Trellis
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Arrays, Floats, Ints, numbered
from fstmorph.runtime.networks import find_device, full_precision
from fstmorph.text.sentence import Word

# These sizes are the paper's.
WORD_SIZE = 300  # of a word's vector
CHARACTER_SIZE = 100  # of a character's vector, and of what the characters' LSTM makes of a word
HIDDEN_SIZE = 200  # of each direction of the sentence's LSTM

# These are judgements.
WORD_SCALE = 0.1  # the standard deviation that word vectors start with
SLOT_SCALE = 0.1  # the factor on the vector that marks a slot
DROPOUT = 0.3  # the share of units that training drops
LONGEST_WORD = 24  # only so many characters are read, from a word's end
BATCH_WORDS = 2000  # in one batch
KEPT_TAGS = 32  # for each word, in the search

UNKNOWN = 0  # the number of any word or letter that training lacked


class Network(nn.Module):
    """The scores of each tag at each word, and of each tag after each other. Saved weights go by the layers' names."""

    def __init__(self, words: Sequence[str], letters: Sequence[str], tag_count: int) -> None:
        super().__init__()
        self.word_numbers = {word: number for number, word in enumerate(words, 1)}
        self.letter_numbers = {letter: number for number, letter in enumerate(letters, 1)}
        self.words = nn.Embedding(len(words) + 1, WORD_SIZE)
        nn.init.normal_(self.words.weight, std=WORD_SCALE)
        self.letters = nn.Embedding(len(letters) + 1, CHARACTER_SIZE)
        self.speller = nn.LSTM(CHARACTER_SIZE, CHARACTER_SIZE // 2, batch_first=True, bidirectional=True)
        self.is_slot = nn.Embedding(2, WORD_SIZE + CHARACTER_SIZE)
        self.reader = nn.LSTM(WORD_SIZE + CHARACTER_SIZE, HIDDEN_SIZE, batch_first=True, bidirectional=True)
        self.output = nn.Linear(2 * HIDDEN_SIZE, tag_count)
        self.transitions = nn.Parameter(torch.zeros(tag_count, tag_count))
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, sentences: Sequence[Sequence[Word]]) -> Tensor:
        """Return the tags' scores [S, N, T], for sentences of one length. A slot is read as its lemma."""
        words = [word for sentence in sentences for word in sentence]
        texts, text_numbers = numbered([word.form or word.lemma for word in words])
        vectors = self._vectors_of(texts)[self._tensor(text_numbers.tolist())]
        slot_marks = self._tensor([int(word.is_slot) for word in words])
        vectors = self.dropout(vectors) + SLOT_SCALE * self.is_slot(slot_marks)
        states, _ = self.reader(vectors.view(len(sentences), -1, WORD_SIZE + CHARACTER_SIZE))
        scores: Tensor = self.output(self.dropout(states))
        return scores

    def _vectors_of(self, texts: Sequence[str]) -> Tensor:
        """Return each text's word vector, followed by the last states of a BiLSTM over its letters."""
        spellings = []
        for text in texts:
            letters = text[-LONGEST_WORD:]
            spellings.append(self._tensor([self.letter_numbers.get(letter, UNKNOWN) for letter in letters]))
        packed = rnn.pack_sequence(spellings, enforce_sorted=False)
        _, (last_states, _) = self.speller(packed._replace(data=self.letters(packed.data)))
        spelling_vectors = last_states.transpose(0, 1).flatten(1)
        word_vectors = self.words(self._tensor([self.word_numbers.get(key_of(text), UNKNOWN) for text in texts]))
        return torch.cat([word_vectors, spelling_vectors], dim=1)

    def _tensor(self, numbers: list[int]) -> Tensor:
        return torch.tensor(numbers, device=self.transitions.device)


def batches_of_one_length(lengths: Ints, max_words: int) -> list[Ints]:
    """Split sentences into batches that need no padding, and return the indices of each batch's sentences."""
    batches: list[Ints] = []
    for length in np.unique(lengths):
        batches += buckets(np.flatnonzero(lengths == length), lengths, max_words)
    return batches


@frozen(eq=False)
class PaperScorer(Scorer):
    """A scorer that gives each word one tag, that of the Viterbi path."""

    network: Network
    starts_with_capital: bool

    @torch.inference_mode()
    def score(self, queries: Sequence[Query]) -> Scores:
        """Run the network on sentences of one length at a time, and keep just each one's best path."""
        transitions = self.network.transitions.cpu().numpy()
        scores = {}
        for batch in batches_of_one_length(np.array([len(query.words) for query in queries]), BATCH_WORDS):
            with full_precision():
                batch_scores = self.network([queries[index].words for index in batch]).cpu().numpy()
            for index, tag_scores in zip(batch.tolist(), batch_scores, strict=True):
                scores[index] = self._best_path(queries[index], tag_scores, transitions)
        return Scores.joined([scores[index] for index in range(len(queries))])

    def _best_path(self, query: Query, tag_scores: Floats, transitions: Floats) -> Scores:
        """Return a trellis of just the best path through each word's likeliest allowed tags, given scores [N, T]."""
        kept_tags = []
        kept_scores = []
        for position, word_scores in enumerate(tag_scores):
            allowed = query.allowed.get(position, np.arange(len(word_scores)))
            tags = allowed[np.argsort(-word_scores[allowed])[:KEPT_TAGS]]
            kept_tags.append(tags)
            kept_scores.append(word_scores[tags])
        best_nodes, _ = Trellis.with_transitions(kept_tags, kept_scores, transitions).viterbi()
        best_tags = np.concatenate(kept_tags)[best_nodes]
        one_path = Trellis.independent(np.ones(len(best_tags), np.int64), np.zeros(len(best_tags)))
        return Scores.of_sentence(one_path, best_tags, query.words, self.starts_with_capital)

    def fit(self, query: Query, positions: Sequence[int]) -> float:
        """Return 0: this model has no way to compare different words."""
        return 0.0

    def to_data(self) -> tuple[dict[str, Any], Arrays]:
        settings = {
            "words": list(self.network.word_numbers),
            "letters": list(self.network.letter_numbers),
            "starts_with_capital": self.starts_with_capital,
        }
        return settings, {name: weights.half().cpu().numpy() for name, weights in self.network.state_dict().items()}

    @staticmethod
    def from_data(settings: Mapping[str, Any], arrays: Arrays, tags: int, device: str) -> "PaperScorer":
        """Rebuild what `to_data` gave, for this number of tags."""
        with torch.random.fork_rng(devices=[]):  # a new network draws random weights, and the caller mustn't notice
            network = Network(settings["words"], settings["letters"], tags)
        network.load_state_dict({name: torch.tensor(weights) for name, weights in arrays.items()})
        return PaperScorer(network.eval().to(find_device(device)), settings["starts_with_capital"])
