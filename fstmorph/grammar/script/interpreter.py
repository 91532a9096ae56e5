"""Carrying out the statements of an xfst script."""

import re
from collections.abc import Callable
from functools import partial, reduce
from pathlib import Path

from fstmorph.grammar.calculus import flags, operators
from fstmorph.grammar.calculus.net import Net, one_of
from fstmorph.grammar.compilation import located
from fstmorph.grammar.lexc import compile_lexc
from fstmorph.grammar.machines.files import read_networks
from fstmorph.grammar.machines.rows import NamedNet
from fstmorph.grammar.regex.builtins import closed
from fstmorph.grammar.regex.evaluation import Environment, Function
from fstmorph.grammar.regex.scanner import read_regex
from fstmorph.grammar.script.arguments import define_list, defined_net, substitute
from fstmorph.grammar.script.commands import command_at, suggest_command
from fstmorph.grammar.script.compile_replace import compile_replace
from fstmorph.grammar.script.settings import apply_setting
from fstmorph.grammar.script.statements import Statement, apply_block_end, looks_like_hfst, read_statement
from fstmorph.grammar.source import SourceText, unescaped
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.runtime.errors import NOWHERE, GrammarError, Place, did_you_mean, shorten

DEFINITION_HEAD = re.compile(r"[ \t]+(?P<name>(?:[^\s(;%]|%.)+)(?:\((?P<parameters>[^()\n]*)\))?")
PARAMETERS = re.compile(r"\s*[^\s,]+\s*(,\s*[^\s,]+\s*)*")
ASSIGNMENT = re.compile(r"(?P<name>[^\s=#!;]+)[ \t]*=(?!>)")  # `Name = ...;`, and not `a => ...`
REDIRECTION = re.compile(r"(^|\s)>")
# The last word of `invert net`, `pop stack` or `close sigma`, which may be cut short or left out.
FILLER_WORD = re.compile(r"(ne?t?|st?a?c?k?|si?g?m?a?)?")

ON_TOP: dict[str, Callable[[Net], Net]] = {
    "invert": operators.invert,
    "reverse": operators.reverse,
    "negate": operators.complement,
    "upper-side": operators.upper,
    "lower-side": operators.lower,
    "one-plus": operators.plus,
    "zero-plus": operators.star,
    "close": closed,
    "sigma net": lambda net: one_of(net.sigma),
    "label net": operators.pairs_of,
}
ON_TOP_TWO: dict[str, Callable[[Net, Net], Net]] = {"crossproduct": operators.cross, "ignore": operators.ignore}
ON_WHOLE_STACK: dict[str, Callable[[Net, Net], Net]] = {
    "concatenate": operators.concat,
    "intersect": operators.intersect,
    "shuffle": operators.shuffle,
    "minus": operators.minus,
}


class Script:
    """The state of a running script, which the files that it sources share.

    Attributes:
        stack: The networks that it has made, with the top one last.
        last_saved: The top of the stack at the last `save stack`.
        above: What the sources before the script made. A command takes it only if the stack is short of a network,
            as with an opening `define Lexicon`. From then on it is None.
    """

    def __init__(self, environment: Environment, above: Net | None) -> None:
        self.stack: list[Net] = []
        self.last_saved: Net | None = None
        self.above = above
        self._environment = environment
        self._compilation = environment.compilation
        self._has_quit = False

    def run(self, path: Path, place: Place = NOWHERE) -> None:
        """Carry out a file's statements. `place` is that of the `source` command that names it, if one does."""
        with self._compilation.including(path, place):
            source = self._compilation.read(path)
            if looks_like_hfst(source):
                self._compilation.looks_like_hfst = True
            offset = source.skip(0)
            while offset < len(source.text) and not self._has_quit:
                with located(partial(source.place, offset)):
                    end = self._run_statement(source, offset)
                offset = source.skip(end)

    def _run_statement(self, source: SourceText, start: int) -> int:
        """Carry out the statement at `start`, and return where it ends."""
        match = command_at(source.text, start)
        assignment = ASSIGNMENT.match(source.text, start)
        is_passed_over = match is not None and match.command == "passed over"  # `echo =====` assigns nothing
        if assignment and not is_passed_over:
            return self._define_as_regex(assignment["name"], source, assignment.end())
        if match is None:
            word = source.text[start : source.line_end(start)].split()[0]
            advice = suggest_command(word) or " An expression needs `regex` or `define Name` before it."
            raise GrammarError(f"{shorten(word)} is no command.{advice}")
        if match.command == "define":
            return self._define(source, match.end)
        if match.command == "regex":
            net, end = self._environment.read(source, match.end, "the regex")
            self.stack.append(net)
            return end
        if block_end := apply_block_end(source, match):
            return block_end
        statement = read_statement(source, start, match)
        self._compilation.announce(statement.quoted, statement.place)
        self._run_command(statement)
        if self._compilation.history and self.stack:
            self._compilation.history.name(self.stack[-1], statement.quoted, statement.place)
        return statement.end

    def _define(self, source: SourceText, start: int) -> int:
        """Define a function, or a name as a regex or as the top of the stack. Return where the statement ends."""
        head = DEFINITION_HEAD.match(source.text, start)
        if not head:
            raise GrammarError("the definition has no name. Write `define Name regex;`.")
        name = unescaped(head["name"])
        if head["parameters"] and PARAMETERS.fullmatch(head["parameters"]):
            parameters = [parameter.strip() for parameter in head["parameters"].split(",")]
            body, end = read_regex(source, head.end(), self._compilation)
            self._environment.functions[name, len(parameters)] = Function(parameters, body, source)
            return end
        name_end = head.end("name")  # any parentheses after it belong to the regex
        if self._has_regex_after(source, name_end):
            return self._define_as_regex(name, source, name_end)
        self._environment.define(name, self._pop(f"`define {name}`, with no expression,"))
        return name_end

    def _has_regex_after(self, source: SourceText, name_end: int) -> bool:
        """Return whether a regex follows `define Name`. foma needs no semicolon where none does."""
        next_start = source.skip(name_end)
        gap = re.sub(r"[#!].*", "", source.text[name_end:next_start])
        if ";" in gap or next_start == len(source.text):
            return False
        return "\n" not in gap or not self._starts_statement(source, next_start)

    def _starts_statement(self, source: SourceText, offset: int) -> bool:
        """Return whether an assignment starts here, or a command whose name the script hasn't defined."""
        if match := command_at(source.text, offset):
            return source.text[offset : match.end] not in self._environment.definitions
        return ASSIGNMENT.match(source.text, offset) is not None

    def _define_as_regex(self, name: str, source: SourceText, start: int) -> int:
        net, end = self._environment.read(source, start, f"the definition {name}")
        self._environment.define(name, net)
        return end

    def _pop(self, taker: str) -> Net:
        """Take the top of the stack, or else `above`. If there is neither, the error names `taker`."""
        if self.stack:
            return self.stack.pop()
        if self.above is None:
            raise GrammarError(f"{taker} needs a network from the stack, and there is none left. Put a regex above it.")
        net = self.above
        self.above = None
        return net

    def _run_command(self, statement: Statement) -> None:
        """Carry out a statement that has no regular expression."""
        command = statement.command
        if command == "unsupported":
            raise GrammarError(f"the command {statement.quoted} isn't supported.")
        if command == "shell":
            self._compilation.notice(
                Kind.SKIPPED, f"{statement.quoted} is skipped: compiling runs no programs.", statement.place
            )
        elif command == "write":
            self._notice_no_file_is_written(statement)
        elif command in ("passed over", "apply"):
            if statement.words != "echo" and REDIRECTION.search(statement.argument):
                self._notice_no_file_is_written(statement)
        elif command in ("lexc", "source", "load defined") or command.startswith("read "):
            self._read_file(statement)
        elif command in ("save stack", "save defined"):
            self._save(statement)
        elif command == "set":
            apply_setting(self._environment, statement)
        elif command == "list":
            define_list(self._environment, statement)
        elif command == "undefine":
            for name in statement.argument.split():
                self._environment.definitions.pop(name, None)
        elif command == "quit":
            self._has_quit = True
        elif command == "push":
            self.stack.append(defined_net(self._environment, statement.argument))
        elif command.startswith("substitute"):
            self.stack.append(substitute(self._environment, statement, self._pop(statement.quoted)))
        elif command == "compile-replace":
            self.stack.append(compile_replace(self._environment, statement, self._pop(statement.quoted)))
        elif command == "eliminate flag":
            self._eliminate_flag(statement)
        else:
            self._run_stack_command(statement)

    def _run_stack_command(self, statement: Statement) -> None:
        """Carry out a command that takes no argument."""
        if not FILLER_WORD.fullmatch(statement.argument):
            problem = f"{statement.quoted} takes no argument, but has {shorten(statement.argument)}."
            raise GrammarError(f"{problem} It works on the stack.")
        if statement.command == "clear":
            self.stack.clear()
        elif statement.command == "pop":
            if self.stack:
                self.stack.pop()
        elif statement.command == "turn":
            self.stack.reverse()
        else:
            self.stack.append(self._apply_operator(statement))

    def _apply_operator(self, statement: Statement) -> Net:
        """Take an operator's networks off the stack, the top one first, and return its result."""
        command = statement.command
        pop = partial(self._pop, statement.quoted)
        if command == "eliminate flags":
            return self._environment.without_flags(pop())
        if command == "twosided":
            return flags.two_sided(pop(), self._compilation.labels.flags)
        if command in ON_TOP:
            return ON_TOP[command](pop())
        if command in ON_TOP_TWO:
            return ON_TOP_TWO[command](pop(), pop())

        stack_size = len(self.stack)
        nets = [pop() for _ in range(max(1, stack_size))]
        if command == "compose":  # `above` is left alone, as the script's result is composed below it anyway
            return self._environment.compose(nets, lambda _: statement.place)
        if stack_size == 1 and self.above is not None:
            nets.append(pop())
        if command == "union":
            return self._environment.union(nets)
        return reduce(ON_WHOLE_STACK[command], nets)

    def _eliminate_flag(self, statement: Statement) -> None:
        """Fold the flags of one feature into the states of the top network, and warn if no flag has that feature."""
        feature = statement.argument
        known_flags = self._compilation.labels.flags
        features = [flag.feature for flag in known_flags.values()]
        if feature not in features:
            problem = f"no flag has the feature {shorten(feature)}, so none is eliminated."
            self._compilation.warn(Kind.UNKNOWN_NAME, problem + did_you_mean(feature, features), statement.place)
        self.stack.append(self._environment.without_flags(self._pop(statement.quoted), feature))

    def _read_file(self, statement: Statement) -> None:
        """Run a script, push a file's networks, or define them by their names, as the command says."""
        name = _file_name(statement)
        place = statement.place
        saved = self._environment.saved
        if statement.command == "source":
            self.run(self._compilation.find(name, place), place)
        elif statement.command == "lexc":
            self.stack.append(compile_lexc(self._environment, [self._compilation.find(name, place)]))
        elif statement.command == "load defined":
            for network in read_networks(self._compilation, saved, name, "binary", place):
                self._environment.define(network.name, network.net)
        else:
            file_format = statement.command.removeprefix("read ")
            for network in read_networks(self._compilation, saved, name, file_format, place):
                self.stack.append(network.net)

    def _save(self, statement: Statement) -> None:
        """Keep in memory what would be saved, so that a later `load` gets that and not a stale file."""
        path = Path(_file_name(statement))
        self._notice_no_file_is_written(statement)
        if statement.command == "save defined":
            networks = [NamedNet(name, net) for name, net in self._environment.definitions.items()]
        else:
            networks = [NamedNet("", net) for net in self.stack]
            if self.stack:
                self.last_saved = self.stack[-1]
        if networks:
            self._environment.saved[path] = networks

    def _notice_no_file_is_written(self, statement: Statement) -> None:
        self._compilation.notice(
            Kind.SKIPPED, f"{statement.quoted} is skipped: compiling writes no files.", statement.place
        )


def _file_name(statement: Statement) -> str:
    """Return the file that a command names, without a `<` or `>` before it or quotes around it."""
    name = statement.argument.lstrip("<> \t").strip('"')
    if not name:
        raise GrammarError(f"{statement.quoted} needs the name of a file.")
    return name
