"""Copy each executed notebook into book/notebooks/, with its code folded and its cohort in the title."""

import shutil

import nbformat
from built import BUILD, ROOT, runs

PAGES = ROOT / "book" / "notebooks"


def main() -> None:
    shutil.rmtree(PAGES, ignore_errors=True)
    PAGES.mkdir()
    for run in runs():
        (executed,) = (BUILD / run).glob("*.ipynb")
        notebook = nbformat.read(executed, as_version=4)
        title, _, introduction = notebook.cells[0].source.partition("\n")
        if not run.startswith("lesson-"):
            title = f"# Notebook: {run}"
        notebook.cells[0].source = f"{title}\n{introduction}\n\n{{download}}`Download this notebook <{run}.ipynb>`"
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.metadata.tags = [*cell.metadata.get("tags", []), "hide-input"]
        nbformat.write(notebook, PAGES / f"{run}.ipynb")


if __name__ == "__main__":
    main()
