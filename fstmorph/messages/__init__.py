"""Text with slots, and changing the features of a word in finished text."""
