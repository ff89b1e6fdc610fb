"""Which pin of which board each part of a task is on."""
