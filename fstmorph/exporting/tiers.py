"""A model's generator and analyzer, each as one transducer that answers as `lookup` does."""

import unicodedata
from collections.abc import Collection, Mapping

from fstmorph.exporting import paired
from fstmorph.exporting.guesser import branches_of
from fstmorph.exporting.priority import as_reader, by_priority, inputs_of, outside
from fstmorph.exporting.workspace import Workspace, compose, smaller, union, without
from fstmorph.fst.openfst import Fst, from_fst
from fstmorph.grammar.calculus.labels import EPS
from fstmorph.grammar.calculus.net import graph
from fstmorph.morphology import LearnedMorphology, Morphology
from fstmorph.morphology.induction import lexicon
from fstmorph.morphology.induction.lexicon import Entry, tag_symbol


def of_grammars(space: Workspace, morphology: Morphology) -> tuple[Fst, Fst]:
    generator = union([space.load(grammar.transducer, keeps_flags=space.is_open) for grammar in morphology.grammars])
    return generator, generator.copy().invert()


def of_learned(
    space: Workspace, morphology: LearnedMorphology, expanded: Mapping[Entry, float], guesses_words_only: bool
) -> tuple[Fst, Fst]:
    """`expanded` has more forms with their probabilities. They go ahead of all guesses."""
    own = {name: space.load(tier.transducer) for name, tier in morphology.tiers.items()}
    unpaired, listed, guessing = [], [], []
    for pairing in morphology.pairings:
        whole = paired.in_letters(space, pairing.grammar)
        translator = paired.translator(space, pairing, whole)
        unpaired.append(paired.listed_part(space, pairing.grammar, whole))
        listed.append(compose(translator, unpaired[-1]))
        if pairing.grammar.meaning.guess_cost is not None or pairing.grammar.meaning.guess_symbols:
            guessing.append(smaller(compose(translator, whole)))
    more = [space.load(make(expanded)) for make in (lexicon.generator, lexicon.analyzer) if expanded]
    seen = [own[name] for name in ("blend-generator", "lexicon-generator") if name in own]
    writing = space.starting_with(space.letters)  # a guess never leaves an empty word
    parts_of_speech = {space.labels[tag_symbol(tag)]: tag.pos for tag in morphology.tagset.tags}
    branches = [compose(branch, writing) for branch in branches_of(own["guesser-generator"], parts_of_speech)]
    guesses = by_priority(guessing, branches)
    generator = by_priority([*seen, *listed, *more[:1], own["analogy-generator"]], guesses)

    generators = [_with_usual_tags(space, morphology, union(by_priority(listed))), union(unpaired)]
    lemmas = _seen_lemmas(space, morphology, own["lexicon-generator"])
    of_seen = union(by_priority([compose(lemmas, fst) for fst in (*listed, *guessing)]))
    guesser = compose(*[_words(space)] * guesses_words_only, own["guesser-analyzer"], writing)
    analyzers = [own["lexicon-analyzer"], *(fst.invert() for fst in generators), *more[1:], of_seen.invert(), guesser]
    return union(generator), union(by_priority(analyzers))


def _words(space: Workspace) -> Fst:
    """Runs of letters and digits, with hyphens between them."""
    letters = space.labels.of(own for own in space.characters if unicodedata.category(own)[0] in "LMN")
    hyphen = space.labels["-"]
    return graph([*((state, own, own, 1) for state in (0, 1) for own in letters), (1, hyphen, hyphen, 0)], [1])


def _retagging(space: Workspace, pairs: Collection[tuple[int, int]]) -> Fst:
    return graph([*((0, label, label, 0) for label in space.letters), *((0, *pair, 1) for pair in pairs)], [1])


def _with_usual_tags(space: Workspace, morphology: LearnedMorphology, fst: Fst) -> Fst:
    """A lemma keeps its other tags only if it has no usual one."""
    usual = set(space.labels.of(map(tag_symbol, morphology.usual_tags)))
    others = set(space.labels.of(map(tag_symbol, morphology.tagset.tags))) - usual
    common = without(fst, others)
    lemmas = compose(_retagging(space, [(EPS, label) for label in usual]), common)
    crowded = compose(_retagging(space, [(label, EPS) for label in others]), lemmas)
    rare = without(fst, usual)
    return union([common, compose(outside(from_fst(inputs_of(crowded)), rare), rare)])


def _seen_lemmas(space: Workspace, morphology: LearnedMorphology, seen: Fst) -> Fst:
    """Each lemma of the corpus, with the usual tags of its parts of speech."""
    tags = morphology.tagset.tags if morphology.pairings else []
    pairs = [(usual, tag) for usual in morphology.usual_tags for tag in tags if tag.pos == usual.pos]
    labels = [(space.labels[tag_symbol(usual)], space.labels[tag_symbol(tag)]) for usual, tag in pairs]
    lemmas = compose(_retagging(space, labels), inputs_of(seen))
    return as_reader(from_fst(inputs_of(lemmas)))
