"""HDF5 files, MATLAB's among them."""

import io
from typing import Any

import numpy as np

from faultgraph_ingestion.rudder.formats.arrays import CLOCKS, part_of
from faultgraph_ingestion.rudder.formats.channels import BYTES_PER_VALUE, Channel, Parts, Recorded


def read(recorded: Recorded) -> Parts:
    """Groups with the same channels are runs. A group with one, and maybe its times, is none."""
    top = members(recorded)
    kinds = {frozenset(group if isinstance(group, dict) else ()) for group in top.values()}
    if len(kinds) == 1 and sum(name.lower() not in CLOCKS for name in kinds.pop()) > 1:
        return {name: part_of(group, recorded) for name, group in top.items()}
    return {"": part_of(top, recorded)}


def members(recorded: Recorded) -> dict[str, Any]:
    import h5py

    with h5py.File(io.BytesIO(recorded.content)) as file:
        found: dict[str, Any] = {}
        # This follows no link to another file.
        file.visititems(found.__setitem__)
        if any("pandas_type" in it.attrs for it in found.values()):
            raise recorded.refusal("is a pandas store; save its table with to_parquet")
        datasets = {path: it for path, it in found.items() if isinstance(it, h5py.Dataset)}
        sizes = (
            (it.size or 0) * max(it.dtype.itemsize, BYTES_PER_VALUE) for it in datasets.values()
        )
        recorded.check_bytes(sum(sizes))
        top: dict[str, Any] = {}
        # MATLAB keeps the contents of cells under names that start with #.
        for path, dataset in ((p, it) for p, it in datasets.items() if not p.startswith("#")):
            if dataset.is_virtual or dataset.external:
                raise recorded.refusal("is kept in another file; save it in this one", path)
            *parents, name = path.split("/")
            group = top
            for parent in parents:
                group = group.setdefault(parent, {})
            group[name] = _member(name, dataset)
    return top


def _member(name: str, dataset: Any) -> Channel | dict[str, Channel]:
    if dataset.shape is None or dataset.attrs.get("MATLAB_empty"):
        return Channel(name, np.empty(0))
    values = np.asarray(dataset[()]).squeeze()
    if values.dtype.names:
        return {field: Channel(field, _as_text(values[field])) for field in values.dtype.names}
    if "MATLAB_object_decode" in dataset.attrs:
        return Channel(name, np.asarray({}))
    if kind := dataset.attrs.get("MATLAB_class"):
        # MATLAB writes columns first.
        values = values.T
        if kind == b"char":
            values = np.array(["".join(map(chr, row)) for row in np.atleast_2d(values)]).squeeze()
    unit = next(
        (dataset.attrs[key] for key in dataset.attrs if key.lower() in ("unit", "units")), ""
    )
    return Channel(name, _as_text(values), str(_as_text(np.asarray(unit).squeeze())))


def _as_text(values: np.ndarray) -> np.ndarray:
    if values.size and isinstance(values.flat[0], bytes):
        return np.char.decode(values.astype(bytes), errors="replace")
    return values
