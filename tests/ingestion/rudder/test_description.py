import pytest

from faultgraph_ingestion.rudder.description import read_description
from faultgraph_schema.errors import InputError
from tests.models.rudder.toy import DESCRIPTION


def test_a_number_as_the_healthy_label_is_text(tmp_path):
    (tmp_path / "rig.toml").write_text(DESCRIPTION.replace('"ok"', "100"), encoding="utf-16")
    assert read_description(tmp_path / "rig.toml").healthy == "100"


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ('healthy = "ok"', "", "'healthy' is missing"),
        ("conditions", "condition", "'condition' isn't a setting"),
        ('target = "ER"', 'target = "er"', "isn't one of the subsystems: PTSS, ER, CS"),
        ('"lag"', '"state"', "the model would read its answer there"),
        ("CS =", "Model =", "is a label of the graph itself"),
        ("[subsystems]", "[subsystems", "isn't valid TOML"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, problem):
    (tmp_path / "rig.toml").write_text(DESCRIPTION.replace(old, new))
    with pytest.raises(InputError, match=problem):
        read_description(tmp_path / "rig.toml")
