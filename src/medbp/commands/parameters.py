"""Checking a notebook's parameters, which papermill would pass on unchecked."""

import ast
import math
from collections.abc import Mapping
from typing import Any, get_origin

from pydantic import TypeAdapter, ValidationError

from medbp.tables.errors import InputError, suggestion

SET_BY_THE_COMMAND = ("spec", "out")
TYPES = {"str": str, "bool": bool, "int": int, "float": float, "list[int]": list[int]}


def check_parameters(cell: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """`given`, converted to the types that the parameters cell declares. A list is written 5,7,9."""
    declared = {
        ast.unparse(line.target): (TYPES[ast.unparse(line.annotation)], ast.literal_eval(line.value))
        for line in ast.parse(cell).body
        if isinstance(line, ast.AnnAssign) and line.value
    }
    known = [name for name in declared if name not in SET_BY_THE_COMMAND]
    for name in given:
        if name not in known:
            advice = f"{suggestion(name, known)} This study has: {', '.join(known)}."
            raise InputError(f'Unknown parameter "{name}".{advice}')
    return {name: _convert(name, value, *declared[name]) for name, value in given.items()}


def _convert(name: str, value: Any, kind: Any, default: Any) -> Any:
    is_list = get_origin(kind) is list
    try:
        converted = TypeAdapter(kind).validate_python(str(value).strip("[]() ").split(",") if is_list else value)
    except ValidationError as error:
        problem = error.errors()[0]["msg"].removeprefix("Input ").split(",")[0]
        raise InputError(f'The parameter "{name}" is {value!r}, but it {problem}.') from None
    numbers = converted if is_list else [converted] if kind in (int, float) else []
    if converted != default and not all(0 < number < math.inf for number in numbers):
        raise InputError(f'The parameter "{name}" is {value!r}, but it should be above 0 or left at {default}.')
    return converted
