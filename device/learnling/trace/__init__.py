"""A row for each step: for a simulator, for a monitor, and for after a failure."""
