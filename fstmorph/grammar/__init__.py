"""From grammar files to a transducer. Only `project` and `process` run in the user's own process."""
