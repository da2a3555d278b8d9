"""The messages of takens.proto, as written by scripts/generate-python."""
