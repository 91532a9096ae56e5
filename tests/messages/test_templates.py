"""Templates with the bundled model: what is certain in them comes out right, or is refused."""

import pytest

import fstmorph
from fstmorph import ConstraintError, InputError, Value
from tests.support.paths import ROOT

CASES = {
    "counts": [
        ("You have 1 {message}.", "You have 1 message."),
        ("1 {file} {be:Tense=Past} deleted.", "1 file was deleted."),
        ("There {be:Tense=Pres} only 1 {seat} left.", "There is only 1 seat left."),
        ("{This} 3 {file} {be:Tense=Pres} too large.", "These 3 files are too large."),
        ("1 {sheep} in the fields {be:Tense=Pres} ill.", "1 sheep in the fields is ill."),
        ("1 of your {device} {need:Tense=Pres} an update.", "1 of your devices needs an update."),
        ("Each of the tenants {pay:Tense=Pres} a share.", "Each of the tenants pays a share."),
        ("We found 1 {account} that {use:Tense=Pres} it.", "We found 1 account that uses it."),
        ("21 failed login {attempt}", "21 failed login attempts"),
        ("1.0 {star}, 1,001 {star}, 01 {star}, -1 {degree}", "1.0 stars, 1,001 stars, 01 star, -1 degree"),
        ("1M {view}, 1+ {day}, 0-2 {day}", "1M views, 1+ days, 0-2 days"),
        ("twenty-one {cat} and one hundred and one {dog}", "twenty-one cats and one hundred and one dogs"),
        ("3 {message} today", "3 messages today"),
        ("Merged 3 {commit} into main", "Merged 3 commits into main"),
        ("two {cat:Number=Sing} are sitting", "two cat are sitting"),
    ],
    "no counts": [
        ("Book a 3 {night} stay.", "Book a 3 night stay."),
        ("3 {night} stay", "3 night stay"),
        ("my 5 {year} old son", "my 5 year old son"),
        ("Room 12 {be:Tense=Pres} available.", "Room 12 is available."),
        ("Order #2 {have:Tense=Pres} shipped.", "Order #2 has shipped."),
        ("It is a 404 {error}.", "It is a 404 error."),
        ("The folder with 3 {file} {be:Tense=Pres} locked.", "The folder with 3 files is locked."),
        ("Ann and 1 other {person} {like:Tense=Pres} it.", "Ann and 1 other person like it."),
        ("1 {cat} and 1 {dog} {be:Tense=Pres} here.", "1 cat and 1 dog are here."),
        ("Deleting 3 {file} {free:Tense=Pres} up space.", "Deleting 3 files frees up space."),
    ],
    "constraints": [
        ("Bob updated {he:Poss=Yes} status.", "Bob updated his status."),
        ("Bob updated {he} status, and sent it to {I}.", "Bob updated his status, and sent it to me."),
        ("The choice is {they:Poss=Yes}.", "The choice is theirs."),
        ("{she:Reflex=Yes}", "herself"),
        ("{who:Case=Acc}", "whom"),
        ("{I:Number=Plur}", "we"),
        ("{he:Gender=Fem} and {I:Gender=Fem} agree", "she and I agree"),
        ("{the:Number=Plur} cats", "the cats"),
        ("He {can:Tense=Past} go.", "He could go."),
        ("She {can:Tense=Pres} go.", "She can go."),
        ("They {can:VERB|Tense=Past} the fish.", "They canned the fish."),
        ("Will {have:Tense=Pres} joined.", "Will has joined."),
        ("Alice {like:Tense=Pres} your post.", "Alice likes your post."),
        ("She has {eat:Tense=Past} and is {run:Tense=Pres}.", "She has eaten and is running."),
        ("Anna, Omar, Lee, and Kim {be:Tense=Pres} late.", "Anna, Omar, Lee, and Kim are late."),
        ("two {Honda}", "two Hondas"),
        ("both {Kennedy}", "both Kennedys"),
        ("3 {PDF}", "3 PDFs"),
        ("4 other {person}", "4 other people"),
        ("Kim {swear:Tense=Past} an oath.", "Kim swore an oath."),
    ],
    "markup": [
        ("You have <b>3</b> {message}.", "You have <b>3</b> messages."),
        (
            'You have <span title="2 > 1">1</span>&nbsp;{message}.',
            'You have <span title="2 > 1">1</span>&nbsp;message.',
        ),
        ("Tom &amp; Ann {be:Tense=Pres} here.", "Tom &amp; Ann are here."),
        ("**2** {test} of _ours_ {fail:Tense=Pres}", "**2** tests of _ours_ fail"),
        ("1. {a} [old](https://example.com/a_b) map", "1. an [old](https://example.com/a_b) map"),
        ("`a.txt` {have:Tense=Pres} 2 {line}", "`a.txt` has 2 lines"),
        ("%1$s {have:Tense=Pres} sent 100%% of 2 {file}", "%1$s has sent 100%% of 2 files"),
        ("<p>Hello</p><p>{we} {miss:Tense=Pres} you.</p>", "<p>Hello</p><p>We miss you.</p>"),
        ('<img alt="3 {cat}">', '<img alt="3 cats">'),
        ("2 * 3 < 7 & 5_000 {cat:Number=Plur}", "2 * 3 < 7 & 5_000 cats"),
    ],
    "syntax": [
        ("{AC/DC}", "AC/DC"),
        (r"\emph{{cats}} and ${{amount}}", r"\emph{cats} and ${amount}"),
        ("I know that she\n{like:Tense=Pres} it.", "I know that she\nlikes it."),
        ("It rained.\n{we} {go:Tense=Past} home.", "It rained.\nWe went home."),
    ],
}


@pytest.mark.parametrize(("template", "expected"), [case for cases in CASES.values() for case in cases])
def test_a_template(english, template, expected):
    assert english.inflect(template) == expected


def test_the_dev_templates_are_right(english):
    lines = (ROOT / "benchmarks/messages/templates-dev.tsv").read_text("utf-8").splitlines()
    _, templates, expected = zip(*(line.split("\t") for line in lines[1:]), strict=True)
    answers = english.inflect(templates)
    assert sum(map(str.__eq__, answers, expected)) >= 0.97 * len(expected)


def test_two_open_slots_agree_in_every_likely_sentence(english):
    likely = english.lattice("The {child} in the park {be:Tense=Pres} happy.").nbest(8)
    texts = {hypothesis.text for hypothesis in likely if hypothesis.probability > 0.05}
    assert texts <= {"The child in the park is happy.", "The children in the park are happy."}


@pytest.mark.parametrize(
    ("template", "forms"),
    [
        ("3 {goose}", {"geese"}),
        ("I saw the {goose:NOUN}", {"goose", "geese"}),
        ("they {be:Tense=Pres} here", {"am", "is", "are", "be", "being"}),
        ("tell {you} more", {"you", "your"}),
    ],
)
def test_only_standard_forms_of_the_lemma_are_offered(english, template, forms):
    [offered] = english.lattice(template).form_probabilities().values()
    assert set(offered) <= forms


def test_an_abbreviation_is_offered_when_it_is_asked_for(english):
    assert english.lattice("see {you:Abbr=Yes} soon").best().slots[0].form == "u"


@pytest.mark.parametrize(
    "slot", ["{he:Tense=Past}", "{must:Tense=Past}", "{cat:Gender=Fem}", "{a:Number=Plur}", "{cat:NOUN|Tense=Past}"]
)
def test_a_constraint_that_cant_be_met_is_refused(english, slot):
    with pytest.raises(ConstraintError, match=r"column (9|1[0-9]): .* has no form with"):
        english.template(f"Here {slot}")


@pytest.mark.parametrize("slot", ["{I:Number=Plur}", "{can:Tense=Past}", "{who:Case=Acc}", "{he:Poss=Yes}"])
def test_every_choice_is_tagged_as_asked_and_differs_from_the_lemma(english, slot):
    lemma, constraint = slot.strip("{}").split(":")
    choices = english.lattice(f"and {slot} too").marginals()
    assert all(constraint in tag.split("|") for tag in choices.tag)
    assert lemma not in set(choices.form)


@pytest.mark.parametrize("text", [r"\emph{cats}", "Pay ${amount} now", "Hello #{name}", "{0} files"])
def test_braces_of_another_syntax_are_an_error_with_both_remedies(english, text):
    with pytest.raises(InputError, match=r"write \{\{\w+\}\}\. For a value, write \{\$\w+\}"):
        english.inflect(text)


def test_an_error_in_a_later_line_names_it(english):
    with pytest.raises(InputError, match="line 2, column 5: this brace is left open"):
        english.inflect("two {cat} sit\nand {dog")


def test_a_long_string_is_filled_in_passages(english):
    assert english.inflect("two {cat} sit there\n" * 3000) == "two cats sit there\n" * 3000


# Stated agreement.


def test_stated_agreement_holds_on_every_path(english):
    lattice = english.lattice("The {key} to the doors {be:Tense=Pres|with=key} here.")
    assert {hypothesis.text for hypothesis in lattice.nbest(50)} == {
        "The key to the doors is here.",
        "The keys to the doors are here.",
    }


@pytest.mark.parametrize(
    ("template", "values", "expected"),
    [
        ("The keys to the door {be:Tense=Pres|with=door} odd", {}, "The keys to the door is odd"),
        ("{cat:Number=Sing}, {cat:Number=Plur}: {be:Tense=Past with=cat#2}", {}, "cat, cats: were"),
        ("2 {device} lost {it:Poss=Yes|with=device} link.", {}, "2 devices lost their link."),
        ("Delete the {file:with=$n}?", {"n": 1}, "Delete the file?"),
        ("Delete {this:with=$n} {file:with=$n}?", {"n": 4}, "Delete these files?"),
        ("{$n} {$thing:with=$n} {be:Tense=Pres} left.", {"n": 3, "thing": "goose"}, "3 geese are left."),
        ("{$a} changed {they:with=$a} name.", {"a": Value("Bo", "Gender=Masc")}, "Bo changed his name."),
        ("{$a} changed {they:Poss=Yes|with=$a} name.", {"a": Value("Al", "Gender=Fem")}, "Al changed her name."),
        ("{$a} said {they:with=$a} {be:Tense=Past} late.", {"a": "Kim"}, "Kim said they were late."),
        ("{$a} {can:with=$a} go.", {"a": ["Al", "Bo"]}, "Al and Bo can go."),
    ],
)
def test_stated_agreement(english, template, values, expected):
    assert english.inflect(template, values=values) == expected


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("The {key} {be:with=kee} here", "column 15: the text has no 'kee'. Did you mean key?"),
        ("{cat} and {cat} {be:with=cat}", "2 times. Say which, as in with=cat#1"),
        ("{be:with=}", "give with= once, with a word after it"),
        ("{be:with=$n}", r"column 5: \$n has no value"),
        ("{cat:Number=Plur} {a:with=cat}", "'a' has no form that agrees"),
    ],
)
def test_agreement_that_cant_be_stated_says_why(english, template, message):
    with pytest.raises(InputError, match=message):
        english.inflect(template)


# Strict mode.


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("The {cat} sat.", r"column 5: context leaves it open .* \{cat:Number=(Sing|Plur)\} or \{cat:Number="),
        ("two {cat} {be} sitting", r"column 11: .*\{be:Tense=Pres\} or \{be:Tense=Past\}"),
        ("3 {wug}", r"'wugs' is a guess.* write \{wug:known=wugs\}"),
        ("%d {file}", r"%d may be any number"),
        ("a {big/large} dog", "Keep one of the alternatives"),
    ],
)
def test_strict_mode_names_what_would_settle_it(english, template, message):
    assert english.inflect(template)
    with pytest.raises(ConstraintError, match=message):
        english.inflect(template, strict=True)


@pytest.mark.parametrize(
    "template",
    ["The {cat:Number=Plur} sat.", "3 {wug:known=wugs}", "1 {wug}", "3 {file} {be:Tense=Past} sent to {a} owner"],
)
def test_strict_mode_passes_what_is_certain(english, template):
    assert english.inflect(template, strict=True) == english.inflect(template)


def test_escape_keeps_text_from_being_slots(english):
    text = "{cat} {{ }} } {$n} ${x} {"
    assert english.inflect(fstmorph.escape(text) + " 2 {dog}") == text + " 2 dogs"
