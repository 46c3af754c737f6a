"""Reading what is to be predicted."""
