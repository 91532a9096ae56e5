"""A tokenizer that follows a treebank, since the scorer learns from its words.

Step by step it tokenizes the treebank's own text, and adds the rules that mend more than they break.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, product

import regex

from fstmorph.text.contractions import Contractions
from fstmorph.text.sentence import Sentence
from fstmorph.text.tokenizer import endings
from fstmorph.text.tokenizer.rules import NO_LETTER, USUALLY, Rule, after_whole
from fstmorph.text.tokenizer.scanner import Kind
from fstmorph.text.tokenizer.segmenter import learn_segmenter
from fstmorph.text.tokenizer.tokenizer import Tokenizer
from fstmorph.text.tokenizer.tokens import Token
from fstmorph.text.tokenizer.treebank import Treebank

HOST = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(['’][\p{L}\p{M}]+)?"
ABBREVIATION = regex.compile(r"(?:\p{L}[\p{L}\p{M}]{0,7}\.){1,4}")
MAX_EXCEPTIONS, LONGEST_EXCEPTION, LONGEST_ENDING = 2000, 24, 3
SAMPLE = 300_000  # characters on which the optional rules are tried
LEAST_PRECISION, LEAST_GAIN, LEAST_UNSPACED = 0.8, 2, 20


def learn_tokenizer(sentences: Sequence[Sentence], base: Sequence[Rule]) -> Tokenizer:
    treebank = Treebank.of(sentences)
    rules = _with_options(treebank, base)
    for step in (_clitics, _prefixes, _whole_tokens, _parted_tokens, _multiword_tokens):
        rules = [*step(treebank, Tokenizer.of_rules(rules).tokens(treebank.text)), *rules]
    tokenizer = Tokenizer.of_rules(rules)
    runs = [treebank.pieces(token) for token in tokenizer.tokens(treebank.text) if token.kind == Kind.UNSPACED]
    if sum(len(run) - 1 for run in runs) >= LEAST_UNSPACED:
        tokenizer = replace(tokenizer, segmenter=learn_segmenter(runs))
    weights = endings.learn(treebank.paragraphs(tokenizer.tokens(treebank.text)))
    return replace(tokenizer, endings=weights, contractions=Contractions.learn(sentences))


def _with_options(treebank: Treebank, base: Sequence[Rule]) -> list[Rule]:
    """A rule is also tried in place of each that could outrun it."""
    text = treebank.text[:SAMPLE]
    wanted = {span for span in treebank.spans if span[1] <= SAMPLE}

    def rules_without(off: frozenset[int]) -> list[Rule]:
        return [replace(rule, condition="") for index, rule in enumerate(base) if index not in off]

    def errors(off: frozenset[int]) -> int:
        return len(
            wanted
            ^ {(start, stop) for start, stop, _ in Tokenizer.of_rules(rules_without(off)).scanner.scan(text).tolist()}
        )

    off = frozenset(index for index, rule in enumerate(base) if rule.is_off)
    usual, fewest = [index for index, rule in enumerate(base) if rule.condition == USUALLY], errors(off)
    for index in (*usual, *sorted(off)):
        rivals = [own for own in usual if own > index and own not in off and base[index].is_off]
        for trial in (off ^ {index}, *(off ^ {index, rival} for rival in rivals)):
            if fewest > LEAST_GAIN and (count := errors(trial)) < fewest - LEAST_GAIN:
                off, fewest = trial, count
    return rules_without(off)


def _key(text: str) -> str:
    return text.replace("’", "'").replace("İ", "i").lower()


def _literal(key: str) -> str:
    return "(?i:" + regex.escape(key).replace("'", "['’]") + ")"


def _alone(key: str) -> str:
    return f"(?={after_whole(key)})"


def _commonest(good: Counter[str], bad: Callable[[str], int]) -> list[str]:
    return [
        key for key, count in good.most_common(MAX_EXCEPTIONS) if count > bad(key) and len(key) <= LONGEST_EXCEPTION
    ]


def _clitics(treebank: Treebank, ours: Sequence[Token]) -> Iterator[Rule]:
    """Endings that are words of their own in most tokens that have them: `n't`, and the `si` of `-arsi`."""
    outcomes: defaultdict[str, Counter[tuple[int, bool]]] = defaultdict(Counter)
    for token in ours:
        if token.kind == Kind.TOKEN and not token.words and regex.fullmatch(HOST, token.form):
            parts = treebank.words(token) or treebank.pieces(token)
            is_split = len(parts) == 2 and "".join(parts) == token.form and not parts[0].endswith(("'", "’"))
            outcomes[_key(token.form)][len(parts[-1]) * is_split, bool(treebank.words(token))] += 1
    usual = {form: own.most_common(1)[0][0] for form, own in outcomes.items()}
    having = Counter(form[-length:] for form in usual for length in range(1, len(form) - 1))
    shown: Counter[tuple[str, int, bool]] = Counter()
    for form, (length, is_multiword) in usual.items():
        longest = min(length + LONGEST_ENDING, len(form) - 2) if length else -1
        shown.update((form[-size:], length, is_multiword) for size in range(length, longest + 1))
    taken: dict[str, tuple[int, bool]] = {}
    for (ending, length, is_multiword), count in sorted(shown.items(), key=lambda pair: (len(pair[0][0]), -pair[1])):
        if count >= max(LEAST_PRECISION * having[ending], 1 if "'" in ending else 3) and not ending.endswith(
            tuple(taken)
        ):
            taken[ending] = length, is_multiword
    # What goes before one clitic may go before any, unless a word speaks against it.
    hosts = {ending[:-length] for ending, (length, _) in taken.items() if len(ending) > length + 1}
    for host, (clitic, length, is_multiword) in product(
        sorted(hosts), [key for key in shown if len(key[0]) == key[1] > 1]
    ):
        if shown[host + clitic, length, is_multiword] == having[host + clitic] and not (host + clitic).endswith(
            tuple(taken)
        ):
            taken[host + clitic] = length, is_multiword
    for ending, (length, is_multiword) in taken.items():
        clitic = _literal(ending[-length:])
        end = f"(?P<clitic>{clitic})" if is_multiword else f"(?={clitic}{NO_LETTER})"
        host = HOST if "'" in ending else r"\p{L}[\p{L}\p{M}]+"
        yield Rule(Kind.TOKEN, f"{host}{_literal(ending[:-length])}{end}")


def _prefixes(treebank: Treebank, ours: Sequence[Token]) -> Iterator[Rule]:
    """Those that keep their hyphen where others don't, as `non-` does."""
    good, bad = Counter[str](), Counter[str]()
    for first, hyphen in pairwise(ours):
        if hyphen.form == "-" and first.form.isalpha() and not first.space + hyphen.space:
            (bad if hyphen.start in treebank.cuts else good)[_key(first.form)] += 1
    if kept := _commonest(good, lambda key: bad[key] + 1):
        yield Rule(Kind.TOKEN, rf"({'|'.join(map(_literal, kept))})-\p{{L}}[\p{{L}}\p{{M}}]*")


def _whole_tokens(treebank: Treebank, ours: Sequence[Token]) -> Iterator[Rule]:
    """Tokens that the rules would cut up. One seen once is kept only if it looks like an abbreviation."""
    spans, text = {(token.start, token.start + len(token.form)) for token in ours}, treebank.text
    starts, stops = (set(side) for side in zip(*spans, strict=True))
    good = Counter(
        _key(text[start:stop])
        for start, stop in treebank.spans.keys() - spans
        if start in starts and stop in stops and not regex.search(r"\s", text[start:stop])
    )
    bad: Counter[str] = Counter()
    for index, token in enumerate(ours):
        for last in ours[index + 1 : index + 8]:
            if (token.start, stop := last.start + len(last.form)) not in treebank.spans and (
                key := _key(text[token.start : stop])
            ) in good:
                bad[key] += 1
    for key in _commonest(
        Counter(dict(sorted(good.items()))), lambda key: bad[key] + (not ABBREVIATION.fullmatch(key))
    ):
        yield Rule(
            Kind.ABBREVIATION if ABBREVIATION.fullmatch(key) else Kind.STOP if not key.strip(".!?") else Kind.TOKEN,
            _literal(key) + _alone(key),
        )


def _parted_tokens(treebank: Treebank, ours: Sequence[Token]) -> Iterator[Rule]:
    good, bad = Counter[str](), Counter[str]()
    for token in ours:
        first, *rest = treebank.pieces(token)
        if not rest:
            bad[_key(first)] += 1
        elif token.kind != Kind.UNSPACED:
            good[_key(f"{first} {''.join(rest)}")] += 1
    for key in _commonest(good, lambda key: bad[key.replace(" ", "")] + 1):
        yield Rule(Kind.TOKEN, "{}(?={}{})".format(*map(_literal, key.split(" ")), NO_LETTER))


def _multiword_tokens(treebank: Treebank, ours: Sequence[Token]) -> Iterator[Rule]:
    """Each token that the rules split otherwise than the treebank mostly does."""
    seen: defaultdict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    given = {}
    for token in ours:
        if (token.start, token.start + len(token.form)) in treebank.spans and len(token.form) <= LONGEST_EXCEPTION:
            seen[token.form.lower()][tuple(map(str.lower, treebank.words(token)))] += 1
            given[token.form.lower()] = tuple(map(str.lower, token.words))
    wrong = Counter({form: own.total() for form, own in seen.items() if own[given[form]] < max(own.values())})
    for form, _ in wrong.most_common(MAX_EXCEPTIONS):
        words = seen[form].most_common(1)[0][0]
        if not words:
            yield Rule(Kind.TOKEN, _literal(_key(form)) + _alone(form))
        elif len(words) == 2 and "".join(words) == form:
            yield Rule(Kind.TOKEN, f"{_literal(_key(words[0]))}(?P<clitic>{_literal(_key(words[1]))}){_alone(form)}")
        elif not any(map(str.isspace, "".join(words))):
            spellings = dict.fromkeys((form, form.replace("'", "’")))
            yield from (Rule(Kind.TOKEN, own, words) for own in spellings)
