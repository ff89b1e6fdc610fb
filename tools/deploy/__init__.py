"""Put a task and an agent on a MicroPython board."""
