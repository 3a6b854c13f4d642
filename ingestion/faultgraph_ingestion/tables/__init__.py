"""The one reader of tables, however they were saved.

table = read_table(path, expected=["load", "current"])
current = read_numbers(table, table.require("current"))
"""

from faultgraph_ingestion.tables.files import is_table_file, plain_name, table_files
from faultgraph_ingestion.tables.headers import header_key, split_unit
from faultgraph_ingestion.tables.numbers import read_numbers
from faultgraph_ingestion.tables.reader import read_lines, read_table, read_tables
from faultgraph_ingestion.tables.table import Table

__all__ = [
    "Table",
    "header_key",
    "is_table_file",
    "plain_name",
    "read_lines",
    "read_numbers",
    "read_table",
    "read_tables",
    "split_unit",
    "table_files",
]
