"""What the recorded runs prove of the present files, and of a summary's claims."""
