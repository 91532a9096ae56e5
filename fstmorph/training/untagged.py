"""An HMM for a language that has no treebank: a grammar gives each word's analyses, and EM weighs them.

A grammar says that `fish` is a noun or a verb. The text shows that plain nouns follow `the` and plain verbs follow
`they`, and so EM learns which is which in `They fish the fish.`
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from fstmorph.context.scorers.hmm.estimation import Estimation, Expected
from fstmorph.context.scorers.hmm.scorer import HmmScorer
from fstmorph.morphology import Grammar, GrammarMorphology, LearnedMorphology
from fstmorph.morphology.learning import WordCounts, learn_morphology
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.limits import MAX_TAGS, MAX_WORD_CHARACTERS
from fstmorph.runtime.unicode import normalize
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tags import Tag
from fstmorph.text.tagset import Tagset

ITERATIONS = 4  # more raise the likelihood but not the accuracy: docs/accuracy.md compares 1, 4 and 16

# These are judgements.
LEAST_COUNT = 0.01  # added to each analysis's expected count, so that none is ruled out
MAX_ANALYSES = 32  # for one word
OPEN_TAGS = 12  # a word that the grammar lacks may have this many of the commonest tags

# The tags for what the grammar lacks.
PUNCTUATION = Tag.parse("PUNCT")
NUMBER = Tag.parse("NUM")
OTHER = Tag.parse("X")


class _Analysis(NamedTuple):
    tag: Tag
    lemma: str  # the best one for that tag, or empty if the grammar lacks the word
    share: float  # p(tag | word), for EM to start from


@dataclass(frozen=True, slots=True)
class Learned:
    """The parts of a model that was learned from plain text, and how the learning went."""

    sentences: list[Sentence]  # as the HMM tags them
    morphology: LearnedMorphology
    scorer: HmmScorer
    log_likelihoods: list[float]  # of the text, at each iteration
    coverage: float  # the share of the running words that the grammar analyzes


def learn_untagged(
    sentences: Sequence[Sentence], grammars: Sequence[Grammar], iterations: int | None, report: Callable[[float], None]
) -> Learned:
    """Learn an HMM and a lexicon from untagged sentences. `report` gets the share of the iterations that are done."""
    analyses, coverage = _analyze_text(sentences, GrammarMorphology(grammars))
    # Each form with each of its tags, in the order in which `Estimation` numbers its entries.
    entries = []
    shares = []
    for form, form_analyses in analyses.items():
        for analysis in form_analyses:
            entries.append(Word(form, analysis.lemma, analysis.tag))
            shares.append(analysis.share)
    tag_numbers = {tag: number for number, tag in enumerate(dict.fromkeys(entry.tag for entry in entries))}
    if len(tag_numbers) > MAX_TAGS:
        raise InputError(f"the grammar gives the text over {MAX_TAGS:,} different tags. Hide some of its symbols.")

    estimation = _estimation_of(sentences, analyses, tag_numbers)
    iterations = iterations or ITERATIONS
    log_likelihoods = []
    for expected in islice(estimation.steps(np.array(shares)), iterations):
        log_likelihoods.append(expected.log_likelihood)
        report(len(log_likelihoods) / iterations)

    best_entries = estimation.best_entries(expected).tolist()
    tagged = _tagged(sentences, (entries[number] for number in best_entries))
    # An analysis that never won is still the grammar's, and its tag must stay in reach.
    winners = set(best_entries)
    losers = [Sentence((entry,)) for number, entry in enumerate(entries) if number not in winners]
    morphology = learn_morphology(WordCounts.of([*tagged, *losers]), grammars)
    scorer = _scorer_of(expected, entries, tag_numbers, morphology.tagset, tagged)
    return Learned(tagged, morphology, scorer, log_likelihoods, coverage)


def _analyze_text(
    sentences: Sequence[Sentence], grammar: GrammarMorphology
) -> tuple[dict[str, list[_Analysis]], float]:
    """Return at least one analysis for each distinct form, and the share of running words that the grammar knows."""
    form_counts = Counter(normalize(word.form) for sentence in sentences for word in sentence.words)
    known = {form: _grammar_analyses(grammar, form) for form in form_counts}
    coverage = sum(count for form, count in form_counts.items() if known[form]) / form_counts.total()
    tag_counts: Counter[Tag] = Counter()
    for analyses in known.values():
        tag_counts.update(analysis.tag for analysis in analyses)
    if not tag_counts:
        raise InputError("the grammar knows no word of the text. Check that both are of one language, and `invert`.")
    return {form: analyses or _fallback_analyses(form, tag_counts) for form, analyses in known.items()}, coverage


def _grammar_analyses(grammar: GrammarMorphology, form: str) -> list[_Analysis]:
    """Return the grammar's analyses of a form. Guesses count only if it lists none, and the form has letters."""
    if len(form) > MAX_WORD_CHARACTERS:
        return []
    analyses = _look_up(grammar, form, guess=False)
    if not analyses and _has_letters(form):
        analyses = _look_up(grammar, form, guess=True)
    total = sum(analysis.share for analysis in analyses)
    return [analysis._replace(share=analysis.share / total) for analysis in analyses]


def _look_up(grammar: GrammarMorphology, form: str, guess: bool) -> list[_Analysis]:
    """Return the first analysis with each tag, also of the form in lower case, as a capital may be the sentence's."""
    by_tag: dict[Tag, _Analysis] = {}
    for spelling in dict.fromkeys((form, grammar.alphabet.lower(form))):
        for reading in grammar.look_up_form(spelling, guess):
            if reading.tag and reading.tag not in by_tag:
                by_tag[reading.tag] = _Analysis(reading.tag, normalize(reading.lemma), reading.probability)
    return list(by_tag.values())[:MAX_ANALYSES]


def _fallback_analyses(form: str, tag_counts: Counter[Tag]) -> list[_Analysis]:
    """Return analyses for a form that the grammar lacks, given how many known forms have each tag."""
    if not _has_letters(form):
        tag = NUMBER if any(map(str.isdigit, form)) else PUNCTUATION
        return [_Analysis(tag, form, 1.0)]
    weights = dict(tag_counts.most_common(OPEN_TAGS))
    weights[OTHER] = max(weights.values())
    total = sum(weights.values())
    return [_Analysis(tag, "", weight / total) for tag, weight in weights.items()]


def _has_letters(form: str) -> bool:
    return any(map(str.isalpha, form))


def _estimation_of(
    sentences: Sequence[Sentence], analyses: Mapping[str, Sequence[_Analysis]], tag_numbers: Mapping[Tag, int]
) -> Estimation:
    """Set up EM, with numbers for the forms and the tags."""
    form_numbers = {form: number for number, form in enumerate(analyses)}
    text = [[form_numbers[normalize(word.form)] for word in sentence.words] for sentence in sentences]
    options = [[tag_numbers[analysis.tag] for analysis in form_analyses] for form_analyses in analyses.values()]
    return Estimation(text, options, len(tag_numbers))


def _tagged(sentences: Sequence[Sentence], entries: Iterable[Word]) -> list[Sentence]:
    """Return the sentences with the lemmas and tags of `entries`, which has one for each running word."""
    remaining = iter(entries)
    tagged = []
    for sentence in sentences:
        words = []
        for word in sentence.words:
            entry = next(remaining)
            words.append(replace(word, lemma=entry.lemma, tag=entry.tag))
        tagged.append(replace(sentence, words=tuple(words)))
    return tagged


def _scorer_of(
    expected: Expected,
    entries: Sequence[Word],
    tag_numbers: Mapping[Tag, int],
    tagset: Tagset,
    sentences: Sequence[Sentence],
) -> HmmScorer:
    """Return the HMM of EM's counts, with its tags renumbered from `tag_numbers` to the model's tagset."""
    forms: defaultdict[str, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
    lemmas: defaultdict[str, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
    counts = expected.entries[:-1] + LEAST_COUNT  # the last is the boundary's
    for entry, count in zip(entries, counts.tolist(), strict=True):
        tag = tagset.numbers[entry.tag]
        forms[entry.form][tag] += count
        lemmas[entry.lemma or entry.form][tag] += count
    boundary = len(tag_numbers)
    order = [*(tag_numbers[tag] for tag in tagset.tags), boundary]
    return HmmScorer.of_counts(expected.pairs[np.ix_(order, order)], forms, lemmas, tagset, sentences)
