"""The simulator: rigs, the circuit that joins them to pins, and runs over seeds."""
