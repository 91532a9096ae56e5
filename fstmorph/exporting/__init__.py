"""Models as files that other finite-state tools run."""
