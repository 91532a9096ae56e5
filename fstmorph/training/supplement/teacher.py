"""A pretrained encoder, fine-tuned on the treebank to tag, that labels raw text better than a small network can.

It has read far more of the language than any treebank holds, so it knows the gender of a noun that the treebank lacks.
The model learns that from the labelled text, and needs neither the teacher nor `transformers` afterwards.
"""

import hashlib
import json
import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn import functional

from fstmorph.context.masked_models import MaskedModel
from fstmorph.context.scorers.crf.batch import buckets
from fstmorph.runtime.caching import Memo
from fstmorph.runtime.files import replacing
from fstmorph.runtime.kernels import Floats, Ints, offsets, ranges, sizes_of
from fstmorph.runtime.networks import find_device, has_bfloat16
from fstmorph.text.sentence import Sentence
from fstmorph.text.tagset import Tagset
from fstmorph.training.optimizing import MAX_GRADIENT_NORM, half_precision
from fstmorph.training.supplement.proofreading import LikelyTags

KEPT_LAYERS = 2 / 3  # the last layers serve the encoder's own task more than tagging, and cost time
# These are the usual settings for fine-tuning an encoder to tag, and weren't tuned.
ENCODER_RATE = 1e-4
HEAD_RATE = 2e-3
LAST_RATE = 0.5  # of those, in the last reading of a pool's first corpus
WARM_UP_SHARE = 0.1
DROPOUT = 0.1
BATCH_PIECES = 768
# Fine-tuning reads about this many words, in whole epochs within these bounds. It bounds the time.
TRAINING_WORDS = 300_000
LEAST_EPOCHS = 2
MOST_EPOCHS = 8
# A window of words with at most this many pieces each fits the 512 pieces that encoders read.
WINDOW_WORDS = 80
WORD_PIECES = 6
LIKELY_TAGS = 6  # that are kept for each word
PADDED_MULTIPLE = 4  # half precision compiles each shape anew, so lengths are rounded up to this


class Teacher(nn.Module):
    """An encoder with a softmax over tags on the mean of each word's pieces."""

    membership: Tensor  # [tags, parts]

    def __init__(self, pretrained: MaskedModel, tagset: Tagset, device: str) -> None:
        super().__init__()
        self._tokenizer = pretrained.tokenizer
        self.tagset = tagset
        self._pieces = Memo(self._find_pieces)
        self.encoder = _shortened(pretrained.network.base_model)
        # Most of an encoder's weights are embeddings, and a treebank would move only a few of them.
        self.encoder.get_input_embeddings().requires_grad_(False)
        # A tag's score is the sum of its parts' scores and one of its own, so that rare tags borrow from common ones.
        self.head = nn.Linear(self.encoder.config.hidden_size, len(tagset.parts) + len(tagset))
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)
        self.register_buffer("membership", torch.from_numpy(tagset.membership), persistent=False)
        self._device = find_device(device)
        self.to(self._device).eval()

    def fine_tune(
        self, sentences: Sequence[Sentence], first_size: int, seed: int, report: Callable[[float], None]
    ) -> None:
        """Train on a treebank's tags. `report` gets the share that is done.

        Of a pool, the first `first_size` sentences are read once more at the end, so that their conventions win.
        """
        words = sum(len(sentence.words) for sentence in sentences)
        epochs = min(MOST_EPOCHS, max(LEAST_EPOCHS, round(TRAINING_WORDS / words)))
        last_share = first_size / (first_size + epochs * len(sentences)) if first_size < len(sentences) else 0.0
        self._train(sentences, epochs, 1.0, seed, lambda done: report(done * (1 - last_share)))
        if last_share:
            self._train(sentences[:first_size], 1, LAST_RATE, seed, lambda done: report(1 - last_share * (1 - done)))

    def _train(
        self, sentences: Sequence[Sentence], epochs: int, rate: float, seed: int, report: Callable[[float], None]
    ) -> None:
        """Run one schedule, at this share of the usual learning rates."""
        windows = list(_windows([sentence.words for sentence in sentences]))
        forms = [[word.form or word.lemma for word in window] for window in windows]
        tags = [[self.tagset.numbers[word.tag] for word in window] for window in windows]
        lengths = self._lengths_in_pieces(forms)
        random = np.random.default_rng(seed)
        batches: list[Ints] = []
        for _ in range(epochs):
            of_epoch = list(
                buckets(np.argsort(lengths * random.uniform(0.8, 1.2, len(lengths))), lengths, BATCH_PIECES)
            )
            batches += [of_epoch[index] for index in random.permutation(len(of_epoch))]

        of_encoder = [parameter for parameter in self.encoder.parameters() if parameter.requires_grad]
        groups = [{"params": of_encoder, "lr": ENCODER_RATE}, {"params": list(self.head.parameters()), "lr": HEAD_RATE}]
        optimizer = torch.optim.AdamW(groups, fused=True)
        warm_up = math.ceil(WARM_UP_SHARE * len(batches))
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: rate * min((step + 1) / warm_up, 1 - step / len(batches))
        )
        with torch.random.fork_rng(devices=[self._device] if self._device.type == "cuda" else []):
            torch.manual_seed(seed)
            self.train()
            for step, batch in enumerate(batches, 1):
                gold = torch.tensor([tag for index in batch for tag in tags[index]], device=self._device)
                loss = functional.cross_entropy(self([forms[index] for index in batch]), gold)
                optimizer.zero_grad()
                torch.autograd.backward(loss)
                nn.utils.clip_grad_norm_(self.parameters(), MAX_GRADIENT_NORM, foreach=True)
                optimizer.step()
                schedule.step()
                report(step / len(batches))
        self.zero_grad()
        self.eval()

    def kept_likely_tags(self, sentences: Sequence[Sequence[str]], folder: Path) -> LikelyTags:
        """Return `likely_tags`, which are kept in this folder. They take far longer than anything else in training."""
        path = folder / f"{hashlib.sha256(json.dumps(sentences).encode()).hexdigest()}.safetensors"
        if not path.exists():
            folder.mkdir(exist_ok=True)
            with replacing(path) as stream:
                stream.write(safetensors.numpy.save(self.likely_tags(sentences)._asdict()))
        return LikelyTags(**safetensors.numpy.load_file(path))

    @torch.no_grad()
    def likely_tags(self, sentences: Sequence[Sequence[str]]) -> LikelyTags:
        """Return the best tags of each word of these sentences, end to end. No training may follow."""
        kept = min(LIKELY_TAGS, len(self.tagset))
        words = sum(map(len, sentences))
        likely = LikelyTags(np.zeros((words, kept), np.int32), np.zeros((words, kept), np.float16))
        for positions, windows in self._batches(sentences):
            best = self(windows).log_softmax(1).topk(kept)
            likely.numbers[positions] = best.indices.cpu().numpy()
            likely.log_probabilities[positions] = best.values.cpu().numpy()
        return likely

    @torch.no_grad()
    def head_scores(self, sentences: Sequence[Sequence[str]]) -> Floats:
        """Return [words, parts + tags]: what each part and each whole tag adds to a logit. No training may follow."""
        scores = np.zeros((sum(map(len, sentences)), self.head.out_features), np.float32)
        for positions, windows in self._batches(sentences):
            scores[positions] = self._head_scores(windows).cpu().numpy()
        return scores

    def _batches(self, sentences: Sequence[Sequence[str]]) -> Iterator[tuple[Ints, list[Sequence[str]]]]:
        """Yield windows of about one length, with the positions of their words in the sentences."""
        windows = list(_windows(sentences))
        starts = offsets(sizes_of(windows))
        lengths = self._lengths_in_pieces(windows)
        if has_bfloat16(self._device):
            self.encoder.bfloat16()  # or each weight would be converted for each batch
        for batch in buckets(np.argsort(lengths, kind="stable"), lengths, BATCH_PIECES):
            yield ranges(starts[batch], starts[batch + 1] - starts[batch]), [windows[index] for index in batch]

    def forward(self, windows: Sequence[Sequence[str]]) -> Tensor:
        """Return the logits [words, tags] of all the windows' words, end to end."""
        scores = self._head_scores(windows)
        parts = self.membership.shape[1]
        return scores[:, :parts] @ self.membership.T + scores[:, parts:]

    def _head_scores(self, windows: Sequence[Sequence[str]]) -> Tensor:
        width = -(-int(self._lengths_in_pieces(windows).max()) // PADDED_MULTIPLE) * PADDED_MULTIPLE
        pieces = np.full((len(windows), width), self._tokenizer.pad_token_id or 0)
        is_piece = np.zeros(pieces.shape, np.bool_)
        places: list[int] = []  # of the words' pieces, in the flattened array
        word_sizes: list[int] = []
        opening, closing = self._special_pieces()
        for row, forms in enumerate(windows):
            of_words = self._pieces.all(forms)
            inner = [piece for of_word in of_words for piece in of_word]
            whole = opening + inner + closing
            pieces[row, : len(whole)] = whole
            is_piece[row, : len(whole)] = True
            first = row * width + len(opening)
            places += range(first, first + len(inner))
            word_sizes += map(len, of_words)

        def tensor(values: Any) -> Tensor:
            return torch.as_tensor(values, device=self._device)

        with half_precision(self._device, is_wanted=True):
            states = self.encoder(input_ids=tensor(pieces), attention_mask=tensor(is_piece).long()).last_hidden_state
        sizes = tensor(word_sizes)
        owners = torch.arange(len(sizes), device=self._device).repeat_interleave(sizes)
        of_pieces = states.flatten(0, 1)[tensor(places)].float()
        words = of_pieces.new_zeros(len(sizes), of_pieces.shape[1]).index_add(0, owners, of_pieces) / sizes[:, None]
        scores: Tensor = self.head(functional.dropout(words, DROPOUT, self.training)).float()
        return scores

    def save(self, path: Path) -> None:
        """Write the weights that fine-tuning changed."""
        changed = {name: weights.detach().cpu() for name, weights in self.named_parameters() if weights.requires_grad}
        with replacing(path) as stream:
            stream.write(safetensors.torch.save(changed))

    def load(self, path: Path) -> None:
        self.load_state_dict(safetensors.torch.load_file(path), strict=False)

    def _special_pieces(self) -> tuple[list[int], list[int]]:
        """Return the pieces that the encoder expects before a text, and after it."""
        opening, closing = self._tokenizer.cls_token_id, self._tokenizer.sep_token_id
        return [] if opening is None else [opening], [] if closing is None else [closing]

    def _lengths_in_pieces(self, windows: Sequence[Sequence[str]]) -> Ints:
        special = sum(map(len, self._special_pieces()))
        return np.array([special + sum(map(len, self._pieces.all(forms))) for forms in windows], np.int64)

    def _find_pieces(self, forms: list[str]) -> Iterator[list[int]]:
        """Yield each word's pieces. A long word keeps its first and its last, where its inflection is."""
        # With the space, a word is split as it would be inside a sentence. One that spells `<s>` is still text.
        encoded = self._tokenizer([f" {form}" for form in forms], add_special_tokens=False, split_special_tokens=True)
        for pieces in encoded["input_ids"]:
            if len(pieces) > WORD_PIECES:
                pieces = pieces[: WORD_PIECES // 2] + pieces[-WORD_PIECES // 2 :]
            yield pieces or [self._tokenizer.unk_token_id or 0]


def _shortened(encoder: Any) -> Any:
    """Drop the encoder's last layers."""
    depth = encoder.config.num_hidden_layers
    for module in encoder.modules():
        if isinstance(module, nn.ModuleList) and len(module) == depth:
            encoder.config.num_hidden_layers = math.ceil(KEPT_LAYERS * depth)
            del module[encoder.config.num_hidden_layers :]
            break
    return encoder


def _windows(sentences: Sequence[Sequence[Any]]) -> Iterator[Sequence[Any]]:
    for sentence in sentences:
        for start in range(0, len(sentence), WINDOW_WORDS):
            yield sentence[start : start + WINDOW_WORDS]
