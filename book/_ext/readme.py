"""Rewrite the README's table of answers from the first page's, or with --check fail if it is stale."""

import re
import sys

from built import ROOT
from jinja2 import Environment, StrictUndefined
from substitutions import substitutions

README = ROOT / "README.md"
TABLE = re.compile(r"(?<=<!-- answers: written by make readme -->\n).*(?=<!-- end of answers -->)", re.DOTALL)
NUMBER = re.compile(r"[+−]?\d[\d,.]*\d|[+−]?\d")


def answers() -> str:
    template = (ROOT / "book/_answers.md").read_text(encoding="utf-8")
    table = Environment(undefined=StrictUndefined).from_string(template).render(substitutions(), badge=str)
    return re.sub(r"\[([^]]+)\]\([^)]+\)", r"\1", table) + "\n"  # the links are the book's own


def agree(first: str, second: str) -> bool:
    """The same words, and numbers within one in the last digit, which another processor's rounding can move."""
    if NUMBER.split(first) != NUMBER.split(second):
        return False
    digits = ([int(re.sub("[,.]", "", n).replace("−", "-")) for n in NUMBER.findall(text)] for text in (first, second))
    return all(abs(one - other) <= 1 for one, other in zip(*digits, strict=True))


def main(*options: str) -> None:
    readme = README.read_text(encoding="utf-8")
    (table,) = TABLE.findall(readme)
    if "--check" not in options:
        README.write_text(TABLE.sub(lambda _: answers(), readme), encoding="utf-8")
    elif not agree(table, answers()):
        sys.exit(f"The README's results are stale: run make readme and commit it. The build gives\n{answers()}")


if __name__ == "__main__":
    main(*sys.argv[1:])
