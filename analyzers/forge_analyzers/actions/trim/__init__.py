"""Taking the `beyond` part out of a change, and putting it back."""
