"""What it costs to refuse a file that is past a limit, or that stands for a huge table.

python -m benchmarks.refusals
"""

import gzip
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
from nptdms import ChannelObject, TdmsWriter
from pyarrow import parquet
from scipy.io import savemat

from faultgraph_schema import limits

READ = """
import sys, time
from pathlib import Path
from faultgraph_ingestion.rudder.sources import open_tables
from faultgraph_ingestion.wiring.designs.topology import read_topology
from faultgraph_schema.errors import InputError
path, start = Path(sys.argv[1]), time.process_time()
try:
    read_topology([path]) if path.suffix == ".kbl" else open_tables(path, ["c0", "c1"], ())
except InputError as refusal:
    print(f"{time.process_time() - start:.2f} | {refusal.problem}")
"""


def _one_text_repeated(path: Path) -> None:
    column = pa.DictionaryArray.from_arrays(np.zeros(1_000_000, "i4"), ["x" * 100_000])
    parquet.write_table(pa.table({"a": column}), path, store_schema=False, compression="zstd")


def _lists(path: Path) -> None:
    column = pa.FixedSizeListArray.from_arrays(np.zeros(20_000_000, "i1"), 1000)
    parquet.write_table(pa.table({"a": column}), path)


def _own_clocks(path: Path) -> None:
    clocks = [{"wf_increment": 1.0, "wf_start_offset": n + n / 500} for n in range(500)]
    with TdmsWriter(path) as writer:
        writer.write_segment(
            [ChannelObject("g", f"c{n}", np.ones(250), it) for n, it in enumerate(clocks)]
        )


def _struct(path: Path) -> None:
    values = np.random.default_rng(0).integers(0, 256, 5_000_000, "u1").repeat(80)
    savemat(path, {"run": {"a": values}}, do_compression=True)


FILES: dict[str, Callable[[Path], object]] = {
    "5,000,001 rows.csv": lambda path: path.write_bytes(b"c0,c1\n" + b"1,2\n" * limits.MAX_ROWS),
    "5,000,001 elements.kbl": lambda path: path.write_bytes(
        b"<KBL_container>" + b"<a></a>" * limits.MAX_XML_ELEMENTS + b"</KBL_container>"
    ),
    "one long text repeated.parquet": _one_text_repeated,
    "lists.parquet": _lists,
    "5,000,000 rows by 19.parquet": lambda path: pd.DataFrame(
        np.zeros((5_000_000, 19), "i1")
    ).to_parquet(path),
    "500 clocks.tdms": _own_clocks,
    "400 million values in a struct.mat": _struct,
    "5,000 headers over short rows.csv.gz": lambda path: path.write_bytes(
        gzip.compress(b",".join(b"c%d" % n for n in range(5000)) + b"\n1" * 1_000_000)
    ),
}


def main(data: object = None) -> None:
    """Each in a new interpreter, whose memory counts whole, but not the time of its start."""
    print("| File | kB | MB | Processor seconds | Refusal |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, write in FILES.items():
            write(path := Path(folder, name))
            process = psutil.Popen([sys.executable, "-c", READ, path], stdout=subprocess.PIPE)
            peak = 0
            while process.poll() is None:
                with suppress(psutil.Error):
                    peak = max(peak, process.memory_info().rss)
                time.sleep(0.01)
            problem = process.stdout.read().decode().strip() or " | none"
            size = path.stat().st_size / 1000
            print(f"| {name} | {size:,.0f} | {peak / 1e6:.0f} | {problem} |")


if __name__ == "__main__":
    main()
