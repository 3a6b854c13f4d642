"""A workbook's sheets, as their owner sees them."""

from faultgraph_ingestion.tables.workbooks.sheet import Sheet

_ZIP_SIGNATURE, _XLS_SIGNATURE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP_SIGNATURE, _XLS_SIGNATURE))


def read_sheets(content: bytes, file: str) -> list[Sheet]:
    # Imported here, since most commands meet no workbook.
    if content.startswith(_ZIP_SIGNATURE):
        from faultgraph_ingestion.tables.workbooks.xlsx import read_xlsx

        return read_xlsx(content, file)
    from faultgraph_ingestion.tables.workbooks.xls import read_xls

    return read_xls(content, file)
