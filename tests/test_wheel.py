import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parent.parent


def test_the_wheel_holds_every_file_of_every_package(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path))
    expected = {
        file.relative_to(package.parent).as_posix()
        for package in ROOT.glob("[!t.]*/faultgraph*")
        for file in package.rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    assert "faultgraph_models/wiring/starter.safetensors" in expected
    assert expected <= set(zipfile.ZipFile(wheel).namelist())
