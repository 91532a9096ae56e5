"""Extended top-down tree transducers, and their rule files."""
