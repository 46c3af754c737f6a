"""The bladder study: the paper's claims, its experiment, and their tables and figures."""
