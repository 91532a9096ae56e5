"""The CRF as Vylomova et al. 2019 have it, for reference: whole tags, no counts, and only the Viterbi path."""
