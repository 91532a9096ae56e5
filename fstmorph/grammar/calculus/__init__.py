"""The finite-state calculus over an open alphabet, on OpenFst. It knows nothing of files or syntax."""
