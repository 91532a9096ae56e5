"""Transducers that other tools compiled."""
