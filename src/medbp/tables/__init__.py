"""A file becomes a typed table. Nothing here knows of patients."""
