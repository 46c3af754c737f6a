"""The pathway study: the paper's experiment, what its error means, and what a pathway manager can use."""
