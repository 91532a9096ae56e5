"""An HMM for a language that has no treebank: a grammar gives each word's analyses, and EM weighs them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from fstmorph.context.scorers.hmm.estimation import Estimation
from fstmorph.context.scorers.hmm.scorer import HmmScorer
from fstmorph.morphology import Grammar, GrammarMorphology, Morphology
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.limits import MAX_TAGS, MAX_WORD_CHARACTERS
from fstmorph.runtime.unicode import normalize
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tags import Tag

ITERATIONS, LEAST_COUNT = 4, 0.01
MAX_ANALYSES, OPEN_TAGS = 32, 12
PUNCTUATION, NUMBER, OTHER = map(Tag.parse, ("PUNCT", "NUM", "X"))
Analyses = dict[Tag, tuple[str, float]]  # each tag's best lemma, and its share


@dataclass(frozen=True, slots=True)
class Learned:
    sentences: list[Sentence]  # as the HMM tags them
    morphology: Morphology
    scorer: HmmScorer
    log_likelihoods: list[float]
    coverage: float


def learn_untagged(
    sentences: Sequence[Sentence], grammars: Sequence[Grammar], iterations: int | None, report: Callable[[float], None]
) -> Learned:
    grammar = GrammarMorphology(grammars)
    counts = Counter(normalize(word.form) for sentence in sentences for word in sentence.words)
    found = {form: _analyses(grammar, form) for form in counts}
    coverage = sum(count for form, count in counts.items() if found[form]) / counts.total()
    usual = Counter(tag for own in found.values() for tag in own)
    if not usual:
        raise InputError("the grammar knows no word of the text. Check that both are of one language, and `invert`.")
    found = {form: own or _unknown(form, usual) for form, own in found.items()}
    tags = {tag: number for number, tag in enumerate(dict.fromkeys(tag for own in found.values() for tag in own))}
    if len(tags) > MAX_TAGS:
        raise InputError(f"the grammar gives the text over {MAX_TAGS:,} different tags. Hide some of its symbols.")
    types = {form: number for number, form in enumerate(found)}
    chain = [[types[normalize(word.form)] for word in sentence.words] for sentence in sentences]
    estimation = Estimation(chain, [[tags[tag] for tag in own] for own in found.values()], len(tags))
    entries = [Word(form, lemma, tag) for form, own in found.items() for tag, (lemma, _) in own.items()]
    likelihoods, count = [], iterations or ITERATIONS
    for expected in islice(
        estimation.steps(np.array([share for own in found.values() for _, share in own.values()])), count
    ):
        likelihoods.append(expected.log_likelihood)
        report(len(likelihoods) / count)

    best = estimation.best_entries(expected).tolist()
    chosen = (entries[own] for own in best)
    tagged = [
        replace(
            sentence,
            words=tuple(
                replace(word, lemma=own.lemma, tag=own.tag) for word, own in zip(sentence.words, chosen, strict=False)
            ),
        )
        for sentence in sentences
    ]
    # An analysis that never won is still the grammar's, and its tag must stay in reach.
    others = [Sentence((entries[own],)) for own in sorted(set(range(len(entries))) - set(best))]
    morphology = Morphology.learn([*tagged, *others], grammars)
    numbers = morphology.tagset.numbers
    forms: defaultdict[str, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
    lemmas: defaultdict[str, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
    for word, weight in zip(entries, (expected.entries + LEAST_COUNT).tolist(), strict=False):
        forms[word.form][numbers[word.tag]] += weight
        lemmas[word.lemma or word.form][numbers[word.tag]] += weight
    order = [*(tags[tag] for tag in morphology.tagset.tags), len(tags)]
    scorer = HmmScorer.of_counts(expected.pairs[np.ix_(order, order)], forms, lemmas, morphology.tagset, tagged)
    return Learned(tagged, morphology, scorer, likelihoods, coverage)


def _analyses(grammar: GrammarMorphology, form: str) -> Analyses:
    """A capital may be the sentence's. Guesses count only if nothing is listed, and only for words with letters."""
    spellings = dict.fromkeys((form, grammar.alphabet.lower(form))) if len(form) <= MAX_WORD_CHARACTERS else ()
    for guess in (False, True)[: 1 + any(map(str.isalpha, form))]:
        found: Analyses = {}
        for own in (own for spelling in spellings for own in grammar.look_up_form(spelling, guess) if own.tag):
            found.setdefault(own.tag, (normalize(own.lemma), own.probability))
        if kept := list(found.items())[:MAX_ANALYSES]:
            total = sum(share for _, (_, share) in kept)
            return {tag: (lemma, share / total) for tag, (lemma, share) in kept}
    return {}


def _unknown(form: str, usual: Counter[Tag]) -> Analyses:
    if not any(map(str.isalpha, form)):
        return {NUMBER if any(map(str.isdigit, form)) else PUNCTUATION: (form, 1.0)}
    options = dict(usual.most_common(OPEN_TAGS))
    options[OTHER] = max(options.values())
    return {tag: ("", count / sum(options.values())) for tag, count in options.items()}
