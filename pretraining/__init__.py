"""Makes the weights of the prior. scripts/train-prior runs it."""
