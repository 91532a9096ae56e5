"""What each of a grammar's symbols means, as far as the words that it shares with a corpus show.

`<loc>` always comes with `Case=Loc`, but also with `NOUN`. So each feature goes to the symbol that explains most of
its words, and to a further symbol only for words that are still unexplained.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from fstmorph.morphology.analyzers.fitting import Match
from fstmorph.morphology.tag_symbols import items_of
from fstmorph.text.features import POS, feature_name
from fstmorph.text.tags import Tag

# These are judgements.
LEAST_SHARE = 0.85  # of a symbol's words must have a feature
LEAST_POS_SHARE = 0.5  # the same for a part of speech, on which analyzers and corpora differ most
LEAST_MARKED_SHARE = 0.5  # the first two count only words with some value of the feature, and this counts all
LEAST_LIFT = 0.4  # by which that share must pass the one among other words
LEAST_WORDS = 2
LEAST_NEW_SHARE = 0.5  # of a symbol's words must have no other symbol for the feature


class Draft(NamedTuple):
    """What one symbol seems to mean."""

    tag: Tag
    words: int  # of the corpus that have the symbol
    agreeing: int  # those of them that have all of that tag
    example: str


def drafts_of(matches: Iterable[Match]) -> dict[str, Draft]:
    """Return a draft for each symbol that the matches have, the commonest first."""
    words_by_symbol: defaultdict[str, set[int]] = defaultdict(set)
    words_by_item: defaultdict[str, set[int]] = defaultdict(set)
    # The tag of a derived word says nothing of its stem's symbols.
    plain = [match for match in matches if not match.option.sense.is_chain or match.option.sense.is_split]
    for number, match in enumerate(plain):
        for symbol in match.option.own_symbols:
            words_by_symbol[symbol].add(number)
        for item in items_of(match.tag):
            words_by_item[item].add(number)

    parts_of_speech = {match.tag.pos for match in plain}
    name_of = {item: POS if item in parts_of_speech else feature_name(item) for item in words_by_item}
    marked: defaultdict[str, set[int]] = defaultdict(set)  # the words that have any value of each feature
    for item, words in words_by_item.items():
        marked[name_of[item]] |= words
    items_by_symbol: defaultdict[str, list[str]] = defaultdict(list)
    for item, words in sorted(words_by_item.items(), key=lambda pair: name_of[pair[0]] != POS):
        least_share = LEAST_POS_SHARE if item in parts_of_speech else LEAST_SHARE
        for symbol in _explaining(words, marked[name_of[item]], words_by_symbol, least_share):
            own = words_by_symbol[symbol]
            [(pos, _)] = Counter(plain[number].tag.pos for number in own).most_common(1)
            of_class = words_by_item.get(pos, set(range(len(plain))))
            if item in parts_of_speech or _stands_out(own, of_class - own, words):
                items_by_symbol[symbol].append(item)

    separator = "|" if any("=" in item for item in words_by_item) else ";"
    drafts = {}
    for symbol, words in sorted(words_by_symbol.items(), key=lambda pair: (-len(pair[1]), pair[0])):
        items = items_by_symbol[symbol]
        agreeing = words.intersection(*(words_by_item[item] for item in items))
        example = _shortest([plain[number].form for number in agreeing or words])
        drafts[symbol] = Draft(Tag.parse(separator.join(items)), len(words), len(agreeing), example)
    return drafts


def _stands_out(own: set[int], others: set[int], having: set[int]) -> bool:
    """Tell whether a symbol's words have a feature far more often than the others of their part of speech."""
    return not others or len(own & having) / len(own) - len(others & having) / len(others) >= LEAST_LIFT


def _explaining(words: set[int], marked: set[int], by_symbol: Mapping[str, set[int]], least_share: float) -> list[str]:
    """Return the symbols that explain why these words have a value. The `marked` words have any of that feature."""
    reliable = {
        symbol: own & marked
        for symbol, own in by_symbol.items()
        if len(own & words) > max(least_share * len(own & marked), LEAST_MARKED_SHARE * len(own))
    }
    unexplained = set(words)
    explaining = []
    while reliable:
        gains = Counter({symbol: len(own & unexplained) - len(own - words) for symbol, own in reliable.items()})
        [(symbol, _)] = gains.most_common(1)
        own = reliable.pop(symbol)
        if len(own & unexplained) >= max(LEAST_WORDS, LEAST_NEW_SHARE * len(own)):
            explaining.append(symbol)
            unexplained -= own
    return explaining


def _shortest(forms: Sequence[str]) -> str:
    return min(forms, key=lambda form: (not form.islower(), len(form), form))
