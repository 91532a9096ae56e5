"""Pictures through Graphviz. Every label is built here, so that users' text stays text."""

import html
import shutil
import subprocess
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from fstmorph.runtime.errors import DependencyError, FstmorphError, InputError, OutputError, Place
from fstmorph.runtime.files import cannot_write, replacing

FORMATS = ("svg", "png", "pdf", "dot", "gv")
BEST, PLAIN, FAINT = "#b3261e", "#8a8f98", "#50555e"
MAX_LABEL = 60
LAYOUT_SECONDS = 60


def text(plain: str) -> str:
    """For an HTML-like label, where Graphviz also reads a backslash as an escape."""
    shown = "".join(own if own.isprintable() else ascii(own)[1:-1] for own in plain[:MAX_LABEL]) + "…" * (
        len(plain) > MAX_LABEL
    )
    return html.escape(shown).replace("\\", "\\\\").replace("]", "&#93;") or " "


def bold(plain: str) -> str:
    return f"<b>{text(plain)}</b>" if plain.strip() else " "


def small(plain: str) -> str:
    return f'<font point-size="9" color="{FAINT}">{text(plain)}</font>' if plain.strip() else " "


def arc(source: int, target: int, lines: Sequence[str], tip: str, is_best: bool, style: str = "solid") -> str:
    """`lines` come from `text`, `bold` and `small`."""
    look = f'color="{BEST}" penwidth=2.2' if is_best else f'color="{PLAIN}" style={style}'
    tips = f' labeltooltip="{text(tip)}" tooltip="{text(tip)}"' if tip else ""
    return f"{source} -> {target} [label=<{'<br/>'.join(lines)}> {look}{tips}]"


def graph(statements: Iterable[str]) -> str:
    head = (
        "rankdir=LR nodesep=0.18 ranksep=0.12 pad=0.15",
        'node [fontname="Helvetica" fontsize=9 width=0.26 margin=0]',
        'edge [fontname="Helvetica" fontsize=12 arrowsize=0.6]',
    )
    return "digraph fst {\n" + "".join(f"  {statement}\n" for statement in (*head, *statements)) + "}\n"


def render(source: str, format: str) -> bytes:
    if format in ("dot", "gv"):
        return source.encode()
    if not (program := shutil.which("dot")):
        raise DependencyError(
            "pictures need Graphviz. Install it with `apt install graphviz`, `brew install graphviz` or "
            "`conda install -c conda-forge graphviz`, or write a .dot file."
        )
    command = [program, f"-T{format}", *["-Gdpi=110"] * (format == "png")]
    try:
        done = subprocess.run(command, input=source.encode(), capture_output=True, timeout=LAYOUT_SECONDS)
    except subprocess.TimeoutExpired:
        raise OutputError(f"Graphviz found no layout in {LAYOUT_SECONDS} seconds. Draw something smaller.") from None
    if done.returncode:
        raise OutputError(f"Graphviz failed: {done.stderr.decode(errors='replace').strip()[:200]}")
    return done.stdout


def write(source: str, path: Path) -> None:
    if (format := path.suffix.lower().removeprefix(".")) not in FORMATS:
        raise InputError("a picture's name ends in .svg, .png, .pdf or .dot.", Place(str(path)))
    picture = render(source, format)
    try:
        with replacing(path) as stream:
            stream.write(picture)
    except OSError as error:
        raise cannot_write(path, error) from None


def for_notebook(description: str, source: Callable[[], str]) -> dict[str, str]:
    """The picture, or why there is none."""
    try:
        return {"text/plain": description, "image/svg+xml": render(source(), "svg").decode()}
    except FstmorphError as error:
        return {"text/plain": f"{description} (not drawn: {error})"}
