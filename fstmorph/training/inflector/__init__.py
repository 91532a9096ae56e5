"""Training the neural inflector that `morphology.inflector` runs."""
