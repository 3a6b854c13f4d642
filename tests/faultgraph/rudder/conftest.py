import pytest

from faultgraph_models.rudder.edges import cevae
from tests.models.rudder.toy import DESCRIPTION, campaign


@pytest.fixture(autouse=True)
def brief_training(monkeypatch):
    monkeypatch.setattr(cevae, "_STEPS", 20)


@pytest.fixture
def save(tmp_path):
    def save(table, name="new.csv"):
        table.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save


@pytest.fixture
def rudder(workspace, tmp_path):
    """With the rig `toy` described, and no runs."""
    (tmp_path / "rig.toml").write_text(DESCRIPTION)
    workspace.rudder.load("toy", tmp_path / "rig.toml")
    return workspace.rudder


@pytest.fixture
def trained(rudder, save):
    """With the quickest kind of model, `lda-1`."""
    rudder.add("toy", save(campaign(), "known.csv"))
    rudder.train("toy", "lda")
    return rudder


@pytest.fixture
def count(workspace):
    return lambda pattern: workspace.database.read(
        lambda tx: tx.value(f"MATCH {pattern} RETURN count(*)")
    )
