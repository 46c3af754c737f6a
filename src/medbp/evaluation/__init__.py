"""Cohort in, results out: the four models, resampling, metrics and explanation."""
