"""What a run's output says, and whether the same failure keeps coming back."""
