"""Building one transducer from a project's sources, one after another.

The sources fall into stages. Lexc files in a row are one stage, as are lexd files or tables; any other stands alone.
A table adds its rows to what came before, and every other stage is composed below it. So `nouns.lexc`, `verbs.lexc`
and `spelling.xfst` give one lexicon, composed with the script's rules.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fstmorph.grammar import cache_folder
from fstmorph.grammar.calculus.labels import FIRST_MULTICHARACTER
from fstmorph.grammar.calculus.memo import Memo
from fstmorph.grammar.calculus.net import ANYTHING, Net
from fstmorph.grammar.calculus.operators import invert, union
from fstmorph.grammar.compilation import Compilation, located
from fstmorph.grammar.compiled import Compiled
from fstmorph.grammar.dix import read_dix
from fstmorph.grammar.history import History
from fstmorph.grammar.lexc import compile_lexc
from fstmorph.grammar.lexd import read_lexd
from fstmorph.grammar.machines.binary import SIGNATURE_BYTES, is_binary, is_optimized_lookup
from fstmorph.grammar.machines.files import networks_of
from fstmorph.grammar.machines.rows import minimized
from fstmorph.grammar.project import KINDS_BY_ENDING, Project, is_analysis_side_rules
from fstmorph.grammar.regex.evaluation import Environment, read_regex_file
from fstmorph.grammar.reuse import lexicon_of
from fstmorph.grammar.script.interpreter import Script
from fstmorph.grammar.script.statements import included_names
from fstmorph.grammar.spelled_tags import with_whole_tags
from fstmorph.grammar.stems import sampled
from fstmorph.grammar.table import compile_tables
from fstmorph.grammar.twolc import compose_twolc
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.runtime.errors import GrammarError, GrammarWarning, Place, did_you_mean
from fstmorph.runtime.files import format_suffix

HFST_ENDINGS = ("twol", "twolc", "twoc", "xfscript", "regex", "xre")  # a source with one shows the hfst dialect
PACKED_ENDINGS = ("xz", "zip", "bz2")  # as UniMorph's largest files have; only gzip is unpacked as it is read


def build(
    project: Project, report: Callable[[GrammarWarning], None], announce: Callable[[str, Place], None]
) -> Compiled:
    """Compile a project in this process, with no limit on time or memory.

    Args:
        project: What to compile.
        report: Takes each warning and notice.
        announce: Takes the description and place of each step as it starts.
    """
    memo = Memo(cache_folder.folder_of(project))
    compilation, net = run_sources(Compilation(project, report, announce, memo=memo))
    if memo.folder:
        memo.drop_unused()
        cache_folder.make_room(memo.folder)

    last_source = Place(str(project.sources[-1]))
    announce("the finished transducer", last_source)
    if is_inverted(compilation, net):
        net = invert(net)
    net = with_whole_tags(compilation, net)
    for kind, problem, place in compilation.symbols.problems():
        compilation.warn(kind, problem, place)
    if net.is_empty:
        problem = "the grammar accepts nothing. Check that its lexicon and its rules use the same symbols."
        compilation.warn(Kind.EMPTY_GRAMMAR, problem, last_source)
    return Compiled(
        transducer=net.to_transducer(compilation.labels),
        files=tuple(compilation.files.values()),
        is_table=all(project.kind_of(path) == "table" for path in project.sources),
        reads_bytes=compilation.reads_bytes,
        stems=() if project.invert else sampled(compilation.stems),
        row_sample=compilation.row_sample,
    )


def run_sources(compilation: Compilation) -> tuple[Compilation, Net]:
    """Return the network of a project's sources, with the compilation that made it, which may be a second one."""
    net = _Cascade(compilation).run()
    if compilation.uses_merged_accent_as_symbol:  # start again, so that the rules can see that accent
        history = compilation.history and History()
        compilation = Compilation(
            compilation.project, compilation.report, compilation.announce, False, compilation.memo, history
        )
        net = _Cascade(compilation).run()
    return compilation, net


def is_inverted(compilation: Compilation, net: Net) -> bool:
    """Return whether the network of the sources goes from forms to analyses."""
    invert = compilation.project.invert
    return _is_handed_out_analyzer(compilation, net) if invert is None else invert


def _is_handed_out_analyzer(compilation: Compilation, net: Net) -> bool:
    """Tell whether the grammar is an optimized-lookup file that writes tags, and give notice if it is."""
    path, *others = compilation.project.sources
    if others or not is_optimized_lookup(compilation.bytes_of(path, SIGNATURE_BYTES)):
        return False
    tags = [label for label in net.sigma if label >= FIRST_MULTICHARACTER and label not in compilation.labels.flags]
    if np.isin(tags, net.arcs.outputs).sum() <= np.isin(tags, net.arcs.inputs).sum():
        return False
    notice = "it writes tags, so it is taken as an analyzer. To prevent that, put invert = false in grammar.toml."
    compilation.notice(Kind.ASSUMED, notice, Place(str(path)))
    return True


class _Stage(NamedTuple):
    kind: str
    paths: Sequence[Path]  # several only for lexc files, lexd files and tables


class _Cascade:
    """Applies a project's stages in order. Throughout, `above` is what the earlier ones made, or None at the first."""

    def __init__(self, compilation: Compilation) -> None:
        self._compilation = compilation
        self._project = compilation.project
        self._environment = Environment(compilation, flag_is_epsilon=self._project.flag_is_epsilon)

    def run(self) -> Net:
        """Return the network of all the sources."""
        self._compilation.looks_like_hfst = any(
            format_suffix(path.name) in HFST_ENDINGS for path in self._project.sources
        )
        sources = self._sources_to_apply()
        net = None
        for stage in self._stages(sources):
            with located(partial(Place, str(stage.paths[0]))):
                net = self._named(self._apply(stage, net), stage)
        if self._compilation.reads_bytes and len(sources) > 1:
            raise GrammarError(
                "an FST over any byte can't be composed with other sources. Build it with token_type='utf8'."
            )
        return net or ANYTHING

    def _named(self, net: Net, stage: _Stage) -> Net:
        if self._compilation.history:
            self._compilation.history.name(net, "the source", Place(str(stage.paths[0])))
        return net

    def _sources_to_apply(self) -> Sequence[Path]:
        """Return the sources without those that a script reads itself, which would be applied twice."""
        sources = self._project.sources
        scripts = [path for path in sources if self._kind_of(path) == "script"]
        included: set[Path] = set()
        for script in scripts:
            for name in included_names(self._compilation.read(script)):
                included.add((script.parent / name).resolve())
        # If the scripts include each other, nothing is left. Running the last one then shows the circle.
        return [path for path in sources if path.resolve() not in included] or sources[-1:]

    def _stages(self, sources: Sequence[Path]) -> Iterator[_Stage]:
        """Yield a stage for each source, except that lexc files in a row make one stage, as do lexd files or tables."""
        for kind, run in groupby(sources, self._kind_of):
            paths = list(run)
            if kind in ("lexc", "lexd", "table"):
                yield _Stage(kind, paths)
            else:
                yield from (_Stage(kind, [path]) for path in paths)

    def _kind_of(self, path: Path) -> str:
        """Return a source's kind. A compiled machine is told by its first bytes, and all else by its ending."""
        if format_suffix(path.name) in PACKED_ENDINGS:
            raise GrammarError("the file is packed. Unpack it, and name the file that was in it.", Place(str(path)))
        kind = self._project.kind_of(path)
        is_gzipped_text = path.name.lower().endswith(".gz")  # its first bytes are those of a foma binary
        if kind != "table" and not is_gzipped_text and is_binary(self._compilation.bytes_of(path, SIGNATURE_BYTES)):
            return "binary"
        if kind is None:
            endings = " ".join(f".{known}" for known in KINDS_BY_ENDING)
            problem = f"its ending doesn't say what kind of grammar it is. Name it with one of {endings}"
            raise GrammarError(problem, Place(str(path)))
        return kind

    def _apply(self, stage: _Stage, above: Net | None) -> Net:
        """Return the network of all stages up to and including this one."""
        path = stage.paths[0]
        if stage.kind == "script":
            return self._apply_script(path, above)
        if stage.kind == "twolc":
            if is_analysis_side_rules(path):
                return invert(compose_twolc(self._compilation, invert(above or ANYTHING), path))
            return compose_twolc(self._compilation, above or ANYTHING, path)
        if stage.kind == "table":
            table = self._named(compile_tables(self._compilation, stage.paths), stage)
            return table if above is None else self._environment.union([above, table])
        return self._compose_below(above, self._named(self._network_of(stage), stage), path)

    def _network_of(self, stage: _Stage) -> Net:
        """Return the network of a lexicon, a regex file, a Pynini module, a Thrax grammar or a compiled machine."""
        path = stage.paths[0]
        if stage.kind == "lexc":
            return compile_lexc(self._environment, stage.paths)
        if stage.kind == "lexd":
            return lexicon_of(self._environment, stage.paths, lambda inner: read_lexd(inner.compilation, stage.paths))
        if stage.kind == "dix":
            return lexicon_of(self._environment, stage.paths, lambda inner: read_dix(inner.compilation, path))
        if stage.kind == "regex":
            with self._compilation.including(path, Place()):
                return read_regex_file(self._environment, self._compilation.read(path))
        if stage.kind == "module":
            from fstmorph.grammar.machines.module import run_module  # these two need the whole of Pynini

            net = run_module(self._compilation, path)
        elif stage.kind == "thrax":
            from fstmorph.grammar.thrax import compile_thrax

            net = compile_thrax(self._compilation, path)
        else:
            net = self._read_machine(path, stage.kind)
        return minimized(net) if len(self._project.sources) > 1 else net

    def _compose_below(self, above: Net | None, net: Net, path: Path) -> Net:
        """Compose what the earlier stages made with the network of this file, if there were any."""
        if above is None:
            return net
        place = Place(str(path))
        self._compilation.announce("the composition with the sources before it", place)
        return self._environment.compose([above, net], lambda _: place)

    def _read_machine(self, path: Path, kind: str) -> Net:
        """Return a compiled file's network. Of several, take the union of AT&T sections, the entry, or the top one."""
        networks = networks_of(self._compilation, path, kind)
        if len(networks) == 1:
            return networks[0].net
        if kind == "att":
            self._compilation.notice(
                Kind.ASSUMED, f"its {len(networks)} sections are joined by union.", Place(str(path))
            )
            return union(*(network.net for network in networks))
        if entry := self._project.entry:
            by_name = {network.name: network.net for network in networks}
            if entry not in by_name:
                raise GrammarError(f"there is no network named {entry}.{did_you_mean(entry, by_name)}")
            return by_name[entry]
        self._compilation.notice(
            Kind.ASSUMED, f"it holds {len(networks)} networks, and the top one is taken.", Place(str(path))
        )
        return networks[-1].net

    def _apply_script(self, path: Path, above: Net | None) -> Net:
        """Run a script, and compose its result below `above`, unless the script has taken that for itself."""
        script = Script(self._environment, above)
        script.run(path)
        result = self._result_of(script, path)
        if result is None:
            return above or ANYTHING
        return self._compose_below(script.above, result, path)

    def _result_of(self, script: Script, path: Path) -> Net | None:
        """Return the definition that is the project's entry, or the top of the stack, or what was saved last.

        A script may have no result and only define things for later sources. In the last source that is an error.
        """
        entry = self._project.entry
        definitions = self._environment.definitions
        is_last_source = path == self._project.sources[-1]
        if entry and entry in definitions:
            return definitions[entry]
        if entry and is_last_source:
            raise GrammarError(f"the script doesn't define {entry}.{did_you_mean(entry, definitions)}")
        if len(script.stack) > 1:
            notice = f"{len(script.stack)} networks are left on the stack, and the top one is taken."
            self._compilation.notice(Kind.ASSUMED, notice, Place(str(path)))
        if script.stack:
            return script.stack[-1]
        if script.last_saved is None and is_last_source:
            name = next(reversed(definitions), "Name")
            raise GrammarError(
                f"the script leaves no network on the stack. End it with `regex {name};`, or give --entry {name}."
            )
        return script.last_saved
