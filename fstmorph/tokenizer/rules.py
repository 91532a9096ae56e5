"""The token patterns: words, numbers, punctuation and English clitics, as far as a corpus splits them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from fstmorph.fst import Symbols, Transducer
from fstmorph.fst.openfst import Fst, import_pynini
from fstmorph.sentence import Sentence, normalize
from fstmorph.tokenizer.scanner import CLASSES, CUTS, DIGIT, LETTER, MARK, OTHER, Tokenizer, class_of, fold

ENGLISH_CLITICS = ("n't", "'s", "'m", "'re", "'ve", "'ll", "'d")
INSIDE_WORDS, INSIDE_NUMBERS, STOPS, HYPHEN = "'._@", ".,:/", ".!?", "-"
ABBREVIATION = re.compile(r"(?:[^\W\d_]{1,8}\.){1,4}")


def learn_tokenizer(sentences: Sequence[Sentence]) -> Tokenizer:
    """Follow the corpus on clitics, abbreviations and hyphens, since the scorer learns from its words."""
    forms = Counter(fold(normalize(word.form)) for sentence in sentences for word in sentence.words)
    abbreviations = [form for form, count in forms.items() if ABBREVIATION.fullmatch(form) and count > forms[form[:-1]]]
    hyphenated = sum(count for form, count in forms.items() if re.search(r"\w-\w", form))
    clitics = [clitic for clitic in ENGLISH_CLITICS if forms[clitic]]
    return compile_tokenizer(clitics, abbreviations, split_hyphens=forms[HYPHEN] > hyphenated)


def compile_tokenizer(clitics: Collection[str], abbreviations: Collection[str], *, split_hyphens: bool) -> Tokenizer:
    pynini = import_pynini()
    abbreviations = {unicodedata.normalize(accents, word) for word in abbreviations for accents in ("NFC", "NFD")}
    named = set("".join([*clitics, *abbreviations, INSIDE_WORDS, INSIDE_NUMBERS, STOPS, HYPHEN]))
    symbols = Symbols([*CLASSES, *CUTS, *named])

    def one_of(names: Iterable[str], *, written: bool = False) -> Fst:
        fst = pynini.Fst()
        fst.add_states(2)
        fst.set_start(0).set_final(1)
        for label in (symbols.labels[name] for name in names):
            fst.add_arc(0, pynini.Arc(0, label, 0, 1) if written else pynini.Arc(label, 0, 0, 1))
        return fst

    def any_of(*classes: str) -> Fst:
        return one_of([*classes, *(character for character in named if class_of(character) in classes)])

    def spelled(word: str) -> Fst:
        return sum((one_of(character) for character in word[1:]), one_of(word[0]))

    def cut(length: int) -> Fst:
        return one_of([f"<cut:{length}>"], written=True)

    marks, digits = any_of(MARK).star, any_of(DIGIT).plus
    run = any_of(LETTER, DIGIT) + any_of(LETTER, DIGIT, MARK).star
    word = run + (one_of(INSIDE_WORDS + ("" if split_hyphens else HYPHEN)) + run).star
    number = digits + (one_of(INSIDE_NUMBERS) + digits).plus + run.ques
    initials = (any_of(LETTER) + marks + one_of(".")).closure(2)
    punctuation = one_of(STOPS).plus | one_of(HYPHEN).plus | any_of(OTHER, MARK) + marks
    whole = pynini.union(word, number, initials, punctuation, *map(spelled, [*abbreviations, *clitics]))
    rules = pynini.union(
        whole + cut(0),
        one_of("'") + run + cut(1),  # outruns the clitic in 'sorry'
        *(word + spelled(clitic) + cut(-len(clitic)) for clitic in clitics),
    )
    mapper = pynini.EncodeMapper("standard", encode_labels=True)
    deterministic = pynini.determinize(rules.rmepsilon().encode(mapper)).minimize().decode(mapper)
    return Tokenizer(Transducer.from_fst(deterministic, symbols))
