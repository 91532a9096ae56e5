"""Learning a tokenizer that follows a treebank, since the scorer learns from the treebank's words.

Step by step it tokenizes the treebank's own text, and adds the rules that mend more than they break.
"""

from collections.abc import Sequence
from dataclasses import replace

from fstmorph.text.contractions import Contractions
from fstmorph.text.sentence import Sentence
from fstmorph.text.tokenizer import endings
from fstmorph.text.tokenizer.clitics import clitic_rules, hyphenated_clitic_rules
from fstmorph.text.tokenizer.plain_text import scan_as_read
from fstmorph.text.tokenizer.rules import USUALLY, Rule
from fstmorph.text.tokenizer.scanner import Kind
from fstmorph.text.tokenizer.segmenter import learn_segmenter
from fstmorph.text.tokenizer.special_cases import multiword_rules, parting_rules, prefix_rules, whole_token_rules
from fstmorph.text.tokenizer.tokenizer import Tokenizer
from fstmorph.text.tokenizer.treebank import Treebank

# These values are judgements.
SAMPLE_CHARACTERS = 300_000  # of the text on which the optional rules are tried
NEGLIGIBLE_ERRORS = 2  # switching an optional rule must save more errors than this
LEAST_UNSPACED_CUTS = 20  # a segmenter is learned if the treebank has this many cuts inside runs with no spaces


def learn_tokenizer(sentences: Sequence[Sentence], base: Sequence[Rule]) -> Tokenizer:
    """Fit the `base` rules to a treebank, and learn its sentence ends, its contractions and any segmenter."""
    treebank = Treebank.of(sentences)
    rules = _choose_optional_rules(treebank, base)
    # Each step sees the mistakes that the earlier ones leave. Its rules go first, and so win among equal matches.
    steps = (clitic_rules, hyphenated_clitic_rules, prefix_rules, whole_token_rules, parting_rules, multiword_rules)
    for find_rules in steps:
        tokens = Tokenizer.of_rules(rules).tokens(treebank.text)
        rules = [*find_rules(treebank, tokens), *rules]
    tokenizer = _with_segmenter(Tokenizer.of_rules(rules), treebank)
    weights = endings.learn(treebank.paragraphs(tokenizer.tokens(treebank.text)))
    return replace(tokenizer, endings=weights, contractions=Contractions.learn(sentences))


def _with_segmenter(tokenizer: Tokenizer, treebank: Treebank) -> Tokenizer:
    """Add a segmenter, if the treebank cuts up text that has no spaces."""
    runs = [treebank.pieces(token) for token in tokenizer.tokens(treebank.text) if token.kind == Kind.UNSPACED]
    if sum(len(run) - 1 for run in runs) < LEAST_UNSPACED_CUTS:
        return tokenizer
    return replace(tokenizer, segmenter=learn_segmenter(runs))


def _choose_optional_rules(treebank: Treebank, base: Sequence[Rule]) -> list[Rule]:
    """Return the rules that are on, after switching each optional one in turn and keeping the switches that help."""
    text = treebank.text[:SAMPLE_CHARACTERS]
    right_spans = {(start, stop) for start, stop in treebank.spans if stop <= SAMPLE_CHARACTERS}

    def rules_without(off: frozenset[int]) -> list[Rule]:
        return [replace(rule, condition="") for index, rule in enumerate(base) if index not in off]

    def count_errors(off: frozenset[int]) -> int:
        """Count the tokens that only the treebank has, or only the rules find."""
        rows = scan_as_read(Tokenizer.of_rules(rules_without(off)).scanner, text)
        return len(right_spans ^ {(start, stop) for start, stop, _ in rows.tolist()})

    usually_on = [index for index, rule in enumerate(base) if rule.condition == USUALLY]
    usually_off = [index for index, rule in enumerate(base) if rule.is_off]
    off = frozenset(usually_off)
    fewest_errors = count_errors(off)
    for index in usually_on + usually_off:
        trials = [off ^ {index}]
        if base[index].is_off:
            # It is also tried in place of each later optional rule, which could outrun it with a longer match.
            trials += [off ^ {index, rival} for rival in usually_on if rival > index and rival not in off]
        for trial in trials:
            if fewest_errors <= NEGLIGIBLE_ERRORS:
                break
            errors = count_errors(trial)
            if errors < fewest_errors - NEGLIGIBLE_ERRORS:
                off = trial
                fewest_errors = errors
    return rules_without(off)
