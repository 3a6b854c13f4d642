"""How long a file past the limit on rows or on XML elements takes to be refused.

python -m benchmarks.refusals
"""

import tempfile
import time
from pathlib import Path

from faultgraph_ingestion.wiring.designs.topology import read_topology
from faultgraph_schema import limits
from faultgraph_schema.errors import InputError

FILES = {
    "rows.csv": b"From,To\n" + b"J1-1,P1-1\n" * limits.MAX_ROWS,
    "elements.kbl": b"<KBL_container>" + b"<a></a>" * limits.MAX_XML_ELEMENTS + b"</KBL_container>",
}


def main(data: object = None) -> None:
    print("| File | Seconds | Refusal |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, content in FILES.items():
            path = Path(folder, name)
            path.write_bytes(content)
            start, problem = time.perf_counter(), "none"
            try:
                read_topology([path])
            except InputError as refusal:
                problem = refusal.problem
            print(f"| {name} | {time.perf_counter() - start:.2f} | {problem} |")


if __name__ == "__main__":
    main()
