"""From a corpus's words to a `LearnedMorphology`: count them once, and compile a transducer for each tier."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fstmorph.fst import Transducer
from fstmorph.morphology.candidate import GUESSER
from fstmorph.morphology.grammar import Grammar
from fstmorph.morphology.induction import guesser, lexicon
from fstmorph.morphology.induction.entries import base_forms, entries_of, tags_of
from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.morphology.induction.paradigms import Paradigms
from fstmorph.morphology.induction.syncretism import Syncretism
from fstmorph.morphology.learned import LearnedMorphology
from fstmorph.morphology.paired_grammars import PairedGrammars
from fstmorph.morphology.pairing import Pairing
from fstmorph.text.casing import CaseHabits
from fstmorph.text.sentence import Sentence
from fstmorph.text.tags import Tag
from fstmorph.text.tagset import Tagset

GRAMMAR_COUNT = 0.9  # a grammar's word for a form weighs a little less than seeing it once
SLIP_COUNT = 0.25  # of a form that was seen only once, where a grammar lists others: `sweared`. A judgement.


@dataclass(frozen=True, slots=True)
class WordCounts:
    """How often a corpus shows each lemma, tag and form."""

    tags: Sequence[Tag]
    habits: CaseHabits
    written: Counter[Entry]  # with the letter case that they had: `Cats`
    base: Counter[Entry]  # with that of their lemma: `cats`

    @staticmethod
    def of(sentences: Sequence[Sentence], tags: Sequence[Tag] = ()) -> "WordCounts":
        """Count the words. `tags` fixes the tag set, and must hold the sentences' own."""
        habits = CaseHabits.learn(sentences)
        tags = tags or tags_of(sentences)
        written = entries_of(sentences, tags)
        return WordCounts(tags, habits, written, base_forms(written, habits.alphabet))


def learn_morphology(counts: WordCounts, grammars: Sequence[Grammar] = ()) -> LearnedMorphology:
    """Compile the tiers from a corpus's words, and pair each grammar's tags with the corpus's."""
    base = counts.base
    syncretism = Syncretism.learn(base, counts.tags)
    tagset = Tagset(counts.tags, syncretism.feature_weights)
    paradigms = Paradigms.learn(base)
    pairings = [Pairing.learn(grammar, tagset, base) for grammar in grammars]
    transducers = _generators(base, syncretism, PairedGrammars(pairings, tagset, paradigms) if pairings else None) | {
        "lexicon-analyzer": lexicon.analyzer(base | counts.written),
        "guesser-analyzer": guesser.analyzer(base),
        "commonest-form": lexicon.commonest_forms(counts.written),
    }
    return LearnedMorphology(transducers, tagset, paradigms, counts.habits, pairings)


def generating_from(base: Counter[Entry], whole: LearnedMorphology) -> LearnedMorphology:
    """Return the morphology as it would generate if its corpus had only these words. It can't analyze."""
    paired = PairedGrammars(whole.pairings, whole.tagset, whole.paradigms) if whole.pairings else None
    transducers = _generators(base, Syncretism.learn(base, whole.tagset.tags), paired)
    return LearnedMorphology(transducers, whole.tagset, whole.paradigms, whole.habits, whole.pairings)


def _generators(base: Counter[Entry], syncretism: Syncretism, paired: PairedGrammars | None) -> dict[str, Transducer]:
    analogies = syncretism.analogies(base)
    blended = {}
    if paired:
        analogies = _undisputed(analogies, base, paired)
        blended = _blended(base, paired)
    transducers = {
        "lexicon-generator": lexicon.generator(base),
        "analogy-generator": lexicon.generator(analogies),
        "guesser-generator": guesser.generator(base, syncretism.neighbours),
    }
    if blended:
        transducers["blend-generator"] = lexicon.generator(blended)
    return transducers


def _blended(base: Mapping[Entry, int], grammars: PairedGrammars) -> dict[Entry, float]:
    """Return counts for the lemmas and tags where a grammar lists a form that the corpus lacks, such as `dreamt`."""
    counts_by_cell: defaultdict[tuple[str, Tag], dict[Entry, int]] = defaultdict(dict)
    as_own_lemma: Counter[tuple[Tag, str]] = Counter()  # a corpus may file `people` apart from `person`
    for entry, count in base.items():
        counts_by_cell[entry.lemma, entry.tag][entry] = count
        if entry.form == entry.lemma:
            as_own_lemma[entry.tag, entry.form] = count
    blended: dict[Entry, float] = {}
    for (lemma, tag), counts in counts_by_cell.items():
        forms = [form for form in grammars.forms(lemma, tag) if form.source != GUESSER]
        listed = {Entry(lemma, tag, form.form): form.probability for form in forms}
        if listed.keys() - counts.keys():
            blended |= {entry: count if count > 1 or entry in listed else SLIP_COUNT for entry, count in counts.items()}
            for entry, share in listed.items():
                if share:
                    blended[entry] = counts.get(entry, as_own_lemma[tag, entry.form]) + GRAMMAR_COUNT * share
    return blended


def _undisputed(
    analogies: Mapping[Entry, float], base: Mapping[Entry, int], grammars: PairedGrammars
) -> dict[Entry, float]:
    """Drop the analogies that a grammar spells otherwise, unless the corpus shows that it has the lemma wrong."""

    def is_disputed(entry: Entry) -> bool:
        forms = grammars.forms(entry.lemma, entry.tag)
        return bool(forms) and all(form.form != entry.form for form in forms)

    def lemma_of(entry: Entry) -> str:
        return entry.lemma

    # Going lemma by lemma keeps each one's paradigm in the grammar's cache.
    mistaken_lemmas = {entry.lemma for entry in sorted(base, key=lemma_of) if is_disputed(entry)}
    return {
        entry: analogies[entry]
        for entry in sorted(analogies, key=lemma_of)
        if entry.lemma in mistaken_lemmas or not is_disputed(entry)
    }
