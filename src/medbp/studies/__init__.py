"""A folder for each study. Nothing outside it names the study."""
