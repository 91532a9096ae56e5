"""lttoolbox's dictionaries, compared with what `lt-comp` makes of them."""

import random
import re

import pytest

import fstmorph
from fstmorph import GrammarError
from tests.support import peers, tools
from tests.support.seeds import seeds

DICTIONARIES_PER_SEED = 4
MAX_LENGTH = 12
PIECES = ["a", "b", "é", "&amp;", '<s n="n"/>', '<s n="pl"/>', "<b/>", "<j/>", "<a/>", "<g>c</g>"]
REGEXES = ["a?b", "[a-c]", "(ab|c)d?", r"\-[\+x]"]
ATTRIBUTES = ["", "", "", "", "", ' r="LR"', ' r="RL"', ' i="yes"', ' v="one"', ' alt="one"', ' vl="one"', ' vr="one"']
FLAG = re.compile(r"@R\.\w+\.\w+@")


def dictionary(section, paradigms="", top=""):
    return (
        f'{top}<dictionary><alphabet/><sdefs><sdef n="n"/><sdef n="pl"/></sdefs>\n<pardefs>{paradigms}</pardefs>\n'
        f'<section id="main" type="standard">\n{section}\n</section></dictionary>\n'
    )


def random_entry(rng, paradigms, start=""):
    def text():
        return "".join(rng.choices(PIECES, k=rng.randint(0, 2)))

    parts = [start]
    for _ in range(rng.randint(1, 3)):
        kinds = [f"<i>{text()}</i>", f"<p><l>{text()}</l><r>{text()}</r></p>", f"<re>{rng.choice(REGEXES)}</re>"]
        kinds += [f"<ig>{rng.choice('ab')}</ig>", *(f'<par n="{name}"/>' for name in paradigms)]
        parts.append(rng.choice(kinds))
    return f"<e{rng.choice(ATTRIBUTES)}>{''.join(parts)}</e>\n"


def random_dictionary(rng):
    names = ["p", "q", "r"]
    paradigms = "".join(
        f'<pardef n="{name}">{random_entry(rng, names[:index])}{random_entry(rng, names[:index])}</pardef>'
        for index, name in enumerate(names)
    )
    paradigms += '<pardef n="prefix"><e><i>x</i></e><e><p><l>y</l><r>z</r></p></e></pardef>'
    # lt-comp refuses an entry that is empty or starts with a space, and a section with no entry.
    entries = [random_entry(rng, names, rng.choice(["<i>s</i>", '<par n="prefix"/>'])) for _ in range(4)]
    return dictionary("".join(["<e><i>t</i></e>", *entries]), paradigms)


def pairs_by_lttoolbox(path, direction, *options):
    """Return the cost of each analysis and form."""
    printed = tools.shell(f"lt-comp {' '.join(options)} {direction} {path} x.bin >&2; lt-print -H x.bin", path.parent)
    costs = peers.att_pairs(printed.replace("@_SPACE_@", " "), MAX_LENGTH)
    return {(pair if direction == "rl" else pair[::-1]): cost for pair, cost in costs.items()}


def pairs_of(transducer, direction):
    """Return the cost of each pair that no flag stops on the side that is read."""
    read = 2 if direction == "rl" else 3
    rows = [line.split("\t") for line in peers.att_of(transducer).split("\n")]
    kept = ["\t".join(cells) for cells in rows if len(cells) <= 2 or not FLAG.fullmatch(cells[read])]
    return peers.att_pairs(FLAG.sub("@0@", "\n".join(kept)), MAX_LENGTH)


@peers.needs("lt-comp")
@seeds(15)
def test_random_dictionaries_give_what_lttoolbox_gives_in_each_direction(seed, written):
    rng = random.Random(seed)
    for _ in range(DICTIONARIES_PER_SEED):
        path = written("d.dix", random_dictionary(rng))
        settings, options = rng.choice([({}, ""), ({"alt": "one"}, "-a one"), ({"variant": "two"}, "-v two")])
        transducer, _ = peers.compiled(path, **settings)
        for direction in ("lr", "rl"):
            assert pairs_of(transducer, direction) == pairs_by_lttoolbox(path, direction, options), path.read_text()


@peers.needs("lt-comp")
def test_weights_are_those_of_lttoolbox(written):
    paradigms = '<pardef n="p"><e w="0.5"><p><l>s</l><r><s n="pl"/></r></p></e><e><i>e</i></e></pardef>'
    section = '<e w="2"><i>cat</i><par n="p"/></e><e w="1"><i>do</i><p><l>g</l><r>gg</r></p></e>'
    path = written("d.dix", dictionary(section, paradigms))
    assert pairs_of(peers.compiled(path).transducer, "rl") == pairs_by_lttoolbox(path, "rl")


@pytest.fixture
def one_way(written):
    section = (
        '<e><p><l>colour</l><r>colour<s n="n"/></r></p></e><e r="LR"><p><l>color</l><r>colour<s n="n"/></r></p></e>'
        '<e r="RL"><p><l>colour</l><r>hue<s n="n"/></r></p></e>'
    )
    return fstmorph.compile(written("d.dix", dictionary(section)))


def test_an_entry_for_one_direction_works_only_in_that_one(one_way):
    assert [candidate.analysis for word in ("color", "colour") for candidate in one_way.lookup(word)] == [
        "colour<n>"
    ] * 2
    assert [candidate.form for lemma in ("colour", "hue") for candidate in one_way.generate(lemma)] == ["colour"] * 2


@pytest.mark.parametrize("target", tools.TARGETS)
def test_an_export_keeps_the_directions(one_way, target, tmp_path):
    fstmorph.export(one_way, target, tmp_path / "export")
    assert not tools.differences(one_way, target, tmp_path / "export", "analyzer", ["color", "colour"])
    assert not tools.differences(one_way, target, tmp_path / "export", "generator", ["colour<n>", "hue<n>"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_the_declaration_gives_the_encoding(written, encoding):
    text = dictionary("<e><i>café</i></e>", top=f'<?xml version="1.0" encoding="{encoding}"?>\r\n')
    assert peers.compiled(written("d.dix", text.encode(encoding))).transducer.pairs() == [("café", "café")]


def test_an_external_entity_is_never_read(written):
    secret = written("secret.txt", "hidden")
    top = f'<!DOCTYPE dictionary [<!ENTITY other SYSTEM "{secret.as_uri()}">]>'
    with pytest.raises(GrammarError, match=r"line 4.*undefined entity"):
        peers.compiled(written("d.dix", dictionary("<e><i>&other;</i></e>", top=top)))


def test_entities_that_multiply_are_refused(written):
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))
    top = f'<!DOCTYPE dictionary [<!ENTITY e0 "a">{entities}]>'
    with pytest.raises(GrammarError, match="amplification"):
        peers.compiled(written("d.dix", dictionary("<e><i>&e10;</i></e>", top=top)))
