"""The neural linear-chain CRF over pruned tag lattices. docs/model.md describes it."""
