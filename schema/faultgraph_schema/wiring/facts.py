"""What a log states of its whole run, such as the shift or the humidity."""

from enum import StrEnum

from faultgraph_schema.tables import Columns


class FactKind(StrEnum):
    # Something that may bear on the outcome. Only these are tried as causes by default.
    CONDITION = "condition"
    # Who did the work.
    PERSON = "person"
    # Which test it was, when, or how it came out.
    TEST = "test"


# `name` and `text` are the log's own words. `number` is in the log's own `unit`.
FACTS: Columns = {"name": "str", "text": "str", "number": "float64", "unit": "str", "kind": "str"}
