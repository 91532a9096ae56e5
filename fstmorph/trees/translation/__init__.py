"""String-to-tree translation: rules from an aligned corpus, an n-gram model, and a chart decoder."""
