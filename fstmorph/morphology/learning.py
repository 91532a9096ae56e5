"""From a corpus's words to a `LearnedMorphology`: count them once, and compile a transducer for each tier."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from fstmorph.fst import Transducer
from fstmorph.morphology.candidate import GUESSER, Candidate
from fstmorph.morphology.grammar import Grammar
from fstmorph.morphology.induction import guesser, lexicon
from fstmorph.morphology.induction.entries import base_forms, entries_of, tags_of
from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.morphology.induction.paradigms import Paradigms, tense_of
from fstmorph.morphology.induction.syncretism import Syncretism
from fstmorph.morphology.learned import LearnedMorphology
from fstmorph.morphology.lemma_prior import LemmaPrior
from fstmorph.morphology.paired_grammars import PairedGrammars
from fstmorph.morphology.pairing import Pairing
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.unicode import only_adds_accents
from fstmorph.text.casing import CaseHabits
from fstmorph.text.features import AGREEING, POS, features_of, has_value, without_features
from fstmorph.text.sentence import Sentence
from fstmorph.text.tags import Tag
from fstmorph.text.tagset import Tagset

GRAMMAR_COUNT = 0.9  # a grammar's word for a form weighs a little less than seeing it once
SLIP_COUNT = 0.25  # of a form that was seen only once, where a grammar lists others: `sweared`. A judgement.
RULED_SHARE = 0.9  # of a tag's unlisted lemmas that a grammar must guess, to be relied on for it. A judgement.

_FormsByCell = Mapping[tuple[str, Tag], Sequence[Candidate]]  # the grammars' forms for the corpus's lemmas and tags


@frozen(slots=True)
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
    paradigms = Paradigms.learn(base, counts.tags)
    pairings = [Pairing.learn(grammar, tagset, base, counts.written, counts.habits.alphabet) for grammar in grammars]
    transducers = _generators(base, syncretism, PairedGrammars(pairings, tagset, paradigms) if pairings else None) | {
        "lexicon-analyzer": lexicon.analyzer(base | counts.written),
        "guesser-analyzer": guesser.analyzer(base),
        "commonest-form": lexicon.commonest_forms(counts.written),
    }
    return LearnedMorphology(transducers, tagset, paradigms, counts.habits, pairings, LemmaPrior.learn(base))


def generating_from(base: Counter[Entry], whole: LearnedMorphology) -> LearnedMorphology:
    """Return the morphology as it would generate if its corpus had only these words. It can't analyze."""
    paired = PairedGrammars(whole.pairings, whole.tagset, whole.paradigms) if whole.pairings else None
    transducers = _generators(base, Syncretism.learn(base, whole.tagset.tags), paired)
    return LearnedMorphology(transducers, whole.tagset, whole.paradigms, whole.habits, whole.pairings, LemmaPrior())


def _generators(base: Counter[Entry], syncretism: Syncretism, paired: PairedGrammars | None) -> dict[str, Transducer]:
    """Return the transducers that give forms, by name."""
    # Going lemma by lemma keeps each one's paradigm in the grammar's cache.
    cells = sorted({(entry.lemma, entry.tag): None for entry in base}, key=lambda cell: cell[0])
    by_grammars = {cell: paired.forms(*cell) if paired else [] for cell in cells}
    base = _with_restored_accents(base, by_grammars)
    if paired:
        base = Counter({entry: count for entry, count in base.items() if not _is_mistagged(entry, by_grammars, paired)})
    analogies = syncretism.analogies(base)
    if paired:
        analogies = _undisputed(analogies, base, by_grammars, paired)
    ruled_tags = _ruled_tags(by_grammars, syncretism.neighbours) if paired and paired.have_guesser else set()
    transducers = {
        "lexicon-generator": lexicon.generator(base),
        "analogy-generator": lexicon.generator(analogies),
        "guesser-generator": guesser.generator(base, syncretism.neighbours, ruled_tags),
    }
    if blended := _blended(base, by_grammars):
        transducers["blend-generator"] = lexicon.generator(blended)
    return transducers


def _listed(forms: Sequence[Candidate]) -> dict[str, float]:
    """Return the probability of each form that is no guess."""
    return {form.form: form.probability for form in forms if form.source != GUESSER}


def _variants(forms: Sequence[Candidate]) -> dict[str, float]:
    """Return the probability of each of a grammar's best forms, if it has several that are equally good."""
    best = {form.form: form.probability for form in forms if form.cost == forms[0].cost}
    return best if len(best) > 1 else {}


def _with_restored_accents(base: Mapping[Entry, int], by_grammars: _FormsByCell) -> Counter[Entry]:
    """Give each form the accents that its writer left out and a grammar lists: `пришел` counts as `пришёл`."""
    restored: Counter[Entry] = Counter()
    for entry, count in base.items():
        listed = _listed(by_grammars[entry.lemma, entry.tag])
        if entry.form not in listed:
            accented = (form for form in listed if only_adds_accents(entry.form, form))
            entry = entry._replace(form=next(accented, entry.form))
        restored[entry] += count
    return restored


def _is_mistagged(entry: Entry, by_grammars: _FormsByCell, grammars: PairedGrammars) -> bool:
    """Tell whether a grammar lists a verb's or an adjective's form under other tags only: `sei` is no past of `saber`.

    Nouns aren't judged so, since a singular may well serve as a plural too.
    """
    listed = _listed(by_grammars[entry.lemma, entry.tag])
    if not listed or entry.form in listed:
        return False
    if tense_of(entry.tag):
        other_tags = [tag for tag in grammars.listed_tags(entry.lemma) if tense_of(tag)]
    elif has_value(entry.tag, POS, "verb", "adj") and "number" in features_of(entry.tag):
        family = without_features(entry.tag, AGREEING)
        other_tags = [tag for tag in grammars.tags if without_features(tag, AGREEING) == family]
    else:
        return False
    return any(entry.form in _listed(grammars.forms(entry.lemma, tag)) for tag in other_tags)


def _ruled_tags(by_grammars: _FormsByCell, tags: Iterable[Tag]) -> set[Tag]:
    """Return the tags for which a grammar guesses nearly all of the corpus's lemmas that it doesn't list."""
    are_guessed: dict[Tag, list[bool]] = {tag: [] for tag in tags}
    for (_, tag), forms in by_grammars.items():
        if not _listed(forms):
            are_guessed[tag].append(bool(forms))
    return {tag for tag, cells in are_guessed.items() if sum(cells) >= RULED_SHARE * len(cells)}


def _blended(base: Mapping[Entry, int], by_grammars: _FormsByCell) -> dict[Entry, float]:
    """Return counts for the lemmas and tags where a grammar lists a form that the corpus lacks, such as `dreamt`.

    A guess counts too where it is a variant of the corpus's form, as the weak ending of an adjective is of the strong.
    """
    counts_by_cell: defaultdict[tuple[str, Tag], dict[Entry, int]] = defaultdict(dict)
    as_own_lemma: Counter[tuple[Tag, str]] = Counter()  # a corpus may file `people` apart from `person`
    for entry, count in base.items():
        counts_by_cell[entry.lemma, entry.tag][entry] = count
        if entry.form == entry.lemma:
            as_own_lemma[entry.tag, entry.form] = count
    blended: dict[Entry, float] = {}
    for (lemma, tag), counts in counts_by_cell.items():
        shares = _listed(by_grammars[lemma, tag])
        if not shares and any(entry.form in _variants(by_grammars[lemma, tag]) for entry in counts):
            shares = _variants(by_grammars[lemma, tag])
        listed = {Entry(lemma, tag, form): share for form, share in shares.items()}
        if listed.keys() - counts.keys():
            blended |= {entry: count if count > 1 or entry in listed else SLIP_COUNT for entry, count in counts.items()}
            for entry, share in listed.items():
                if share:
                    blended[entry] = counts.get(entry, as_own_lemma[tag, entry.form]) + GRAMMAR_COUNT * share
    return blended


def _undisputed(
    analogies: Mapping[Entry, float], base: Mapping[Entry, int], by_grammars: _FormsByCell, grammars: PairedGrammars
) -> dict[Entry, float]:
    """Drop the analogies that a grammar spells otherwise, unless the corpus shows that it has the lemma wrong.

    One that is among a grammar's variants is dropped too, since it would hide the others.
    """

    def is_disputed(entry: Entry, forms: Sequence[Candidate]) -> bool:
        return bool(forms) and all(form.form != entry.form for form in forms)

    mistaken_lemmas = {entry.lemma for entry in base if is_disputed(entry, by_grammars[entry.lemma, entry.tag])}
    kept = {}
    for entry in sorted(analogies, key=lambda entry: entry.lemma):
        forms = grammars.forms(entry.lemma, entry.tag)
        if entry.form not in _variants(forms) and (entry.lemma in mistaken_lemmas or not is_disputed(entry, forms)):
            kept[entry] = analogies[entry]
    return kept
