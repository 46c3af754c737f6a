"""Rewrite the README's table of answers from the first page's, with this build's results."""

import re

from built import ROOT
from jinja2 import Environment, StrictUndefined
from substitutions import substitutions

START, END = "<!-- answers: written by make readme -->\n", "<!-- end of answers -->"


def main() -> None:
    template = (ROOT / "book/_answers.md").read_text(encoding="utf-8")
    table = Environment(undefined=StrictUndefined).from_string(template).render(substitutions())
    table = re.sub(r"\[([^]]+)\]\([^)]+\)", r"\1", table)  # the links are the book's own
    readme = ROOT / "README.md"
    before, rest = readme.read_text(encoding="utf-8").split(START)
    readme.write_text(f"{before}{START}{table}\n{rest[rest.index(END) :]}", encoding="utf-8")


if __name__ == "__main__":
    main()
