"""From a corpus, a table or plain text to a model."""
