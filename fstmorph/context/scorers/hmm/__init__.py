"""A hidden Markov model of tags, which needs no torch and can learn from untagged text."""
