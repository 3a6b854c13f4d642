"""Views of a topology that are short to compare."""


def nets(topology):
    """The nodes of each wire, whatever its name."""
    return sorted(" ".join(nodes) for _, nodes in topology.wires.groupby("wire")["node"])


def by_name(table, column):
    """One column by the table's first, without the blanks."""
    return table.set_index(table.columns[0])[column].dropna().to_dict()
