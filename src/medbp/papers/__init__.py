"""What the five papers say, as data, and the rules that turn our results into verdicts."""

from medbp.papers.paper import Claim, Paper, load_paper

__all__ = ["Claim", "Paper", "load_paper"]
