"""Parquet files."""

import io

from faultgraph_ingestion.rudder.formats.channels import Parts, Recorded, RecordedTable


def read(recorded: Recorded) -> Parts:
    from pyarrow import compute, parquet, types

    about = parquet.read_metadata(io.BytesIO(recorded.content))
    recorded.check_table(about.num_rows, about.num_columns)
    for field in about.schema.to_arrow_schema():
        if types.is_nested(field.type):
            raise recorded.refusal("holds lists or records; give each value a cell", field.name)
    groups = [about.row_group(number) for number in range(about.num_row_groups)]
    size = sum(group.total_byte_size for group in groups)
    size += sum(column.length for column in about.schema) * about.num_rows
    recorded.check_bytes(size)

    # A text is stored once, but takes memory for each row that shows it.
    chunks = [group.column(number) for group in groups for number in range(about.num_columns)]
    texts = {
        chunk.path_in_schema
        for chunk in chunks
        if chunk.physical_type == "BYTE_ARRAY" and chunk.has_dictionary_page
    }
    table = parquet.ParquetFile(io.BytesIO(recorded.content), read_dictionary=list(texts)).read()
    for chunk in (chunk for name in texts for chunk in table[name].chunks):
        lengths = compute.binary_length(chunk.dictionary).take(chunk.indices)
        size += compute.sum(lengths).as_py() or 0
    recorded.check_bytes(size)
    return {"": RecordedTable(table.to_pandas())}
