"""A model's generator and analyzer, each as one transducer that answers as `lookup` does.

A trained model asks its tiers in turn, and the first that has an answer gives them all. The order here must be that of
`LearnedMorphology`.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from fstmorph.exporting import paired
from fstmorph.exporting.grouping import Groups, without_markers
from fstmorph.exporting.guesser import guesser_branches
from fstmorph.exporting.operations import Arc, compose, copying, inverted, machine, union, without
from fstmorph.exporting.priority import as_filter, by_priority, inputs_of
from fstmorph.exporting.sharing import with_shared_arcs
from fstmorph.exporting.workspace import Workspace
from fstmorph.fst import Transducer
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.flags import FLAG
from fstmorph.grammar.calculus.labels import LabelPair, Side
from fstmorph.morphology import LearnedMorphology, Morphology
from fstmorph.morphology.induction import lexicon
from fstmorph.morphology.induction.lexicon import Entry, tag_symbol
from fstmorph.morphology.pairing import Pairing
from fstmorph.text.tags import Tag

WORD_CATEGORIES = "LMN"  # Unicode's letters, marks and numbers


class BothWays(NamedTuple):
    """A morphology as a machine for each direction."""

    generator: Arcs
    analyzer: Arcs


def of_grammars(space: Workspace, morphology: Morphology) -> BothWays:
    """Return the machines of a model that is only grammars."""
    transducers = [grammar.transducer for grammar in morphology.grammars]
    generator = union([space.load(transducer, space.is_open) for transducer in transducers])
    if space.is_open or not any(map(_has_one_sided_flags, transducers)):
        return BothWays(generator, inverted(generator))
    return BothWays(generator, inverted(union([space.load(transducer, read=Side.LOWER) for transducer in transducers])))


def _has_one_sided_flags(transducer: Transducer) -> bool:
    arcs = transducer.arcs
    is_flag = transducer.symbols.mask(filter(FLAG.fullmatch, transducer.symbols.multicharacter))
    return bool(((is_flag[arcs.inputs] | is_flag[arcs.outputs]) & (arcs.inputs != arcs.outputs)).any())


def of_learned(
    space: Workspace, morphology: LearnedMorphology, extra_entries: Mapping[Entry, float], guesses_words_only: bool
) -> BothWays:
    """Return the machines of a trained model.

    Args:
        space: The workspace to build in.
        morphology: The model's tiers and grammars.
        extra_entries: More forms, with their probabilities. They go ahead of all guesses.
        guesses_words_only: Whether the analyzer guesses only for letters, digits and hyphens.
    """
    tiers = _Tiers(space, morphology, extra_entries)
    return BothWays(tiers.generator(), tiers.analyzer(guesses_words_only))


class _Tiers:
    """All that a trained model looks words up in, loaded into a workspace."""

    def __init__(self, space: Workspace, morphology: LearnedMorphology, extra_entries: Mapping[Entry, float]) -> None:
        self._space = space
        self._morphology = morphology
        self._learned = {name: space.load(tier.transducer) for name, tier in morphology.tiers.items()}
        letter_counts = Counter(self._learned["lexicon-analyzer"].inputs.tolist())
        tags = sorted(morphology.tagset.tags, key=str)  # so that a group has those of one part of speech
        self._groups = Groups(space.letters, letter_counts, [self._label(tag) for tag in tags])

        # The grammars, as generators that read markers.
        self._listed_in_grammar_tags: list[Arcs] = []  # each without its guesses
        self._listed: list[Arcs] = []  # the same, taking the corpus's tags
        self._guessing: list[Arcs] = []  # those that guess, whole, taking the corpus's tags
        self._guessing_inputs: list[Arcs] = []
        for pairing in morphology.pairings:
            self._add_grammar(pairing)

        self._extra_generators: list[Arcs] = []
        self._extra_analyzers: list[Arcs] = []
        if extra_entries:
            self._extra_generators.append(space.load(lexicon.generator(extra_entries)))
            self._extra_analyzers.append(space.load(lexicon.analyzer(extra_entries)))
        self._nonempty_word = space.starting_with(space.letters)  # a guess must leave a letter of the word

    def _add_grammar(self, pairing: Pairing) -> None:
        """Load a grammar as generators: of what it lists, in both kinds of tags, and of its guesses if it has any."""
        grammar = pairing.grammar
        whole = self._groups.by_letters(paired.load_in_letters(self._space, grammar))
        translator = paired.TagTranslator(self._space, self._groups, pairing, whole)
        listed = paired.without_guesses(self._space, grammar, whole)
        self._listed_in_grammar_tags.append(listed)
        if grammar.meaning.has_guesser:
            self._listed.append(translator.part(listed))
            self._guessing.append(translator.whole())
            self._guessing_inputs.append(translator.inputs())
        else:
            self._listed.append(translator.whole())

    def generator(self) -> Arcs:
        """Return the union of the generating tiers, each of which answers only what those before it don't."""
        marked = self._groups.with_all_markers
        pos_by_tag = {self._label(tag): tag.pos for tag in self._morphology.tagset.tags}
        branches = guesser_branches(self._learned["guesser-generator"], pos_by_tag)
        learned_guesses = [marked(compose(branch, self._nonempty_word)) for branch in branches]
        guesses = by_priority(self._groups, self._guessing, learned_guesses, self._guessing_inputs)
        attested = [self._learned[name] for name in ("blend-generator", "lexicon-generator") if name in self._learned]
        later = [*self._extra_generators, self._learned["analogy-generator"]]
        ahead_of_guesses = [*map(marked, attested), *self._listed, *map(marked, later)]
        return _joined(by_priority(self._groups, ahead_of_guesses, guesses))

    def analyzer(self, guesses_words_only: bool) -> Arcs:
        """Return the union of the analyzing tiers, each of which answers only what those before it don't."""
        listed = without_markers(union(by_priority(self._groups, self._listed)))
        usual = self._labels(self._morphology.usual_tags)
        unusual = self._labels(self._morphology.tagset.tags) - usual
        listed_in_grammar_tags = without_markers(union(self._listed_in_grammar_tags))
        attested_lemmas = self._attested_lemmas()
        of_attested_lemmas = [compose(attested_lemmas, tier) for tier in (*self._listed, *self._guessing)]
        by_rules = without_markers(union(by_priority(self._groups, of_attested_lemmas)))
        guesser = self._learned["guesser-analyzer"]
        if guesses_words_only:
            guesser = compose(self._words(), guesser)
        tiers = [
            self._learned["lexicon-analyzer"],
            inverted(without(listed, unusual)),
            inverted(without(listed, usual)),
            inverted(listed_in_grammar_tags),
            *self._extra_analyzers,
            inverted(by_rules),
            compose(guesser, self._nonempty_word),
        ]
        return _joined(by_priority(self._groups, [self._groups.by_letters(tier) for tier in tiers]))

    def _attested_lemmas(self) -> Arcs:
        """Return a filter that passes each lemma of the corpus, with any usual tag of a part of speech that it has."""
        pairs = []
        if self._morphology.pairings:  # only grammars need it
            for usual in self._morphology.usual_tags:
                of_same_pos = [tag for tag in self._morphology.tagset.tags if tag.pos == usual.pos]
                pairs += [LabelPair(self._label(usual), self._label(tag)) for tag in of_same_pos]
        lemmas = compose(self._retagging(pairs), inputs_of(self._learned["lexicon-generator"]))
        return as_filter(inputs_of(self._groups.with_all_markers(inputs_of(lemmas))))

    def _retagging(self, pairs: Sequence[LabelPair]) -> Arcs:
        """Return a transducer that copies a lemma, and then reads and writes one of these pairs."""
        retagging = [Arc(0, pair.upper, pair.lower, 1) for pair in pairs]
        return machine(copying(0, self._space.letters, 0) + retagging, finals=[1])

    def _words(self) -> Arcs:
        """Return an acceptor of runs of letters and digits, with hyphens between them."""
        letters = self._space.labels.of(filter(_is_word_character, self._space.characters))
        hyphen = self._space.labels["-"]
        return machine(copying(0, letters, 1) + copying(1, letters, 1) + copying(1, [hyphen], 0), finals=[1])

    def _label(self, tag: Tag) -> int:
        return self._space.labels[tag_symbol(tag)]

    def _labels(self, tags: Iterable[Tag]) -> set[int]:
        return {self._label(tag) for tag in tags}


def _joined(parts: Sequence[Arcs]) -> Arcs:
    """Return the union of machines that read markers, without those, and as small as it can be made quickly."""
    return with_shared_arcs(without_markers(union(parts)))


def _is_word_character(character: str) -> bool:
    return unicodedata.category(character)[0] in WORD_CATEGORIES
