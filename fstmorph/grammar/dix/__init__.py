"""lttoolbox's monolingual dictionaries: XML files of paradigms, and of entries that use them.

    <pardef n="house__n"><e><p><l>s</l><r><s n="n"/><s n="pl"/></r></p></e></pardef>
    <e lm="cat"><i>cat</i><par n="house__n"/></e>

The right side has the analysis, so this maps `cat<n><pl>` to `cats`. `document` parses the XML, `reading` turns its
elements into entries, and `network` joins those.
"""

from pathlib import Path

from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.dix.document import Document
from fstmorph.grammar.dix.network import build_network
from fstmorph.grammar.dix.reading import DixReader
from fstmorph.grammar.entry_marks import LexiconBuilder
from fstmorph.runtime.errors import Place


def read_dix(compilation: Compilation, path: Path) -> LexiconBuilder:
    """Read a dictionary, and return what builds its network."""
    compilation.announce("the dictionary", Place(str(path)))
    document = Document(compilation, path)
    entries = DixReader(compilation, document).read()
    return lambda marks: build_network(document, entries, marks)
