"""The kinds of warnings and notes that compiling gives. `silence` in grammar.toml takes their names."""

from enum import StrEnum


class Kind(StrEnum):
    """A kind of warning. docs/developing.md describes each."""

    ASSUMED = "assumed"
    BRACKETED_SYMBOL = "bracketed-symbol"
    DEAD_END = "dead-end"
    DIALECTS = "dialects"
    EMPTY_GRAMMAR = "empty-grammar"
    FALSE_SPACE = "false-space"
    FLAG_IN_RULE = "flag-in-rule"
    LEXD_QUIRK = "lexd-quirk"
    MALFORMED_FLAG = "malformed-flag"
    ONE_SYMBOL = "one-symbol"
    REPEATED_LEXICON = "repeated-lexicon"
    RULE_CONTEXT = "rule-context"
    SKIPPED = "skipped"
    SLIP = "slip"
    UNDECLARED_PAIR = "undeclared-pair"
    UNDECLARED_TAG = "undeclared-tag"
    UNDEFINED_CLASS = "undefined-class"
    UNKNOWN_NAME = "unknown-name"
    UNUSED_LEXICON = "unused-lexicon"
    WEIGHT = "weight"
    ZERO_DIGIT = "zero-digit"
