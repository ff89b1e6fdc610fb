"""Finding the usual mistakes in a task file."""
