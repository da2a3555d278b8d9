"""The cases of the part `width`."""
