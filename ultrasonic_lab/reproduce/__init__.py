"""The two papers' experiments, in the simulator."""
