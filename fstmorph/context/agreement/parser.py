"""An easy-first dependency parser (Goldberg and Elhadad 2010), trained as an averaged perceptron.

It keeps a row of subtrees, at first one for each word, and again and again joins the two neighbours that it is surest
of. In `the cat sleeps` it might hang `the` on `cat`, and then `cat` on `sleeps`. A subtree goes by the position of its
head word, and a pair by the index of its left subtree in the row.

An action says how to join a pair: action 2r makes the left subtree a child with relation r, and 2r + 1 the right one.
Weights are found by hashing, with those of one feature for all actions side by side. So a saved parser depends on the
atoms, the templates and the hash being just as they are here.
"""

import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Floats, Ints, kernel, numbered, offsets, vector_kernel
from fstmorph.runtime.unicode import apostrophe_spellings, normalize
from fstmorph.text.features import POS, features_of
from fstmorph.text.sentence import ROOT, Sentence, Word
from fstmorph.text.tags import Tag

ROOT_RELATION = "root"
OTHER_RELATION = "dep"  # relation 0, which stands for all the rare ones

# These sizes are judgements.
MAX_RELATIONS = 32  # each is a bit of the RELATIONS atom
LEAST_WORD_COUNT = 4  # a rarer word is known only by its tag
EPOCHS = 8  # passes over the training data
MAX_WORDS = 250_000  # of training data, which bounds the time
WEIGHTS_PER_WORD = 4  # the hash table is the next power of 2 above this many for each word of training data
MAX_DISTANCE = 6  # in words; all greater distances are alike
CACHED_TAGS = 1 << 14  # a bound on memory

MAX_ACTIONS = 2 * MAX_RELATIONS  # an action is a relation, with the child on the left or on the right
MAX_SAVED_WEIGHT = 127  # weights are saved as int8
HASH_MULTIPLIER = 6364136223846793005  # that of Knuth's MMIX generator

# An atom is a number that describes a subtree. Each has a column in the array of atoms, and a letter in the templates.
ATOM_LETTERS = "wpfnlrskd"
ATOM_COUNT = len(ATOM_LETTERS)
WORD = 0  # w: the head word
PART_OF_SPEECH = 1  # p: its part of speech
FINE_TAG = 2  # f: its FINE_TAG_FEATURES
AGREEMENT = 3  # n: its AGREEMENT_FEATURES
LEFTMOST = 4  # l: the relation of its leftmost child
RIGHTMOST = 5  # r: the relation of its rightmost child
RELATIONS = 6  # s: the set of its children's relations
MARKER = 7  # k: its leftmost child's word, which is often a preposition or a conjunction
DISTANCE = 8  # d: how far the next subtree is
FINE_TAG_FEATURES = (POS, "verbform", "prontype", "case", "poss", "reflex", "voice")
AGREEMENT_FEATURES = ("number", "person", "gender")

# A template makes one feature of a few atoms, each a letter and a place in a window of six subtrees. The pair to be
# joined is at places 2 and 3, so `w2f3` is the left one's word together with the right one's fine tag.
TEMPLATES = """f2 w2 f3 w3 f1 w1 f4 w4 f2f3 w2f3 f2w3 w2w3 f2f3d2 p2p3d2 f2f3n2n3 p2p3n2n3s3 f2f3s2 f2f3s3 p2p3s2s3
    f2l2r2 f3l3r3 p1l1r1 p4l4r4 p2p3k2 p2p3k3 w2p3k3 p2k2w3 p2p3k2k3 w2s2p3 p2w3s3 f1f2f3 f2f3f4 p1p2p3p4 p0p1p2p3
    p2p3p4p5 w1p2p3 p2p3w4 f1s1p2p3 p2p3f4s4 p2p3p4k4 p1k1p2p3 p2k2p3p4s4 p1s1p2p3s3 f1f2 f3f4 f1f3 f2f4 w1f2 f3w4
    p2p3f4f5 f0f1p2p3 p2p3n2n4f4 p1n1p3n3p2 p2l2p3l3 p2r2p3r3"""
WINDOW = 6  # subtrees that the templates can see
PAIR_PLACE = 2  # the place in the window of the pair's left subtree
LONGEST_TEMPLATE = 5  # in atoms
NO_ATOM = -1  # pads a shorter template
OUTSIDE_ROW = -1  # the value of any atom at a place beyond the row's ends
# After a join, the pairs from this many before it to this many after it are scored again. That covers all whose window
# holds the new subtree.
STALE_BEFORE = 3
STALE_AFTER = 2

# The side of the child, which is an action's remainder by 2.
LEFT = 0  # the pair's left subtree becomes the child
RIGHT = 1  # its right one does
NO_PAIR = -1  # in place of a pair's position, where no join is right

Numbers = NDArray[Any]  # weights and scores are floats in training, and integers once saved


def _template_array() -> Ints:
    """Return the templates as [templates, LONGEST_TEMPLATE]: each atom's index among those of a window."""
    templates = []
    for template in TEMPLATES.split():
        letters_and_places = zip(template[::2], template[1::2], strict=True)
        atoms = [int(place) * ATOM_COUNT + ATOM_LETTERS.index(letter) for letter, place in letters_and_places]
        templates.append(atoms + [NO_ATOM] * (LONGEST_TEMPLATE - len(atoms)))
    return np.array(templates)


_TEMPLATE_ARRAY = _template_array()


class Attachment(NamedTuple):
    """Where a word hangs in a tree."""

    head: int  # a position, or ROOT
    relation: str


Tree = Sequence[Attachment]  # one for each word


class _Example(NamedTuple):
    """A sentence to learn from."""

    atoms: Ints  # [words, atoms]
    heads: Ints
    relations: Ints


class _Join(NamedTuple):
    """An action on a pair, with its score."""

    score: float
    pair: int
    action: int


@frozen(eq=False)
class DependencyParser:
    """A trained parser of tagged words."""

    relations: Sequence[str]
    words: Sequence[str]  # those that it knows, in lower case
    weights: Ints

    @cached_property
    def _word_atoms(self) -> dict[str, int]:
        return _word_atoms(self.words)

    @cached_property
    def _relation_names(self) -> list[str]:
        """By the numbers that `_fill_trees` writes, of which the last is the root's. No other word is called `root`."""
        return [OTHER_RELATION if name == ROOT_RELATION else name for name in self.relations] + [ROOT_RELATION]

    def parse(self, words: Sequence[Word]) -> list[Attachment]:
        """Return each word's head and relation. Exactly one word has the head ROOT."""
        return self.parse_each([words])[0]

    def parse_each(self, sentences: Sequence[Sequence[Word]]) -> list[list[Attachment]]:
        """Return what `parse` gives for each sentence. That is faster than one by one."""
        words = [word for sentence in sentences for word in sentence]
        lengths = [len(sentence) for sentence in sentences]
        heads, relations = self.parse_all([word.form for word in words], [word.tag for word in words], lengths)
        attachments = map(Attachment, heads, relations)
        return [list(islice(attachments, length)) for length in lengths]

    def parse_all(
        self, forms: Sequence[str], tags: Sequence[Tag], lengths: Sequence[int]
    ) -> tuple[list[int], list[str]]:
        """Parse sentences of these lengths, given end to end. Return each word's head in its sentence, and relation."""
        heads = np.full(len(forms), ROOT)
        relations = np.full(len(forms), len(self.relations))
        atoms = _atoms_of(forms, tags, self._word_atoms)
        bounds = offsets(np.array(lengths, np.int64))
        _fill_trees(atoms, bounds, _TEMPLATE_ARRAY, self.weights, len(self.relations), heads, relations)
        return heads.tolist(), [self._relation_names[number] for number in relations.tolist()]

    @staticmethod
    def learn(sentences: Sequence[Sentence]) -> "DependencyParser":
        """Train a parser on sentences that all have trees, as far as the one that reaches MAX_WORDS."""
        sentence_starts = offsets(np.array([len(sentence.words) for sentence in sentences]))
        sentences = sentences[: int(sentence_starts.searchsorted(MAX_WORDS))]
        words = [word for sentence in sentences for word in sentence]

        commonest = Counter(relation_of(word) for word in words).most_common(MAX_RELATIONS - 1)
        relations = list(dict.fromkeys([OTHER_RELATION, *(relation for relation, _ in commonest)]))
        relation_numbers = {relation: number for number, relation in enumerate(relations)}
        form_counts = Counter(normalize(word.form).lower() for word in words)
        known_words = frozenset(form for form, count in form_counts.items() if count >= LEAST_WORD_COUNT)

        word_atoms = _word_atoms(known_words)
        examples = []
        for sentence in sentences:
            heads = np.array([word.head for word in sentence])
            numbers = np.array([relation_numbers.get(relation_of(word), 0) for word in sentence])
            atoms = _atoms_of([word.form for word in sentence], [word.tag for word in sentence], word_atoms)
            examples.append(_Example(atoms, heads, numbers))
        table_size = 2 ** (WEIGHTS_PER_WORD * len(words)).bit_length()
        weights = _averaged_weights(examples, len(relations), table_size)
        scaled = weights * MAX_SAVED_WEIGHT / max(1.0, abs(weights).max())
        return DependencyParser(relations, sorted(known_words), np.rint(scaled).astype(np.int8))


def relation_of(word: Word) -> str:
    """Return the word's relation without its subtype, which only relative clauses and possessors keep."""
    return word.relation if word.relation.endswith((":relcl", ":poss")) else word.relation.partition(":")[0]


def _averaged_weights(examples: Sequence[_Example], relation_count: int, table_size: int) -> Floats:
    """Run the perceptron, and return its weights averaged over all steps.

    Each update is also summed times the step that made it. Taking that off at the end gives the average.
    """
    weights = np.zeros(table_size + MAX_ACTIONS, np.float32)  # with room for the actions of the last feature
    timed_updates = np.zeros_like(weights)
    step = 0
    for epoch in range(EPOCHS):
        for index in np.random.default_rng(epoch).permutation(len(examples)):
            step += 1
            atoms, heads, relations = examples[index]
            _learn_tree(atoms.copy(), _TEMPLATE_ARRAY, weights, timed_updates, step, relation_count, heads, relations)
    weights -= timed_updates / step
    return weights


def _word_atoms(known_words: Iterable[str]) -> dict[str, int]:
    return {word: _hashed(word) for word in known_words}


def _word_atom(form: str, word_atoms: Mapping[str, int]) -> int:
    """Return the atom of the form's first spelling that is a known word, or else that of all unknown words."""
    for spelling in apostrophe_spellings(normalize(form).lower()):
        if spelling in word_atoms:
            return word_atoms[spelling]
    return _hashed("")


def _atoms_of(forms: Sequence[str], tags: Sequence[Tag], word_atoms: Mapping[str, int]) -> Ints:
    """Return the atoms [words, atoms] of subtrees that have no children yet."""
    atoms = np.zeros((len(forms), ATOM_COUNT), np.int64)
    distinct_forms, form_rows = numbered(forms)
    atoms[:, WORD] = np.array([_word_atom(form, word_atoms) for form in distinct_forms], np.int64)[form_rows]
    distinct_tags, tag_rows = numbered(tags)
    tag_atoms = np.array([_tag_atoms(tag) for tag in distinct_tags], np.int64).reshape(-1, 3)
    atoms[:, [PART_OF_SPEECH, FINE_TAG, AGREEMENT]] = tag_atoms[tag_rows]
    return atoms


@lru_cache(CACHED_TAGS)
def _tag_atoms(tag: Tag) -> list[int]:
    """Return the atoms PART_OF_SPEECH, FINE_TAG and AGREEMENT."""
    features = features_of(tag)
    atoms = []
    for names in ([POS], FINE_TAG_FEATURES, AGREEMENT_FEATURES):
        values = [sorted(features.get(name, ())) for name in names]
        atoms.append(_hashed(str(values)))
    return atoms


def _hashed(text: str) -> int:
    """Return a number for the text that is the same in every process, and is never 0, which means nothing."""
    return 1 + zlib.crc32(text.encode(errors="replace"))


@vector_kernel
def _fill_trees(
    atoms: Ints, bounds: Ints, templates: Ints, weights: Ints, relation_count: int, heads: Ints, relations: Ints
) -> None:
    """Parse each sentence, and write the head and relation of each word but the roots. This changes `atoms`."""
    for sentence in range(len(bounds) - 1):
        start = bounds[sentence]
        words = atoms[start : bounds[sentence + 1]]
        row = list(range(len(words)))
        # The saved weights are int8, so a score of one weight for each template fits int16, which adds fastest.
        scores = np.zeros((len(words), 2 * relation_count), np.int16)
        best_scores = np.zeros(len(words), np.int16)
        features = np.zeros((len(words), len(templates)), np.int64)
        _score_pairs(words, templates, weights, row, 0, len(row), features, scores, best_scores)
        while len(row) > 1:
            join = _best_join(row, scores, best_scores)
            child = _apply(join, row, words)
            heads[start + child] = row[join.pair]
            relations[start + child] = join.action // 2
            first_stale = join.pair - STALE_BEFORE
            last_stale = join.pair + STALE_AFTER
            _score_pairs(words, templates, weights, row, first_stale, last_stale, features, scores, best_scores)


@kernel
def _learn_tree(
    atoms: Ints,
    templates: Ints,
    weights: Floats,
    timed_updates: Floats,
    step: int,
    relation_count: int,
    heads: Ints,
    relations: Ints,
) -> None:
    """Build the tree that `heads` and `relations` give, and update the weights wherever the parser would go wrong.

    This changes `atoms`.
    """
    row = list(range(len(atoms)))
    scores = np.zeros((len(atoms), 2 * relation_count), np.float32)
    features = np.zeros((len(atoms), len(templates)), np.int64)
    best_scores = np.zeros(len(atoms), np.float32)
    missing_children = np.zeros(len(atoms) + 1, np.int64)  # the last is ROOT's
    for head in heads:
        missing_children[head] += 1

    _score_pairs(atoms, templates, weights, row, 0, len(row), features, scores, best_scores)
    while len(row) > 1:
        predicted = _best_join(row, scores, best_scores)
        correct = _best_correct_join(row, scores, heads, relations, missing_children)
        if correct.pair == NO_PAIR:  # the tree's arcs cross, so it can't be finished
            return
        first_stale = correct.pair - STALE_BEFORE
        last_stale = correct.pair + STALE_AFTER
        if predicted.pair != correct.pair or predicted.action != correct.action:
            for join, change in ((correct, 1.0), (predicted, -1.0)):
                for feature in features[row[join.pair]]:
                    weights[feature + join.action] += change
                    timed_updates[feature + join.action] += change * step
            first_stale = 0
            last_stale = len(row)
        _apply(correct, row, atoms)
        missing_children[row[correct.pair]] -= 1
        _score_pairs(atoms, templates, weights, row, first_stale, last_stale, features, scores, best_scores)


@kernel
def _best_join(row: list[int], scores: Numbers, best_scores: Numbers) -> _Join:
    """Return the join with the highest score of all neighbours in the row, the leftmost if several tie."""
    best_pair = 0
    for pair in range(1, len(row) - 1):
        if best_scores[row[pair]] > best_scores[row[best_pair]]:
            best_pair = pair
    left = row[best_pair]
    return _Join(np.float64(best_scores[left]), best_pair, int(np.argmax(scores[left])))


@kernel
def _best_correct_join(row: list[int], scores: Floats, heads: Ints, relations: Ints, missing_children: Ints) -> _Join:
    """Return the best join that hangs a finished subtree on its true head. Its pair is NO_PAIR if there is none."""
    best = _Join(-np.inf, NO_PAIR, 0)
    for pair in range(len(row) - 1):
        for side in (LEFT, RIGHT):
            child = row[pair + side]
            neighbour = row[pair + 1 - side]
            action = 2 * relations[child] + side
            is_correct = heads[child] == neighbour and not missing_children[child]
            if is_correct and scores[row[pair], action] > best.score:
                best = _Join(np.float64(scores[row[pair], action]), pair, action)
    return best


@kernel
def _apply(join: _Join, row: list[int], atoms: Ints) -> int:
    """Take the child out of the row, note it in its head's atoms, and return it. The head is then `row[join.pair]`."""
    relation, side = divmod(join.action, 2)
    child = row.pop(join.pair + side)
    head = row[join.pair]
    atoms[head, RELATIONS] |= 1 << relation
    if side == LEFT:
        atoms[head, LEFTMOST] = 1 + relation
        atoms[head, MARKER] = atoms[child, WORD]
    else:
        atoms[head, RIGHTMOST] = 1 + relation
    return child


@kernel
def _score_pairs(
    atoms: Ints,
    templates: Ints,
    weights: Numbers,
    row: list[int],
    first: int,
    last: int,
    features: Ints,
    scores: Numbers,
    best_scores: Numbers,
) -> None:
    """Score the pairs from `first` to `last`, as far as the row has them.

    For a pair's left subtree, `features` gets where each template's weights start, `scores` each action's score,
    and `best_scores` the highest of those.
    """
    table_mask = len(weights) - MAX_ACTIONS - 1
    window = np.empty(WINDOW * ATOM_COUNT, np.int64)  # the atoms of the subtrees around a pair, end to end
    for pair in range(max(0, first), min(last + 1, len(row) - 1)):
        left = row[pair]
        atoms[left, DISTANCE] = min(row[pair + 1] - left, MAX_DISTANCE)
        for place in range(WINDOW):
            index = pair + place - PAIR_PLACE
            for atom in range(ATOM_COUNT):
                window[place * ATOM_COUNT + atom] = atoms[row[index], atom] if 0 <= index < len(row) else OUTSIDE_ROW
        for template in range(len(templates)):
            code = template + 1
            for step in range(LONGEST_TEMPLATE):
                if templates[template, step] == NO_ATOM:
                    break
                value = window[np.uint64(templates[template, step])]
                code = (code ^ (code >> 29)) * HASH_MULTIPLIER + value  # the shifts mix high bits into low ones
            features[left, template] = (((code ^ (code >> 31)) * HASH_MULTIPLIER) >> 32) & table_mask
        action_scores = scores[left]
        action_scores[:] = 0
        for feature in features[left]:
            for action in range(len(action_scores)):
                action_scores[action] += weights[np.uint64(feature + action)]  # unsigned, so that it is vectorized
        best_scores[left] = action_scores.max()
