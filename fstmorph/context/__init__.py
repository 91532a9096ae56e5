"""Choosing among a word's forms or analyses by the sentence that it stands in."""
