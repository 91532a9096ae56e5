"""A lattice's choices, slot by slot."""

from collections import defaultdict
from typing import TYPE_CHECKING, NamedTuple

from fstmorph.lattice.paths import Paths
from fstmorph.runtime.errors import ConstraintError, did_you_mean, shorten
from fstmorph.text.features import features_of
from fstmorph.text.tags import Tag

if TYPE_CHECKING:
    import pandas as pd


class Choice(NamedTuple):
    position: int
    lemma: str
    form: str
    tag: Tag
    probability: float
    source: str


def choices_at(paths: Paths, position: int) -> list[Choice]:
    """Likeliest first. A word that is no slot has one for each of its tags."""
    joint, tags, word = paths.joint(position), paths.tags_at(position), paths.sentence.words[position]
    totals: defaultdict[tuple[str, str, Tag], float] = defaultdict(float)
    sources = {}
    slot = paths.slots.get(position)
    for (row, column), source in slot.sources.items() if slot else (((row, 0), "") for row in range(len(tags))):
        key = (slot.lemmas[column], slot.forms[column], tags[row]) if slot else (word.lemma, word.form, tags[row])
        totals[key] += float(joint[row, column])
        sources[key] = source
    found = [Choice(position, *key, total, sources[key]) for key, total in totals.items() if total]
    return sorted(found, key=lambda choice: -choice.probability)


def frame(paths: Paths) -> "pd.DataFrame":
    import pandas as pd

    rows = [choice._replace(tag=str(choice.tag)) for at in paths.slots for choice in choices_at(paths, at)]  # type: ignore[arg-type]
    return pd.DataFrame(rows, columns=list(Choice._fields))


def marginals(paths: Paths, by: str) -> "pd.DataFrame":
    choices = frame(paths)
    if by not in ("form", "tag", "lemma"):
        name = feature_name(paths, by)
        choices[by] = [value_of(Tag.parse(tag), name) for tag in choices.tag]
    totals = choices.groupby(["position", by], as_index=False, sort=False).agg({"probability": "sum"})
    return totals.sort_values(["position", "probability"], ascending=[True, False], ignore_index=True)


def explanation(paths: Paths, best: set[tuple[int, str, str, str]]) -> "pd.DataFrame":
    choices = frame(paths)
    given = ["position", "tag"] if paths.is_analysis else ["position", "lemma", "tag"]
    choices["p_tag"] = choices.groupby(given).probability.transform("sum")
    choices["p_given_tag"] = choices.probability / choices.p_tag
    choices["viterbi"] = [
        tuple(row) in best for row in choices[["position", "lemma", "form", "tag"]].itertuples(index=False)
    ]
    return choices[["position", "lemma", "form", "tag", "source", "p_tag", "p_given_tag", "probability", "viterbi"]]


def feature_name(paths: Paths, written: str) -> str:
    """As `features_of` has it."""
    names = {name for tag in (*paths.tagset.tags, *set(paths.tags)) for name in features_of(tag)}
    if written.casefold() not in names:
        spelled = {name.casefold(): name for name in paths.tagset.values}
        known = sorted(spelled.get(name, name) for name in names)
        advice = did_you_mean(written, known) or f" This model has {', '.join(known)}."
        raise ConstraintError(f"unknown feature {shorten(written)}.{advice}")
    return written.casefold()


def value_of(tag: Tag, name: str) -> str:
    """As the tag spells it, or `_` if it has none."""
    parts = (part for part in (tag.pos, *tag.features) if name in features_of(Tag.parse(part)))
    return ",".join(part.rpartition("=")[2] for part in parts) or "_"
