"""forge inside the agents' real clients, which talk to a scripted model."""
