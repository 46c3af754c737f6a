"""A spec drafted from a table."""
