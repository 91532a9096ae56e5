"""Thrax, OpenFst's own grammar language.

    import 'byte.grm' as b;
    export PLURAL = CDRewrite["" : "s", "", "[EOS]", b.kBytes*];

`modules` parses a file and those that it imports, `evaluation` computes the definitions that are needed, and
`builtins` and `features` have the functions that Thrax comes with. The machines are Pynini's, over Thrax's own numbers,
since the two share their algorithms. Only the result becomes a network of ours.
"""

from pathlib import Path

import pynini

from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.machines.binary import choose_entry
from fstmorph.grammar.machines.numbered import from_openfst, names_in
from fstmorph.grammar.thrax.evaluation import Evaluator
from fstmorph.grammar.thrax.modules import Modules
from fstmorph.grammar.thrax.tracing import traced_network
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.runtime.errors import GrammarError, Place


def compile_thrax(compilation: Compilation, path: Path) -> Net:
    """Return the network of the export that `choose_entry` picks, or else of the last one."""
    place = Place(str(path))
    modules = Modules(compilation, path)
    try:
        main = modules.load(path, place)
        if not main.exports:
            raise GrammarError("the grammar exports nothing. Put `export` before its main definition.", place)
        name = choose_entry(compilation, main.exports, place)
        if name is None:
            name = main.exports[-1]
            notice = f"{name}, the last of its {len(main.exports)} exports, is taken. To take another, give --entry."
            compilation.notice(Kind.ASSUMED, notice, place)
        evaluator = Evaluator(compilation, modules)
        if compilation.history:
            return traced_network(evaluator, compilation.history, main.definitions[name])
        fst = evaluator.result(main.definitions[name])
    except RecursionError:
        raise GrammarError("an expression is nested too deeply, or a function calls itself.", place) from None
    compilation.announce(f"the export {name}", place)
    return from_openfst(compilation, fst, names_in(pynini.generated_symbols()) or {}, place)
