"""A UniMorph table as examples to learn from."""

import random
from collections import Counter
from collections.abc import Sequence

from fstmorph.runtime.files import DEFAULT_ENCODING, PathLike
from fstmorph.text.sentence import Sentence, Word

MOST_ROWS = 50_000


def table_sentences(table: PathLike | Sequence[PathLike], encoding: str, seed: int) -> tuple[list[Sentence], bool]:
    """A sentence of one word for each row, and whether those are all. Of a large table, some lemmas' rows are taken."""
    from fstmorph.grammar.compilation import Compilation
    from fstmorph.grammar.project import Project
    from fstmorph.grammar.table import rows_of, tag_of

    project = Project.open(table, tables_only=True, encoding=None if encoding == DEFAULT_ENCODING else encoding)
    silent = Compilation(project, lambda _: None, lambda *_: None)
    sizes = Counter(lemma for path in project.sources for _, lemma, _, _ in rows_of(silent, path))
    kept, room = set(), MOST_ROWS
    for lemma in random.Random(seed).sample(list(sizes), len(sizes)):
        if room > 0:
            kept.add(lemma)
            room -= sizes[lemma]
    rows = (row for path in project.sources for row in rows_of(silent, path))
    sentences = [Sentence((Word(form, lemma, tag_of(tag)),)) for _, lemma, form, tag in rows if lemma in kept]
    return sentences, len(kept) == len(sizes)
