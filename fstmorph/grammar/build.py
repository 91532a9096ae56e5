"""A project's sources, one after another, into one transducer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from fstmorph.grammar.calculus.composition import compose
from fstmorph.grammar.calculus.net import ANYTHING, Net, string
from fstmorph.grammar.calculus.operators import invert, union
from fstmorph.grammar.calculus.replace import Match, Rule, compile_rules
from fstmorph.grammar.compilation import Compilation, located
from fstmorph.grammar.compiled import Compiled
from fstmorph.grammar.lexc import compile_lexc
from fstmorph.grammar.machines.binary import is_binary
from fstmorph.grammar.machines.files import networks_of
from fstmorph.grammar.project import KINDS, Project
from fstmorph.grammar.regex.evaluation import Environment, read_regex_file
from fstmorph.grammar.script import Script, included_names
from fstmorph.grammar.table import compile_tables
from fstmorph.grammar.twolc import compose_twolc
from fstmorph.runtime.errors import GrammarError, GrammarWarning, Place, did_you_mean
from fstmorph.runtime.files import ending

HFST_ENDINGS = ("twol", "twolc", "twoc", "xfscript", "regex", "xre")


def build(
    project: Project, report: Callable[[GrammarWarning], None], announce: Callable[[str, Place], None]
) -> Compiled:
    compilation = Compilation(project, report, announce)
    net = _Cascade(compilation).run()
    if compilation.names_composed_mark:
        compilation = Compilation(project, report, announce, composes_accents=False)
        net = _Cascade(compilation).run()
    last = Place(str(project.sources[-1]))
    announce("the finished transducer", last)
    net = _with_whole_tags(compilation, invert(net) if project.invert else net)
    for problem, place in compilation.symbols.problems():
        compilation.warn(problem, place)
    if net.is_empty:
        compilation.warn(
            "the grammar accepts nothing. Check that its lexicon and its rules use the same symbols.", last
        )
    is_table = all(project.kind_of(path) == "table" for path in project.sources)
    files = tuple(path.name for path in compilation.files.values())
    return Compiled(net.to_transducer(compilation.labels), files, is_table, compilation.reads_bytes)


@dataclass(frozen=True, slots=True)
class _Cascade:
    """Lexc files in a row are one lexicon. A table adds to what came before, and all else is composed below it."""

    compilation: Compilation

    def run(self) -> Net:
        sources = self.compilation.project.sources
        self.compilation.looks_like_hfst = any(ending(path.name) in HFST_ENDINGS for path in sources)
        environment, net = Environment(self.compilation), None
        scripts = [path for path in sources if self._kind(path) == "script"]
        included = {
            (path.parent / name).resolve() for path in scripts for name in included_names(self.compilation.read(path))
        }
        stages = [path for path in sources if path.resolve() not in included] or sources[-1:]
        for kind, run in groupby(stages, self._kind):
            paths = list(run)
            for group in [paths] if kind in ("lexc", "table") else [[path] for path in paths]:
                with located(lambda: Place(str(group[0]))):  # noqa: B023
                    net = self._stage(environment, net, kind, group)
        if self.compilation.reads_bytes and len(stages) > 1:
            raise GrammarError(
                "an FST over any byte can't be composed with other sources. Build it with token_type='utf8'."
            )
        return net or ANYTHING

    def _kind(self, path: Path) -> str:
        kind = self.compilation.project.kind_of(path)
        if kind != "table" and not path.name.lower().endswith(".gz") and is_binary(self.compilation.bytes_of(path, 16)):
            return "binary"
        if kind is None:
            endings = " ".join(f".{own}" for own in KINDS)
            raise GrammarError(
                f"its ending doesn't say what kind of grammar it is. Name it with one of {endings}", Place(str(path))
            )
        return kind

    def _stage(self, environment: Environment, above: Net | None, kind: str, paths: Sequence[Path]) -> Net:
        compilation, path = self.compilation, paths[0]
        if kind == "script":
            return self._script(environment, above, path)
        if kind == "twolc":
            if ending(path.name) == "twoc":  # Apertium's name for rules on the analysis side
                return invert(compose_twolc(compilation, invert(above or ANYTHING), path))
            return compose_twolc(compilation, above or ANYTHING, path)
        if kind == "table":
            table = compile_tables(compilation, paths)
            return union(above, table) if above else table
        if kind == "lexc":
            net = compile_lexc(environment, paths)
        elif kind == "regex":
            with compilation.including(path, Place()):
                net = read_regex_file(environment, compilation.read(path))
        elif kind == "module":
            from fstmorph.grammar.machines.module import run_module

            net = run_module(compilation, path)
        else:
            net = self._machine(path, kind)
        if kind not in ("lexc", "regex") and len(compilation.project.sources) > 1:
            net = net.like(net.fst.copy())
        return self._composed(environment, above, net, path)

    def _composed(self, environment: Environment, above: Net | None, net: Net, path: Path) -> Net:
        if above is None:
            return net
        self.compilation.announce("the composition with the sources before it", Place(str(path)))
        return environment.compose([above, net], lambda _: Place(str(path)))

    def _machine(self, path: Path, kind: str) -> Net:
        named, entry = networks_of(self.compilation, path, kind), self.compilation.project.entry
        if len(named) > 1 and kind == "att":
            self.compilation.notice(f"its {len(named)} sections are joined by union.", Place(str(path)))
            return union(*(net for _, net in named))
        if len(named) > 1 and entry:
            if entry not in dict(named):
                raise GrammarError(f"there is no network named {entry}.{did_you_mean(entry, dict(named))}")
            return dict(named)[entry]
        if len(named) > 1:
            self.compilation.notice(f"it holds {len(named)} networks, and the top one is taken.", Place(str(path)))
        return named[-1][1]

    def _script(self, environment: Environment, above: Net | None, path: Path) -> Net:
        """What came before is composed with the result, unless the script takes it."""
        script = Script(environment, above)
        script.run(path)
        entry, made = self.compilation.project.entry, script.stack
        if entry and entry in environment.definitions:
            net = environment.definitions[entry]
        elif entry and path == self.compilation.project.sources[-1]:
            raise GrammarError(f"the script doesn't define {entry}.{did_you_mean(entry, environment.definitions)}")
        elif made or script.last_saved:
            net = made[-1] if made else script.last_saved or ANYTHING
            if len(made) > 1:
                self.compilation.notice(
                    f"{len(made)} networks are left on the stack, and the top one is taken.", Place(str(path))
                )
        elif path != self.compilation.project.sources[-1]:
            return above or ANYTHING
        else:
            last = next(reversed(environment.definitions), "Name")
            raise GrammarError(
                f"the script leaves no network on the stack. End it with `regex {last};`, or give --entry {last}."
            )
        return self._composed(environment, script.above, net, path)


def _with_whole_tags(compilation: Compilation, net: Net) -> Net:
    """A tag that grammar.toml names, but that the grammar spells letter by letter, becomes one symbol."""
    project, labels = compilation.project, compilation.labels
    named = [*project.features, *project.guess_symbols]
    read = set(net.arcs.inputs.tolist()) if named else set()
    missing = [symbol for symbol in named if labels[symbol] not in read]
    if spelled := [
        symbol for symbol in missing if len(symbol) > 1 and not symbol.isalpha() and read.issuperset(labels.of(symbol))
    ]:
        rules = [Rule(string(labels.of(symbol), [labels[symbol]]), match=Match.LONGEST) for symbol in spelled]
        net = compose(invert(compile_rules(rules)), net, [flag for flag in labels.flags if flag in net.sigma])
        read = set(net.arcs.inputs.tolist())
    for symbol in missing:
        if labels[symbol] not in read:
            near = did_you_mean(symbol, (labels.name(label) for label in read if len(labels.name(label)) > 1))
            compilation.warn(f"no analysis has the symbol {symbol}.{near}", project.place_of(symbol))
    return net
