"""Accuracy of inflection against gold sentences.

The model sees a copy with the answers removed: a hidden word shows its lemma alone, and the other
words their forms alone. Letter case counts.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from fstmorph.context.decoding import Decoder, chunks
from fstmorph.morphology.inflector.speller import Request
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.unicode import normalize
from fstmorph.text.corpus import refuse_slots
from fstmorph.text.sentence import Sentence, Word

if TYPE_CHECKING:
    import pandas as pd

MEASURES = ("form", "tag", "copy", "most_frequent", "gold_tag", "top_10", "recall")
Job = tuple[Sentence, Sequence[int]]


class Hide(StrEnum):
    EACH = "each"
    ALL = "all"


@dataclass(frozen=True, slots=True)
class Outcome:
    groups: tuple[str, ...]
    hits: tuple[bool, ...]  # one for each of MEASURES


def evaluate(
    decoder: Decoder, gold: Iterable[Sentence], hide: str, sample: int | None, advance: Callable[[float], None]
) -> "pd.DataFrame":
    import pandas as pd

    if hide not in tuple(Hide):
        raise InputError(f"cannot hide {hide!r}. Choose each or all.")
    sentences = list(gold)
    refuse_slots(sentences, "the gold corpus")
    jobs = [job for sentence in sentences for job in _jobs(sentence, Hide(hide))]
    if sample is not None and sample < 1:
        raise InputError(f"cannot take a sample of {sample}. Ask for 1 or more.")
    if sample:
        jobs = random.Random(0).sample(jobs, min(sample, len(jobs)))
    by_group: defaultdict[str, list[tuple[bool, ...]]] = defaultdict(list)
    for chunk in chunks((job, masked_copy(*job)) for job in jobs):
        for outcome in _outcomes(decoder, chunk):
            for group in outcome.groups:
                by_group[group].append(outcome.hits)
        advance(len(chunk) / len(jobs))
    if not by_group:
        raise InputError("the gold corpus has no word with a lemma, so there is nothing to score.")
    general = [group for group in ("all", "changed", "unseen lemma") if group in by_group]
    groups = general + sorted(by_group.keys() - general, key=lambda group: (-len(by_group[group]), group))
    rows = [
        (len(by_group[group]), *(100 * sum(hits) / len(hits) for hits in zip(*by_group[group], strict=True)))
        for group in groups
    ]
    return pd.DataFrame(rows, pd.Index(groups, name="group"), ["slots", *MEASURES])


def _jobs(sentence: Sentence, hide: Hide) -> list[Job]:
    scored = [index for index, word in enumerate(sentence.words) if word.lemma]
    return [(sentence, scored)] if hide == Hide.ALL else [(sentence, [index]) for index in scored]


def masked_copy(gold: Sentence, hidden: Sequence[int]) -> Sentence:
    words = [Word(word.form or "_") for word in gold.words]
    for index in hidden:
        words[index] = Word("", gold.words[index].lemma)
    return Sentence(tuple(words), place=gold.place)


def _outcomes(decoder: Decoder, chunk: Sequence[tuple[Job, Sentence]]) -> Iterator[Outcome]:
    morphology, tagset = decoder.morphology, decoder.morphology.tagset
    words = (gold.words[at] for (gold, hidden), _ in chunk for at in hidden)
    with_gold_tags = iter(
        decoder.speller.spell([Request(own.lemma, tagset.nearest(own.tag), own.tag) for own in words])
    )
    made = decoder.scored_lattices([masked for _, masked in chunk])
    for ((gold, _), masked), (lattice, scores) in zip(chunk, made, strict=True):
        ranked = lattice.form_probabilities()
        for filling in lattice.best().slots:
            word, forms = gold.words[filling.position], list(ranked[filling.position])
            lemma, wanted = normalize(word.lemma), normalize(word.form or "_")
            given_tag: defaultdict[str, float] = defaultdict(float)
            for _, form, weight, _ in decoder.cased(masked, filling.position, [next(with_gold_tags)], scores)[0]:
                given_tag[form] += weight
            groups = {
                "all": True,
                "changed": wanted.lower() != lemma.lower(),
                "unseen lemma": not morphology.attested_tags(lemma),
                word.tag.pos or "_": True,
            }
            hits = (
                filling.form == wanted,
                filling.tag == word.tag,
                lemma == wanted,
                morphology.commonest_form(lemma) == wanted,
                max(given_tag, key=given_tag.__getitem__) == wanted,
                wanted in forms[:10],
                wanted in forms,
            )
            yield Outcome(tuple(group for group, belongs in groups.items() if belongs), hits)
