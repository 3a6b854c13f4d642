"""Reading `rig.toml`."""

import tomllib
from pathlib import Path

import pydantic

from faultgraph_ingestion.tables.delimited import clean_text
from faultgraph_ingestion.tables.files import decode, read_bytes
from faultgraph_schema.errors import InputError
from faultgraph_schema.graph import labels
from faultgraph_schema.rudder.rig import MAX_DESCRIPTION_BYTES, RigDescription


def read_description(path: Path) -> RigDescription:
    file = str(path)
    return described(clean_text(decode(read_bytes(path, MAX_DESCRIPTION_BYTES), file)), file)


def described(text: str, file: str) -> RigDescription:
    try:
        description = RigDescription.model_validate(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"isn't valid TOML: {error}", file=file) from error
    except pydantic.ValidationError as error:
        raise InputError("; ".join(_explain(error)), file=file) from error
    # Not a rule of the description itself: a stored rig must open whatever labels come later.
    if taken := sorted(labels().intersection(description.subsystems)):
        raise InputError(
            f"'{taken[0]}' is a label of the graph itself; write that subsystem's name another "
            f"way, such as '{taken[0].lower()}'",
            file=file,
        )
    return description


def _explain(error: pydantic.ValidationError) -> list[str]:
    problems = []
    for detail in error.errors()[:5]:
        setting = ".".join(map(str, detail["loc"]))
        if detail["type"] == "missing":
            problems.append(f"'{setting}' is missing (it must stand above [subsystems])")
        elif detail["type"] == "extra_forbidden":
            known = ", ".join(RigDescription.model_fields)
            problems.append(f"'{setting}' isn't a setting (those are {known})")
        elif detail["type"] == "value_error":
            problems.append(str(detail["ctx"]["error"]))
        else:
            problems.append(f"'{setting}': {detail['msg']}")
    return problems
