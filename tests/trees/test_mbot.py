"""Rules whose target is in several pieces: where they are cut, what they derive, and what the translator gains."""

import itertools

import pytest

from benchmarks.mbot_derivations import derives
from fstmorph.trees import Pair, load_translator, mbot_rules, parse_tree, train_translator
from fstmorph.trees.translation.frontier import MOST_PIECES, phrases_of
from tests.support.seeds import seeds
from tests.support.toy_trees import random_pair

VERBS = {
    "abandons": ("gibt", "auf"),
    "fetches": ("holt", "ab"),
    "brings": ("bringt", "mit"),
    "invites": ("lädt", "ein"),
}
NOUNS = {"dogs": "Hunde", "cats": "Katzen", "birds": "Vögel"}


def statement(verb, noun):
    """Return the pair for a sentence such as `he fetches dogs`."""
    stem, particle = VERBS[verb]
    tree = parse_tree(f"(S (NP (PRON er)) (VP (V {stem}) (NP (N {NOUNS[noun]})) (PTK {particle})))")
    return Pair(["he", verb, noun], tree, [(0, 0), (1, 1), (1, 3), (2, 2)])


def with_adverb(verb, noun):
    """Return the pair for a sentence such as `today he fetches dogs`, where the subject parts the verb too."""
    stem, particle = VERBS[verb]
    tree = parse_tree(f"(S (ADV heute) (V {stem}) (NP (PRON er)) (NP (N {NOUNS[noun]})) (PTK {particle}))")
    return Pair(["today", "he", verb, noun], tree, [(0, 0), (1, 2), (2, 1), (2, 4), (3, 3)])


# Only `invites` is never seen after an adverb. The first pairs have no links, and just show its order to the n-grams.
CORPUS = [
    *(Pair(["party"], with_adverb("invites", noun).tree, []) for noun in NOUNS),
    *itertools.starmap(statement, itertools.product(VERBS, NOUNS)),
    *itertools.starmap(with_adverb, itertools.product(list(VERBS)[:-1], NOUNS)),
]


def pieces_by_definition(pair, start, stop):
    """Return the highest nodes whose links all lead into a span, if it is a phrase in pieces, and otherwise None."""
    inside = {target for source, target in pair.links if start <= source < stop}
    outside = {target for source, target in pair.links if not start <= source < stop}
    if inside & outside or not {start, stop - 1} <= {source for source, _ in pair.links}:
        return None
    pieces = []
    for node, first, last in reversed(pair.tree.spans()):
        positions = set(range(first, last))
        if positions & inside and not positions & outside and not (pieces and first >= pieces[0][1]):
            pieces.insert(0, (node, first, last))
    is_covered = all(any(first <= target < last for _, first, last in pieces) for target in inside)
    are_apart = all(outside & set(range(left[2], right[1])) for left, right in itertools.pairwise(pieces))
    return tuple(pieces) if is_covered and are_apart and 1 < len(pieces) <= MOST_PIECES else None


@seeds(200)
def test_each_pair_s_rules_derive_it_again(seed):
    pair = random_pair(seed, longest=9)
    assert derives(mbot_rules(pair), pair)
    assert not derives(mbot_rules(pair), pair._replace(words=[*pair.words, "z"]))


@seeds(200)
def test_phrases_in_pieces_are_those_of_the_definition(seed):
    pair = random_pair(seed, longest=9)
    spans = itertools.combinations(range(len(pair.words) + 1), 2)
    expected = {span: pieces for span in spans if (pieces := pieces_by_definition(pair, *span))}
    in_pieces = [phrase for phrase in phrases_of(pair, mbot=True) if len(phrase.pieces) > 1]
    assert {(phrase.source_start, phrase.source_stop): phrase.pieces for phrase in in_pieces} == expected


def test_a_separable_verb_is_a_rule_of_its_own():
    rules = list(map(str, mbot_rules(statement("fetches", "dogs"))))
    assert "(V holt) (PTK ab) -> fetches @ 1" in rules
    assert "(VP $0:V $1:NP $0:PTK) -> $0 $1 @ 1" in rules


@pytest.mark.parametrize("mbot", [False, True])
def test_only_rules_in_pieces_put_a_verb_into_a_frame_that_it_was_not_seen_in(mbot):
    translator = train_translator(CORPUS, mbot=mbot, progress=False)
    assert translator.translate("he invites cats").text == "er lädt Katzen ein"
    translation = translator.translate("today he invites cats")
    assert (translation.tree.children == (with_adverb("invites", "cats").tree,)) == mbot


def test_the_command_saves_the_rules_and_writes_them_out(run, written, tmp_path):
    source = written("source", "".join(" ".join(pair.words) + "\n" for pair in CORPUS))
    trees = written("trees", "".join(f"{pair.tree}\n" for pair in CORPUS))
    links = written("links", "".join(" ".join(f"{a}-{b}" for a, b in pair.links) + "\n" for pair in CORPUS))
    folder = tmp_path / "translator"
    assert run("trees", "extract", source, trees, links, "--mbot", "-o", folder, "--rules", tmp_path / "all").code == 0
    assert "(V lädt) (PTK ein) -> invites @ 1\n" in (tmp_path / "all").read_text("utf-8")
    assert run("trees", "translate", "-m", folder, "Today he invites birds").out == "Heute lädt er Vögel ein\n"
    assert load_translator(folder).about["training"]["pieces"] == MOST_PIECES
