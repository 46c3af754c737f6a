"""A folder for each study. Nothing outside it names the study."""

from medbp.study_folders import homes

__path__ = list(map(str, homes()))
