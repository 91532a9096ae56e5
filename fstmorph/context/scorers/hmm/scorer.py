"""The HMM as a scorer: p(words, tags) = Π p(tag | the tag before) · p(word | tag), with one more tag for both ends."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from fstmorph.context.scorers import Query, Scorer, Scores
from fstmorph.context.scorers.hmm.observations import MAX_TAGS, Emissions, TagCounts, spellings_of, symbol_of
from fstmorph.fst import openfst
from fstmorph.fst.arcs import Arcs
from fstmorph.lattice.trellis import Trellis
from fstmorph.morphology.induction.lexicon import tag_symbol
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Arrays, Floats, Ints
from fstmorph.runtime.unicode import normalize
from fstmorph.text.casing import mostly_capitalized
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tagset import Tagset

BOUNDARY = -1  # the index of the tag that stands before and after a sentence

# These are judgements.
TRANSITION_SMOOTHING = 4.0  # the weight of the back-off, for each distinct tag that was seen to follow
TAG_SMOOTHING = 0.1  # added to each tag's count, so that no transition is impossible
UNSEEN_PAIR_SCORE = -20.0  # of a tag that is asked for, though training never saw it emit the word


class TaggerArcs(NamedTuple):
    """An HMM as a transducer from words to tags."""

    arcs: Arcs
    words: list[str]  # the names of the input labels, from 1
    tags: list[str]  # those of the output labels


@frozen(eq=False)
class HmmScorer(Scorer):
    """A bigram hidden Markov model of tags. A slot emits its lemma in place of its form.

    Attributes:
        transitions: [tags + 1, tags + 1], log p(column | row). The last of each is the sentence's boundary.
        forms: The probabilities of forms, given tags.
        lemmas: Those of lemmas.
        tagset: The tags, by number.
        starts_with_capital: Whether most sentences in training did.
    """

    transitions: Floats
    forms: Emissions
    lemmas: Emissions
    tagset: Tagset
    starts_with_capital: bool

    @staticmethod
    def learn(sentences: Sequence[Sentence], tagset: Tagset) -> "HmmScorer":
        """Estimate an HMM from tagged sentences."""
        pairs = np.zeros((len(tagset) + 1, len(tagset) + 1))
        forms: defaultdict[str, Counter[int]] = defaultdict(Counter)
        lemmas: defaultdict[str, Counter[int]] = defaultdict(Counter)
        for sentence in sentences:
            tags = [tagset.numbers[word.tag] for word in sentence.words]
            np.add.at(pairs, ([BOUNDARY, *tags], [*tags, BOUNDARY]), 1)
            for word, tag in zip(sentence.words, tags, strict=True):
                forms[normalize(word.form or "_")][tag] += 1
                lemmas[normalize(word.lemma or word.form)][tag] += 1
        return HmmScorer.of_counts(pairs, forms, lemmas, tagset, sentences)

    @staticmethod
    def of_counts(
        pairs: Floats, forms: TagCounts, lemmas: TagCounts, tagset: Tagset, sentences: Sequence[Sentence]
    ) -> "HmmScorer":
        """Estimate an HMM from counts, which need not be whole: of each tag and the next, and of each word's tags.

        The sentences only show whether to start with a capital.
        """
        return HmmScorer(
            _smoothed_transitions(pairs, tagset),
            Emissions.learn(forms, len(tagset)),
            Emissions.learn(lemmas, len(tagset)),
            tagset,
            starts_with_capital=mostly_capitalized(sentences),
        )

    def score(self, queries: Sequence[Query]) -> Scores:
        return Scores.joined([self._score_sentence(query) for query in queries])

    def _score_sentence(self, query: Query) -> Scores:
        """Return the trellis of each word's possible tags, with the transitions from and to the boundary."""
        tags = []
        scores = []
        for position, word in enumerate(query.words):
            word_tags, word_scores = self._candidates(word, query.allowed.get(position), query.listed.get(position))
            tags.append(word_tags)
            scores.append(word_scores)
        scores[0] = scores[0] + self.transitions[BOUNDARY, tags[0]]
        scores[-1] = scores[-1] + self.transitions[tags[-1], BOUNDARY]
        trellis = Trellis.with_transitions(tags, scores, self.transitions)
        return Scores.of_sentence(trellis, np.concatenate(tags), query.words, self.starts_with_capital)

    def _candidates(self, word: Word, allowed: Ints | None, listed: Ints | None) -> tuple[Ints, Floats]:
        """Return the tags that a word may have, and the log probability that each emits it."""
        tags, scores = self.forms.of(word.form) if word.form else self.lemmas.of(word.lemma)
        if word.form and word.tag:  # the tag is evidence, which narrows the word if the model has such tags
            match = self.tagset.match(word.tag)
            if match.exact:
                allowed = match.numbers
        if listed is not None and len(listed) and not self._has_seen(word.form):
            allowed = listed  # a grammar knows the word, though training didn't show it
        if allowed is None:
            return tags, scores
        is_allowed = np.isin(tags, allowed)
        if is_allowed.any():
            return tags[is_allowed], scores[is_allowed]
        unseen_tags = allowed[:MAX_TAGS]
        return unseen_tags, np.full(len(unseen_tags), UNSEEN_PAIR_SCORE)

    def _has_seen(self, form: str) -> bool:
        return any(spelling in self.forms.numbers for spelling in spellings_of(normalize(form)))

    def fit(self, query: Query, positions: Sequence[int]) -> float:
        """Return the log probability of the whole sentence, whatever the positions."""
        return self._score_sentence(query).trellis.log_partition

    def log_probability(self, words: Sequence[str]) -> float:
        """Return the log probability of a sentence, summed over tags. An unseen word counts as its class."""
        if not words:
            return float(self.transitions[BOUNDARY, BOUNDARY])
        return self.fit(Query([Word(form) for form in words], {}), ())

    def symbols(self, words: Sequence[str]) -> list[str]:
        """Return what `to_fst` reads for each word: the word, its lower case, or a class such as `<a:-ing>`."""
        return [symbol_of(word, self.forms.numbers) for word in words]

    def to_arcs(self) -> TaggerArcs:
        """Return the tagger's arcs, and the names of its input and of its output labels from 1.

        State 0 is the start, and state t + 1 has just emitted with tag t. From each of those, an epsilon arc for each
        tag leads to a state that is about to emit with it. From there, an arc reads a word and writes the tag.
        """
        tag_count = len(self.tagset)
        last_tags = np.array([BOUNDARY, *range(tag_count)])  # of the states up to `first_emitting`
        first_emitting = tag_count + 1
        transition_sources, next_tags = np.indices((first_emitting, tag_count)).reshape(2, -1)
        epsilons = np.zeros(len(next_tags), np.int64)
        forms = self.forms
        word_labels = np.repeat(np.arange(1, len(forms.symbols) + 1), np.diff(forms.starts))

        # In each array the transitions come first, and then the emissions.
        sources = np.concatenate([transition_sources, first_emitting + forms.tags])
        inputs = np.concatenate([epsilons, word_labels])
        outputs = np.concatenate([epsilons, forms.tags + 1])
        targets = np.concatenate([first_emitting + next_tags, forms.tags + 1])
        costs = np.concatenate([-self.transitions[last_tags[transition_sources], next_tags], -forms.scores])
        final_costs = np.concatenate([-self.transitions[last_tags, BOUNDARY], np.full(tag_count, np.inf)])
        tag_names = [tag_symbol(tag)[1:] for tag in self.tagset.tags]  # without the leading +
        return TaggerArcs(Arcs.sorted(sources, inputs, outputs, targets, costs, final_costs), forms.symbols, tag_names)

    def to_fst(self) -> openfst.Fst:
        """Return the whole tagger as a `pynini.Fst` from `symbols` to tags, with costs -log p(words, tags)."""
        arcs, words, tags = self.to_arcs()
        return (
            openfst.to_fst(arcs)
            .set_input_symbols(openfst.symbol_table(words))
            .set_output_symbols(openfst.symbol_table(tags))
        )

    def to_data(self) -> tuple[dict[str, Any], Arrays]:
        settings = {
            "forms": self.forms.symbols,
            "lemmas": self.lemmas.symbols,
            "starts_with_capital": self.starts_with_capital,
        }
        arrays: Arrays = {}
        for name, emissions in (("forms", self.forms), ("lemmas", self.lemmas)):
            arrays[f"{name}.starts"] = emissions.starts
            arrays[f"{name}.tags"] = emissions.tags
            arrays[f"{name}.scores"] = emissions.scores
        arrays["transitions"] = self.transitions
        return settings, arrays

    @staticmethod
    def from_data(settings: Mapping[str, Any], arrays: Arrays, tagset: Tagset) -> "HmmScorer":
        """Rebuild what `to_data` gave."""

        def emissions(name: str) -> Emissions:
            return Emissions(settings[name], arrays[f"{name}.starts"], arrays[f"{name}.tags"], arrays[f"{name}.scores"])

        forms = emissions("forms")
        lemmas = emissions("lemmas")
        return HmmScorer(arrays["transitions"], forms, lemmas, tagset, settings["starts_with_capital"])


def _smoothed_transitions(pairs: Floats, tagset: Tagset) -> Floats:
    """Return log p(tag | the tag before), from counts of pairs.

    By Witten and Bell's method, it backs off to p(tag | the part of speech before), and that a little to p(tag).
    """
    boundary_pos = " "  # which no tag has
    _, pos_numbers = np.unique([*(tag.pos for tag in tagset.tags), boundary_pos], return_inverse=True)
    has_pos = np.eye(pos_numbers.max() + 1)[pos_numbers]  # [tags + 1, parts of speech]
    tag_counts = pairs.sum(0) + TAG_SMOOTHING
    counts_after_pos = has_pos.T @ pairs + tag_counts / tag_counts.sum()
    back_off = (counts_after_pos / counts_after_pos.sum(1, keepdims=True))[pos_numbers]

    distinct_followers = np.minimum(pairs, 1).sum(1, keepdims=True)
    back_off_weights = TRANSITION_SMOOTHING * distinct_followers + 1
    probabilities = (pairs + back_off_weights * back_off) / (pairs.sum(1, keepdims=True) + back_off_weights)
    transitions: Floats = np.log(probabilities).astype(np.float32)
    return transitions
