"""How noise scores 90%."""
