"""xfst scripts: commands that define networks and work on a stack of them."""

import re
from collections.abc import Callable
from functools import reduce
from pathlib import Path

from fstmorph.grammar.calculus import flags, operators
from fstmorph.grammar.calculus.labels import EPS
from fstmorph.grammar.calculus.net import Net, one_of, string
from fstmorph.grammar.commands import command_at, near_command
from fstmorph.grammar.compilation import located
from fstmorph.grammar.lexc import compile_lexc
from fstmorph.grammar.machines.files import read_networks
from fstmorph.grammar.regex.builtins import closed
from fstmorph.grammar.regex.evaluation import Environment, Function, quoted_symbol
from fstmorph.grammar.regex.scanner import read_regex
from fstmorph.grammar.source import Source, unescaped
from fstmorph.runtime.errors import NOWHERE, GrammarError, Place, did_you_mean, shorten

NAME = r"(?:[^\s(;%]|%.)+"
DEFINITION = re.compile(rf"[ \t]+({NAME})(?:\(([^()\n]*)\))?")
ASSIGNMENT = re.compile(r"([^\s=#!;]+)[ \t]*=(?!>)")
ARGUMENT = re.compile(r'"[^"\n]+"|(?:[^\s;%]|%.)+')
ONLY_HFST = re.compile(r"^[^#!\n\"{]*(?:::[ \t]*[-+]?\d|\blexc[ \t][^#!\n]*;)", re.MULTILINE)
UNARY = {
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
ON_TOP_TWO = {"crossproduct": operators.cross, "ignore": operators.ignore}
ON_ALL: dict[str, Callable[[Net, Net], Net]] = {
    "concatenate": operators.concat,
    "union": operators.union,
    "intersect": operators.intersect,
    "shuffle": operators.shuffle,
    "minus": operators.minus,
}
SWITCHES = {"on": True, "1": True, "true": True, "off": False, "0": False, "false": False}
# The settings that would change a result. All others are about display or speed.
UNSUPPORTED_SETTINGS = {("harmonize-flags", True), ("xerox-composition", False), ("recursive-define", True)}
SETTINGS = [
    "flag-is-epsilon",
    "obey-flags",
    "show-flags",
    "print-space",
    "print-pairs",
    "print-sigma",
    "print-weight",
    "quit-on-fail",
    "verbose",
]


class Script:
    """`above` is what the sources before it made. A command gets that only if the script's own stack is short of it."""

    def __init__(self, environment: Environment, above: Net | None) -> None:
        self.environment = environment
        self.compilation = environment.compilation
        self.stack: list[Net] = []
        self.last_saved: Net | None = None
        self.above = above  # None once it is taken
        self._has_quit = False

    def run(self, path: Path, place: Place = NOWHERE) -> None:
        with self.compilation.including(path, place):
            source = self.compilation.read(path)
            self.compilation.looks_like_hfst |= bool(ONLY_HFST.search(source.text))
            offset = source.skip(0)
            while offset < len(source.text) and not self._has_quit:
                with located(lambda: source.place(offset)):  # noqa: B023
                    offset = source.skip(self._statement(source, offset))

    def _statement(self, source: Source, start: int) -> int:
        """Carry out one, and return where it ends."""
        found = command_at(source.text, start)
        if (named := ASSIGNMENT.match(source.text, start)) and not (found and found[0] == "nothing"):
            return self._define_as(named[1], source, named.end())
        if not found:
            word = source.text[start : source.line_end(start)].split()[0]
            advice = near_command(word) or " An expression needs `regex` or `define Name` before it."
            raise GrammarError(f"{shorten(word)} is no command.{advice}")
        command, after = found
        if command == "define":
            return self._define(source, after)
        if command == "regex":
            net, end = self.environment.read(source, after, "the regex")
            self.stack.append(net)
            return end
        end = source.line_end(after)
        rest = source.text[after:end].strip()
        if command == "apply" and not rest:
            words_end = re.compile(r"^[ \t]*END;?[ \t]*$|\Z", re.MULTILINE).search(source.text, end)
            return words_end.end() if words_end else end
        if command == "list":
            end = source.text.find(";", after) % (len(source.text) + 1)
            rest = source.text[after:end]
        elif command not in ("nothing", "apply", "shell") and (
            stop := re.search(r'(?<![%"]);', source.text[after:end])
        ):
            end, rest = after + stop.start(), source.text[after : after + stop.start()].strip()
        place, words = source.place(start), " ".join(source.text[start:after].split())
        self.compilation.announce(f"`{words}`", place)
        self._command(command, words, re.sub(r"(^|\s)[#!].*", "", rest).strip(), place)
        return end

    def _define(self, source: Source, after: int) -> int:
        if not (head := DEFINITION.match(source.text, after)):
            raise GrammarError("the definition has no name. Write `define Name regex;`.")
        name = unescaped(head[1])
        if head[2] is not None and re.fullmatch(r"\s*[^\s,]+\s*(,\s*[^\s,]+\s*)*", head[2]):
            parameters = [parameter.strip() for parameter in head[2].split(",")]
            body, end = read_regex(source, head.end(), self.compilation.is_hfst)
            self.environment.functions[name, len(parameters)] = Function(parameters, body, source)
            return end
        end, onward = head.end(1), source.skip(head.end(1))
        between = re.sub(r"[#!].*", "", source.text[end:onward])
        if ";" in between or onward == len(source.text) or ("\n" in between and self._starts_statement(source, onward)):
            self.environment.define(name, self._pop(f"`define {name}`, with no expression,"))
            return end
        return self._define_as(name, source, end)

    def _starts_statement(self, source: Source, offset: int) -> bool:
        if found := command_at(source.text, offset):
            return source.text[offset : found[1]] not in self.environment.definitions
        return bool(ASSIGNMENT.match(source.text, offset))

    def _define_as(self, name: str, source: Source, start: int) -> int:
        net, end = self.environment.read(source, start, f"the definition {name}")
        self.environment.define(name, net)
        return end

    def _pop(self, words: str) -> Net:
        if self.stack:
            return self.stack.pop()
        if self.above is None:
            raise GrammarError(f"{words} needs a network from the stack, and there is none left. Put a regex above it.")
        taken, self.above = self.above, None
        return taken

    def _defined(self, name: str) -> Net:
        if name not in self.environment.definitions:
            raise GrammarError(f"{shorten(name)} isn't defined.{did_you_mean(name, self.environment.definitions)}")
        return self.environment.definitions[name]

    def _command(self, command: str, words: str, rest: str, place: Place) -> None:
        if command == "unsupported":
            raise GrammarError(f"the command `{words}` isn't supported.")
        if command in ("shell", "write") or (
            command in ("nothing", "apply") and words != "echo" and re.search(r"(^|\s)>", rest)
        ):
            action = "runs no programs" if command == "shell" else "writes no files"
            self.compilation.notice(f"`{words}` is skipped: compiling {action}.", place)
        elif command in ("lexc", "source", "load defined") or command.startswith(("read ", "save ")):
            self._file_command(command, words, rest.lstrip("<> \t").strip('"'), place)
        elif command.startswith("substitute"):
            self.stack.append(self._substituted(self._pop(f"`{words}`"), command, ARGUMENT.findall(rest)))
        elif command == "set":
            name, value, *_ = [*rest.split(), "", ""]
            self._set(name, value, place)
        elif command == "list":
            name, *members = ARGUMENT.findall(rest) or [""]
            self.environment.define(name, one_of([label for member in members for label in self._range(member)]))
        elif command == "undefine":
            for name in rest.split():
                self.environment.definitions.pop(name, None)
        elif command == "quit":
            self._has_quit = True
        elif command not in ("nothing", "apply"):
            self._stack_command(command, f"`{words}`", rest, place)

    def _stack_command(self, command: str, words: str, rest: str, place: Place) -> None:
        stack, known = self.stack, self.compilation.labels.flags
        if command == "push":
            stack.append(self._defined(rest))
        elif command == "eliminate flag":
            if not any(flag.feature == rest for flag in known.values()):
                near = did_you_mean(rest, (flag.feature for flag in known.values()))
                self.compilation.warn(f"no flag has the feature {shorten(rest)}, so none is eliminated.{near}", place)
            stack.append(flags.eliminate(self._pop(words), known, rest))
        elif not re.fullmatch(r"(ne?t?|st?a?c?k?|si?g?m?a?)?", rest):
            raise GrammarError(f"{words} takes no argument, but has {shorten(rest)}. It works on the stack.")
        elif command == "clear":
            stack.clear()
        elif command == "pop":
            del stack[-1:]
        elif command == "turn":
            stack.reverse()
        elif command == "eliminate flags":
            stack.append(flags.eliminate(self._pop(words), known))
        elif command == "twosided":
            stack.append(flags.two_sided(self._pop(words), known))
        elif command in UNARY:
            stack.append(UNARY[command](self._pop(words)))
        elif command in ON_TOP_TWO:
            stack.append(ON_TOP_TWO[command](self._pop(words), self._pop(words)))
        else:
            least = 2 if command in ON_ALL and stack and self.above else 1
            nets = [self._pop(words) for _ in range(max(least, len(stack)))]
            stack.append(
                reduce(ON_ALL[command], nets) if command in ON_ALL else self.environment.compose(nets, lambda _: place)
            )

    def _file_command(self, command: str, words: str, name: str, place: Place) -> None:
        environment = self.environment
        if not name:
            raise GrammarError(f"`{words}` needs the name of a file.")
        if command == "source":
            self.run(self.compilation.find(name, place), place)
        elif command == "lexc":
            self.stack.append(compile_lexc(environment, [self.compilation.find(name, place)]))
        elif command == "load defined":
            for own, net in read_networks(self.compilation, environment.saved, name, "binary", place):
                environment.define(own, net)
        elif command.startswith("read "):
            self.stack += [
                net for _, net in read_networks(self.compilation, environment.saved, name, command[5:], place)
            ]
        else:
            self.compilation.notice(f"`{words}` is skipped: compiling writes no files.", place)
            nets = (
                list(environment.definitions.items())
                if command == "save defined"
                else [("", net) for net in self.stack]
            )
            if nets:
                environment.saved[Path(name)] = nets  # for a later `load`, which must not find a stale file
            if command == "save stack" and self.stack:
                self.last_saved = self.stack[-1]

    def _set(self, name: str, value: str, place: Place) -> None:
        switch = SWITCHES.get(value.lower())
        if name.lower() == "flag-is-epsilon":
            if switch is None:
                raise GrammarError(f"flag-is-epsilon is ON or OFF, not {shorten(value)}.")
            self.environment.flag_is_epsilon = switch
        elif (name, switch) in UNSUPPORTED_SETTINGS or (name == "att-epsilon" and value != "@0@"):
            raise GrammarError(f"the setting `{name} {value}` isn't supported.")
        elif (name, switch) == ("obey-flags", False):
            self.compilation.notice("lookup always obeys flags, as flookup does.", place)
        elif name not in SETTINGS and (near := did_you_mean(name, SETTINGS[:1], 0.7)):
            self.compilation.warn(f"there is no setting {name}.{near}", place)

    def _label(self, written: str) -> int:
        if len(written) > 2 and written[0] == written[-1] == '"':
            return self.compilation.labels[quoted_symbol(written[1:-1], self.compilation.is_hfst)]
        return EPS if written in ("0", '""') else self.compilation.labels[unescaped(written)]

    def _range(self, written: str) -> range:
        first, last = map(self._label, written[::2] if re.fullmatch(r"[^%\"]-.", written) else [written, written])
        return range(first, last + 1)

    def _substituted(self, net: Net, command: str, arguments: list[str]) -> Net:
        if len(arguments) < 3 or arguments[-2] != "for":
            raise GrammarError(f"write `{command} NEW for OLD`.")
        new, old = arguments[:-2], arguments[-1]
        if command == "substitute symbol":
            return operators.substitute_symbol(
                net, self._label(old), [self._label(name) for name in new if name != "NOTHING"]
            )
        if command == "substitute defined":
            return operators.substitute_net(net, (self._label(old),) * 2, self._defined(new[0].strip('"')))
        pairs = [
            [self._label(side) for side in re.split(r"(?<=[^%\"]):|(?<=\"):", pair, maxsplit=1)] for pair in (old, *new)
        ]
        inner = operators.union(*(string(pair[:1], pair[-1:]) for pair in pairs[1:] if new != ["NOTHING"]))
        return operators.substitute_net(net, (pairs[0][0], pairs[0][-1]), inner)


def included_names(source: Source) -> list[str]:
    """The files that a script plainly reads itself."""
    return re.findall(
        r'(?:^[ \t]*(?:source|read[ \t]+\S+|lexc|load(?:[ \t]+stack)?)[ \t<]+"?|@\w*")([^\s;"]+)',
        source.text,
        re.MULTILINE,
    )
