"""The command words of xfst, foma and hfst-xfst scripts. A `|` marks where a word may be cut short."""

import re

from fstmorph.runtime.errors import did_you_mean

PRINTED = [
    "aliases",
    "arc-tally",
    "cma|trix",
    "defined",
    "directory",
    "dot",
    "file-info",
    "flags",
    "label-maps",
    "label-tally",
    "labels",
    "list",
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
    "nothing": ", ".join(
        [
            "echo, pr|int, help, apr|opos, show, view, inspect, na|me, test, assert, assert-stack, equ, equivalent",
            "tfu, tid, tnn, tnu, tlu, tuu, tunam, tseq, pss, psz, pls, plz, pdefined, pname, re|ad cmatrix, cmatrix",
            "min|imize, minimise, det|erminize, determinise, epsilon-remove, pru|ne, so|rt, cleanup, compl|ete",
            "comp|act sig|ma, lookup-optimize, lookup-optimise, remove-optimization, collect epsilon-loops",
            *(word for word in PRINTED if word not in ("list", "defined")),
        ]
    ),
    "unsupported": (
        "compile-replace, com-rep, alias, ambiguous, extract, examb, exunamb, fac|torize, seq|uentialize, "
        "letter machine, substring, add, edit, re|ad properties"
    ),
}
WORD = re.compile(r"[ \t]*([\w-]+)")


def _spellings(word: str) -> list[str]:
    least, _, rest = word.partition("|")
    return [least + rest[:length] for length in range(len(rest) + 1)]


def _table() -> dict[tuple[str, ...], str]:
    table: dict[tuple[str, ...], str] = {}
    for command, phrases in PHRASES.items():
        for first, *second in map(str.split, phrases.split(", ")):
            for head in _spellings(first):
                for tail in [(word,) for word in _spellings(second[0])] if second else [()]:
                    table.setdefault((head, *tail), command)
    return table


COMMANDS = _table()


def command_at(text: str, offset: int) -> tuple[str, int] | None:
    """The command that starts here, and where its words end."""
    if not (first := WORD.match(text, offset)):
        return None
    if (second := WORD.match(text, first.end())) and (command := COMMANDS.get((first[1].lower(), second[1]))):
        return command, second.end()
    command = COMMANDS.get((first[1],)) or (COMMANDS.get((first[1].lower(),)) if len(first[1]) > 3 else None)
    return (command, first.end()) if command else None


def near_command(word: str) -> str:
    return did_you_mean(
        word, {phrase.replace("|", "") for phrases in PHRASES.values() for phrase in phrases.split(", ")}, 0.7
    )
