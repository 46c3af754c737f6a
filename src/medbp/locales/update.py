"""`python -m medbp.locales.update` brings each catalogue into line with the source, and names what it lacks."""

import ast
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.pofile import write_po

from medbp.language import LOCALES, translations


def messages() -> list[str]:
    """Every text that the package passes to `_` or `N_`, file by file, and then the papers' citations."""
    found = [text for path in sorted(LOCALES.parent.rglob("*.py")) for text in _marked(path)]
    for path in sorted(LOCALES.parent.rglob("paper.toml")):
        found.append(tomllib.loads(path.read_text(encoding="utf-8"))["citation"])
    return list(dict.fromkeys(found))


def _marked(path: Path) -> Iterator[str]:
    calls = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        match call:
            case ast.Call(ast.Name("_" | "N_"), [ast.Constant(str(text))]):
                yield text


def write(path: Path, entries: Mapping[str, str]) -> None:
    """The header stays as it is: Babel's own holds dates."""
    catalogue = Catalog()
    for message, translation in entries.items():
        catalogue.add(message, translation).flags.clear()  # Babel takes "90% of" for a placeholder
    header = path.read_text(encoding="utf-8").partition("\n\n")[0]
    with path.open("wb") as file:
        file.write(f"{header}\n\n".encode())
        write_po(file, catalogue, width=0, omit_header=True)


def update(path: Path) -> None:
    known = translations(path.stem)
    entries = {message: known.get(message, "") for message in messages()}
    write(path, entries)
    for message in sorted(known.keys() - entries.keys()):
        print(f"{path.name}, removed: {message!r} = {known[message]!r}")
    for message in entries:
        if not entries[message]:
            print(f"{path.name}, to translate: {message!r}")


if __name__ == "__main__":
    for each in LOCALES.glob("*.po"):
        update(each)
