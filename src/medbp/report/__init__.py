"""Results in, page out: figures, tables, results.json and report.html. Nothing here fits a model."""
