"""Rescoring a lattice with a masked language model, which knows far more of the language than a treebank shows.

A form's score is the log probability of its pieces, each masked together with those after it (Kauf and Ivanova 2023).
"""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fstmorph.lattice import Lattice
from fstmorph.runtime.errors import DependencyError, ModelError, Place
from fstmorph.runtime.kernels import Floats, Ints
from fstmorph.text.sentence import Word

FORMS, OPEN_FORMS, LEAST_SHARE = 8, 64, 1e-3
# By logistic regression on dev slots of German, English, Finnish and Russian, with xlm-roberta-base.
WEIGHT, LATTICE_WEIGHT, PER_PIECE = 0.7, 0.4, 0.85
WINDOW_WORDS, WINDOW_PIECES, BATCH_PIECES = 40, 64, 4096


class LanguageModel:
    def __init__(self, name: str, device: str) -> None:
        try:
            import transformers
        except ImportError:
            raise DependencyError("--lm needs transformers. Install the extra: pip install '.[lm]'") from None
        from fstmorph.runtime.networks import find_device, has_bfloat16

        place, logging = find_device(device), transformers.utils.logging
        verbosity, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model, report = transformers.AutoModelForMaskedLM.from_pretrained(
                name, trust_remote_code=False, output_loading_info=True
            )
        except Exception as error:  # the hub, the file formats and each architecture have errors of their own
            reason = str(error).strip().partition("\n")[0][:200]
            problem = "this isn't a masked language model that can be reached on Hugging Face or in a folder"
            raise ModelError(f"{problem}. {reason}", Place(name)) from None
        finally:
            logging.set_verbosity(verbosity)
            if has_bars:
                logging.enable_progress_bar()
        if report["missing_keys"] or self._tokenizer.mask_token_id is None or not self._tokenizer.is_fast:
            raise ModelError(
                "this model wasn't trained to fill masks. Give one such as FacebookAI/xlm-roberta-base.", Place(name)
            )
        self._model: Any = (model.bfloat16() if has_bfloat16(place) else model.float()).eval().to(place)
        longest = min(
            self._tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", WINDOW_PIECES + 2) - 2
        )
        self._lock = threading.Lock()
        self._window = min(WINDOW_PIECES, longest)

    def rescored(self, lattice: Lattice) -> Lattice:
        """Slot by slot from the left, each among the best forms so far. It alone decides an open slot."""
        words, gains = list(lattice.best().sentence.words), {}
        if len(words) != len(lattice.sentence.words) or len(words) < 2:
            return lattice
        for position, shares in lattice.form_probabilities().items():
            slot = lattice.slots[position]
            likely = [form for form, share in shares.items() if share >= LEAST_SHARE]
            if len(forms := list(shares)[:OPEN_FORMS] if slot.is_open else likely[:FORMS]) < 2:
                continue
            before = np.log([shares[form] for form in forms])
            after, pieces = self.scores(words, position, forms)
            if not slot.is_open:
                after = WEIGHT * after + PER_PIECE * pieces + LATTICE_WEIGHT * before
            gain = dict(zip(forms, (after - before).tolist(), strict=True))
            gains[position] = np.array([gain.get(form, min(gain.values())) for form in slot.forms])
            words[position] = replace(words[position], form=forms[after.argmax()])
        closed = {position: replace(slot, is_open=False) for position, slot in lattice.slots.items()}
        return replace(lattice, slots=closed).favouring(gains)

    def scores(self, words: Sequence[Word], position: int, forms: Sequence[str]) -> tuple[Floats, Ints]:
        """Each form's log probability in place of that word, and its number of pieces."""
        left = "".join(word.form + _space(word) for word in words[max(0, position - WINDOW_WORDS) : position])
        right = _space(words[position]) + "".join(
            word.form + _space(word) for word in words[position + 1 : position + 1 + WINDOW_WORDS]
        )
        queries = [
            (index, *own) for index, form in enumerate(forms) for own in self._masked(left, form, right.rstrip())
        ]
        totals, step = np.zeros(len(forms)), BATCH_PIECES // max((len(own[1]) for own in queries), default=1)
        for start in range(0, len(queries), step):
            owners, rows, places, pieces = zip(*queries[start : start + step], strict=True)
            np.add.at(totals, list(owners), self._log_probabilities(rows, places, pieces))
        return totals, np.bincount([own[0] for own in queries], minlength=len(forms))

    def _masked(self, left: str, form: str, right: str) -> Iterator[tuple[list[int], int, int]]:
        """For each piece of the form: the window's pieces, the place of its mask, and the piece."""
        encoded = self._tokenizer(
            left + form + right,
            return_offsets_mapping=True,
            return_special_tokens_mask=True,
            split_special_tokens=True,
            verbose=False,
        )
        pieces, is_frame = encoded["input_ids"], encoded["special_tokens_mask"]
        inner = [at for at in range(len(pieces)) if not is_frame[at]]
        spans = encoded["offset_mapping"]
        own = [
            at
            for at in inner
            if spans[at][0] < len(left + form) and (spans[at][1] > len(left) or spans[at][0] == len(left))
        ]
        room = self._window - sum(is_frame)
        for at in own:
            start = max(inner[0], min(at - room // 2, inner[-1] + 1 - room))
            kept = [index for index in range(len(pieces)) if is_frame[index] or start <= index < start + room]
            row = [self._tokenizer.mask_token_id if at <= index <= own[-1] else pieces[index] for index in kept]
            yield row, kept.index(at), pieces[at]

    def _log_probabilities(self, rows: Sequence[list[int]], places: Sequence[int], pieces: Sequence[int]) -> Floats:
        import torch

        # Forms that begin alike and have as many pieces ask the same question.
        distinct = {own: at for at, own in enumerate(dict.fromkeys(zip(map(tuple, rows), places, strict=True)))}
        numbers = [distinct[tuple(row), place] for row, place in zip(rows, places, strict=True)]
        inputs = self._tokenizer.pad(
            {"input_ids": [list(row) for row, _ in distinct]}, padding_side="right", return_tensors="pt", verbose=False
        )
        masks = list(range(len(distinct))), [place for _, place in distinct]

        def at_masks(_: Any, __: Any, output: Any) -> Any:
            """The vocabulary is far larger than the network, so only the masks are scored against it."""
            output.last_hidden_state = output.last_hidden_state[masks][:, None]
            return output

        with torch.inference_mode(), self._lock, self._model.base_model.register_forward_hook(at_masks):
            logits = self._model(**inputs.to(self._model.device)).logits[:, 0]
        return np.asarray(logits.float().log_softmax(1)[numbers, list(pieces)].cpu().numpy())


def _space(word: Word) -> str:
    return " " * bool(word.space_after)
