"""Pynini modules. Compiling one runs it in its folder, as importing it would, and takes one of the FSTs that it makes.

Running it changes `sys.path` and `sys.argv` for good, so this is only for the worker process.
"""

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
from fstmorph.grammar.machines.numbered import from_openfst, names_in
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.runtime.errors import GrammarError, Place

BRACKETED_LETTER = re.compile(r"(?<!\\)\[(?P<letter>[A-Za-z])\]")


def run_module(compilation: Compilation, path: Path) -> Net:
    """Run a module, and return the network of the FST that `choose_entry` picks, or else of its last one."""
    place = Place(str(path))
    entry = compilation.project.entry
    compilation.announce("the module", place)
    code = compilation.bytes_of(path)
    absolute_path = path.resolve()
    sys.path.insert(0, str(absolute_path.parent))
    sys.argv = [str(path)]
    sys.dont_write_bytecode = True  # what it imports leaves no __pycache__ in the user's folder
    try:
        with chdir(absolute_path.parent):
            candidates = _candidates(runpy.run_path(str(absolute_path), run_name=path.stem), entry)
            name = choose_entry(compilation, candidates, place) or next(reversed(candidates), "")
            fst = _fst_of(candidates[name]) if name else None
    except (GrammarError, MemoryError):
        raise
    except SyntaxError as error:
        raise _syntax_error(error, path) from None
    except (Exception, SystemExit) as error:
        raise _runtime_error(error, path) from None

    if not isinstance(fst, pywrapfst.Fst):
        raise GrammarError("the module leaves no FST. Assign the finished one to `generator`, at its top level.", place)
    if len(candidates) > 1 and not entry and name.lower() not in USUAL_NAMES:
        compilation.notice(
            Kind.ASSUMED, f"{name}, the last FST that it defines, is taken. To take another, give --entry.", place
        )
    _warn_of_bracketed_letter(compilation, path, code)
    return from_openfst(compilation, fst, names_in(pynini.generated_symbols()) or {}, place)


def _candidates(namespace: dict[str, Any], entry: str) -> dict[str, Any]:
    """Return, by name, the values of a module that could be its result: FSTs, paradigms, or functions that make one.

    These are taken in order of preference:

    1. What its `generator_main` exports.
    2. Its `build` function, unless the user names an entry or an FST has a usual name.
    3. Its public FSTs and paradigms, and the entry.
    4. Its private ones.
    5. Its functions with a usual name.
    """
    generator_main = namespace.get("generator_main")
    if callable(generator_main):
        exported: dict[str, Any] = {}
        generator_main(exported)
        return exported

    machines = {}
    for name, value in namespace.items():
        if isinstance(value, pywrapfst.Fst) or _is_paradigm(value) or (name == entry and callable(value)):
            machines[name] = value
    public = {name: value for name, value in machines.items() if not name.startswith("_") or name == entry}
    functions = {name: namespace[name] for name in ("build", *USUAL_NAMES) if _needs_no_argument(namespace.get(name))}
    if "build" in functions and not entry and not any(name.lower() in USUAL_NAMES for name in public):
        return {"build": functions["build"]}
    return public or machines or functions


def _is_paradigm(value: Any) -> bool:
    """Return whether a value is a `pynini.lib.paradigms.Paradigm`. Its type is asked, since `inflector` is computed."""
    return hasattr(type(value), "inflector")


def _needs_no_argument(value: Any) -> bool:
    return inspect.isfunction(value) and value.__code__.co_argcount == len(value.__defaults__ or ())


def _fst_of(candidate: Any) -> Any:
    if _is_paradigm(candidate):
        return candidate.inflector
    return candidate() if callable(candidate) else candidate


def _warn_of_bracketed_letter(compilation: Compilation, path: Path, code: bytes) -> None:
    """Warn of one string in the code that has a tag such as `[N]`, if there is any."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Constant) and (match := BRACKETED_LETTER.search(str(node.value))):
            tag = match.group()
            line = linecache.getline(str(path), node.lineno)
            problem = f"Pynini reads {tag} as the letter {match['letter']}, not as a symbol. Give it a longer name."
            compilation.warn(Kind.BRACKETED_SYMBOL, problem, Place(str(path), node.lineno, line.find(tag) + 1, line))
            return


def _syntax_error(error: SyntaxError, path: Path) -> GrammarError:
    """Return the error for a syntax error in the module, or in a file that it imports."""
    file_name = str(path)
    if error.filename and error.filename != str(path.resolve()):
        file_name = error.filename
    place = Place(file_name, error.lineno or 0, error.offset or 0, error.text or "")
    return GrammarError(f"Python cannot read this: {error.msg}.", place)


def _runtime_error(error: BaseException, path: Path) -> GrammarError:
    """Return the error for an exception, at the last line of the module that the traceback passes through."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path.resolve())]
    place = Place(str(path))
    if frames:
        number = frames[-1].lineno or 0
        line = linecache.getline(str(path), number)
        before = line.encode()[: frames[-1].colno or 0].decode()  # Python counts columns in bytes
        place = Place(str(path), number, len(before) + 1, line)
    problem = f"the module stopped with {type(error).__name__}: {error}"
    if isinstance(error, OSError):
        problem += " (it runs in its own folder)"
    return GrammarError(problem, place)
