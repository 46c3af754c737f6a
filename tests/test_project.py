"""Promises about the project as a whole."""

import ast
import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
MAY_IMPORT = {
    "network": set(),
    "metrics": {"network"},  # for its count of well-ranked pairs
    "tables": set(),
    "cohort": {"tables", "study_folders"},
    "evaluation": {"network", "metrics", "tables", "cohort"},
    "papers": {"network", "metrics", "tables", "cohort", "study_folders"},
    "report": {"metrics", "tables", "cohort", "evaluation"},
    "lessons": {"network", "metrics", "tables", "cohort", "evaluation", "report"},
    "studies": {
        "network",
        "metrics",
        "tables",
        "cohort",
        "evaluation",
        "papers",
        "report",
        "replication",
        "study_folders",
    },
}


def test_the_lock_satisfies_pyproject_and_names_no_registry():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lock = (ROOT / "requirements.lock").read_text()
    pins = re.findall(r"^([\w.-]+)==(\S+)", lock, re.MULTILINE)
    extras = [line for lines in project["optional-dependencies"].values() for line in lines]
    for requirement in map(Requirement, project["dependencies"] + extras):
        versions = [version for name, version in pins if name == canonicalize_name(requirement.name)]
        assert versions, requirement
        assert all(version in requirement.specifier for version in versions), requirement
    assert "://" not in lock


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_point_one_way(package):
    source = "".join(path.read_text() for path in (ROOT / "src/medbp" / package).rglob("*.py"))
    source = source.replace("from medbp import BP", "from medbp.network import BP")
    assert set(re.findall(r"(?:from|import) medbp(?:\.| import )(\w+)", source)) <= MAY_IMPORT[package] | {
        package,
        "language",
    }


@pytest.mark.parametrize("notebook", sorted((ROOT / "notebooks").glob("*.py")), ids=lambda path: path.stem)
def test_notebooks_define_no_functions(notebook):
    nodes = ast.walk(ast.parse(notebook.read_text()))
    assert not any(isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Lambda) for node in nodes)


def test_shared_code_names_no_study():
    studies = "|".join(sorted(path.parent.name for path in ROOT.glob("src/medbp/studies/*/paper.toml")))
    for path in (ROOT / "src/medbp").rglob("*.py"):
        if not {"studies", "lessons"} & set(path.parts):
            # "pathway" is also the stored name of a kind of outcome.
            assert not re.search(f"medbp.studies.({studies})|{studies.replace('|pathway', '')}", path.read_text()), path
