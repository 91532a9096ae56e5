"""A lattice's choices, slot by slot, as lists and as DataFrames. Only the DataFrames import pandas, which is slow."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from fstmorph.lattice.paths import Paths
from fstmorph.lattice.results import Filling
from fstmorph.runtime.errors import ConstraintError, did_you_mean, shorten
from fstmorph.text.features import features_of
from fstmorph.text.tags import Tag

if TYPE_CHECKING:
    import pandas as pd


class WordChoice(NamedTuple):
    """A lemma, form and tag that a word may have, with its marginal probability."""

    position: int
    lemma: str
    form: str
    tag: Tag
    probability: float
    source: str


def choices_at(paths: Paths, position: int) -> list[WordChoice]:
    """Return a word's choices, likeliest first. A word that is no slot has one for each of its tags, with no source."""
    joint = paths.joint(position)
    lemmas = paths.lemmas_at(position)
    forms = paths.forms_at(position)
    tags = paths.tags_at(position)
    slot = paths.slots.get(position)
    cell_sources = slot.sources if slot else {(row, 0): "" for row in range(len(tags))}

    # Several rows have one tag where a node has been split.
    totals: defaultdict[tuple[str, str, Tag], float] = defaultdict(float)
    sources = {}
    for (row, column), source in cell_sources.items():
        key = lemmas[column], forms[column], tags[row]
        totals[key] += float(joint[row, column])
        sources[key] = source
    choices = [WordChoice(position, *key, total, sources[key]) for key, total in totals.items() if total]
    return sorted(choices, key=lambda choice: -choice.probability)


def form_probabilities_at(paths: Paths, position: int) -> dict[str, float]:
    """Return a word's forms with their marginal probabilities, likeliest first."""
    totals: defaultdict[str, float] = defaultdict(float)
    for choice in choices_at(paths, position):
        totals[choice.form] += choice.probability
    return {form: totals[form] for form in sorted(totals, key=lambda form: -totals[form])}


def choice_frame(paths: Paths) -> "pd.DataFrame":
    """Return a row for each `WordChoice` of each slot, with the tag as text."""
    import pandas as pd

    rows = []
    for position in paths.slots:
        for _, lemma, form, tag, probability, source in choices_at(paths, position):
            rows.append((position, lemma, form, str(tag), probability, source))
    return pd.DataFrame(rows, columns=list(WordChoice._fields))


def marginals(paths: Paths, by: str) -> "pd.DataFrame":
    """Return each slot's probabilities, summed by `form`, `tag`, `lemma` or the values of a feature."""
    choices = choice_frame(paths)
    if by not in ("form", "tag", "lemma"):
        name = feature_name(paths, by)
        choices[by] = [_written_value(Tag.parse(tag), name) for tag in choices.tag]
    totals = choices.groupby(["position", by], as_index=False, sort=False).agg({"probability": "sum"})
    return totals.sort_values(["position", "probability"], ascending=[True, False], ignore_index=True)


def explanation(paths: Paths, viterbi_slots: Iterable[Filling]) -> "pd.DataFrame":
    """Return each choice with its probability in two factors, and with whether the best path takes it."""
    choices = choice_frame(paths)
    chosen_by_scorer = ["position", "tag"] if paths.is_analysis else ["position", "lemma", "tag"]
    choices["p_tag"] = choices.groupby(chosen_by_scorer).probability.transform("sum")
    choices["p_given_tag"] = choices.probability / choices.p_tag
    on_best_path = {(slot.position, slot.lemma, slot.form, str(slot.tag)) for slot in viterbi_slots}
    keys = choices[["position", "lemma", "form", "tag"]].itertuples(index=False)
    choices["viterbi"] = [tuple(key) in on_best_path for key in keys]
    return choices[["position", "lemma", "form", "tag", "source", "p_tag", "p_given_tag", "probability", "viterbi"]]


def feature_name(paths: Paths, written: str) -> str:
    """Return a feature's name as `features_of` has it, or raise a ConstraintError if no tag has that feature."""
    names: set[str] = set()
    for tag in {*paths.tagset.tags, *paths.tags}:
        names.update(features_of(tag))
    if written.casefold() not in names:
        spellings = {name.casefold(): name for name in paths.tagset.values}
        known = sorted(spellings.get(name, name) for name in names)
        advice = did_you_mean(written, known) or f" This model has {', '.join(known)}."
        raise ConstraintError(f"unknown feature {shorten(written)}.{advice}")
    return written.casefold()


def _written_value(tag: Tag, name: str) -> str:
    """Return the feature's value as the tag spells it, or `_` if the tag has none."""
    parts = [part for part in (tag.pos, *tag.features) if name in features_of(Tag.parse(part))]
    return ",".join(part.rpartition("=")[2] for part in parts) or "_"
