"""What `learnling bench` measures."""
