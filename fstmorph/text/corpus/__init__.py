"""File formats: CoNLL-U, sentence tables, text with slots, and tables with a column of text."""

from fstmorph.text.corpus.reading import Corpus, Format, read_records, read_sentences, refuse_slots, treebank_files
from fstmorph.text.corpus.record import Record

__all__ = ["Corpus", "Format", "Record", "read_records", "read_sentences", "refuse_slots", "treebank_files"]
