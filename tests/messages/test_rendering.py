"""A template that remembers its messages gives what the model gives when it is asked afresh."""

import random
from decimal import Decimal
from functools import cache
from itertools import product

import pytest

import fstmorph
from fstmorph import Value
from fstmorph.fst.openings import Openings
from fstmorph.fst.rewrites import Wildcard, may_rewrite
from fstmorph.pipeline import rendering
from tests.support.seeds import seeds

TEMPLATES = {
    "en": [
        "{$a} {have:Tense=Pres} sent {$n} {file} to a {$b}.",
        "You have <b title='{$a}'>{$n}</b> new {message}, and an {$n}-hour {$b}.",
        "{$a}'s {$n} million {user} {be:Tense=Pres|with=$b} here.",
        "{$a} a {$b} and {$a}{$b} can{$b}",
        "From {$n}-{$m} {day}, or {$m}+ {week}, twenty-{$n} {cat} {be:Tense=Pres} late.",
        "A {$b} \U000f0000 {$a:Number=Plur} {be:Tense=Past|with=$n} A ({$b}).",
        "<a href='{$a}'>Home</a>",
    ],
    "fr": ["{$a} a vu {le} {$b} de {$a} et {$n} {ami}.", "Parlez de {le} {$b}, que {$a} {$n} {$m} {fois}."],
    "ru": ["{$a} {рассказать:Tense=Past} о {$b} в {$n} {файл}.", "Удалено {$n} {файл} с {$m} тысяч {диск}."],
}
TEXTS = ["Ann", "hour", "editor", "user", "a", "le", "de", "MRI", "", " ", "—", "'s", "n't", "8", "007", "<i>owl</i>"]
TEXTS += [
    "été",
    "всем",
    "окне",
    "x y",
    ["Ann", "Bo"],
    Value("Al", "Number=Plur"),
    Value("Éva", "Gender=Fem"),
    "\U000f0001",
]
NUMBERS = [
    0,
    1,
    2,
    3,
    5,
    8,
    11,
    12,
    18,
    21,
    22,
    80,
    100,
    101,
    111,
    1000,
    10**6,
    -1,
    1.0,
    1.5,
    Decimal("1.00"),
    "1",
    "001",
]

load = cache(fstmorph.load)


def outcome(render, values):
    try:
        return render(values)
    except fstmorph.InputError as error:
        return (str(error),)


@pytest.mark.parametrize(("code", "text"), [(code, text) for code, texts in TEMPLATES.items() for text in texts])
def test_remembered_messages_are_those_of_the_lattice(code, text):
    rng = random.Random(0)
    template = load(code).template(text)
    rows = [dict(zip("abnm", [*rng.choices(TEXTS, k=2), *rng.choices(NUMBERS, k=2)], strict=True)) for _ in range(90)]
    expected = [outcome(lambda values: template.lattice(values).answer().text, row) for row in rows]
    assert [outcome(template.render, row) for row in rows] == expected
    good = {index: row for index, row in enumerate(rows) if isinstance(expected[index], str)}
    assert len(good) > len(rows) / 2
    assert load(code).template(text).render_all(good.values()) == [expected[index] for index in good]


def test_new_values_with_the_same_features_ask_the_model_nothing(english, monkeypatch):
    template = english.template("{$user} {have:Tense=Pres} {$n} new {message} from a {$group}.")
    for user in ("Ann", "Bo"):
        template.render(user=user, n=3, group="editor")
    monkeypatch.setattr(rendering.Renderer, "_answer", None)
    assert template.render(user="Ursula", n=480, group="editor") == "Ursula has 480 new messages from an editor."


def test_a_template_forgets_when_it_is_full(english, monkeypatch):
    monkeypatch.setattr(rendering, "CACHED_DECODINGS", 2)
    template = english.template("Two {$thing:Number=Plur}.")
    rows = [{"thing": thing} for thing in ("box", "cat", "city", "mouse", "box")]
    assert template.render_all(rows) == ["Two boxes.", "Two cats.", "Two cities.", "Two mice.", "Two boxes."]
    assert len(template._renderers[0]._decodings) <= 2


@seeds(20)
def test_a_pattern_that_is_said_to_be_safe_has_no_string_that_changes(script, seed):
    rng = random.Random(seed)
    old, new, left, right = (rng.choice(["a", "b", "c", "[a b]", "0" if index else "c"]) for index in range(4))
    transducer = script(f"regex {old} -> {new} || {left} _ {right};").transducer
    for start, end in product(["", "a", "bc", "c"], repeat=2):
        for wildcard in Wildcard:
            middles = ["".join(letters) for length in range(4) for letters in product("abcz", repeat=length)]
            changed = [
                (middle, path.output)
                for middle in middles
                for path in transducer.apply(start + middle + end)
                if path.output != start + middle + end
            ]
            if wildcard is Wildcard.KEPT_TEXT:
                changed = [middle for middle, output in changed if output[len(start) :].startswith(middle + end[:1])]
            assert not changed or may_rewrite(transducer, (*start, wildcard, *end))
    assert not may_rewrite(transducer, tuple("zz"))


@seeds(20)
def test_an_opening_is_ruled_out_exactly_if_no_string_with_any_tag_has_it(script, seed):
    rng = random.Random(seed)
    items = ["a", "b", "a:b", "0:a", "[? - %+T]", '("+T")', '"+T":0']
    branches = [" ".join(rng.choices(items, k=3)) for _ in range(3)]
    transducer = script(f"regex {' | '.join(branches)};").transducer
    strings = [symbols for length in range(4) for symbols in product(["a", "b", "z", "+T"], repeat=length)]
    strings = [symbols for symbols in strings if "+T" not in symbols or "+T" in transducer.symbols.labels]
    accepted = {"".join(symbols).replace("+T", "") for symbols in strings if transducer.apply(list(symbols))}
    openings = Openings(transducer, kept=())
    for opening in ("".join(letters) for length in (1, 2, 3) for letters in product("abz", repeat=length)):
        assert openings.may_start(opening) == any(text.startswith(opening) for text in accepted), (branches, opening)
