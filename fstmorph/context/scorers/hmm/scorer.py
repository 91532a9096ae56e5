"""The HMM as a scorer: p(words, tags) = Π p(tag | the tag before) · p(word | tag), with one more tag for both ends."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from fstmorph.context.scorers import Query, Scorer, Scores
from fstmorph.context.scorers.hmm.observations import MAX_TAGS, Emissions, symbol_of
from fstmorph.fst import openfst
from fstmorph.fst.arcs import Arcs
from fstmorph.lattice.trellis import Trellis
from fstmorph.morphology.induction.lexicon import tag_symbol
from fstmorph.runtime.kernels import Arrays, Floats, Ints
from fstmorph.runtime.unicode import normalize
from fstmorph.text.casing import first_word
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tagset import Tagset

END = -1
TRANSITION_SMOOTHING = 4.0
UNSEEN_PAIR = -20.0  # the score of a tag that is asked for, though training never saw the word emit it
Counts = defaultdict[str, Counter[int]]


@dataclass(frozen=True, eq=False)
class HmmScorer(Scorer):
    """A slot emits its lemma in place of its form."""

    transitions: Floats  # [tags + 1, tags + 1], log p(column | row); the last of each is the sentence's edge
    forms: Emissions
    lemmas: Emissions
    tagset: Tagset
    starts_with_capital: bool

    @staticmethod
    def learn(sentences: Sequence[Sentence], tagset: Tagset) -> "HmmScorer":
        forms, lemmas, pairs = Counts(Counter), Counts(Counter), np.zeros((len(tagset) + 1,) * 2)
        for sentence in sentences:
            tags = [tagset.numbers[word.tag] for word in sentence.words]
            np.add.at(pairs, ([END, *tags], [*tags, END]), 1)
            for word, tag in zip(sentence.words, tags, strict=True):
                forms[normalize(word.form or "_")][tag] += 1
                lemmas[normalize(word.lemma or word.form)][tag] += 1
        return HmmScorer.of_counts(pairs, forms, lemmas, tagset, sentences)

    @staticmethod
    def of_counts(
        pairs: Floats,
        forms: Mapping[str, Mapping[int, float]],
        lemmas: Mapping[str, Mapping[int, float]],
        tagset: Tagset,
        sentences: Sequence[Sentence],
    ) -> "HmmScorer":
        """Transitions back off, by Witten and Bell's method, to those between parts of speech."""
        kinds = np.unique([*(tag.pos for tag in tagset.tags), " "], return_inverse=True)[1]
        membership, totals = np.eye(kinds.max() + 1)[kinds], pairs.sum(0) + 0.1
        coarse = membership.T @ pairs + totals / totals.sum()
        coarse = (coarse / coarse.sum(1, keepdims=True))[kinds]
        escape = TRANSITION_SMOOTHING * np.minimum(pairs, 1).sum(1, keepdims=True) + 1
        transitions = np.log((pairs + escape * coarse) / (pairs.sum(1, keepdims=True) + escape)).astype(np.float32)
        capitals = [sentence.words[first_word(sentence)].form[:1].isupper() for sentence in sentences]
        return HmmScorer(
            transitions,
            Emissions.learn(forms, len(tagset)),
            Emissions.learn(lemmas, len(tagset)),
            tagset,
            2 * sum(capitals) > len(capitals),
        )

    def score(self, queries: Sequence[Query]) -> Scores:
        return Scores.joined([self._score(query) for query in queries])

    def _score(self, query: Query) -> Scores:
        rows = [self._row(word, query.allowed.get(at), query.listed.get(at)) for at, word in enumerate(query.words)]
        tags, nodes = [own for own, _ in rows], [own for _, own in rows]
        nodes[0] = nodes[0] + self.transitions[END, tags[0]]
        nodes[-1] = nodes[-1] + self.transitions[tags[-1], END]
        edges = [self.transitions[before[:, None], after].ravel() for before, after in pairwise(tags)]
        trellis = Trellis(np.array(list(map(len, tags))), np.concatenate(nodes), np.concatenate([np.zeros(0), *edges]))
        return Scores.of_sentence(trellis, np.concatenate(tags), query.words, self.starts_with_capital)

    def _row(self, word: Word, allowed: Ints | None, listed: Ints | None) -> tuple[Ints, Floats]:
        """A tag on a word with a form narrows it too, if it can."""
        tags, scores = self.forms.of(word.form) if word.form else self.lemmas.of(word.lemma)
        if word.form and word.tag and (match := self.tagset.match(word.tag)).exact:
            allowed = match.numbers
        if (
            listed is not None
            and len(listed)
            and normalize(word.form).lower() not in self.forms.numbers
            and normalize(word.form) not in self.forms.numbers
        ):
            allowed = listed  # a grammar knows the word, though training didn't show it
        if allowed is None:
            return tags, scores
        kept = np.isin(tags, allowed)
        return (
            (tags[kept], scores[kept])
            if kept.any()
            else (allowed[:MAX_TAGS], np.full(len(allowed[:MAX_TAGS]), UNSEEN_PAIR))
        )

    def fit(self, query: Query, positions: Sequence[int]) -> float:
        return self._score(query).trellis.log_partition

    def log_probability(self, words: Sequence[str]) -> float:
        """By the forward algorithm. An unseen word counts as its class."""
        return self.fit(Query(list(map(Word, words)), {}), ()) if words else float(self.transitions[END, END])

    def symbols(self, words: Sequence[str]) -> list[str]:
        """What `to_fst` reads for these words."""
        return [symbol_of(word, self.forms.numbers) for word in words]

    def to_arcs(self) -> tuple[Arcs, list[str], list[str]]:
        """With the names of the input and output labels from 1. State t + 1 has just emitted with tag t."""
        count, forms = len(self.tagset), self.forms
        before, after = np.indices((count + 1, count)).reshape(2, -1)
        words = np.repeat(np.arange(1, len(forms.symbols) + 1), np.diff(forms.starts))
        silent = np.zeros(len(before), np.int64)
        moving = (before, silent, silent, count + 1 + after, -self.transitions[before - 1, after])
        emitting = (count + 1 + forms.tags, words, forms.tags + 1, forms.tags + 1, -forms.scores)
        columns: list[Any] = list(map(np.concatenate, zip(moving, emitting, strict=True)))
        sources, inputs, outputs, targets, costs = columns
        finals = np.concatenate([-self.transitions[np.arange(count + 1) - 1, END], np.full(count, np.inf)])
        return (
            Arcs.sorted(sources, inputs, outputs, targets, costs, finals),
            forms.symbols,
            [tag_symbol(tag)[1:] for tag in self.tagset.tags],
        )

    def to_fst(self) -> openfst.Fst:
        """The whole tagger as a `pynini.Fst` from words to tags, with costs -log p(words, tags)."""
        arcs, words, tags = self.to_arcs()
        return (
            openfst.to_fst(arcs)
            .set_input_symbols(openfst.symbol_table(words))
            .set_output_symbols(openfst.symbol_table(tags))
        )

    def to_data(self) -> tuple[dict[str, Any], Arrays]:
        sides = {"forms": self.forms, "lemmas": self.lemmas}
        arrays = {
            f"{side}.{name}": getattr(own, name) for side, own in sides.items() for name in ("starts", "tags", "scores")
        }
        settings = {side: own.symbols for side, own in sides.items()}
        return {**settings, "starts_with_capital": self.starts_with_capital}, {
            **arrays,
            "transitions": self.transitions,
        }

    @staticmethod
    def from_data(settings: Mapping[str, Any], arrays: Arrays, tagset: Tagset) -> "HmmScorer":
        forms, lemmas = (
            Emissions(settings[side], *(arrays[f"{side}.{name}"] for name in ("starts", "tags", "scores")))
            for side in ("forms", "lemmas")
        )
        return HmmScorer(arrays["transitions"], forms, lemmas, tagset, settings["starts_with_capital"])
