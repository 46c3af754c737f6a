"""The diabetes paper's steps: cleaning, coding and reducing symptoms, three folds, and variations on its network."""
