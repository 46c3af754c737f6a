"""Arrays in, estimates with their intervals out. Nothing here knows of models."""
