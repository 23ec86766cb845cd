"""What the recorded runs show: loops, and whether the work is done."""
