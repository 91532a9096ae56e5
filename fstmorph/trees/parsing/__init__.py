"""Parsers learned from a treebank: the local tree grammar, and the one with latent states."""
