"""The small fleet of `docs/graph-example`, stored by its own `steps.sh`."""

import shlex
from contextlib import chdir
from pathlib import Path

import pytest

from faultgraph.cli.main import main

FOLDER = Path(__file__).parent.parent / "docs" / "graph-example"


def store_example():
    with chdir(FOLDER):
        for line in Path("steps.sh").read_text(encoding="utf-8").splitlines():
            with pytest.raises(SystemExit) as stop:
                main(shlex.split(line)[1:])
            assert stop.value.code == 0, line
