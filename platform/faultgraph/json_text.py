"""Results as strict JSON, for other programs."""

import dataclasses
import datetime
import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd


def json_text(value: Any) -> str:
    """A dataclass is an object, a table a list of objects, and a blank or an infinity null."""
    return json.dumps(_plain(value), indent=2, allow_nan=False)


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if pd.isna(value) or (isinstance(value, float) and math.isinf(value)):
        return None
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else value
