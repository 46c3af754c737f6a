"""Make a page of each executed notebook, and a zip file in which a reader can run it."""

import re
import shutil
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import jupytext
import nbformat
from built import BUILD, ROOT, TITLES, runs

from medbp.cohort.spec import load_spec
from medbp.study_folders import notebook_of

PAGES = ROOT / "book" / "notebooks"
INVITATION = """{{download}}`Download this notebook <{run}.zip>`, with any data that it reads, and
[run it yourself](../reference/code.md#run-one-notebook). Its first cell holds settings that you can change."""


def write_download(run: str, archive: Path) -> None:
    """The notebook as its author wrote it, without the cell by which the build overrides the first one."""
    files, spec_path = {}, ROOT / "data" / run / "study.toml"
    spec = load_spec(spec_path) if spec_path.is_file() else None
    name = spec.study if spec else run
    notebook = jupytext.read(notebook_of(name))
    if spec:
        for cell in notebook.cells:
            if "parameters" in cell.metadata.get("tags", []):
                cell.source = re.sub(r'(?m)^(spec\b.*? = )".*?"', rf'\1"data/{run}/study.toml"', cell.source)
        folders = {spec.locate(table).resolve().parent for table in (spec.table, spec.external) if table}
        data = (path for folder in folders for path in folder.iterdir() if path.suffix in (".csv", ".toml", ".md"))
        files = {f"data/{path.parent.name}/{path.name}": path.read_bytes() for path in data}
    for place, cell in enumerate(notebook.cells):
        cell.id = f"cell-{place}"  # the same file on every build
    files[f"{name}.ipynb"] = nbformat.writes(notebook).encode()
    with ZipFile(archive, "w") as zipped:
        for path, content in sorted(files.items()):
            zipped.writestr(ZipInfo(f"{run}/{path}"), content, ZIP_DEFLATED)


def write_page(run: str, page: Path) -> None:
    """With its code folded. The table of contents names the cohort, in words."""
    (executed,) = (BUILD / run).glob("*.ipynb")
    notebook = nbformat.read(executed, as_version=4)
    notebook.cells = [cell for cell in notebook.cells if "injected-parameters" not in cell.metadata.get("tags", [])]
    introduction = notebook.cells[0].source.partition("\n")[2]
    notebook.cells[
        0
    ].source = f"# {TITLES.get(f'notebooks/{run}', run)}\n{introduction}\n\n{INVITATION.format(run=run)}"
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.metadata.tags = [*cell.metadata.get("tags", []), "hide-input"]
    nbformat.write(notebook, page)


def main() -> None:
    shutil.rmtree(PAGES, ignore_errors=True)
    PAGES.mkdir()
    for run in runs():
        write_page(run, PAGES / f"{run}.ipynb")
        write_download(run, PAGES / f"{run}.zip")


if __name__ == "__main__":
    main()
