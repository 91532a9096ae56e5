"""Rescoring a lattice with a masked language model, which knows far more of the language than a treebank shows.

A form's score is the log probability of its pieces, each masked together with those after it (Kauf and Ivanova 2023).
If `cats` has the pieces `cat` and `##s`, that is log p(cat) in `two [MASK] [MASK] .` plus log p(##s) in
`two cat [MASK] .`
"""

import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fstmorph.context.masked_models import USUAL_MODEL, load_masked_model, reason_of
from fstmorph.lattice import Lattice
from fstmorph.runtime.errors import ModelError, Place
from fstmorph.runtime.kernels import Floats, Ints, numbered
from fstmorph.runtime.unicode import without_invisibles
from fstmorph.text.sentence import Word
from fstmorph.text.spacing import has_space_after

# The weights in a form's new score, by logistic regression on dev slots of German, English, Finnish and Russian,
# with xlm-roberta-base.
MODEL_WEIGHT = 0.7  # of its log probability in the language model
LATTICE_WEIGHT = 0.4  # of its log probability in the lattice
PIECE_BONUS = 0.85  # for each of its pieces

# These bound the time and the memory, by judgement.
MAX_FORMS = 8  # the forms scored at a slot
MAX_OPEN_FORMS = 64  # the same at an open slot, where the lattice's ranking means nothing
LEAST_PROBABILITY = 1e-3  # a form that is less likely in the lattice isn't scored, unless the slot is open
WINDOW_WORDS = 40  # the words on each side that are tokenized
WINDOW_PIECES = 64  # the pieces that the model reads at once
BATCH_PIECES = 4096  # the pieces in one batch, over all its windows

RESERVED_POSITIONS = 2  # RoBERTa's kind of model can't use this many of its position embeddings


class FormScores(NamedTuple):
    """What the language model says of each of a slot's forms."""

    log_probabilities: Floats
    piece_counts: Ints


class _Question(NamedTuple):
    """How likely one piece is at one mask."""

    window: tuple[int, ...]  # the pieces that the model reads, masks included
    mask_index: int
    piece: int


class LanguageModel:
    """A masked language model, from Hugging Face or a folder. No code that comes with it is run."""

    def __init__(self, name: str, device: str) -> None:
        """Load the model, in bfloat16 if that works on the device, and check that it runs."""
        from fstmorph.runtime.networks import find_device, has_bfloat16

        torch_device = find_device(device)
        self._tokenizer, model = load_masked_model(name)
        self._window_size = min(WINDOW_PIECES, self._tokenizer.model_max_length)
        if hasattr(model.config, "max_position_embeddings"):
            self._window_size = min(self._window_size, model.config.max_position_embeddings - RESERVED_POSITIONS)
        self._lock = threading.Lock()  # each call puts a hook on the model

        # Some architectures have a step that torch lacks in bfloat16, and only running them shows it.
        if has_bfloat16(torch_device):
            self._model = model.bfloat16()
            if self._why_it_fails() is None:
                return
            model = load_masked_model(name).network  # the weights were rounded in place
        self._model = model.to(torch_device)
        if (reason := self._why_it_fails()) is not None:
            raise ModelError(f"this model can't be run here. Give one such as {USUAL_MODEL}. {reason}", Place(name))

    def _why_it_fails(self) -> str | None:
        """Score a word in a short text. Return what goes wrong, or None if all is well."""
        try:
            scores = self.scores([Word("a"), Word("a"), Word(".")], 1, ["a", "a a"])
        except Exception as error:  # each architecture raises different errors
            return reason_of(error)
        return None if np.isfinite(scores.log_probabilities).all() else "Its scores aren't numbers."

    def rescored(self, lattice: Lattice) -> Lattice:
        """Return the lattice with its forms reweighed. An open slot is decided by the language model alone.

        The slots are scored from the left, each with the best forms so far in the others.
        """
        words = list(lattice.best().sentence.words)
        if len(words) != len(lattice.sentence.words) or len(words) < 2:
            return lattice
        gains = {}
        for position, probabilities in lattice.form_probabilities().items():
            slot = lattice.slots[position]
            forms = _forms_to_score(probabilities, slot.is_open)
            if len(forms) < 2:
                continue
            old_scores = np.log([probabilities[form] for form in forms])
            model_scores, piece_counts = self.scores(words, position, forms)
            if slot.is_open:
                new_scores = model_scores
            else:
                new_scores = MODEL_WEIGHT * model_scores + PIECE_BONUS * piece_counts + LATTICE_WEIGHT * old_scores
            form_gains = dict(zip(forms, (new_scores - old_scores).tolist(), strict=True))
            least_gain = min(form_gains.values())  # for the forms that weren't scored
            gains[position] = np.array([form_gains.get(form, least_gain) for form in slot.forms])
            words[position] = replace(words[position], form=forms[new_scores.argmax()])
        closed_slots = {position: replace(slot, is_open=False) for position, slot in lattice.slots.items()}
        return replace(lattice, slots=closed_slots).reweighed(gains)

    def scores(self, words: Sequence[Word], position: int, forms: Sequence[str]) -> FormScores:
        """Return each form's log probability in place of the word at this position, and its number of pieces."""
        words_before = words[max(0, position - WINDOW_WORDS) : position]
        words_after = words[position + 1 : position + 1 + WINDOW_WORDS]
        left = _text_of(words_before)
        right = (_space_after(words[position]) + _text_of(words_after)).rstrip()
        questions = []
        form_numbers = []  # of each question
        for number, form in enumerate(forms):
            for question in self._questions(left, form, right):
                questions.append(question)
                form_numbers.append(number)

        totals = np.zeros(len(forms))
        batch_size = BATCH_PIECES // max((len(question.window) for question in questions), default=1)
        for start in range(0, len(questions), batch_size):
            batch = slice(start, start + batch_size)
            np.add.at(totals, form_numbers[batch], self._log_probabilities(questions[batch]))
        return FormScores(totals, np.bincount(form_numbers, minlength=len(forms)))

    def _questions(self, left: str, form: str, right: str) -> Iterator[_Question]:
        """Yield a question for each piece of the form, in a window that is centred on that piece if it can be."""
        encoded = self._tokenizer(
            left + form + right,
            return_offsets_mapping=True,
            return_special_tokens_mask=True,
            split_special_tokens=True,
            verbose=False,
        )
        pieces = encoded["input_ids"]
        is_special = encoded["special_tokens_mask"]  # such as [CLS] and [SEP], which every window keeps
        text_indices = [index for index in range(len(pieces)) if not is_special[index]]
        form_indices = []
        for index in text_indices:
            start, stop = encoded["offset_mapping"][index]
            # An empty piece counts if it is at the form's start.
            if start < len(left + form) and (stop > len(left) or start == len(left)):
                form_indices.append(index)

        room = self._window_size - sum(is_special)
        for asked in form_indices:
            first = max(text_indices[0], min(asked - room // 2, text_indices[-1] + 1 - room))
            kept = [index for index in range(len(pieces)) if is_special[index] or first <= index < first + room]
            masked = range(asked, form_indices[-1] + 1)
            window = tuple(self._tokenizer.mask_token_id if index in masked else pieces[index] for index in kept)
            yield _Question(window, kept.index(asked), pieces[asked])

    def _log_probabilities(self, questions: Sequence[_Question]) -> Floats:
        """Run the model on one batch, and return the log probability of each question's piece."""
        import torch

        # Forms that begin alike and have as many pieces give the model the same input.
        distinct, input_numbers = numbered([(question.window, question.mask_index) for question in questions])
        inputs = self._tokenizer.pad(
            {"input_ids": [list(window) for window, _ in distinct]},
            padding_side="right",
            return_tensors="pt",
            verbose=False,
        )
        mask_indices = [mask_index for _, mask_index in distinct]

        def keep_only_masks(module: Any, arguments: Any, output: Any) -> Any:
            """Drop the other states: the vocabulary is far larger than the network, and costly to score against."""
            output.last_hidden_state = output.last_hidden_state[list(range(len(distinct))), mask_indices][:, None]
            return output

        with torch.inference_mode(), self._lock, self._model.base_model.register_forward_hook(keep_only_masks):
            logits = self._model(**inputs.to(self._model.device)).logits[:, 0]
        pieces = [question.piece for question in questions]
        return np.asarray(logits.float().log_softmax(1)[input_numbers.tolist(), pieces].cpu().numpy())


def _forms_to_score(probabilities: Mapping[str, float], is_open: bool) -> list[str]:
    """Return the first of a slot's forms, which come likeliest first."""
    if is_open:
        return list(probabilities)[:MAX_OPEN_FORMS]
    return [form for form, probability in probabilities.items() if probability >= LEAST_PROBABILITY][:MAX_FORMS]


def _text_of(words: Sequence[Word]) -> str:
    return without_invisibles("".join(word.form + _space_after(word) for word in words))


def _space_after(word: Word) -> str:
    """Return one plain space for any white space after the word."""
    return " " if has_space_after(word) else ""
