"""The steps of each paper's own experiment, flaws included, for its notebook to compose."""
