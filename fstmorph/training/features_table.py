"""`fstmorph.draft_features`: a `[features]` table for grammar.toml, from a grammar and a corpus."""

import json
from collections.abc import Sequence

from fstmorph.morphology.analyzers.drafting import Draft, drafts_of
from fstmorph.morphology.analyzers.fitting import fit
from fstmorph.morphology.learning import WordCounts
from fstmorph.pipeline.model import Model
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.files import DEFAULT_ENCODING, PathLike
from fstmorph.text.corpus import Corpus
from fstmorph.text.tagset import Tagset
from fstmorph.training import corpora
from fstmorph.training.compiling import model_of_grammar
from fstmorph.training.coverage import checked_coverage


def draft_features(
    corpus: Corpus,
    *,
    grammar: Model | PathLike | Sequence[PathLike],
    format: str | None = None,
    encoding: str = DEFAULT_ENCODING,
) -> str:
    """Draft a grammar's `[features]` table from the words that it shares with a corpus.

    Args:
        corpus: A file, a treebank folder, or sentences.
        grammar: A grammar, compiled or not.
        format: The corpus's format, where its name doesn't say.
        encoding: The encoding of the files.

    Returns:
        TOML to edit. Each symbol has its evidence beside it, and one with no clear meaning is commented out.

    Raises:
        InputError: The two share no word with the same lemma.
    """
    analyzer = model_of_grammar(grammar, encoding).morphology.grammars[-1]
    sentences = corpora.usable(corpora.read_corpus(corpus, format, encoding), "the corpus", corpus)
    place = corpora.place_of(corpus)
    coverage = checked_coverage(analyzer, (word.form for sentence in sentences for word in sentence), place)
    counts = WordCounts.of(sentences)
    _, matches = fit(analyzer, Tagset(counts.tags, {}), counts.habits.alphabet, counts.written)
    if not matches:
        raise InputError("the grammar gives no word the corpus's lemma. Compare them with `fstmorph lookup`.", place)
    drafts = drafts_of(matches)
    described = analyzer.meaning.features
    lines = [f"# {coverage}", "[features]"]
    for symbol in dict.fromkeys([*drafts, *described, *analyzer.tags]):
        lines.append(_line(symbol, drafts.get(symbol), described.get(symbol)))
    return "".join(f"{line}\n" for line in lines)


def _line(symbol: str, draft: Draft | None, described: str | None) -> str:
    """Return a symbol's line. What the author has described stays, with the corpus's word on it."""
    drafted = draft.tag.text if draft else ""
    entry = f"{_quoted(symbol)} = {_quoted(drafted if described is None else described)}"
    if draft is None:
        evidence = "in none of the shared words"
    elif not drafted:
        evidence = f"no feature of its own in {_counted(draft.words)}, such as {_quoted(draft.example)}"
    else:
        evidence = f"{draft.agreeing:,} of {_counted(draft.words)}, such as {_quoted(draft.example)}"
        if described not in (None, drafted):
            evidence = f"{_quoted(drafted)} in {evidence}"
    return f"{entry}  # {evidence}" if drafted or described is not None else f"# {entry}  # {evidence}"


def _counted(words: int) -> str:
    return "1 word" if words == 1 else f"{words:,} words"


def _quoted(text: str) -> str:
    """Return a string of TOML, which are JSON's but for the delete character."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
