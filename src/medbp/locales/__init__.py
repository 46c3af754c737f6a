"""The report's translations, one gettext catalogue for each language."""
