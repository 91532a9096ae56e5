"""Learning rules for single tokens that a tokenizer cuts otherwise than a treebank does.

Each function takes the treebank and the `tokens` that the rules so far find in its text. It counts how many places a
new rule would mend and how many it would break, and yields the rules that are worth having.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

from fstmorph.runtime.unicode import with_apostrophe
from fstmorph.text.tokenizer.rules import NO_LETTER, Rule, after_whole_token
from fstmorph.text.tokenizer.scanner import Kind
from fstmorph.text.tokenizer.tokens import Token
from fstmorph.text.tokenizer.treebank import Treebank

# These values are judgements.
MAX_CASES = 2000  # of each sort
LONGEST_CASE = 24  # characters
MOST_JOINED_TOKENS = 8  # the longest row of tokens that is checked for whether a rule would wrongly join it
LEAST_GAIN = 2  # a rule must mend this many more places than it breaks
LEAST_ABBREVIATION_GAIN = 1  # once is enough for what looks like an abbreviation

ABBREVIATION = regex.compile(r"(?:\p{L}[\p{L}\p{M}]{0,7}\.){1,4}")  # such as `sig.` and `u.s.`
IN_MID_SENTENCE = r"(?=\s?[\p{Ll}\p{N},;:)])"


def folded(text: str) -> str:
    """Return the spelling under which a token is counted: in small letters, and with straight apostrophes."""
    return with_apostrophe(text, "'").replace("İ", "i").lower()


def pattern_for(spelling: str) -> str:
    """Return a pattern that matches a folded spelling in any letter case, and with either apostrophe."""
    return "(?i:" + regex.escape(spelling).replace("'", "['’]") + ")"


def _at_token_end(spelling: str) -> str:
    """Return a lookahead that keeps a rule for this token from matching the start of a longer word."""
    return f"(?={after_whole_token(spelling)})"


def _commonest(mended: Counter[str]) -> list[str]:
    """Return the spellings that are common and short enough for a rule, from the commonest."""
    return [spelling for spelling, _ in mended.most_common(MAX_CASES) if len(spelling) <= LONGEST_CASE]


def prefix_rules(treebank: Treebank, tokens: Sequence[Token]) -> Iterator[Rule]:
    """Yield one rule for the prefixes that keep their hyphen where other words don't, as `non-` does."""
    mended: Counter[str] = Counter()
    broken: Counter[str] = Counter()
    for word, hyphen in pairwise(tokens):
        if hyphen.form == "-" and word.form.isalpha() and not word.space and not hyphen.space:
            if hyphen.start in treebank.cuts:
                broken[folded(word.form)] += 1
            else:
                mended[folded(word.form)] += 1
    prefixes = [prefix for prefix in _commonest(mended) if mended[prefix] - broken[prefix] >= LEAST_GAIN]
    if prefixes:
        any_prefix = "|".join(map(pattern_for, prefixes))
        yield Rule(Kind.TOKEN, f"({any_prefix})-" + r"\p{L}[\p{L}\p{M}]*")


def whole_token_rules(treebank: Treebank, tokens: Sequence[Token]) -> Iterator[Rule]:
    """Yield a rule for each token of the treebank that the rules cut up, as they cut `sig.` into `sig` and `.`.

    An abbreviation that is as often a plain word, as Russian `пол.` is, holds only where no sentence can end.
    """
    mended = _count_cut_up_tokens(treebank, tokens)
    broken = _count_wrong_joins(treebank, tokens, mended)
    # Before a capital it may be the same abbreviation with no stop: `Dr Li`.
    text = treebank.text
    plain_words = Counter(
        folded(text[start:stop]) for start, stop in treebank.spans if not text[stop : stop + 2].isupper()
    )
    for spelling in _commonest(mended):
        if ABBREVIATION.fullmatch(spelling):
            kind = Kind.ABBREVIATION
        elif not spelling.strip(".!?"):
            kind = Kind.STOP
        else:
            kind = Kind.TOKEN
        least_gain = LEAST_ABBREVIATION_GAIN if kind == Kind.ABBREVIATION else LEAST_GAIN
        if mended[spelling] - broken[spelling] >= least_gain:
            is_also_a_word = kind == Kind.ABBREVIATION and plain_words[spelling[:-1]] >= mended[spelling]
            yield Rule(kind, pattern_for(spelling) + (IN_MID_SENTENCE if is_also_a_word else _at_token_end(spelling)))


def _count_cut_up_tokens(treebank: Treebank, tokens: Sequence[Token]) -> Counter[str]:
    """Count the treebank's tokens that are several whole `tokens` with no space between them."""
    spans = {token.span for token in tokens}
    starts = {start for start, _ in spans}
    stops = {stop for _, stop in spans}
    spellings = []
    for start, stop in treebank.spans.keys() - spans:
        form = treebank.text[start:stop]
        if start in starts and stop in stops and not regex.search(r"\s", form):
            spellings.append(folded(form))
    return Counter(sorted(spellings))  # so that equally common ones are in alphabetical order


def _count_wrong_joins(treebank: Treebank, tokens: Sequence[Token], spellings: Counter[str]) -> Counter[str]:
    """Count the rows of `tokens` that have one of the spellings, but aren't one token in the treebank."""
    spans = [token.span for token in tokens]
    joins: Counter[str] = Counter()
    for index, (start, _) in enumerate(spans):
        for _, stop in spans[index + 1 : index + MOST_JOINED_TOKENS]:
            if (start, stop) not in treebank.spans:
                spelling = folded(treebank.text[start:stop])
                if spelling in spellings:
                    joins[spelling] += 1
    return joins


def parting_rules(treebank: Treebank, tokens: Sequence[Token]) -> Iterator[Rule]:
    """Yield a rule for each token that the treebank parts, as `cannot` into `can` and `not`. It makes the first cut."""
    mended: Counter[str] = Counter()  # by spelling, with a space at the cut
    left_whole: Counter[str] = Counter()
    for token in tokens:
        first, *rest = treebank.pieces(token)
        if not rest:
            left_whole[folded(first)] += 1
        elif token.kind != Kind.UNSPACED:  # those are for the segmenter
            mended[folded(f"{first} {''.join(rest)}")] += 1
    for parted in _commonest(mended):
        head, tail = parted.split(" ")
        if mended[parted] - left_whole[head + tail] >= LEAST_GAIN:
            yield Rule(Kind.TOKEN, f"{pattern_for(head)}(?={pattern_for(tail)}{NO_LETTER})")


def multiword_rules(treebank: Treebank, tokens: Sequence[Token]) -> Iterator[Rule]:
    """Yield rules for each token to which the rules give other words than the treebank mostly does."""
    # Both are by the token in small letters. A token that is one word has no words here.
    treebank_words: defaultdict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    words_by_rule = {}
    for token in tokens:
        if token.span in treebank.spans and len(token.form) <= LONGEST_CASE:
            form = token.form.lower()
            treebank_words[form][tuple(map(str.lower, treebank.words(token)))] += 1
            words_by_rule[form] = tuple(map(str.lower, token.words))

    mistaken: Counter[str] = Counter()
    for form, counts in treebank_words.items():
        if counts[words_by_rule[form]] < max(counts.values()):
            mistaken[form] = counts.total()
    for form, _ in mistaken.most_common(MAX_CASES):
        [(usual_words, _)] = treebank_words[form].most_common(1)
        yield from _rules_giving_words(form, usual_words)


def _rules_giving_words(form: str, words: tuple[str, ...]) -> Iterator[Rule]:
    """Yield the rules that give a token these words, or that keep it whole if there are none."""
    if not words:
        yield Rule(Kind.TOKEN, pattern_for(folded(form)) + _at_token_end(form))
    elif len(words) == 2 and "".join(words) == form:
        host, clitic = (pattern_for(folded(word)) for word in words)
        yield Rule(Kind.TOKEN, f"{host}(?P<clitic>{clitic}){_at_token_end(form)}")
    elif not any(map(str.isspace, "".join(words))):  # a `words` rule can't list a word with a space in it
        for spelling in dict.fromkeys(with_apostrophe(form, apostrophe) for apostrophe in "'’"):
            yield Rule(Kind.TOKEN, spelling, words)
