"""Pictures through Graphviz. Every label is built here, so that users' text stays text.

`text`, `bold` and `small` make the lines of a label, `arc` makes a statement of DOT, and `graph` a whole source.
"""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from fstmorph.runtime.errors import DependencyError, FstmorphError, InputError, OutputError, Place
from fstmorph.runtime.files import cannot_write, replacing

SOURCE_FORMATS = ("dot", "gv")  # these need no Graphviz
FORMATS = ("svg", "png", "pdf", *SOURCE_FORMATS)
BEST = "#b3261e"  # red, for the arcs of the best path
PLAIN = "#8a8f98"  # grey, for the other arcs
FAINT = "#50555e"  # dark grey, for small print
PNG_DOTS_PER_INCH = 110  # the resolution that Graphviz is asked for
# Safety bounds, on a line of a label, on the time that Graphviz may take, and on how much of its error is passed on.
MAX_LABEL_CHARACTERS = 60
LAYOUT_SECONDS = 60
MAX_ERROR_CHARACTERS = 200


def text(plain: str) -> str:
    """Return the text escaped for an HTML-like label, and cut off if it is long. It is never empty."""
    import html  # with its table of entities, which would slow every command's start

    shown = "".join(map(_visible, plain[:MAX_LABEL_CHARACTERS]))
    if len(plain) > MAX_LABEL_CHARACTERS:
        shown += "…"
    # Even in such a label, Graphviz reads a backslash as an escape.
    return html.escape(shown).replace("\\", "\\\\").replace("]", "&#93;") or " "


def _visible(character: str) -> str:
    """Return the character, or Python's escape for it if it can't be printed."""
    return character if character.isprintable() else ascii(character).strip("'")


def bold(plain: str) -> str:
    """Return the text as `text` does, in bold."""
    return f"<b>{text(plain)}</b>" if plain.strip() else " "


def small(plain: str) -> str:
    """Return the text as `text` does, in small print."""
    return f'<font point-size="9" color="{FAINT}">{text(plain)}</font>' if plain.strip() else " "


def arc(source: int, target: int, lines: Sequence[str], tip: str, is_best: bool, style: str = "solid") -> str:
    """Return the statement for an arc. `lines` come from `text`, `bold` and `small`, and `tip` is a plain tooltip."""
    look = f'color="{BEST}" penwidth=2.2' if is_best else f'color="{PLAIN}" style={style}'
    tips = f' labeltooltip="{text(tip)}" tooltip="{text(tip)}"' if tip else ""
    return f"{source} -> {target} [label=<{'<br/>'.join(lines)}> {look}{tips}]"


def graph(statements: Iterable[str]) -> str:
    """Return the DOT source of a graph with these statements, laid out from left to right."""
    head = (
        "rankdir=LR nodesep=0.18 ranksep=0.12 pad=0.15",
        'node [fontname="Helvetica" fontsize=9 width=0.26 margin=0]',
        'edge [fontname="Helvetica" fontsize=12 arrowsize=0.6]',
    )
    return "digraph fst {\n" + "".join(f"  {statement}\n" for statement in (*head, *statements)) + "}\n"


def render(source: str, format: str) -> bytes:
    """Return the picture of some DOT source, in one of `FORMATS`."""
    import shutil
    import subprocess

    if format in SOURCE_FORMATS:
        return source.encode()
    program = shutil.which("dot")
    if not program:
        raise DependencyError(
            "pictures need Graphviz. Install it with `apt install graphviz`, `brew install graphviz` or "
            "`conda install -c conda-forge graphviz`, or write a .dot file."
        )
    command = [program, f"-T{format}"]
    if format == "png":
        command.append(f"-Gdpi={PNG_DOTS_PER_INCH}")
    try:
        process = subprocess.run(command, input=source.encode(), capture_output=True, timeout=LAYOUT_SECONDS)
    except subprocess.TimeoutExpired:
        raise OutputError(f"Graphviz found no layout in {LAYOUT_SECONDS} seconds. Draw something smaller.") from None
    if process.returncode:
        complaint = process.stderr.decode(errors="replace").strip()
        raise OutputError(f"Graphviz failed: {complaint[:MAX_ERROR_CHARACTERS]}")
    return process.stdout


def write(source: str, path: Path) -> None:
    """Write the picture of some DOT source to a file, in the format that its ending names."""
    format = path.suffix.lower().removeprefix(".")
    if format not in FORMATS:
        raise InputError("a picture's name ends in .svg, .png, .pdf or .dot.", Place(str(path)))
    picture = render(source, format)
    try:
        with replacing(path) as stream:
            stream.write(picture)
    except OSError as error:
        raise cannot_write(path, error) from None


def for_notebook(description: str, source: Callable[[], str]) -> dict[str, str]:
    """Return what Jupyter shows for an object, by MIME type: its picture, or why there is none."""
    try:
        return {"text/plain": description, "image/svg+xml": render(source(), "svg").decode()}
    except FstmorphError as error:
        return {"text/plain": f"{description} (not drawn: {error})"}
