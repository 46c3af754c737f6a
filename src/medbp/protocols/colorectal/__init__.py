"""The colorectal paper's experiments. Read records.py, cleaning.py, models.py and experiment.py, in that order."""
