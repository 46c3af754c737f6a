"""Writing into an output folder without harming what is there."""

import hashlib
import json
import os
import platform
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path, PureWindowsPath
from typing import Any

from pydantic import TypeAdapter, ValidationError

from medbp.cohort.spec import Spec
from medbp.tables.errors import InputError

LEDGER = ".medbp-files.json"  # the files that medbp wrote, and so may replace or delete
LIBRARIES = ("medbp", "numpy", "scipy", "pandas", "numba", "scikit-learn")
STUDY_FILES = ("report.html", "report.docx", "replication.html", "calculator.html", "model.json")


def check_writable(folder: Path, names: Iterable[str]) -> None:
    """Refuse a folder that cannot be written, or in which one of `names` is someone else's file."""
    ours = _ledger(folder)
    for name in names:
        path = folder / name
        blockers = [parent for parent in path.parents if parent.exists() and not parent.is_dir()]
        if os.path.lexists(path) and name not in ours:
            blockers.append(path)
        if blockers:
            raise InputError(f"{blockers[0]} exists, and medbp did not write it. Move it, or choose another --out.")
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    with _writing(folder), tempfile.TemporaryFile(dir=nearest) as probe:
        probe.write(b"medbp")


def manifest(spec: Spec, table: Path, **settings: object) -> dict[str, Any]:
    """What it takes to repeat a run."""
    with table.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    versions = {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES}
    return {"table_sha256": digest, **settings, "spec": shareable_spec(spec), "versions": versions}


def shareable(path: str) -> str:
    """A path for an output file. One that leaves the working folder may name the user, and is cut to its last part."""
    parts = PureWindowsPath(path)  # which understands both kinds of slash
    return parts.name if parts.anchor or ".." in parts.parts or path.startswith("~") else parts.as_posix()


def shareable_spec(spec: Spec) -> dict[str, Any]:
    """The spec's keys for a manifest, without the user's folders or the names of rare symptoms."""
    keys = spec.model_dump(mode="json", exclude_defaults=True, exclude={"symptoms": {"synonyms"}})
    for section, names in (
        (keys, ("table", "external", "cases", "held_out")),
        (keys.get("orders", {}), ("table", "units")),
    ):
        section |= {name: shareable(section[name]) for name in names if isinstance(section.get(name), str)}
    return keys


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(f"{folder} cannot be written: {error.strerror or error}. Choose another folder.") from None


def publish(folder: Path, files: Mapping[str, bytes]) -> None:
    """Replace medbp's earlier files with `files`. Nothing moves until all are safely on disk."""
    check_writable(folder, files)
    earlier = _ledger(folder)
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    with _writing(folder), tempfile.TemporaryDirectory(dir=folder, prefix=".medbp-") as staging:
        staged = {name: Path(staging, str(place)) for place, name in enumerate(files)}
        for name, path in staged.items():
            path.write_bytes(files[name])
            (folder / name).parent.mkdir(exist_ok=True)
        _write_ledger(folder, earlier | set(files), Path(staging))
        for name, path in staged.items():
            path.replace(folder / name)
        for name in earlier - set(files):
            (folder / name).unlink(missing_ok=True)
        _write_ledger(folder, set(files), Path(staging))


def written_files(folder: Path) -> dict[str, bytes]:
    """What `publish` last put in a folder."""
    return {name: (folder / name).read_bytes() for name in sorted(_ledger(folder))}


def _ledger(folder: Path) -> set[str]:
    path = folder / LEDGER
    try:
        names = TypeAdapter(list[str]).validate_json(path.read_bytes()) if path.is_file() else []
    except ValidationError:
        raise InputError(f"{path} is damaged, so medbp cannot tell its own files. Choose another --out.") from None
    return {name for name in names if not Path(name).is_absolute() and ".." not in Path(name).parts}


def _write_ledger(folder: Path, names: set[str], staging: Path) -> None:
    (staging / LEDGER).write_text(json.dumps(sorted(names), indent=1), encoding="utf-8")
    (staging / LEDGER).replace(folder / LEDGER)
