"""A board's prompt, with no board: `Robot()` on a simulated rig."""
