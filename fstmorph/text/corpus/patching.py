"""Writing results into the lines of the user's CoNLL-U, so that all that they don't touch comes back as it was."""

import io
from collections.abc import Collection, Iterator, Sequence

from fstmorph.runtime.patterns import lazy_pattern
from fstmorph.text.corpus.record import OpenToken, Record, sentence_blocks, split_line_end
from fstmorph.text.corpus.treebank import (
    DEPREL,
    FEATS,
    FORM,
    HEAD,
    LEMMA,
    MISC,
    NEAREST_TAG_MARK,
    NO_POS,
    PLACEHOLDERS_COMMENT,
    UPOS,
    Rows,
    placeholders_comment,
)
from fstmorph.text.sentence import Sentence

TEXT_COMMENT = lazy_pattern(r"#\s*text\s*=\s*")
SENT_ID_COMMENT = lazy_pattern(r"#\s*sent_id\s*=\s*\S+")
# These say something of a sentence's place in its corpus, which is false of a second copy.
ONCE_ONLY_COMMENT = lazy_pattern(r"#\s*(newdoc|newpar|parallel_id|global\.\w+)\b")

Analysis = tuple[str, tuple[str, str]]  # a lemma, and a pair of UPOS and FEATS
Attachment = tuple[int, str]  # the index of a word's head, or -1 for the root, and its relation


def annotated(rows: Rows, analyses: Iterator[Analysis], tree: Sequence[Attachment] = ()) -> str:
    """Return the sentence's text with new lemmas and tags, and with a new tree if one is given.

    One of `analyses` is taken for each word, and the rest are left.
    """
    lines = list(rows.lines)
    lacks_pos = False
    for row, (lemma, (upos, feats)) in zip(rows.word_rows, analyses, strict=False):
        if upos == "_":
            upos = NO_POS
            lacks_pos = True
        cells = lines[row].split("\t", FEATS + 1)
        cells[LEMMA] = lemma or "_"
        cells[UPOS] = upos
        cells[FEATS] = feats
        lines[row] = "\t".join(cells)
    for row, (head, relation) in zip(rows.word_rows, tree, strict=False):
        cells = lines[row].split("\t")
        cells[HEAD] = str(head + 1)
        cells[DEPREL] = relation
        lines[row] = "\t".join(cells)
    if lacks_pos or rows.placeholders:
        comment = placeholders_comment(lacks_pos, lacks_tree=rows.has_placeholder_tree and not tree)
        lines = _with_placeholders_comment(lines, comment)
    return "".join(lines)


def _with_placeholders_comment(lines: list[str], comment: str) -> list[str]:
    """Return the lines with this comment, which may be empty, in place of any earlier one on placeholders."""
    lines = [line for line in lines if not line.startswith(PLACEHOLDERS_COMMENT)]
    first_token = next((row for row, line in enumerate(lines) if not line.startswith("#")), len(lines))
    return [*lines[:first_token], comment, *lines[first_token:]]


def filled(record: Record, sentence: Sentence, marked: Collection[int]) -> str:
    """Return the record's lines with its slots filled, and with the range lines and the `# text` that hold them.

    Args:
        record: The sentence as it was read.
        sentence: The sentence with its slots filled, and its multiword tokens spelled.
        marked: The indices of the slots that get `NearestTag=Yes`.
    """
    lines = list(record.lines)
    slots = record.sentence.slots
    for index in slots:
        word = sentence.words[index]
        row = record.word_rows[index]
        cells = lines[row].split("\t")
        cells[FORM] = word.form
        if word.tag != record.sentence.words[index].tag:
            cells[UPOS], cells[FEATS] = word.tag.columns()
        lines[row] = "\t".join(cells)
        if index in marked:
            lines[row] = _with_attributes(lines[row], [NEAREST_TAG_MARK])
    forms_by_start = {token.start: token.form for token in sentence.multiword_tokens}
    for open_token in record.open_tokens:
        _respell(lines, record, open_token, forms_by_start.get(open_token.token.start))
    if slots:
        lines = [_with_text(line, sentence) if line.startswith("#") else line for line in lines]
    return "".join(lines)


def _respell(lines: list[str], record: Record, open_token: OpenToken, form: str | None) -> None:
    """Give a range line its new form, in place. With none, the line goes, and its last word takes its MISC."""
    body, line_end = split_line_end(lines[open_token.row])
    cells = body.split("\t")
    if form:
        cells[FORM] = form
        lines[open_token.row] = "\t".join(cells) + line_end
    else:
        lines[open_token.row] = ""
        last_row = record.word_rows[open_token.token.stop - 1]
        lines[last_row] = _with_attributes(lines[last_row], _attributes(cells[MISC]))


def _attributes(misc: str) -> list[str]:
    return [] if misc.strip() == "_" else misc.split("|")


def _with_attributes(line: str, attributes: Sequence[str]) -> str:
    """Return a word's line with these attributes in its MISC, except those whose name is there already."""
    body, line_end = split_line_end(line)
    cells = body.split("\t")
    present = _attributes(cells[MISC])
    names = {attribute.partition("=")[0] for attribute in present}
    added = [attribute for attribute in attributes if attribute.partition("=")[0] not in names]
    cells[MISC] = "|".join(present + added) or "_"
    return "\t".join(cells) + line_end


def _with_text(comment: str, sentence: Sentence) -> str:
    """Return a comment as it is, unless it is a `# text` that differs from the sentence by more than odd spaces."""
    body, line_end = split_line_end(comment)
    start = TEXT_COMMENT.match(body)
    if not start or body[start.end() :].split() == sentence.text.split():
        return comment
    return f"# text = {sentence.text.strip()}{line_end}"


def ranked(conllu: str, rank: int, probability: float) -> str:
    """Return sentences as one of several answers: under their rank and probability, and with a `sent_id` for that."""
    lines = []
    for block in sentence_blocks(enumerate(io.StringIO(conllu, newline=""), 1), source=""):
        lines += [f"# rank = {rank}\n", f"# probability = {probability:.6g}\n"]
        for _, line in block:
            if line.isspace() or (rank > 1 and ONCE_ONLY_COMMENT.match(line)):
                continue
            body, _ = split_line_end(line)
            if sent_id := SENT_ID_COMMENT.match(body):
                body = f"{sent_id[0]}-rank{rank}{body[sent_id.end() :]}"
            lines.append(f"{body}\n")
        lines.append("\n")
    return "".join(lines)
