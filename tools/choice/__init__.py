"""Which agent `auto` is in one place, and how much effort it may spend there."""
