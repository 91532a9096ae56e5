"""A made-up English treebank, and its translation into a made-up language that puts verbs and adjectives last."""

import random

from fstmorph.trees import Pair, Tree

NOUNS = {"cat": "miu", "dog": "vau", "bird": "tsirp", "horse": "hirn", "farmer": "agro", "teacher": "doko"}
VERBS = {"chase": "kur", "follow": "sek", "like": "ami", "help": "aju"}
OTHERS = {"small": "mik", "old": "gam", "near": "apu", "the": "", ".": "."}


def _phrase(choose, is_plural, is_subject, depth=0):
    noun, adjectives = choose.choice([*NOUNS]), choose.sample(["small", "old"], choose.choice((0, 0, 1)))
    head = Tree("NNS" if is_plural else "NN", (noun + "s" * is_plural,))
    phrase = Tree("NP", (Tree("DT", ("the",)), *(Tree("JJ", (own,)) for own in adjectives), head))
    if is_subject and not depth and choose.random() < 0.3:
        return Tree("NP", (phrase, _near(choose)))
    return phrase


def _near(choose):
    return Tree("PP", (Tree("IN", ("near",)), _phrase(choose, choose.random() < 0.5, False, 1)))


def trees(count, seed):
    """After `like`, a prepositional phrase is the object's, and after other verbs the verb's."""
    choose, found = random.Random(seed), []
    for _ in range(count):
        is_plural, verb = choose.random() < 0.5, choose.choice([*VERBS])
        rest = [_phrase(choose, choose.random() < 0.5, False), *[_near(choose)] * (choose.random() < 0.6)]
        rest = [Tree("NP", tuple(rest))] if verb == "like" and len(rest) > 1 else rest
        phrase = Tree("VP", (Tree("VBP" if is_plural else "VBZ", (verb + "s" * (not is_plural),)), *rest))
        found.append(Tree("ROOT", (Tree("S", (_phrase(choose, is_plural, True), phrase, Tree(".", (".",)))),)))
    return found


def pair(tree):
    """Its verbs don't agree."""
    made = {}
    for node, start, _ in tree.spans():
        if node.is_tag:
            word = node.children[0]
            own = (NOUNS | VERBS | OTHERS)[word.removesuffix("s") if node.label in ("NNS", "VBZ") else word]
            made[id(node)] = [(own + "t" * (node.label == "NNS"), start)] * bool(own)
        else:
            order = sorted(node.children, key=lambda own: own.label in ("JJ", "VBP", "VBZ"))
            made[id(node)] = [own for child in order for own in made[id(child)]]
    words, targets = zip(*made[id(tree)], strict=True)
    return Pair(list(words), tree, list(enumerate(targets)))


def write(folder, count=150):
    pairs = list(map(pair, trees(count, 0)))
    files = {
        "train.ptb": (own.tree for own in pairs),
        "test.ptb": trees(20, 1),
        "source.txt": (" ".join(own.words) for own in pairs),
        "links.txt": (" ".join(f"{source}-{target}" for source, target in own.links) for own in pairs),
    }
    for name, lines in files.items():
        (folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return folder


def random_tree(choose, words, label="S"):
    if len(words) == 1 and choose.random() < 0.7:
        return Tree(label, (Tree(choose.choice("XY"), (words[0],)),))
    cuts = sorted(choose.sample(range(1, len(words)), min(len(words) - 1, choose.randint(0, 3))))
    parts = (words[start:stop] for start, stop in zip([0, *cuts], [*cuts, len(words)], strict=True))
    return Tree(label, tuple(random_tree(choose, part, choose.choice("ABS")) for part in parts))
