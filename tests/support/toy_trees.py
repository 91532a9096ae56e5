"""A made-up English treebank, and its translation into a made-up language that puts verbs and adjectives last.

`the cats chase the small dog .` is `miut vau mik kur .`
"""

import itertools
import random
from itertools import pairwise

from fstmorph.trees import Pair, Tree

NOUNS = {"cat": "miu", "dog": "vau", "bird": "tsirp", "horse": "hirn", "farmer": "agro", "teacher": "doko"}
VERBS = {"chase": "kur", "follow": "sek", "like": "ami", "help": "aju"}
ADJECTIVES = {"small": "mik", "old": "gam"}
TRANSLATIONS = NOUNS | VERBS | ADJECTIVES | {"near": "apu", ".": "."}  # the made-up language has no article
TAGS_THAT_GO_LAST = ("JJ", "VBP", "VBZ")


def _tagged(tag, word):
    return Tree(tag, (word,))


def _noun_phrase(chance, is_plural):
    noun = chance.choice(list(NOUNS))
    adjectives = [_tagged("JJ", word) for word in chance.sample(list(ADJECTIVES), chance.choice((0, 0, 1)))]
    head = _tagged("NNS", noun + "s") if is_plural else _tagged("NN", noun)
    return Tree("NP", (_tagged("DT", "the"), *adjectives, head))


def _prepositional_phrase(chance):
    return Tree("PP", (_tagged("IN", "near"), _noun_phrase(chance, is_plural=chance.random() < 0.5)))


def _verb_phrase(chance, is_plural):
    """After `like`, a prepositional phrase is the object's, and after other verbs the verb's."""
    verb = chance.choice(list(VERBS))
    head = _tagged("VBP", verb) if is_plural else _tagged("VBZ", verb + "s")
    thing = _noun_phrase(chance, is_plural=chance.random() < 0.5)
    place = _prepositional_phrase(chance)
    if chance.random() >= 0.6:
        return Tree("VP", (head, thing))
    if verb == "like":
        return Tree("VP", (head, Tree("NP", (thing, place))))
    return Tree("VP", (head, thing, place))


def _sentence(chance):
    is_plural = chance.random() < 0.5
    predicate = _verb_phrase(chance, is_plural)
    subject = _noun_phrase(chance, is_plural)
    if chance.random() < 0.3:
        subject = Tree("NP", (subject, _prepositional_phrase(chance)))
    return Tree("ROOT", (Tree("S", (subject, predicate, _tagged(".", "."))),))


def trees(count, seed):
    """Return random English sentences. With one seed, a longer list starts with the trees of a shorter one."""
    chance = random.Random(seed)
    return [_sentence(chance) for _ in range(count)]


def _translated(tag, word):
    """Return a word in the made-up language, where plural nouns end in -t and verbs don't agree."""
    if tag == "NNS":
        return TRANSLATIONS[word.removesuffix("s")] + "t"
    if tag == "VBZ":
        return TRANSLATIONS[word.removesuffix("s")]
    return TRANSLATIONS[word]


def pair(tree):
    """Return one of `trees` with its source sentence in the made-up language, and their links."""
    translations = {}  # by the id of a node, its source words, each with the position of the English word
    for node, start, _ in tree.spans():
        if node.label == "DT":
            translations[id(node)] = []
        elif node.is_tag:
            translations[id(node)] = [(_translated(node.label, node.children[0]), start)]
        else:
            reordered = sorted(node.children, key=lambda child: child.label in TAGS_THAT_GO_LAST)
            translations[id(node)] = [word for child in reordered for word in translations[id(child)]]
    words, positions = zip(*translations[id(tree)], strict=True)
    return Pair(list(words), tree, list(enumerate(positions)))


def pairs(count, seed):
    """Return the pair of each of `trees(count, seed)`."""
    return [pair(tree) for tree in trees(count, seed)]


def write(folder, count=150):
    """Write a treebank and a parallel corpus into a folder, and return the folder."""
    corpus = pairs(count, 0)
    files = {
        "train.ptb": [tree for _, tree, _ in corpus],
        "test.ptb": trees(20, 1),
        "source.txt": [" ".join(words) for words, _, _ in corpus],
        "links.txt": [" ".join(f"{source}-{target}" for source, target in links) for _, _, links in corpus],
    }
    for name, lines in files.items():
        (folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return folder


def random_tree(chance, words, label="S"):
    """Return a tree of any shape over the words, with the phrases A, B and S, and the tags X and Y."""
    if len(words) == 1 and chance.random() < 0.7:
        return Tree(label, (_tagged(chance.choice("XY"), words[0]),))
    cut_count = min(len(words) - 1, chance.randint(0, 3))
    cuts = sorted(chance.sample(range(1, len(words)), cut_count))
    parts = [words[start:stop] for start, stop in pairwise([0, *cuts, len(words)])]
    return Tree(label, tuple(random_tree(chance, part, chance.choice("ABS")) for part in parts))


def random_pair(seed, longest=6):
    """Return random words with a random tree, and random links between them."""
    chance = random.Random(seed)
    words = chance.choices("uvw", k=chance.randint(1, longest))
    tree = random_tree(chance, chance.choices("abc", k=chance.randint(1, longest)))
    possible_links = list(itertools.product(range(len(words)), range(len(tree.words()))))
    return Pair(words, tree, chance.sample(possible_links, chance.randint(0, min(len(possible_links), longest - 1))))
