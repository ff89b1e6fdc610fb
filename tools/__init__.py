"""The host side of learnling: command line, simulators, deployment and the C translator."""
