"""What only a person at the REPL needs. Robot loads each module on demand, and drops it again."""
