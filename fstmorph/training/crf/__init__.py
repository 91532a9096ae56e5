"""Training the neural CRF that `context.scorers.crf` runs."""
