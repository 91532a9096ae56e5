"""The tokenizer of the default rules, already compiled, as compiling it takes longer than a small grammar does.

After a change to `text/tokenizer/default.tokens`, write its files again:

    python -c "from fstmorph.training import default_tokenizer; default_tokenizer.write()"
"""

from pathlib import Path

from fstmorph.pipeline.packing import pack_tokenizer, unpack_tokenizer
from fstmorph.text.tokenizer import Tokenizer

FOLDER = Path(__file__).parent


def read() -> Tokenizer:
    """Return what `Tokenizer.compile()` does."""
    return unpack_tokenizer({path.name: path.read_bytes() for path in FOLDER.glob("tokenizer.*")})


def write() -> None:
    """Compile the default rules, and replace the files."""
    for name, content in pack_tokenizer(Tokenizer.compile()).items():
        (FOLDER / name).write_bytes(content)
