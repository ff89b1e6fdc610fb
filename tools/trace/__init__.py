"""A run, step by step: its file, its pictures, and what they say about the task."""
