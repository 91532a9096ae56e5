"""Reading text as it will be shown: without its HTML and its Markdown, and with printf's placeholders as single words.

`You have <b>3</b>&nbsp;files` is read as `You have 3 files`, and each character of that knows where it came from. So
words are found in the plain text, and whatever lies between two of them in the source comes back untouched.

These are patterns and no parser, since a message is a fragment, and a parser gives no offsets within a line.
"""

import re
from collections.abc import Collection, Sequence
from enum import Enum, auto
from typing import NamedTuple

from fstmorph.runtime.patterns import lazy_pattern

MAY_HAVE_MARKUP = lazy_pattern(r"[<&*_~`\[%#>]|^\s*(?:[-+]|\d+[.)])\s", re.MULTILINE)
MARKUP = lazy_pattern(
    r"""(?P<address> \b (?:https?://|www\.) [^\s<>()\[\]]++ )  # an address has no markup, whatever marks it holds
    | (?P<tag> </? (?P<name> [A-Za-z0-9][\w:-]*+ ) (?: \s (?: [^<>"']++ | "[^"<]*+" | '[^'<]*+' )*+ )? /?> )
    | (?P<comment> <!-- [^<]*? --> )
    | (?P<entity> & (?: \#\d{1,7} | \#[xX][0-9A-Fa-f]{1,6} | [A-Za-z]\w{1,31} ) ; )
    | (?P<code> `[^`\n]++` )
    | (?P<link> !?\[ (?= [^\[\]\n]*+ \] [(\[] ) | \] (?: \( [^()\n]*+ \) | \[ [^\[\]\n]*+ \] ) )
    | (?P<bullet> ^ [ \t]*+ (?: (?: [-+*] | \#{1,6} | \d{1,3}[.)] ) [ \t]++ | > [ \t]*+ )++ )
    | (?P<emphasis> (?<![\w*~]) [*_~`]++ (?=\S) | (?<=[^\s*_~]) [*_~`]++ (?!\w) )
    | (?P<percent> %% )
    | (?P<printf> (?<!\d) % (?: \(\w+\) | \d{1,2}\$ )? [-+0\#']* \d* (?:\.\d+)? (?:hh?|ll?|z)?
        (?: (?P<number> [difu] ) | [sr@] ) (?!\w) )""",
    re.VERBOSE | re.MULTILINE,
)
# The HTML elements that start a new block of text. Any other lies within a sentence.
BLOCK = lazy_pattern(
    r"""address | article | aside | blockquote | body | button | caption | d[dlt] | details | div | fieldset
    | figcaption | figure | footer | form | h[1-6r] | head | header | html | label | legend | li | main | nav | [ou]l
    | option | p | pre | section | summary | table | tbody | t[dhr] | tfoot | thead | title""",
    re.VERBOSE,
)
BLOCK_BREAK = "\n\n"
ONE_WORD = "x"  # stands in the text for a slot, a value or a placeholder, each of which is one word


class Unit(Enum):
    """What a stretch of markup that is read as one word will be when it is shown."""

    NAME = auto()  # `%s`, or code in backquotes
    NUMBER = auto()  # `%d`


class Unmarked(NamedTuple):
    """Plain text, with where each of its characters starts and stops in the source."""

    text: str
    starts: Sequence[int]
    stops: Sequence[int]
    units: dict[int, Unit]  # by offset in the plain text


def unmarked(source: str, slots: Collection[int] = (), values: Collection[int] = ()) -> Unmarked:
    """Take the markup out of a text, in which the characters at these offsets stand for slots and values.

    A value may lie within markup, as an address in a link does. A slot has to be read, so what holds one is no markup.
    """
    pieces = []
    starts: list[int] = []
    stops: list[int] = []
    units = {}
    done = 0

    def keep(stop: int) -> None:
        pieces.append(source[done:stop])
        starts.extend(range(done, stop))
        stops.extend(range(done + 1, stop + 1))

    def replace(start: int, stop: int, text: str) -> None:
        nonlocal done
        keep(start)
        pieces.append(text)
        starts.extend([start] * len(text))
        stops.extend([stop] * len(text))
        done = stop

    for match in MARKUP.finditer(source):
        start, stop = match.span()
        has_slot = any(offset in slots for offset in range(start, stop))
        if match["code"] and (has_slot or any(offset in values for offset in range(start, stop))):
            replace(start, start + 1, "")
            replace(stop - 1, stop, "")
        elif match["code"] or (match["printf"] and not has_slot):
            replace(start, stop, ONE_WORD)
            units[len(starts) - 1] = Unit.NUMBER if match["number"] else Unit.NAME
        elif not (has_slot or match["address"]):
            replace(start, stop, _shown_as(match))
    keep(len(source))
    return Unmarked("".join(pieces), starts, stops, units)


def _shown_as(match: re.Match[str]) -> str:
    """Return the text that a reader sees in place of a piece of markup."""
    if match["entity"]:
        import html  # with its table of entities

        return html.unescape(match[0])
    if match["percent"]:
        return "%"
    name = (match["name"] or "").lower()
    if match["bullet"] or BLOCK.fullmatch(name):
        return BLOCK_BREAK
    return "\n" if name == "br" else ""
