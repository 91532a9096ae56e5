"""The finite-state calculus over an open alphabet, on OpenFst. It knows nothing of files or syntax.

Start with `net`, which has the type that every operator takes and returns. As in xfst, the input side of a
network is called upper, and the output side lower.
"""
