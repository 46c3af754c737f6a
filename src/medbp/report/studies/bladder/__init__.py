"""The bladder paper's tables with ours beside them, and the questions that they leave open."""
