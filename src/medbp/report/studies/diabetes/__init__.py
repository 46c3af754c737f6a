"""The diabetes paper's steps and results with ours beside them, and variations on its network."""
