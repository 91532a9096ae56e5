"""The `Model` that users hold, and the folder that it is saved in."""
