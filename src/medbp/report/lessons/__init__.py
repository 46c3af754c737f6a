"""The figures and tables of the lessons."""
