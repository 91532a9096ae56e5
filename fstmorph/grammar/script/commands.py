"""The command words of xfst, foma and hfst-xfst scripts.

The tools spell one command in many ways: `read regex`, `regex` and `re` are all the command "regex". In the phrases
below, a `|` marks where a word may be cut short, so `de|fine` stands for `de`, `def`, `defi`, `defin` and `define`.
"""

import re
from itertools import product
from typing import NamedTuple

from fstmorph.runtime.errors import did_you_mean

# What `print` can show, and is also a command without the `print`.
PRINTABLE = [
    "aliases",
    "arc-tally",
    "cma|trix",
    "directory",
    "dot",
    "file-info",
    "flags",
    "label-maps",
    "label-tally",
    "labels",
    "lists",
    "longest-string",
    "longest-string-size",
    "low|er-words",
    "name",
    "net",
    "pairs",
    "properties",
    "random-lower",
    "random-pairs",
    "random-upper",
    "random-words",
    "shortest-string",
    "shortest-string-length",
    "shortest-string-size",
    "sig|ma",
    "sigma-tally",
    "siz|e",
    "stack",
    "stack-size",
    "upp|er-words",
    "words",
]
# Each command, and the phrases that call it. Where two phrases share a spelling, the earlier one has it.
PHRASES = {
    "define": "de|fine",
    "undefine": "und|efine, unlist",
    "list": "list",
    "regex": "re|gex, re|ad re|gex",
    "lexc": "lexc, re|ad lexc",
    "read att": "ratt, att, re|ad att",
    "read prolog": "rpl, prol|og, re|ad prol|og",
    "read text": "rt, text, re|ad text",
    "read spaced-text": "rs, spaced-text, re|ad spaced-text",
    "read binary": "load, load stack",
    "load defined": "loadd, load defined",
    "save stack": "ss, save, save stack",
    "save defined": "saved, save defined",
    "write": "watt, wpl, wt, wdot, wdef, wdefs, wspaced-text, wr|ite, export",
    "source": "sou|rce",
    "shell": "sy|stem, hfst",
    "set": "set",
    "push": "pu|sh, pu|sh def|ined",
    "pop": "po|p",
    "clear": "clear",
    "turn": "tu|rn, rot|ate",
    "eliminate flags": "eliminate flags",
    "eliminate flag": "eliminate flag",
    "twosided": "tfd, twosided flag-diacritics",
    "substitute symbol": "sub|stitute sym|bol",
    "substitute label": "sub|stitute label",
    "substitute defined": "sub|stitute def|ined",
    "compile-replace": "compile-replace, com-rep",
    "compose": "compo|se",
    "concatenate": "conc|atenate",
    "union": "uni|on, disjunct",
    "intersect": "intersect, conjunct",
    "shuffle": "shu|ffle",
    "crossproduct": "cross|product",
    "minus": "minus, subtract",
    "ignore": "igno|re",
    "invert": "inv|ert",
    "reverse": "rev|erse",
    "negate": "neg|ate",
    "upper-side": "upper-side",
    "lower-side": "lower-side",
    "one-plus": "on|e-plus",
    "zero-plus": "ze|ro-plus",
    "sigma net": "sigma net",
    "label net": "label net",
    "close": "close, close si|gma",
    "apply": "up, down, med, apply up, apply down, apply med",
    "quit": "quit, exit, bye, stop, au revoir, hyvästi",
    # These show something, or change a network's shape and not its relation.
    "passed over": ", ".join(
        [
            "echo, pr|int, help, apr|opos, show, view, inspect, na|me, test, assert, assert-stack, equ, equivalent",
            "tfu, tid, tnn, tnu, tlu, tuu, tunam, tseq, pss, psz, pls, plz, pdefined, pname, re|ad cmatrix, cmatrix",
            "min|imize, minimise, det|erminize, determinise, epsilon-remove, pru|ne, so|rt, cleanup, compl|ete",
            "comp|act sig|ma, lookup-optimize, lookup-optimise, remove-optimization, collect epsilon-loops",
            *PRINTABLE,
        ]
    ),
    "unsupported": (
        "alias, ambiguous, extract, examb, exunamb, fac|torize, seq|uentialize, "
        "letter machine, substring, add, edit, re|ad properties"
    ),
}
WORD = re.compile(r"[ \t]*([\w-]+)")
# A shorter word is a command only in lower case, since `Re` or `UP` is more likely a name. A judgement.
SHORTEST_IN_ANY_CASE = 4
LIKENESS = 0.7  # the least difflib ratio at which a command is offered as the one that was meant; a judgement


class CommandMatch(NamedTuple):
    """A command in a script."""

    command: str  # a key of PHRASES
    end: int  # the offset after its words


def _spellings(word: str) -> list[str]:
    """Return the ways to write a word: `po|p` gives `po` and `pop`."""
    required, _, optional = word.partition("|")
    return [required + optional[:length] for length in range(len(optional) + 1)]


def _commands_by_spelling() -> dict[tuple[str, ...], str]:
    """Return the command for every way to write the words of each of `PHRASES`. In a clash, the first wins."""
    commands: dict[tuple[str, ...], str] = {}
    for command, phrases in PHRASES.items():
        for phrase in phrases.split(", "):
            for words in product(*map(_spellings, phrase.split())):
                commands.setdefault(words, command)
    return commands


COMMANDS = _commands_by_spelling()


def command_at(text: str, offset: int) -> CommandMatch | None:
    """Return the command that starts at this offset, if one does. A phrase of two words goes before one of one."""
    first = WORD.match(text, offset)
    if not first:
        return None
    word = first[1]
    second = WORD.match(text, first.end())
    if second and (command := COMMANDS.get((word.lower(), second[1]))):
        return CommandMatch(command, second.end())
    if len(word) >= SHORTEST_IN_ANY_CASE:
        word = word.lower()
    command = COMMANDS.get((word,))
    return CommandMatch(command, first.end()) if command else None


def suggest_command(word: str) -> str:
    """Return a sentence that offers the command most like `word`, or "" if none is near."""
    whole_phrases: set[str] = set()
    for phrases in PHRASES.values():
        whole_phrases.update(phrases.replace("|", "").split(", "))
    return did_you_mean(word, whole_phrases, LIKENESS)
