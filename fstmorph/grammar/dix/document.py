"""An XML file as a tree of elements, with their places. Nothing outside the file is ever read."""

from functools import cached_property
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers import expat

from fstmorph.grammar.compilation import Compilation
from fstmorph.runtime.errors import GrammarError, Place
from fstmorph.runtime.files import DEFAULT_ENCODING


class Document:
    """A parsed file. Its XML declaration gives its encoding, unless the project names one."""

    def __init__(self, compilation: Compilation, path: Path) -> None:
        self._path = path
        self._content: str | bytes
        project = compilation.project
        if project.encoding != DEFAULT_ENCODING or project.omit or path.suffix.lower() == ".gz":
            self._content = compilation.read(path).text
        else:
            self._content = compilation.bytes_of(path)
        try:
            # ElementTree never fetches an external entity, and expat refuses entities that expand out of proportion.
            self.root = ElementTree.fromstring(self._content)
        except ElementTree.ParseError as error:
            problem = f"this isn't well-formed XML: {expat.ErrorString(error.code)}."
            raise GrammarError(problem, self._place_at(*error.position)) from None
        except (LookupError, ValueError) as error:
            raise GrammarError(f"its encoding can't be read: {error}. Give --encoding.", Place(str(path), 1)) from None

    def place(self, element: Element) -> Place:
        return self._place_at(*self._positions[element])

    def error(self, problem: str, element: Element) -> GrammarError:
        return GrammarError(problem, self.place(element))

    def _place_at(self, line: int, offset: int) -> Place:
        return Place(str(self._path), line, offset + 1, self._lines[line - 1] if line <= len(self._lines) else "")

    @cached_property
    def _lines(self) -> list[str]:
        content = self._content
        return (
            content.split("\n")
            if isinstance(content, str)
            else [line.decode(errors="replace") for line in content.splitlines()]
        )

    @cached_property
    def _positions(self) -> dict[Element, tuple[int, int]]:
        """The line and offset of each element. The tree has none, so the file is parsed again if one is needed."""
        positions = []
        parser = expat.ParserCreate()
        parser.StartElementHandler = lambda *_: positions.append((parser.CurrentLineNumber, parser.CurrentColumnNumber))
        parser.Parse(self._content, True)
        return dict(zip(self.root.iter(), positions, strict=True))
