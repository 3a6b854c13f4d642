import os
import sys
from pathlib import Path

import pytest

from tests import bench
from tests.processes import TRACING_IMPORTS, finish, start


@pytest.mark.parametrize(
    ("line", "needless"),
    [
        ("--help", "pandas neo4j"),
        ("wiring verdict bench --serial 17", "faultgraph_ingestion faultgraph_models scipy"),
        ("wiring plan bench --serial 17", "faultgraph_ingestion faultgraph_models"),
        ("wiring add bench {log} --dry-run", "faultgraph_models"),
    ],
)
def test_a_light_command_imports_only_what_it_needs(wiring, tmp_path, line, needless):
    log = bench.write_run(tmp_path / "run.csv", header={"Serial": 17})
    wiring.add("bench", log)
    arguments = [word.format(log=log) for word in line.split()]
    _, imports = finish(start(*arguments, command=TRACING_IMPORTS))
    modules = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "typer" in modules and not modules & {"torch", *needless.split()}


def test_a_missing_file_is_named(wiring, cli, tmp_path):
    assert "absent.csv" in cli("wiring", "add", "bench", tmp_path / "absent.csv", code=2).err


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_says_what_to_do(wiring, cli, tmp_path):
    run = bench.write_run(tmp_path / "run.csv")
    assert (
        "Free some space"
        in cli("wiring", "diagnose", "bench", run, "--out", "/dev/full", code=2).err
    )


def test_output_redirected_on_windows_keeps_every_character(workspace):
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    command = start("query", "RETURN '1 kΩ' AS r", "--format=csv", env=windows, encoding="utf-8")
    assert finish(command)[0] == "r\n1 kΩ\n"


def test_the_apps_pages_do_not_import_torch():
    check = "import sys, faultgraph_app.frame; print('torch' in sys.modules)"
    assert finish(start(check, command=[sys.executable, "-c"]))[0] == "False\n"
