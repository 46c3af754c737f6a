"""The tables and figures that belong to one paper."""
