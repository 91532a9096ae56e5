"""Transducers learned from a corpus. An analysis is a lemma's characters and then one symbol for its tag."""
