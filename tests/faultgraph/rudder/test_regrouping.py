"""A mended rig.toml, and runs that are renamed or moved."""

import pandas as pd
import pytest

from faultgraph_schema.errors import ConflictError, InputError, NotFoundError
from tests.models.rudder.toy import DESCRIPTION, campaign

REGROUPED = DESCRIPTION.replace('CS = ["travel", "dead"]', 'Surface = ["travel", "spare"]')


@pytest.fixture
def mend(rudder, tmp_path):
    def mend(text, rig="toy"):
        (tmp_path / "mended.toml").write_text(text)
        said = rudder.changes(rig, tmp_path / "mended.toml")
        rudder.load(rig, tmp_path / "mended.toml")
        return said

    return mend


def test_another_grouping_and_sensor_list_lose_nothing(rudder, mend, save, count):
    table = campaign().assign(spare=lambda it: it["dead"].to_numpy()[::-1])
    file = save(table)
    rudder.add("toy", file)
    rudder.train("toy", "lda")
    rudder.diagnose("toy")
    rudder.confirm("toy", "ok-0", "ok", note="stripped down")
    before, edges = rudder.signals("toy", "jam-1"), count("()-[:CORRELATES]->()")
    verdicts = rudder.runs("toy")["verdict"]

    assert mend(REGROUPED)[0] == "'subsystems' changes."
    assert rudder.signals("toy", "ok-0")["spare"].tolist() == table["spare"][:20].tolist()
    assert rudder.runs("toy")["verdict"].equals(verdicts)
    assert count("()-[:CORRELATES]->()") == edges
    assert set(rudder.add("toy", file)["status"]) == {"already stored"}
    with pytest.raises(NotFoundError, match="no model for its present description"):
        rudder.diagnose("toy")
    with pytest.raises(ConflictError, match="another description"):
        rudder.use_model("toy", "lda-1")
    rudder.train("toy", "lda")
    assert rudder.diagnose("toy").runs["verdict"].equals(verdicts)

    mend(DESCRIPTION)
    rudder.use_model("toy", "lda-1")
    pd.testing.assert_frame_equal(rudder.signals("toy", "jam-1"), before)
    assert rudder.confirmations("toy")["note"].tolist() == ["stripped down"]


def test_plain_names_keep_the_model_and_another_healthy_label_does_not(trained, mend):
    trained.diagnose("toy")
    mend(DESCRIPTION + '[labels]\njam = { name = "Jammed", action = "Free it." }\n')
    said = trained.verdict("toy", "jam-0")
    assert (said.name, said.action, said.is_current) == ("Jammed", "Free it.", True)
    mend(DESCRIPTION.replace('"ok"', '"slow"'))
    assert not trained.verdict("toy", "ok-0").healthy
    assert not trained.models("toy")["current"].any()


def test_another_label_column_and_back(rudder, mend):
    rudder.add("toy", campaign(repeats=1).assign(grade=100))
    mend(DESCRIPTION.replace('"state"', '"grade"').replace('"ok"', '"100"'))
    assert rudder.runs("toy")["labels"].tolist() == [["100"]] * 3
    mend(DESCRIPTION)
    assert rudder.runs("toy")["labels"].tolist() == [["ok"], ["slow"], ["jam"]]


def test_a_raw_signal_that_was_only_stored_can_join(rudder, mend):
    samples = campaign(repeats=1, length=16).assign(cycle=lambda it: it.index // 8)
    samples["spare"] = samples["dead"] * 2
    mend('cycle = "cycle"' + DESCRIPTION, "raw")
    rudder.add("raw", samples)
    dead = rudder.signals("raw", "ok-0")["dead_q2_max"]
    mend('cycle = "cycle"' + REGROUPED, "raw")
    assert rudder.signals("raw", "ok-0")["spare_q2_max"].tolist() == (2 * dead).tolist()
    assert set(rudder.add("raw", samples)["status"]) == {"already stored"}


def test_what_cannot_be_mended_is_refused_and_changes_nothing(rudder, mend):
    rudder.add("toy", campaign(repeats=1))
    with pytest.raises(ConflictError, match="'run' can't change"):
        mend(DESCRIPTION.replace('run = "run"', ""))
    with pytest.raises(InputError, match="no column 'spare'"):
        mend(REGROUPED)
    assert list(rudder.layout("toy").subsystems) == ["PTSS", "ER", "CS"]


def test_a_renamed_and_moved_run_keeps_its_diagnosis_and_confirmations(trained, count):
    trained.diagnose("toy")
    trained.confirm("toy", "jam-0", "jam")
    before = trained.timeline("toy", "jam-0")
    with pytest.raises(ConflictError, match="already has a run"):
        trained.rename_run("toy", "jam-0", "jam-1")
    trained.rename_run("toy", "jam-0", "a/b")
    trained.move_run("toy", "a/b", "U7", date="2026-01-02")
    pd.testing.assert_frame_equal(trained.timeline("toy", "a/b"), before)
    said = trained.verdict("toy", "a/b")
    assert (said.unit, said.date.day, len(said.confirmations)) == ("U7", 2, 1)
    assert count("(n) WHERE n.key CONTAINS 'jam-0'") == 0
    assert trained.diagnose("toy").new == []
