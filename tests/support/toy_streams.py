"""A toy Apertium language, in which only context tells a noun from a verb."""

import random

STEMS = ["walk", "talk", "look", "work", "cook", "paint", "call", "help", "jump", "point", "rain", "turn"]
UNSEEN_STEMS = ["park", "plant"]
NOUNS = ["dog", "cat", "girl"]
VERBS = ["eat", "see", "find"]
FUNCTION_WORDS = {
    "the": ["the<det>"],
    "a": ["a<det>"],
    "she": ["she<prn><sg>"],
    "they": ["they<prn><pl>"],
    "in": ["in<pr>"],
    "inthe": ["in<pr>+the<det>"],
    ".": [".<sent>"],
}


def _entries():
    """Yield each form with each of its readings."""
    for form, readings in FUNCTION_WORDS.items():
        yield from ((form, reading) for reading in readings)
    for noun in STEMS + UNSEEN_STEMS + NOUNS:
        yield from [(noun, f"{noun}<n><sg>"), (f"{noun}s", f"{noun}<n><pl>")]
    for verb in STEMS + UNSEEN_STEMS + VERBS:
        yield from [(verb, f"{verb}<vblex><pl>"), (f"{verb}s", f"{verb}<vblex><sg>")]


ENTRIES = list(_entries())
FORMS = {reading: form for form, reading in ENTRIES}
READINGS = {form: [reading for other, reading in ENTRIES if other == form] for form, _ in ENTRIES}


def sentences(count, seed, stems=STEMS):
    """Return sentences as lists of their right readings."""
    rng = random.Random(seed)

    def noun(number=None):
        return f"{rng.choice(stems + NOUNS)}<n><{number or rng.choice(['sg', 'pl'])}>"

    def sentence():
        number = rng.choice(["sg", "pl"])
        subject = rng.choice([[f"{'she' if number == 'sg' else 'they'}<prn><{number}>"], ["the<det>", noun(number)]])
        rest = rng.choice([[], ["the<det>", noun()], ["a<det>", noun("sg")], ["in<pr>+the<det>", noun()]])
        return [*subject, f"{rng.choice(stems + VERBS)}<vblex><{number}>", *rest, ".<sent>"]

    return [sentence() for _ in range(count)]


def as_text(corpus):
    return "".join(" ".join(map(FORMS.get, sentence)) + "\n" for sentence in corpus)


def tagged(corpus):
    return "".join(" ".join(f"^{FORMS[one]}/{one}$" for one in sentence) + "\n" for sentence in corpus)


def ambiguous(corpus):
    units = [[f"^{FORMS[one]}/{'/'.join(READINGS[FORMS[one]])}$" for one in sentence] for sentence in corpus]
    return "".join(" ".join(sentence) + "\n" for sentence in units)


def as_lexc():
    tags = sorted({f"<{tag}" for _, reading in ENTRIES for tag in reading.replace("+the", "").split("<")[1:]})
    entries = "".join(f"{reading}:{form} # ;\n" for form, reading in ENTRIES)
    return f"Multichar_Symbols {' '.join(tags)}\nLEXICON Root\n{entries}".replace("<", "%<").replace(">", "%>")


def as_dix():
    tags = sorted({tag.partition(">")[0] for _, reading in ENTRIES for tag in reading.split("<")[1:]})
    marked_up = str.maketrans({"<": '<s n="', ">": '"/>', "+": "<j/>"})
    entries = [f"<e><p><l>{form}</l><r>{reading.translate(marked_up)}</r></p></e>" for form, reading in ENTRIES]
    sdefs = "".join(f'<sdef n="{tag}"/>' for tag in tags)
    return (
        f"<dictionary><alphabet>abcdefghijklmnopqrstuvwxyz</alphabet><sdefs>{sdefs}</sdefs>"
        f'<section id="main" type="standard">{"".join(entries)}</section></dictionary>'
    )
