"""What the user asked `train` for, with the grammars compiled."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fstmorph.messages.rules import Rules
from fstmorph.morphology import Grammar
from fstmorph.runtime.files import PathLike
from fstmorph.text.tokenizer.rules import Rule


@dataclass(frozen=True, slots=True)
class TrainingRequest:
    """All that a recipe needs but the data to learn from."""

    about: dict[str, Any]  # the model's name, maker, credit and licence
    grammars: list[Grammar]  # the table first, if there is one
    grammar_facts: dict[str, dict[str, Any]]  # what `info` shows of each, by `Grammar.source`
    token_rules: list[Rule]
    message_rules: Rules  # as far as the grammar and the options state them
    seed: int
    device: str
    epochs: int | None
    vectors: PathLike | None
    text: list[Path]  # raw text to learn from
    teacher: str | None
    stages: PathLike | None
    encoding: str
    is_paper: bool  # `--preset paper`
    shows_progress: bool
    first_size: int | None = None  # the sentences of the first of several corpora, from which a dev set is carved
