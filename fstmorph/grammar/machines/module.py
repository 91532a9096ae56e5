"""Pynini modules. Compiling one runs it, as importing it would."""

import ast
import inspect
import linecache
import re
import runpy
import sys
import traceback
from contextlib import chdir
from pathlib import Path
from typing import Any

import pynini
import pywrapfst

from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.machines.binary import USUAL_NAMES, choose_entry
from fstmorph.grammar.machines.numbered import from_openfst
from fstmorph.runtime.errors import GrammarError, Place


def run_module(compilation: Compilation, path: Path) -> Net:
    place = Place(str(path))
    compilation.announce("the module", place)
    code = compilation.bytes_of(path)
    script = path.resolve()
    sys.path.insert(0, str(script.parent))
    sys.argv, sys.dont_write_bytecode = [str(path)], True
    try:
        with chdir(script.parent):
            found = _exports(runpy.run_path(str(script), run_name=path.stem), compilation.project.entry)
            name = choose_entry(compilation, found, place) or next(reversed(found), None)
            fst = _as_fst(found[name]) if name else None
    except (GrammarError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise _failure(error, path) from None
    if not isinstance(fst, pywrapfst.Fst):
        raise GrammarError("the module leaves no FST. Assign the finished one to `generator`, at its top level.", place)
    if name and len(found) > 1 and not compilation.project.entry and name.lower() not in USUAL_NAMES:
        compilation.notice(f"{name}, the last FST that it defines, is taken. To take another, give --entry.", place)
    _check_brackets(compilation, path, code)
    return from_openfst(compilation, fst, dict(iter(pynini.generated_symbols())), place)


def _check_brackets(compilation: Compilation, path: Path, code: bytes) -> None:
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Constant) and (tag := re.search(r"(?<!\\)\[([A-Za-z])\]", str(node.value))):
            line = linecache.getline(str(path), node.lineno)
            problem = f"Pynini reads {tag[0]} as the letter {tag[1]}, not as a symbol. Give it a longer name."
            compilation.warn(problem, Place(str(path), node.lineno, line.find(tag[0]) + 1, line))
            return


def _exports(names: dict[str, Any], entry: str) -> dict[str, Any]:
    """Its FSTs, its paradigms, a function with the wanted or a usual name, and what a `generator_main` exports."""
    found = {
        name: value
        for name, value in names.items()
        if isinstance(value, pywrapfst.Fst) or hasattr(type(value), "inflector") or (name == entry and callable(value))
    }
    if callable(main := names.get("generator_main")):
        exported: dict[str, Any] = {}
        main(exported)
        return exported
    public = {name: value for name, value in found.items() if not name.startswith("_") or name == entry}
    makers = {name: names[name] for name in ("build", *USUAL_NAMES) if _takes_no_argument(names.get(name))}
    if "build" in makers and not entry and not any(name.lower() in USUAL_NAMES for name in public):
        return {"build": makers["build"]}
    return public or found or makers


def _takes_no_argument(value: Any) -> bool:
    return inspect.isfunction(value) and value.__code__.co_argcount == len(value.__defaults__ or ())


def _as_fst(value: Any) -> Any:
    return value.inflector if hasattr(type(value), "inflector") else value() if callable(value) else value


def _failure(error: BaseException, path: Path) -> GrammarError:
    if isinstance(error, SyntaxError):
        name = error.filename if error.filename and error.filename != str(path.resolve()) else str(path)
        place = Place(name, error.lineno or 0, error.offset or 0, error.text or "")
        return GrammarError(f"Python cannot read this: {error.msg}.", place)
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path.resolve())]
    place = Place(str(path))
    if own:
        line = linecache.getline(str(path), own[-1].lineno or 0)
        place = Place(str(path), own[-1].lineno or 0, len(line.encode()[: own[-1].colno or 0].decode()) + 1, line)
    advice = " (it runs in its own folder)" * isinstance(error, OSError)
    return GrammarError(f"the module stopped with {type(error).__name__}: {error}{advice}", place)
