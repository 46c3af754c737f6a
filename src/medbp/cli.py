"""The command line. Each command imports what it needs, so that `--help` is instant."""

import gc
import io
import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer

from medbp.study_folders import study_folders
from medbp.tables.errors import InputError

app = typer.Typer(
    help="Rerun five medical back-propagation studies on your own table. For research, not for care.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,  # they can print local variables, and so patients
)
Spec = Annotated[Path, typer.Argument(help="A study.toml.")]
Sheet = Annotated[str | None, typer.Option(help="A workbook's sheet: its name, or its position from 1.")]
Encoding = Annotated[str | None, typer.Option(help="Such as gb18030.")]
Decimal = Annotated[str | None, typer.Option(help="The decimal mark: . or ,")]
HeaderRow = Annotated[int | None, typer.Option(help="The row of column names, from 1.")]


@app.callback()
def set_up() -> None:
    gc.set_threshold(100_000)  # or collecting garbage takes a sixth of the time to import the libraries
    # A console in GBK, say, lacks some characters. Python already escapes them on standard error.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


@contextmanager
def refusals() -> Iterator[None]:
    """Refused input ends with its message and exit status 2."""
    try:
        yield
    except (InputError, OSError) as error:
        print(f"medbp: {error}", file=sys.stderr)
        raise typer.Exit(2) from None


@app.command()
def init(
    study: Annotated[str, typer.Argument(help=f"One of: {', '.join(study_folders())}.")],
    table: Annotated[Path, typer.Argument(help="CSV, TSV, Excel, SPSS, Stata, SAS or Parquet.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="Never overwritten.")] = Path("study.toml"),
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    header_row: HeaderRow = None,
) -> None:
    """Draft a commented spec from a table."""
    from medbp.cohort.drafting.draft import draft_spec

    with refusals():
        draft_spec(study, table, output, sheet=sheet, encoding=encoding, decimal=decimal, header_row=header_row)
    print(f"Wrote {output}. Read it, settle what it asks, then run: medbp check {output}")


@app.command()
def check(spec: Spec) -> None:
    """Show how each column is read, the cohort flow and any problems, without training."""
    from medbp.cohort import load_cohort
    from medbp.cohort.describe import describe

    with refusals():
        print(describe(load_cohort(spec)))


@app.command()
def run(
    spec: Spec,
    out: Annotated[Path, typer.Option(help="The folder for the report, results and model.")],
    quick: Annotated[bool, typer.Option("--quick", help="Fewer repeats, for a first look.")] = False,
    seed: Annotated[int, typer.Option(help="Fixes the folds and the starting weights.")] = 0,
    jobs: Annotated[int, typer.Option(help="Processes to use; -1 for all cores.")] = -1,
    scheduler: Annotated[
        str,
        typer.Option(metavar="ADDRESS", help="A Dask scheduler. The cohort travels to its workers."),
    ] = "",
    parameter: Annotated[
        list[str] | None,
        typer.Option("--parameter", "-p", metavar="NAME=VALUE", help="A notebook parameter."),
    ] = None,
) -> None:
    """Execute the study's notebook on the spec's table."""
    # nbformat's validator would spend over a second loading this parser of web addresses, which it does not need.
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    from medbp.commands.run import NotebookError, run_study

    def progress(message: str) -> None:
        print(f"[{out.name}] {message}", file=sys.stderr, flush=True)

    with refusals():
        parameters: dict[str, Any] = {"seed": seed, "quick": quick, "jobs": jobs, "scheduler": scheduler}
        for assignment in parameter or []:
            name, equals, value = assignment.partition("=")
            parameters[name] = value
            if not equals:
                raise InputError(f'The parameter "{name}" has no value. Write it as -p {name}=VALUE.')
        if parameters["scheduler"] and not find_spec("distributed"):
            raise InputError('--scheduler needs Dask. Install medbp with its extra: pip install ".[dask]"')
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that scratch files are removed
        try:
            run_study(spec, out, parameters, progress)
        except NotebookError as error:
            sys.exit(f"medbp: the notebook failed, and {out} is unchanged.\n{error}")
        except KeyboardInterrupt:
            logging.disable()  # or asyncio would print the abandoned cell's traceback
            print("medbp: interrupted.", file=sys.stderr)
            raise
    print(f"Wrote {out / 'report.html'}")


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(help="The model.json of a run.")],
    table: Annotated[Path, typer.Argument(help="New patients, with the model's input columns.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .csv or .xlsx file.")] = Path("predictions.csv"),
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    header_row: HeaderRow = None,
) -> None:
    """Add the regression's and the network's predictions to each row. For research, not for care."""
    from medbp.commands.predict import predict_table

    with refusals():
        reading = {"sheet": sheet, "encoding": encoding, "decimal": decimal, "header_row": header_row}
        print(predict_table(model, table, output, **reading))


@app.command()
def validate(
    model: Annotated[Path, typer.Argument(help="The model.json of a run.")],
    table: Annotated[Path, typer.Argument(help="New patients, with the model's inputs and their outcomes.")],
    out: Annotated[Path, typer.Option(help="The folder for the report and results.")],
    spec: Annotated[
        Path | None, typer.Option(help="A study.toml, if this table words its outcome differently.")
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    header_row: HeaderRow = None,
) -> None:
    """Judge the saved models, as they are, on new patients."""
    from medbp.commands.validate import validate_model

    with refusals():
        reading = {"sheet": sheet, "encoding": encoding, "decimal": decimal, "header_row": header_row}
        print(validate_model(model, table, out, spec, **reading))
    print(f"Wrote {out / 'report.html'}")
