"""Recorders' own formats, each read by its library. A file gives one or more named parts.

Every channel and sample is accounted for, or the file is refused. Sizes are checked first, from
what the file says of itself.
"""

import warnings
from collections.abc import Callable

from faultgraph_ingestion.rudder.formats import hdf5, lvm, mat, mdf, parquet, tdms
from faultgraph_ingestion.rudder.formats.channels import Parts, Recorded
from faultgraph_ingestion.tables.files import binary_kind
from faultgraph_schema.errors import FaultgraphError

READERS: dict[str, Callable[[Recorded], Parts]] = {
    ".parquet": parquet.read,
    ".mat": mat.read,
    ".h5": hdf5.read,
    ".hdf5": hdf5.read,
    ".tdms": tdms.read,
    ".lvm": lvm.read,
    ".mf4": mdf.read,
    ".mdf": mdf.read,
}


def read_parts(suffix: str, recorded: Recorded) -> Parts:
    try:
        with warnings.catch_warnings(action="ignore"):
            return READERS[suffix](recorded)
    except FaultgraphError:
        raise
    except Exception as error:  # each library fails in its own ways on a damaged file
        kind = binary_kind(recorded.content)
        seems = f"; it starts as {kind} does" if kind else ""
        problem = f"is cut short or damaged, or isn't a {suffix} file{seems} ({error})"
        raise recorded.refusal(problem) from error
