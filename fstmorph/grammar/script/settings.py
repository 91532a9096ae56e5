"""The `set` command. Only `flag-is-epsilon` and `retokenize` have an effect. Most others are about display or speed."""

from fstmorph.grammar.regex.evaluation import Environment
from fstmorph.grammar.script.commands import LIKENESS
from fstmorph.grammar.script.statements import Statement
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.runtime.errors import GrammarError, did_you_mean, shorten

FLAG_IS_EPSILON = "flag-is-epsilon"
SWITCHES = {"on": True, "1": True, "true": True, "off": False, "0": False, "false": False}
# The settings that would change a result, each with the value at which it does.
UNSUPPORTED_SETTINGS = {("harmonize-flags", True), ("xerox-composition", False), ("recursive-define", True)}
# These are known, so none is taken for a misspelling of flag-is-epsilon.
HARMLESS_SETTINGS = {
    "obey-flags",
    "show-flags",
    "print-space",
    "print-pairs",
    "print-sigma",
    "print-weight",
    "quit-on-fail",
    "verbose",
}


def apply_setting(environment: Environment, statement: Statement) -> None:
    """Carry out `set NAME VALUE`. A setting that would change the result and can't be honoured is an error."""
    parts = statement.argument.split()
    name = parts[0] if parts else ""
    value = parts[1] if len(parts) > 1 else ""
    switch = SWITCHES.get(value.lower())
    if name.lower() == FLAG_IS_EPSILON:
        if switch is None:
            raise GrammarError(f"flag-is-epsilon is ON or OFF, not {shorten(value)}.")
        environment.flag_is_epsilon = switch
    elif name == "retokenize" and switch is not None:
        environment.retokenizes = switch
    elif (name, switch) in UNSUPPORTED_SETTINGS or (name == "att-epsilon" and value != "@0@"):
        raise GrammarError(f"the setting `{name} {value}` isn't supported.")
    elif name == "obey-flags" and switch is False:
        environment.compilation.notice(Kind.SKIPPED, "lookup always obeys flags, as flookup does.", statement.place)
    elif name not in HARMLESS_SETTINGS and (suggestion := did_you_mean(name, [FLAG_IS_EPSILON], LIKENESS)):
        environment.compilation.warn(Kind.UNKNOWN_NAME, f"there is no setting {name}.{suggestion}", statement.place)
