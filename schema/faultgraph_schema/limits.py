"""How large an input may be. Each limit is far above real use; a file past one is refused."""

MEGABYTE = 1_000_000

# A table on disk, and again once a .gz or a workbook is unpacked.
MAX_TABLE_BYTES = 500 * MEGABYTE
MAX_ROWS = 5_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 100_000_000
# A sheet is read whole, from its first cell to its last, so it costs more than text does.
MAX_WORKBOOK_CELLS = 30_000_000
# Title and `key: value` lines above a table's header.
MAX_ROWS_ABOVE_HEADER = 200

# Real tables pack about 5 to 20 times. The ratio binds only past the allowance.
MAX_PACKING_RATIO = 200
PACKING_ALLOWANCE_BYTES = 20 * MEGABYTE
# A compressed MAT file is unpacked whole before its values can be counted.
MAX_UNPACKED_MAT_BYTES = 200 * MEGABYTE

MAX_XML_BYTES = 200 * MEGABYTE
MAX_XML_ELEMENTS = 5_000_000
MAX_YAML_BYTES = 10 * MEGABYTE
# Values in a YAML file, with every alias and pin range written out.
MAX_YAML_VALUES = 1_000_000
# Levels of XML elements, or of YAML lists and mappings.
MAX_NESTING = 50

# A serial, or a run's name.
MAX_NAME_CHARACTERS = 300
# Of one HDF5 file. Each takes time to find, however little it holds.
MAX_HDF5_LINKS, MAX_HDF5_CHUNKS = 20_000, 300_000
