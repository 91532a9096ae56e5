"""File formats: CoNLL-U, sentence tables and text with slots."""

from fstmorph.text.corpus.reading import Corpus, Format, read_records, read_sentences, refuse_slots, treebank_files
from fstmorph.text.corpus.record import Record

__all__ = ["Corpus", "Format", "Record", "read_records", "read_sentences", "refuse_slots", "treebank_files"]
