"""What the recorded runs prove: the gate, the state of a tree, and a summary's claims."""
