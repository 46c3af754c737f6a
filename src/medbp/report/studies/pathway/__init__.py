"""The pathway study's tables and figures."""
