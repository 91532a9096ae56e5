"""Loading a masked language model and its tokenizer with `transformers`, from Hugging Face or a folder.

Nothing that comes with a model is run. So its own code is refused, and so are weights in PyTorch's older format,
which is a pickle.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from fstmorph.runtime.errors import ModelError, Place
from fstmorph.runtime.extras import imported

USUAL_MODEL = "FacebookAI/xlm-roberta-base"  # the one that messages suggest
SAFE_ENDING = ".safetensors"
SINGLE_FILE = "model.safetensors"
SHARD_INDEX = "model.safetensors.index.json"  # lists the files of weights that are saved in several
PICKLED_WEIGHTS = "pytorch_model*.bin"  # as `transformers` names them
MAX_REASON_CHARACTERS = 200  # of a library's error, quoted in ours


class MaskedModel(NamedTuple):
    """A tokenizer, and the network that reads its pieces. The network is in float32."""

    tokenizer: Any
    network: Any


def load_masked_model(name: str) -> MaskedModel:
    """Load the model of this name or in this folder.

    Raises:
        DependencyError: `transformers` isn't installed.
        ModelError: The model can't be found, has pickled weights, lacks its tokenizer, or doesn't fill masks.
    """
    transformers = imported("transformers")
    with _quietly(transformers.utils.logging):
        with _failing_as("this isn't a masked language model that can be reached on Hugging Face or in a folder", name):
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            _refuse_pickles(_weight_files(transformers, name, config), name)
            network, report = transformers.AutoModelForMaskedLM.from_pretrained(
                name,
                trust_remote_code=False,
                use_safetensors=True,
                attn_implementation=None,  # the configuration could name one that is code to download
                output_loading_info=True,
            )
        with _failing_as("this model's tokenizer can't be loaded. Save the tokenizer beside the weights", name):
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    _check_vocabulary(tokenizer, config, name)
    if report["missing_keys"] or tokenizer.mask_token_id is None or not tokenizer.is_fast:
        raise ModelError(f"this model wasn't trained to fill masks. Give one such as {USUAL_MODEL}.", Place(name))
    return MaskedModel(tokenizer, network.float().eval())


def reason_of(error: Exception) -> str:
    """Return the start of a library's message, to quote in ours."""
    first_line, _, _ = str(error).strip().partition("\n")
    return first_line[:MAX_REASON_CHARACTERS]


def _weight_files(transformers: Any, name: str, config: Any) -> list[str]:
    """Return the files that the model's configuration or index names as its weights, or else a folder's likely ones.

    `transformers` follows such names to a pickle even when it is asked for safetensors only.
    """
    named_file = getattr(config, "transformers_weights", None) or SHARD_INDEX
    if not named_file.endswith(".index.json"):
        return [named_file]
    if named_file == SHARD_INDEX and Path(name, SINGLE_FILE).is_file():
        return []  # this one file comes before any other
    try:
        index = Path(transformers.utils.cached_file(name, named_file))
    except OSError:
        return [path.name for path in Path(name).glob(PICKLED_WEIGHTS)]
    return list(json.loads(index.read_bytes())["weight_map"].values())


def _refuse_pickles(weight_files: list[str], name: str) -> None:
    for file in sorted(weight_files):
        if not file.endswith(SAFE_ENDING):
            raise ModelError(
                f"the weights in {file} are pickled, and loading a pickle can run code. "
                "Give a model with safetensors weights. If you trust this one, save it again in that format.",
                Place(name),
            )


def _check_vocabulary(tokenizer: Any, config: Any, name: str) -> None:
    """Raise a `ModelError` if the tokenizer has no words, or has more than the network.

    Where the tokenizer's files are missing, `transformers` makes up one that has only special pieces such as [UNK].
    """
    ordinary_pieces = tokenizer.get_vocab().keys() - set(tokenizer.all_special_tokens)
    if not any(character.isalpha() for piece in ordinary_pieces for character in piece):
        raise ModelError(
            "this model has no tokenizer. Save the one that it was trained with beside its weights.", Place(name)
        )
    network_size = config.get_text_config().vocab_size
    if tokenizer.vocab_size > network_size:
        raise ModelError(
            f"the tokenizer has {tokenizer.vocab_size:,} pieces, but the model only {network_size:,}. "
            "Save the one that it was trained with beside its weights.",
            Place(name),
        )


@contextmanager
def _failing_as(problem: str, name: str) -> Iterator[None]:
    """Turn any error of a library into a `ModelError` that states this problem."""
    try:
        yield
    except ModelError:
        raise
    except Exception as error:  # the hub, the file formats and each architecture all raise different errors
        raise ModelError(f"{problem}. {reason_of(error)}", Place(name)) from None


@contextmanager
def _quietly(logging: Any) -> Iterator[None]:
    """Turn off the warnings and progress bars of `transformers` for a while, given its logging module."""
    verbosity = logging.get_verbosity()
    had_progress_bars = logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_progress_bars:
            logging.enable_progress_bar()
